//! The items whose text is on disk.

use std::collections::{HashMap, HashSet};

use super::Startup;
use super::even_listing::bare_line;
use super::listing::SkillListing;
use crate::model::figure::plural;
use crate::model::text::{FilePath, Name};
use crate::model::{Basis, Message, Tokens, size};
use crate::read::workspace::document::MarkdownFile;
use crate::read::workspace::instructions::{self, FailedImport, Importer};
use crate::read::workspace::markdown::{self, without_comments};
use crate::read::workspace::skills::{self, Skill};
use crate::read::workspace::{Load, LoadTrigger, SkipCause, Supplier};
use crate::report::budget::{BudgetItem, BudgetSection, ImportedBy, ItemKind, ItemLoad, ListingState, Owner};

/// A file from this size on is broken down by heading.
const LARGE_FILE: Tokens = Tokens(400);

pub(super) fn instructions(startup: &Startup) -> Vec<BudgetItem> {
    let found = startup.workspace.instructions.iter().map(|file| {
        let kind = match file.kind {
            instructions::InstructionKind::ClaudeMd | instructions::InstructionKind::AgentsMd => ItemKind::Instructions,
            instructions::InstructionKind::Rule => ItemKind::Rule,
            instructions::InstructionKind::Import => ItemKind::Import,
        };
        let item = startup.item(kind, file.origin, &file.load, Some(&file.document.path), &file.sent);
        let reason = match &file.load {
            Load::OnDemand(LoadTrigger::Folder(folder)) if file.document.path.parent() == Some(folder) => {
                Some("with a file under its folder".into())
            }
            _ => item.reason.clone(),
        };
        let cut = file.overflow.as_ref().map(|overflow| {
            let (lost, cap) = (plural(overflow.lost.lines().count(), "line"), size::grouped(overflow.cap as u64));
            message!(
                "cut at line {}, losing {}; the project's files may have {} bytes together ({})",
                overflow.first_line,
                lost,
                cap,
                overflow.setting
            )
        });
        BudgetItem {
            imported_by: file.importer.as_ref().map(imported_by),
            reason: reason.or(cut),
            lost_lines: file.overflow.as_ref().map(|overflow| overflow.lost.lines().count()),
            first_lost_line: file.overflow.as_ref().map(|overflow| overflow.first_line),
            ..item
        }
    });
    let mut seen = HashSet::new();
    let meant = startup.workspace.failed_imports.iter().filter(|import| was_meant(startup, import));
    let failed = meant.filter(|import| seen.insert(&import.target)).map(|import| {
        let load = Load::Never(import.cause.clone());
        let item = startup.item(ItemKind::Import, import.origin, &load, Some(&import.target), "");
        BudgetItem { imported_by: Some(imported_by(&import.importer)), ..item }
    });
    found.chain(failed).collect()
}

/// `@alice` and `@types/node` are mentions, not broken imports.
fn was_meant(startup: &Startup, import: &FailedImport) -> bool {
    let names_a_file = import.target.extension().is_some() && startup.client().is_importable(&import.target);
    !import.is_in_code && (import.cause != SkipCause::Missing || names_a_file)
}

fn imported_by(importer: &Importer) -> ImportedBy {
    ImportedBy { path: FilePath::of(&importer.path), line: importer.line, depth: importer.depth }
}

pub(super) fn memory(startup: &Startup) -> Vec<BudgetItem> {
    let memory = &startup.workspace.memory;
    let index = memory.index.iter().map(|index| {
        let item =
            startup.item(ItemKind::MemoryIndex, Supplier::User, &index.load, Some(&index.document.path), &index.sent);
        let cut = index.first_lost_line.map(|line| {
            let facts = startup.client();
            let characters = size::grouped(facts.memory_index_max_characters as u64);
            let lost = plural(index.lost.lines().count(), "line");
            message!(
                "cut at line {}, losing {}; the caps are {} lines and {} characters",
                line,
                lost,
                facts.memory_index_max_lines,
                characters
            )
        });
        let lost_lines = cut.as_ref().filter(|_| item.is_startup()).map(|_| index.lost.lines().count());
        BudgetItem {
            reason: item.reason.clone().or(cut),
            lost_lines,
            first_lost_line: lost_lines.and(index.first_lost_line),
            ..item
        }
    });
    let notes = memory.notes.iter().filter(|_| memory.off.is_none()).map(|note| BudgetItem {
        load: ItemLoad::OnDemand,
        reason: Some("when the model reads it".into()),
        ..startup.item(ItemKind::MemoryNote, Supplier::User, &Load::Startup, Some(&note.path), &note.raw)
    });
    index.chain(notes).collect()
}

pub(super) fn output_styles(startup: &Startup) -> Vec<BudgetItem> {
    let workspace = startup.workspace;
    let own = workspace.output_styles.iter().map(|style| {
        let MarkdownFile { path, .. } = &style.document;
        let item =
            startup.item(ItemKind::OutputStyle, style.origin, &style.load, Some(path), style.document.body().trim());
        BudgetItem { name: Some(Name::new(&style.name).into()), ..item }
    });
    let is_own = workspace.output_styles.iter().any(|style| style.load.is_startup());
    let chosen = workspace.settings.text("outputStyle").filter(|_| !is_own && workspace.settings.bare_by().is_none());
    let built_in = chosen.and_then(|name| startup.client().builtin_output_styles.get_key_value(name));
    let built_in = built_in.map(|(name, tokens)| BudgetItem {
        name: Some(Name::new(name).into()),
        ..BudgetItem::new(ItemKind::OutputStyle, Owner::Client, tokens.of(startup.tokenizer), Basis::Estimated)
    });
    own.chain(built_in).collect()
}

pub(super) fn agents(startup: &Startup) -> Vec<BudgetItem> {
    let items = startup.workspace.agents.iter().map(|agent| BudgetItem {
        name: Some(Name::new(&agent.name).into()),
        ..startup.item(ItemKind::Agent, agent.origin, &agent.load, Some(&agent.document.path), &agent.line)
    });
    items.collect()
}

pub(super) fn skills(startup: &Startup, listing: &SkillListing) -> Vec<BudgetItem> {
    let own = startup
        .workspace
        .skills
        .iter()
        .zip(&listing.own)
        .map(|(skill, &state)| own_skill(startup, skill, state, listing));
    let listed = listing.bundled.iter().filter(|(_, state)| *state != ListingState::Hidden);
    let cap = skills::description_cap(&startup.workspace.settings, startup.client());
    let bundled = listed.map(|&(skill, state)| {
        let whole = skill.tokens.of(startup.tokenizer) * skill.capped_columns(cap) as u64 / skill.columns.max(1) as u64;
        let name_alone = || startup.count(&format!("- {}", skill.name));
        let tokens = match listing.description_cap {
            Some(cap) => {
                startup.count(&bare_line(skill))
                    + skill.tokens.of(startup.tokenizer) * cap.min(skill.columns) as u64 / skill.columns.max(1) as u64
            }
            None if state == ListingState::Described => whole,
            None => name_alone(),
        };
        let item = BudgetItem::new(ItemKind::Skill, Owner::Client, tokens, Basis::Estimated);
        BudgetItem { name: Some(Name::new(&skill.name).into()), listing: Some(state), ..item }
    });
    let refused =
        startup.workspace.plugins.iter().filter(|plugin| !plugin.load.is_startup()).map(|plugin| BudgetItem {
            name: Some(Name::new(&plugin.id).into()),
            ..startup.item(ItemKind::Plugin, Supplier::Plugin, &plugin.load, None, "")
        });
    own.chain(bundled).chain(refused).collect()
}

fn own_skill(startup: &Startup, skill: &Skill, state: ListingState, listing: &SkillListing) -> BudgetItem {
    let kind = if skill.kind == skills::SkillKind::Skill { ItemKind::Skill } else { ItemKind::Command };
    let unlisted =
        startup.workspace.settings.listing_off_by().map(|switch| Load::Never(SkipCause::SwitchedOff(switch)));
    let load = unlisted.as_ref().filter(|_| skill.load.is_startup()).unwrap_or(&skill.load);
    let is_left_out = state == ListingState::Hidden && load.is_startup() && listing.description_cap.is_some();
    let load = if is_left_out { &Load::Never(SkipCause::ListingFull) } else { load };
    let line = match listing.description_cap {
        _ if state == ListingState::Hidden => String::new(),
        Some(cap) => skill.line_within(cap),
        None => skill.line(state == ListingState::Described),
    };
    let item = startup.item(kind, skill.origin, load, Some(&skill.document.path), &line);
    let remark = match state {
        ListingState::NameOnly if skill.is_name_only => Some("skillOverrides lists it by name only"),
        ListingState::NameOnly if listing.wanted <= listing.budget => Some("this client lists skills by name only"),
        ListingState::NameOnly => Some("its description does not fit the listing's budget"),
        _ => None,
    };
    let reason = item.reason.clone().or(remark.map(Message::from));
    BudgetItem { name: Some(Name::new(&skill.name).into()), listing: Some(state), reason, ..item }
}

/// Breaks large files down by heading, and gives each skill the size of its body.
pub(super) fn add_details(startup: &Startup, items: &mut [BudgetItem]) {
    let workspace = startup.workspace;
    let instructions = workspace.instructions.iter().map(|file| &file.document);
    let index = workspace.memory.index.iter().filter(|index| index.lost.is_empty()).map(|index| &index.document);
    let documents = instructions.chain(index).chain(workspace.skills.iter().map(|skill| &skill.document));
    let by_path: HashMap<FilePath, &MarkdownFile> =
        documents.map(|document| (FilePath::of(&document.path), document)).collect();
    for item in items.iter_mut().filter(|item| item.load != ItemLoad::Never) {
        let Some(document) = item.path.as_ref().and_then(|path| by_path.get(path)) else { continue };
        if item.listing.is_some() {
            item.body_tokens = Some(startup.count(document.body().trim()));
        } else if item.is_startup() && item.tokens >= LARGE_FILE && item.lost_lines.is_none() {
            let section = |part: &markdown::Section| BudgetSection {
                tokens: startup.count(without_comments(&document.raw[part.range.clone()]).trim()),
                name: Name::new(&part.title),
                line: part.line,
                last_line: part.last_line,
            };
            item.sections = main_sections(document).into_iter().map(section).collect();
        }
    }
}

/// The sections that part a file, passing through a title that spans most of it.
fn main_sections(document: &MarkdownFile) -> Vec<&markdown::Section> {
    let all = document.sections();
    let mut chosen: Vec<&markdown::Section> = Vec::new();
    for (index, section) in all.iter().enumerate() {
        let has_parts = all.get(index + 1).is_some_and(|next| next.level > section.level);
        let is_title = has_parts && section.range.len() * 5 > document.body().len() * 3;
        if !is_title && chosen.last().is_none_or(|last| last.range.end <= section.range.start) {
            chosen.push(section);
        }
    }
    if chosen.len() == all.len() && all.len() == 1 { Vec::new() } else { chosen }
}
