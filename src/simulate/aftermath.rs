//! The one estimate of what a compaction adds.
//!
//! Each figure comes from the session's own compactions, else from many of the user's, else from public sessions.

use super::Script;
use crate::facts::prices::{Priors, Spread};
use crate::facts::sizes::SUMMARY_WRAPPER;
use crate::model::statistics::median;
use crate::model::{Category, Tokens};
use crate::timeline::Costs;
use crate::timeline::rereads::REREAD_CALLS;

/// Fewer compactions of other sessions than this are noisier than the typical values.
const ENOUGH: usize = 20;

/// What some real compactions added, one entry for each that shows the figure.
#[derive(Clone, Debug, Default)]
pub(crate) struct Experience {
    /// What one left above the startup load: without the last call's growth, and that growth where it stayed.
    restored: Vec<(Tokens, Option<Tokens>)>,
    /// What was read again, and whether the session went on long enough to show all of that.
    rereads: Vec<(Tokens, bool)>,
    summaries: Vec<Tokens>,
    seconds: Vec<u64>,
}

impl Experience {
    /// Measures the compactions that came before the calls that count.
    pub(crate) fn of(timeline: &Costs, script: &Script, counts: impl Fn(usize) -> bool) -> Self {
        let mut experience = Self::default();
        for past in timeline.compactions.iter().filter(|past| counts(past.calls_before)) {
            let calls_after = timeline.calls.len() - past.calls_before;
            experience.restored.extend(script.restored_before(past.calls_before));
            experience.seconds.extend(past.wait_seconds);
            if past.is_by_window() && past.calls_before > 0 && calls_after > 0 {
                experience.rereads.push((timeline.reread_after(past), calls_after >= REREAD_CALLS));
            }
        }
        let summaries = timeline.contents.items.iter().filter(|item| item.category == Category::Summary);
        let counted = summaries.filter(|summary| counts(summary.first_call));
        experience.summaries.extend(counted.map(|summary| summary.tokens - SUMMARY_WRAPPER));
        experience
    }

    pub(crate) fn include(&mut self, other: &Self) {
        self.restored.extend(&other.restored);
        self.rereads.extend(&other.rereads);
        self.summaries.extend(&other.summaries);
        self.seconds.extend(&other.seconds);
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Aftermath {
    pub(crate) priors: Priors,
    /// Whether the last call's growth stays, on top of what the priors restore.
    pub(crate) keeps_tail: bool,
    pub(crate) origin: AftermathOrigin,
}

/// Which compactions the restored size is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AftermathOrigin {
    Typical,
    /// So many of the user's, in any session.
    Many(usize),
    Own,
}

impl Aftermath {
    pub(crate) fn typical(priors: &Priors) -> Self {
        Self { priors: *priors, keeps_tail: false, origin: AftermathOrigin::Typical }
    }

    /// Moves each middle value to that of the user's compactions, where there are enough of them.
    pub(crate) fn with_many(self, many: &Experience) -> Self {
        let typical = self.priors;
        let restored = enough(many.restored.iter().map(|(restored, tail)| *restored + tail.unwrap_or_default()));
        let rereads = enough(many.rereads.iter().filter(|(_, is_whole)| *is_whole).map(|(reread, _)| *reread));
        let origin = restored.as_ref().map_or(self.origin, |all| AftermathOrigin::Many(all.len()));
        let priors = Priors {
            restored: centred(typical.restored, restored.and_then(median)),
            reread: centred(typical.reread, rereads.as_deref().map(mean)),
            summary: centred(typical.summary, enough(many.summaries.iter().copied()).and_then(median)),
            seconds: centred(typical.seconds, enough(many.seconds.iter().copied()).and_then(median)),
            ..typical
        };
        Self { priors, origin, ..self }
    }

    /// Takes each figure that the session's own compactions show, from their least to their most.
    pub(crate) fn with_own(self, own: &Experience) -> Self {
        let usual = self.priors;
        let restored = spread(own.restored.iter().map(|(restored, _)| *restored).collect());
        let rereads: Vec<Tokens> = own.rereads.iter().map(|(reread, _)| *reread).collect();
        // Re-reads are skewed, so that a few small ones do not rule out a usual one.
        let widened = |own: Spread| Spread { middle: mean(&rereads), high: own.high.max(usual.reread.middle), ..own };
        let priors = Priors {
            restored: restored.unwrap_or(usual.restored),
            reread: spread(rereads.clone()).map_or(usual.reread, widened),
            summary: spread(own.summaries.clone()).unwrap_or(usual.summary),
            seconds: spread(own.seconds.clone()).unwrap_or(usual.seconds),
            ..usual
        };
        let keeps_tail = own.restored.iter().any(|(_, tail)| tail.is_some());
        Self { priors, keeps_tail, origin: restored.map_or(self.origin, |_| AftermathOrigin::Own) }
    }
}

fn enough<T>(figures: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(figures.collect::<Vec<_>>()).filter(|all| all.len() >= ENOUGH)
}

/// Re-reads are skewed, and it is their sum that costs.
fn mean(rereads: &[Tokens]) -> Tokens {
    rereads.iter().copied().sum::<Tokens>() / rereads.len().max(1) as u64
}

fn centred<T: Copy + Ord>(typical: Spread<T>, middle: Option<T>) -> Spread<T> {
    let middle = middle.unwrap_or(typical.middle);
    Spread { low: typical.low.min(middle), middle, high: typical.high.max(middle) }
}

fn spread<T: Copy + Ord>(figures: Vec<T>) -> Option<Spread<T>> {
    Some(Spread { low: *figures.iter().min()?, high: *figures.iter().max()?, middle: median(figures)? })
}
