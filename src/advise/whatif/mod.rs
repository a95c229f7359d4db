//! The one bench on which every change is priced: sessions and their subagents, as they would have been.

mod assumption;
mod change;
mod check;
mod client_text;
mod comparison;
mod draft;
mod models;
mod premise;
mod replay;
mod setting;
mod thread;
mod total;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use crate::facts::Facts;
use crate::facts::models::ModelSpec;
use crate::facts::prices::{is_earlier, rounded};
use crate::model::statistics::Ratio;
use crate::profile::spend::Spend;
use crate::report::whatif::Saving;
use crate::simulate::{Aftermath, Case, CompactionKnowledge, Experience, Script};
use crate::timeline::catalogue::Catalogue;
use crate::timeline::limits::Limits;
pub(crate) use change::{Change, Dropped};
use client_text::ChangedTexts;
use draft::Reaction;
pub(crate) use draft::rereads;
pub(crate) use models::{ModelUse, Sweep, never_called};
pub(crate) use premise::Premise;
use replay::Replay;
pub(crate) use setting::Setting;
pub(crate) use thread::{Thread, ThreadRole};
pub(crate) use total::{Cost, Toll, Total, share_saved};

/// A change is unsafe when more than this share of families then compact over and over.
const THRASHING_SHARE: f64 = 0.02;
const FAMILIES_FOR_A_SPREAD: usize = 4;

pub(crate) struct Bench<'a> {
    /// Each session's main thread, followed by its subagents'.
    replays: Vec<Arc<Replay<'a>>>,
    pub(crate) facts: &'a Facts,
    pub(crate) premise: Premise,
    pub(crate) families: usize,
    /// What was billed.
    pub(crate) bill: Spend,
    /// What the baseline costs. Without a premise, that is the bill.
    pub(crate) baseline: Spend,
    baseline_cost: Cost,
    past: Arc<PastCompactions>,
    /// A review asks for the same changes several times: to sift them, to rank them and to promise a saving.
    known: Mutex<Vec<KnownPrice>>,
}

type KnownPrice = (Vec<Change>, Case, Arc<PricedThreads>);

/// All threads with some changes, in one case.
struct PricedThreads {
    costs: Vec<f64>,
    /// How many families compact over and over.
    thrashing: usize,
}

/// What each session's compactions added, with its family and whether its model is of the earlier generation.
struct PastCompactions(Vec<(usize, bool, Experience)>);

impl<'a> Bench<'a> {
    /// A session without a call is left out.
    pub(crate) fn new(sessions: Vec<Thread<'a>>, premise: Premise, facts: &'a Facts) -> Self {
        let sessions = sessions.into_iter().filter(|session| !session.timeline.calls.is_empty());
        let threads: Vec<Thread> = sessions.flat_map(Thread::with_subagents).collect();
        let prepare = |thread: Thread<'a>| {
            let script = Script::new(thread.timeline, thread.startup, CompactionKnowledge::Full)
                .refined(&thread.timeline.contents);
            (thread, script, Limits::recorded(&thread.timeline.evidence, facts, thread.settings))
        };
        let prepared: Vec<(Thread, Script, Limits)> = threads.into_par_iter().map(prepare).collect();
        let past = PastCompactions::of(&prepared);
        let mut usual = BTreeMap::new();
        for (.., Limits { model, .. }) in &prepared {
            usual.entry(is_earlier(model)).or_insert_with(|| past.usual_aftermath(model, None, facts));
        }
        let changed_texts = ChangedTexts::default();
        let replay = |(thread, script, limits): (Thread<'a>, Script, Limits)| {
            let own = Experience::of(thread.timeline, &script, |_| true);
            let aftermath = usual[&is_earlier(&limits.model)].with_own(&own);
            let replay = Replay::new(thread, script, limits, aftermath, changed_texts.clone(), facts);
            (replay.bill, Arc::new(replay.under(&premise)))
        };
        let (bills, replays): (Vec<Spend>, Vec<_>) = prepared.into_par_iter().map(replay).unzip();
        Self { bill: bills.into_iter().sum(), ..Self::of_replays(replays, premise, Arc::new(past), facts) }
    }

    /// Some of the threads, with their own baseline. Its bill is at the premise's prices.
    pub(crate) fn part(&self, is_wanted: impl Fn(&Thread) -> bool) -> Self {
        let replays = self.replays.iter().filter(|replay| is_wanted(&replay.thread)).cloned().collect();
        Self::of_replays(replays, self.premise.clone(), Arc::clone(&self.past), self.facts)
    }

    fn of_replays(
        replays: Vec<Arc<Replay<'a>>>,
        premise: Premise,
        past: Arc<PastCompactions>,
        facts: &'a Facts,
    ) -> Self {
        let baseline_cost = Cost(Case::ALL.map(|case| PricedThreads::of(&replays, &[], case).cost()));
        let bill: Spend = replays.iter().map(|replay| replay.bill).sum();
        let families = replays.iter().map(|replay| replay.thread.family).collect::<BTreeSet<_>>().len();
        let baseline = Spend { amount: baseline_cost.middle(), ..bill };
        Self { replays, facts, premise, families, bill, baseline, baseline_cost, past, known: Mutex::default() }
    }

    fn priced(&self, changes: &[Change], case: Case) -> Arc<PricedThreads> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = known().iter().find(|own| own.0 == changes && own.1 == case).map(|own| Arc::clone(&own.2));
        earlier.unwrap_or_else(|| {
            let priced = Arc::new(PricedThreads::of(&self.replays, changes, case));
            known().push((changes.to_vec(), case, Arc::clone(&priced)));
            priced
        })
    }

    /// What the threads called.
    pub(crate) fn used(&self) -> Catalogue {
        let mut used = Catalogue::default();
        for thread in self.threads() {
            used.include_uses(&thread.timeline.catalogue);
            if let ThreadRole::Subagent { details, .. } = thread.role {
                used.agents.extend(details.agent_type.clone());
            }
        }
        used
    }

    /// Gives the threads of the sessions and of their subagents.
    pub(crate) fn threads(&self) -> impl DoubleEndedIterator<Item = &Thread<'a>> {
        self.replays.iter().map(|replay| &replay.thread)
    }

    /// The main threads, oldest first.
    pub(crate) fn sessions(&self) -> impl DoubleEndedIterator<Item = &Thread<'a>> {
        self.threads().filter(|thread| thread.is_main())
    }

    /// What a compaction adds in a session of this model that has none of its own, by all but one family.
    pub(crate) fn usual_aftermath(&self, model: &ModelSpec, unseen_family: Option<usize>) -> Aftermath {
        self.past.usual_aftermath(model, unseen_family, self.facts)
    }

    /// The share of the baseline that the changes save in one case; `None` if sessions then compact over and over.
    pub(crate) fn saving_in(&self, changes: &[Change], case: Case) -> Option<f64> {
        let priced = self.priced(changes, case);
        (!self.is_unsafe(priced.thrashing)).then(|| share_saved(priced.cost(), self.baseline_cost.of(case)))
    }

    pub(crate) fn saving(&self, changes: &[Change]) -> Saving {
        Cost(Case::ALL.map(|case| self.priced(changes, case).cost())).saving_on(self.baseline_cost)
    }

    /// What to expect on later sessions: the low end of the share that the changes add to `given`.
    pub(crate) fn promise(&self, changes: &[Change], given: &[Change]) -> f64 {
        let [before, after] = [given, &[given, changes].concat()].map(|all| self.priced(all, Case::Middle));
        let mut by_family: BTreeMap<usize, (f64, f64)> = BTreeMap::new();
        for ((replay, own_before), own_after) in self.replays.iter().zip(&before.costs).zip(&after.costs) {
            let (sum_before, sum_after) = by_family.entry(replay.thread.family).or_default();
            *sum_before += own_before;
            *sum_after += own_after;
        }
        let saving = Ratio::of(by_family.into_values().map(|(before, after)| (before - after, before)).collect());
        rounded(if self.families < FAMILIES_FOR_A_SPREAD { saving.value } else { saving.lower_bound() }).max(0.0)
    }

    /// Whether it is too many, if so many families compact over and over.
    pub(crate) fn is_unsafe(&self, thrashing: usize) -> bool {
        thrashing as f64 > THRASHING_SHARE * self.families as f64
    }

    /// What the compactions take with these changes.
    pub(crate) fn toll(&self, changes: &[Change]) -> Toll {
        let toll = |replay: &Arc<Replay>| match changes {
            [] => replay.baseline().toll.clone(),
            _ => replay.toll(&replay.trial(changes, Reaction::SAME_WORK, |_, _| {}).outcome),
        };
        let mut sum = Toll::default();
        self.replays.par_iter().map(toll).collect::<Vec<_>>().iter().for_each(|toll| sum.add(toll));
        sum
    }
}

impl PricedThreads {
    fn of(replays: &[Arc<Replay>], changes: &[Change], case: Case) -> Self {
        let (costs, thrashes): (Vec<f64>, Vec<bool>) =
            replays.par_iter().map(|replay| replay.cost(changes, case)).unzip();
        let thrashing = replays.iter().zip(thrashes).filter(|(_, thrashes)| *thrashes);
        let families: BTreeSet<usize> = thrashing.map(|(replay, _)| replay.thread.family).collect();
        Self { costs, thrashing: families.len() }
    }

    /// The threads are added up in order, so that every run gives the same digits.
    fn cost(&self) -> f64 {
        self.costs.iter().sum()
    }
}

impl PastCompactions {
    fn of(threads: &[(Thread, Script, Limits)]) -> Self {
        let compacted =
            threads.iter().filter(|(thread, ..)| thread.is_main() && !thread.timeline.compactions.is_empty());
        let entry = |(thread, script, limits): &(Thread, Script, Limits)| {
            let counted = Experience::of(thread.timeline, script, |call| thread.counts(call));
            (thread.family, is_earlier(&limits.model), counted)
        };
        Self(compacted.map(entry).collect())
    }

    /// It is the same for all models of one generation.
    fn usual_aftermath(&self, model: &ModelSpec, unseen_family: Option<usize>, facts: &Facts) -> Aftermath {
        let mut pooled = Experience::default();
        for (family, was_earlier, experience) in &self.0 {
            if *was_earlier == is_earlier(model) && Some(*family) != unseen_family {
                pooled.include(experience);
            }
        }
        Aftermath::typical(facts.prices.priors(model)).with_many(&pooled)
    }
}
