//! Bare `ctxplan`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::context::Context;
use super::options::Options;
use super::session::Target;
use crate::advise::plan::overview::{Latest, overview};
use crate::model::time::seconds_between;
use crate::model::{Notices, Result};
use crate::read::claude::locate;

/// Only `plan` shows what these are about.
const NOTICES_OF_DETAIL: [&str; 3] = ["unknown-file-times", "session-ended", "rules-not-recorded"];

pub(super) fn run(options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let budget = super::budget::report(&context, &context.env.cwd, &mut notices);
    let sessions = locate::project_sessions(&context.env, &context.env.cwd);
    let running = locate::running(&context.env).filter(|path| sessions.contains(path));
    let recent = super::review::recent(&context).unwrap_or_default();
    let newest = running.or_else(|| locate::newest(sessions, &mut notices));
    let latest = newest.and_then(|path| {
        let planned = latest(&context, path.clone(), &mut notices);
        planned.inspect_err(|error| notices.push(locate::unreadable(&path, error))).ok()
    });
    let has_hook = super::setup::is_installed(&context.settings(Some(&context.env.cwd), &mut Notices::default()));
    context.show(&context.seal(overview(budget, latest, recent, has_hook), notices))?;
    Ok(ExitCode::SUCCESS)
}

fn latest(context: &Context, path: PathBuf, notices: &mut Notices) -> Result<Latest> {
    let mut own = Notices::default();
    let located = Target { session: Some(path), ..Target::default() }.locate(context.options.clone(), &mut own)?;
    let session = located.analyse(&mut own)?;
    let plan = super::plan::report(&session, &mut own);
    notices.extend(own.into_iter().filter(|notice| !NOTICES_OF_DETAIL.contains(&notice.code)));
    let idle = seconds_between(session.analysis.timeline.last_time, Some(context.env.now));
    Ok(Latest { plan, idle_seconds: idle, compactions: session.analysis.timeline.compactions.len() })
}
