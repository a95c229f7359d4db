//! Making the startup load smaller. A change is a patch that has been tried on an overlay of the project.
//!
//! `propose` finds candidates, `recount` measures each, `trial` holds them to the audit and to `losses`, and `choice`
//! picks among those that are left.

mod choice;
mod exposure;
pub(crate) mod fixes;
pub(crate) mod losses;
mod propose;
mod recount;
mod trial;
mod unused;

use std::cmp::Reverse;

use crate::audit::Subject;
use crate::model::text::{FilePath, Words};
use crate::model::{Result, Tokens};
use crate::patch::Patch;
use crate::read::workspace::Request;
use crate::report::budget::Cut;
use crate::report::trim::{Change, Trim};
use crate::startup::Startup;
use exposure::Sessions;
use propose::{Candidate, Stage};
use recount::Step;
pub(crate) use trial::Trial;

/// What the user asked for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wish<'a> {
    pub(crate) target: Option<Tokens>,
    /// Ids, or their starts.
    pub(crate) only: &'a [String],
}

/// A workspace, as the budget and the audit see it.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) startup: Startup<'a>,
    pub(crate) subject: &'a Subject<'a>,
    pub(crate) request: &'a Request,
}

/// Every change that is offered without a target, largest first.
pub(crate) fn cuts(site: Site) -> Vec<Cut> {
    let trial = Trial::new(site.subject, site.request, Patch::default());
    let mut candidates = propose::all(site.subject);
    candidates.retain(|candidate| candidate.stage <= Stage::LAST_OFFERED);
    let cut = |step: &Step| Cut {
        id: step.id(),
        kind: step.first().kind,
        safety: step.first().stage.safety(),
        tokens: step.tokens,
        message: step.message(),
        snippet: step.first().snippet.as_ref().map(Words::new),
        path: Some(FilePath::of(&step.first().path)),
        line: step.first().line,
    };
    let tried = recount::attempt(&trial, site.startup, candidates.iter().collect());
    let mut cuts: Vec<Cut> = tried.steps.iter().map(cut).collect();
    cuts.sort_by_key(|cut| Reverse(cut.tokens));
    cuts
}

pub(crate) fn plan(site: Site, wish: Wish) -> Result<(Trim, Patch)> {
    let trial = Trial::new(site.subject, site.request, Patch::default());
    let candidates = propose::all(site.subject);
    let (usual, deeper): (Vec<&Candidate>, Vec<_>) = candidates.iter().partition(|it| it.stage <= Stage::LAST_OFFERED);
    let offers = recount::attempt(&trial, site.startup, usual);
    let sessions = Sessions::new(site.subject);
    let chosen = choice::choose(&trial, site.startup, choice::queue(&offers, deeper, wish, &sessions)?, wish);

    let change = |step: &Step| Change {
        id: step.id(),
        kind: step.first().kind,
        safety: step.first().stage.safety(),
        tokens: step.tokens,
        message: step.message(),
        paths: step.paths().map(FilePath::of).collect(),
        exposure: sessions.exposure(step.first()).filter(|_| step.members.len() == 1),
    };
    let is_chosen = |step: &&Step| chosen.members().any(|taken| taken.place == step.first().place);
    let report = Trim {
        project: FilePath::of(&site.subject.workspace.cwd),
        before: chosen.before,
        after: chosen.after,
        target: wish.target,
        is_met: wish.target.is_none_or(|target| chosen.after.editable <= target),
        written: false,
        changes: chosen.steps.iter().map(change).collect(),
        further: offers.steps.iter().filter(|step| !is_chosen(step)).map(change).collect(),
        left_on: unused::find(site.subject).1,
        diff: None,
    };
    Ok((report, chosen.patch))
}
