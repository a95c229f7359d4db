//! Some weeks of sessions: where the usage went, what would have saved most, and what changed.

mod causes;
mod promises;
mod shifts;
mod sources;
mod split;

use jiff::Timestamp;

use super::candidates::{self, Candidate};
use super::whatif::{Bench, Change, Thread};
use super::{Inputs, window};
use crate::facts::prices::rounded;
use crate::profile::gaps::{self, Billed};
use crate::read::journal::Entry;
use crate::report::review::{Period, Proposal, Rebuilds, Review};
use crate::report::whatif::Saving;
use crate::simulate::Case;

const MOST_CHANGES: usize = 4;
/// The windows of many models leave room for so many other changes.
const LEAST_OTHERS: usize = 2;
/// What a change must add to the saving of those above it.
const LEAST_GAIN: f64 = 0.005;

/// With the changes behind each of its proposals.
pub(crate) fn review(
    inputs: &Inputs,
    period: Period,
    split: Option<Timestamp>,
    journal: &[Entry],
) -> (Review, Vec<Vec<Change>>) {
    let (history, bench) = (inputs.history, &inputs.bench);
    let (categories, sources) = sources::of(inputs);
    let (changes, tried): (_, Vec<_>) = choose(inputs).into_iter().map(|chosen| propose(chosen, inputs)).unzip();
    let review = Review {
        period,
        sessions: history.sessions.len(),
        calls: history.sessions.iter().map(|session| session.counted_calls().count()).sum(),
        cost: bench.bill.dollars(bench.bill.amount),
        priced_cost: rounded(bench.bill.known_dollars),
        client_total: gaps::client_total(&Billed::all(&history.sessions)),
        subagents: sources::agent_types(inputs),
        categories,
        sources,
        rebuilds: rebuilds(bench),
        premise: bench.premise.describe(),
        changes,
        together: bench.saving(&tried.concat()),
        shifts: shifts::find(inputs),
        promises: promises::compare(inputs, journal),
        split: split.map(|moment| split::compare(inputs, moment)),
    };
    (review, tried)
}

/// The first of the changes that a review advises.
pub(crate) fn best_change(inputs: &Inputs) -> Option<Proposal> {
    choose(inputs).into_iter().next().map(|chosen| propose(chosen, inputs).0)
}

/// Best first. Every advised window is among them, and any other change must add to those before it.
fn choose(inputs: &Inputs) -> Vec<(Candidate, Saving)> {
    let bench = &inputs.bench;
    let mut chosen = windows(inputs);
    let mut joint: Vec<Change> = chosen.iter().flat_map(|(window, _)| window.changes.clone()).collect();
    let mut so_far = bench.saving_in(&joint, Case::Middle).unwrap_or(0.0);
    let most = MOST_CHANGES.max(chosen.len() + LEAST_OTHERS);
    let mut all = candidates::general(bench);
    all.extend(candidates::unused(bench, inputs.used));
    for (candidate, saving) in candidates::worthwhile(all, bench) {
        let with_it = [&joint[..], &candidate.changes].concat();
        let gain = (chosen.len() < most).then(|| bench.saving_in(&with_it, Case::Middle)).flatten();
        if let Some(gain) = gain.filter(|gain| *gain >= so_far + LEAST_GAIN) {
            (joint, so_far) = (with_it, gain);
            chosen.push((candidate, saving));
        }
    }
    chosen.sort_by(|(_, one), (_, other)| other.saving.total_cmp(&one.saving));
    chosen
}

/// The one that saves most has the plain id.
fn windows(inputs: &Inputs) -> Vec<(Candidate, Saving)> {
    let advised = window::advised(&window::searches(inputs), inputs);
    let named = advised.iter().enumerate().map(|(place, window)| {
        let candidate = Candidate::of_window(window, None);
        let id = if place == 0 { candidate.id.clone() } else { message!("{}:{}", candidate.id, window.model) };
        (Candidate { id, ..candidate }, window.saving)
    });
    named.collect()
}

fn propose((candidate, saving): (Candidate, Saving), inputs: &Inputs) -> (Proposal, Vec<Change>) {
    let proposal = Proposal {
        drawback: candidate.whole_drawback(&inputs.bench),
        whatif: [candidate.arguments(), inputs.selection.clone()].concat(),
        id: candidate.id,
        message: candidate.message,
        saving,
        command: candidate.command,
    };
    (proposal, candidate.changes)
}

fn rebuilds(bench: &Bench) -> Rebuilds {
    let (calls, amount) = bench
        .threads()
        .flat_map(Thread::rebuilds)
        .fold((0, 0.0), |(calls, amount), rebuild| (calls + 1, amount + rebuild.amount));
    Rebuilds { calls, cost: bench.bill.dollars(amount), share: bench.bill.share(amount) }
}
