//! `ctxplan profile`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::context::Context;
use super::options::Options;
use super::session::{AnalysedSession, Located, Selection, SessionSet, Target};
use crate::advise::session::advise;
use crate::advise::whatif::{Bench, Change};
use crate::advise::window::{self, AdvisedWindow};
use crate::model::{Notices, Result};
use crate::profile::{self, all};
use crate::report::profile::{Advice, Profile};
use crate::timeline::{Costs, Subagent};

const HUGE_BYTES: u64 = 100_000_000;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan profile                     This project's newest session
  ctxplan profile 3b64 --chart c.png  A session by the start of its id
  ctxplan profile --at 540            The window as it was on line 540
  ctxplan profile --all --since 7d    Every session of the week, added up")]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,

    /// Write the chart, as SVG or PNG by its extension
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,

    /// Add up every session of every project, or those in the folder SESSION
    #[arg(long, conflicts_with_all = ["at", "project"])]
    pub(super) all: bool,

    #[command(flatten)]
    selection: Selection,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    if args.all {
        let context = Context::open(options, &mut notices)?;
        let chosen = args.selection.every(&context.env, args.target.session.as_slice(), &mut notices)?;
        let report = all::add_up(&SessionSet::ledger(&SessionSet::each(&context, chosen, &mut notices)?));
        context.deliver(report, notices, args.chart.as_deref())?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(!args.selection.is_narrowed(), "--in-project, --since and --until choose among sessions; add --all");
    let located = args.target.locate(options, &mut notices)?;
    // The recent sessions include this one, so a huge one is not held while they are.
    let is_huge = located.path.metadata().is_ok_and(|file| file.len() > HUGE_BYTES);
    let early = is_huge.then(|| advised_windows(&located, &located.latest_model().id));
    let session = located.analyse(&mut notices)?;
    let subagents = session.subagents(&mut notices);
    let bench = session.bench(&subagents, &[]);
    let advised = || early.unwrap_or_else(|| advised_windows(&located, &session.limits.model.id));
    let windows = if window::could_pay(&bench) { advised() } else { Vec::new() };
    let (profile, _) = report(&session, &subagents, &bench, &windows, &mut notices);
    located.context.deliver(profile, notices, args.chart.as_deref())?;
    Ok(ExitCode::SUCCESS)
}

fn advised_windows(located: &Located, model: &str) -> Vec<AdvisedWindow> {
    let study = SessionSet::around(&located.context, &located.path, model, &Selection::default());
    let Ok(inputs) = study.as_ref().map(SessionSet::inputs) else { return Vec::new() };
    window::advised(&window::searches(&inputs), &inputs)
}

/// Also gives the priced advice, each piece beside the changes that were tried for it.
pub(super) fn report(
    session: &AnalysedSession,
    subagents: &[Subagent<Costs>],
    bench: &Bench,
    windows: &[AdvisedWindow],
    notices: &mut Notices,
) -> (Profile, Vec<(Advice, Vec<Change>)>) {
    let mut profile = profile::profile(
        &session.analysis,
        session.about.clone(),
        subagents,
        session.workspace(false).as_ref(),
        notices,
    );
    let priced = advise(&session.analysis.timeline, bench, profile.diagnosis.profile, windows);
    profile.diagnosis.advice.extend(priced.iter().map(|(advice, _)| advice.clone()));
    (profile, priced)
}
