//! Bare `ctxplan`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::context::Context;
use super::options::Options;
use super::session::{Active, Selection, Target};
use crate::advise::plan::overview::{Latest, overview};
use crate::agents::locate;
use crate::facts::habits::NEARLY_FULL;
use crate::model::time::seconds_between;
use crate::model::{Notices, Result};
use crate::read::event::SessionKind;

/// Only `plan` shows what these are about.
const NOTICES_OF_DETAIL: [&str; 3] = ["unknown-file-times", "session-ended", "rules-not-recorded"];

pub(super) fn run(options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let budget = super::budget::report(&context, &context.env.cwd, &mut notices);
    let (mut followed, here) =
        (Active::default(), Selection { in_project: Some(context.env.cwd.clone()), ..Selection::default() });
    let mut active =
        followed.look(&context, &here, &[], &mut Notices::default()).map(|own| own.sessions).unwrap_or_default();
    let is_of_project = |path: &PathBuf| active.iter().any(|session| followed.path_of(&session.id) == Some(path));
    let running = locate::running(&context.env).filter(is_of_project);
    active.retain(|session| session.state.kind == SessionKind::Interactive);
    let fullest = active.first().filter(|session| session.state.left_tokens.is_some_and(|left| left < NEARLY_FULL));
    let pressing = fullest.and_then(|session| followed.path_of(&session.id)).cloned();
    let recent = super::review::recent(&context).unwrap_or_default();
    let newest = running.or(pressing).or_else(|| locate::typed_session(&context.env, &mut notices));
    let latest = newest.and_then(|path| {
        let planned = latest(&context, path.clone(), &mut notices);
        planned.inspect_err(|error| notices.push(locate::unreadable(&path, error))).ok()
    });
    let has_hook = !context.agent().abilities().has_hooks
        || super::setup::is_installed(&context.settings(Some(&context.env.cwd), &mut Notices::default()));
    context.show(&context.seal(overview(budget, latest, active, recent, has_hook), notices))?;
    Ok(ExitCode::SUCCESS)
}

fn latest(context: &Context, path: PathBuf, notices: &mut Notices) -> Result<Latest> {
    let mut own = Notices::default();
    let located = Target { session: Some(path), ..Target::default() }.locate(context.options.clone(), &mut own)?;
    let session = located.analyse(&mut own)?;
    let plan = super::plan::report(&session, &mut own);
    notices.extend(own.into_iter().filter(|notice| !NOTICES_OF_DETAIL.contains(&&*notice.code)));
    let idle = seconds_between(session.analysis.timeline.last_time, Some(context.env.now));
    Ok(Latest { plan, idle_seconds: idle, compactions: session.analysis.timeline.compactions.len() })
}
