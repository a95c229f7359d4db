//! Some weeks of sessions: where the usage went, what would have saved most, and what changed.

mod causes;
mod promises;
mod shifts;
mod sources;
mod split;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::candidates::{self, Candidate};
use super::whatif::{Bench, Change};
use crate::facts::prices::rounded;
use crate::model::Message;
use crate::profile::gaps::{self, Billed};
use crate::read::journal::Entry;
use crate::report::review::{Period, Proposal, Rebuilds, Review};
use crate::report::whatif::Saving;
use crate::simulate::Case;
use crate::timeline::Costs;
use crate::timeline::catalogue::Catalogue;
use crate::timeline::history::History;

const MOST_CHANGES: usize = 4;
/// What a change must add to the saving of those above it.
const LEAST_GAIN: f64 = 0.005;

/// Sessions that have each made a call, with what their subagents used.
pub(crate) struct Inputs<'a> {
    pub(crate) history: &'a History<Costs>,
    pub(crate) bench: &'a Bench<'a>,
    /// What the sessions and their subagents called.
    pub(crate) used: &'a Catalogue,
    /// The arguments that make `whatif --all` take the same sessions.
    pub(crate) selection: Vec<Message>,
    pub(crate) time_zone: TimeZone,
}

/// With the changes behind each of its proposals.
pub(crate) fn review(
    inputs: &Inputs,
    period: Period,
    split: Option<Timestamp>,
    journal: &[Entry],
) -> (Review, Vec<Vec<Change>>) {
    let (history, bench) = (inputs.history, inputs.bench);
    let (categories, sources) = sources::of(inputs);
    let (changes, tried): (_, Vec<_>) = changes(inputs, MOST_CHANGES).into_iter().unzip();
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
        changes,
        together: bench.saving(&tried.concat()),
        shifts: shifts::find(inputs),
        promises: promises::compare(inputs, journal),
        split: split.map(|moment| split::compare(inputs, moment)),
    };
    (review, tried)
}

/// The best changes. One that the others make needless is left out.
pub(crate) fn changes(inputs: &Inputs, most: usize) -> Vec<(Proposal, Vec<Change>)> {
    let bench = inputs.bench;
    let mut all = candidates::general(bench);
    all.extend(candidates::unused(bench, inputs.used));
    let (mut chosen, mut joint, mut so_far) = (Vec::new(), Vec::<Change>::new(), 0.0);
    for (candidate, saving) in candidates::worthwhile(all, bench) {
        let with_it = [&joint[..], &candidate.changes].concat();
        let gain = (chosen.len() < most).then(|| bench.saving_in(&with_it, Case::Middle)).flatten();
        if let Some(gain) = gain.filter(|gain| *gain >= so_far + LEAST_GAIN) {
            (joint, so_far) = (with_it, gain);
            chosen.push(propose(candidate, saving, inputs));
        }
    }
    chosen
}

fn propose(candidate: Candidate, saving: Saving, inputs: &Inputs) -> (Proposal, Vec<Change>) {
    let proposal = Proposal {
        drawback: candidate.whole_drawback(inputs.bench),
        whatif: [candidate.arguments(), inputs.selection.clone()].concat(),
        id: candidate.id,
        message: candidate.message,
        saving,
        command: candidate.command,
    };
    (proposal, candidate.changes)
}

fn rebuilds(bench: &Bench) -> Rebuilds {
    let (calls, amount) =
        bench.rebuilds().fold((0, 0.0), |(calls, amount), rebuild| (calls + 1, amount + rebuild.amount));
    Rebuilds { calls, cost: bench.bill.dollars(amount), share: bench.bill.share(amount) }
}
