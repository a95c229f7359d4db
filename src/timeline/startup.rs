//! The startup load of a session's first call, part by part.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::contents::{Carrier, Contents};
use super::meter::Meter;
use super::opening::{self, Opening};
use crate::model::text::utf16_len;
use crate::model::{Category, StartupSource, Tokens, paths};
use crate::read::project::ProjectFolder;
use crate::read::workspace::mentions::imported_paths;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RecordedStartup {
    /// The whole load, without the first message.
    pub(crate) tokens: Tokens,
    /// The parts whose text the transcript holds.
    pub(crate) parts: Vec<LoadedPart>,
    /// Whether the client recorded its instruction files.
    pub(crate) has_files: bool,
}

impl RecordedStartup {
    /// `meter` is that of the first call's model.
    pub(super) fn of(opening: &Opening, contents: &Contents, meter: &mut Meter) -> Self {
        Self {
            tokens: contents.splits.first().map_or(Tokens::ZERO, |split| split.sum_of(&[Category::Startup])),
            parts: parts(opening.parts(), meter),
            has_files: opening.instructions.is_some(),
        }
    }

    /// A command in a subfolder is listed as `folder:name`, just as a plugin's is.
    pub(super) fn tell_commands_from_plugins(&mut self, project: impl FnOnce() -> ProjectFolder) {
        let project = std::cell::LazyCell::new(project);
        let mut is_folder: HashMap<String, bool> = HashMap::default();
        for part in self.parts.iter_mut().filter(|part| matches!(part.source, StartupSource::Skill(_))) {
            let Some(prefix) = part.plugin() else { continue };
            part.is_own = *is_folder.entry(prefix.to_owned()).or_insert_with(|| project.has_commands_in(prefix));
        }
    }
}

/// A part of the startup load.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LoadedPart {
    pub(crate) source: StartupSource,
    pub(crate) tokens: Tokens,
    /// Its length, which is the same in every vocabulary.
    pub(crate) characters: usize,
    /// The file that imports it, as an index into the parts.
    pub(crate) importer: Option<usize>,
    /// Whether it is known to come from no plugin, whatever its name suggests.
    is_own: bool,
}

impl LoadedPart {
    /// The plugin that brings it, which its name tells.
    pub(crate) fn plugin(&self) -> Option<&str> {
        match &self.source {
            _ if self.is_own => None,
            StartupSource::Skill(name) | StartupSource::Agent(name) => Some(name.split_once(':')?.0),
            StartupSource::Server(name) => Some(name.strip_prefix("plugin_")?.split_once('_')?.0),
            StartupSource::File(_) | StartupSource::Hook(_) => None,
        }
    }

    pub(crate) fn is_of_plugin(&self, plugin: &str) -> bool {
        // A look at the start spares most parts the search.
        let is_other = matches!(&self.source, StartupSource::Skill(name) | StartupSource::Agent(name) if !name.starts_with(plugin));
        !is_other && self.plugin() == Some(plugin)
    }

    /// Whether it is a skill's line without a description.
    pub(crate) fn is_name_only(&self) -> bool {
        matches!(&self.source, StartupSource::Skill(name) if self.characters <= utf16_len(name) + "- \n".len())
    }

    pub(crate) fn carrier(&self) -> Carrier {
        match self.source {
            StartupSource::Hook(_) => Carrier::Hook,
            StartupSource::Skill(_) => Carrier::SkillListing,
            _ => Carrier::Other,
        }
    }
}

pub(crate) fn parts(all: impl Iterator<Item = opening::SentPart>, meter: &mut Meter) -> Vec<LoadedPart> {
    let (mut parts, mut importers) = (Vec::new(), HashMap::default());
    for sent in all {
        let mut importer = None;
        if let StartupSource::File(path) = &sent.source {
            importer = importers.get(&paths::resolve(path, "")).copied();
            let imports = imported_paths(&sent.text).map(|import| paths::resolve(&import, paths::parent(path)));
            importers.extend(imports.map(|import| (import, parts.len())));
        }
        let (tokens, characters) = (meter.text(&sent.text), utf16_len(&sent.text));
        parts.push(LoadedPart { source: sent.source, tokens, characters, importer, is_own: false });
    }
    parts
}
