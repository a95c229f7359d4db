//! The rules for breaks at the moment when they apply, from what a glance at a live session shows.

use super::economics::PricedMoment;
use crate::facts::Facts;
use crate::facts::habits::{LARGE_AT_TURN_END, LARGE_WHEN_COLD, WORTHWHILE_CALLS};
use crate::facts::models::ModelSpec;
use crate::facts::sizes::{LARGEST_STARTUP, USUAL_STARTUP};
use crate::model::Tokens;
use crate::report::plan::SheddingMoment;
use crate::timeline::evidence::Evidence;

/// The sizes after a compaction are typical ones, so a smaller saving may be none.
const CLEAR_SAVING: f64 = 0.2;

pub(crate) fn situation<'a>(
    facts: &'a Facts,
    model: &ModelSpec,
    evidence: &Evidence,
    context: Tokens,
    is_cold: bool,
) -> PricedMoment<'a> {
    let priors = facts.prices.priors(model);
    let startup = evidence.least_context.filter(|least| *least <= LARGEST_STARTUP).unwrap_or(USUAL_STARTUP);
    PricedMoment {
        tariff: facts.prices.tariff(model),
        priors,
        context,
        startup,
        after_compaction: startup + priors.restored.middle,
        cache_lifetime: evidence.cache_lifetime,
        is_cold,
        is_fast: false,
    }
}

/// Gives `None` unless a rule applies now and a compaction would soon pay.
pub(crate) fn moment(situation: &PricedMoment, evidence: &Evidence) -> Option<SheddingMoment> {
    let is_at_turn_end = evidence.last_call.is_some_and(|call| call.ends_turn);
    let least = if situation.is_cold { LARGE_WHEN_COLD } else { is_at_turn_end.then_some(LARGE_AT_TURN_END)? };
    let compact = situation.compact();
    let break_even_calls = compact.break_even_calls.filter(|calls| *calls <= WORTHWHILE_CALLS)?;
    let going_on = situation.going_on();
    (situation.context >= least).then(|| SheddingMoment {
        going_on,
        compaction: compact.cost,
        break_even_calls,
        fresh_start: going_on.zip(situation.fresh_start().cost).map(|(going_on, extra)| going_on + extra),
    })
}

/// Whether compacting before a break would cost clearly less than writing this context to the cache again.
pub(crate) fn is_dear_to_leave(situation: &PricedMoment) -> bool {
    situation.before_break().saving >= CLEAR_SAVING
}
