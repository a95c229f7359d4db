//! Where Claude Code's settings lie, and which of them it takes.

mod modelled;
mod validity;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::size::SMALLEST_WINDOW;
use crate::model::{Environment, Notice, Notices};
use crate::read::settings::{
    LOCAL_FILE, Layer, LayerSelection, SHARED_FILE, Scope, Settings, USER_FILE, WINDOW_KEY, has_own_folder, ignored,
    is_window, read_object,
};
use crate::read::workspace::repository::Repository;
use crate::read::workspace::tree::Tree;
pub(super) use modelled::{MODEL_WINDOW, MODELLED};

/// What a client started in `cwd` would use. A file that it would ignore gives a notice.
pub(super) fn load(
    tree: &dyn Tree,
    env: &Environment,
    cwd: &Path,
    selection: &LayerSelection,
    notices: &mut Notices,
) -> Settings {
    let files =
        if selection.project_only { vec![(Scope::Project, cwd.join(SHARED_FILE))] } else { files(tree, env, cwd) };
    let read = |(scope, path): (Scope, PathBuf)| {
        Some(Layer { scope, values: read_object(tree, &path, notices)?, path: Some(path) })
    };
    let mut layers: Vec<Layer> = files.into_iter().filter_map(read).chain(selection.flag.clone()).collect();
    layers.retain(|layer| refusal(layer).map(|notice| notices.push(notice)).is_none());
    notices.extend(layers.iter().filter_map(unusable_window));
    layers.sort_by_key(|layer| std::cmp::Reverse(layer.scope));
    Settings::new(layers, if selection.project_only { BTreeMap::new() } else { env.variables.clone() })
}

/// The client ignores a whole layer that has one invalid value.
fn refusal(layer: &Layer) -> Option<Notice> {
    let fault = validity::fault(layer).filter(|_| layer.scope != Scope::Managed)?;
    Some(match &layer.path {
        Some(path) => ignored(path, fault),
        None => Notice::new("invalid-settings", message!("Claude Code ignores --settings: {}", fault)),
    })
}

/// The client passes over a window that it cannot use, without a word.
fn unusable_window(layer: &Layer) -> Option<Notice> {
    layer.windows(|_| true).find(|value| !is_window(value))?;
    let message =
        message!("Claude Code ignores {}: it must be a number from {}, without quotes", WINDOW_KEY, SMALLEST_WINDOW);
    Some(Notice::new("ignored-window", message).in_file(layer.path.as_deref()?))
}

/// The folder of an organisation's policy files. `CTXPLAN_MANAGED_DIR` moves it.
pub(super) fn managed_dir(env: &Environment) -> PathBuf {
    let usual = match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    };
    env.variable("CTXPLAN_MANAGED_DIR").unwrap_or(usual).into()
}

/// The client's `.claude.json`.
pub(super) fn state_file(env: &Environment) -> PathBuf {
    if has_own_folder(env) { &env.claude_dir } else { &env.home }.join(".claude.json")
}

/// The strongest of a folder's local settings. That of a repository holds in all its folders and worktrees.
pub(super) fn local_file(env: &Environment, cwd: &Path) -> PathBuf {
    let root = Repository::find(cwd).map(|repository| repository.main).filter(|root| *root != env.home);
    root.as_deref().unwrap_or(cwd).join(LOCAL_FILE)
}

/// Within a scope, strongest first.
fn files(tree: &dyn Tree, env: &Environment, cwd: &Path) -> Vec<(Scope, PathBuf)> {
    let managed = managed_dir(env);
    let mut drop_ins = tree.children(&managed.join("managed-settings.d"));
    drop_ins.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    let managed = drop_ins.into_iter().rev().chain([managed.join("managed-settings.json")]);
    let mut local = vec![(Scope::Local, local_file(env, cwd)), (Scope::Local, cwd.join(LOCAL_FILE))];
    local.dedup();
    let user = env.claude_dir.join(USER_FILE);
    // Started in the home folder, the project's file is the user's.
    let project = Some(cwd.join(SHARED_FILE)).filter(|path| *path != user).map(|path| (Scope::Project, path));
    managed.map(|path| (Scope::Managed, path)).chain(local).chain(project).chain([(Scope::User, user)]).collect()
}
