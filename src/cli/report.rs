//! `ctxplan report`.

use std::process::ExitCode;

use super::options::{Format, Options};
use super::session::{Located, PeriodArgs, Selection, SessionSet, Target};
use super::{audit, budget, page, plan, profile, write};
use crate::advise::tune;
use crate::advise::whatif::Change;
use crate::advise::window::{self, AdvisedWindow};
use crate::model::message::named_path;
use crate::model::{Error, Message, Notices, Result, paths};
use crate::profile::bill::own_text;
use crate::profile::spending;
use crate::render::html;
use crate::render::terminal::Draw;
use crate::report::page::{Missing, Page, PagePart, ReplayedChange};
use crate::report::profile::Advice;
use crate::report::tune::Tuning;

const DEFAULT_NAME: &str = "ctxplan-report.html";

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan report --open                This project's newest session
  ctxplan report 3b64 -o session.html  A session by the start of its id
  ctxplan report --redact -o bug.html  Safe to attach to a bug report")]
#[command(mut_arg("output", |flag| flag.help("The page to write [default: ctxplan-report.html; none with --json]")))]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    period: PeriodArgs,

    #[command(flatten)]
    destination: page::Destination,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let format = options.format();
    ensure!(matches!(format, Format::Text | Format::Json), "use --format text or json with `report`");
    let file = args.destination.file(DEFAULT_NAME, format == Format::Text)?;

    let mut notices = Notices::default();
    let located = args.target.locate(options, &mut notices)?;
    let page = gather(&located, &Selection { period: args.period, in_project: None }, &mut notices)?;
    let context = &located.context;
    let document = context.seal(page, notices);
    let Some(file) = file else { return context.show(&document).map(|()| ExitCode::SUCCESS) };

    write::output(&file, html::page(&document, &paths::text(&context.env.home))?.as_bytes())?;
    if format == Format::Json {
        context.show(&document)?;
    } else {
        let mut screen = context.screen();
        document.report.draw(&mut screen);
        context.print_with_notices(&(screen.finish() + &page::receipt(context, &file)), &document)?;
    }
    args.destination.open(&file)?;
    Ok(ExitCode::SUCCESS)
}

/// Only the session is needed. Another part that fails is left out, with the reason.
fn gather(located: &Located, selection: &Selection, notices: &mut Notices) -> Result<Page> {
    let context = &located.context;
    selection.period.bounds(&context.env)?;
    let session = located.analyse(notices)?;
    let subagents = session.subagents(notices);
    let timeline = &session.analysis.timeline;
    let spending = spending::of_session(timeline, &subagents, &own_text(timeline, &session.settings, &context.facts));
    let bench = session.bench(&subagents, &[]);
    let (tune, windows) = match tuning(located, &session.limits.model.id, selection, notices) {
        Ok((tuning, windows)) => (Ok(tuning), windows),
        Err(error) => (Err(error), Vec::new()),
    };
    let ((profile, priced), plan) =
        (profile::report(&session, &subagents, &bench, &windows, notices), plan::report(&session, notices));
    let replayed = |(advice, changes): (Advice, Vec<Change>)| ReplayedChange {
        message: advice.message,
        title: advice.title,
        drawback: advice.drawback.unwrap_or_default(),
        way: advice.way.unwrap_or_default(),
        command: advice.command,
        turns_off: Vec::new(),
        replay: bench.replay(&changes),
    };
    let folder =
        || located.folder.as_ref().map(|_| &context.env.cwd).ok_or_else(|| Error::from(gone(&profile.about.project)));

    let budget = folder().map(|folder| budget::of_session(context, folder, &session.limits, notices));
    let audit = folder().and_then(|folder| audit::report(context, folder, notices));
    let errors = [
        (PagePart::Budget, budget.as_ref().err()),
        (PagePart::Audit, audit.as_ref().err()),
        (PagePart::Tune, tune.as_ref().err()),
    ];
    let missing = errors.into_iter().filter_map(|(part, error)| Some(Missing { part, reason: error?.message() }));
    Ok(Page {
        missing: missing.collect(),
        budget: budget.ok(),
        audit: audit.ok(),
        tune: tune.ok(),
        profile,
        plan,
        spending,
        changes: priced.into_iter().map(replayed).collect(),
        is_redacted: context.options.redact,
    })
}

/// What `tune` shows for the session's model, and every advised window.
fn tuning(
    located: &Located,
    model: &str,
    selection: &Selection,
    notices: &mut Notices,
) -> Result<(Tuning, Vec<AdvisedWindow>)> {
    let study = SessionSet::around(&located.context, &located.path, model, selection)?;
    let inputs = study.inputs();
    let searches = window::searches(&inputs);
    // A session can have chosen a model that has made no call yet.
    let has_run = inputs.bench.models().iter().any(|used| used.model.id == model);
    let tuning = tune::tune(&inputs, &searches, has_run.then_some(model), notices)?;
    Ok((tuning, window::advised(&searches, &inputs)))
}

fn gone(project: &str) -> Message {
    match project {
        "" => message!("the transcript names no project; `--project DIR` says where it is"),
        _ => message!("the project {} is not on this disk; `--project DIR` says where it is", named_path(project)),
    }
}
