//! A context-budget profiler and compaction planner for Claude Code and Codex.
//!
//! The interface is the command line and its JSON; this library only lets another program embed it.
//! Data flows `read, agents -> timeline -> simulate -> profile, carry, advise, audit -> trim -> report -> render`,
//! over the three leaves `facts`, `model` and `tokens`.

// These two come first, for their macros.
#[macro_use]
mod model;
#[macro_use]
mod report;

mod advise;
mod agents;
mod audit;
mod carry;
mod cli;
mod facts;
mod patch;
mod profile;
mod prose;
mod read;
mod render;
mod simulate;
mod startup;
mod timeline;
mod tokens;
mod trim;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs ctxplan with these arguments, the program's name first.
///
/// The code is 0 when done, 1 when a budget or a target is missed or an audit fails, and 2 on wrong usage
/// or when nothing could be read.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    cli::run(args.into_iter().map(Into::into).collect())
}
