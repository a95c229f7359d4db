//! The warning at the start of a session. It is shown to the user, and costs no context.

use crate::cli::budget::startup_report;
use crate::cli::context::{Context, unusable_config};
use crate::model::figure::plural;
use crate::model::message::joined;
use crate::model::{Message, Notices, Result};
use crate::read::workspace::tree::Disk;
use crate::read::workspace::{Load, WorkspaceRequest};
use crate::startup::limits::BudgetLimits;

const MOST_BUDGETS: usize = 3;

/// Gives `None` when all is well.
pub(super) fn warning(context: &Context, notices: &mut Notices) -> Option<Message> {
    let exceeded = exceeded_budgets(context).inspect_err(|error| notices.push(unusable_config(error)));
    let mut problems = exceeded.unwrap_or_default();
    problems.extend(cut_memory(context));
    (!problems.is_empty()).then(|| message!("{} `ctxplan budget` shows what to cut.", joined(&problems, " ")))
}

fn exceeded_budgets(context: &Context) -> Result<Vec<Message>> {
    // Without a budget no token is counted.
    if context.config.section::<toml::Table>("budget")?.is_empty() {
        return Ok(Vec::new());
    }
    let limits: BudgetLimits = context.config.section("budget")?;
    let budget = startup_report(context, &context.env.cwd, &mut Notices::default());
    let exceeded = limits.check(&budget).into_iter().filter(|limit| limit.exceeded);
    Ok(exceeded.take(MOST_BUDGETS).map(|limit| message!("{}.", limit.message)).collect())
}

fn cut_memory(context: &Context) -> Option<Message> {
    let (env, request) = (&context.env, WorkspaceRequest { startup_only: true, ..WorkspaceRequest::default() });
    let workspace =
        context.agent().workspace(&Disk, env, &env.cwd, context.facts.startup(None), &request, &mut Notices::default());
    let index = workspace.memory.index.filter(|index| matches!(index.load, Load::Startup))?;
    let (line, lost) = (index.first_lost_line?, plural(index.lost.lines().count(), "line"));
    Some(message!("The memory index MEMORY.md is cut at line {}, so Claude does not see the last {}.", line, lost))
}
