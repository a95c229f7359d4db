//! `ctxplan sessions`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::context::Context;
use super::options::{Format, Options};
use super::session::{Selection, read_each};
use crate::model::{Notices, Result};
use crate::profile::sessions::{Listing, Order};
use crate::read::project::ProjectFiles;
use crate::read::settings::Settings;
use crate::render::csv;
use crate::timeline::evidence::Window;
use crate::timeline::history::History;
use crate::timeline::{Depth, Timeline};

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
    options.verbose |= args.limit.is_some();
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let files = args.selection.find(&context.env, &args.paths, &mut notices)?;
    let history = History::new(read(&context, &files, Depth::Calls, context.options.window, &mut notices)?);
    let listing = Listing {
        order: args.sort,
        is_reversed: args.reverse,
        limit: args.limit,
        with_calls: args.calls,
        time_zone: context.env.time_zone(),
    };
    let report = listing.of(&history, &context.facts.prices, &mut notices);
    let document = context.seal(report, notices);
    match (format, &document.report.calls) {
        (Format::Csv, Some(calls)) => context.print_with_notices(&csv::table(calls)?, &document)?,
        (Format::Csv, None) => context.print_with_notices(&csv::table(&document.report.sessions)?, &document)?,
        _ => context.show(&document)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Each readable transcript with the window that it ran under, unless `window` gives that.
pub(super) fn read(
    context: &Context,
    files: &[PathBuf],
    depth: Depth,
    window: Option<u64>,
    notices: &mut Notices,
) -> Result<Vec<(Timeline, Window)>> {
    read_each(files, notices, |path, notices| {
        let timeline = context.loader().load(path, depth, notices)?;
        let window = own_window(context, path, &timeline, window, notices);
        Ok((timeline, window))
    })
}

fn own_window(context: &Context, path: &Path, timeline: &Timeline, flag: Option<u64>, notices: &mut Notices) -> Window {
    let Context { env, facts, .. } = context;
    // Where the project is gone, a folder without settings stands in, and the user's own still apply.
    let project = ProjectFiles::new(&timeline.project, None, &env.claude_dir).folder;
    let settings = Settings::load(env, project.as_deref().or(path.parent()).unwrap_or(path), notices);
    let model = facts.model(timeline.evidence.model.as_deref().unwrap_or("default"));
    let window = timeline.evidence.window(&model, facts, &settings, flag);
    // A session that contradicts today's settings ran under others.
    if window.conflict.is_some() { timeline.evidence.window(&model, facts, &Settings::default(), flag) } else { window }
}
