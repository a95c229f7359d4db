//! A context-budget profiler and compaction planner for Claude Code.
//!
//! The interface is the command line and its JSON; this library only lets another program embed it.
//! Data flows `read -> survival, extract -> profile -> plan, tune, audit -> report -> render`,
//! over the three leaves `facts`, `model` and `tokens`.

// These two come first, for their macros.
#[macro_use]
mod model;
#[macro_use]
mod report;

mod audit;
mod cli;
mod extract;
mod facts;
mod plan;
mod profile;
mod read;
mod render;
mod startup;
mod survival;
mod tokens;
mod tune;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs ctxplan with these arguments, the program's name first.
///
/// The code is 0 when done, 1 when a budget is exceeded or an audit fails, and 2 on wrong usage
/// or when nothing could be read.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    cli::run(args.into_iter().map(Into::into).collect())
}
