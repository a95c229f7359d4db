//! The advice for each agent, and what it comes to on the bill of all.

use super::{ReviewQuestion, proposals};
use crate::advise::AdviceInputs;
use crate::advise::candidates::Remedy;
use crate::advise::choice::{self, ChosenAdvice};
use crate::advise::whatif::Change;
use crate::facts::prices::rounded;
use crate::model::{Agent, Message};
use crate::report::review::{AdviceBacktest, Proposal, Tested};
use crate::report::whatif::Saving;

#[derive(Default)]
pub(super) struct JointAdvice {
    /// Those of each agent stand together, best first.
    pub(super) changes: Vec<(Proposal, Remedy)>,
    pub(super) together: Saving,
    pub(super) promised: f64,
    pub(super) synergy: Option<Message>,
    pub(super) backtest: Vec<Tested>,
    pub(super) backtest_summary: Option<AdviceBacktest>,
}

impl JointAdvice {
    pub(super) fn of(all: &[AdviceInputs], question: &ReviewQuestion) -> Self {
        let mut joint = Self::default();
        let mut tested = Vec::new();
        for (inputs, weight) in all.iter().zip(weights(all)).filter(|_| question.wants_advice) {
            let choice = choice::choose(inputs, question.wants_backtest);
            let label = AgentLabel { inputs, is_one_of_several: all.len() > 1 };
            joint.changes.extend(
                choice
                    .advised
                    .iter()
                    .map(|own| (label.proposal(proposals::of(own, &choice, inputs)), own.candidate.remedy.clone())),
            );
            let ChosenAdvice { advised, backtest, in_force } = choice;
            let changes: Vec<Change> = advised.iter().flat_map(|own| own.candidate.remedy.changes.clone()).collect();
            let together = inputs.bench.saving(&changes);
            joint.together = joint.together.plus(together, weight);
            joint.promised = rounded(joint.promised + inputs.bench.promise(&changes, &in_force) * weight);
            joint.synergy =
                (all.len() == 1).then(|| proposals::synergy(&advised, together.saving, &inputs.bench)).flatten();
            let Some(backtest) = backtest else { continue };
            joint.backtest.extend(backtest.rows.into_iter().map(|row| Tested {
                id: label.id(row.id),
                title: label.title(row.title),
                ..row
            }));
            tested.push((backtest.summary, weight));
        }
        Self { backtest_summary: summed(&tested), ..joint }
    }
}

/// Gives each agent's share of the baseline.
pub(crate) fn weights(all: &[AdviceInputs]) -> Vec<f64> {
    let whole: f64 = all.iter().map(|inputs| inputs.bench.baseline.amount).sum();
    all.iter().map(|inputs| if whole > 0.0 { inputs.bench.baseline.amount / whole } else { 0.0 }).collect()
}

/// The figures are shares of the bill of the agents that were tested.
fn summed(tested: &[(AdviceBacktest, f64)]) -> Option<AdviceBacktest> {
    let whole = tested.iter().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
    let mean =
        |of: fn(&AdviceBacktest) -> f64| rounded(tested.iter().map(|(own, weight)| of(own) * (weight / whole)).sum());
    (!tested.is_empty()).then(|| AdviceBacktest {
        earlier_sessions: tested.iter().map(|(own, _)| own.earlier_sessions).sum(),
        later_sessions: tested.iter().map(|(own, _)| own.later_sessions).sum(),
        promised: mean(|own| own.promised),
        delivered: mean(|own| own.delivered),
        is_decisive: tested.iter().any(|(own, _)| own.is_decisive),
    })
}

/// Says whose a change is, where there are several agents.
struct AgentLabel<'a> {
    inputs: &'a AdviceInputs<'a>,
    is_one_of_several: bool,
}

impl AgentLabel<'_> {
    /// The first agent keeps its plain ids, so that a command with `--only` means the same when a second one comes.
    fn id(&self, id: Message) -> Message {
        let agent = self.inputs.bench.facts.agent;
        if self.is_one_of_several && agent != Agent::default() { message!("{}:{}", agent.terms().key, id) } else { id }
    }

    fn title(&self, title: Message) -> Message {
        if self.is_one_of_several { with_agent(self.inputs.bench.facts.agent, title) } else { title }
    }

    fn proposal(&self, own: Proposal) -> Proposal {
        Proposal { id: self.id(own.id), title: self.title(own.title), message: self.title(own.message), ..own }
    }
}

pub(super) fn with_agent(agent: Agent, title: Message) -> Message {
    if title.contains(agent.name()) { title } else { message!("{}: {}", agent.name(), title) }
}
