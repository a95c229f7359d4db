//! Codex's `config.toml` files, and when they make it compact.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::agents::threshold::{Decider, Threshold};
use crate::facts::models::ModelSpec;
use crate::model::error::describe;
use crate::model::{Notice, Notices, Tokens, paths};
use crate::read::settings::{Layer, LayerSelection, Object, Scope, Settings, whole};
use crate::read::workspace::repository::project_root;
use crate::read::workspace::tree::Tree;

/// The folder's name, in the home folder and in a project.
pub(super) const FOLDER: &str = ".codex";
pub(super) const FILE: &str = "config.toml";
pub(super) const LIMIT_KEY: &str = "model_auto_compact_token_limit";
pub(super) const RESULT_KEY: &str = "tool_output_token_limit";
const MODEL_LIMIT_KEY: &str = "model_context_window";

/// A project's files outrank the user's, unless the project is marked as untrusted.
pub(super) fn load(
    tree: &dyn Tree,
    home: &Path,
    cwd: &Path,
    selection: &LayerSelection,
    notices: &mut Notices,
) -> Settings {
    let mut read = |scope, path: PathBuf| {
        let values = tree.node(&path).map(|_| tree.read(&path).and_then(|bytes| parse(&bytes)))?;
        let unusable =
            |cause| Notice::new("invalid-settings", message!("Codex cannot use this file: {}", describe(&cause)));
        let values = values.map_err(|cause| notices.push(unusable(cause).in_file(&path))).ok()?;
        Some(Layer { scope, path: Some(path), values })
    };
    let user = (!selection.project_only).then(|| read(Scope::User, home.join(FILE))).flatten();
    let of_user = Settings::new(Vec::from_iter(user), BTreeMap::new());
    let folders = if is_untrusted(&of_user, cwd) { Vec::new() } else { folders(&of_user, cwd) };
    let own = folders.iter().rev().map(|folder| folder.join(FOLDER)).filter(|folder| folder != home);
    let of_project: Vec<Layer> = own.filter_map(|folder| read(Scope::Project, folder.join(FILE))).collect();
    Settings::new(selection.flag.iter().cloned().chain(of_project).chain(of_user.layers).collect(), BTreeMap::new())
}

fn parse(bytes: &[u8]) -> io::Result<Object> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    toml::from_str(&text).map_err(|error: toml::de::Error| {
        // The library's own message quotes the line, which may hold a key.
        let line =
            error.span().map_or(0, |span| text.as_bytes()[..span.start].iter().filter(|byte| **byte == b'\n').count());
        io::Error::other(message!("line {} is not valid TOML", line + 1))
    })
}

/// The folder's own mark counts before that of its repository.
pub(super) fn is_untrusted(settings: &Settings, cwd: &Path) -> bool {
    let level = |folder: &Path| settings.get(&["projects", &paths::text(folder), "trust_level"]);
    level(cwd).or_else(|| level(&project_root(cwd))).is_some_and(|level| level == "untrusted")
}

/// Gives the folders from the project's root down to this one. Without a root, only this one counts.
pub(super) fn folders(settings: &Settings, cwd: &Path) -> Vec<PathBuf> {
    let markers = strings(settings, "project_root_markers").unwrap_or_else(|| vec![".git"]);
    let is_root = |folder: &Path| markers.iter().any(|marker| folder.join(marker).exists());
    let depth = cwd.ancestors().position(is_root).unwrap_or(0);
    let mut folders: Vec<PathBuf> = cwd.ancestors().take(depth + 1).map(Path::to_owned).collect();
    folders.reverse();
    folders
}

pub(super) fn strings<'a>(settings: &'a Settings, key: &str) -> Option<Vec<&'a str>> {
    Some(settings.get(&[key])?.as_array()?.iter().filter_map(|entry| entry.as_str()).collect())
}

/// Codex compacts at nine tenths of the model's limit. Its setting can lower that, and cannot raise it.
pub(super) fn threshold(model: &ModelSpec, settings: &Settings, flag: Option<Tokens>) -> Threshold {
    let set = |key| {
        settings.all(&[key]).find_map(|(layer, value)| Some((Tokens(whole(value)?), Decider::Settings(layer.scope))))
    };
    let widened = set(MODEL_LIMIT_KEY).filter(|(limit, _)| limit.is_positive());
    let (limit, usual) =
        widened.map_or((model.limit, Decider::ModelDefault), |(limit, source)| (limit.min(model.wide_limit), source));
    let (window, source) =
        flag.map(|window| (window, Decider::Flag)).or_else(|| set(LIMIT_KEY)).unwrap_or((limit, usual));
    let window = window.min(limit * 9 / 10).max(Tokens(1));
    Threshold { limit, window, trigger: Some(window), source, is_switched_off: false, percent_variable: None }
}
