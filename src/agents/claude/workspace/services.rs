//! Finding hooks and MCP servers, and what turns each off.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::Value;

use super::plugins::declarations;
use super::scan::Scan;
use crate::agents::claude::settings;
use crate::read::json::{members, one_or_many};
use crate::read::settings::{DENIED_SERVERS, Scope};
use crate::read::workspace::plugins::Plugin;
use crate::read::workspace::services::{ConfiguredHook, McpServer};
use crate::read::workspace::{Load, SkipCause, Supplier};

/// Two more lists turn a server off: that of `/mcp`, and one for the servers of `.mcp.json`.
const DISABLED: &str = "disabledMcpServers";
const UNAPPROVED: &str = "disabledMcpjsonServers";

pub(super) fn hooks(scan: &Scan, plugins: &[Plugin]) -> Vec<ConfiguredHook> {
    let own =
        scan.settings.all(&["hooks"]).map(|(layer, events)| (layer.scope.into(), layer.path.clone(), events.clone()));
    let of_plugins = plugins.iter().flat_map(|plugin| declarations(scan, plugin, "hooks", "hooks/hooks.json"));
    let (mut hooks, mut seen) = (Vec::new(), HashSet::new());
    for (origin, path, events) in own.chain(of_plugins.map(|(path, events)| (Supplier::Plugin, Some(path), events))) {
        let groups =
            members(&events).flat_map(|(event, groups)| one_or_many(groups).iter().map(move |group| (event, group)));
        for (event, group) in groups {
            let matcher = group["matcher"].as_str().unwrap_or_default();
            let command = |hook: &Value| {
                if let Some((server, tool)) = hook["server"].as_str().zip(hook["tool"].as_str()) {
                    return Some(format!("{server}/{tool}"));
                }
                let program = ["command", "url", "prompt"].iter().find_map(|key| hook[key].as_str())?;
                let arguments = one_or_many(&hook["args"]).iter().filter_map(Value::as_str);
                Some(std::iter::once(program).chain(arguments).collect::<Vec<_>>().join(" "))
            };
            for command in one_or_many(&group["hooks"]).iter().filter_map(command) {
                // The same command runs once, unless two plugins each bring their own.
                let owner = path.clone().filter(|_| origin == Supplier::Plugin);
                if seen.insert((owner, event.clone(), matcher.to_owned(), command.clone())) {
                    let (event, matcher, off) = (event.clone(), matcher.to_owned(), hook_off(scan, origin));
                    hooks.push(ConfiguredHook { origin, path: path.clone(), event, matcher, command, off });
                }
            }
        }
    }
    hooks
}

/// Only managed settings can switch managed hooks off.
fn hook_off(scan: &Scan, origin: Supplier) -> Option<SkipCause> {
    let set_by =
        |key| scan.settings.all(&[key]).next().filter(|(_, value)| **value == true).map(|(layer, _)| layer.scope);
    let is_managed = origin == Supplier::Managed;
    if let Some(variable) = scan.settings.bare_by() {
        return Some(SkipCause::SwitchedOff(variable));
    }
    if set_by("disableAllHooks").is_some_and(|scope| scope == Scope::Managed || !is_managed) {
        return Some(SkipCause::SwitchedOff("disableAllHooks"));
    }
    (set_by("allowManagedHooksOnly") == Some(Scope::Managed) && !is_managed)
        .then_some(SkipCause::SwitchedOff("allowManagedHooksOnly"))
}

/// Strongest first. The first of a name wins, unless it is a project's that was refused.
pub(super) fn mcp_servers(scan: &Scan, plugins: &[Plugin]) -> Vec<McpServer> {
    let from_file = |origin, path: PathBuf| (origin, scan.json(&path)["mcpServers"].clone(), path);
    let from_state = |origin, state: &Value| (origin, state["mcpServers"].clone(), settings::state_file(scan.env));
    let mut sources =
        Vec::from_iter(scan.managed_dir().map(|dir| from_file(Supplier::Managed, dir.join("managed-mcp.json"))));
    let is_managed_only = sources.iter().any(|(_, servers, _)| servers.is_object());
    sources.push(from_state(Supplier::Local, scan.project_state()));
    let folders = scan.cwd.ancestors().filter(|folder| scan.covers(folder));
    sources.extend(folders.map(|folder| from_file(Supplier::Project, folder.join(".mcp.json"))));
    sources.push(from_state(Supplier::User, &scan.state));
    let mut declared: Vec<(Supplier, PathBuf, String, Vec<Value>)> = Vec::new();
    for (origin, servers, path) in &sources {
        declared.extend(members(servers).map(|(name, own)| (*origin, path.clone(), name.clone(), target(own))));
    }
    for plugin in plugins {
        for (path, servers) in declarations(scan, plugin, "mcpServers", ".mcp.json") {
            for (name, own) in members(&servers) {
                declared.push((Supplier::Plugin, path.clone(), format!("plugin:{}:{name}", plugin.name), target(own)));
            }
        }
    }
    let server = |(origin, path, name, target): (Supplier, PathBuf, String, Vec<Value>)| {
        let displaced = (is_managed_only && origin != Supplier::Managed).then_some("managed-mcp.json");
        let off = scan.settings.bare_by().or(displaced).or_else(|| server_off(scan, origin, &name));
        McpServer { origin, path, name, load: Load::unless(off.map(SkipCause::SwitchedOff)), target }
    };
    let mut servers: Vec<McpServer> = declared.into_iter().map(server).collect();
    let mut seen = HashSet::new();
    servers.retain(|server| {
        let is_refused = server.load == Load::Never(SkipCause::SwitchedOff(UNAPPROVED));
        seen.insert((server.name.clone(), is_refused))
    });
    servers
}

fn target(server: &Value) -> Vec<Value> {
    ["url", "command", "args"].into_iter().flat_map(|key| one_or_many(&server[key])).cloned().collect()
}

fn server_off(scan: &Scan, origin: Supplier, name: &str) -> Option<&'static str> {
    let has_it = |list: &Value| one_or_many(list).iter().any(|entry| entry == name);
    let in_state = |key: &str| has_it(&scan.project_state()[key]);
    let in_settings = |key: &str| scan.settings.all(&[key]).any(|(_, list)| has_it(list));
    let keys = [
        (DISABLED, in_state(DISABLED)),
        (DENIED_SERVERS, scan.settings.denied_servers().any(|denied| denied == name)),
        (UNAPPROVED, origin == Supplier::Project && (in_state(UNAPPROVED) || in_settings(UNAPPROVED))),
    ];
    keys.into_iter().find_map(|(key, is_off)| is_off.then_some(key))
}
