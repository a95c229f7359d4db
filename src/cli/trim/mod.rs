//! `ctxplan trim`.

mod questions;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::context::Context;
use super::journal::{Journal, JournalledWrite};
use super::options::{Format, Options};
use super::output::print;
use super::survey::{StartArgs, WorkspaceView};
use super::{dialogue, diff};
use crate::model::{Explain, Notice, Notices, Result, Tokens, paths, size};
use crate::read::files;
use crate::read::plan::TrimPlan;
use crate::render::prompt;
use crate::trim::{TrimChoice, Trimmer};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan trim                           The safe changes, and what else could go
  ctxplan trim --print prompt            The text from which your model writes a plan
  ctxplan trim --plan plan.json --diff   The patch that carries out its plan
  ctxplan trim --only unused --write     Turn off what no session used
  ctxplan undo                           Take it back")]
pub(super) struct Args {
    #[command(flatten)]
    start: StartArgs,

    /// Move as few sections of code and tables as bring your own load down to this
    #[arg(long, value_name = "SIZE", value_parser = size::parse)]
    target: Option<Tokens>,

    /// Take only the change or section with this id, or a group such as unused; it can be repeated
    #[arg(long, value_name = "ID")]
    only: Vec<String>,

    /// Try the moves in this file; - is standard input
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,

    /// Print the text to give your own model, so that it writes such a plan
    #[arg(long, value_enum, value_name = "TEXT", conflicts_with_all = ["plan", "only", "diff", "write"])]
    print: Option<TrimText>,

    /// Print the changes as a patch
    #[arg(long)]
    diff: bool,

    /// Apply the changes. On a terminal, it first shows each and lets you choose
    #[arg(long)]
    write: bool,

    /// Do not ask on a terminal
    #[arg(long, requires = "write")]
    yes: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum TrimText {
    Prompt,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let (context, request) = args.start.open(options, &mut notices)?;
    let format = context.options.format();
    ensure!(matches!(format, Format::Text | Format::Json), "trim has no such output; use --format text or json");
    let plan = args.plan.as_deref().map(read_plan).transpose()?;
    if args.write {
        recover(&context, &mut notices)?;
    }
    let survey = WorkspaceView::of(&context, &context.env.cwd, request, &mut notices).with_session(None, &mut notices);
    let subject = survey.subject();
    let trimmer = Trimmer::new(survey.trial(&subject));
    if args.print.is_some() {
        let document = context.seal(trimmer.briefing(args.target)?, notices);
        let text = || prompt::trim(&document.report, &paths::text(&context.env.home));
        if format == Format::Text {
            context.print_with_notices(&text(), &document)?
        } else {
            context.show(&document)?
        }
        return Ok(ExitCode::SUCCESS);
    }
    let trimmer = match &plan {
        Some(plan) => trimmer.with_plan(plan, &mut notices)?,
        None => trimmer.with_offers(&mut notices),
    };
    let (mut report, mut patch) = trimmer.choose(TrimChoice { target: args.target, only: &args.only }, &mut notices)?;
    if args.write && dialogue::can_ask(&context) && !args.yes && args.only.is_empty() && report.is_met {
        let only = questions::chosen(&context, &trimmer, &report, plan.is_some())?;
        if only.is_empty() {
            print("Nothing was changed.\n")?;
            return context.print_notices(&context.redacted(notices.into_vec())).map(|()| ExitCode::SUCCESS);
        }
        let choice = trimmer.choose(TrimChoice { target: None, only: &only }, &mut notices);
        (report, patch) = choice.context("nothing was written")?;
    }
    if args.write && report.is_met && !patch.is_empty() {
        Journal::open(&context.env)?.write(JournalledWrite::Trim([report.before, report.after]), &patch)?;
        report.written = true;
    }
    report.diff = args.diff.then(|| diff::shown(&context, &patch, &mut notices));
    if args.diff && !report.is_met {
        notices.push(Notice::new(
            "target-missed",
            message!("the target cannot be met: this patch leaves {}", size::grouped(report.after.editable)),
        ));
    }
    let document = context.seal(report, notices);
    match &document.report.diff {
        Some(diff) if format == Format::Text => context.print_with_notices(diff, &document)?,
        _ => context.show(&document)?,
    }
    Ok(ExitCode::from(u8::from(!document.report.is_met)))
}

fn read_plan(path: &Path) -> Result<TrimPlan> {
    let mut piped = Vec::new();
    let bytes = if path == "-" { io::stdin().read_to_end(&mut piped).map(|_| piped) } else { files::read_bytes(path) };
    bytes
        .map_err(Into::into)
        .and_then(|bytes| TrimPlan::parse(&bytes))
        .with_context(|| message!("cannot use the plan {}", path))
}

/// Puts back a write that was cut short, before anything is planned on its remains.
pub(super) fn recover(context: &Context, notices: &mut Notices) -> Result<()> {
    for entry in Journal::recover(&context.env)? {
        let message = message!(
            "a {} in {} was cut short, and its files have been put back",
            entry.command.label(),
            entry.project
        );
        notices.push(Notice::new("write-recovered", message));
    }
    Ok(())
}
