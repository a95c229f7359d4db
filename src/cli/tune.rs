//! `ctxplan tune`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::chart;
use super::context::Context;
use super::options::{Format, Options};
use super::session::{Selection, SessionSet};
use crate::advise::{tune, window};
use crate::model::{Notice, Notices, Result};
use crate::render::csv;
use crate::report::tune::Tuning;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan tune                           The last 30 days, for the model where it matters most
  ctxplan tune --since 3mo --chart t.png Three months, with the curve as a picture
  ctxplan tune --for sonnet              The window for another model that you use
  ctxplan tune --model sonnet            As if every session had run on that model
  ctxplan tune --backtest                How well the replay reproduces your sessions")]
pub(super) struct Args {
    /// Transcripts, or folders to search [default: every project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    /// Show the window of this model, among those that the sessions ran
    #[arg(long = "for", value_name = "ID")]
    tuned_model: Option<String>,

    /// Replay each session at its own window, and compare with what it recorded
    #[arg(long)]
    backtest: bool,

    /// Write the chart, as SVG or PNG by extension
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let format = options.format();
    ensure!(matches!(format, Format::Text | Format::Json | Format::Csv), "use --format text, json or csv with `tune`");
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let tuning = analyse(&context, &args, &mut notices)?;
    // The text has this on its first screen already.
    let observed = tuning.current.observed.as_ref().filter(|_| format != Format::Text);
    notices.extend(observed.map(|observed| Notice::new("trigger-differs", observed.message.clone())));
    let document = context.seal(tuning, notices);
    if let Some(path) = &args.chart {
        chart::write(path, &document.report)?;
    }
    match (format, &document.report.backtest) {
        (Format::Csv, Some(rows)) => context.print_with_notices(&csv::table(rows)?, &document)?,
        (Format::Csv, None) => context.print_with_notices(&csv::table(&document.report.curve)?, &document)?,
        _ => context.show(&document)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn analyse(context: &Context, args: &Args, notices: &mut Notices) -> Result<Tuning> {
    // A check of the replay gains from every session, however old.
    let choose = if args.backtest { Selection::every } else { Selection::recent };
    let chosen = choose(&args.selection, &context.env, &args.paths, notices)?;
    let name = args.tuned_model.as_deref().or(context.options.model.as_deref());
    let study = SessionSet::one(context, chosen, context.agent_of_model(name), notices)?;
    let context = study.context();
    let inputs = study.inputs();
    let model = name.map(|name| context.model_named(name).id);
    let mut tuning = tune::tune(&inputs, &window::searches(&inputs), model.as_deref(), notices)?;
    if args.backtest {
        tune::add_backtest(&mut tuning, &inputs);
    }
    Ok(tuning)
}
