//! The folders that hold transcripts: Claude Code's own, those of other accounts, and Cowork's.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::model::Environment;
use crate::read::files::entries;

const PROJECTS: &str = "projects";
const COWORK: &str = "local-agent-mode-sessions";
/// A task's own `.claude` lies below its organisation, its account and perhaps an agent.
const COWORK_DEPTH: usize = 5;

/// The folders of projects in the stores that `--claude-dir` names, or else in the usual one and in Cowork's.
pub(crate) fn roots(env: &Environment) -> Vec<PathBuf> {
    if !env.named_stores.is_empty() {
        return env.named_stores.iter().map(|store| store.join(PROJECTS)).collect();
    }
    let of_tasks = cowork_folders(env).into_iter().flat_map(|folder| WalkDir::new(folder).max_depth(COWORK_DEPTH));
    let of_tasks =
        of_tasks.flatten().filter(|entry| entry.file_name() == ".claude").map(|entry| entry.path().join(PROJECTS));
    let mut roots: Vec<PathBuf> =
        [env.projects_dir()].into_iter().chain(of_tasks).filter(|root| root.exists()).collect();
    roots.sort();
    if roots.is_empty() { vec![env.projects_dir()] } else { roots }
}

fn cowork_folders(env: &Environment) -> Vec<PathBuf> {
    let folder = |variable, usual| env.variable(variable).map_or_else(|| env.home.join(usual), PathBuf::from);
    let is_claudes =
        |package: &PathBuf| package.file_name().is_some_and(|name| name.to_string_lossy().starts_with("Claude_"));
    let packages = entries(&folder("LOCALAPPDATA", "AppData/Local").join("Packages")).filter(is_claudes);
    let usual = [
        env.home.join("Library/Application Support"),
        folder("APPDATA", "AppData/Roaming"),
        folder("XDG_CONFIG_HOME", ".config"),
    ];
    let all = usual.into_iter().chain(packages.map(|package| package.join("LocalCache/Roaming")));
    all.map(|folder| folder.join("Claude").join(COWORK)).collect()
}

/// The store that holds a session's transcript, or else its folder.
pub(crate) fn store_of(transcript: &Path) -> &Path {
    let folder = transcript.parent().unwrap_or(transcript);
    let of_claude_code = folder.parent().filter(|all| all.ends_with(PROJECTS)).and_then(Path::parent);
    transcript.ancestors().find(|folder| folder.ends_with(COWORK)).or(of_claude_code).unwrap_or(folder)
}

/// Cowork has a folder of its own for each task, so none of the user's settings reach it.
pub(crate) fn is_of_cowork(transcript: &Path) -> bool {
    store_of(transcript).ends_with(COWORK)
}
