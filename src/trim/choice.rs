//! Which of the changes to take: the safe ones, those that were named, or as many as a target needs.

use super::exposure::Sessions;
use super::propose::{Candidate, Stage};
use super::recount::{self, Step, Tried};
use super::{Trial, Wish};
use crate::model::message::{joined, named};
use crate::model::{Result, Tokens};
use crate::report::budget::Safety;
use crate::startup::Startup;

/// A candidate, with what it should save of the user's own load.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    candidate: &'a Candidate,
    saving: Tokens,
}

/// Those that may be taken, least risky first. `deeper` are not among the offers, and have not been tried.
pub(super) fn queue<'a>(
    offers: &Tried<'a>,
    deeper: Vec<&'a Candidate>,
    wish: Wish,
    sessions: &Sessions,
) -> Result<Vec<Entry<'a>>> {
    let is_wanted = |id: &str| wish.only.is_empty() || wish.only.iter().any(|given| names(given, id));
    let mut queue = Vec::new();
    for step in &offers.steps {
        let members = step.members.iter().filter(|it| is_wanted(&step.id()) || is_wanted(&it.id()));
        let saving = |candidate: &Candidate| if step.members.len() == 1 { step.editable } else { candidate.size };
        queue.extend(members.map(|&candidate| Entry { candidate, saving: saving(candidate) }));
    }
    let deeper = deeper.into_iter().filter(|candidate| is_wanted(&candidate.id()));
    queue.extend(deeper.map(|candidate| Entry { candidate, saving: candidate.size }));

    let ids = || offers.steps.iter().map(Step::id).chain(queue.iter().map(|entry| entry.candidate.id()));
    let is_known = |given: &&String| Stage::groups().contains(&given.as_str()) || ids().any(|id| names(given, &id));
    if let Some(unknown) = wish.only.iter().find(|given| !is_known(given)) {
        let groups = joined(Stage::groups(), ", ");
        bail!(
            "no change here has the id {}; `ctxplan trim --verbose` lists them, and they start with {}",
            named(unknown),
            groups
        );
    }
    // What nearly every session would load anyway saves little.
    queue.sort_by_cached_key(|Entry { candidate, .. }| match candidate.stage {
        Stage::Scoped | Stage::Folder if sessions.would_mostly_load(candidate) => Stage::Memory,
        stage => stage,
    });
    Ok(queue)
}

fn names(given: &str, id: &str) -> bool {
    id.strip_prefix(given).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

pub(super) fn choose<'a>(trial: &Trial, startup: Startup, queue: Vec<Entry<'a>>, wish: Wish) -> Tried<'a> {
    let is_safe = |entry: &Entry| entry.candidate.stage.safety() == Safety::Safe;
    let is_taken = |entry: &Entry| is_safe(entry) || (wish.target.is_none() && !wish.only.is_empty());
    let (mut taken, waiting): (Vec<Entry>, Vec<Entry>) = queue.into_iter().partition(is_taken);
    let (mut waiting, target) = (waiting.into_iter(), wish.target.unwrap_or(Tokens(u64::MAX)));
    let mut expected = recount::sums(startup).0.editable - taken.iter().map(|entry| entry.saving).sum();
    loop {
        while expected > target
            && let Some(entry) = waiting.next()
        {
            let replaced = taken
                .iter()
                .rfind(|own| own.candidate.place == entry.candidate.place)
                .map_or(Tokens::ZERO, |own| own.saving);
            if entry.saving > replaced {
                expected = expected + replaced - entry.saving;
                taken.push(entry);
            }
        }
        let active = deepest(&taken);
        let tried = recount::attempt(trial, startup, active.clone());
        let is_refused =
            |candidate: &Candidate| has(&active, candidate) && !tried.members().any(|own| std::ptr::eq(own, candidate));
        // The change that a refused one had replaced comes back in the next round.
        let refusals = taken.extract_if(.., |entry| is_refused(entry.candidate)).count();
        expected = tried.after.editable;
        if expected <= target || (waiting.len() == 0 && refusals == 0) {
            return tried;
        }
    }
}

/// Of the candidates for one place, the last.
fn deepest<'a>(taken: &[Entry<'a>]) -> Vec<&'a Candidate> {
    let mut places = std::collections::HashSet::new();
    let mut last: Vec<&Candidate> =
        taken.iter().rev().map(|entry| entry.candidate).filter(|it| places.insert(&it.place)).collect();
    last.reverse();
    last
}

fn has(candidates: &[&Candidate], candidate: &Candidate) -> bool {
    candidates.iter().any(|own| std::ptr::eq(*own, candidate))
}
