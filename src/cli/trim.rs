//! `ctxplan trim`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::context::Context;
use super::journal::Journal;
use super::options::{Format, Options};
use super::output::print;
use super::survey::{Start, Survey};
use crate::model::text::Words;
use crate::model::{Notice, Notices, Result, Tokens, size};
use crate::patch::Patch;
use crate::read::journal::Command;
use crate::render::terminal::trim::draw_choice;
use crate::report::trim::Trim;
use crate::trim::{self, Site, Wish};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan trim                         The safe changes, and what else could go
  ctxplan trim --target 8k --diff      The patch that brings your own load down to 8k
  ctxplan trim --only unused --write   Turn off what no session called
  ctxplan undo                         Take it back")]
pub(super) struct Args {
    #[command(flatten)]
    start: Start,

    /// Go on, least risky change first, until your own load is at most this
    #[arg(long, value_name = "SIZE", value_parser = size::parse)]
    target: Option<Tokens>,

    /// Take only the changes with this id, or whose id starts with it and a colon; it can be repeated
    #[arg(long, value_name = "ID")]
    only: Vec<String>,

    /// Print the changes as a patch
    #[arg(long)]
    diff: bool,

    /// Apply the changes. On a terminal, it first lets you choose among them
    #[arg(long)]
    write: bool,

    /// Do not ask on a terminal
    #[arg(long, requires = "write")]
    yes: bool,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let (context, request) = args.start.open(options, &mut notices)?;
    let format = context.options.format();
    ensure!(matches!(format, Format::Text | Format::Json), "trim has no such output; use --format text or json");
    if args.write {
        recover(&context, &mut notices)?;
    }
    let survey = Survey::of(&context, &context.env.cwd, request, &mut notices).with_session(None, &mut notices);
    let site = Site { startup: survey.startup(), subject: &survey.subject(), request: &survey.request };
    let (mut report, mut patch) = trim::plan(site, Wish { target: args.target, only: &args.only })?;
    let can_ask = format == Format::Text && io::stdin().is_terminal() && io::stdout().is_terminal();
    if args.write && can_ask && !args.yes && args.only.is_empty() && report.is_met {
        match choose(&context, &report)? {
            Answer::Shown => {}
            Answer::These(only) => (report, patch) = trim::plan(site, Wish { target: None, only: &only })?,
            Answer::None => return print("Nothing was changed.\n").map(|()| ExitCode::SUCCESS),
        }
    }
    if args.write && report.is_met && !patch.is_empty() {
        Journal::open(&context.env)?.write(Command::Trim, &patch, [report.before, report.after])?;
        report.written = true;
    }
    report.diff = args.diff.then(|| shown_diff(&context, &patch, &mut notices));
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

enum Answer {
    Shown,
    These(Vec<String>),
    None,
}

fn choose(context: &Context, report: &Trim) -> Result<Answer> {
    let ids: Vec<String> = report.changes.iter().chain(&report.further).map(|change| change.id.to_string()).collect();
    if ids.is_empty() {
        return Ok(Answer::Shown);
    }
    let mut screen = context.screen();
    draw_choice(&context.redacted(report.clone()), &mut screen);
    print(&screen.finish())?;
    loop {
        print("Press Enter for those marked *, or type numbers such as 1 3-5, a for all, or q for none: ")?;
        let mut line = String::new();
        let is_closed = io::stdin().read_line(&mut line)? == 0;
        match line.trim() {
            answer if is_closed || matches!(answer, "q" | "n") => return Ok(Answer::None),
            "" | "y" => return Ok(Answer::Shown),
            "a" => return Ok(Answer::These(ids)),
            numbers => match picked(numbers, &ids) {
                Some(chosen) => return Ok(Answer::These(chosen)),
                None => continue,
            },
        }
    }
}

fn picked(numbers: &str, ids: &[String]) -> Option<Vec<String>> {
    let span = |word: &str| {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        ids.get(first.parse::<usize>().ok()?.checked_sub(1)?..last.parse().ok()?)
    };
    let spans: Option<Vec<&[String]>> = numbers.split([' ', ',']).filter(|word| !word.is_empty()).map(span).collect();
    Some(spans?.concat()).filter(|chosen| !chosen.is_empty())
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

pub(super) fn shown_diff(context: &Context, patch: &Patch, notices: &mut Notices) -> Words {
    if patch.is_empty() {
        notices.push(Notice::new("empty-patch", "the patch is empty; without --diff, ctxplan says what else it found"));
    }
    let diff = patch.diff(&context.env.cwd);
    Words::exact(&diff).unwrap_or_else(|| {
        notices.push(Notice::new(
            "masked-patch",
            "this patch masks a secret or a control character, so it is for reading and will not apply",
        ));
        Words::new(diff)
    })
}
