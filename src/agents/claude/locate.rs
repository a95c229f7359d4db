//! Finding Claude Code's transcripts, which it files in a folder for each project.

use std::path::{Path, PathBuf};

use crate::agents::glimpse::start_folder;
use crate::agents::locate::{PROJECT_SESSIONS, id_of, nearest, newest, newest_first, sessions_in};
use crate::agents::projects;
use crate::model::{Environment, Notices, paths};
use crate::read::files::entries;
use crate::read::workspace::repository::{project_folder_name, worktrees};

/// The transcript that the client means. The path that it gives can be stale after a move to a worktree.
pub(crate) fn meant(env: &Environment, path: Option<&Path>, id: Option<&str>) -> Option<PathBuf> {
    let given = path.map(Path::to_owned);
    given.clone().filter(|path| path.is_file()).or_else(|| with_id(env, id?)).or(given)
}

pub(super) fn with_id(env: &Environment, id: &str) -> Option<PathBuf> {
    let name = Some(format!("{id}.jsonl")).filter(|_| !id.contains(['/', '\\']))?;
    let files = entries(&env.projects_dir()).map(|store| store.join(&name)).filter(|path| path.is_file());
    newest(files.collect(), &mut Notices::default())
}

pub(super) fn project_sessions(env: &Environment, project: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    nearest(project, |folder| started_in(env, folder, is_wanted))
}

/// Every session that this folder's local settings can reach: those started in it, below it or in one of its worktrees.
pub(crate) fn sessions_within(env: &Environment, project: &Path) -> Vec<PathBuf> {
    let folders: Vec<String> =
        worktrees(project).iter().map(PathBuf::as_path).chain([project]).map(paths::text).collect();
    let names: Vec<String> = folders.iter().map(|folder| project_folder_name(folder)).collect();
    let is_renamed = |store: &str| env.variable("CLAUDE_CODE_PROJECT_DIR_NAME") == Some(store);
    let may_hold_some = |store: &PathBuf| {
        let store = store.file_name().unwrap_or_default().to_string_lossy();
        is_renamed(&store) || names.iter().any(|name| store.starts_with(name))
    };
    let is_within = |start: String| folders.iter().any(|folder| Path::new(&start).starts_with(folder));
    let sessions = entries(&env.projects_dir()).filter(may_hold_some).flat_map(|store| sessions_in(&store));
    sessions.filter(|session| start_folder(session).is_some_and(is_within)).collect()
}

fn started_in(env: &Environment, folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let project = paths::text(folder);
    let store = |path: &Path| env.projects_dir().join(project_folder_name(&paths::text(path)));
    let own = store(folder);
    // A session moves to the store of the worktree that it enters.
    let in_worktrees = paths::text(&store(&folder.join(".claude/worktrees/")));
    let mut others: Vec<PathBuf> = entries(&env.projects_dir()).collect();
    let spellings = projects::windows_spellings(&project, env).into_iter().map(PathBuf::from);
    let linked: Vec<PathBuf> = worktrees(folder).into_iter().chain(spellings).map(|other| store(&other)).collect();
    let renamed = env.variable("CLAUDE_CODE_PROJECT_DIR_NAME").map(|name| env.projects_dir().join(name));
    others.retain(|other| {
        paths::text(other).starts_with(&in_worktrees) || linked.contains(other) || Some(other) == renamed.as_ref()
    });
    let strays = others.iter().filter(|other| **other != own).flat_map(|other| sessions_in(other));
    let is_here = |start: String| projects::as_spelled_here(&start, env) == paths::resolve(&project, "");
    let mut found: Vec<PathBuf> = strays.filter(|path| start_folder(path).is_some_and(is_here)).collect();
    found.extend(sessions_in(&own));
    let own = newest_first(found).into_iter().filter(|path| !is_of_namesake(path, &project));
    own.filter(|path| is_wanted(path)).take(PROJECT_SESSIONS).collect()
}

/// Whether the session is of another project that has the same store, as `café` and `cafè` have.
pub(super) fn is_of_namesake(session: &Path, project: &str) -> bool {
    let is_other = |start: &str| paths::resolve(start, "") != paths::resolve(project, "");
    start_folder(session)
        .is_some_and(|start| is_other(&start) && project_folder_name(&start) == project_folder_name(project))
}

/// Cowork keeps a second copy of a session's messages, whose usage is unfinished.
pub(in crate::agents) fn is_audit_log(path: &Path) -> bool {
    path.ends_with("audit.jsonl")
}

pub(super) fn is_subagent(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl") && id_of(path).starts_with("agent-")
}
