//! Some weeks of sessions: where the usage went, what would have saved most, and what changed.

mod applied;
mod causes;
mod joint;
mod promises;
mod proposals;
mod shifts;
mod sources;
mod split;

use jiff::Timestamp;

use super::AdviceInputs;
use super::candidates::Remedy;
use super::choice;
use super::whatif::Thread;
use crate::facts::prices::rounded;
use crate::profile::gaps::{self, Billed};
use crate::profile::ledger::Ledger;
use crate::profile::spend::Spend;
use crate::read::journal::JournalEntry;
use crate::report::breakdown::Key;
use crate::report::review::{Proposal, Rebuilds, Review, ReviewedPeriod};
pub(crate) use applied::record;
use joint::JointAdvice;
pub(crate) use joint::weights;

/// What a review is asked besides which sessions to take.
pub(crate) struct ReviewQuestion<'a> {
    pub(crate) period: ReviewedPeriod,
    pub(crate) split: Option<Timestamp>,
    pub(crate) by: &'a [Key],
    pub(crate) wants_advice: bool,
    pub(crate) wants_backtest: bool,
    /// Latest first.
    pub(crate) journal: &'a [JournalEntry],
}

/// Gives the review, and the remedy behind each of its proposals. There are inputs for each agent that has sessions.
pub(crate) fn review(all: &[AdviceInputs], ledger: &Ledger, question: ReviewQuestion) -> (Review, Vec<Remedy>) {
    let (categories, sources) = sources::of(ledger, &ledger.sources());
    let JointAdvice { changes, together, promised, synergy, backtest, backtest_summary } =
        JointAdvice::of(all, &question);
    let (changes, remedies): (Vec<Proposal>, _) = changes.into_iter().unzip();
    let sessions = || all.iter().flat_map(|inputs| &inputs.history.sessions);
    let billed: Vec<_> = all.iter().flat_map(|inputs| Billed::all(&inputs.history.sessions)).collect();
    let bill: Spend = all.iter().map(|inputs| inputs.bench.bill).sum();
    let review = Review {
        period: question.period,
        sessions: sessions().count(),
        calls: sessions().map(|session| session.counted_calls().count()).sum(),
        cost: bill.cost(),
        priced_cost: rounded(bill.known_dollars),
        agents: ledger.groups(&[Key::Agent]),
        client_total: gaps::client_total(&billed),
        subagents: sources::agent_types(ledger),
        dearest: sources::dearest(ledger),
        by: question.by.to_vec(),
        groups: if question.by.is_empty() { Vec::new() } else { ledger.groups(question.by) },
        categories,
        sources,
        rebuilds: rebuilds(all, &bill),
        premise: all[0].bench.premise.describe(),
        synergy,
        apply_command: changes.iter().any(|change| change.can_apply).then(|| proposals::apply_command(None, &all[0])),
        changes,
        together,
        promised,
        backtest,
        backtest_summary,
        shows_backtest: question.wants_backtest,
        applied: all.iter().flat_map(|inputs| applied::follow_up(inputs, question.journal)).collect(),
        application: None,
        shifts: all.iter().flat_map(shifts::find).collect(),
        promises: all.iter().flat_map(|inputs| promises::compare(inputs, question.journal)).collect(),
        split: question.split.map(|moment| split::compare(&all[0], moment)),
    };
    (review, remedies)
}

/// As much of a review as an overview has room for.
#[derive(Default)]
pub(crate) struct Recent {
    pub(crate) best_change: Option<Proposal>,
    pub(crate) compacted_sessions: usize,
}

pub(crate) fn recent(all: &[AdviceInputs]) -> Recent {
    let best = |(inputs, weight): (&AdviceInputs, f64)| {
        let choice = choice::choose(inputs, false);
        let best = proposals::of(choice.advised.first()?, &choice, inputs);
        let title = if all.len() > 1 { joint::with_agent(best.agent, best.title.clone()) } else { best.title.clone() };
        Some((best.saving.saving * weight, Proposal { title, ..best }))
    };
    let best = all.iter().zip(weights(all)).filter_map(best).max_by(|one, other| one.0.total_cmp(&other.0));
    let with_hooks = all.iter().filter(|inputs| inputs.bench.facts.agent.abilities().has_hooks);
    let sessions = with_hooks.flat_map(|inputs| inputs.bench.sessions());
    Recent {
        best_change: best.map(|(_, change)| change),
        compacted_sessions: sessions.filter(|session| !session.timeline.compactions.is_empty()).count(),
    }
}

fn rebuilds(all: &[AdviceInputs], bill: &Spend) -> Rebuilds {
    let (calls, amount) = all
        .iter()
        .flat_map(|inputs| inputs.bench.threads())
        .flat_map(Thread::rebuilds)
        .fold((0, 0.0), |(calls, amount), rebuild| (calls + 1, amount + rebuild.amount));
    Rebuilds { calls, cost: bill.dollars(amount), share: bill.share(amount) }
}
