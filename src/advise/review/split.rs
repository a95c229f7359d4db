//! Two periods, compared by the cost of a call. Whole sessions vary a good deal, so they are the unit of the interval.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::AdviceInputs;
use super::causes::{self, commonest, usual_startup};
use crate::facts::prices::{Tariff, is_earlier, rounded};
use crate::model::statistics::{Difference, Ratio};
use crate::model::{Message, Usage};
use crate::report::review::{PeriodSplit, Side, SplitVerdict};
use crate::timeline::Costs;
use crate::timeline::history::BilledSession;

struct SplitSide<'a> {
    sessions: usize,
    /// Those that show their startup load.
    fresh: Vec<&'a Costs>,
    cost_per_call: Ratio,
    startup: Ratio,
}

impl<'a> SplitSide<'a> {
    fn new(sessions: &[&'a BilledSession<Costs>], tariff: &Tariff) -> Self {
        let mut families: BTreeMap<usize, (f64, f64)> = BTreeMap::new();
        for session in sessions {
            let (cost, calls) = families.entry(session.family).or_default();
            for call in session.counted_calls() {
                *cost += tariff.weigh(&Usage { is_fast: false, ..*call.charged() }, None);
                *calls += 1.0;
            }
        }
        let fresh: Vec<&Costs> =
            sessions.iter().filter(|session| session.shows_startup()).map(|session| &session.timeline).collect();
        Self {
            sessions: sessions.len(),
            cost_per_call: Ratio::of(families.into_values().collect()),
            startup: Ratio::of(fresh.iter().map(|session| (session.startup.tokens.float(), 1.0)).collect()),
            fresh,
        }
    }

    fn side(&self, tariff: &Tariff) -> Side {
        let cost_per_call = tariff.dollars(self.cost_per_call.value).filter(|_| self.sessions > 0);
        Side { sessions: self.sessions, startup_tokens: usual_startup(&self.fresh), cost_per_call }
    }

    fn has_earlier_vocabulary(&self) -> Option<bool> {
        commonest(&self.fresh, |session| is_earlier(session.model_of(&session.calls[0])))
    }
}

pub(super) fn compare(inputs: &AdviceInputs, moment: Timestamp) -> PeriodSplit {
    let (history, facts) = (inputs.history, inputs.bench.facts);
    let model = inputs.bench.models().into_iter().next().map_or_else(|| facts.model("default"), |used| used.model);
    let tariff = facts.prices.tariff(&model);
    let (earlier, later): (Vec<_>, Vec<_>) =
        history.sessions.iter().partition(|session| session.began() < Some(moment));
    let (before, after) = (SplitSide::new(&earlier, tariff), SplitSide::new(&later, tariff));
    let cost = Difference::between(&before.cost_per_call, &after.cost_per_call);
    let relative =
        |change: f64| if before.cost_per_call.value > 0.0 { rounded(change / before.cost_per_call.value) } else { 0.0 };
    let (verdict, reason) = verdict(&before, &after, &cost);
    let is_comparable = !before.fresh.is_empty() && !after.fresh.is_empty();
    PeriodSplit {
        day: inputs.clock.time_zone.to_datetime(moment).date(),
        before: before.side(tariff),
        after: after.side(tariff),
        model_name: model.name(),
        change: if later.is_empty() { 0.0 } else { relative(cost.value) },
        change_low: cost.margin.map(|margin| relative(cost.value - margin)),
        change_high: cost.margin.map(|margin| relative(cost.value + margin)),
        causes: if is_comparable { causes::between(&before.fresh, &after.fresh, inputs.used) } else { Vec::new() },
        verdict,
        reason,
    }
}

/// The startup load varies far less than the cost, and so can settle what the cost only points to.
fn verdict(before: &SplitSide, after: &SplitSide, cost: &Difference) -> (SplitVerdict, Message) {
    let startup = Difference::between(&before.startup, &after.startup);
    let is_settled = startup.is_clear()
        && (startup.value > 0.0) == (cost.value > 0.0)
        && before.has_earlier_vocabulary() == after.has_earlier_vocabulary();
    let (verdict, reason) = match (cost.is_clear(), is_settled, cost.value > 0.0) {
        (true, _, true) => (SplitVerdict::Worse, "A call costs more, by more than your sessions vary."),
        (true, _, false) => (SplitVerdict::Better, "A call costs less, by more than your sessions vary."),
        (_, true, true) => {
            (SplitVerdict::Worse, "The startup load is clearly larger, and the cost of a call points the same way.")
        }
        (_, true, false) => {
            (SplitVerdict::Better, "The startup load is clearly smaller, and the cost of a call points the same way.")
        }
        _ if cost.margin.is_none() => (SplitVerdict::Unclear, "Each side needs at least two sessions."),
        _ => (SplitVerdict::Unclear, "Your sessions vary by more than the two periods do."),
    };
    (verdict, reason.into())
}
