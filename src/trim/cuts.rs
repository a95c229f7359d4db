//! The `cuts` of `budget`. They come from the sizes that it has, and nothing is tried.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use super::parts::{self, MovablePart, PartGroup};
use crate::audit::rules::rule_always_loads::meant_patterns;
use crate::model::text::FilePath;
use crate::model::{Message, Tokens};
use crate::prose::document::{self, ProseDocument};
use crate::prose::generated;
use crate::read::workspace::instructions::{Instruction, InstructionKind};
use crate::read::workspace::{Supplier, Workspace};
use crate::report::budget::{Budget, BudgetItem, CutKind, Safety, SuggestedCut};

const MOST_CUTS: usize = 10;
const SMALLEST_CUT: Tokens = Tokens(200);
/// A heading and a link stay behind, and typically take this much.
const LEFT_BEHIND: Tokens = Tokens(25);

/// The largest sections and files that could move, largest first. None lies within another.
pub(crate) fn cuts<'a>(workspace: &'a Workspace, root: &Path, budget: &Budget) -> Vec<SuggestedCut> {
    let large = budget.items.iter().filter(|item| item.is_startup() && item.tokens >= SMALLEST_CUT);
    let items: HashMap<&FilePath, &BudgetItem> = large.filter_map(|item| Some((item.path.as_ref()?, item))).collect();
    let is_editable = |file: &&Instruction| file.origin == Supplier::User || file.document.path.starts_with(root);
    let mut sized: Vec<(Tokens, &Instruction, Option<usize>)> = Vec::new();
    for file in parts::files(workspace).filter(is_editable) {
        let Some(item) = items.get(&FilePath::of(&file.document.path)) else { continue };
        if !item.sections.is_empty() && !parts::is_for_people(file) && !names_its_files(file) {
            sized.extend(item.sections.iter().map(|section| (section.tokens, file, Some(section.line))));
        } else if file.kind == InstructionKind::Rule || file.kind == InstructionKind::Import {
            sized.push((item.tokens, file, None));
        }
    }
    sized.retain(|(tokens, ..)| *tokens >= SMALLEST_CUT);
    sized.sort_by_key(|(tokens, ..)| Reverse(*tokens));
    let mut opened = HashMap::new();
    let cut = |(tokens, file, line): (Tokens, &'a Instruction, Option<usize>)| {
        let (parts, generated) = opened.entry(file.document.path.clone()).or_insert_with(|| {
            let document = ProseDocument::new(&file.document, document::DocumentKind::Instructions, &file.load);
            (parts::of_file(workspace, file), generated::ranges(&document))
        });
        let part = parts.iter().find(|part| part.section.map(|section| section.line) == line)?;
        let is_edited = part.section.is_some() || file.kind != InstructionKind::Import;
        (!is_edited || !generated::touches(generated, &part.range())).then(|| describe(part, tokens))
    };
    let mut cuts: Vec<SuggestedCut> = sized.into_iter().filter_map(cut).take(MOST_CUTS).collect();
    cuts.sort_by_key(|cut| Reverse(cut.tokens));
    cuts
}

fn names_its_files(file: &Instruction) -> bool {
    let front_matter = &file.document.front_matter;
    file.kind == InstructionKind::Rule
        && meant_patterns(front_matter).is_scoped()
        && !front_matter.is_true("alwaysApply")
}

fn describe(part: &MovablePart, size: Tokens) -> SuggestedCut {
    let cut = |id: Message, kind, tokens, message| SuggestedCut {
        id,
        kind,
        safety: Safety::Review,
        tokens,
        message,
        path: Some(FilePath::of(&part.file.document.path)),
        line: Some(part.line()),
    };
    if names_its_files(part.file) {
        let message = message!("{} names its files in a form that Claude Code ignores.", part.label());
        return cut(part.id_in(PartGroup::MEANT), CutKind::ScopeRule, size, message);
    }
    let is_import = part.section.is_none() && part.file.kind == InstructionKind::Import;
    let kind = if is_import { CutKind::DropImport } else { CutKind::MoveToDocument };
    let message = if part.is_data {
        message!("{} is only code and tables, and can move behind a link.", part.label())
    } else {
        message!("{} can move behind a link, if you find that it can wait until it is needed.", part.label())
    };
    cut(part.id(), kind, size - LEFT_BEHIND, message)
}
