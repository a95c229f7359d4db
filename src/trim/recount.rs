//! Applying candidates one after another, and running the budget after each.

use std::collections::BTreeSet;
use std::path::Path;

use super::propose::Candidate;
use super::trial::{self, Trial};
use crate::model::figure::plural;
use crate::model::{Message, Notices, Tokens};
use crate::patch::Patch;
use crate::report::budget::{ClientPart, Owner, Safety};
use crate::report::trim::Load;
use crate::startup::Startup;

/// The smallest candidates beyond this many are recounted together, which keeps the work linear.
const MOST_STEPS: usize = 40;
/// A smaller saving is not worth a decision.
pub(super) const SMALLEST_SAVING: Tokens = Tokens(40);

/// One change as the user sees it.
pub(super) struct Step<'a> {
    /// They are of one kind and stage.
    pub(super) members: Vec<&'a Candidate>,
    pub(super) tokens: Tokens,
    /// The part of that which is the user's own.
    pub(super) editable: Tokens,
}

pub(super) struct Tried<'a> {
    pub(super) steps: Vec<Step<'a>>,
    pub(super) before: Load,
    pub(super) after: Load,
    pub(super) patch: Patch,
}

impl<'a> Step<'a> {
    pub(super) fn first(&self) -> &'a Candidate {
        self.members[0]
    }

    pub(super) fn id(&self) -> Message {
        message!("{}{}", self.first().id(), (self.members.len() > 1).then_some("+"))
    }

    pub(super) fn message(&self) -> Message {
        let others = (self.members.len() > 1)
            .then(|| message!(" With it come {} of this kind.", plural(self.members.len() - 1, "smaller change")));
        message!("{}{}", self.first().message, others)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        let edits = self.members.iter().flat_map(|candidate| &candidate.edits);
        edits.map(|edit| edit.path.as_path()).collect::<BTreeSet<_>>().into_iter()
    }
}

impl<'a> Tried<'a> {
    pub(super) fn members(&self) -> impl Iterator<Item = &'a Candidate> {
        self.steps.iter().flat_map(|step| step.members.iter().copied())
    }
}

/// Of the candidates, in their order, those that save something and together do no harm.
pub(super) fn attempt<'a>(trial: &Trial, startup: Startup, mut candidates: Vec<&'a Candidate>) -> Tried<'a> {
    candidates.retain(|candidate| trial.allows(&candidate.edits));
    loop {
        let tried = recount(trial, startup, &candidates);
        let saving: Vec<&Candidate> = tried.members().collect();
        let is_sound = |chosen: &[&Candidate]| {
            trial
                .patch(chosen.iter().flat_map(|candidate| &candidate.edits))
                .is_some_and(|patch| trial.is_harmless(&patch))
        };
        candidates = trial::sift(&saving, &is_sound);
        if candidates.len() == saving.len() {
            return tried;
        }
    }
}

fn recount<'a>(trial: &Trial, startup: Startup, candidates: &[&'a Candidate]) -> Tried<'a> {
    let (before, mut client) = sums(startup);
    let mut tried = Tried { steps: Vec::new(), before, after: before, patch: Patch::default() };
    for members in bundles(candidates) {
        let edits = tried.members().chain(members.iter().copied()).flat_map(|candidate| &candidate.edits);
        let Some(patch) = trial.patch(edits) else { continue };
        let (after, client_after) = sums(Startup { workspace: &trial.startup_workspace(&patch), ..startup });
        let tokens = (tried.after.editable + client) - (after.editable + client_after);
        let least = if members[0].stage.safety() == Safety::Safe { Tokens(1) } else { SMALLEST_SAVING };
        if tokens >= least && after.total < tried.after.total {
            tried.steps.push(Step { members, tokens, editable: tried.after.editable - after.editable });
            (tried.after, tried.patch, client) = (after, patch, client_after);
        }
    }
    tried
}

/// With the client's own text, less its wrappers around the user's.
pub(super) fn sums(startup: Startup) -> (Load, Tokens) {
    let budget = startup.measure(&mut Notices::default());
    let own = budget.items.iter().filter(|item| item.owner == Owner::Client && item.part != Some(ClientPart::Wrappers));
    (Load { total: budget.total, editable: budget.editable }, own.map(|item| item.tokens).sum())
}

fn bundles<'a>(candidates: &[&'a Candidate]) -> Vec<Vec<&'a Candidate>> {
    let mut ranks: Vec<usize> = (0..candidates.len()).collect();
    ranks.sort_by_key(|&position| std::cmp::Reverse(candidates[position].size));
    let alone: BTreeSet<usize> = ranks.into_iter().take(MOST_STEPS).collect();
    let mut bundles: Vec<(bool, Vec<&Candidate>)> = Vec::new();
    for (position, &candidate) in candidates.iter().enumerate() {
        let is_small = !alone.contains(&position);
        let is_fit = |(is_open, members): &&mut (bool, Vec<&Candidate>)| {
            is_small && *is_open && (members[0].stage, members[0].kind) == (candidate.stage, candidate.kind)
        };
        match bundles.iter_mut().find(is_fit) {
            Some((_, members)) => members.push(candidate),
            None => bundles.push((is_small, vec![candidate])),
        }
    }
    bundles.into_iter().map(|(_, members)| members).collect()
}
