//! `ctxplan tune`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::chart;
use super::context::Context;
use super::options::{Format, Options};
use super::session::{Selection, read_each};
use crate::advise::tune::{self, Setup};
use crate::facts::models::ModelSpec;
use crate::model::{Notice, Notices, Result, Tokens};
use crate::read::project::ProjectFiles;
use crate::read::settings::Settings;
use crate::render::csv;
use crate::report::tune::Tuning;
use crate::timeline::history::History;
use crate::timeline::limits::{Conditions, Limits};
use crate::timeline::{Depth, Timeline};

#[derive(clap::Args, Debug, Default)]
#[command(after_help = "\
Examples:
  ctxplan tune                           Every session, priced with the model you run now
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
pub(super) fn report(context: &Context, paths: &[PathBuf], session: &Limits, notices: &mut Notices) -> Result<Tuning> {
    analyse(context, &Args { paths: paths.to_vec(), ..Args::default() }, Some(session), notices)
}

fn analyse(context: &Context, args: &Args, session: Option<&Limits>, notices: &mut Notices) -> Result<Tuning> {
    let Context { env, facts, options, .. } = context;
    let files = args.selection.find(env, &args.paths, notices)?;
    let mut found = read_each(&files, notices, |path, notices| {
        let timeline = context.loader().load(path, Depth::Effects, notices)?;
        let project = ProjectFiles::new(&timeline.project, None, &env.claude_dir).folder;
        // The flags say what to tune for, and not what these sessions ran under.
        let conditions =
            Conditions { facts, settings: &context.settings(project.as_deref(), notices), model: None, window: None };
        let limits = Limits::of(&timeline.evidence, conditions);
        Ok((timeline, limits))
    })?;
    found.retain(|(timeline, _)| !timeline.calls.is_empty());
    ensure!(!found.is_empty(), "no session has made an API call yet, so there is nothing to replay");
    let project = args.selection.in_project.as_ref().and_then(|folder| dunce::canonicalize(folder).ok());
    let settings = Settings::load(env, project.as_deref().unwrap_or(&env.cwd), notices);
    let is_one_transcript = matches!(&args.paths[..], [path] if path.is_file());
    let asked = options.model.as_deref().map(|name| settings.resolve_alias(name));
    let model = match (session, asked.or_else(|| settings.model().filter(|_| !is_one_transcript))) {
        (Some(limits), _) => limits.model.clone(),
        (None, Some(id)) => facts.model(&id),
        (None, None) => latest_model(context, &found),
    };
    let setup = Setup {
        facts,
        settings: &settings,
        model,
        window: options.window,
        session,
        with_backtest: args.backtest,
        time_zone: env.time_zone(),
    };
    Ok(tune::tune(&History::new(found), &setup, notices))
}

/// The model of the newest session, with its wide context if that session had it.
fn latest_model(context: &Context, found: &[(Timeline, Limits)]) -> ModelSpec {
    let newest = found.iter().max_by_key(|(timeline, _)| timeline.ended());
    let (id, limit) = newest.map_or(("default", Tokens::ZERO), |(_, limits)| (&limits.model.id, limits.limit));
    let usual = context.facts.model(id);
    if limit > usual.limit { context.facts.model(&format!("{id}[1m]")) } else { usual }
}
