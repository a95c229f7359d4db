//! The files that belong with a transcript: those of its subagents, and that of the session which it continues.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;
use walkdir::WalkDir;

use super::glimpse::Glimpse;
use super::locate::{entries, id_of, is_subagent, sessions_in};
use super::raw::{self, as_str};
use crate::read::{files, json};

/// Where the subagents of some sessions have their transcripts.
pub(crate) struct SubagentFiles {
    /// By the path of their session. Clients 2.0 wrote them beside it, and only their lines name it.
    beside: HashMap<PathBuf, Vec<PathBuf>>,
}

impl SubagentFiles {
    pub(crate) fn of(sessions: &[PathBuf]) -> Self {
        let stores: HashSet<&Path> = sessions.iter().filter_map(|session| session.parent()).collect();
        let mut beside: HashMap<PathBuf, Vec<PathBuf>> = HashMap::default();
        for file in stores.into_iter().flat_map(entries).filter(|path| is_subagent(path)) {
            if let Some(id) = session_id(&file) {
                beside.entry(file.with_file_name(id + ".jsonl")).or_default().push(file);
            }
        }
        Self { beside }
    }

    /// The transcripts of one of the sessions' subagents, a workflow's among them, sorted.
    pub(crate) fn files(&self, session: &Path) -> Vec<PathBuf> {
        let below = WalkDir::new(session.with_extension("").join("subagents")).into_iter().flatten();
        let mut files: Vec<PathBuf> = below.map(|entry| entry.into_path()).filter(|path| is_subagent(path)).collect();
        files.extend(self.beside.get(session).into_iter().flatten().cloned());
        files.sort();
        files
    }
}

fn session_id(subagent: &Path) -> Option<String> {
    let first_line = BufReader::new(files::open(subagent).ok()?).lines().next()?.ok()?;
    let record: raw::Line = serde_json::from_str(first_line.trim_start_matches('\u{feff}')).ok()?;
    Some(as_str(&record.session_id).to_owned())
}

/// What the client notes of a subagent, in a file beside its transcript.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct AgentDetails {
    /// Its caller's transcript lacks this when a workflow or a skill started it.
    pub(crate) agent_type: Option<String>,
    pub(crate) description: Option<String>,
    model: Option<IgnoredAny>,
    model_not_named: bool,
}

impl AgentDetails {
    pub(crate) fn of(subagent: &Path) -> Self {
        let text = files::read_text(&subagent.with_extension("meta.json")).unwrap_or_default();
        json::parse(&text).unwrap_or_default()
    }

    /// Whether the call that started it chose its model.
    pub(crate) fn has_chosen_model(&self) -> bool {
        self.model.is_some() && !self.model_not_named
    }

    /// Whether nothing named its model, so that a variable did.
    pub(crate) fn has_default_model(&self) -> bool {
        self.model_not_named
    }
}

/// Whether this is the transcript of the agent with this id, or of an agent in the workflow with it.
pub(crate) fn is_of_agent(file: &Path, id: &str) -> bool {
    id_of(file).strip_prefix("agent-") == Some(id) || file.parent().is_some_and(|folder| folder.ends_with(id))
}

/// The sessions beside this one that started no later, the latest to start first.
pub(crate) fn elders(session: &Path, start: &Glimpse) -> Vec<(PathBuf, Glimpse)> {
    let others = sessions_in(session.parent().unwrap_or(session)).into_iter().filter(|path| path != session);
    let mut elders: Vec<_> = others.filter_map(|path| Glimpse::of_start(&path).ok().map(|own| (path, own))).collect();
    // Two forks of one session start alike, and neither is the other's parent.
    elders.retain(|(_, own)| own.started <= start.started && own.link != start.link);
    elders.sort_by_key(|(_, own)| std::cmp::Reverse(own.started));
    elders
}

/// The one of them that holds the record with this id, and its line there.
pub(crate) fn holder<'a>(elders: &'a [(PathBuf, Glimpse)], link: &str) -> Option<(&'a Path, usize)> {
    elders.iter().find_map(|(path, _)| Some((path.as_path(), super::line_of_record(path, link)?)))
}
