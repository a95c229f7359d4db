//! Many sessions, read for their bill and for changes to be tried on them.

use std::path::PathBuf;
use std::sync::Mutex;

use foldhash::HashMap;

use super::read_each;
use crate::advise::review::Inputs;
use crate::advise::whatif::{Bench, Subject};
use crate::cli::context::Context;
use crate::model::time::Interval;
use crate::model::{Message, Notices, Result};
use crate::profile::gaps::{self, Billed};
use crate::profile::spend::Spend;
use crate::read::claude::family::SubagentFiles;
use crate::read::project::ProjectFolder;
use crate::read::settings::Settings;
use crate::timeline::Costs;
use crate::timeline::catalogue::Catalogue;
use crate::timeline::history::{Found, History};
use crate::timeline::startup::Part;

pub(crate) struct Study<'a> {
    context: &'a Context,
    pub(crate) history: History<Costs>,
    /// These two are by project.
    settings: HashMap<String, Settings>,
    files_today: HashMap<String, Vec<Part>>,
    used: Catalogue,
}

impl<'a> Study<'a> {
    /// Fails when no session has made a call.
    pub(crate) fn of(context: &'a Context, files: &[PathBuf], period: Interval, notices: &mut Notices) -> Result<Self> {
        let (loader, subagents) = (context.loader(), SubagentFiles::of(files));
        let used = Mutex::new(Catalogue::default());
        let mut found = read_each(files, notices, |path, notices| {
            let mut timeline: Costs = loader.load(path, notices)?;
            let mut agents = loader.subagents::<Costs>(&timeline, &subagents.files(path), notices);
            let mut used = used.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            for own in agents.iter_mut().map(|agent| &mut agent.timeline).chain([&mut timeline]) {
                used.include(&own.catalogue);
                own.catalogue.forget_listings();
            }
            Ok((timeline, agents))
        })?;
        found.retain(|(timeline, _)| !timeline.calls.is_empty());
        ensure!(!found.is_empty(), "no session has made an API call yet, so there is nothing to replay");
        let mut settings = HashMap::default();
        let with_limits = found.into_iter().map(|(timeline, subagents)| {
            let own =
                settings.entry(timeline.project.clone()).or_insert_with(|| context.settings_of(&timeline, notices));
            let limits = context.recorded_limits(&timeline, own);
            Found { timeline, limits, subagents }
        });
        let history = History::new(with_limits.collect(), period);
        gaps::tell(&Billed::all(&history.sessions), notices);
        let used = used.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        Ok(Self { context, history, settings, files_today: HashMap::default(), used })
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

    pub(crate) fn bench(&self) -> Bench<'_> {
        let subjects = self.history.sessions.iter().map(|session| Subject {
            timeline: &session.timeline,
            limits: &session.limits,
            settings: &self.settings[&session.timeline.project],
            startup: session.startup,
            is_own: Some(&session.counts),
            subagents: Spend::of_subagents(&session.timeline, &session.subagents),
            files_today: self.files_today.get(&session.timeline.project).map_or(&[], Vec::as_slice),
        });
        Bench::new(subjects.collect(), &self.context.facts)
    }

    pub(crate) fn inputs<'b>(&'b self, bench: &'b Bench<'b>, selection: Vec<Message>) -> Inputs<'b> {
        let time_zone = self.context.env.time_zone();
        Inputs { history: &self.history, bench, used: &self.used, selection, time_zone }
    }
}
