//! Finding the plugins that are on, and what they declare.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::scan::{Scan, stem};
use crate::model::Result;
use crate::read::json::{members, one_or_many};
use crate::read::workspace::plugins::{Plugin, without_market};
use crate::read::workspace::repository::project_root;
use crate::read::workspace::{Load, SkipCause};

/// Plugins are installed in the user's folder, so `--project-only` has none.
pub(super) fn find(scan: &Scan) -> Vec<Plugin> {
    let Some(user_dir) = scan.user_dir() else { return Vec::new() };
    let mut seen = HashSet::new();
    let named = scan.settings.layers.iter().rev().filter_map(|layer| layer.get(&["enabledPlugins"])).flat_map(members);
    let ids: Vec<&String> =
        named.map(|(id, _)| id).filter(|id| !id.ends_with("@builtin") && seen.insert(*id)).collect();
    let mut plugins = Vec::new();
    if !ids.is_empty() {
        let record = |name: &str| scan.json(&user_dir.join("plugins").join(name));
        let records =
            Records { installed: record("installed_plugins.json"), markets: record("known_marketplaces.json") };
        plugins.extend(ids.into_iter().filter(|id| !id.ends_with("@skills-dir")).map(
            |id| match records.locate(scan, id) {
                Ok((folder, entry)) => open(scan, id, folder, &entry),
                Err(cause) => refused(id, cause),
            },
        ));
    }
    for folder in scan.tree.children(&user_dir.join("skills")) {
        let id = format!("{}@skills-dir", stem(&folder));
        if scan.tree.node(&manifest_path(&folder)).is_some() && !is_off(scan, &id) {
            plugins.push(open(scan, &id, folder, &Value::Null));
        }
    }
    plugins
}

struct Records {
    installed: Value,
    markets: Value,
}

impl Records {
    /// A plugin's folder, and its entry in the marketplace.
    fn locate(&self, scan: &Scan, id: &str) -> Result<(PathBuf, Value), SkipCause> {
        if scan.settings.get(&["enabledPlugins", id]) != Some(&Value::Bool(true)) {
            return Err(SkipCause::SwitchedOff("enabledPlugins"));
        }
        let (name, market_name) = id.split_once('@').ok_or(SkipCause::NoMarketplace)?;
        let declared = || scan.settings.get(&["extraKnownMarketplaces", market_name]);
        let market = self.markets.get(market_name).or_else(declared).ok_or(SkipCause::NoMarketplace)?;
        let location = market["installLocation"].as_str().or(market["source"]["path"].as_str());
        let location = scan.cwd.join(location.ok_or(SkipCause::NoMarketplace)?);
        let is_folder = scan.tree.is_folder(&location);
        let catalogue =
            scan.json(&if is_folder { location.join(".claude-plugin/marketplace.json") } else { location.clone() });
        let entry = one_or_many(&catalogue["plugins"]).iter().find(|entry| entry["name"] == name);
        let entry = entry.ok_or(SkipCause::NoMarketplace)?;
        let in_place = entry["source"].as_str().filter(|_| market["source"]["source"] == "directory");
        let folder = in_place.map(|source| location.join(source)).or_else(|| self.install_path(scan, id));
        let folder = folder.filter(|folder| scan.tree.is_folder(folder)).ok_or(SkipCause::NotInstalled)?;
        Ok((folder.components().collect(), entry.clone()))
    }

    fn install_path(&self, scan: &Scan, id: &str) -> Option<PathBuf> {
        let install = one_or_many(&self.installed["plugins"][id]).iter().find(|install| reaches(scan, install))?;
        install["installPath"].as_str().map(Into::into)
    }
}

/// An install for a project holds in every folder and worktree of its repository, and nowhere else.
fn reaches(scan: &Scan, install: &Value) -> bool {
    let is_here = |folder: &str| {
        let real = dunce::canonicalize(folder).unwrap_or_else(|_| folder.into());
        real.is_absolute() && project_root(&real) == scan.project()
    };
    match install["scope"].as_str() {
        Some("project" | "local") => install["projectPath"].as_str().is_some_and(is_here),
        _ => true,
    }
}

fn is_off(scan: &Scan, id: &str) -> bool {
    scan.settings.get(&["enabledPlugins", id]) == Some(&Value::Bool(false))
}

fn manifest_path(folder: &Path) -> PathBuf {
    folder.join(".claude-plugin").join("plugin.json")
}

fn refused(id: &str, cause: SkipCause) -> Plugin {
    Plugin {
        id: id.to_owned(),
        name: without_market(id).to_owned(),
        load: Load::Never(cause),
        folder: None,
        manifest: Value::Null,
        entry: Value::Null,
        skills: Vec::new(),
        commands: Vec::new(),
        agents: Vec::new(),
    }
}

/// Commands and agents that a manifest names replace the usual folder; its skills add to it.
fn open(scan: &Scan, id: &str, folder: PathBuf, entry: &Value) -> Plugin {
    let own = scan.json(&manifest_path(&folder));
    let named = |source: &Value, key: &str| -> Vec<PathBuf> {
        let paths = one_or_many(&source[key]).iter().filter_map(Value::as_str);
        paths.map(|path| folder.join(path).components().collect()).collect()
    };
    let or_usual = |key: &str| {
        let paths = [named(&own, key), named(entry, key)].concat();
        if paths.is_empty() { vec![folder.join(key)] } else { paths }
    };
    // Plugins that share a marketplace's root each name their own skills.
    let shares_root = matches!(entry["source"].as_str(), Some("./" | ".")) && !entry["skills"].is_null();
    let usual = Some(folder.join("skills")).filter(|path| !shares_root && scan.tree.is_folder(path));
    let mut skills = [Vec::from_iter(usual), named(&own, "skills"), named(entry, "skills")].concat();
    if skills.is_empty() && scan.tree.node(&folder.join("SKILL.md")).is_some() {
        skills.push(folder.clone());
    }
    Plugin {
        id: id.to_owned(),
        name: own["name"].as_str().unwrap_or(without_market(id)).to_owned(),
        load: Load::Startup,
        skills,
        commands: or_usual("commands"),
        agents: or_usual("agents"),
        manifest: if own.is_null() { entry.clone() } else { own },
        entry: entry.clone(),
        folder: Some(folder),
    }
}

/// A file that is linked to from elsewhere is not read.
pub(super) fn holds(scan: &Scan, plugin: &Plugin, path: &Path) -> bool {
    let folder = plugin.folder.as_ref().and_then(|folder| scan.tree.real_path(folder));
    folder.zip(scan.tree.real_path(path)).is_some_and(|(folder, real)| real.starts_with(folder))
}

/// The hooks or MCP servers under `key`: in the usual file, in the manifest, and in files that it names.
pub(super) fn declarations(scan: &Scan, plugin: &Plugin, key: &str, usual: &str) -> Vec<(PathBuf, Value)> {
    let Some(folder) = &plugin.folder else { return Vec::new() };
    let declared = one_or_many(&plugin.manifest[key]);
    let mut files: Vec<PathBuf> =
        [usual].into_iter().chain(declared.iter().filter_map(Value::as_str)).map(|path| folder.join(path)).collect();
    files.dedup();
    let inline = declared.iter().filter(|value| value.is_object()).map(|value| (manifest_path(folder), value.clone()));
    let all = files.into_iter().map(|path| (path.clone(), scan.json(&path))).chain(inline);
    all.map(|(path, value)| (path, value.get(key).cloned().unwrap_or(value))).collect()
}
