//! What the user's own compactions added. Enough of them replace the typical values.

use crate::facts::models::ModelSpec;
use crate::facts::prices::{Prices, Priors, Spread, is_earlier};
use crate::model::Tokens;
use crate::model::statistics::median;
use crate::timeline::Compaction;
use crate::timeline::Costs;
use crate::timeline::history::{History, Session};
use crate::timeline::rereads::REREAD_CALLS;

/// Fewer compactions than this are noisier than the typical values.
const ENOUGH: usize = 20;

struct Sample {
    family: usize,
    is_earlier_model: bool,
    restored: Tokens,
    reread: Option<Tokens>,
    summary: Option<Tokens>,
    seconds: Option<u64>,
}

pub(super) struct Experience<'a> {
    prices: &'a Prices,
    samples: Vec<Sample>,
}

impl<'a> Experience<'a> {
    pub(super) fn new(history: &History<Costs>, prices: &'a Prices) -> Self {
        let samples = history.sessions.iter().flat_map(|session| {
            session.counted_compactions().filter_map(move |compaction| sample(session, compaction, prices))
        });
        Self { prices, samples: samples.collect() }
    }

    /// The priors for a model, and how many of the user's compactions shaped them, none of them from `unseen_family`.
    pub(super) fn priors(&self, model: &ModelSpec, unseen_family: Option<usize>) -> (Priors, usize) {
        let typical = *self.prices.priors(model);
        let applies =
            |sample: &&Sample| sample.is_earlier_model == is_earlier(model) && Some(sample.family) != unseen_family;
        let samples: Vec<&Sample> = self.samples.iter().filter(applies).collect();
        // Re-reads are skewed, and it is their sum that costs.
        let mean = |all: Vec<Tokens>| all.iter().copied().sum::<Tokens>() / all.len() as u64;
        let priors = Priors {
            restored: centred(typical.restored, own(&samples, |sample| Some(sample.restored)).and_then(median)),
            reread: centred(typical.reread, own(&samples, |sample| sample.reread).map(mean)),
            summary: centred(typical.summary, own(&samples, |sample| sample.summary).and_then(median)),
            seconds: centred(typical.seconds, own(&samples, |sample| sample.seconds).and_then(median)),
            ..typical
        };
        (priors, if samples.len() >= ENOUGH { samples.len() } else { 0 })
    }
}

fn sample(session: &Session<Costs>, compaction: &Compaction, prices: &Prices) -> Option<Sample> {
    let after = &session.timeline.calls[compaction.calls_before..];
    let model = session.timeline.model_of(after.first()?);
    let is_watched = compaction.is_by_window() && compaction.calls_before > 0 && after.len() >= REREAD_CALLS;
    Some(Sample {
        family: session.family,
        is_earlier_model: is_earlier(model),
        restored: after[0].context() - session.startup,
        reread: is_watched.then(|| session.timeline.reread_after(compaction)),
        summary: compaction.summary_characters.map(|characters| prices.priors(model).summary_tokens(characters)),
        seconds: compaction.boundary.duration_ms.map(|milliseconds| milliseconds / 1000),
    })
}

/// One figure of each sample that has it, if enough do.
fn own<T>(samples: &[&Sample], figure: fn(&Sample) -> Option<T>) -> Option<Vec<T>> {
    let all: Vec<T> = samples.iter().filter_map(|sample| figure(sample)).collect();
    (all.len() >= ENOUGH).then_some(all)
}

fn centred<T: Copy + Ord>(typical: Spread<T>, middle: Option<T>) -> Spread<T> {
    let middle = middle.unwrap_or(typical.middle);
    Spread { low: typical.low.min(middle), middle, high: typical.high.max(middle) }
}
