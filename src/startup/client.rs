//! The client's own part of the first request.

use std::collections::HashSet;

use super::opening::Opening;
use super::{Startup, sum};
use crate::facts::models::ModelSpec;
use crate::model::{Basis, Notice, Notices, Result, paths};
use crate::read::settings::Settings;
use crate::read::workspace::Origin;
use crate::read::workspace::repository::Repository;
use crate::report::budget::{ClientPart, Item, ItemKind, Owner};

/// `supplied` is every other item.
pub(super) fn items(startup: &Startup, supplied: &[Item], notices: &mut Notices) -> Vec<Item> {
    let recorded = startup.opening.and_then(|opening| {
        let unusable = |why: &'static str| {
            Notice::new("estimated-overhead", message!("the client's overhead is a typical one: {}", why))
        };
        from_session(startup, opening, supplied).map_err(|why| notices.push(unusable(why))).ok()
    });
    let usual = || typical(startup, startup.model).map(|(part, tokens)| item(part, tokens, Basis::Estimated)).to_vec();
    let mut items = recorded.map_or_else(usual, |item| vec![item]);
    let wrappers = file_wrappers(startup) + other_wrappers(startup, supplied);
    items.extend((wrappers > 0).then(|| item(ClientPart::Wrappers, wrappers, Basis::Estimated)));
    items
}

fn item(part: ClientPart, tokens: u64, basis: Basis) -> Item {
    let item = Item::new(ItemKind::Client, Owner::Client, tokens, basis);
    Item { name: Some(part.label().into()), part: Some(part), ..item }
}

/// Behind a gateway the client defers no tool unless it is told to.
pub(super) fn defers_tools(settings: &Settings) -> bool {
    let has_gateway = settings.variable("ANTHROPIC_BASE_URL").is_some_and(|url| !url.contains("//api.anthropic.com"));
    let is_set = settings.variable("ENABLE_TOOL_SEARCH").is_some();
    settings.variable_switch("ENABLE_TOOL_SEARCH").unwrap_or(is_set || !has_gateway)
}

/// What the facts say of a model under these settings.
fn typical(startup: &Startup, model: &ModelSpec) -> [(ClientPart, u64); 3] {
    let (workspace, overhead) = (startup.workspace, startup.client().overhead(model));
    let settings = &workspace.settings;
    let when = |applies: bool, tokens: u64| if applies { tokens } else { 0 };
    let style = workspace.output_styles.iter().find(|style| style.load.is_startup());
    let replaces_coding = style.is_some_and(|style| !style.document.front_matter.is_true("keep-coding-instructions"));
    let removed =
        when(workspace.memory.off.is_some(), overhead.memory) + when(replaces_coding, overhead.coding_instructions);
    let no_git = settings.variable_switch("CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS");
    let no_git = no_git.unwrap_or(settings.switch("includeGitInstructions") == Some(false));
    let allowed = overhead.tools.iter().filter(|(tool, _)| !settings.denies(tool)).map(|(_, tokens)| tokens);
    let tools = allowed.sum::<u64>()
        + when(!defers_tools(settings), overhead.deferred_tools)
        + when(settings.has_bundled_skills_off() && !settings.denies("Workflow"), overhead.inlined_skills);
    let (repository, wrappers) = (workspace.repository.as_ref(), &startup.client().wrapper_tokens);
    // Where the checkout lies must not change a figure that is meant for every machine.
    let is_worktree = !startup.project_only && repository.is_some_and(Repository::is_worktree);
    let is_planning = settings.get(&["permissions", "defaultMode"]).is_some_and(|mode| mode == "plan");
    let situation = when(repository.is_some() && !no_git, wrappers.git_status.of(model.tokenizer))
        + when(is_worktree, wrappers.worktree.of(model.tokenizer))
        + when(is_planning, wrappers.plan_mode.of(model.tokenizer));
    [
        (ClientPart::SystemPrompt, overhead.system_prompt(model).saturating_sub(removed)),
        (ClientPart::Tools, tools.saturating_sub(when(no_git, overhead.git_instructions))),
        (ClientPart::Reminders, overhead.reminders + situation + when(!settings.denies("Agent"), overhead.agents)),
    ]
}

/// The session's first request, less all that is counted elsewhere.
fn from_session(startup: &Startup, opening: &Opening, supplied: &[Item]) -> Result<Item, &'static str> {
    let model = startup.facts.model(&opening.model);
    if model.tokenizer != startup.tokenizer {
        return Err("the latest session counts in another vocabulary");
    }
    if opening.has_image {
        return Err("the latest session starts with an image");
    }
    let usual = |model| typical(startup, model).iter().map(|(_, tokens)| tokens).sum::<u64>();
    let rest = opening.context.saturating_sub(explained(startup, opening, supplied));
    if rest < usual(&model) / 4 {
        return Err("the latest session's first request is too small for today's files");
    }
    let (basis, remark) = match opening.instructions {
        _ if model.id != startup.model.id => (Basis::Estimated, ", adjusted from its model to this one"),
        None => (Basis::Estimated, ", which does not record its instruction files; today's are assumed"),
        Some(_) => (Basis::Measured, ""),
    };
    let tokens = (rest + usual(startup.model)).saturating_sub(usual(&model));
    let reason = message!("the rest of the latest session's first request{}", remark);
    Ok(Item { reason: Some(reason), ..item(ClientPart::Overhead, tokens, basis) })
}

/// What the session sent for the things that are items: by its record, or else as they are today.
fn explained(startup: &Startup, opening: &Opening, supplied: &[Item]) -> u64 {
    let today = |is_kind: &dyn Fn(ItemKind) -> bool| sum(supplied, |item| item.is_startup() && is_kind(item.kind));
    let names: HashSet<&str> = supplied.iter().filter_map(|item| item.name.as_deref()).collect();
    // A line that no item accounts for, such as an account's skill, stays in the overhead.
    let known = |line: &str| {
        let name = line.trim_start_matches("- ").lines().next().unwrap_or_default();
        let name = name.split(": ").next().and_then(|name| name.split(" (").next()).unwrap_or_default();
        if names.contains(name) { startup.count(line) + 1 } else { 0 }
    };
    let files = opening.instructions.as_ref().map(|text| startup.count(text));
    let skills = opening.skill_listing.as_ref().map(|text| text.split("\n- ").map(known).sum());
    let agents = opening.agent_lines.as_ref().map(|lines| lines.iter().map(|line| known(line)).sum());
    let ran =
        opening.hooks.iter().map(|run| run.text.clone()).chain(opening.servers.values().map(|server| server.text()));
    opening.prompt_tokens(startup.tokenizer)
        + files.unwrap_or_else(|| today(&ItemKind::is_file) + file_wrappers(startup))
        + skills.unwrap_or_else(|| today(&|kind| matches!(kind, ItemKind::Skill | ItemKind::Command)))
        + agents.unwrap_or_else(|| today(&|kind| kind == ItemKind::Agent))
        + today(&|kind| kind == ItemKind::OutputStyle)
        + ran.map(|text| startup.count(&text)).sum::<u64>()
        + other_wrappers(startup, supplied)
}

/// An introduction, then a heading with the path of each file; the memory index is quoted line by line.
fn file_wrappers(startup: &Startup) -> u64 {
    let (workspace, wrappers) = (startup.workspace, &startup.client().wrapper_tokens);
    let root = workspace.repository.as_ref().map_or(&workspace.cwd, |repository| &repository.root);
    // Where the checkout lies must not change a figure that is meant for every machine.
    let path_tokens = |path: &std::path::Path| {
        let whole = paths::text(path);
        startup.count(&paths::below(&whole, &paths::text(root)).filter(|_| startup.project_only).unwrap_or(whole))
    };
    let files = workspace.instructions.iter().filter(|file| file.load.is_startup()).map(|file| {
        let heading = if file.origin == Origin::User { wrappers.user_file } else { wrappers.project_file };
        heading.of(startup.tokenizer) + path_tokens(&file.document.path)
    });
    let index = workspace.memory.index.iter().filter(|index| index.load.is_startup()).map(|index| {
        let warning = if index.lost.is_empty() { 0 } else { wrappers.memory_warning.of(startup.tokenizer) };
        let prefixes = index.sent.lines().count() as u64;
        wrappers.memory_index.of(startup.tokenizer) + path_tokens(&index.document.path) + prefixes + warning
    });
    match files.chain(index).sum() {
        0 => 0,
        headings => headings + wrappers.instructions.of(startup.tokenizer),
    }
}

fn other_wrappers(startup: &Startup, supplied: &[Item]) -> u64 {
    let wrappers = &startup.client().wrapper_tokens;
    let sent = supplied.iter().filter(|item| item.is_startup() && item.tokens > 0 && item.owner != Owner::Client);
    let each = sent.map(|item| match item.kind {
        ItemKind::OutputStyle => wrappers.output_style.of(startup.tokenizer),
        ItemKind::Hook => wrappers.hook.of(startup.tokenizer),
        // The line break after its line.
        ItemKind::Skill | ItemKind::Command | ItemKind::Agent => 1,
        _ => 0,
    });
    let mut servers = startup.opening.iter().flat_map(|opening| opening.servers.values());
    let has_instructions = servers.any(|server| !server.instructions.is_empty());
    each.sum::<u64>() + if has_instructions { wrappers.mcp_instructions.of(startup.tokenizer) } else { 0 }
}
