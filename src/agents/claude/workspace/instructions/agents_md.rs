//! AGENTS.md, which by default loads only where no CLAUDE.md does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::is_home_above;
use super::loader::{InstructionLoader, LoadPlace};
use crate::agents::claude::workspace::scan::Scan;
use crate::read::settings::{Scope, Settings};
use crate::read::workspace::instructions::{Instruction, InstructionKind};
use crate::read::workspace::{Load, SkipCause, Supplier};

pub(super) const OPTION: &str = "instructionFiles";
const PLUGIN_KEYS: [&str; 2] = ["cc-plugin-agents-md@builtin", "agents-md@builtin"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Either,
    Both,
    ClaudeMdOnly,
    ManagedOnly,
}

impl Mode {
    /// A project cannot choose the mode.
    pub(super) fn of(settings: &Settings) -> Self {
        let layers = settings.layers.iter().filter(|layer| !matches!(layer.scope, Scope::Project | Scope::Local));
        let mut values =
            layers.flat_map(|layer| PLUGIN_KEYS.map(|key| layer.get(&["pluginConfigs", key, "options", OPTION])));
        match values.find_map(|value| value?.as_str()) {
            Some("claude-md-and-agents-md") => Self::Both,
            Some("claude-md") => Self::ClaudeMdOnly,
            Some("managed-only") => Self::ManagedOnly,
            _ => Self::Either,
        }
    }

    /// Why AGENTS.md stays out, given the files that were found.
    pub(super) fn hiding_cause(self, found: &[Instruction], cwd: &Path) -> Option<SkipCause> {
        let hides = |file: &&Instruction| match file.kind {
            InstructionKind::ClaudeMd => is_of_project(file),
            InstructionKind::Import => file.load.cause().is_none() && is_claude_md_above(&file.document.path, cwd),
            _ => false,
        };
        match self {
            Self::Both => None,
            Self::Either => found.iter().rfind(hides).map(|file| SkipCause::HiddenBy(file.document.path.clone())),
            Self::ClaudeMdOnly | Self::ManagedOnly => Some(SkipCause::SwitchedOff(OPTION)),
        }
    }
}

/// Whether a file would have loaded by its place, had no import brought it first.
fn is_claude_md_above(path: &Path, cwd: &Path) -> bool {
    let names = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
    cwd.ancestors().any(|folder| names.iter().any(|name| folder.join(name) == path))
}

fn is_of_project(file: &Instruction) -> bool {
    matches!(file.origin, Supplier::Project | Supplier::Local) && file.load.cause().is_none()
}

pub(super) fn append(scan: &Scan, loader: &mut InstructionLoader, folder: &Path, load: Load) {
    let place = LoadPlace { origin: Supplier::Project, base: folder, load };
    loader.file(&folder.join("AGENTS.md"), InstructionKind::AgentsMd, &place);
    if !is_home_above(scan, folder) || scan.env.claude_dir == scan.env.home.join(".claude") {
        loader.file(&folder.join(".claude").join("AGENTS.md"), InstructionKind::AgentsMd, &place);
    }
}

/// Loads the AGENTS.md files of these folders, each with its imports, among the files that were found.
pub(super) fn insert<'a>(scan: &Scan, loader: &mut InstructionLoader, folders: impl Iterator<Item = (&'a Path, Load)>) {
    let is_loaded = |file: &Instruction| is_of_project(file) && file.load.is_startup();
    let others: HashMap<String, PathBuf> = (loader.found.iter().rev().filter(|file| is_loaded(file)))
        .map(|file| (file.sent.clone(), file.document.path.clone()))
        .collect();
    let first = loader.found.len();
    loader.with_unsent_files_free(|loader| folders.for_each(|(folder, load)| append(scan, loader, folder, load)));
    let mut added = loader.found.split_off(first);
    for file in added.iter_mut().filter(|file| file.load.is_startup()) {
        if let Some(twin) = others.get(&file.sent) {
            file.load = Load::Never(SkipCause::SameText(twin.clone()));
        }
    }
    for chain in added.chunk_by(|_, next| next.importer.is_some()) {
        let (own, mut start) = (folder_of(&chain[0].document.path), Path::new(""));
        let place = loader.found.iter().position(|file| {
            start = if file.importer.is_none() { folder_of(&file.document.path) } else { start };
            is_loaded(file) && start != own && start.starts_with(own)
        });
        let place = place.unwrap_or(loader.found.len());
        loader.found.splice(place..place, chain.iter().cloned());
    }
}

/// An AGENTS.md goes before the first file of a deeper folder. For that, a file's folder ends at its last `.claude`.
fn folder_of(path: &Path) -> &Path {
    path.ancestors().find(|folder| folder.ends_with(".claude")).unwrap_or(path).parent().unwrap_or(path)
}
