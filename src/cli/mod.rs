//! The command line. Only this stage touches the environment, the clock and the terminal, or writes files.

#[cfg_attr(unix, path = "access/unix.rs")]
#[cfg_attr(not(unix), path = "access/other.rs")]
mod access;
mod audit;
mod budget;
mod chart;
mod completions;
mod context;
mod count;
mod demo;
mod dialogue;
mod diff;
mod explain;
mod failure;
mod help;
mod hook;
mod journal;
mod man;
mod options;
mod output;
mod overview;
mod own_folder;
mod page;
mod pin;
mod plan;
mod profile;
mod recall;
mod report;
mod review;
mod schema;
mod session;
mod sessions;
mod setup;
mod statusline;
mod survey;
mod trim;
mod tune;
mod undo;
mod unpin;
mod whatif;
mod write;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};

use crate::agents::Abilities;
use crate::agents::presence;
use crate::model::Agent;
use crate::model::Result;
use options::Options;

/// See what fills the context window of Claude Code or Codex, what a compaction will take, and what to type.
/// Without a command, it shows this project's startup load, its latest session and the next step.
/// ctxplan works offline and calls no model.
#[derive(Parser, Debug)]
#[command(
    name = "ctxplan",
    bin_name = "ctxplan",
    version,
    max_term_width = 100,
    verbatim_doc_comment,
    after_help = "\
Examples:
  ctxplan                       This project at a glance
  ctxplan profile               What filled the latest session
  ctxplan plan --print compact  The /compact line to paste
  ctxplan review                What would have made the month cheaper
  ctxplan demo                  Try it on a built-in sample"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand, Debug)]
enum Command {
    /// Show what loads before your first message, and what to cut
    Budget(budget::Args),
    /// Make the startup load smaller, by whole sections that you or your model choose
    Trim(trim::Args),
    /// Show what filled a session's window, and what each compaction took
    Profile(profile::Args),
    /// Show what survives a compaction now, and what to type
    Plan(plan::Args),
    /// Show where your usage went, and the few changes that would have saved most
    Review(review::Args),
    /// Replay a session, or all of them, with a change
    Whatif(whatif::Args),
    /// Find the /autocompact value that suits your sessions
    Tune(tune::Args),
    /// Check instructions, skills and memory for what is broken, stale or wasted
    Audit(audit::Args),
    /// Take back the last change that ctxplan made to your files
    Undo(undo::Args),
    /// List your sessions, and how full each got
    Sessions(sessions::Args),
    /// Write all that is known of a session as one offline page
    Report(report::Args),
    /// Count the Claude tokens in text
    Count(count::Args),
    /// Search what was said before a compaction, or in any session
    Recall(recall::Args),
    /// Keep a constraint through a session's compactions, or for every session
    Pin(pin::Args),
    /// Drop a pin, or a constraint that was wrongly found
    Unpin(unpin::Args),
    /// Answer a Claude Code hook, with its JSON on standard input
    Hook(hook::Args),
    /// Print the status line, with Claude Code's JSON on standard input
    Statusline(statusline::Args),
    /// Print or install the settings for the hooks and the status line
    Setup(setup::Args),
    /// Explain an audit rule
    Explain(explain::Args),
    /// Show the main job on a built-in sample
    Demo(demo::Args),
    /// Print shell completions
    Completions(completions::Args),
    /// Print the manual page
    Man(man::Args),
    /// Print the JSON Schema of a command's output
    Schema(schema::Args),
}

type AbilityTest = fn(&Abilities) -> bool;

impl Command {
    /// Gives its name and what it needs of an agent, unless it serves all.
    fn need(&self) -> Option<(&'static str, AbilityTest)> {
        let hooks: AbilityTest = |abilities| abilities.has_hooks;
        Some(match self {
            Self::Trim(_) => ("trim", |abilities| abilities.can_be_trimmed),
            Self::Pin(_) => ("pin", hooks),
            Self::Unpin(_) => ("unpin", hooks),
            Self::Hook(_) => ("hook", hooks),
            Self::Statusline(_) => ("statusline", hooks),
            Self::Setup(_) => ("setup", hooks),
            Self::Demo(_) => ("demo", hooks),
            _ => return None,
        })
    }

    fn reads_many_sessions(&self) -> bool {
        match self {
            Self::Sessions(_) | Self::Review(_) | Self::Tune(_) => true,
            Self::Profile(profile::Args { all, .. })
            | Self::Whatif(whatif::Args { all, .. })
            | Self::Recall(recall::Args { all, .. }) => *all,
            _ => false,
        }
    }
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    // Claude Code reads exit code 2 as "block", so what it calls succeeds whatever happens.
    let must_succeed = called_by_client(&args);
    let attempt = std::panic::AssertUnwindSafe(|| parse_and_run(args));
    if !must_succeed {
        return attempt();
    }
    let _ = std::panic::catch_unwind(attempt);
    ExitCode::SUCCESS
}

/// Looks at the raw words, since the line may be one that does not parse.
fn called_by_client(args: &[OsString]) -> bool {
    let mut words = args.iter().skip(1).filter_map(|word| word.to_str());
    matches!(words.find(|word| Command::has_subcommand(word)), Some("hook" | "statusline"))
}

fn parse_and_run(args: Vec<OsString>) -> ExitCode {
    crate::read::files::start_run();
    match Cli::try_parse_from(&args) {
        Ok(cli) => {
            let is_redacted = cli.options.redact;
            dispatch(cli).unwrap_or_else(|error| failure::of_command(&error, is_redacted))
        }
        Err(error) if error.kind() == ErrorKind::DisplayHelp => {
            let narrowed = help::described().try_get_matches_from(&args).err();
            failure::of_usage(&narrowed.filter(|help| help.kind() == error.kind()).unwrap_or(error), false)
        }
        Err(error) => failure::of_usage(&error, args.iter().any(|word| word == "--redact")),
    }
}

fn first_agent_with_a_folder(options: &Options) -> Agent {
    context::environment(options, None).map_or_else(|_| Agent::default(), |env| presence::first_installed(&env))
}

fn dispatch(Cli { command, mut options }: Cli) -> Result<ExitCode> {
    if let Some((name, is_able)) = command.as_ref().and_then(Command::need) {
        // These come with a session of their own, whatever the machine has.
        let brings_session = matches!(command, Some(Command::Hook(_) | Command::Statusline(_) | Command::Demo(_)));
        let usual = || if brings_session { Agent::default() } else { first_agent_with_a_folder(&options) };
        let agent = options.agent.unwrap_or_else(usual);
        options.agent = Some(agent);
        ensure!(is_able(agent.abilities()), "`ctxplan {}` does not apply to {}", name, agent.name());
    }
    ensure!(
        options.claude_dir.len() < 2 || command.as_ref().is_some_and(Command::reads_many_sessions),
        "only sessions, review, tune and --all read several folders; give one --claude-dir"
    );
    match command {
        None => overview::run(options),
        Some(Command::Budget(args)) => budget::run(args, options),
        Some(Command::Trim(args)) => trim::run(args, options),
        Some(Command::Undo(args)) => undo::run(args, options),
        Some(Command::Profile(args)) => profile::run(args, options),
        Some(Command::Plan(args)) => plan::run(args, options),
        Some(Command::Review(args)) => review::run(args, options),
        Some(Command::Whatif(args)) => whatif::run(args, options),
        Some(Command::Tune(args)) => tune::run(args, options),
        Some(Command::Audit(args)) => audit::run(args, options),
        Some(Command::Sessions(args)) => sessions::run(args, options),
        Some(Command::Report(args)) => report::run(args, options),
        Some(Command::Count(args)) => count::run(args, options),
        Some(Command::Recall(args)) => recall::run(args, options),
        Some(Command::Pin(args)) => pin::run(args, options),
        Some(Command::Unpin(args)) => unpin::run(args, options),
        Some(Command::Hook(args)) => hook::run(args, options),
        Some(Command::Statusline(args)) => statusline::run(args, options),
        Some(Command::Setup(args)) => setup::run(args, options),
        Some(Command::Explain(args)) => explain::run(args, options),
        Some(Command::Demo(args)) => demo::run(args, options),
        Some(Command::Completions(args)) => completions::run(args, options),
        Some(Command::Man(args)) => man::run(args, options),
        Some(Command::Schema(args)) => schema::run(args, options),
    }
}
