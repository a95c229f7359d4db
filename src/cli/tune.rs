//! `ctxplan tune`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::chart;
use super::context::Context;
use super::options::{Format, Options};
use super::session::{Selection, read_each};
use crate::advise::tune::{self, Setup};
use crate::model::{Notice, Notices, Result};
use crate::read::settings::Settings;
use crate::render::csv;
use crate::report::tune::Tuning;
use crate::timeline::Costs;
use crate::timeline::history::{Found, History};
use crate::timeline::limits::Limits;

#[derive(clap::Args, Debug, Default)]
#[command(after_help = "\
Examples:
  ctxplan tune                           Every session, priced with the model you use most
  ctxplan tune --since 1mo --chart t.png The last month, with the curve as a picture
  ctxplan tune --model sonnet            The window for another model
  ctxplan tune --backtest                How well the replay reproduces your sessions")]
pub(super) struct Args {
    /// Transcripts, or folders to search [default: every project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    selection: Selection,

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
    let tuning = analyse(&context, &args, None, &mut notices)?;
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

/// The tuning of the sessions at or below `paths`, for the model and the window of one of them.
pub(super) fn report(
    context: &Context,
    paths: &[PathBuf],
    selection: &Selection,
    session: &Limits,
    notices: &mut Notices,
) -> Result<Tuning> {
    analyse(
        context,
        &Args { paths: paths.to_vec(), selection: selection.clone(), ..Args::default() },
        Some(session),
        notices,
    )
}

fn analyse(context: &Context, args: &Args, session: Option<&Limits>, notices: &mut Notices) -> Result<Tuning> {
    let Context { env, facts, options, .. } = context;
    let files = args.selection.find(env, &args.paths, notices)?;
    let mut found = read_each(&files, notices, |path, notices| {
        let timeline: Costs = context.loader().load(path, notices)?;
        let limits = context.recorded_limits(&timeline, &context.settings_of(&timeline, notices));
        Ok(Found { timeline, limits, subagents: Vec::new() })
    })?;
    found.retain(|found| !found.timeline.calls.is_empty());
    ensure!(!found.is_empty(), "no session has made an API call yet, so there is nothing to replay");
    let history = History::new(found, args.selection.period.bounds(env)?);
    let project = args.selection.in_project.as_ref().and_then(|folder| dunce::canonicalize(folder).ok());
    let settings = Settings::load(env, project.as_deref().unwrap_or(&env.cwd), notices);
    let model = match (session, &options.model) {
        (Some(limits), _) => limits.model.clone(),
        (None, Some(name)) => facts.model(&settings.resolve_alias(name)),
        (None, None) => {
            let leading = tune::leading_model(&history, facts);
            // The settings can ask for its wide context.
            settings
                .model()
                .map(|id| facts.model(&id))
                .filter(|set| set.id == leading.id && set.is_wide)
                .unwrap_or(leading)
        }
    };
    let setting_files = settings.layers.iter().filter(|layer| layer.windows(|_| true).next().is_some());
    let written = setting_files.filter_map(|layer| layer.path.as_ref()?.metadata().ok()?.modified().ok());
    let setup = Setup {
        facts,
        settings: &settings,
        model,
        window: options.window,
        session,
        window_set: written.max().and_then(|time| time.try_into().ok()),
        with_backtest: args.backtest,
        time_zone: env.time_zone(),
    };
    Ok(tune::tune(&history, &setup, notices))
}
