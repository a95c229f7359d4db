use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::Message;
use crate::prose::document::ProseDocument;
use crate::prose::outline::{Passage, PassageForm};
use crate::prose::tree::{self, DrawnEntry, is_path};
use crate::prose::wording::Wording;
use crate::read::project_facts::tasks::manifest_words;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::DerivableContent,
    severity: Severity::Warning,
    summary: "A folder tree or a dependency list",
    what: "A folder tree, or a list of dependencies, of five entries or more in a file that always loads. A tree in \
        which a third of the entries are explained is only a note, and one that shows a convention is left alone, \
        as is a list that says what each dependency is for.",
    why: "The model can list a folder or open a manifest when it needs to, and gets the present state. The copy is \
        paid for in every request and goes stale without a sign.",
    example: "src/\n├── api/\n│   ├── orders.ts\n│   └── users.ts\n└── db/",
    instead: "Handlers live in src/api and never touch the database directly.",
    find,
};

const FEWEST_ENTRIES: usize = 5;
const LISTS_FOLDERS: &str = "the model lists folders when it needs them";
const DEPENDENCY_HEADINGS: &str = "dependencies|dependances|libraries|bibliotheques|依赖|依賴";

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let manifests = LazyCell::new(|| manifest_words(subject.project.listing()));
    let mut drafts = Vec::new();
    for document in subject.instructions().filter(|document| document.is_always_loaded() && document.is_markdown) {
        let blocks =
            document.outline.passages.iter().filter(|passage| !matches!(passage.form, PassageForm::Entry { .. }));
        drafts.extend(
            blocks.filter_map(|block| tree(subject, document, block).or_else(|| manifest(subject, document, block))),
        );
        drafts.extend(nested_lists(subject, document));
        for sentence in document.sentences() {
            let Some((label, rest)) = document.text(&sentence).split_once([':', '：']) else { continue };
            let names: Option<Vec<_>> =
                rest.trim_end_matches(['.', '。']).split([',', '，', '、']).map(bare_name).collect();
            let names = names.filter(|names| names.len() >= FEWEST_ENTRIES).unwrap_or_default();
            if !names.is_empty()
                && Wording::of(label).has(DEPENDENCY_HEADINGS)
                && names.iter().all(|(name, _)| manifests.contains(name))
            {
                drafts.push(dependencies(subject, document, sentence, names.len()));
            }
        }
        for list in document.lists().into_iter().filter(|list| list.len() >= FEWEST_ENTRIES) {
            let has_heading = Wording::of(document.text(&list[0].heading)).has(DEPENDENCY_HEADINGS);
            let is_dependency = |entry: &&&Passage| {
                bare_name(document.text(&entry.range)).is_some_and(|(name, has_version)| {
                    (has_heading && has_version) || ((has_heading || has_version) && manifests.contains(&name))
                })
            };
            let count = list.iter().filter(is_dependency).count();
            if count >= FEWEST_ENTRIES && count * 3 >= list.len() * 2 {
                drafts.push(dependencies(
                    subject,
                    document,
                    list[0].range.start..list[list.len() - 1].range.end,
                    count,
                ));
            }
        }
    }
    drafts
}

fn tree(subject: &AuditSubject, document: &ProseDocument, block: &Passage) -> Option<DraftFinding> {
    let text = document.text(&block.range);
    let entries = tree::entries(document, block).filter(|entries| entries.len() >= FEWEST_ENTRIES)?;
    let paths = entries.iter().filter(|entry| is_path(entry.name)).count();
    // A pattern for new folders, or a diagram, cannot be read off the disk.
    if entries.iter().any(|entry| entry.name.contains(['<', '{']))
        || (paths * 2 < entries.len() && !is_on_disk(subject, &entries))
    {
        return None;
    }
    let explained = entries.iter().filter(|entry| !entry.remark.is_empty()).count();
    let message = tree_message(entries.len());
    let place = FindingPlace::at(document, block.range.clone());
    let draft = if explained * 3 < entries.len() {
        place.report(message, RemedyKind::Delete, LISTS_FOLDERS)
    } else {
        place
            .report(message, RemedyKind::Update, "keep only the entries whose purpose their name does not tell")
            .severity(Severity::Note)
    };
    Some(draft.stake(subject.tokens(text)))
}

/// A tree written as a list within a list, of nothing but names.
fn nested_lists(subject: &AuditSubject, document: &ProseDocument) -> Vec<DraftFinding> {
    let name = |passage: &Passage| document.text(&passage.range).trim_matches(['`', '*']);
    let is_entry = |passage: &Passage| {
        matches!(passage.form, PassageForm::Entry { .. }) && !name(passage).contains(' ') && is_path(name(passage))
    };
    let is_nested = |passage: &Passage| matches!(passage.form, PassageForm::Entry { is_nested: true, .. });
    let report = |run: &[Passage]| {
        let range = run[0].range.start..run[run.len() - 1].range.end;
        let tokens = subject.tokens(document.text(&range));
        FindingPlace::at(document, range)
            .report(tree_message(run.len()), RemedyKind::Delete, LISTS_FOLDERS)
            .stake(tokens)
    };
    let runs = document.outline.passages.split(|passage| !is_entry(passage));
    let is_tree = |run: &&[Passage]| run.len() >= FEWEST_ENTRIES && !is_nested(&run[0]) && run.iter().any(is_nested);
    runs.filter(is_tree).map(report).collect()
}

fn tree_message(entries: usize) -> Message {
    message!("this folder tree of {} entries can be read off the disk", entries)
}

fn is_on_disk(subject: &AuditSubject, entries: &[DrawnEntry]) -> bool {
    let is_there = |entry: &&DrawnEntry| subject.project.has_path_ending(entry.name.trim_end_matches('/'));
    entries.iter().filter(is_there).count() * 2 >= entries.len()
}

/// A manifest's own syntax, pasted into a code block.
fn manifest(subject: &AuditSubject, document: &ProseDocument, block: &Passage) -> Option<DraftFinding> {
    let text = document.text(&block.range);
    let is_labelled =
        text.contains("ependencies") || Wording::of(document.text(&block.heading)).has(DEPENDENCY_HEADINGS);
    let names: BTreeSet<String> =
        text.lines().filter_map(bare_name).filter(|(_, has_version)| *has_version).map(|(name, _)| name).collect();
    let is_list = is_labelled && matches!(block.form, PassageForm::Code { .. }) && names.len() >= FEWEST_ENTRIES;
    is_list.then(|| dependencies(subject, document, block.range.clone(), names.len()))
}

/// The name in an entry that holds nothing else but perhaps a version, and whether it has one.
fn bare_name(entry: &str) -> Option<(String, bool)> {
    let is_break = |character: char| character.is_whitespace() || "`*\"':：=,|()^~<>".contains(character);
    let mut words = entry.split(is_break).filter(|word| !word.is_empty());
    let first = words.next()?;
    let (name, pinned) = first.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unzip();
    let is_version =
        |word: &str| word.trim_start_matches('v').starts_with(|character: char| character.is_ascii_digit());
    let versions: Vec<&str> = pinned.into_iter().chain(words).filter(|word| !word.is_empty()).collect();
    versions.iter().all(|word| is_version(word)).then(|| (name.unwrap_or(first).to_lowercase(), !versions.is_empty()))
}

fn dependencies(
    subject: &AuditSubject,
    document: &ProseDocument,
    range: std::ops::Range<usize>,
    count: usize,
) -> DraftFinding {
    let message = message!("this list of {} dependencies repeats what a manifest says", count);
    let help = "name only the choices that the model could get wrong, with their reason";
    let tokens = subject.tokens(document.text(&range));
    FindingPlace::at(document, range).report(message, RemedyKind::Delete, help).stake(tokens)
}
