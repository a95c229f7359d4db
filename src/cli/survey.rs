//! A workspace with all that `budget`, `audit` and `trim` need to know of it.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::context::{Context, environment};
use super::options::Options;
use crate::agents::locate;
use crate::agents::presence;
use crate::agents::threshold::Threshold;
use crate::audit::{self, AuditSubject, Project};
use crate::facts::models::ModelSpec;
use crate::model::{Agent, Explain, Notices, Result, Tokens};
use crate::patch::{FileVersions, Patch};
use crate::read::config::{self, Config};
use crate::read::journal;
use crate::read::settings::{Layer, LayerSelection};
use crate::read::workspace::tree::{Disk, Tree};
use crate::read::workspace::{Workspace, WorkspaceRequest};
use crate::startup::{MeasuredOverhead, Startup};
use crate::timeline::opening::Opening;
use crate::trim::PatchTrial;

/// The arguments that say where and how the client would start.
#[derive(clap::Args, Debug)]
pub(super) struct StartArgs {
    /// The folder that the agent would be started in [default: the current one]
    dir: Option<PathBuf>,

    /// Further folders, as Claude Code's own flag
    #[arg(long, value_name = "DIR", num_args = 1..)]
    add_dir: Vec<PathBuf>,

    /// Further settings, as Claude Code's own flag
    #[arg(long, value_name = "FILE|JSON")]
    settings: Option<String>,

    /// Take only what the repository shares, for the same result on every machine
    #[arg(long)]
    pub(super) project_only: bool,
}

impl StartArgs {
    pub(super) fn open(&self, mut options: Options, notices: &mut Notices) -> Result<(Context, WorkspaceRequest)> {
        let real = |folder: &PathBuf| {
            let real = dunce::canonicalize(folder).ok().filter(|real| real.is_dir());
            real.with_context(|| message!("--add-dir {} is not a folder", folder))
        };
        let selection = LayerSelection {
            flag: self.settings.as_deref().map(Layer::from_flag).transpose()?,
            project_only: self.project_only,
        };
        let request = WorkspaceRequest {
            selection,
            added: self.add_dir.iter().map(real).collect::<Result<_>>()?,
            ..WorkspaceRequest::default()
        };
        // The result must not depend on which agents a machine has.
        options.agent = options.agent.or(self.project_only.then(Agent::default));
        let mut env = environment(&options, self.dir.as_deref())?;
        env.agents.truncate(1);
        let has_own_flags = self.settings.is_some() || !self.add_dir.is_empty();
        ensure!(
            !has_own_flags || env.agents[0] == Agent::default(),
            "--settings and --add-dir do not apply to {}",
            env.agents[0].name()
        );
        let users_folder = presence::home_of(&env, config::FILE_NAME);
        let config = Config::load((!self.project_only).then_some(&users_folder), &env.cwd, notices)?;
        Ok((Context::assemble(options, env, config)?, request))
    }
}

pub(super) struct WorkspaceView<'a> {
    context: &'a Context,
    pub(super) request: WorkspaceRequest,
    pub(super) workspace: Workspace,
    pub(super) project: Project,
    pub(super) model: ModelSpec,
    window: Option<Tokens>,
    opening: Option<Opening>,
    overhead: Option<MeasuredOverhead>,
    /// A mistake in it is the audit's to report.
    config: audit::AuditConfig,
}

impl<'a> WorkspaceView<'a> {
    /// Surveys a folder, given as a real path, under the model of the flag or the settings.
    pub(super) fn of(context: &'a Context, folder: &Path, request: WorkspaceRequest, notices: &mut Notices) -> Self {
        let workspace =
            context.agent().workspace(&Disk, &context.env, folder, context.facts.startup(None), &request, notices);
        Self {
            context,
            request,
            project: Project::of(&workspace),
            model: context.conditions(&workspace.settings).model(None),
            workspace,
            window: context.options.window,
            opening: None,
            overhead: None,
            config: context.config.section("audit").unwrap_or_default(),
        }
    }

    /// Adds what the latest session shows. `fixed` is a model and a window that go before all others.
    pub(super) fn with_session(mut self, fixed: Option<(&ModelSpec, Tokens)>, notices: &mut Notices) -> Self {
        let opening = if self.request.selection.project_only { None } else { self.latest_opening(notices) };
        let began = opening.as_ref().and_then(|opening| opening.time);
        // A new session takes the model of the settings, whatever the last one ran.
        if let Some(opening) = opening.as_ref().filter(|_| self.workspace.settings.model().is_none()) {
            self.model = self.context.conditions(&self.workspace.settings).model(Some(&opening.model));
        }
        match fixed {
            Some((model, window)) => (self.model, self.window) = (model.clone(), Some(window)),
            None => notices.extend(self.model.notice()),
        }
        self.opening = opening;
        let then = began.and_then(|time| self.before_trims_since(time, notices));
        self.overhead =
            Startup { workspace: then.as_ref().unwrap_or(&self.workspace), ..self.startup() }.measure_overhead(notices);
        self
    }

    pub(super) fn startup(&self) -> Startup<'_> {
        Startup {
            workspace: &self.workspace,
            facts: &self.context.facts,
            model: &self.model,
            tokenizer: self.context.tokenizer(&self.model),
            window: self.window,
            now: self.context.env.now,
            project_only: self.request.selection.project_only,
            opening: self.opening.as_ref(),
            overhead: self.overhead.as_ref(),
        }
    }

    pub(super) fn subject(&self) -> AuditSubject<'_> {
        self.subject_in(&Disk, &self.workspace)
    }

    pub(super) fn trial<'b>(&'b self, subject: &'b AuditSubject<'b>) -> PatchTrial<'b> {
        PatchTrial { startup: self.startup(), subject, request: &self.request }
    }

    pub(super) fn subject_in<'b>(&'b self, tree: &'b dyn Tree, workspace: &'b Workspace) -> AuditSubject<'b> {
        let Context { env, facts, .. } = self.context;
        AuditSubject::new(audit::AuditRequest {
            env,
            facts,
            tree,
            workspace,
            project: &self.project,
            config: &self.config,
            model: &self.model,
            model_limit: Threshold::new(&self.model, facts.compaction(None), &workspace.settings, None).limit,
            tokenizer: self.context.tokenizer(&self.model),
            is_project_only: self.request.selection.project_only,
        })
    }

    /// Reads the surveyed folder from another tree.
    pub(super) fn workspace_in(&self, tree: &dyn Tree, startup_only: bool, notices: &mut Notices) -> Workspace {
        let (Context { env, facts, .. }, request) =
            (self.context, WorkspaceRequest { startup_only, ..self.request.clone() });
        facts.agent.workspace(tree, env, &self.workspace.cwd, facts.startup(None), &request, notices)
    }

    fn latest_opening(&self, notices: &mut Notices) -> Option<Opening> {
        let sessions = self.context.agent().project_sessions(&self.context.env, &self.workspace.cwd, &|_| true);
        let path = locate::newest(sessions, &mut Notices::default())?;
        let opening = Opening::read(&path, notices);
        let opening = opening.inspect_err(|error| notices.push(locate::unreadable(&path, error))).ok()?;
        notices.extend(opening.version.and_then(|version| self.context.facts.version_notice(version)));
        Some(opening).filter(|opening| opening.context.is_positive())
    }

    /// A session does not record its settings, but the journal knows what was changed after it began.
    fn before_trims_since(&self, time: Timestamp, notices: &mut Notices) -> Option<Workspace> {
        let entries = journal::entries(&self.context.env, notices);
        let later = entries.into_iter().filter(|entry| entry.time > time && entry.bears_on(&self.workspace.cwd));
        let earlier = |file: journal::JournalFile| {
            (file.path, FileVersions { before: None, after: file.before.map(|bytes| bytes.0), moved_from: None })
        };
        let patch = Patch::new(later.flat_map(|entry| entry.files).map(earlier).collect());
        (!patch.is_empty()).then(|| self.workspace_in(&patch, true, &mut Notices::default()))
    }
}
