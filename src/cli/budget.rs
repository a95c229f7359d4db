//! `ctxplan budget`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::context::Context;
use super::options::{Format, Options};
use super::survey::{StartArgs, WorkspaceView};
use crate::model::message::named;
use crate::model::{Explain, Notice, Notices, Result, Tokens, size};
use crate::read::workspace::revision::{Git, Revision};
use crate::read::workspace::{Workspace, WorkspaceRequest};
use crate::render::markdown;
use crate::report::budget::{Budget, HistoryPoint};
use crate::startup::Startup;
use crate::startup::compare::{self, LoadHistory};
use crate::startup::limits::{BudgetLimits, BudgetSize};
use crate::timeline::limits;
use crate::trim::{self, losses};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan budget                                  What loads here, and what to cut
  ctxplan budget --project-only --max-tokens 8k   Fail when the repository's files outgrow 8k
  ctxplan budget --against main --format markdown The difference, for a pull request
  ctxplan budget --history --chart growth.svg     The load along the git history")]
pub(super) struct Args {
    #[command(flatten)]
    start: StartArgs,

    /// Exit with 1 when your own part of the load is larger
    #[arg(long, value_name = "SIZE", value_parser = size::parse)]
    max_tokens: Option<Tokens>,

    /// Show the difference from a git revision, and what was lost since (implies --project-only)
    #[arg(long, value_name = "REV")]
    against: Option<String>,

    /// Follow the load along the git history (implies --project-only)
    #[arg(long)]
    history: bool,

    /// How many commits --history reads
    #[arg(long, value_name = "N", default_value_t = 5000, requires = "history", value_parser = clap::value_parser!(u32).range(1..))]
    commits: u32,

    /// Write a chart, as SVG or PNG by extension
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

pub(super) fn run(mut args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    args.start.project_only |= args.history || args.against.is_some();
    let (context, request) = args.start.open(options, &mut notices)?;
    let mut limits: BudgetLimits = context.config.section("budget")?;
    limits.max_tokens = args.max_tokens.map(BudgetSize).or(limits.max_tokens);

    let survey = WorkspaceView::of(&context, &context.env.cwd, request, &mut notices).with_session(None, &mut notices);
    let mut budget = with_cuts(&survey, &mut notices);
    if args.against.is_some() || args.history {
        let past = Past { survey: &survey, git: Git::open(&context.env.cwd)? };
        args.against.iter().try_for_each(|revision| past.compare(revision, &mut budget, &mut notices))?;
        budget.history = args.history.then(|| past.history(args.commits as usize, &mut notices)).transpose()?;
    }
    budget.limits = limits.check(&budget);

    let document = context.seal(budget, notices);
    args.chart.iter().try_for_each(|path| super::chart::write(path, &document.report))?;
    match context.options.format() {
        Format::Markdown => context.print_with_notices(&markdown::budget(&document.report), &document)?,
        _ => context.show(&document)?,
    }
    Ok(ExitCode::from(u8::from(document.report.limits.iter().any(|limit| limit.exceeded))))
}

/// The whole report for a folder, given as a real path.
pub(super) fn report(context: &Context, folder: &Path, notices: &mut Notices) -> Budget {
    with_cuts(
        &WorkspaceView::of(context, folder, WorkspaceRequest::default(), notices).with_session(None, notices),
        notices,
    )
}

/// Gives the budget under the model and the window of one session.
pub(super) fn of_session(context: &Context, folder: &Path, session: &limits::Limits, notices: &mut Notices) -> Budget {
    let survey = WorkspaceView::of(context, folder, WorkspaceRequest::default(), notices);
    with_cuts(&survey.with_session(Some((&session.model, session.window)), notices), notices)
}

/// Gives the startup sums sooner, by leaving out the cuts and what only loads later.
pub(super) fn startup_report(context: &Context, folder: &Path, notices: &mut Notices) -> Budget {
    let request = WorkspaceRequest { startup_only: true, ..WorkspaceRequest::default() };
    WorkspaceView::of(context, folder, request, notices).with_session(None, notices).startup().measure(notices)
}

fn with_cuts(survey: &WorkspaceView, notices: &mut Notices) -> Budget {
    let budget = survey.startup().budget(notices);
    let cuts =
        budget.agent.abilities().can_be_trimmed.then(|| trim::cuts(&survey.workspace, &survey.project.root, &budget));
    Budget { cuts: cuts.unwrap_or_default(), ..budget }
}

/// The project at other commits, under today's model.
struct Past<'a> {
    survey: &'a WorkspaceView<'a>,
    git: Git,
}

impl Past<'_> {
    /// An old revision's faults matter to the figure only where something could not be read.
    fn measure(&self, revision: &Revision, startup_only: bool, notices: &mut Notices) -> (Workspace, Budget) {
        let mut own = Notices::default();
        let workspace = self.survey.workspace_in(revision, startup_only, &mut own);
        let budget = Startup { workspace: &workspace, ..self.survey.startup() }.measure(&mut own);
        notices.extend(own.into_iter().filter(|notice| notice.code == "unreadable-file"));
        (workspace, budget)
    }

    fn compare(&self, name: &str, now: &mut Budget, notices: &mut Notices) -> Result<()> {
        let commit = self.git.commits(name, 1)?.pop().with_context(|| message!("{} names no commit", named(name)))?;
        let revision = Revision::new(&self.git, &commit);
        let (workspace, then) = self.measure(&revision, false, notices);
        now.against = Some(compare::against(name, &commit, &then, now));
        let restructuring = losses::between(&self.survey.subject_in(&revision, &workspace), &self.survey.subject());
        (now.losses, now.unloaded) = (Some(restructuring.losses), Some(restructuring.unloaded));
        Ok(())
    }

    fn history(&self, most: usize, notices: &mut Notices) -> Result<Vec<HistoryPoint>> {
        let commits = self.git.commits("HEAD", most + 1).context("--history needs a commit")?;
        let is_cut = commits.len() > most || self.git.is_shallow();
        if is_cut {
            let remedy = if commits.len() > most { "raise --commits" } else { "run git fetch --unshallow" };
            notices
                .push(Notice::new("partial-history", message!("older commits are left out; {} to see them", remedy)));
        }
        let (mut history, mut last) = (LoadHistory::default(), None::<Revision>);
        for commit in commits.iter().rev() {
            if last.as_ref().is_some_and(|last| last.answers_alike(commit)) {
                continue;
            }
            let revision = Revision::new(&self.git, commit);
            let (_, budget) = self.measure(&revision, true, notices);
            if is_cut && last.is_none() {
                history.start_at(commit, budget)
            } else {
                history.add(commit, budget)
            }
            last = Some(revision);
        }
        Ok(history.points)
    }
}
