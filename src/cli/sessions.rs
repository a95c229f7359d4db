//! `ctxplan sessions`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::context::Context;
use super::options::{Format, Options};
use super::session::{Selection, read_each};
use crate::model::{Notices, Result};
use crate::profile::sessions::{Listing, Order};
use crate::read::claude::family::SubagentFiles;
use crate::render::csv;
use crate::timeline::Timeline;
use crate::timeline::history::{Found, History};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan sessions                            Every project, newest first
  ctxplan sessions --in-project . --since 2w  This project's last two weeks
  ctxplan sessions --sort cost --limit 5      The five dearest
  ctxplan sessions --format csv --calls       A row for each API call")]
pub(super) struct Args {
    /// Transcripts, or folders to search [default: every project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    /// The order of the rows; figures go largest first
    #[arg(long, value_enum, default_value_t, value_name = "KEY")]
    sort: Order,

    /// Turn the order round
    #[arg(long)]
    reverse: bool,

    /// List this many sessions; the totals still cover all
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// List each call, once: as the rows of CSV, or under `calls` in JSON
    #[arg(long)]
    calls: bool,
}

pub(super) fn run(args: Args, mut options: Options) -> Result<ExitCode> {
    let format = options.format();
    ensure!(
        matches!(format, Format::Text | Format::Json | Format::Csv),
        "use --format text, json or csv with `sessions`"
    );
    ensure!(!args.calls || format != Format::Text, "--calls is for programs; add --format csv or --json");
    // Each row has its own model.
    options.model = None;
    options.verbose |= args.limit.is_some();
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let files = args.selection.find(&context.env, &args.paths, &mut notices)?;
    let (loader, subagents) = (context.loader(), SubagentFiles::of(&files));
    let found = read_each(&files, &mut notices, |path, notices| {
        let timeline: Timeline = loader.load(path, notices)?;
        let limits = context.limits(&timeline.evidence, &timeline.project, notices);
        let subagents = loader.subagents(&timeline, &subagents.files(path), notices);
        Ok(Found { timeline, limits, subagents })
    })?;
    let history = History::new(found, args.selection.period.bounds(&context.env)?);
    let listing = Listing {
        order: args.sort,
        is_reversed: args.reverse,
        limit: args.limit,
        with_calls: args.calls,
        time_zone: context.env.time_zone(),
    };
    let report = listing.of(&history, &mut notices);
    let document = context.seal(report, notices);
    match (format, &document.report.calls) {
        (Format::Csv, Some(calls)) => context.print_with_notices(&csv::table(calls)?, &document)?,
        (Format::Csv, None) => context.print_with_notices(&csv::table(&document.report.sessions)?, &document)?,
        _ => context.show(&document)?,
    }
    Ok(ExitCode::SUCCESS)
}
