//! Lasting changes in a project's startup load.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::AdviceInputs;
use super::causes::{self, commonest, usual_startup};
use crate::model::Tokens;
use crate::model::text::FilePath;
use crate::report::review::Shift;
use crate::timeline::Costs;

/// A level has lasted when this many sessions in a row start at it.
const LASTING: usize = 2;
/// Loads closer than both of these are the same level.
const LEAST_STEP: Tokens = Tokens(2000);
const LEAST_SHARE: f64 = 0.08;
/// So many sessions on either side of a shift stand for its levels.
pub(super) const NEIGHBOURS: usize = 5;

/// Latest first.
pub(super) fn find(inputs: &AdviceInputs) -> Vec<Shift> {
    let mut projects: BTreeMap<&str, Vec<&Costs>> = BTreeMap::new();
    for session in inputs.history.sessions.iter().filter(|session| session.shows_startup()) {
        projects.entry(checkout(&session.timeline.project)).or_default().push(&session.timeline);
    }
    let mut shifts: Vec<Shift> =
        projects.iter().flat_map(|(project, sessions)| of_project(project, sessions, inputs)).collect();
    shifts.sort_by_key(|shift| Reverse(shift.first_after));
    shifts
}

/// A worktree that the client made belongs to the project that holds it.
fn checkout(folder: &str) -> &str {
    ["/.claude/worktrees/", r"\.claude\worktrees\"]
        .iter()
        .find_map(|inner| folder.split_once(inner))
        .map_or(folder, |(outer, _)| outer)
}

/// Each model is followed by itself, so that going back and forth between two is no shift. A change of model is one
/// only where the earlier model was given up.
fn of_project(project: &str, sessions: &[&Costs], inputs: &AdviceInputs) -> Vec<Shift> {
    let model = |session: &Costs| session.model_of(&session.calls[0]).id.clone();
    let mut by_model: BTreeMap<String, Vec<&Costs>> = BTreeMap::new();
    sessions.iter().for_each(|session| by_model.entry(model(session)).or_default().push(session));
    let own_levels: Vec<Vec<Vec<&Costs>>> = by_model.values().map(|own| levels(own)).collect();
    let mut steps: Vec<_> = own_levels.iter().flat_map(|levels| levels.array_windows()).cloned().collect();
    let is_handed_over = |[before, after]: &&[Vec<&Costs>; 2]| {
        let [was, is] = [before, after].map(|level| commonest(level, model));
        let has_ended = |own: &Vec<&Costs>| own.last().map(|last| last.started()) <= Some(after[0].started());
        was != is && was.and_then(|was| by_model.get(&was)).is_some_and(has_ended)
    };
    steps.extend(levels(sessions).array_windows().filter(is_handed_over).cloned());
    let mut shifts: Vec<Shift> =
        steps.iter().filter_map(|[before, after]| shift(project, before, after, inputs)).collect();
    // Two models that saw the same change tell of it once, by the narrower dates.
    shifts.sort_by_key(|shift| shift.first_after.duration_since(shift.last_before));
    let mut kept: Vec<Shift> = Vec::new();
    for shift in shifts {
        let rises = |shift: &Shift| shift.after_tokens > shift.before_tokens;
        let is_same = |other: &Shift| {
            shift.last_before <= other.last_before
                && other.first_after <= shift.first_after
                && rises(other) == rises(&shift)
        };
        if !kept.iter().any(is_same) {
            kept.push(shift);
        }
    }
    kept
}

/// Runs of sessions that start alike. A lone one that does not is passed over.
fn levels<'a>(sessions: &[&'a Costs]) -> Vec<Vec<&'a Costs>> {
    let merged = |runs: Vec<Vec<&'a Costs>>| {
        let mut levels: Vec<Vec<&Costs>> = Vec::new();
        for run in runs {
            match levels.last_mut().filter(|level| is_alike(usual_startup(last_few(level)), usual_startup(&run))) {
                Some(level) => level.extend(run),
                None => levels.push(run),
            }
        }
        levels
    };
    let mut runs = merged(sessions.iter().map(|&session| vec![session]).collect());
    // The first session has nothing before it that it could be an exception to.
    let mut place = 0..;
    runs.retain(|run| (place.next() == Some(0)) | (run.len() >= LASTING));
    merged(runs)
}

fn last_few<'a, 'b>(level: &'b [&'a Costs]) -> &'b [&'a Costs] {
    &level[level.len().saturating_sub(NEIGHBOURS)..]
}

fn is_alike(one: Tokens, other: Tokens) -> bool {
    one.abs_diff(other) < LEAST_STEP.max(Tokens::from_float(one.min(other).float() * LEAST_SHARE))
}

fn shift(project: &str, before: &[&Costs], after: &[&Costs], inputs: &AdviceInputs) -> Option<Shift> {
    let (before, after) = (last_few(before), &after[..after.len().min(NEIGHBOURS)]);
    let day = |session: &&Costs| Some(inputs.clock.time_zone.to_datetime(session.started()?).date());
    Some(Shift {
        project: FilePath::new(project),
        last_before: day(before.last()?)?,
        first_after: day(after.first()?)?,
        before_tokens: usual_startup(before),
        after_tokens: usual_startup(after),
        causes: causes::between(before, after, inputs.used),
    })
}
