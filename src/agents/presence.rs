//! Which agents a user has, and where ctxplan keeps its own files among theirs.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::lines;
use crate::model::{Agent, Environment};
use crate::read::files;

const SNIFFED_BYTES: u64 = 512;

impl Agent {
    /// Tells who wrote a transcript by its name, or else by its first bytes.
    pub(crate) fn of(transcript: &Path) -> Self {
        let name = transcript.file_name().unwrap_or_default().to_string_lossy();
        let by_content = || {
            let mut start = Vec::new();
            lines::decoded(lines::open(transcript).ok()?).take(SNIFFED_BYTES).read_to_end(&mut start).ok()?;
            Self::ALL.into_iter().find(|agent| agent.has_written(&start))
        };
        let by_name = Self::ALL.into_iter().find(|agent| agent.id_in_name(&name).is_some());
        by_name.or_else(by_content).unwrap_or_default()
    }
}

/// Gives the agents that have sessions, or else those that have a folder. `--claude-dir` leaves out the agents whose
/// folder was not named too.
pub(crate) fn in_use(env: &Environment) -> Vec<Agent> {
    let those = |has_it: &dyn Fn(Agent) -> bool| {
        Some(Vec::from_iter(Agent::ALL.into_iter().filter(|agent| has_it(*agent)))).filter(|found| !found.is_empty())
    };
    let has_folder = |agent: Agent| agent.folder(env).exists();
    let found = match env.named_agent {
        Some(agent) => Some(vec![agent]),
        None if !env.named_stores.is_empty() => {
            those(&|agent| agent == Agent::default() || (agent.is_folder_named(env) && has_folder(agent)))
        }
        // Looking for sessions takes longer, and changes nothing for a user of the first agent alone.
        None if !Agent::ALL[1..].iter().copied().any(has_folder) => None,
        None => {
            those(&|agent| agent.session_roots(env).iter().any(|root| root.exists())).or_else(|| those(&has_folder))
        }
    };
    found.unwrap_or_else(|| vec![Agent::default()])
}

/// Gives the first agent that has a folder, with or without sessions in it.
pub(crate) fn first_installed(env: &Environment) -> Agent {
    let is_installed = |agent: &Agent| agent.is_folder_named(env) || agent.folder(env).exists();
    Agent::ALL.into_iter().find(is_installed).unwrap_or_default()
}

/// Gives the agent's folder that has this file or folder of ctxplan's, or else the one that would get it.
pub(crate) fn home_of(env: &Environment, name: impl AsRef<Path>) -> PathBuf {
    let candidates = Agent::ALL.into_iter().filter(|agent| env.named_stores.is_empty() || *agent == Agent::default());
    let folders: Vec<PathBuf> = candidates.map(|agent| agent.folder(env)).collect();
    let holder = folders.iter().find(|folder| folder.join(&name).exists());
    holder.or_else(|| folders.iter().find(|folder| folder.exists())).unwrap_or(&folders[0]).clone()
}

/// Gives the agent's folder in which the undo journal is kept. One journal serves all agents.
pub(crate) fn journal_home(env: &Environment) -> PathBuf {
    home_of(env, files::own_folder(Path::new("")).join("journal"))
}
