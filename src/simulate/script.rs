//! The work that a session did, apart from where it happened to compact.

use super::recount::Recount;
use crate::facts::cache::Lifetime;
use crate::facts::sizes::CLIENT_CHARACTERS_PER_TOKEN;
use crate::model::statistics::median;
use crate::model::time::seconds_between;
use crate::model::{Tokens, Usage};
use crate::read::event::CompactionCause;
use crate::timeline::contents::Contents;
use crate::timeline::{Call, Compaction, Tracked};

#[derive(Clone)]
pub(crate) struct Script {
    /// What a compaction cannot remove.
    pub(super) startup: Tokens,
    /// One for each call.
    pub(super) steps: Vec<ScriptedCall>,
    /// They are rare, and a replay copies every step, so they lie apart.
    cuts: Vec<RecordedCompaction>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScriptedCall {
    /// The place of its model among the timeline's.
    pub(super) model: usize,
    /// As recorded.
    pub(super) context: Tokens,
    /// The change in context since the last call.
    pub(super) growth: i64,
    /// The part of it that a real compaction made the model read again.
    pub(super) reread: i64,
    /// The part of it that the client's own estimate misses.
    pub(super) unseen: i64,
    /// What the client had added for earlier thinking before the recorded call, and what this call gives it to add.
    pub(super) recorded_recount: Tokens,
    pub(super) recounted: Tokens,
    pub(super) follows_message: bool,
    /// Whether it is the first to answer a message of the user's.
    pub(super) opens_request: bool,
    /// The seconds since the last call ended.
    pub(super) pause: u64,
    /// Whether the client waited out that pause in a terminal, where it can compact an idle session.
    pub(super) has_idled_in_terminal: bool,
    /// That of the cache which it could have read.
    pub(super) lifetime: Lifetime,
    /// Whether the pause is the only known reason for it to find the cache gone.
    pub(super) has_only_lapsed: bool,
    pub(super) cache: CacheState,
    /// The place, among the script's cuts, of the real compaction that comes before this call.
    pub(super) cut: Option<u32>,
    pub(super) input: Tokens,
    pub(super) output: Tokens,
    /// The share of a write that is cached for an hour.
    pub(super) hour_share: f64,
    pub(super) is_fast: bool,
    pub(super) is_in_us: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RecordedCompaction {
    /// The recorded context after it.
    pub(super) after: Tokens,
    pub(super) cause: CompactionCause,
    /// The client went on at the first of these sizes, and compacted at the second.
    pub(super) passed: Tokens,
    pub(super) reached: Tokens,
    pub(super) keeps_tail: bool,
    pub(super) wait_seconds: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum CacheState {
    /// Reads the last context, less what the recorded call fell short of its own.
    Warm { shortfall: i64 },
    /// Reads this much, and writes the rest.
    Cold { read: Tokens },
}

impl Default for CacheState {
    fn default() -> Self {
        Self::Warm { shortfall: 0 }
    }
}

/// Whether a script knows the sizes at which its session really compacted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CompactionKnowledge {
    Full,
    /// For a backtest.
    Blind,
}

impl Script {
    pub(crate) fn new(timeline: &Tracked, startup: Tokens, sight: CompactionKnowledge) -> Self {
        let calls = &timeline.calls;
        let usual_growth = median(calls.windows(2).map(|pair| growth(&pair[0], &pair[1]))).unwrap_or(0);
        let writer = ScriptWriter { timeline, startup, sight, usual_growth };
        let (mut last_write, mut recount) = (Usage::default(), Recount::default());
        let (mut steps, mut cuts) = (Vec::with_capacity(calls.len()), Vec::new());
        for (index, call) in calls.iter().enumerate() {
            let lifetime = timeline.first_lifetime().after(&last_write);
            let mut step = match (calls[..index].last(), timeline.compaction_before(index)) {
                (None, _) => ScriptedCall {
                    growth: call.context().signed(),
                    cache: cold(call, call.context()),
                    ..ScriptedCall::default()
                },
                (Some(_), None) => writer.onward(index, lifetime),
                (Some(last), Some(compaction)) => {
                    let (step, cut) = writer.across(last, compaction, call, lifetime);
                    cuts.push(RecordedCompaction { reached: cut.reached + recount.earlier, ..cut });
                    ScriptedCall { cut: Some(cuts.len() as u32 - 1), ..step }
                }
            };
            last_write = if call.usage.cache_write.is_positive() { call.usage } else { last_write };
            step.recorded_recount = recount.earlier;
            if step.cut.is_some() {
                recount = Recount::default();
            }
            recount.call(call.recounted, call.follows_message);
            let was_in_terminal = calls[..index].last().is_some_and(|last| last.is_in_terminal);
            steps.push(ScriptedCall {
                model: call.model,
                recounted: call.recounted,
                follows_message: call.follows_message,
                has_idled_in_terminal: was_in_terminal && !timeline.preludes[index].has_restarted,
                context: call.context(),
                lifetime,
                input: uncacheable(call, lifetime),
                output: call.billed.output,
                hour_share: last_write.cache_write_1h.float() / last_write.cache_write.max(Tokens(1)).float(),
                is_fast: call.usage.is_fast,
                is_in_us: call.usage.is_in_us,
                ..step
            });
        }
        Self { startup, steps, cuts }
    }

    /// Adds what only the items show: where requests start, and by how much the client misjudged each result.
    pub(crate) fn refined(mut self, contents: &Contents) -> Self {
        for request in contents.requests().filter(|request| !request.calls.is_empty()) {
            self.steps[request.calls.start].opens_request = true;
        }
        for result in contents.items.iter().filter(|item| item.is_result && item.traits.characters > 0) {
            let Some(step) = self.steps.get_mut(result.first_call) else { continue };
            let missed = result.tokens.signed() - i64::from(result.traits.characters / CLIENT_CHARACTERS_PER_TOKEN);
            // A client that records a result's size compacts by that. In runs of the other, its estimate lies about
            // halfway to the real size.
            let unseen = if result.traits.size.sent > 0 { missed } else { missed / 2 };
            step.unseen += unseen;
            // Across a compaction, the growth was known only from the rougher figure that the client records.
            if let Some(cut) = step.cut.map(|place| &mut self.cuts[place as usize]) {
                step.growth += missed;
                cut.reached = cut.reached.changed_by(missed - unseen);
            }
        }
        self
    }

    pub(super) fn cut_before(&self, step: &ScriptedCall) -> Option<&RecordedCompaction> {
        step.cut.map(|place| &self.cuts[place as usize])
    }

    /// Gives the place of a call's model among the timeline's.
    pub(crate) fn model_of(&self, call: usize) -> usize {
        self.steps[call].model
    }

    /// The calls that follow a pause of at least so many seconds.
    pub(crate) fn calls_after(&self, seconds: u64) -> impl Iterator<Item = usize> {
        self.steps.iter().enumerate().filter(move |(_, step)| step.pause >= seconds).map(|(call, _)| call)
    }

    /// What the compaction before this call left above the startup load, and apart from that the tail that it kept.
    pub(super) fn restored_before(&self, call: usize) -> Option<(Tokens, Option<Tokens>)> {
        let step = self.steps.get(call)?;
        let cut = self
            .cut_before(step)
            .filter(|cut| !matches!(cut.cause, CompactionCause::SummarizeFrom | CompactionCause::SummarizeUpTo))?;
        let left = cut.after - self.startup;
        let tail = cut.keeps_tail.then(|| Tokens::from_signed(step.growth).min(left));
        Some((left - tail.unwrap_or_default(), tail))
    }
}

struct ScriptWriter<'a> {
    timeline: &'a Tracked,
    startup: Tokens,
    sight: CompactionKnowledge,
    usual_growth: i64,
}

impl ScriptWriter<'_> {
    fn onward(&self, index: usize, lifetime: Lifetime) -> ScriptedCall {
        let (last, call) = (&self.timeline.calls[index - 1], &self.timeline.calls[index]);
        let prelude = self.timeline.preludes[index];
        let growth = growth(last, call);
        let readable = last.context().min(call.context() - uncacheable(call, lifetime));
        let cache = if call.usage.is_cold_after(last.context()) {
            cold(call, self.startup)
        } else {
            CacheState::Warm { shortfall: readable.signed() - call.usage.cache_read.signed() }
        };
        let pause = seconds_between(last.end, call.time).unwrap_or(0);
        let has_changed = self.has_switched(last, call) || call.cache_miss.is_some() || prelude.has_restarted;
        let has_only_lapsed = pause > lifetime.seconds() && !has_changed;
        ScriptedCall {
            growth,
            reread: growth.clamp(0, prelude.reread.signed()),
            pause,
            has_only_lapsed,
            cache,
            ..ScriptedCall::default()
        }
    }

    /// The recorded call found a new, small context, so its cache read says nothing about a session that went on.
    fn across(
        &self,
        last: &Call,
        compaction: &Compaction,
        call: &Call,
        lifetime: Lifetime,
    ) -> (ScriptedCall, RecordedCompaction) {
        let boundary = &compaction.boundary;
        let reached = boundary.pre_tokens.filter(|_| self.sight == CompactionKnowledge::Full && !last.had_passes());
        let growth = reached.map_or(self.usual_growth, |tokens| (tokens - last.context()).signed());
        let gap = seconds_between(last.time, call.time).unwrap_or(0);
        let pause = gap.saturating_sub(boundary.duration_ms.unwrap_or(0) / 1000);
        let (has_lapsed, has_switched) = (pause > lifetime.seconds(), self.has_switched(last, call));
        let cut = RecordedCompaction {
            after: call.context(),
            cause: boundary.cause,
            passed: last.context(),
            reached: last.context().changed_by(growth),
            keeps_tail: !boundary.kept.is_empty(),
            wait_seconds: compaction.wait_seconds,
        };
        let step = ScriptedCall {
            growth,
            pause,
            has_only_lapsed: has_lapsed && !has_switched,
            cache: if has_lapsed || has_switched { cold(call, self.startup) } else { CacheState::default() },
            ..ScriptedCall::default()
        };
        (step, cut)
    }

    /// Whether the model or the effort has changed, either of which loses the cache.
    fn has_switched(&self, last: &Call, call: &Call) -> bool {
        self.timeline.model_of(last).id != self.timeline.model_of(call).id || call.has_other_effort_than(last)
    }
}

fn growth(last: &Call, call: &Call) -> i64 {
    call.context().signed() - last.context().signed()
}

/// Gives the input that the call neither read from the cache nor put there.
fn uncacheable(call: &Call, lifetime: Lifetime) -> Tokens {
    call.context() - call.usage.cache_read - lifetime.written(&call.usage)
}

fn cold(call: &Call, most: Tokens) -> CacheState {
    CacheState::Cold { read: call.usage.cache_read.min(most) }
}
