//! What belongs with a transcript: its subagents, the sessions that it goes on from, and the client's own requests.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use super::glimpse::Glimpse;
use super::locate::id_of;
use crate::model::{Agent, Usage};

/// Ends a loop of damaged files that continue each other.
pub(crate) const MOST_FOREBEARS: usize = 8;

/// An earlier session, as far as a later one goes on from it.
pub(crate) struct Forebear {
    pub(crate) path: PathBuf,
    pub(crate) last_line: usize,
}

/// A request that the client made for itself.
pub(crate) struct OwnRequest {
    pub(crate) time: Option<Timestamp>,
    pub(crate) model: String,
    pub(crate) usage: Usage,
    /// Whether it wrote the summary of a compaction.
    pub(crate) is_summary: bool,
}

/// What the client notes of a subagent.
#[derive(Debug, Default)]
pub(crate) struct AgentDetails {
    /// Its caller's transcript lacks this when a workflow or a skill started it.
    pub(crate) agent_type: Option<String>,
    pub(crate) description: Option<String>,
    /// Whether the call that started it chose its model.
    pub(crate) has_chosen_model: bool,
    /// Whether nothing named its model, so that a variable did.
    pub(crate) has_default_model: bool,
}

/// The transcripts of some sessions' subagents, by the path of their session.
pub(crate) struct SubagentFiles(HashMap<PathBuf, Vec<PathBuf>>);

impl SubagentFiles {
    pub(crate) fn of(sessions: &[PathBuf]) -> Self {
        let of_agent = |agent: Agent| {
            let own: Vec<&Path> =
                sessions.iter().map(PathBuf::as_path).filter(|path| Agent::of(path) == agent).collect();
            agent.subagent_files(&own)
        };
        Self(Agent::ALL.into_iter().flat_map(of_agent).collect())
    }

    pub(crate) fn files(&self, session: &Path) -> &[PathBuf] {
        self.0.get(session).map_or(&[], Vec::as_slice)
    }

    /// Leaves out the subagents that are among the sessions too, which are sorted.
    pub(crate) fn apart_from(mut self, sessions: &[PathBuf]) -> Self {
        self.0.values_mut().for_each(|files| files.retain(|file| sessions.binary_search(file).is_err()));
        self
    }

    /// Leaves out the sessions that are subagents of another.
    pub(crate) fn keep_leads(&self, sessions: &mut Vec<PathBuf>) {
        let subagents: foldhash::HashSet<&PathBuf> = self.0.values().flatten().collect();
        sessions.retain(|session| !subagents.contains(session));
    }
}

/// Says whether this is the transcript of the agent with this id, or of an agent in the workflow with it.
pub(crate) fn is_of_agent(file: &Path, id: &str) -> bool {
    id_of(file).trim_start_matches("agent-") == id || file.parent().is_some_and(|folder| folder.ends_with(id))
}

/// Gives the one of these sessions that holds the record with this id, and its line there.
pub(crate) fn holder<'a>(agent: Agent, elders: &'a [(PathBuf, Glimpse)], link: &str) -> Option<(&'a Path, usize)> {
    elders.iter().find_map(|(path, _)| Some((path.as_path(), agent.line_of_record(path, link)?)))
}
