//! `ctxplan budget`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::context::{Context, environment};
use super::options::{Format, Options};
use crate::facts::models::ModelSpec;
use crate::facts::version_notice;
use crate::model::message::named;
use crate::model::{Explain, Notice, Notices, Result, Tokens, size};
use crate::read::claude::locate;
use crate::read::config::Config;
use crate::read::settings::{Layer, Selection};
use crate::read::workspace::revision::{Git, Revision};
use crate::read::workspace::tree::{Disk, Tree};
use crate::read::workspace::{Request, Workspace};
use crate::render::markdown;
use crate::report::budget::{Budget, Comparison, HistoryPoint};
use crate::startup::Startup;
use crate::startup::compare::{self, History};
use crate::startup::limits::{Limits, Size};
use crate::timeline::opening::Opening;
use crate::timeline::{Depth, limits};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan budget                                  What loads here, and what to cut
  ctxplan budget --project-only --max-tokens 8k   Fail when the repository's files outgrow 8k
  ctxplan budget --against main --format markdown The difference, for a pull request
  ctxplan budget --history --chart growth.svg     The load along the git history")]
pub(super) struct Args {
    /// The folder that Claude Code would be started in [default: the current one]
    dir: Option<PathBuf>,

    /// Further folders, as Claude Code's own flag
    #[arg(long, value_name = "DIR", num_args = 1..)]
    add_dir: Vec<PathBuf>,

    /// Further settings, as Claude Code's own flag
    #[arg(long, value_name = "FILE|JSON")]
    settings: Option<String>,

    /// Exit with 1 when your own part of the load is larger
    #[arg(long, value_name = "SIZE", value_parser = size::parse)]
    max_tokens: Option<Tokens>,

    /// Count only what the repository shares, for the same figure on every machine
    #[arg(long)]
    project_only: bool,

    /// Show the difference from a git revision (implies --project-only)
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

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let request = args.request()?;
    let env = environment(&options, args.dir.as_deref())?;
    let user_dir = (!request.selection.project_only).then_some(env.claude_dir.as_path());
    let config = Config::load(user_dir, &env.cwd, &mut notices)?;
    let mut limits: Limits = config.section("budget")?;
    limits.max_tokens = args.max_tokens.map(Size).or(limits.max_tokens);
    let context = Context::assemble(options, env, config)?;

    let (mut budget, model) = survey(&context, &context.env.cwd, &request, &mut notices);
    if args.against.is_some() || args.history {
        let request = Request { startup_only: true, ..request };
        let past = Past { context: &context, git: Git::open(&context.env.cwd)?, request, model };
        budget.against = args.against.map(|revision| past.against(&revision, &budget, &mut notices)).transpose()?;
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

impl Args {
    fn request(&self) -> Result<Request> {
        let real = |folder: &PathBuf| {
            let real = dunce::canonicalize(folder).ok().filter(|real| real.is_dir());
            real.with_context(|| message!("--add-dir {} is not a folder", folder))
        };
        let selection = Selection {
            flag: self.settings.as_deref().map(Layer::from_flag).transpose()?,
            project_only: self.project_only || self.history || self.against.is_some(),
        };
        Ok(Request { selection, added: self.add_dir.iter().map(real).collect::<Result<_>>()?, startup_only: false })
    }
}

/// The whole report for a folder, given as a real path.
pub(super) fn report(context: &Context, folder: &Path, notices: &mut Notices) -> Budget {
    survey(context, folder, &Request::default(), notices).0
}

/// The same for the model and the window of one session.
pub(super) fn of_session(context: &Context, folder: &Path, session: &limits::Limits, notices: &mut Notices) -> Budget {
    let (request, facts) = (Request::default(), context.facts.startup(None));
    let workspace = Workspace::load(&Disk, &context.env, folder, facts, &request, notices);
    let opening = latest_opening(context, folder, notices);
    let usual = startup(context, &workspace, &request, &session.model);
    Startup { opening: opening.as_ref(), window: Some(session.window), ..usual }.budget(notices)
}

/// The same sums sooner: no walk for nested files, and so no cut that moves text to a path rule.
pub(super) fn startup_report(context: &Context, folder: &Path, notices: &mut Notices) -> Budget {
    survey(context, folder, &Request { startup_only: true, ..Request::default() }, notices).0
}

fn survey(context: &Context, folder: &Path, request: &Request, notices: &mut Notices) -> (Budget, ModelSpec) {
    let workspace = Workspace::load(&Disk, &context.env, folder, context.facts.startup(None), request, notices);
    let opening = if request.selection.project_only { None } else { latest_opening(context, folder, notices) };
    // A new session takes the model of the settings, whatever the last one ran.
    let last_used = opening.as_ref().filter(|_| workspace.settings.model().is_none());
    let model = context.conditions(&workspace.settings).model(last_used.map(|opening| &*opening.model));
    notices.extend(model.notice());
    let budget = Startup { opening: opening.as_ref(), ..startup(context, &workspace, request, &model) }.budget(notices);
    (budget, model)
}

fn startup<'a>(context: &'a Context, workspace: &'a Workspace, request: &Request, model: &'a ModelSpec) -> Startup<'a> {
    Startup {
        workspace,
        facts: &context.facts,
        model,
        tokenizer: context.tokenizer(model),
        window: context.options.window,
        now: context.env.now,
        project_only: request.selection.project_only,
        opening: None,
    }
}

fn latest_opening(context: &Context, folder: &Path, notices: &mut Notices) -> Option<Opening> {
    let path = locate::newest(locate::project_sessions(&context.env, folder), &mut Notices::default())?;
    let opening = context.loader().load_or_skip(&path, Depth::Opening, notices)?.opening;
    notices.extend(opening.version.and_then(version_notice));
    (opening.context.is_positive()).then_some(opening)
}

/// The project at other commits, under today's model.
struct Past<'a> {
    context: &'a Context,
    git: Git,
    request: Request,
    model: ModelSpec,
}

impl Past<'_> {
    /// Of what was wrong back then, only what could not be read matters to the figure.
    fn measure(&self, tree: &dyn Tree, notices: &mut Notices) -> Budget {
        let (Context { env, facts, .. }, mut own) = (self.context, Notices::default());
        let workspace = Workspace::load(tree, env, &env.cwd, facts.startup(None), &self.request, &mut own);
        let budget = startup(self.context, &workspace, &self.request, &self.model).measure(&mut own);
        notices.extend(own.into_iter().filter(|notice| notice.code == "unreadable-file"));
        budget
    }

    fn against(&self, revision: &str, now: &Budget, notices: &mut Notices) -> Result<Comparison> {
        let commit =
            self.git.commits(revision, 1)?.pop().with_context(|| message!("{} names no commit", named(revision)))?;
        Ok(compare::against(revision, &commit, &self.measure(&Revision::new(&self.git, &commit), notices), now))
    }

    fn history(&self, most: usize, notices: &mut Notices) -> Result<Vec<HistoryPoint>> {
        let commits = self.git.commits("HEAD", most + 1).context("--history needs a commit")?;
        let is_cut = commits.len() > most || self.git.is_shallow();
        if is_cut {
            let remedy = if commits.len() > most { "raise --commits" } else { "run git fetch --unshallow" };
            notices
                .push(Notice::new("partial-history", message!("older commits are left out; {} to see them", remedy)));
        }
        let (mut history, mut last) = (History::default(), None::<Revision>);
        for commit in commits.iter().rev() {
            if last.as_ref().is_some_and(|last| last.answers_alike(commit)) {
                continue;
            }
            let revision = Revision::new(&self.git, commit);
            let budget = self.measure(&revision, notices);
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
