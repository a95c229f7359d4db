//! The warning at the start of a session. It is shown to the user, and costs no context.

use anyhow::Result;

use crate::cli::context::Context;
use crate::model::Notices;
use crate::model::text::plural;
use crate::read::workspace::tree::Disk;
use crate::read::workspace::{Load, Request, Workspace};

/// `None` when all is well.
pub(super) fn warning(context: &Context, _model: Option<&str>) -> Result<Option<String>> {
    let problems: Vec<String> = cut_memory(context).into_iter().collect();
    Ok((!problems.is_empty()).then(|| format!("ctxplan: {} `ctxplan budget` shows what to cut.", problems.join(" "))))
}

fn cut_memory(context: &Context) -> Option<String> {
    let (env, request) = (&context.env, Request { startup_only: true, ..Request::default() });
    let workspace =
        Workspace::load(&Disk, env, &env.cwd, context.facts.startup(None), &request, &mut Notices::default());
    let index = workspace.memory.index.filter(|index| matches!(index.load, Load::Startup))?;
    let (line, lost) = (index.first_lost_line?, plural(index.lost.lines().count(), "line"));
    Some(format!("The memory index MEMORY.md is cut at line {line}, so Claude does not see the last {lost}."))
}
