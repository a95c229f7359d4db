//! The process's surroundings, captured once so that later stages stay pure.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Agent;

#[derive(Clone, Debug)]
pub(crate) struct Environment {
    pub(crate) home: PathBuf,
    /// Claude Code's folder, absolute.
    pub(crate) claude_dir: PathBuf,
    /// Each `--claude-dir`, absolute. The first is that folder.
    pub(crate) named_stores: Vec<PathBuf>,
    /// The value of `--agent`.
    pub(crate) named_agent: Option<Agent>,
    /// The agents whose sessions are looked for. The first is meant where only one can be.
    pub(crate) agents: Vec<Agent>,
    pub(crate) cwd: PathBuf,
    pub(crate) variables: BTreeMap<String, String>,
    pub(crate) now: Timestamp,
}

impl Environment {
    /// A variable that is set and not empty.
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The folder that holds a folder of transcripts for each project.
    pub(crate) fn projects_dir(&self) -> PathBuf {
        self.claude_dir.join("projects")
    }

    /// Looked up on demand, since it reads the zone database.
    pub(crate) fn time_zone(&self) -> TimeZone {
        TimeZone::system()
    }
}
