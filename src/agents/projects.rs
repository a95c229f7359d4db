//! Which project a session belongs to. A project has its worktrees, and under WSL two spellings.

use std::path::Path;

use crate::model::{Agent, Environment, paths};
use crate::read::workspace::repository::Repository;

const WSL_HOSTS: [&str; 2] = [r"\\wsl.localhost", r"\\wsl$"];

/// The folder in the main checkout, as this system spells it.
pub(crate) fn project_of(start: &str, env: &Environment) -> String {
    let start = as_spelled_here(start, env);
    let is_here = Path::new(&start).is_absolute() && Path::new(&start).is_dir();
    let repository = is_here.then(|| Repository::find(Path::new(&start))).flatten();
    if let Some(Repository { root, main }) = repository.filter(Repository::is_worktree) {
        let inner = paths::below(&start, &paths::text(&root)).unwrap_or_default();
        return paths::resolve(&inner, &paths::text(&main));
    }
    Agent::ALL.iter().find_map(|agent| agent.project_of_worktree(&start)).unwrap_or(start)
}

/// Under WSL, the client for Windows records the same folder by its drive or its share.
pub(crate) fn as_spelled_here(folder: &str, env: &Environment) -> String {
    let folder = paths::resolve(folder, "");
    let Some(system) = env.variable("WSL_DISTRO_NAME").filter(|_| paths::is_windows(&folder)) else { return folder };
    let inside = WSL_HOSTS.iter().find_map(|host| paths::below(&folder, &format!(r"{host}\{system}")));
    match (inside, folder.split_once(':')) {
        (Some(inside), _) => format!("/{inside}"),
        (None, Some((drive, rest))) => format!("/mnt/{}{}", drive.to_lowercase(), rest.replace('\\', "/")),
        (None, None) => folder,
    }
}

/// The other ways in which a transcript may spell this folder.
pub(super) fn windows_spellings(folder: &str, env: &Environment) -> Vec<String> {
    let Some(system) = env.variable("WSL_DISTRO_NAME") else { return Vec::new() };
    let on_drive =
        folder.strip_prefix("/mnt/").and_then(|rest| rest.split_once('/')).filter(|(drive, _)| drive.len() == 1);
    let spellings = match on_drive {
        Some((drive, rest)) => vec![format!("{}:/{rest}", drive.to_uppercase()), format!("{drive}:/{rest}")],
        None => WSL_HOSTS.map(|host| format!(r"{host}\{system}{folder}")).into(),
    };
    spellings.into_iter().map(|spelling| spelling.replace('/', r"\")).collect()
}
