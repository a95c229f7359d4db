//! Sessions as they would have been with some changes.

mod assumption;
mod change;
mod check;
mod draft;
mod replay;
mod setting;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::tune;
use crate::facts::Facts;
use crate::facts::prices::Priors;
use crate::model::text::Name;
use crate::model::{Basis, Result, Tokens};
use crate::profile::cache::{Rebuild, rebuilt_calls};
use crate::profile::spend::Spend;
use crate::report::whatif::{CallPair, Run, Saving, SessionPair, WhatIf};
use crate::simulate::{Case, Request};
use crate::timeline::Call;
use assumption::Assumption;
pub(crate) use change::{Change, Dropped};
use draft::Reaction;
pub(crate) use draft::rereads;
use replay::Replay;
pub(crate) use replay::Subject;
pub(crate) use setting::Setting;

/// Sessions on which changes can be tried.
pub(crate) struct Bench<'a> {
    replays: Vec<Replay<'a>>,
    pub(crate) facts: &'a Facts,
    pub(crate) bill: Spend,
    recorded: OnceLock<Run>,
}

/// The figures of one session's replay, for the same work.
#[derive(Default)]
struct Measured {
    run: Run,
    /// `None` for a call that a subagent makes instead.
    contexts: Vec<Option<Tokens>>,
    compacted_before: Vec<usize>,
    assumptions: BTreeSet<Assumption>,
    found: BTreeSet<usize>,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(subjects: Vec<Subject<'a>>, facts: &'a Facts) -> Self {
        let replays: Vec<Replay> = subjects.into_par_iter().map(|subject| Replay::new(subject, facts)).collect();
        Self { bill: replays.iter().map(|replay| replay.bill).sum(), replays, facts, recorded: OnceLock::new() }
    }

    pub(crate) fn subjects(&self) -> impl DoubleEndedIterator<Item = &Subject<'a>> {
        self.replays.iter().map(|replay| &replay.subject)
    }

    /// The share of the bill that the changes save in one case; `None` if sessions then compact over and over.
    pub(crate) fn saving_in(&self, changes: &[Change], case: Case) -> Option<f64> {
        let (saving, thrashes) = self.try_in(changes, case);
        (!thrashes).then_some(saving)
    }

    pub(crate) fn saving(&self, changes: &[Change]) -> Saving {
        let [low, saving, high] = Case::ALL.map(|case| self.try_in(changes, case).0);
        Saving { saving, saving_low: saving.min(low).min(high), saving_high: saving.max(low).max(high) }
    }

    fn try_in(&self, changes: &[Change], case: Case) -> (f64, bool) {
        // Added up in order, so that every run gives the same digits.
        let all: Vec<(f64, bool)> = self.replays.par_iter().map(|replay| replay.cost(changes, case)).collect();
        let thrashing = all.iter().filter(|(_, thrashes)| *thrashes).count();
        (tune::saving(all.iter().map(|(cost, _)| cost).sum(), self.bill.amount), tune::is_unsafe(thrashing, all.len()))
    }

    /// The calls that wrote their context to the cache again, each once.
    pub(crate) fn rebuilds(&self) -> impl Iterator<Item = Rebuild> {
        self.subjects().flat_map(|subject| rebuilt_calls(subject.timeline).filter(|rebuild| subject.owns(rebuild.call)))
    }

    pub(crate) fn recorded_totals(&self) -> Run {
        *self.recorded.get_or_init(|| self.totals(&[]))
    }

    /// The totals with these changes. The cost is left unknown.
    pub(crate) fn totals(&self, changes: &[Change]) -> Run {
        self.measure(changes).iter().map(|session| session.run).sum()
    }

    /// Fails when a change names nothing that the sessions have.
    pub(crate) fn what_if(&self, changes: &[Change]) -> Result<WhatIf> {
        let after = self.measure(changes);
        check::all(changes, &after.iter().flat_map(|session| session.found.iter().copied()).collect(), self)?;
        Ok(self.compare(changes, &after))
    }

    /// The same for changes that were made from the sessions themselves.
    pub(crate) fn replay(&self, changes: &[Change]) -> WhatIf {
        self.compare(changes, &self.measure(changes))
    }

    fn compare(&self, changes: &[Change], after: &[Measured]) -> WhatIf {
        let before = self.measure(&[]);
        let costs: Vec<f64> = self.replays.par_iter().map(|replay| replay.cost(changes, Case::Middle).0).collect();
        let total = |sessions: &[Measured], cost: f64| Run {
            cost: self.bill.dollars(cost),
            ..sessions.iter().map(|session| session.run).sum()
        };
        let session = |(replay, cost): (&Replay, &f64)| SessionPair {
            id: Name::new(&replay.subject.timeline.id),
            title: replay.subject.timeline.title.clone(),
            started: replay.subject.timeline.started(),
            share: self.bill.share(replay.bill.amount),
            changed_share: self.bill.share(*cost),
        };
        WhatIf {
            changes: changes.iter().map(Change::describe).collect(),
            basis: Basis::Estimated,
            baseline: total(&before, self.bill.amount),
            changed: total(after, costs.iter().sum()),
            saving: self.saving(changes),
            thrashes: self.saving_in(changes, Case::High).is_none(),
            assumptions: self
                .assumptions(&before, after)
                .iter()
                .map(|(assumed, priors)| assumed.describe(priors))
                .collect(),
            calls: if let [replay] = &self.replays[..] { calls(replay, &after[0]) } else { Vec::new() },
            sessions: self.replays.iter().zip(&costs).map(session).collect(),
        }
    }

    fn measure(&self, changes: &[Change]) -> Vec<Measured> {
        let keeps_calls = self.replays.len() == 1;
        let measure = |replay: &Replay| {
            let (mut context_tokens, mut contexts) = (Tokens::ZERO, Vec::new());
            let reaction = Reaction { case: Case::Middle, fetches_cut_output: false };
            let trial = replay.trial(changes, reaction, |request, usage| {
                let Request::Call(index) = request else { return };
                context_tokens += usage.context();
                if keeps_calls {
                    contexts.resize(index, None);
                    contexts.push(Some(usage.context()));
                }
            });
            let (waits, (rules_lost, skills_lost)) = (replay.waits(&trial.outcome), replay.losses(&trial.outcome));
            let (compactions, wait_seconds) = (waits.len() as u64, waits.iter().sum());
            Measured {
                run: Run { context_tokens, cost: None, compactions, wait_seconds, rules_lost, skills_lost },
                contexts,
                compacted_before: trial.outcome.compactions.iter().map(|(call, _)| *call).collect(),
                assumptions: trial.draft.assumptions,
                found: trial.draft.found,
            }
        };
        self.replays.par_iter().map(measure).collect()
    }

    /// Each with the priors of the latest session that needed it.
    fn assumptions(&self, before: &[Measured], after: &[Measured]) -> BTreeMap<Assumption, &Priors> {
        let mut all = BTreeMap::new();
        for ((replay, before), after) in self.replays.iter().zip(before).zip(after) {
            all.extend(after.assumptions.iter().map(|&assumed| (assumed, replay.typical)));
            if after.compacted_before.iter().any(|call| !before.compacted_before.contains(call)) {
                all.insert(replay.compaction_assumption(), &replay.priors);
            }
        }
        all
    }
}

fn calls(replay: &Replay, changed: &Measured) -> Vec<CallPair> {
    let pair = |(call, changed): (&Call, &Option<Tokens>)| CallPair {
        line: call.line,
        baseline_tokens: call.context(),
        changed_tokens: *changed,
    };
    replay.subject.timeline.calls.iter().zip(&changed.contexts).map(pair).collect()
}
