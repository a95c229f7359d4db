//! The calls that found the prompt cache gone, and why.

use crate::facts::prices::rounded;
use crate::model::time::seconds_between;
use crate::model::{Tokens, Usage};
use crate::read::event::CacheMiss;
use crate::report::profile::{CacheRebuild, RebuildCause};
use crate::timeline::Tracked;

pub(crate) struct Rebuild {
    pub(crate) call: usize,
    pub(crate) cause: RebuildCause,
    written: Tokens,
    idle_seconds: Option<u64>,
    /// What its write cost, in the unit that all tariffs share.
    pub(crate) amount: f64,
}

pub(crate) fn rebuilt_calls(timeline: &Tracked) -> impl Iterator<Item = Rebuild> {
    let mut lifetime = timeline.first_lifetime();
    (1..).zip(timeline.calls.array_windows()).filter_map(move |(index, [last, call])| {
        lifetime = lifetime.after(&last.usage);
        let written = lifetime.written(&call.usage);
        if written.is_zero() || !call.usage.is_cold_after(last.context()) {
            return None;
        }
        let idle_seconds = seconds_between(last.end, call.time);
        let cause = match call.cache_miss {
            _ if timeline.model_of(last).id != timeline.model_of(call).id => RebuildCause::ModelSwitch,
            _ if timeline.compaction_before(index).is_some() => RebuildCause::Compaction,
            _ if idle_seconds >= Some(lifetime.seconds()) => RebuildCause::Idle,
            _ if call.has_other_effort_than(last) => RebuildCause::EffortChanged,
            Some(CacheMiss::Model) => RebuildCause::ModelSwitch,
            Some(CacheMiss::Tools) => RebuildCause::ToolsChanged,
            Some(CacheMiss::System) => RebuildCause::SystemChanged,
            Some(CacheMiss::Messages) => RebuildCause::MessagesChanged,
            None if timeline.preludes[index].has_restarted => RebuildCause::Restart,
            None => RebuildCause::Unknown,
        };
        // At the rates of the whole call, whose size may bring a surcharge.
        let rates = timeline.tariff_of(call).shared_rates(&call.usage, call.time);
        let write = Usage {
            input: written - call.usage.cache_write,
            cache_read: Tokens::ZERO,
            output: Tokens::ZERO,
            ..call.usage
        };
        Some(Rebuild { call: index, written, cause, idle_seconds, amount: rates.cost(&write) })
    })
}

pub(super) fn rebuilds(timeline: &Tracked) -> Vec<CacheRebuild> {
    let describe = |Rebuild { call, written, cause, idle_seconds, amount }| {
        let call = &timeline.calls[call];
        let cost = timeline.tariff_of(call).is_priced.then(|| rounded(amount));
        CacheRebuild { line: call.line, tokens: written, idle_seconds, cause, cost }
    };
    rebuilt_calls(timeline).map(describe).collect()
}
