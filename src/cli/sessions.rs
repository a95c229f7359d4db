//! `ctxplan sessions`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::context::{self, Context};
use super::options::{Format, Options};
use super::output;
use super::session::{Active, CachingLoader, Selection, read_each};
use crate::agents::family::SubagentFiles;
use crate::model::{Notices, Result};
use crate::profile::sessions::{SessionListing, SortOrder};
use crate::render::csv;
use crate::report::sessions::ActiveSessions;
use crate::timeline::history::{History, ReadSession};
use crate::timeline::{Subagent, Timeline};

const WATCH_INTERVAL: Duration = Duration::from_secs(2);

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan sessions                            Every project, newest first
  ctxplan sessions --active --watch           Which is about to compact, kept fresh
  ctxplan sessions --in-project . --since 2w  This project's last two weeks
  ctxplan sessions --sort cost --limit 5      The five dearest
  ctxplan sessions --format csv --calls       A row for each API call")]
pub(super) struct Args {
    /// Transcripts, or folders to search [default: every project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    /// The order of the rows; figures go largest first [default: date, and left with --active]
    #[arg(long, value_enum, value_name = "KEY")]
    sort: Option<SortOrder>,

    /// Only those used in the last day, with how full each is
    #[arg(long)]
    active: bool,

    /// Keep the view of --active fresh, until Ctrl-C
    #[arg(long, conflicts_with_all = ["sort", "reverse", "limit", "calls"])]
    watch: bool,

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
    if args.watch {
        return watch(context, &args, notices);
    }
    let find = if args.active { Selection::find_active } else { Selection::find };
    let files = find(&args.selection, &context.env, &args.paths, &mut notices)?;
    let (loader, subagents) = (CachingLoader::new(&context), SubagentFiles::of(&files).apart_from(&files));
    let found = read_each(&files, &mut notices, |path, notices| {
        let timeline: Timeline = loader.load(path, notices)?;
        let limits = context.of(timeline.agent)?.limits(&timeline, notices);
        let subagents = Subagent::all(&timeline, subagents.files(path), |file, own| loader.load(file, own), notices);
        Ok(ReadSession { timeline, limits, subagents })
    })?;
    loader.finish();
    let history = History::new(found, args.selection.period.bounds(&context.env)?);
    let listing = SessionListing {
        order: args.sort.unwrap_or(if args.active { SortOrder::Left } else { SortOrder::Date }),
        is_reversed: args.reverse,
        limit: args.limit,
        with_calls: args.calls,
        clock: context.clock(),
    };
    let report = listing.of(&history, &mut notices);
    let document = context.seal(report, notices);
    match (format, &document.report.calls) {
        (Format::Csv, Some(calls)) => context.print_with_notices(&csv::table(calls)?, &document)?,
        (Format::Csv, None) => context.print_with_notices(&csv::table(&document.report.sessions)?, &document)?,
        (Format::Text, _) if args.active => context.show(&document.map(ActiveSessions::from))?,
        _ => context.show(&document)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A terminal is drawn over. A pipe gets the view again whenever that changes.
fn watch(mut context: Context, args: &Args, mut notices: Notices) -> Result<ExitCode> {
    let format = context.options.format();
    ensure!(format != Format::Csv, "use --format text or json with --watch");
    let (mut active, mut shown) = (Active::default(), String::new());
    loop {
        context.env.now = context::now()?;
        let sessions = active.look(&context, &args.selection, &args.paths, &mut notices)?;
        let view = serde_json::to_string(&sessions)?;
        if view != shown {
            if format == Format::Text {
                output::start_afresh()?;
            }
            context.show(&context.seal(sessions, std::mem::take(&mut notices)))?;
            shown = view;
        }
        std::thread::sleep(WATCH_INTERVAL);
    }
}
