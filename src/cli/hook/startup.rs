//! The warning at the start of a session. It is shown to the user, and costs no context.

use anyhow::Result;

use super::client;
use crate::cli::budget::startup_report;
use crate::cli::context::Context;
use crate::model::Notices;
use crate::model::text::plural;
use crate::profile::startup::limits::Limits;
use crate::read::workspace::tree::Disk;
use crate::read::workspace::{Load, Request, Workspace};

const MOST_BUDGETS: usize = 3;

/// `None` when all is well.
pub(super) fn warning(context: &Context) -> Option<String> {
    let mut problems = exceeded_budgets(context).inspect_err(client::warn).unwrap_or_default();
    problems.extend(cut_memory(context));
    (!problems.is_empty()).then(|| format!("ctxplan: {} `ctxplan budget` shows what to cut.", problems.join(" ")))
}

fn exceeded_budgets(context: &Context) -> Result<Vec<String>> {
    // Without a budget no token is counted.
    if context.config.section::<toml::Table>("budget")?.is_empty() {
        return Ok(Vec::new());
    }
    let limits: Limits = context.config.section("budget")?;
    let budget = startup_report(context, &context.env.cwd, &mut Notices::default());
    let exceeded = limits.check(&budget).into_iter().filter(|limit| limit.exceeded);
    Ok(exceeded.take(MOST_BUDGETS).map(|limit| limit.message + ".").collect())
}

fn cut_memory(context: &Context) -> Option<String> {
    let (env, request) = (&context.env, Request { startup_only: true, ..Request::default() });
    let workspace =
        Workspace::load(&Disk, env, &env.cwd, context.facts.startup(None), &request, &mut Notices::default());
    let index = workspace.memory.index.filter(|index| matches!(index.load, Load::Startup))?;
    let (line, lost) = (index.first_lost_line?, plural(index.lost.lines().count(), "line"));
    Some(format!("The memory index MEMORY.md is cut at line {line}, so Claude does not see the last {lost}."))
}
