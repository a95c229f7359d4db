//! Finding and analysing the sessions that a command names.

mod active;
mod cache;
mod period;
mod selection;
mod set_up;
mod study;

use std::path::{Path, PathBuf};

use super::context::Context;
use super::options::Options;
use crate::advise::whatif::{Bench, Premise, Thread, ThreadRole};
use crate::agents::family::SubagentFiles;
use crate::agents::glimpse::Glimpse;
use crate::agents::locate;
use crate::carry::{self, Knowledge};
use crate::facts::models::ModelSpec;
use crate::model::message::named_path;
use crate::model::text::{FilePath, Name, shell_word};
use crate::model::{Agent, Category, Environment, Explain, Notice, Notices, Result, StartupSource};
use crate::profile::status::Clock;
use crate::profile::{self, Analysis};
use crate::read::pins::Pins;
use crate::read::project::{ProjectFiles, ProjectFolder};
use crate::read::settings::Settings;
use crate::read::workspace::{Workspace, WorkspaceRequest, tree};
use crate::report::profile::About;
use crate::simulate::survival::Forecasts;
use crate::timeline::contents::Item;
use crate::timeline::effects::Effect;
use crate::timeline::limits::{LimitInputs, Limits};
use crate::timeline::startup::{self, LoadedPart};
use crate::timeline::{Costs, Loader, Progress, Subagent, Talk, Timeline, Tracked, Whole, history, opening};
pub(super) use active::Active;
pub(super) use cache::CachingLoader;
pub(super) use period::{PeriodArgs, moment};
pub(super) use selection::{Selection, read_each};
pub(super) use study::SessionSet;

/// The arguments that name one session, at one moment.
#[derive(clap::Args, Clone, Debug, Default)]
pub(super) struct Target {
    /// A transcript, a session id or the start of one [default: this project's newest]
    pub(super) session: Option<PathBuf>,

    /// Where the project is now, if not where the session ran
    #[arg(long, value_name = "DIR")]
    pub(super) project: Option<PathBuf>,

    /// Stop after this line of the transcript, to see an earlier moment
    #[arg(long, value_name = "LINE", value_parser = clap::value_parser!(u64).range(1..))]
    pub(super) at: Option<u64>,
}

/// A transcript that was found, with its project and that project's configuration.
pub(super) struct Located {
    pub(super) context: Context,
    pub(super) path: PathBuf,
    /// Where the project is now; `None` when it is gone.
    pub(super) folder: Option<PathBuf>,
    pub(super) disk: ProjectFolder,
    last_line: Option<usize>,
}

/// A session, replayed.
pub(super) struct AnalysedSession<'a> {
    pub(super) context: &'a Context,
    pub(super) analysis: Analysis<'a>,
    pub(super) limits: Limits,
    pub(super) settings: Settings,
    pub(super) about: About,
}

/// The value of `--project`.
pub(super) fn real_project(folder: &Path) -> Result<PathBuf> {
    dunce::canonicalize(folder).with_context(|| message!("cannot open the project {}", folder))
}

/// Looks at the files that bear on a compaction of this session, and at some more.
pub(super) fn files_of<'a>(
    project: ProjectFolder,
    timeline: &'a Tracked,
    more: impl IntoIterator<Item = &'a str>,
) -> ProjectFiles {
    let dated = timeline.effects.iter().filter_map(Effect::competing_file).chain(more);
    project.look_at(dated, timeline.effects.iter().filter_map(Effect::instructing_file))
}

impl Target {
    pub(super) fn locate(&self, mut options: Options, notices: &mut Notices) -> Result<Located> {
        let moved_to = self.project.as_deref().map(real_project).transpose()?;
        let env = super::context::environment(&options, moved_to.as_deref())?;
        let path = locate::session(&env, self.session.as_deref(), notices)?;
        let start = Glimpse::of_start(&path)?;
        let disk = ProjectFolder::new(start.folder.as_deref().unwrap_or(""), moved_to, &env.claude_dir);
        if disk.folder.is_none() && !disk.recorded.is_empty() {
            let message = message!(
                "the project {} is not on this disk, so only the transcript is used; --project DIR says where it is",
                named_path(&disk.recorded)
            );
            notices.push(Notice::new("project-missing", message));
        }
        let session_arguments =
            if options.redact || options.is_demo { Name::default() } else { Name::new(self.arguments(&options)) };
        options.agent = Some(Agent::of(&path));
        let mut context = Context::open_in(options, disk.folder.as_deref(), notices)?;
        context.session_arguments = session_arguments;
        Ok(Located { context, path, folder: disk.folder.clone(), disk, last_line: self.at.map(|line| line as usize) })
    }

    fn arguments(&self, options: &Options) -> String {
        let store = options.claude_dir.first().cloned();
        let paths = [("", &self.session), ("--project ", &self.project), ("--claude-dir ", &store)];
        let paths = paths
            .into_iter()
            .filter_map(|(flag, path)| Some(flag.to_owned() + &shell_word(&path.as_ref()?.to_string_lossy())));
        paths.chain(self.at.map(|line| format!("--at {line}"))).collect::<Vec<_>>().join(" ")
    }
}

impl Located {
    /// Gives the model of the session's next call, without counting its text.
    pub(super) fn latest_model(&self) -> ModelSpec {
        let settings = self.context.settings(self.folder.as_deref(), &mut Notices::default());
        self.context.conditions(&settings).model(Progress::of(&self.path, None).evidence.model.as_deref())
    }

    /// Reads the transcript, in one pass.
    pub(super) fn analyse(&self, notices: &mut Notices) -> Result<AnalysedSession<'_>> {
        let context = &self.context;
        let settings = context.settings(self.folder.as_deref(), notices);
        let usual = context.conditions(&settings).model(None);
        let loader = Loader { model: &usual.id, last_line: self.last_line, ..context.loader() };
        let timeline: Whole = loader.load(&self.path, notices)?;
        let limits = Limits::of(&timeline.evidence, context.conditions(&settings));
        notices.extend(limits.model.notice());
        notices.extend(timeline.evidence.version.and_then(|version| context.facts.version_notice(version)));
        notices.extend(limits.conflict.as_ref().map(|conflict| conflict.notice.clone()));
        notices.extend(profile::opening_notice(&timeline));
        let startup_files = timeline.contents.live().filter(|item| item.category == Category::Startup);
        let disk = files_of(self.disk.clone(), &timeline, startup_files.filter_map(Item::file));
        let (survival, meter) = (Forecasts::of(&timeline, &disk), loader.meter(&timeline));
        let analysis = Analysis { timeline, facts: &context.facts, disk, survival, meter };
        Ok(AnalysedSession { about: profile::about(&analysis, &limits), context, analysis, limits, settings })
    }
}

impl AnalysedSession<'_> {
    /// What the session knows, with its pins.
    pub(super) fn knowledge(&self, notices: &mut Notices) -> Knowledge {
        let timeline = &self.analysis.timeline;
        self.context.knowledge(&timeline.path, &timeline.talk, notices)
    }

    pub(super) fn subagents(&self, notices: &mut Notices) -> Vec<Subagent<Costs>> {
        let timeline = &self.analysis.timeline;
        let files = SubagentFiles::of(std::slice::from_ref(&timeline.path));
        Subagent::all(
            timeline,
            files.files(&timeline.path),
            |file, notices| self.context.loader().load(file, notices),
            notices,
        )
    }

    /// A bench for this session alone. `files_today` stand in where the transcript records none.
    pub(super) fn bench<'a>(&'a self, subagents: &'a [Subagent<Costs>], files_today: &'a [LoadedPart]) -> Bench<'a> {
        let timeline = &self.analysis.timeline;
        let thread = Thread {
            timeline,
            project: &timeline.project,
            role: ThreadRole::Main { subagents },
            settings: &self.settings,
            startup: history::startup(timeline, None),
            counts: None,
            family: 0,
            takes_changes: true,
            files_today,
        };
        Bench::new(vec![thread], self.context.premise(), &self.context.facts)
    }

    /// The project's instruction files as they are now. What is wrong with them is for `budget` and `audit` to say.
    pub(super) fn workspace(&self, startup_only: bool) -> Option<Workspace> {
        let folder = self.analysis.disk.folder.as_ref().map(|_| &self.context.env.cwd)?;
        let facts = self.context.facts.startup(self.analysis.timeline.evidence.version);
        let request = WorkspaceRequest { startup_only, ..WorkspaceRequest::default() };
        Some(self.context.agent().workspace(
            &tree::Disk,
            &self.context.env,
            folder,
            facts,
            &request,
            &mut Notices::default(),
        ))
    }
}

impl Context {
    /// The settings of a session's project. Where that is gone, the user's own still apply.
    pub(super) fn settings(&self, project: Option<&Path>, notices: &mut Notices) -> Settings {
        self.settings_in(&self.env, project, notices)
    }

    fn settings_in(&self, env: &Environment, project: Option<&Path>, notices: &mut Notices) -> Settings {
        let agent = self.agent();
        agent.settings(&tree::Disk, env, project.unwrap_or(&agent.folder(env)), &Default::default(), notices)
    }

    /// Where a project is, if it has stayed where a session ran.
    pub(super) fn folder_of(&self, project: &str) -> ProjectFolder {
        ProjectFolder::new(project, None, &self.env.claude_dir)
    }

    /// Reads the settings of the folder that a session started in, over those of the user whose store holds it.
    pub(super) fn settings_of(&self, timeline: &Timeline, notices: &mut Notices) -> Settings {
        let folder = self.folder_of(&timeline.project).folder;
        let store = timeline.store();
        if self.env.named_stores.iter().skip(1).all(|other| other != store) {
            return self.settings(folder.as_deref(), notices);
        }
        let env = Environment { claude_dir: store.to_owned(), ..self.env.clone() };
        self.settings_in(&env, folder.as_deref(), notices)
    }

    /// What `--model` and `--window` ask of a replay.
    pub(super) fn premise(&self) -> Premise {
        Premise { model: self.options.model.as_deref().map(|name| self.model_named(name)), window: self.options.window }
    }

    /// The model that an id or an alias stands for in this folder.
    pub(super) fn model_named(&self, name: &str) -> ModelSpec {
        let settings = self.settings(Some(&self.env.cwd), &mut Notices::default());
        LimitInputs { model: Some(name), ..self.conditions(&settings) }.model(None)
    }

    /// The instruction files that a session in this project would start with today.
    pub(super) fn files_today(&self, timeline: &Costs, disk: &ProjectFolder) -> Vec<LoadedPart> {
        let Some(folder) = disk.folder.as_ref().filter(|_| !timeline.startup.has_files) else { return Vec::new() };
        let request = WorkspaceRequest { startup_only: true, ..WorkspaceRequest::default() };
        let workspace = self.agent().workspace(
            &tree::Disk,
            &self.env,
            folder,
            self.facts.startup(None),
            &request,
            &mut Notices::default(),
        );
        let files = workspace.instructions.iter().filter(|file| file.load.is_startup());
        let sent = files.map(|file| opening::SentPart {
            source: StartupSource::File(FilePath::new(disk.as_recorded(&file.document.path))),
            text: file.sent.clone(),
        });
        startup::parts(sent, &mut self.loader().meter(timeline))
    }

    pub(super) fn conditions<'a>(&'a self, settings: &'a Settings) -> LimitInputs<'a> {
        LimitInputs { facts: &self.facts, settings, model: self.options.model.as_deref(), window: self.options.window }
    }

    pub(super) fn limits(&self, timeline: &Timeline, notices: &mut Notices) -> Limits {
        Limits::of(&timeline.evidence, self.conditions(&self.settings_of(timeline, notices)))
    }

    /// What a session knows from its whole life, with its pins.
    pub(super) fn knowledge(&self, transcript: &Path, talk: &Talk, notices: &mut Notices) -> Knowledge {
        let mut knowledge = carry::knowledge(&self.loader().forebears(transcript), talk);
        if self.agent().abilities().has_hooks {
            knowledge.apply(&Pins::load(&self.env.claude_dir, transcript, notices));
        }
        knowledge
    }

    pub(super) fn clock(&self) -> Clock {
        Clock { now: self.env.now, time_zone: self.env.time_zone() }
    }

    pub(super) fn loader(&self) -> Loader<'_> {
        Loader { tokenizer: self.options.tokenizer, claude_dir: Some(&self.env.claude_dir), ..Loader::new(&self.facts) }
    }
}
