//! Plugins, and where their parts lie.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Load;
use crate::read::json::{members, one_or_many};

#[derive(Clone, Debug)]
pub(crate) struct Plugin {
    /// `kit@market`, as `enabledPlugins` has it.
    pub(crate) id: String,
    /// The prefix of its skills, commands and agents.
    pub(crate) name: String,
    pub(crate) load: Load,
    /// `None` unless it loads.
    pub(crate) folder: Option<PathBuf>,
    /// Its entry in the marketplace, if it has no manifest of its own.
    pub(crate) manifest: Value,
    pub(crate) entry: Value,
    pub(crate) skills: Vec<PathBuf>,
    pub(crate) commands: Vec<PathBuf>,
    pub(crate) agents: Vec<PathBuf>,
}

impl Plugin {
    /// The keys of its manifest and of its entry in the marketplace, with their values.
    pub(crate) fn keys(&self) -> impl Iterator<Item = (&str, &Value)> {
        members(&self.manifest).chain(members(&self.entry)).map(|(key, value)| (key.as_str(), value))
    }

    /// The names of the plugins that it needs, from whichever marketplace.
    pub(crate) fn dependencies(&self) -> impl Iterator<Item = &str> {
        let entries = self.keys().filter(|(key, _)| *key == "dependencies").flat_map(|(_, list)| one_or_many(list));
        entries.filter_map(|entry| entry.as_str().or(entry["name"].as_str())).map(without_market)
    }

    /// Whether its manifest or its marketplace calls it this.
    pub(crate) fn goes_by(&self, name: &str) -> bool {
        self.name == name || without_market(&self.id) == name
    }

    /// Whether skills, commands or agents are read from this very file or folder.
    pub(crate) fn lists_from(&self, path: &Path) -> bool {
        [&self.skills, &self.commands, &self.agents].into_iter().flatten().any(|own| own == path)
    }
}

pub(crate) fn without_market(id: &str) -> &str {
    id.split_once('@').map_or(id, |(name, _)| name)
}
