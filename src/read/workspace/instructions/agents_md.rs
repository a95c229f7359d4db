//! AGENTS.md, which by default loads only where no CLAUDE.md does.

use std::path::Path;

use super::loader::{Loader, Place};
use super::{Instruction, Kind, is_home_above};
use crate::read::settings::{Scope, Settings};
use crate::read::workspace::scan::Scan;
use crate::read::workspace::{Cause, Load, Origin};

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
    pub(super) fn hiding_cause(self, found: &[Instruction], cwd: &Path) -> Option<Cause> {
        let hides = |file: &&Instruction| match file.kind {
            Kind::ClaudeMd => is_of_project(file),
            Kind::Import => file.load.cause().is_none() && is_claude_md_above(&file.document.path, cwd),
            _ => false,
        };
        match self {
            Self::Both => None,
            Self::Either => found.iter().rfind(hides).map(|file| Cause::HiddenBy(file.document.path.clone())),
            Self::ClaudeMdOnly | Self::ManagedOnly => Some(Cause::SwitchedOff(OPTION)),
        }
    }
}

/// Whether a file would have loaded by its place, had no import brought it first.
fn is_claude_md_above(path: &Path, cwd: &Path) -> bool {
    let names = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
    cwd.ancestors().any(|folder| names.iter().any(|name| folder.join(name) == path))
}

fn is_of_project(file: &Instruction) -> bool {
    matches!(file.origin, Origin::Project | Origin::Local) && file.load.cause().is_none()
}

pub(super) fn append(scan: &Scan, loader: &mut Loader, folder: &Path, load: Load) {
    let place = Place { origin: Origin::Project, base: folder, load };
    loader.file(&folder.join("AGENTS.md"), Kind::AgentsMd, &place);
    if !is_home_above(scan, folder) || scan.env.claude_dir == scan.env.home.join(".claude") {
        loader.file(&folder.join(".claude").join("AGENTS.md"), Kind::AgentsMd, &place);
    }
}

/// Puts a folder's AGENTS.md files before the first file of a deeper folder, or else last.
pub(super) fn insert(scan: &Scan, loader: &mut Loader, folder: &Path, load: Load) {
    let first = loader.found.len();
    append(scan, loader, folder, load);
    let mut added = loader.found.split_off(first);
    let is_loaded = |file: &&Instruction| is_of_project(file) && file.load.is_startup();
    for file in added.iter_mut().filter(|file| file.load.is_startup()) {
        let mut others = loader.found.iter().filter(is_loaded).filter(|other| other.kind != Kind::AgentsMd);
        if let Some(twin) = others.find(|other| other.sent == file.sent) {
            file.load = Load::Never(Cause::SameText(twin.document.path.clone()));
        }
    }
    let is_deeper = |base: &Path| base != folder && base.starts_with(folder);
    let place = loader.found.iter().position(|file| is_loaded(&file) && is_deeper(&file.base)).unwrap_or(first);
    loader.found.splice(place..place, added);
}
