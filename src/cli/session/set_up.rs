//! What the files of many projects say of the things that their sessions were offered.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use crate::advise::{SetUp, offered_extras};
use crate::audit::idle::{Judge, Standing};
use crate::cli::context::Context;
use crate::cli::survey::WorkspaceView;
use crate::model::Notices;
use crate::read::workspace::WorkspaceRequest;
use crate::timeline::Costs;
use crate::timeline::catalogue::Catalogue;
use crate::timeline::history::History;

pub(super) fn read(context: &Context, history: &History<Costs>, offered: &Catalogue) -> SetUp {
    let timelines = || history.sessions.iter().map(|session| &session.timeline);
    let extras = offered_extras(timelines(), context.facts.startup(None));
    // The user's own files count for a project that is gone too, and those are all that Claude Code's folder shows.
    let folder_of = |project: &Path| dunce::canonicalize(project).ok().filter(|_| project.is_absolute());
    let folder =
        |timeline: &Costs| folder_of(Path::new(&timeline.project)).unwrap_or_else(|| context.env.claude_dir.clone());
    let mut projects: Vec<&Costs> = timelines().collect();
    projects.sort_by_key(|timeline| &timeline.project);
    projects.dedup_by_key(|timeline| &timeline.project);
    let folders: BTreeSet<_> = projects.into_iter().map(folder).collect();
    let read_one = |folder: &Path| {
        let survey = WorkspaceView::of(context, folder, WorkspaceRequest::default(), &mut Notices::default());
        let subject = survey.subject();
        let judge = Judge::new(&subject);
        let standings: Vec<Standing> =
            extras.iter().map(|extra| judge.standing(extra, &offered.instructing_servers)).collect();
        let at_startup = survey.workspace.instructions.iter().filter(|file| file.load.is_startup());
        (standings, at_startup.map(|file| file.sent.clone()).collect::<Vec<_>>())
    };
    let mut set_up = SetUp::default();
    for (standings, instructions) in folders.par_iter().map(|folder| read_one(folder)).collect::<Vec<_>>() {
        for (extra, standing) in extras.iter().zip(standings) {
            let known = set_up.standings.entry(extra.clone()).or_insert(Standing::Undeclared);
            *known = standing.max(known.clone());
        }
        set_up.instructions.extend(instructions);
    }
    set_up
}
