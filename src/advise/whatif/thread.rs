//! A conversation that can be replayed: a session's own, or that of one of its subagents.

use crate::agents::family::AgentDetails;
use crate::model::Tokens;
use crate::profile::cache::{Rebuild, rebuilt_calls};
use crate::read::settings::Settings;
use crate::timeline::startup::LoadedPart;
use crate::timeline::{Call, Costs, Subagent, history};

#[derive(Clone, Copy)]
pub(crate) struct Thread<'a> {
    pub(crate) timeline: &'a Costs,
    pub(crate) role: ThreadRole<'a>,
    /// The folder that its session was started in.
    pub(crate) project: &'a str,
    /// Today's settings for that project.
    pub(crate) settings: &'a Settings,
    /// What a compaction cannot remove.
    pub(crate) startup: Tokens,
    /// For each call, whether it is billed here. `None` when all are.
    pub(crate) counts: Option<&'a [bool]>,
    /// Threads that share a call or a session have the same number, counted from 0.
    pub(crate) family: usize,
    /// False in Cowork, which is billed with the rest but reads none of the settings.
    pub(crate) takes_changes: bool,
    /// The instruction files on disk, for a transcript that records none.
    pub(crate) files_today: &'a [LoadedPart],
}

#[derive(Clone, Copy)]
pub(crate) enum ThreadRole<'a> {
    Main { subagents: &'a [Subagent<Costs>] },
    Subagent { details: &'a AgentDetails, has_session_model: bool },
}

impl<'a> Thread<'a> {
    /// Whether this call is billed here. What comes after the last call counts with it.
    pub(crate) fn counts(&self, call: usize) -> bool {
        self.counts.is_none_or(|counts| counts[call.min(counts.len() - 1)])
    }

    pub(crate) fn counted_calls(self) -> impl Iterator<Item = &'a Call> {
        self.timeline.calls_where(self.counts)
    }

    /// The calls that wrote their context to the cache again.
    pub(crate) fn rebuilds(&self) -> impl Iterator<Item = Rebuild> {
        rebuilt_calls(self.timeline).filter(|rebuild| self.counts(rebuild.call))
    }

    pub(crate) fn is_main(&self) -> bool {
        matches!(self.role, ThreadRole::Main { .. })
    }

    /// A session's thread, followed by those of its subagents.
    pub(super) fn with_subagents(self) -> impl Iterator<Item = Self> {
        let subagents = if let ThreadRole::Main { subagents } = self.role { subagents } else { &[] };
        [self].into_iter().chain(subagents.iter().map(move |agent| self.of_subagent(agent)))
    }

    fn of_subagent(self, agent: &'a Subagent<Costs>) -> Self {
        let (timeline, details) = (&agent.timeline, &agent.details);
        let model = timeline.model_of(&timeline.calls[0]);
        let has_session_model = self.timeline.models().any(|(own, _)| own.id == model.id);
        Self {
            timeline,
            role: ThreadRole::Subagent { details, has_session_model },
            startup: history::startup(timeline, Some(self.startup)),
            counts: Some(&agent.counts),
            files_today: if self.only_looks(details) { &[] } else { self.files_today },
            ..self
        }
    }

    fn only_looks(&self, subagent: &AgentDetails) -> bool {
        self.timeline.agent.abilities().subagents.only_looks(subagent.agent_type.as_deref())
    }

    /// Whether it would run another model if its session did.
    pub(super) fn follows_session_model(&self) -> bool {
        match self.role {
            ThreadRole::Main { .. } => true,
            ThreadRole::Subagent { details, has_session_model } => has_session_model && !details.has_chosen_model,
        }
    }

    /// Whether `CLAUDE_CODE_SUBAGENT_MODEL` chooses its model, as it does where nothing names one.
    pub(super) fn follows_subagent_model(&self) -> bool {
        let ThreadRole::Subagent { details, .. } = self.role else { return false };
        let names_none = details.has_default_model || self.follows_session_model();
        names_none && !self.only_looks(details)
    }
}
