//! Hooks and MCP servers, whose cost comes from the latest session or is unknown.

use super::Startup;
use crate::model::figure::plural;
use crate::model::hook_name::hook_name;
use crate::model::text::Name;
use crate::model::{Basis, Message, Notice, Notices};
use crate::read::workspace::services::{ConfiguredHook, in_tool_names, undeclared_off_by};
use crate::read::workspace::{Load, SkipCause, Supplier};
use crate::report::budget::{BudgetItem, ItemKind, ItemLoad};
use crate::timeline::opening::{HookRun, OpeningServer};

const FROM_SESSION: &str = "from the latest session";

pub(super) fn hooks(startup: &Startup, notices: &mut Notices) -> Vec<BudgetItem> {
    let runs = startup.opening.map_or(&[][..], |opening| &opening.hooks);
    let declared: Vec<&ConfiguredHook> = startup.workspace.hooks.iter().filter(|hook| hook.is_for_startup()).collect();
    let mut items: Vec<BudgetItem> = declared.iter().map(|hook| startup_hook(startup, hook, runs)).collect();
    // Older clients record a hook under another text than its command, or under none.
    if items.iter().any(|item| item.not_measured) {
        let is_unclaimed =
            |run: &&HookRun| !run.text.is_empty() && declared.iter().all(|hook| hook.command != run.command);
        items.extend(runs.iter().filter(is_unclaimed).map(|run| BudgetItem {
            name: Some(run.name()),
            reason: Some(FROM_SESSION.into()),
            ..startup.item(ItemKind::Hook, Supplier::User, &Load::Startup, None, &run.text)
        }));
    }
    notices.extend(unmeasured_notice(&items, "hook"));
    let per_prompt =
        startup.workspace.hooks.iter().filter(|hook| hook.event == "UserPromptSubmit" && hook.off.is_none());
    items.extend(per_prompt.map(|hook| BudgetItem {
        load: ItemLoad::OnDemand,
        reason: Some("its output comes with every prompt; not measured".into()),
        ..unmeasured(hook_item(startup, hook, ""))
    }));
    items
}

fn startup_hook(startup: &Startup, hook: &ConfiguredHook, runs: &[HookRun]) -> BudgetItem {
    match runs.iter().find(|run| run.command == hook.command) {
        _ if hook.off.is_some() => hook_item(startup, hook, ""),
        Some(run) => BudgetItem { reason: Some(FROM_SESSION.into()), ..hook_item(startup, hook, &run.text) },
        None => unmeasured(hook_item(startup, hook, "")),
    }
}

fn hook_item(startup: &Startup, hook: &ConfiguredHook, text: &str) -> BudgetItem {
    let load = hook.off.clone().map_or(Load::Startup, Load::Never);
    BudgetItem {
        name: Some(hook_name(&hook.command)),
        ..startup.item(ItemKind::Hook, hook.origin, &load, hook.path.as_deref(), text)
    }
}

pub(super) fn mcp_servers(startup: &Startup, notices: &mut Notices) -> Vec<BudgetItem> {
    let opening = startup.opening.filter(|_| startup.workspace.settings.bare_by().is_none());
    let mut recorded = opening.map(|opening| opening.servers.clone()).unwrap_or_default();
    let mut items = Vec::new();
    for server in &startup.workspace.mcp_servers {
        let item = startup.item(ItemKind::Mcp, server.origin, &server.load, Some(&server.path), "");
        let item = BudgetItem { name: Some(Name::new(&server.name).into()), ..item };
        items.push(match recorded.get(&server.tool_prefix()) {
            _ if !server.load.is_startup() => item,
            Some(seen) => BudgetItem { tokens: startup.count(&seen.text()), reason: Some(describe(seen)), ..item },
            None => unmeasured(item),
        });
    }
    for server in &startup.workspace.mcp_servers {
        recorded.remove(&server.tool_prefix());
    }
    for plugin in startup.workspace.plugins.iter().filter(|plugin| !plugin.load.is_startup()) {
        let own = format!("mcp__{}", in_tool_names(&format!("plugin:{}:", plugin.name)));
        recorded.retain(|prefix, _| !prefix.starts_with(&own));
    }
    items.extend(recorded.values().map(|seen| undeclared(startup, seen)));
    notices.extend(unmeasured_notice(&items, "MCP server"));
    items
}

/// An account's connectors and an editor's servers are declared in no file.
fn undeclared(startup: &Startup, seen: &OpeningServer) -> BudgetItem {
    let off = undeclared_off_by(&startup.workspace.settings, &seen.name);
    let load = off.map(SkipCause::SwitchedOff).map_or(Load::Startup, Load::Never);
    let item = startup.item(ItemKind::Mcp, Supplier::User, &load, None, &seen.text());
    let reason = item.reason.clone().unwrap_or_else(|| message!("{}; no file here declares it", describe(seen)));
    BudgetItem { name: Some(seen.name.clone().into()), reason: Some(reason), ..item }
}

fn describe(server: &OpeningServer) -> Message {
    let tools = plural(server.deferred_tools.len(), "tool name");
    match (server.deferred_tools.is_empty(), server.instructions.is_empty()) {
        (true, _) => message!("its instructions, {}; tools that are sent in full count as the client's", FROM_SESSION),
        (false, true) => message!("{}, {}", tools, FROM_SESSION),
        (false, false) => message!("{} and its instructions, {}", tools, FROM_SESSION),
    }
}

fn unmeasured(item: BudgetItem) -> BudgetItem {
    let reason = "not measured: ctxplan runs nothing, and no session shows it".into();
    BudgetItem { not_measured: true, basis: Basis::Estimated, reason: Some(reason), ..item }
}

fn unmeasured_notice(items: &[BudgetItem], noun: &'static str) -> Option<Notice> {
    let count = items.iter().filter(|item| item.not_measured).count();
    let message = message!(
        "{} not measured, and left out of your total; a new session here would show the cost",
        plural(count, noun)
    );
    (count > 0).then(|| Notice::new("not-measured", message))
}
