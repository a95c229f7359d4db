//! Folder trees, as they are drawn in text.

use super::document::ProseDocument;
use super::outline::{Passage, PassageForm};
use super::wording::Wording;

const BRANCHES: [&str; 6] = ["├", "└", "|--", "`--", "+--", "\\--"];
const PATTERN_WORDS: &str =
    "each|every|place|put|new|should|must|pattern|convention*|example|e g|chaque|exemple|每个|新建|新增|示例|例如";

pub(crate) struct DrawnEntry<'a> {
    pub(crate) name: &'a str,
    /// What follows the name on its line.
    pub(crate) remark: &'a str,
    column: usize,
}

/// The entries of a passage that is drawn or indented as a tree, unless it is introduced as a pattern to follow.
pub(crate) fn entries<'a>(document: &'a ProseDocument, block: &Passage) -> Option<Vec<DrawnEntry<'a>>> {
    let text = document.text(&block.range);
    let is_drawn = text.lines().filter(|line| BRANCHES.iter().any(|branch| line.contains(branch))).count() >= 3;
    let entries: Vec<DrawnEntry> = text.lines().filter_map(entry).collect();
    let is_indented = matches!(block.form, PassageForm::Code { .. })
        && entries.iter().filter(|entry| is_path(entry.name)).count() * 10 >= entries.len() * 8
        && text.lines().filter(|line| line.starts_with("  ")).count() >= 3
        && entries.iter().filter(|entry| entry.name.ends_with('/')).count() >= 2;
    let introduction = || document.lead_in(block.range.start).map_or("", |range| document.text(&range));
    ((is_drawn || is_indented) && !Wording::of(introduction()).has(PATTERN_WORDS)).then_some(entries)
}

/// Gives, for each entry, the position of the folder that it stands in.
pub(crate) fn parents(entries: &[DrawnEntry]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let parent = |(position, entry): (usize, &DrawnEntry)| {
        while open.pop_if(|folder| entries[*folder].column >= entry.column).is_some() {}
        let parent = open.last().copied();
        open.push(position);
        parent
    };
    entries.iter().enumerate().map(parent).collect()
}

pub(crate) fn is_path(name: &str) -> bool {
    let is_extension =
        |ending: &str| (1..=8).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase());
    name.ends_with('/') || name.rsplit_once('.').is_some_and(|(_, ending)| is_extension(ending))
}

fn entry(line: &str) -> Option<DrawnEntry<'_>> {
    let rest = line.trim_start_matches(|character: char| character.is_whitespace() || "│├└─|`+-\\".contains(character));
    let name = rest.split_whitespace().next()?;
    Some(DrawnEntry {
        name,
        remark: rest[name.len()..].trim(),
        column: line[..line.len() - rest.len()].chars().count(),
    })
}
