//! Many sessions, read for their bill and for changes to be tried on them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rayon::prelude::*;

use super::selection::Chosen;
use super::{CachingLoader, Selection, read_each, set_up};
use crate::advise::whatif::{Bench, Premise, Thread, ThreadRole};
use crate::advise::{AdviceInputs, Projects, SetUp};
use crate::agents::family::SubagentFiles;
use crate::agents::projects::project_of;
use crate::cli::context::Context;
use crate::model::sharing::share;
use crate::model::text::{FilePath, Name, shell_word};
use crate::model::{Agent, Message, Notice, Notices, Result};
use crate::profile::bill::own_text;
use crate::profile::gaps::{self, Billed};
use crate::profile::ledger::{Account, Ledger};
use crate::read::project::ProjectFolder;
use crate::read::settings::{Scope, Settings};
use crate::timeline::catalogue::Catalogue;
use crate::timeline::contents::Topics;
use crate::timeline::history::{History, ReadSession};
use crate::timeline::limits::Limits;
use crate::timeline::startup::LoadedPart;
use crate::timeline::{Costs, Subagent};

/// The store and the project of a session.
type StoreAndProject = (PathBuf, String);

fn origin(timeline: &Costs) -> StoreAndProject {
    (timeline.store().to_owned(), timeline.project.clone())
}

pub(crate) struct SessionSet<'a> {
    context: &'a Context,
    history: History<Costs>,
    settings: HashMap<StoreAndProject, Arc<Settings>>,
    /// These three are by the folder that a session started in.
    main_folders: HashMap<String, String>,
    windows_written: HashMap<String, Timestamp>,
    files_today: HashMap<String, Vec<LoadedPart>>,
    used: Catalogue,
    set_up: OnceLock<SetUp>,
    arguments: Vec<Message>,
    as_typed: Vec<Message>,
    is_every_project: bool,
    is_last_30_days: bool,
}

impl<'a> SessionSet<'a> {
    /// Gives one for each agent whose sessions have made a call, and fails when none has.
    pub(crate) fn each(context: &'a Context, chosen: Chosen, notices: &mut Notices) -> Result<Vec<Self>> {
        let (mut studies, mut first_error) = (Vec::new(), None);
        for (agent, own) in chosen.by_agent(context.options.agent) {
            match Self::of(context.of(agent)?, own, notices) {
                Ok(study) => studies.push(study),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        first_error.filter(|_| studies.is_empty()).map_or(Ok(studies), Err)
    }

    /// Takes the sessions of one agent: the wanted one if it has any, or else the first.
    pub(crate) fn one(
        context: &'a Context,
        chosen: Chosen,
        wanted: Option<Agent>,
        notices: &mut Notices,
    ) -> Result<Self> {
        let mut all = chosen.by_agent(context.options.agent);
        let (agent, own) = all.remove(all.iter().position(|(agent, _)| Some(*agent) == wanted).unwrap_or(0));
        for (other, _) in all {
            let message = message!(
                "these are the sessions of {}; --agent {} takes those of {}",
                agent.name(),
                other.terms().key,
                other.name()
            );
            notices.push(Notice::new("other-agent", message));
        }
        Self::of(context.of(agent)?, own, notices)
    }

    /// The sessions are those of the context's agent. It fails when none has made a call.
    fn of(context: &'a Context, chosen: Chosen, notices: &mut Notices) -> Result<Self> {
        let Chosen { mut files, period, arguments, as_typed, is_every_project, is_last_30_days } = chosen;
        let (loader, subagents) = (CachingLoader::new(context), SubagentFiles::of(&files));
        subagents.keep_leads(&mut files);
        // Sessions name much the same tools, files and commands, so those are kept once for all.
        let shared = Mutex::new((Catalogue::default(), Topics::default()));
        let mut found = read_each(&files, notices, |path, notices| {
            let mut timeline: Costs = loader.load(path, notices)?;
            let load = |file: &Path, notices: &mut Notices| loader.load::<Costs>(file, notices);
            let mut agents = Subagent::all(&timeline, subagents.files(path), load, notices);
            let (used, topics) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            for own in agents.iter_mut().map(|agent| &mut agent.timeline).chain([&mut timeline]) {
                used.include(&own.catalogue);
                own.catalogue.forget_listings();
                own.contents.share_topics(topics);
            }
            Ok((timeline, agents))
        })?;
        loader.finish();
        let (used, _) = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
        // A period takes no session whose calls have no date.
        found.retain(|(timeline, _)| !timeline.calls.is_empty() && timeline.ended() >= period.since);
        ensure!(!found.is_empty(), "no session has made an API call yet, so there is nothing to add up or replay");
        let mut settings: HashMap<StoreAndProject, Arc<Settings>> = HashMap::default();
        // Projects with equal settings share them, so that what follows from them is worked out once.
        let mut distinct = HashSet::default();
        let with_limits = found.into_iter().map(|(timeline, subagents)| {
            let own = settings.entry(origin(&timeline)).or_insert_with(|| {
                let mut own = Arc::new(context.settings_of(&timeline, notices));
                share(&mut own, &mut distinct);
                own
            });
            let limits = Limits::recorded(&timeline.evidence, &context.facts, own);
            ReadSession { timeline, limits, subagents }
        });
        let history = History::new(with_limits.collect(), period);
        gaps::tell(&Billed::all(&history.sessions), notices);
        let written = settings
            .iter()
            .filter_map(|((_, project), own)| Some((project.clone(), window_written(context.agent(), own)?)));
        Ok(Self {
            windows_written: written.collect(),
            main_folders: settings.keys().map(|(_, start)| (start.clone(), project_of(start, &context.env))).collect(),
            files_today: HashMap::default(),
            used,
            set_up: OnceLock::new(),
            context,
            history,
            settings,
            arguments,
            as_typed,
            is_every_project,
            is_last_30_days,
        })
    }

    /// The sessions that `review` would take. Where none of them ran the session's model, the session stands alone.
    pub(crate) fn around(context: &'a Context, session: &Path, model: &str, selection: &Selection) -> Result<Self> {
        // What the bills of other sessions lack would be taken for this one's.
        let unheeded = &mut Notices::default();
        let mut at = |roots: &[PathBuf]| Self::of(context, selection.recent(&context.env, roots, unheeded)?, unheeded);
        let recent = at(&[]).ok().filter(|study| context.options.model.is_some() || study.has_run(model));
        recent.map_or_else(|| at(&[session.to_owned()]), Ok)
    }

    fn has_run(&self, model: &str) -> bool {
        self.history.sessions.iter().any(|session| {
            let is_its_call = |call| session.timeline.model_of(call).id == model;
            session.limits.model.id == model || session.counted_calls().any(is_its_call)
        })
    }

    /// Lets each project's files stand in where a transcript records none. `moved_to` is where all of them are now.
    pub(crate) fn look_at_files(&mut self, moved_to: Option<&PathBuf>) {
        let timelines = self.history.sessions.iter().map(|session| &session.timeline);
        for timeline in timelines.filter(|timeline| !timeline.startup.has_files) {
            let disk = ProjectFolder::new(&timeline.project, moved_to.cloned(), &self.context.env.claude_dir);
            self.files_today
                .entry(timeline.project.clone())
                .or_insert_with(|| self.context.files_today(timeline, &disk));
        }
    }

    /// Gives the bill of all these sessions together. There is at least one study.
    pub(crate) fn ledger<'b>(studies: &'b [Self]) -> Ledger<'b> {
        let accounts = studies.iter().flat_map(Self::accounts).collect();
        Ledger::new(accounts, &studies[0].used, &studies[0].context.facts, studies[0].context.clock())
    }

    fn accounts(&self) -> Vec<Account<'_>> {
        let accounts = self.history.sessions.par_iter().map(|session| Account {
            session,
            project: &self.main_folders[&session.timeline.project],
            own_text: own_text(&session.timeline, &self.settings[&origin(&session.timeline)], &self.context.facts),
        });
        accounts.collect()
    }

    pub(crate) fn context(&self) -> &'a Context {
        self.context
    }

    pub(crate) fn inputs(&self) -> AdviceInputs<'_> {
        let threads = self.history.sessions.iter().map(|session| {
            let timeline = &session.timeline;
            let files_today = self.files_today.get(&timeline.project).filter(|_| !timeline.startup.has_files);
            Thread {
                timeline,
                role: ThreadRole::Main { subagents: &session.subagents },
                project: &timeline.project,
                settings: &self.settings[&origin(timeline)],
                startup: session.startup,
                counts: Some(&session.counts),
                family: session.family,
                takes_changes: timeline.takes_settings(),
                files_today: files_today.map_or(&[], Vec::as_slice),
            }
        });
        let premise = self.context.premise();
        AdviceInputs {
            history: &self.history,
            selection: [premise.arguments(), self.arguments.clone()].concat(),
            as_typed: [self.retyped_options(&premise), self.as_typed.clone()].concat(),
            scope: if self.is_every_project { Scope::User } else { Scope::Local },
            projects: self,
            bench: Bench::new(threads.collect(), premise, &self.context.facts),
            used: &self.used,
            windows_written: &self.windows_written,
            is_last_30_days: self.is_last_30_days,
            clock: self.context.clock(),
        }
    }

    fn retyped_options(&self, premise: &Premise) -> Vec<Message> {
        let store = self
            .context
            .options
            .claude_dir
            .iter()
            .flat_map(|folder| ["--claude-dir".into(), FilePath::of(folder).into()]);
        let quoted =
            |word: Message| if shell_word(&word) == *word { word } else { Name::new(shell_word(&word)).into() };
        store.chain(premise.arguments()).map(quoted).collect()
    }
}

impl Projects for SessionSet<'_> {
    fn set_up(&self) -> &SetUp {
        self.set_up.get_or_init(|| set_up::read(self.context, &self.history, &self.used))
    }
}

/// When a file that sets a window was last written.
fn window_written(agent: Agent, settings: &Settings) -> Option<Timestamp> {
    let files = settings
        .layers
        .iter()
        .filter(|layer| layer.windows(|_| true).next().or(layer.get(&[agent.abilities().window_key])).is_some());
    let written = files.filter_map(|layer| layer.path.as_ref()?.metadata().ok()?.modified().ok());
    written.max()?.try_into().ok()
}
