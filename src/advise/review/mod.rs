//! Some weeks of sessions: where the usage went, what would have saved most, and what changed.

mod applied;
mod causes;
mod promises;
mod proposals;
mod shifts;
mod sources;
mod split;

use jiff::Timestamp;

use super::Inputs;
use super::candidates::Remedy;
use super::choice::{self, Choice};
use super::whatif::{Bench, Change, Thread};
use crate::facts::prices::rounded;
use crate::profile::gaps::{self, Billed};
use crate::profile::ledger::Ledger;
use crate::read::journal::Entry;
use crate::report::breakdown::Key;
use crate::report::review::{Period, Proposal, Rebuilds, Review};
pub(crate) use applied::record;

/// What a review is asked besides which sessions to take.
pub(crate) struct Question<'a> {
    pub(crate) period: Period,
    pub(crate) split: Option<Timestamp>,
    pub(crate) by: &'a [Key],
    pub(crate) wants_advice: bool,
    pub(crate) wants_backtest: bool,
    /// Latest first.
    pub(crate) journal: &'a [Entry],
}

/// With the remedy behind each of its proposals.
pub(crate) fn review(inputs: &Inputs, ledger: &Ledger, question: Question) -> (Review, Vec<Remedy>) {
    let (history, bench) = (inputs.history, &inputs.bench);
    let (categories, sources) = sources::of(ledger, &ledger.sources());
    let choice =
        if question.wants_advice { choice::choose(inputs, question.wants_backtest) } else { Choice::default() };
    let changes: Vec<Proposal> = choice.advised.iter().map(|own| proposals::of(own, &choice, inputs)).collect();
    let Choice { advised, backtest, in_force } = choice;
    let joint: Vec<Change> = advised.iter().flat_map(|own| own.candidate.remedy.changes.clone()).collect();
    let together = bench.saving(&joint);
    let (backtest, backtest_summary) = backtest.map(|backtest| (backtest.rows, backtest.summary)).unzip();
    let review = Review {
        period: question.period,
        sessions: history.sessions.len(),
        calls: history.sessions.iter().map(|session| session.counted_calls().count()).sum(),
        cost: bench.bill.dollars(bench.bill.amount),
        priced_cost: rounded(bench.bill.known_dollars),
        client_total: gaps::client_total(&Billed::all(&history.sessions)),
        subagents: sources::agent_types(inputs),
        dearest: sources::dearest(ledger),
        by: question.by.to_vec(),
        groups: if question.by.is_empty() { Vec::new() } else { ledger.groups(question.by) },
        categories,
        sources,
        rebuilds: rebuilds(bench),
        premise: bench.premise.describe(),
        synergy: proposals::synergy(&advised, together.saving, bench),
        apply_command: changes.iter().any(|change| change.can_apply).then(|| proposals::apply_command(None, inputs)),
        changes,
        together,
        promised: bench.promise(&joint, &in_force),
        backtest: backtest.unwrap_or_default(),
        backtest_summary,
        shows_backtest: question.wants_backtest,
        applied: applied::follow_up(inputs, question.journal),
        application: None,
        shifts: shifts::find(inputs),
        promises: promises::compare(inputs, question.journal),
        split: question.split.map(|moment| split::compare(inputs, moment)),
    };
    (review, advised.into_iter().map(|own| own.candidate.remedy).collect())
}

/// As much of a review as an overview has room for.
#[derive(Default)]
pub(crate) struct Recent {
    pub(crate) best_change: Option<Proposal>,
    pub(crate) compacted_sessions: usize,
}

pub(crate) fn recent(inputs: &Inputs) -> Recent {
    let choice = choice::choose(inputs, false);
    Recent {
        best_change: choice.advised.first().map(|best| proposals::of(best, &choice, inputs)),
        compacted_sessions: inputs.bench.sessions().filter(|session| !session.timeline.compactions.is_empty()).count(),
    }
}

fn rebuilds(bench: &Bench) -> Rebuilds {
    let (calls, amount) = bench
        .threads()
        .flat_map(Thread::rebuilds)
        .fold((0, 0.0), |(calls, amount), rebuild| (calls + 1, amount + rebuild.amount));
    Rebuilds { calls, cost: bench.bill.dollars(amount), share: bench.bill.share(amount) }
}
