//! `ctxplan review`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jiff::{Timestamp, ToSpan};

use super::context::Context;
use super::options::{Format, Options};
use super::session::{Selection, Study, moment};
use super::{chart, output, page, write};
use crate::advise::review;
use crate::advise::whatif::{Bench, Change};
use crate::model::text::{FilePath, Name};
use crate::model::time::Interval;
use crate::model::{Figure, Message, Notices, Result, paths};
use crate::profile::spending;
use crate::read::claude::glimpse::last_call_time;
use crate::read::journal;
use crate::read::settings::whole;
use crate::render::html;
use crate::report::page::{ReplayedChange, ReviewPage};
use crate::report::review::{Period, Proposal, Review};

const DEFAULT_PAGE: &str = "ctxplan-review.html";
const USUAL_DAYS: i64 = 30;
/// The client's default for `cleanupPeriodDays`.
const CLEANUP_DAYS: u64 = 30;
/// So many sessions are read for a glance at a project.
const LATEST_SESSIONS: usize = 20;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan review                            Every project, over the last 30 days
  ctxplan review --in-project . --since 1w  This project's week
  ctxplan review --open                     The same as a page, with a flame graph
  ctxplan review --split 2026-12-01         Whether calls have been cheaper since then")]
pub(super) struct Args {
    /// Transcripts, or folders to search [default: every project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    /// Compare the sessions that began before that moment with those after it
    #[arg(long, value_name = "WHEN")]
    split: Option<String>,

    /// Write the chart, as SVG or PNG by its extension
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,

    #[command(flatten)]
    destination: page::Destination,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let (env, page_file) = (&context.env, args.destination.file(DEFAULT_PAGE, false)?);
    let split = args.split.as_deref().map(|when| moment("--split", when, env)).transpose()?;
    let mut files = args.selection.find(env, &args.paths, &mut notices)?;
    let mut selection = arguments(&args, &context)?;
    let period = &args.selection.period;
    let has_choice = period.since.is_some()
        || period.until.is_some()
        || split.is_some()
        || args.paths.iter().any(|path| path.is_file());
    let usual_start = env.now - (USUAL_DAYS * 24).hours();
    let recent: Vec<PathBuf> =
        files.iter().filter(|path| !has_choice && last_call_time(path) >= Some(usual_start)).cloned().collect();
    let is_last_30_days = !recent.is_empty();
    let mut interval = period.bounds(env)?;
    if is_last_30_days {
        interval.since = Some(usual_start);
        selection.extend(["--since".into(), Message::of(Figure::of(usual_start))]);
        files = recent;
    }
    let study = Study::of(&context, &files, interval, &mut notices)?;
    let bench = study.bench();
    let period = Period { is_last_30_days, ..days_of(&study, &context, &mut notices) };
    let journal = journal::entries(&env.claude_dir, &mut notices);
    let (review, tried) = review::review(&study.inputs(&bench, selection), period, split, &journal);
    let Some(file) = page_file else {
        context.deliver(review, notices, args.chart.as_deref())?;
        return Ok(ExitCode::SUCCESS);
    };
    let document = context.seal(with_detail(review, &tried, &bench, context.options.redact), notices);
    write::output(&file, html::review_page(&document, &paths::text(&env.home))?.as_bytes())?;
    args.chart.iter().try_for_each(|path| chart::write(path, &document.report.review))?;
    context.show(&document.map(|page| page.review))?;
    if context.options.format() == Format::Text {
        output::print(&page::receipt(&context, &file))?;
    }
    args.destination.open(&file)?;
    Ok(ExitCode::SUCCESS)
}

fn with_detail(review: Review, tried: &[Vec<Change>], bench: &Bench, is_redacted: bool) -> ReviewPage {
    let replayed = |(proposal, changes): (&Proposal, &Vec<Change>)| ReplayedChange {
        message: proposal.message.clone(),
        drawback: proposal.drawback.clone(),
        command: proposal.command.clone(),
        replay: bench.replay(changes),
    };
    let changes = review.changes.iter().zip(tried).map(replayed).collect();
    ReviewPage { spending: spending::of_sources(&review.sources, bench.bill), changes, review, is_redacted }
}

/// Those with which `whatif --all` chooses the same sessions, from any folder and on any day.
fn arguments(args: &Args, context: &Context) -> Result<Vec<Message>> {
    let path =
        |path: &Path| Message::from(FilePath::of(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned())));
    let time = |time: Timestamp| Message::of(Figure::of(time));
    let Interval { since, until } = args.selection.period.bounds(&context.env)?;
    let project = args.selection.in_project.as_deref();
    let project =
        project.map(|folder| if folder.exists() { path(folder) } else { Name::new(folder.to_string_lossy()).into() });
    let flags = [("--since", since.map(time)), ("--until", until.map(time)), ("--in-project", project)];
    let flags = flags.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
    Ok(flags.chain(args.paths.iter().map(|own| path(own))).collect())
}

fn days_of(study: &Study, context: &Context, notices: &mut Notices) -> Period {
    let (env, sessions) = (&context.env, &study.history.sessions);
    let day = |time: Timestamp| env.time_zone().to_datetime(time).date();
    let cleanup_days =
        context.settings(None, notices).get(&["cleanupPeriodDays"]).and_then(whole).unwrap_or(CLEANUP_DAYS);
    let kept = std::time::Duration::from_secs(cleanup_days.saturating_mul(24 * 3600));
    let times = || sessions.iter().flat_map(|session| session.counted_calls()).filter_map(|call| call.time);
    Period {
        first_day: times().min().map(day),
        last_day: times().max().map(day),
        is_last_30_days: false,
        cleanup_days,
        history_ends: env.now.checked_sub(kept).ok().map(day),
    }
}

/// The change that would have saved most in the latest of these sessions.
pub(super) fn best_change(context: &Context, mut files: Vec<PathBuf>) -> Option<Proposal> {
    files.sort_by_cached_key(|path| std::cmp::Reverse(last_call_time(path)));
    files.truncate(LATEST_SESSIONS);
    let study = Study::of(context, &files, Interval::default(), &mut Notices::default()).ok()?;
    let (bench, selection) = (study.bench(), files.iter().map(|path| FilePath::of(path).into()).collect());
    review::changes(&study.inputs(&bench, selection), 1).pop().map(|(proposal, _)| proposal)
}
