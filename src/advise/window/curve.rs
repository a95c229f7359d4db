//! What the sessions come to under each window of one model, and the pick among those windows.

use crate::advise::halves::Halves;
use crate::advise::whatif::{Bench, Sweep, Total};
use crate::facts::models::ModelSpec;
use crate::facts::prices::rounded;
use crate::model::Tokens;
use crate::model::size::SMALLEST_WINDOW;

const WINDOW_STEP: Tokens = Tokens(10_000);
/// A mistyped limit in `ctxplan.toml` must not ask for millions of windows.
const MOST_WINDOWS: u64 = 1000;
/// What a larger window may cost over the cheapest. It pays for less waiting and fewer lost instructions.
pub(super) const MARGIN: f64 = 0.10;

pub(crate) struct Curve {
    /// Smallest first.
    pub(crate) windows: Vec<Tokens>,
    /// The sum of the families, with a total for every window. A window thrashes in it if too many of them do.
    pub(crate) all: Sweep,
    pub(crate) families: Vec<Sweep>,
}

/// Two places among a curve's windows.
#[derive(Clone, Copy)]
pub(crate) struct WindowPick {
    pub(crate) cheapest: usize,
    pub(crate) pick: usize,
}

impl Curve {
    /// Every step from the smallest window to the limit, and today's window.
    pub(super) fn new(bench: &Bench, model: &ModelSpec, limit: Tokens, today: Tokens) -> Self {
        let mut windows: Vec<Tokens> = steps_to(limit).chain([today]).collect();
        windows.sort_unstable();
        windows.dedup();
        Self::of_families(bench.sweep(model, &windows), windows, bench)
    }

    /// The curves of the two halves, without another replay.
    pub(super) fn halves(&self, halves: &Halves) -> [Self; 2] {
        let (earlier, later) = self.families.split_at(halves.earlier.families);
        let parts = [(earlier, &halves.earlier), (later, &halves.later)];
        parts.map(|(families, bench)| Self::of_families(families.to_vec(), self.windows.clone(), bench))
    }

    fn of_families(families: Vec<Sweep>, windows: Vec<Tokens>, bench: &Bench) -> Self {
        let mut all = Sweep { totals: vec![Total::default(); windows.len()], ..Sweep::default() };
        families.iter().for_each(|family| all.add(family));
        for (place, total) in all.totals.iter_mut().enumerate() {
            total.thrashes = bench.is_unsafe(families.iter().filter(|family| family.at(place).thrashes).count());
        }
        Self { windows, all, families }
    }

    pub(crate) fn place_of(&self, window: Tokens) -> usize {
        self.windows.partition_point(|&own| own < window)
    }

    pub(super) fn at(&self, window: Tokens) -> &Total {
        &self.all.totals[self.place_of(window)]
    }

    /// The places of the windows that do not thrash.
    pub(crate) fn safe(&self) -> Vec<usize> {
        (0..self.windows.len()).filter(|&place| !self.all.totals[place].thrashes).collect()
    }

    /// Gives `None` when every window thrashes.
    pub(super) fn choose(&self) -> Option<WindowPick> {
        let (safe, totals) = (self.safe(), &self.all.totals);
        let costs: Vec<f64> = totals.iter().map(|total| rounded(self.all.own_cost(total))).collect();
        let choice = within_margin(&costs, &safe)?;
        let is_no_worse = |place: &usize| takes_no_more(&totals[*place], &totals[choice.pick]);
        let rivals: Vec<usize> = safe.into_iter().filter(is_no_worse).collect();
        Some(WindowPick { pick: cheapest(&costs, &rivals)?, ..choice })
    }
}

pub(super) fn steps_to(limit: Tokens) -> impl Iterator<Item = Tokens> {
    let step = WINDOW_STEP.max(limit / MOST_WINDOWS);
    (SMALLEST_WINDOW.0..limit.0).step_by(step.0 as usize).map(Tokens).chain([limit])
}

/// The largest of the safe windows that comes close to the cheapest.
pub(crate) fn within_margin(costs: &[f64], safe: &[usize]) -> Option<WindowPick> {
    let cheapest = cheapest(costs, safe)?;
    let pick = *safe.iter().rfind(|&&place| costs[place] <= costs[cheapest] * (1.0 + MARGIN))?;
    Some(WindowPick { cheapest, pick })
}

/// The largest window wins among those that cost the same.
fn cheapest(costs: &[f64], places: &[usize]) -> Option<usize> {
    places.iter().rev().copied().min_by(|&one, &other| costs[one].total_cmp(&costs[other]))
}

fn takes_no_more(total: &Total, other: &Total) -> bool {
    let compactions = |total: &Total| total.toll.of_windows();
    compactions(total) <= compactions(other) && total.toll.rules_lost() <= other.toll.rules_lost()
}
