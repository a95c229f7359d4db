//! The work that a session did, apart from where it happened to compact.

use super::history::{History, Session};
use super::recording::{Call, Compaction, Recording};
use super::statistics::median;
use crate::model::Usage;

/// The cache's lifetime until a write says otherwise.
const USUAL_LIFETIME: u64 = 300;

pub(super) struct Script {
    /// What a compaction cannot remove.
    pub(super) startup: u64,
    /// A step for each call, and one more when the file ends at an automatic compaction.
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Step {
    /// The change in context since the last call.
    pub(super) growth: i64,
    pub(super) cache: Cache,
    /// The recorded context after a manual compaction that comes before this call.
    pub(super) after_manual: Option<u64>,
    pub(super) input: u64,
    pub(super) output: u64,
    /// The share of a write that is cached for an hour.
    pub(super) hour_share: f64,
    pub(super) is_fast: bool,
    /// Whether the call counts here, and not in an older session that holds it.
    pub(super) is_charged: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Cache {
    /// Reads the last context, less what the recorded call fell short of its own.
    Warm { shortfall: i64 },
    /// Reads this much, and writes the rest.
    Cold { read: u64 },
}

impl Default for Cache {
    fn default() -> Self {
        Self::Warm { shortfall: 0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Tuning,
    /// Every call is charged, and the size at which a session really compacted is withheld.
    Backtest,
}

/// The startup load of each session: its first context, unless that plainly holds earlier history.
pub(super) fn startups(history: &History) -> Vec<u64> {
    let first = |session: &Session| session.recording.calls.first().map_or(0, |call| call.usage.context());
    let is_fresh = |session: &Session| session.recording.compactions.first().is_none_or(|first| first.position > 0);
    let originals =
        history.sessions.iter().filter(|session| is_fresh(session) && session.is_own.first() == Some(&true));
    let usual = median(originals.map(first));
    let startup = |session: &Session| match (usual, first(session)) {
        (Some(usual), first) if !is_fresh(session) || first > 2 * usual => usual.min(first),
        // With no fresh session to go by, the boundary says how much of the context is not startup load.
        (None, first) => {
            let attached = session.recording.compactions.first().and_then(|first| first.boundary.post_tokens);
            first - attached.filter(|&tokens| tokens < first && !is_fresh(session)).unwrap_or(0)
        }
        (_, first) => first,
    };
    history.sessions.iter().map(startup).collect()
}

impl Script {
    pub(super) fn new(session: &Session, startup: u64, purpose: Purpose) -> Self {
        let recording = &session.recording;
        let usual_growth = median(recording.calls.windows(2).map(|pair| growth(&pair[0], &pair[1]))).unwrap_or(0);
        let writer = Writer { recording, startup, purpose, usual_growth };
        let mut compactions = recording.compactions.iter().peekable();
        let mut last_write = Usage::default();
        let mut steps = Vec::with_capacity(recording.calls.len() + 1);
        for (index, call) in recording.calls.iter().enumerate() {
            let compaction = std::iter::from_fn(|| compactions.next_if(|next| next.position == index)).last();
            let step = match (recording.calls[..index].last(), compaction) {
                (None, _) => {
                    Step { growth: call.usage.context() as i64, cache: cold(call, u64::MAX), ..Step::default() }
                }
                (Some(last), None) => writer.onward(last, call),
                (Some(last), Some(compaction)) => writer.across(last, compaction, call, &last_write),
            };
            last_write = if call.usage.cache_write > 0 { call.usage } else { last_write };
            steps.push(Step {
                input: call.usage.input,
                output: call.billed.output,
                hour_share: last_write.cache_write_1h as f64 / last_write.cache_write.max(1) as f64,
                is_fast: call.usage.is_fast,
                is_charged: purpose == Purpose::Backtest || session.is_own[index],
                ..step
            });
        }
        if purpose == Purpose::Backtest && !steps.is_empty() && compactions.any(Compaction::is_auto) {
            steps.push(Step { growth: usual_growth, ..Step::default() });
        }
        Self { startup, steps }
    }
}

struct Writer<'a> {
    recording: &'a Recording,
    startup: u64,
    purpose: Purpose,
    usual_growth: i64,
}

impl Writer<'_> {
    fn onward(&self, last: &Call, call: &Call) -> Step {
        let (growth, last_context) = (growth(last, call), last.usage.context());
        let readable = last_context.min(call.usage.context() - call.usage.input);
        let cache = if call.usage.is_cold_after(last_context) {
            cold(call, self.startup)
        } else {
            Cache::Warm { shortfall: readable as i64 - call.usage.cache_read as i64 }
        };
        Step { growth: growth - growth.clamp(0, call.reread as i64), cache, ..Step::default() }
    }

    /// The recorded call found a new, small context, so its cache read says nothing about a session that went on.
    fn across(&self, last: &Call, compaction: &Compaction, call: &Call, last_write: &Usage) -> Step {
        // After an advisor the client's own figure is the sum of the passes.
        let is_usable = self.purpose == Purpose::Tuning && last.billed.context() == last.usage.context();
        let reached = compaction.boundary.pre_tokens.filter(|_| is_usable);
        let growth = reached.map_or(self.usual_growth, |tokens| tokens.saturating_sub(last.usage.context()) as i64);
        let gap = last.time.zip(call.time).map_or(0, |(from, to)| to.duration_since(from).as_secs().max(0) as u64);
        let idle = gap.saturating_sub(compaction.boundary.duration_ms.unwrap_or(0) / 1000);
        let is_cold = self.recording.model_of(last).id != self.recording.model_of(call).id
            || idle > last_write.cache_lifetime().unwrap_or(USUAL_LIFETIME);
        Step {
            growth,
            cache: if is_cold { cold(call, self.startup) } else { Cache::default() },
            after_manual: (!compaction.is_auto()).then(|| call.usage.context()),
            ..Step::default()
        }
    }
}

fn growth(last: &Call, call: &Call) -> i64 {
    call.usage.context() as i64 - last.usage.context() as i64
}

fn cold(call: &Call, most: u64) -> Cache {
    Cache::Cold { read: call.usage.cache_read.min(most) }
}
