//! The search for the changes that save most together. They overlap and interact, so each combination is replayed.

use std::collections::{BTreeMap, BTreeSet};

use crate::advise::candidates::PricedCandidate;
use crate::advise::whatif::{Bench, Change};
use crate::report::review::Way;
use crate::simulate::Case;

const MOST_CHANGES: usize = 5;
/// The windows of many models leave room for so many other changes.
const LEAST_OTHERS: usize = 2;

/// Places among the changes that can be chosen.
type Combination = BTreeSet<usize>;

/// All of `fixed`, and those of `others` that add most to them and to what is in force.
pub(super) fn best(
    mut fixed: Vec<PricedCandidate>,
    mut others: Vec<PricedCandidate>,
    in_force: &[Change],
    bench: &Bench,
) -> Vec<PricedCandidate> {
    others.retain(|other| !fixed.iter().any(|own| own.candidate.remedy.contradicts(&other.candidate.remedy)));
    let mut search = CombinationSearch {
        given: in_force.iter().chain(fixed.iter().flat_map(changes_of)).cloned().collect(),
        room: MOST_CHANGES.saturating_sub(fixed.len()).max(LEAST_OTHERS),
        others: &others,
        bench,
        worths: BTreeMap::new(),
    };
    let mut best = Combination::new();
    while let Some(better) = search.step_from(&best) {
        best = better;
    }
    fixed.extend(best.into_iter().map(|place| others[place].clone()));
    fixed
}

fn changes_of(priced: &PricedCandidate) -> &[Change] {
    &priced.candidate.remedy.changes
}

/// The share of the bill that a change must add to the others, for the trouble that it takes.
fn trouble(way: Way) -> f64 {
    match way {
        Way::Setting => 0.005,
        Way::Instruction | Way::ByHand => 0.01,
        Way::Habit | Way::Hindsight => 0.02,
    }
}

struct CombinationSearch<'a> {
    others: &'a [PricedCandidate],
    given: Vec<Change>,
    room: usize,
    bench: &'a Bench<'a>,
    worths: BTreeMap<Combination, f64>,
}

impl CombinationSearch<'_> {
    /// The best neighbour, if that is worth more.
    fn step_from(&mut self, current: &Combination) -> Option<Combination> {
        let neighbours: Vec<Combination> =
            (0..self.others.len()).flat_map(|place| self.toggled(current, place)).collect();
        let rated = neighbours.into_iter().rev().map(|neighbour| (self.worth(&neighbour), neighbour));
        let (worth, best) = rated.max_by(|(one, _), (other, _)| one.total_cmp(other))?;
        (worth > self.worth(current)).then_some(best)
    }

    /// Takes this change out, or puts it in the place of those that it contradicts and of any one that takes its room.
    fn toggled(&self, current: &Combination, place: usize) -> Vec<Combination> {
        let without = |all: &Combination, gone: usize| all.iter().copied().filter(|own| *own != gone).collect();
        if current.contains(&place) {
            return vec![without(current, place)];
        }
        let remedy = |place: usize| &self.others[place].candidate.remedy;
        let kept = current.iter().copied().filter(|own| !remedy(*own).contradicts(remedy(place)));
        let with_it: Combination = kept.chain([place]).collect();
        if with_it.len() <= self.room {
            vec![with_it]
        } else {
            current.iter().map(|own| without(&with_it, *own)).collect()
        }
    }

    /// Its saving, less its trouble. One under which sessions compact over and over is worth nothing.
    fn worth(&mut self, combination: &Combination) -> f64 {
        *self.worths.entry(combination.clone()).or_insert_with(|| {
            let members = || combination.iter().map(|&place| &self.others[place]);
            let changes: Vec<Change> = self.given.iter().chain(members().flat_map(changes_of)).cloned().collect();
            let saving = self.bench.saving_in(&changes, Case::Middle).unwrap_or(f64::NEG_INFINITY);
            saving - members().map(|member| trouble(member.candidate.way)).sum::<f64>()
        })
    }
}
