//! Every session under every window.

use rayon::prelude::*;

use crate::facts::compaction::CompactionFacts;
use crate::facts::prices::{Priors, Tariff};
use crate::model::Tokens;
use crate::read::project::ProjectFiles;
use crate::simulate::{Case, Instructions, Losses, Outcome, Scenario, Script, Sight, Trigger};
use crate::timeline::Costs;
use crate::timeline::history::{History, Session};

#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub(super) size: Tokens,
    pub(super) trigger: Tokens,
}

/// What some sessions come to under one window. Costs are in the tariff's unit.
#[derive(Clone, Debug, Default)]
pub(super) struct Total {
    pub(super) low: f64,
    pub(super) middle: f64,
    pub(super) high: f64,
    pub(super) compactions: u64,
    pub(super) sessions_affected: usize,
    pub(super) thrashes: bool,
    pub(super) losses: Losses,
}

impl Total {
    pub(super) fn add(&mut self, other: &Self) {
        self.low += other.low;
        self.middle += other.middle;
        self.high += other.high;
        self.compactions += other.compactions;
        self.sessions_affected += other.sessions_affected;
        self.thrashes |= other.thrashes;
        for (what, times) in &other.losses {
            *self.losses.entry(what.clone()).or_default() += times;
        }
    }
}

pub(super) struct Sweep<'a> {
    /// Smallest first.
    pub(super) windows: &'a [Window],
    pub(super) tariff: &'a Tariff,
    pub(super) priors: &'a Priors,
    pub(super) client: &'a CompactionFacts,
}

impl Sweep<'_> {
    /// For each family, its total under each window.
    pub(super) fn families(&self, history: &History<Costs>) -> Vec<Vec<Total>> {
        let sessions = history.sessions.par_iter().with_max_len(1);
        let totals: Vec<_> = sessions.map(|session| self.session(session)).collect();
        let mut families: Vec<Vec<Total>> = vec![Vec::new(); history.families];
        for (session, totals) in history.sessions.iter().zip(totals) {
            match &mut families[session.family] {
                family if family.is_empty() => *family = totals,
                family => family.iter_mut().zip(&totals).for_each(|(sum, total)| sum.add(total)),
            }
        }
        families
    }

    fn session(&self, session: &Session<Costs>) -> Vec<Total> {
        let script = Script::new(&session.timeline, session.startup, Sight::Full);
        let disk = ProjectFiles::unseen(&session.timeline.project);
        let instructions = Instructions::new(&session.timeline, &disk, self.client);
        let mut totals: Vec<Total> = Vec::with_capacity(self.windows.len());
        let mut earlier_cuts = Vec::new();
        for window in self.windows {
            let [(low, _), (middle, outcome), (high, worst)] =
                Case::ALL.map(|case| self.run(session, &script, window.trigger, case));
            let own: Vec<usize> = outcome.triggered.iter().copied().filter(|&call| session.counts[call]).collect();
            // Neighbouring windows often compact before the same calls.
            let same = totals.last().filter(|_| outcome.triggered == earlier_cuts);
            let total = Total {
                low,
                middle,
                high,
                compactions: own.len() as u64,
                sessions_affected: usize::from(!own.is_empty()),
                thrashes: outcome.thrashes || worst.thrashes,
                losses: same.map_or_else(|| instructions.losses(&outcome, &own), |total| total.losses.clone()),
            };
            if outcome.triggered.is_empty() {
                // The session never reaches this window, so every larger one is the same.
                totals.resize(self.windows.len(), total);
                break;
            }
            totals.push(total);
            earlier_cuts = outcome.triggered;
        }
        totals
    }

    /// The cost leaves out the calls that an older session holds.
    fn run(&self, session: &Session<Costs>, script: &Script, trigger: Tokens, case: Case) -> (f64, Outcome) {
        let scenario = Scenario { trigger: Trigger::Set(trigger), case, ..Scenario::unchanged(self.priors) };
        let mut cost = 0.0;
        let outcome = script.run(&scenario, |request, usage| {
            if session.counts[request.call()] {
                cost += self.tariff.weigh(usage, None);
            }
        });
        (cost, outcome)
    }
}
