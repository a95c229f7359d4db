//! The calls that found the prompt cache gone, and why.

use crate::facts::cache::Lifetime;
use crate::facts::prices::Prices;
use crate::model::time::seconds_between;
use crate::model::{Tokens, Usage};
use crate::read::event::CacheMiss;
use crate::report::profile::{CacheRebuild, RebuildCause};
use crate::timeline::{Call, Timeline};

pub(super) fn rebuilds(timeline: &Timeline, prices: &Prices) -> Vec<CacheRebuild> {
    let (mut rebuilds, mut lifetime) = (Vec::new(), Lifetime::default());
    for (index, [last, call]) in (1..).zip(timeline.calls.array_windows()) {
        lifetime = Lifetime::of(&last.usage).unwrap_or(lifetime);
        if call.usage.cache_write.is_zero() || !call.usage.is_cold_after(last.context()) {
            continue;
        }
        let idle_seconds = seconds_between(last.end, call.time);
        let cause = match call.cache_miss {
            _ if timeline.model_of(last).id != timeline.model_of(call).id => RebuildCause::ModelSwitch,
            _ if timeline.compaction_before(index).is_some() => RebuildCause::Compaction,
            _ if idle_seconds >= Some(lifetime.seconds()) => RebuildCause::Idle,
            Some(CacheMiss::Model) => RebuildCause::ModelSwitch,
            Some(CacheMiss::Tools) => RebuildCause::ToolsChanged,
            Some(CacheMiss::System) => RebuildCause::SystemChanged,
            Some(CacheMiss::Messages) => RebuildCause::MessagesChanged,
            None if call.follows_restart => RebuildCause::Restart,
            None => RebuildCause::Unknown,
        };
        let cost = write_cost(timeline, call, prices);
        rebuilds.push(CacheRebuild { line: call.line, tokens: call.usage.cache_write, idle_seconds, cause, cost });
    }
    rebuilds
}

/// Priced within the whole call, whose size may bring a surcharge.
fn write_cost(timeline: &Timeline, call: &Call, prices: &Prices) -> Option<f64> {
    let cost = |usage: Usage| prices.cost(timeline.model_of(call), &usage, call.time);
    let with_write = Usage { input: Tokens::ZERO, output: Tokens::ZERO, ..call.usage };
    Some(cost(with_write)? - cost(Usage { cache_write: Tokens::ZERO, cache_write_1h: Tokens::ZERO, ..with_write })?)
}
