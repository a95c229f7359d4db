//! What replays come to, in money and otherwise. Those of many threads add up.

use crate::facts::prices::rounded;
use crate::model::Tokens;
use crate::report::whatif::{RunTotals, Saving};
use crate::simulate::LossKind;
use crate::simulate::{Case, LossCounts, times_lost};

/// A cost in each case of the assumptions, in the unit that all tariffs share.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost(pub(super) [f64; 3]);

impl Cost {
    pub(crate) fn of(self, case: Case) -> f64 {
        self.0[case as usize]
    }

    pub(crate) fn middle(self) -> f64 {
        self.of(Case::Middle)
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, cost)| *sum += cost);
    }

    pub(crate) fn saving_on(self, baseline: Self) -> Saving {
        let [low, saving, high] = Case::ALL.map(|case| share_saved(self.of(case), baseline.of(case)));
        // Dear compactions shrink the saving of a smaller window, and swell that of a larger one.
        Saving { saving, saving_low: saving.min(low).min(high), saving_high: saving.max(low).max(high) }
    }
}

pub(crate) fn share_saved(cost: f64, baseline: f64) -> f64 {
    if baseline > 0.0 { rounded(1.0 - cost / baseline) } else { 0.0 }
}

/// What compactions take besides money. Of subagents, only their number is kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Toll {
    /// Those that the window caused.
    pub(crate) automatic: u64,
    /// Those that the user asked for, or that came in a pause.
    pub(crate) manual: u64,
    pub(crate) of_subagents: u64,
    /// The times that a rule started from the opener.
    pub(crate) fresh_starts: u64,
    /// The sessions that have an automatic one.
    pub(crate) sessions_affected: usize,
    pub(crate) wait_seconds: u64,
    pub(crate) reread: Tokens,
    pub(crate) losses: LossCounts,
}

impl Toll {
    pub(crate) fn add(&mut self, other: &Self) {
        self.automatic += other.automatic;
        self.manual += other.manual;
        self.of_subagents += other.of_subagents;
        self.fresh_starts += other.fresh_starts;
        self.sessions_affected += other.sessions_affected;
        self.wait_seconds += other.wait_seconds;
        self.reread += other.reread;
        for (what, times) in &other.losses {
            *self.losses.entry(what.clone()).or_default() += times;
        }
    }

    /// The compactions of main threads, whatever their cause.
    pub(crate) fn of_sessions(&self) -> u64 {
        self.automatic + self.manual
    }

    /// The compactions that a window caused, in any thread.
    pub(crate) fn of_windows(&self) -> u64 {
        self.automatic + self.of_subagents
    }

    pub(crate) fn rules_lost(&self) -> u64 {
        times_lost(&self.losses, LossKind::Rule)
    }

    pub(crate) fn skills_lost(&self) -> u64 {
        times_lost(&self.losses, LossKind::Skill)
    }

    /// A run without its tokens and its cost.
    pub(super) fn run(&self) -> RunTotals {
        RunTotals {
            compactions: self.of_sessions(),
            subagent_compactions: self.of_subagents,
            fresh_starts: self.fresh_starts,
            wait_seconds: self.wait_seconds,
            rules_lost: self.rules_lost(),
            skills_lost: self.skills_lost(),
            ..RunTotals::default()
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Total {
    pub(crate) cost: Cost,
    pub(crate) toll: Toll,
    /// Whether a thread could compact over and over, until the client gives up.
    pub(crate) thrashes: bool,
}

impl Total {
    pub(crate) fn add(&mut self, other: &Self) {
        self.cost.add(other.cost);
        self.toll.add(&other.toll);
        self.thrashes |= other.thrashes;
    }
}
