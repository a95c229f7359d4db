//! `ctxplan review`.

mod apply;

use std::path::PathBuf;
use std::process::ExitCode;

use jiff::Timestamp;

use super::context::Context;
use super::options::{Format, Options};
use super::session::{Selection, Study, moment};
use super::{chart, output, page, write};
use crate::advise::review::{self, Question, Recent};
use crate::advise::whatif::Bench;
use crate::advise::{Inputs, Remedy};
use crate::model::{Notices, Result, paths};
use crate::profile::spending;
use crate::read::journal;
use crate::read::settings::whole;
use crate::render::html;
use crate::report::page::{ReplayedChange, ReviewPage};
use crate::report::review::{Period, Proposal, Review};

const DEFAULT_PAGE: &str = "ctxplan-review.html";
/// The client's default for `cleanupPeriodDays`.
const CLEANUP_DAYS: u64 = 30;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan review                            Every project, over the last 30 days
  ctxplan review --apply                    Choose among its settings, and write them
  ctxplan review --backtest                 How the earlier half's advice did on the later half
  ctxplan review --in-project . --since 1w  This project's week
  ctxplan review --open                     The same as a page, with a flame graph
  ctxplan review --split 2026-12-01         Whether calls have been cheaper since then")]
pub(super) struct Args {
    /// Transcripts, or folders to search [default: every project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    writing: apply::Args,

    /// Advise from the earlier half of the sessions, and replay that advice on the later half
    #[arg(long, conflicts_with_all = apply::FLAGS)]
    backtest: bool,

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
    args.writing.prepare(&context, &mut notices)?;
    let split = args.split.as_deref().map(|when| moment("--split", when, env)).transpose()?;
    // A split compares with what came before it, however long ago.
    let choose = if split.is_some() { Selection::every } else { Selection::recent };
    let study = Study::of(&context, choose(&args.selection, env, &args.paths, &mut notices)?, &mut notices)?;
    let inputs = study.inputs();
    let period = days_of(&inputs, &context, &mut notices);
    let journal = journal::entries(&env.claude_dir, &mut notices);
    let question = Question { period, split, wants_backtest: args.backtest, journal: &journal };
    let (review, remedies) = review::review(&inputs, question);
    if args.writing.is_asked_for() {
        return args.writing.run(review, &remedies, &inputs, &context, notices);
    }
    let Some(file) = page_file else {
        context.deliver(review, notices, args.chart.as_deref())?;
        return Ok(ExitCode::SUCCESS);
    };
    let document = context.seal(with_detail(review, &remedies, &inputs.bench, context.options.redact), notices);
    write::output(&file, html::review_page(&document, &paths::text(&env.home))?.as_bytes())?;
    args.chart.iter().try_for_each(|path| chart::write(path, &document.report.review))?;
    context.show(&document.map(|page| page.review))?;
    if context.options.format() == Format::Text {
        output::print(&page::receipt(&context, &file))?;
    }
    args.destination.open(&file)?;
    Ok(ExitCode::SUCCESS)
}

fn with_detail(review: Review, remedies: &[Remedy], bench: &Bench, is_redacted: bool) -> ReviewPage {
    let replayed = |(proposal, remedy): (&Proposal, &Remedy)| ReplayedChange {
        message: proposal.message.clone(),
        drawback: proposal.drawback.clone(),
        command: proposal.command.clone(),
        way: proposal.way,
        turns_off: proposal.turns_off.clone(),
        replay: bench.replay(&remedy.changes),
    };
    let changes = review.changes.iter().zip(remedies).map(replayed).collect();
    ReviewPage { spending: spending::of_sources(&review.sources, bench.bill), changes, review, is_redacted }
}

fn days_of(inputs: &Inputs, context: &Context, notices: &mut Notices) -> Period {
    let (env, sessions) = (&context.env, &inputs.history.sessions);
    let day = |time: Timestamp| env.time_zone().to_datetime(time).date();
    let cleanup_days =
        context.settings(None, notices).get(&["cleanupPeriodDays"]).and_then(whole).unwrap_or(CLEANUP_DAYS);
    let kept = std::time::Duration::from_secs(cleanup_days.saturating_mul(24 * 3600));
    let times = || sessions.iter().flat_map(|session| session.counted_calls()).filter_map(|call| call.time);
    Period {
        first_day: times().min().map(day),
        last_day: times().max().map(day),
        is_last_30_days: inputs.is_last_30_days,
        cleanup_days,
        history_ends: env.now.checked_sub(kept).ok().map(day),
    }
}

/// What the sessions of a plain `review` show.
pub(super) fn recent(context: &Context) -> Option<Recent> {
    let unheeded = &mut Notices::default();
    let chosen = Selection::default().recent(&context.env, &[], unheeded).ok()?;
    Some(review::recent(&Study::of(context, chosen, unheeded).ok()?.inputs()))
}
