//! The files that belong with a transcript: those of its subagents, and that of the session which it continues.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;
use walkdir::WalkDir;

use super::locate::is_subagent;
use super::raw::{self, as_str};
use crate::agents::family::AgentDetails;
use crate::agents::glimpse::Glimpse;
use crate::agents::locate::sessions_in;
use crate::read::{files, json};

/// Gives the transcripts of each session's subagents, a workflow's among them.
pub(super) fn subagent_files(sessions: &[&Path]) -> HashMap<PathBuf, Vec<PathBuf>> {
    let stores: HashSet<&Path> = sessions.iter().filter_map(|session| session.parent()).collect();
    // Clients 2.0 wrote them beside their session, and only their lines name it.
    let mut beside: HashMap<PathBuf, Vec<PathBuf>> = HashMap::default();
    for file in stores.into_iter().flat_map(files::entries).filter(|path| is_subagent(path)) {
        if let Some(id) = session_id(&file) {
            beside.entry(file.with_file_name(id + ".jsonl")).or_default().push(file);
        }
    }
    let of_session = |session: &&Path| {
        let below = WalkDir::new(session.with_extension("").join("subagents")).into_iter().flatten();
        let mut files: Vec<PathBuf> = below.map(|entry| entry.into_path()).filter(|path| is_subagent(path)).collect();
        files.extend(beside.get(*session).into_iter().flatten().cloned());
        files.sort();
        (session.to_path_buf(), files)
    };
    sessions.iter().map(of_session).collect()
}

fn session_id(subagent: &Path) -> Option<String> {
    let first_line = BufReader::new(files::open(subagent).ok()?).lines().next()?.ok()?;
    let record: raw::RawLine = serde_json::from_str(first_line.trim_start_matches('\u{feff}')).ok()?;
    Some(as_str(&record.session_id).to_owned())
}

/// Reads what the client notes of a subagent, in a file beside its transcript.
pub(super) fn details(subagent: &Path) -> AgentDetails {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Meta {
        agent_type: Option<String>,
        description: Option<String>,
        model: Option<IgnoredAny>,
        model_not_named: bool,
    }
    let text = files::read_text(&subagent.with_extension("meta.json")).unwrap_or_default();
    let Meta { agent_type, description, model, model_not_named } = json::parse(&text).unwrap_or_default();
    AgentDetails {
        agent_type,
        description,
        has_chosen_model: model.is_some() && !model_not_named,
        has_default_model: model_not_named,
    }
}

/// The sessions beside this one that started no later, the latest to start first.
pub(super) fn elders(session: &Path, start: &Glimpse) -> Vec<(PathBuf, Glimpse)> {
    let others = sessions_in(session.parent().unwrap_or(session)).into_iter().filter(|path| path != session);
    let mut elders: Vec<_> = others.filter_map(|path| Glimpse::of_start(&path).ok().map(|own| (path, own))).collect();
    // Two forks of one session start alike, and neither is the other's parent.
    elders.retain(|(_, own)| own.started <= start.started && own.link != start.link);
    elders.sort_by_key(|(_, own)| std::cmp::Reverse(own.started));
    elders
}
