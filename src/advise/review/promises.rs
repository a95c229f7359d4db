//! What each trim promised, beside what the sessions after it measured.

use jiff::Timestamp;

use super::AdviceInputs;
use super::causes::{commonest, model, usual_startup};
use super::shifts::NEIGHBOURS;
use crate::model::paths;
use crate::model::text::FilePath;
use crate::read::journal::JournalEntry;
use crate::report::review::Promise;
use crate::timeline::Costs;

/// `journal` is latest first.
pub(super) fn compare(inputs: &AdviceInputs, journal: &[JournalEntry]) -> Vec<Promise> {
    let compare_one = |entry: &JournalEntry| {
        let times = || journal.iter().filter(|other| other.project == entry.project).map(|other| other.time);
        let (last, next) =
            (times().filter(|time| *time < entry.time).max(), times().filter(|time| *time > entry.time).min());
        let (project, promised_tokens) = (paths::text(&entry.project), entry.startup_change()?);
        let sessions = around(inputs, &project, last, entry.time, next);
        (promised_tokens != 0 && sessions.are_any).then(|| Promise {
            project: FilePath::new(&project),
            command: entry.command.label(),
            day: inputs.clock.time_zone.to_datetime(entry.time).date(),
            promised_tokens,
            sessions: sessions.after,
            measured_tokens: sessions.measured,
        })
    };
    journal.iter().filter(|_| inputs.bench.facts.agent.abilities().can_be_trimmed).filter_map(compare_one).collect()
}

/// The fresh sessions of a project on either side of a moment.
pub(super) struct Around {
    are_any: bool,
    after: usize,
    /// The change in their startup load.
    pub(super) measured: Option<i64>,
}

pub(super) fn around(
    inputs: &AdviceInputs,
    project: &str,
    start: Option<Timestamp>,
    moment: Timestamp,
    end: Option<Timestamp>,
) -> Around {
    let sessions = inputs.history.sessions.iter().filter(|session| session.shows_startup());
    let own: Vec<&Costs> = sessions.map(|session| &session.timeline).filter(|own| own.project == project).collect();
    let between = |start: Option<Timestamp>, end: Option<Timestamp>| {
        let is_within = |own: &&Costs| own.started() > start && (end.is_none() || own.started() < end);
        own.iter().copied().filter(is_within).collect::<Vec<_>>()
    };
    let (before, after) = (between(start, Some(moment)), between(Some(moment), end));
    Around { are_any: !own.is_empty(), after: after.len(), measured: measured(before, after) }
}

/// Only sessions of one model can be compared.
fn measured<'a>(mut before: Vec<&'a Costs>, mut after: Vec<&'a Costs>) -> Option<i64> {
    after.retain(|later| before.iter().any(|earlier| model(earlier) == model(later)));
    let shared = commonest(&after, model)?;
    [&mut before, &mut after].into_iter().for_each(|side| side.retain(|session| model(session) == shared));
    let nearest = &before[before.len().saturating_sub(NEIGHBOURS)..];
    Some(usual_startup(&after).signed() - usual_startup(nearest).signed())
}
