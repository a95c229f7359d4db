//! The client's own part of the first request.

use std::collections::HashSet;

use super::client_load::{self, StartConditions, client_load};
use super::conditions::TextConditions;
use super::{Startup, source, sum};
use crate::facts::models::ModelSpec;
use crate::model::text::Name;
use crate::model::{Basis, Result, StartupSource, Tokens, paths};
use crate::read::workspace::Supplier;
use crate::read::workspace::repository::Repository;
use crate::report::budget::{BudgetItem, ClientPart, ItemKind, Owner};
use crate::timeline::opening::{Opening, SentPart};

/// The client's own part as a session showed it.
pub(crate) struct MeasuredOverhead {
    item: BudgetItem,
    /// What the facts give under that session's settings.
    usual: Tokens,
}

impl MeasuredOverhead {
    fn under_settings_of(&self, startup: &Startup) -> BudgetItem {
        let usual = usual(startup, startup.model);
        if usual == self.usual {
            return self.item.clone();
        }
        let reason = message!("{}, adjusted for the settings that a trim has changed since", self.item.reason);
        BudgetItem {
            reason: Some(reason),
            ..item(ClientPart::Overhead, self.item.tokens + usual - self.usual, Basis::Estimated)
        }
    }
}

fn usual(startup: &Startup, model: &ModelSpec) -> Tokens {
    client_load::total(&client_load(startup.client(), model, &startup.workspace.settings, situation(startup)))
}

/// `supplied` is every other item.
pub(super) fn items(startup: &Startup, supplied: &[BudgetItem]) -> Vec<BudgetItem> {
    let recorded = startup.overhead.map(|overhead| overhead.under_settings_of(startup));
    let planning = if recorded.is_some() { plan_reminder(startup) } else { Tokens::ZERO };
    let mut items = recorded.map_or_else(|| typical(startup), |item| vec![item]);
    let wrappers = file_wrappers(startup) + other_wrappers(startup, supplied) + planning;
    items.extend((wrappers.is_positive()).then(|| item(ClientPart::Wrappers, wrappers, Basis::Estimated)));
    items
}

fn item(part: ClientPart, tokens: Tokens, basis: Basis) -> BudgetItem {
    let item = BudgetItem::new(ItemKind::Client, Owner::Client, tokens, basis);
    BudgetItem { name: Some(part.label().into()), part: Some(part), ..item }
}

/// What the facts say of this model under these settings.
fn typical(startup: &Startup) -> Vec<BudgetItem> {
    let parts = client_load(startup.client(), startup.model, &startup.workspace.settings, situation(startup));
    let tokens = |kind| parts.iter().filter(|part| part.kind == kind).map(|part| part.tokens).sum();
    let kinds = [ClientPart::SystemPrompt, ClientPart::Tools, ClientPart::Reminders];
    kinds.map(|kind| item(kind, tokens(kind), Basis::Estimated)).to_vec()
}

fn situation(startup: &Startup) -> StartConditions {
    let workspace = startup.workspace;
    let style = workspace.output_styles.iter().find(|style| style.load.is_startup());
    StartConditions {
        is_repository: workspace.repository.is_some(),
        // Where the checkout lies must not change a figure that is meant for every machine.
        is_worktree: !startup.project_only && workspace.repository.as_ref().is_some_and(Repository::is_worktree),
        has_own_skills: workspace.skills.iter().any(|skill| skill.load.is_startup()),
        replaces_coding: style.is_some_and(|style| !style.document.front_matter.is_true("keep-coding-instructions")),
        version: None,
    }
}

/// The session's first request, less all that is counted elsewhere.
pub(super) fn from_session(
    startup: &Startup,
    opening: &Opening,
    supplied: &[BudgetItem],
) -> Result<MeasuredOverhead, &'static str> {
    let model = startup.facts.model(&opening.model);
    if model.tokenizer != startup.tokenizer {
        return Err("the latest session counts in another vocabulary");
    }
    if opening.has_image {
        return Err("the latest session starts with an image");
    }
    if has_lost_bundled_skills(startup, opening, supplied) {
        return Err("the latest session lists a bundled skill that today's settings remove");
    }
    let usual = |model| usual(startup, model);
    let rest = opening.context - explained(startup, opening, supplied);
    if rest < usual(&model) / 4 {
        return Err("the latest session's first request is too small for today's files");
    }
    let (basis, remark) = match opening.instructions {
        _ if model.id != startup.model.id => (Basis::Estimated, ", adjusted from its model to this one"),
        None => (Basis::Estimated, ", which does not record its instruction files; today's are assumed"),
        Some(_) => (Basis::Measured, ""),
    };
    let tokens = (rest + usual(startup.model)) - usual(&model);
    let reason = message!("the rest of the latest session's first request{}", remark);
    let item = BudgetItem { reason: Some(reason), ..item(ClientPart::Overhead, tokens, basis) };
    Ok(MeasuredOverhead { item, usual: usual(startup.model) })
}

/// A session's own counts as part of its prompt, but with plan mode as the default every session gets one.
fn plan_reminder(startup: &Startup) -> Tokens {
    let is_planning = TextConditions::new(startup.client(), &startup.workspace.settings, &[]).hold("planning");
    if is_planning { startup.client().wrapper_tokens.plan_mode.of(startup.tokenizer) } else { Tokens::ZERO }
}

/// A session does not record its settings. This shows that they have changed, and with them the tools.
fn has_lost_bundled_skills(startup: &Startup, opening: &Opening, supplied: &[BudgetItem]) -> bool {
    let is_bundled = |name: &Name| startup.client().bundled_skills.iter().any(|skill| skill.name == name.as_str());
    let listed: HashSet<StartupSource> = supplied.iter().filter(|item| item.is_startup()).filter_map(source).collect();
    let mut then = opening.skills.iter().flatten().map(|line| &line.source);
    then.any(|source| matches!(source, StartupSource::Skill(name) if is_bundled(name)) && !listed.contains(source))
}

/// What the session sent for the things that are items: by its record, or else as they are today.
fn explained(startup: &Startup, opening: &Opening, supplied: &[BudgetItem]) -> Tokens {
    let today = |is_kind: &dyn Fn(ItemKind) -> bool| sum(supplied, |item| item.is_startup() && is_kind(item.kind));
    let known: HashSet<StartupSource> = supplied.iter().filter_map(source).collect();
    // A line that no item accounts for, such as an account's skill, stays in the overhead.
    let accounted = |lines: &Vec<SentPart>| {
        lines.iter().filter(|line| known.contains(&line.source)).map(|line| startup.count(&line.text) + Tokens(1)).sum()
    };
    let files = opening.instructions.as_ref().map(|text| startup.count(text));
    let (skills, agents) = (opening.skills.as_ref().map(accounted), opening.agents.as_ref().map(accounted));
    opening.prompt_tokens(startup.tokenizer)
        + files.unwrap_or_else(|| today(&ItemKind::is_file) + file_wrappers(startup))
        + skills.unwrap_or_else(|| today(&|kind| matches!(kind, ItemKind::Skill | ItemKind::Command)))
        + agents.unwrap_or_else(|| today(&|kind| kind == ItemKind::Agent))
        + today(&|kind| kind == ItemKind::OutputStyle)
        + opening.services().map(|part| startup.count(&part.text)).sum::<Tokens>()
        + other_wrappers(startup, supplied)
}

/// An introduction, then a heading with the path of each file; the memory index is quoted line by line.
fn file_wrappers(startup: &Startup) -> Tokens {
    let (workspace, wrappers) = (startup.workspace, &startup.client().wrapper_tokens);
    let root = workspace.repository.as_ref().map_or(&workspace.cwd, |repository| &repository.root);
    // Where the checkout lies must not change a figure that is meant for every machine.
    let path_tokens = |path: &std::path::Path| {
        let whole = paths::text(path);
        startup.count(&paths::below(&whole, &paths::text(root)).filter(|_| startup.project_only).unwrap_or(whole))
    };
    let files = workspace.instructions.iter().filter(|file| file.load.is_startup()).map(|file| {
        let heading = if file.origin == Supplier::User { wrappers.user_file } else { wrappers.project_file };
        heading.of(startup.tokenizer)
            + if startup.client().omits_file_paths { Tokens::ZERO } else { path_tokens(&file.document.path) }
    });
    let index = workspace.memory.index.iter().filter(|index| index.load.is_startup()).map(|index| {
        let warning = if index.lost.is_empty() { Tokens::ZERO } else { wrappers.memory_warning.of(startup.tokenizer) };
        let prefixes = Tokens(index.sent.lines().count() as u64);
        wrappers.memory_index.of(startup.tokenizer) + path_tokens(&index.document.path) + prefixes + warning
    });
    let headings: Tokens = files.chain(index).sum();
    let introduction = if headings.is_zero() { Tokens::ZERO } else { wrappers.instructions.of(startup.tokenizer) };
    let skill_roots = workspace.skills.iter().filter_map(|skill| skill.file.as_ref()?.new_root.as_deref());
    headings
        + introduction
        + skill_roots.map(|root| path_tokens(root) + wrappers.skill_root.of(startup.tokenizer)).sum()
}

fn other_wrappers(startup: &Startup, supplied: &[BudgetItem]) -> Tokens {
    let wrappers = &startup.client().wrapper_tokens;
    let sent =
        supplied.iter().filter(|item| item.is_startup() && item.tokens.is_positive() && item.owner != Owner::Client);
    let each = sent.map(|item| match item.kind {
        ItemKind::OutputStyle => wrappers.output_style.of(startup.tokenizer),
        ItemKind::Hook => wrappers.hook.of(startup.tokenizer),
        // The line break after its line, which o200k joins with a closing bracket.
        ItemKind::Skill if startup.client().shortens_descriptions => Tokens::ZERO,
        ItemKind::Skill | ItemKind::Command | ItemKind::Agent => Tokens(1),
        _ => Tokens::ZERO,
    });
    let mut servers = startup.opening.iter().flat_map(|opening| opening.servers.values());
    let has_instructions = servers.any(|server| !server.instructions.is_empty());
    each.sum::<Tokens>() + if has_instructions { wrappers.mcp_instructions.of(startup.tokenizer) } else { Tokens::ZERO }
}
