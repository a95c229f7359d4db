//! Cuts that a setting makes: skill descriptions, plugins, MCP servers and tool definitions.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, json};

use super::Startup;
use crate::model::Tokens;
use crate::model::figure::plural;
use crate::model::message::named;
use crate::report::budget::{Budget, Cut, CutKind, Item, ItemKind, Listing, Owner};
use crate::startup::client::situation;
use crate::startup::client_load::{client_load, total};

/// More names than this make a line too long to review.
const MOST_OVERRIDES: usize = 5;
/// A description below this size is a fair price for a skill that the model can find.
const LONG_DESCRIPTION: Tokens = Tokens(60);

pub(super) fn cuts(startup: &Startup, budget: &Budget) -> Vec<Cut> {
    let used = startup.workspace.skills.iter().filter(|skill| skill.usage.is_some());
    let used: HashSet<&str> = used.map(|skill| skill.name.as_str()).collect();
    let editable: Vec<&Item> = budget.items.iter().filter(|item| item.is_editable()).collect();
    let mut cuts: Vec<Cut> = editable.iter().filter_map(|item| server(startup, item)).chain([tools(startup)]).collect();
    // Over its budget, the listing gives any room that is freed to other descriptions.
    if budget.skill_listing.wanted_columns <= budget.skill_listing.budget_columns {
        cuts.extend(descriptions(startup, &editable, &used));
        cuts.extend(plugins(startup, &editable, &used));
    }
    cuts
}

fn name(item: &Item) -> &str {
    item.name.as_deref().unwrap_or_default()
}

fn descriptions(startup: &Startup, items: &[&Item], used: &HashSet<&str>) -> Option<Cut> {
    let is_long = |item: &&Item| item.listing == Some(Listing::Described) && item.tokens >= LONG_DESCRIPTION;
    let mut long: Vec<&Item> = items.iter().copied().filter(is_long).collect();
    long.retain(|item| item.owner != Owner::Plugin && !used.contains(name(item)));
    long.sort_by_key(|item| std::cmp::Reverse(item.tokens));
    long.truncate(MOST_OVERRIDES);
    let saving = |item: &&Item| item.tokens - (startup.count(&format!("- {}", name(item))));
    let overrides: Map<_, _> = long.iter().map(|item| (name(item).to_owned(), "name-only".into())).collect();
    let advice =
        message!("To list {} with a long description and no recorded use by name only", plural(long.len(), "skill"));
    let (tokens, setting) = (long.iter().map(saving).sum(), json!({"skillOverrides": overrides}));
    (!long.is_empty()).then(|| Cut::by_setting(startup, CutKind::HideSkills, tokens, &advice, &setting))
}

fn plugins(startup: &Startup, items: &[&Item], used: &HashSet<&str>) -> Vec<Cut> {
    let mut costs: HashMap<&str, Tokens> = HashMap::new();
    for item in items.iter().filter(|item| item.owner == Owner::Plugin) {
        *costs.entry(name(item).split(':').next().unwrap_or_default()).or_default() += item.tokens;
    }
    let in_use: HashSet<&str> = used.iter().filter_map(|name| Some(name.split_once(':')?.0)).collect();
    let idle =
        startup.workspace.plugins.iter().filter(|plugin| plugin.load.is_startup() && !in_use.contains(&*plugin.name));
    let cuts = idle.filter_map(|plugin| {
        let advice = message!("No skill of the plugin {} has a recorded use. To turn it off here", named(&plugin.id));
        let setting = json!({"enabledPlugins": {&plugin.id: false}});
        Some(Cut::by_setting(startup, CutKind::DisablePlugin, *costs.get(&*plugin.name)?, &advice, &setting))
    });
    cuts.collect()
}

fn server(startup: &Startup, item: &Item) -> Option<Cut> {
    let advice = message!("If this project does not need the MCP server {}", named(name(item)));
    let setting = json!({"disabledMcpjsonServers": [name(item)]});
    (item.kind == ItemKind::Mcp).then(|| match item.owner {
        Owner::Project => Cut::by_setting(startup, CutKind::DisableServer, item.tokens, &advice, &setting),
        _ => Cut::new(CutKind::DisableServer, item.tokens, message!("{}, disable it in /mcp", advice)),
    })
}

/// It saves nothing if the tools are deferred already, or if another setting keeps tool search off.
fn tools(startup: &Startup) -> Cut {
    let (variable, today) = ("ENABLE_TOOL_SEARCH", &startup.workspace.settings);
    let load = |settings| total(&client_load(startup.client(), startup.model, settings, situation(startup)));
    let searching = today.with_variable(variable, "true");
    let saving = load(today) - load(&searching);
    let advice = "Every tool is sent in full. To defer them, if your provider supports tool search";
    Cut::by_setting(startup, CutKind::DeferTools, saving, advice, &json!({"env": {variable: "true"}}))
}
