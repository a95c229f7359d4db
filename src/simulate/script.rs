//! The work that a session did, apart from where it happened to compact.

use crate::facts::cache::Lifetime;
use crate::model::statistics::median;
use crate::model::time::seconds_between;
use crate::model::{Tokens, Usage};
use crate::timeline::{Call, Compaction, Timeline};

pub(crate) struct Script {
    /// What a compaction cannot remove.
    pub(super) startup: Tokens,
    /// One for each call.
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Step {
    /// The change in context since the last call.
    pub(super) growth: i64,
    /// The part of it that a real compaction made the model read again.
    pub(super) reread: i64,
    pub(super) cache: Cache,
    /// The real compaction that comes before this call.
    pub(super) cut: Option<Cut>,
    pub(super) input: Tokens,
    pub(super) output: Tokens,
    /// The share of a write that is cached for an hour.
    pub(super) hour_share: f64,
    pub(super) is_fast: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    /// The recorded context after it.
    pub(super) after: Tokens,
    /// Whether the threshold caused it, so that it moves with the window.
    pub(super) is_by_threshold: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Cache {
    /// Reads the last context, less what the recorded call fell short of its own.
    Warm { shortfall: i64 },
    /// Reads this much, and writes the rest.
    Cold { read: Tokens },
}

impl Default for Cache {
    fn default() -> Self {
        Self::Warm { shortfall: 0 }
    }
}

/// Whether a script knows the sizes at which its session really compacted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sight {
    Full,
    /// For a backtest.
    Blind,
}

impl Script {
    pub(crate) fn new(timeline: &Timeline, startup: Tokens, sight: Sight) -> Self {
        let calls = &timeline.calls;
        let usual_growth = median(calls.windows(2).map(|pair| growth(&pair[0], &pair[1]))).unwrap_or(0);
        let writer = Writer { timeline, startup, sight, usual_growth };
        let mut last_write = Usage::default();
        let mut steps = Vec::with_capacity(calls.len());
        for (index, call) in calls.iter().enumerate() {
            let step = match (calls[..index].last(), timeline.compaction_before(index)) {
                (None, _) => {
                    Step { growth: call.context().signed(), cache: cold(call, call.context()), ..Step::default() }
                }
                (Some(last), None) => writer.onward(last, call),
                (Some(last), Some(compaction)) => writer.across(last, compaction, call, &last_write),
            };
            last_write = if call.usage.cache_write.is_positive() { call.usage } else { last_write };
            steps.push(Step {
                input: call.usage.input,
                output: call.billed.output,
                hour_share: last_write.cache_write_1h.float() / last_write.cache_write.max(Tokens(1)).float(),
                is_fast: call.usage.is_fast,
                ..step
            });
        }
        Self { startup, steps }
    }
}

struct Writer<'a> {
    timeline: &'a Timeline,
    startup: Tokens,
    sight: Sight,
    usual_growth: i64,
}

impl Writer<'_> {
    fn onward(&self, last: &Call, call: &Call) -> Step {
        let growth = growth(last, call);
        let readable = last.context().min(call.context() - call.usage.input);
        let cache = if call.usage.is_cold_after(last.context()) {
            cold(call, self.startup)
        } else {
            Cache::Warm { shortfall: readable.signed() - call.usage.cache_read.signed() }
        };
        Step { growth, reread: growth.clamp(0, call.reread.signed()), cache, ..Step::default() }
    }

    /// The recorded call found a new, small context, so its cache read says nothing about a session that went on.
    fn across(&self, last: &Call, compaction: &Compaction, call: &Call, last_write: &Usage) -> Step {
        let reached = compaction.boundary.pre_tokens.filter(|_| self.sight == Sight::Full && !last.had_passes());
        let growth = reached.map_or(self.usual_growth, |tokens| (tokens - last.context()).signed());
        let gap = seconds_between(last.time, call.time).unwrap_or(0);
        let idle = gap.saturating_sub(compaction.boundary.duration_ms.unwrap_or(0) / 1000);
        let has_lapsed = idle > Lifetime::of(last_write).unwrap_or_default().seconds();
        let has_switched = self.timeline.model_of(last).id != self.timeline.model_of(call).id;
        Step {
            growth,
            cache: if has_lapsed || has_switched { cold(call, self.startup) } else { Cache::default() },
            cut: Some(Cut { after: call.context(), is_by_threshold: compaction.is_by_window() }),
            ..Step::default()
        }
    }
}

fn growth(last: &Call, call: &Call) -> i64 {
    call.context().signed() - last.context().signed()
}

fn cold(call: &Call, most: Tokens) -> Cache {
    Cache::Cold { read: call.usage.cache_read.min(most) }
}
