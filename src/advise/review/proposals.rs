//! The advised changes, as a review reports them.

use crate::advise::AdviceInputs;
use crate::advise::candidates::PricedCandidate;
use crate::advise::choice::ChosenAdvice;
use crate::advise::precedence;
use crate::advise::whatif::Bench;
use crate::model::Message;
use crate::model::figure::fraction;
use crate::model::message::joined;
use crate::read::settings::extras::Extra;
use crate::report::review::{Proposal, Way};

/// A smaller excess over the sum is lost in the rounding.
const LEAST_SYNERGY: f64 = 0.002;
/// The first of what a change takes are enough for one line.
const TOLLS_IN_A_REMARK: usize = 2;

pub(super) fn of(
    PricedCandidate { candidate, saving }: &PricedCandidate,
    choice: &ChosenAdvice,
    inputs: &AdviceInputs,
) -> Proposal {
    let (bench, remedy) = (&inputs.bench, &candidate.remedy);
    let (toll, is_setting) = (candidate.toll(bench), candidate.way == Way::Setting);
    let obstacle =
        is_setting.then(|| precedence::obstacle(&remedy.changes, &remedy.values, inputs.scope, bench)).flatten();
    let is_worth_its_toll = candidate.way == Way::Habit || candidate.evidence.is_none();
    let counted = (is_worth_its_toll && !toll.is_empty()).then(|| joined(toll.iter().take(TOLLS_IN_A_REMARK), ", "));
    let own_command = (is_setting && candidate.command.is_none()).then(|| apply_command(Some(&candidate.id), inputs));
    Proposal {
        agent: bench.facts.agent,
        id: candidate.id.clone(),
        title: candidate.title.clone(),
        remark: counted.or(candidate.evidence.clone()),
        message: candidate.message(),
        drawback: candidate.whole_drawback(&toll),
        whatif: [candidate.arguments(), inputs.selection.clone()].concat(),
        saving: *saving,
        delivered: choice.backtest.as_ref().and_then(|backtest| backtest.row_of(candidate)).map(|row| row.delivered),
        way: candidate.way,
        command: own_command.or(candidate.command.clone()),
        can_apply: is_setting && obstacle.is_none(),
        obstacle,
        turns_off: remedy.extras.iter().map(Extra::label).collect(),
    }
}

pub(super) fn apply_command(only: Option<&Message>, inputs: &AdviceInputs) -> Message {
    let only = only.map(|id| message!("--only {}", id));
    let words = ["ctxplan review --apply".into()].into_iter().chain(only).chain(inputs.as_typed.iter().cloned());
    joined(words, " ")
}

/// Names the two changes that help each other most, where all of them save more than their sum.
pub(super) fn synergy(advised: &[PricedCandidate], together: f64, bench: &Bench) -> Option<Message> {
    let sum: f64 = advised.iter().map(|own| own.saving.saving).sum();
    if together < sum + LEAST_SYNERGY {
        return None;
    }
    let pairs = (0..advised.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let tried = pairs.map(|pair| {
        let joint = bench.saving(&pair.map(|place| advised[place].candidate.remedy.changes.clone()).concat()).saving;
        (joint - pair.iter().map(|&place| advised[place].saving.saving).sum::<f64>(), joint, pair)
    });
    let (_, joint, [first, second]) = tried.max_by(|one, other| one.0.total_cmp(&other.0))?;
    Some(message!(
        "That is more than their sum of {}: {} and {} together save {}, since each moves the compactions or the cache \
         writes that the other is priced on.",
        fraction(sum),
        first + 1,
        second + 1,
        fraction(joint)
    ))
}
