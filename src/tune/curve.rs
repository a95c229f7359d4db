//! Every session under every window.

use rayon::prelude::*;

use super::history::{History, Session};
use super::losses::{Instructions, Losses};
use super::replay::{Case, Outcome};
use super::script::{Purpose, Script};
use crate::facts::compaction::CompactionFacts;
use crate::facts::prices::{Priors, Tariff};

#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub(super) size: u64,
    pub(super) trigger: u64,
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
    pub(super) fn families(&self, history: &History, startups: &[u64]) -> Vec<Vec<Total>> {
        let sessions = history.sessions.par_iter().zip(startups).with_max_len(1);
        let totals: Vec<_> = sessions.map(|(session, &startup)| self.session(session, startup)).collect();
        let mut families: Vec<Vec<Total>> = vec![Vec::new(); history.families];
        for (session, totals) in history.sessions.iter().zip(totals) {
            match &mut families[session.family] {
                family if family.is_empty() => *family = totals,
                family => family.iter_mut().zip(&totals).for_each(|(sum, total)| sum.add(total)),
            }
        }
        families
    }

    fn session(&self, session: &Session, startup: u64) -> Vec<Total> {
        let script = Script::new(session, startup, Purpose::Tuning);
        let instructions = Instructions::new(session, &script, self.client);
        let mut totals: Vec<Total> = Vec::with_capacity(self.windows.len());
        for window in self.windows {
            let [(low, _), (middle, outcome), (high, worst)] =
                [Case::Low, Case::Middle, Case::High].map(|case| self.replay(&script, window.trigger, case));
            let compactions = outcome.compactions.iter().filter(|&&step| script.steps[step].is_charged).count() as u64;
            let total = Total {
                low,
                middle,
                high,
                compactions,
                sessions_affected: usize::from(compactions > 0),
                thrashes: outcome.thrashes || worst.thrashes,
                losses: instructions.losses(&outcome.compactions),
            };
            if outcome.compactions.is_empty() {
                // The session never reaches this window, so every larger one is the same.
                totals.resize(self.windows.len(), total);
                break;
            }
            totals.push(total);
        }
        totals
    }

    fn replay(&self, script: &Script, trigger: u64, case: Case) -> (f64, Outcome) {
        let mut cost = 0.0;
        let outcome = script.replay(trigger, self.priors, case, |_, usage| cost += self.tariff.weigh(usage, None));
        (cost, outcome)
    }
}
