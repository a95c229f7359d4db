//! `ctxplan review`.

mod apply;

use std::path::PathBuf;
use std::process::ExitCode;

use jiff::Timestamp;

use super::context::Context;
use super::options::{Format, Options};
use super::session::{Selection, SessionSet, moment};
use super::{chart, output, page, write};
use crate::advise::review::{self, Recent, ReviewQuestion};
use crate::advise::{AdviceInputs, Remedy};
use crate::model::{Notices, Result, paths};
use crate::profile::ledger::Ledger;
use crate::profile::spending;
use crate::read::journal;
use crate::read::settings::whole;
use crate::render::{csv, html};
use crate::report::breakdown::Key;
use crate::report::page::{ReplayedChange, ReviewPage};
use crate::report::review::{Proposal, Review, ReviewedPeriod};

const DEFAULT_PAGE: &str = "ctxplan-review.html";
/// The client's default for `cleanupPeriodDays`.
const CLEANUP_DAYS: u64 = 30;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan review                            Every project, over the last 30 days
  ctxplan review --apply                    Choose among its settings, and write them
  ctxplan review --by project,day           Where the money went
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

    /// Give the bill by these keys, each inside the one before
    #[arg(long, value_name = "KEY", value_delimiter = ',', conflicts_with_all = apply::FLAGS, conflicts_with_all = ["backtest", "split"])]
    by: Vec<Key>,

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
    let format = context.options.format();
    ensure!(format != Format::Csv || !args.by.is_empty(), "CSV has a row for each group; add --by KEY");
    ensure!((1..args.by.len()).all(|at| !args.by[..at].contains(&args.by[at])), "--by names a key twice");
    args.writing.prepare(&context, &mut notices)?;
    let split = args.split.as_deref().map(|when| moment("--split", when, env)).transpose()?;
    // A split compares with what came before it, however long ago.
    let choose = if split.is_some() { Selection::every } else { Selection::recent };
    let chosen = choose(&args.selection, env, &args.paths, &mut notices)?;
    // A split compares calls at one model's prices, and a premise is one agent's model or window.
    let is_of_one_agent = split.is_some() || context.options.model.is_some() || context.options.window.is_some();
    let studies = match is_of_one_agent {
        true => {
            vec![SessionSet::one(
                &context,
                chosen,
                context.agent_of_model(context.options.model.as_deref()),
                &mut notices,
            )?]
        }
        false => SessionSet::each(&context, chosen, &mut notices)?,
    };
    let (inputs, ledger) = (Vec::from_iter(studies.iter().map(SessionSet::inputs)), SessionSet::ledger(&studies));
    let period = days_of(&inputs, &context, &mut notices);
    let journal = journal::entries(env, &mut notices);
    let wants_advice = args.by.is_empty() || format == Format::Json || page_file.is_some() || args.chart.is_some();
    let question =
        ReviewQuestion { period, split, by: &args.by, wants_advice, wants_backtest: args.backtest, journal: &journal };
    let (review, remedies) = review::review(&inputs, &ledger, question);
    if args.writing.is_asked_for() {
        return args.writing.run(review, &remedies, &inputs, &context, notices);
    }
    if format == Format::Csv {
        ensure!(!wants_advice, "CSV comes without a page or a chart; ask for those in a run of their own");
        let document = context.seal(review, notices);
        context.print_with_notices(&csv::groups(&args.by, &document.report.groups)?, &document)?;
        return Ok(ExitCode::SUCCESS);
    }
    let Some(file) = page_file else {
        context.deliver(review, notices, args.chart.as_deref())?;
        return Ok(ExitCode::SUCCESS);
    };
    let document = context.seal(with_detail(review, &remedies, &inputs, &ledger, context.options.redact), notices);
    write::output(&file, html::review_page(&document, &paths::text(&env.home))?.as_bytes())?;
    args.chart.iter().try_for_each(|path| chart::write(path, &document.report.review))?;
    context.show(&document.map(|page| page.review))?;
    if context.options.format() == Format::Text {
        output::print(&page::receipt(&context, &file))?;
    }
    args.destination.open(&file)?;
    Ok(ExitCode::SUCCESS)
}

fn with_detail(
    review: Review,
    remedies: &[Remedy],
    inputs: &[AdviceInputs],
    ledger: &Ledger,
    is_redacted: bool,
) -> ReviewPage {
    let replayed = |(proposal, remedy): (&Proposal, &Remedy)| ReplayedChange {
        title: proposal.title.clone(),
        message: proposal.message.clone(),
        drawback: proposal.drawback.clone(),
        command: proposal.command.clone(),
        way: proposal.way,
        turns_off: proposal.turns_off.clone(),
        replay: inputs_of(proposal, inputs).bench.replay(&remedy.changes),
    };
    let changes = review.changes.iter().zip(remedies).map(replayed).collect();
    let [projects, days, sessions] = [Key::Project, Key::Day, Key::Session].map(|key| ledger.groups(&[key]));
    ReviewPage { projects, days, sessions, spending: spending::of_sources(ledger), changes, review, is_redacted }
}

/// Gives the sessions that a change was priced on.
fn inputs_of<'a, 'b>(change: &Proposal, all: &'a [AdviceInputs<'b>]) -> &'a AdviceInputs<'b> {
    all.iter().find(|inputs| inputs.bench.facts.agent == change.agent).unwrap_or(&all[0])
}

fn days_of(inputs: &[AdviceInputs], context: &Context, notices: &mut Notices) -> ReviewedPeriod {
    let env = &context.env;
    let day = |time: Timestamp| env.time_zone().to_datetime(time).date();
    let deleting = inputs.iter().map(|own| own.bench.facts.agent).find(|agent| agent.abilities().deletes_transcripts);
    let settings = deleting.and_then(|agent| context.of(agent).ok()).map(|own| own.settings(None, notices));
    let cleanup_days = settings.map(|own| own.get(&["cleanupPeriodDays"]).and_then(whole).unwrap_or(CLEANUP_DAYS));
    let kept = cleanup_days.map(|days| std::time::Duration::from_secs(days.saturating_mul(24 * 3600)));
    let sessions = || inputs.iter().flat_map(|own| &own.history.sessions);
    let times = || sessions().flat_map(|session| session.counted_calls()).filter_map(|call| call.time);
    ReviewedPeriod {
        first_day: times().min().map(day),
        last_day: times().max().map(day),
        is_last_30_days: inputs[0].is_last_30_days,
        cleanup_days,
        this_year: inputs[0].clock.year(),
        history_ends: kept.and_then(|kept| env.now.checked_sub(kept).ok()).map(day),
    }
}

/// What the sessions of a plain `review` show.
pub(super) fn recent(context: &Context) -> Option<Recent> {
    let unheeded = &mut Notices::default();
    let chosen = Selection::default().recent(&context.env, &[], unheeded).ok()?;
    let studies = SessionSet::each(context, chosen, unheeded).ok()?;
    Some(review::recent(&Vec::from_iter(studies.iter().map(SessionSet::inputs))))
}
