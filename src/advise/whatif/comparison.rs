//! The baseline beside the changed sessions, as `whatif` reports them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::assumption::Assumption;
use super::draft::Reaction;
use super::replay::{Replay, ReplayTrial};
use super::{Bench, Change, Cost, Toll, check};
use crate::facts::prices::Priors;
use crate::model::text::Name;
use crate::model::{Basis, Message, Result, Tokens};
use crate::report::whatif::{CallPair, RunTotals, SessionPair, WhatIf};
use crate::simulate::{ApiRequest, Case};

/// One thread's replay, for the same work.
struct Measured {
    trial: ReplayTrial,
    toll: Toll,
    context_tokens: Tokens,
    /// That of each call, where they are kept. `None` for a call that a subagent makes instead.
    contexts: Vec<Option<Tokens>>,
}

impl Bench<'_> {
    /// Fails when a change names nothing that the sessions have.
    pub(crate) fn what_if(&self, changes: &[Change]) -> Result<WhatIf> {
        let after = self.measure(changes);
        let found: BTreeSet<usize> = after.iter().flat_map(|thread| thread.trial.found.iter().copied()).collect();
        check::all(changes, &found, self)?;
        Ok(self.compare(changes, &after))
    }

    /// Replays changes that were made from the sessions themselves, and so need no check.
    pub(crate) fn replay(&self, changes: &[Change]) -> WhatIf {
        self.compare(changes, &self.measure(changes))
    }

    fn compare(&self, changes: &[Change], after: &[Measured]) -> WhatIf {
        let before = self.measure(&[]);
        let priced = Case::ALL.map(|case| self.priced(changes, case));
        let cost = Cost(priced.each_ref().map(|priced| priced.cost()));
        let [_, middle, high] = priced;
        let sessions = self.session_pairs(&middle.costs);
        WhatIf {
            agent: self.facts.agent,
            changes: changes.iter().map(Change::describe).collect(),
            basis: Basis::Estimated,
            premise: self.premise.describe(),
            baseline: self.run(&before, self.baseline.amount),
            changed: self.run(after, cost.middle()),
            saving: cost.saving_on(self.baseline_cost),
            thrashes: self.is_unsafe(middle.thrashing) || self.is_unsafe(high.thrashing),
            assumptions: self.assumptions(&before, after),
            calls: if sessions.len() == 1 { call_pairs(&self.replays[0], &before[0], &after[0]) } else { Vec::new() },
            sessions,
        }
    }

    fn measure(&self, changes: &[Change]) -> Vec<Measured> {
        let is_one_session = self.sessions().count() == 1;
        let measure = |replay: &Replay| {
            let (mut context_tokens, mut contexts) = (Tokens::ZERO, Vec::new());
            let trial = replay.trial(changes, Reaction::SAME_WORK, |request, usage| {
                let ApiRequest::Call(index) = request else { return };
                context_tokens += usage.context();
                if is_one_session && replay.thread.is_main() {
                    contexts.resize(index, None);
                    contexts.push(Some(usage.context()));
                }
            });
            Measured { toll: replay.toll(&trial.outcome), trial, context_tokens, contexts }
        };
        self.replays.par_iter().map(|replay| measure(replay)).collect()
    }

    fn run(&self, threads: &[Measured], cost: f64) -> RunTotals {
        let mut toll = Toll::default();
        threads.iter().for_each(|thread| toll.add(&thread.toll));
        let sent = |is_main: bool| {
            let own = self.threads().zip(threads).filter(|(thread, _)| thread.is_main() == is_main);
            own.map(|(_, measured)| measured.context_tokens).sum()
        };
        RunTotals {
            context_tokens: sent(true),
            subagent_context_tokens: sent(false),
            cost: self.baseline.dollars(cost),
            ..toll.run()
        }
    }

    /// `costs` are those of the threads. A session's includes its subagents'.
    fn session_pairs(&self, costs: &[f64]) -> Vec<SessionPair> {
        let threads: Vec<(&Replay, &f64)> = self.replays.iter().map(AsRef::as_ref).zip(costs).collect();
        let pair = |own: &[(&Replay, &f64)]| {
            let timeline = own[0].0.thread.timeline;
            SessionPair {
                id: Name::new(&timeline.id),
                title: timeline.title.clone(),
                started: timeline.started(),
                share: self.baseline.share(own.iter().map(|(replay, _)| replay.cost(&[], Case::Middle).0).sum()),
                changed_share: self.baseline.share(own.iter().map(|(_, cost)| *cost).sum()),
            }
        };
        threads.chunk_by(|_, (next, _)| !next.thread.is_main()).map(pair).collect()
    }

    /// Each is told with the figures of the latest thread that needed it.
    fn assumptions(&self, before: &[Measured], after: &[Measured]) -> Vec<Message> {
        let mut all: BTreeMap<Assumption, &Priors> = BTreeMap::new();
        for ((replay, before), after) in self.replays.iter().zip(before).zip(after) {
            all.extend(after.trial.assumptions.iter().map(|&assumed| (assumed, replay.typical())));
            let earlier: BTreeSet<usize> = before.trial.outcome.compactions.iter().map(|past| past.call).collect();
            if after.trial.outcome.compactions.iter().any(|compacted| !earlier.contains(&compacted.call)) {
                all.insert(Assumption::of_compactions(replay.aftermath.origin), &replay.aftermath.priors);
            }
        }
        all.iter().map(|(assumed, priors)| assumed.describe(priors, self.facts)).collect()
    }
}

fn call_pairs(replay: &Replay, before: &Measured, after: &Measured) -> Vec<CallPair> {
    let calls = replay.thread.timeline.calls.iter().zip(&before.contexts).zip(&after.contexts);
    let pairs = calls.map(|((call, baseline), changed)| CallPair {
        line: call.line,
        baseline_tokens: baseline.unwrap_or(call.context()),
        changed_tokens: changed.or(baseline.is_none().then(|| call.context())),
    });
    pairs.collect()
}
