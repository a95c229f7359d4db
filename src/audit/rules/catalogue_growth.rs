use jiff::civil::Date;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::Message;
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::prose::outline::{Passage, PassageForm};
use crate::read::project_facts::history::PathChange;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::CatalogueGrowth,
    severity: Severity::Note,
    summary: "An always-loaded file that grows with the facts",
    what: "A file that always loads and, in git, has at least doubled through four or more commits that hardly removed \
        anything; one that holds a dozen dated entries; and a memory index that holds its facts itself instead of \
        linking to notes.",
    why: "A file that gains a line with every fact has no limit, and every request pays for all of it. A router stays \
        the same size: it says where each kind of fact is kept, and the model reads that when it needs to.",
    example: "- 2026-03-02: the tax service rounds half up\n- 2026-03-09: staging has no mail server\n- ...",
    instead: "Before you call an outside service, read its quirks in docs/services.md.",
    find,
};

const RECENT_COMMITS: usize = 40;
const FEWEST_GROWING_COMMITS: usize = 4;
const FEWEST_LINES_GAINED: usize = 15;
const FEWEST_DATED_ENTRIES: usize = 12;
const FEWEST_UNLINKED_FACTS: usize = 40;
const HELP: &str = "keep the facts in files that are read on demand, and here only a line that says where each kind is";

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let documents = || subject.documents.iter().filter(|document| document.is_always_loaded() && document.is_markdown);
    let in_git = |document: &ProseDocument| {
        let is_long = document.source.lines().count() > FEWEST_LINES_GAINED;
        subject.within_project(&subject.root, &document.real_path.to_string_lossy()).filter(|_| is_long)
    };
    let files: Vec<String> = documents().filter_map(in_git).collect();
    let changes = subject.project.changes(&files.iter().map(String::as_str).collect::<Vec<_>>());
    let check = |document: &ProseDocument| {
        let (place, message) = dated_entries(document)
            .or_else(|| unlinked_facts(document))
            .or_else(|| growth(document, changes.get(&in_git(document)?)?))?;
        Some(place.report(message, RemedyKind::Move, HELP).stake(subject.tokens(document.body())))
    };
    documents().filter_map(check).collect()
}

fn dated_entries(document: &ProseDocument) -> Option<(FindingPlace, Message)> {
    let is_dated = |passage: &&Passage| {
        let start = document.text(&passage.range).trim_start_matches(['*', '[', '(', '`']);
        let end = start.trim_end_matches(['.', ')', ']', '）', '。']);
        let dates = [start.get(..10), end.get(end.len().saturating_sub(10)..)];
        !start.contains(".md)") && dates.into_iter().flatten().any(|date| date.parse::<Date>().is_ok())
    };
    let dated: Vec<&Passage> = document.outline.passages.iter().filter(is_dated).collect();
    let message = message!("this file always loads, and keeps a log of {} dated entries", dated.len());
    (dated.len() >= FEWEST_DATED_ENTRIES).then(|| (FindingPlace::at(document, dated[0].range.clone()), message))
}

fn unlinked_facts(document: &ProseDocument) -> Option<(FindingPlace, Message)> {
    let entries =
        || document.outline.passages.iter().filter(|passage| matches!(passage.form, PassageForm::Entry { .. }));
    let is_fact = |passage: &&Passage| {
        !document.text(&passage.range).contains(".md") && !document.text(&passage.range).contains("[[")
    };
    let facts: Vec<&Passage> = entries().filter(is_fact).collect();
    let is_catalogue = document.kind == DocumentKind::Index
        && facts.len() >= FEWEST_UNLINKED_FACTS
        && facts.len() * 2 > entries().count();
    let message = message!("the index holds {} facts itself instead of links to notes", facts.len());
    is_catalogue.then(|| (FindingPlace::at(document, facts[0].range.clone()), message))
}

fn growth(document: &ProseDocument, changes: &[PathChange]) -> Option<(FindingPlace, Message)> {
    let now = document.source.lines().count();
    // The oldest change may be the file's creation, and a trim starts the count again.
    let changes = &changes[..(changes.len() - 1).min(RECENT_COMMITS)];
    let is_trim = |change: &PathChange| change.removed > change.added + now / 10;
    let changes = &changes[..changes.iter().position(is_trim).unwrap_or(changes.len())];
    let (added, removed) =
        changes.iter().fold((0, 0), |(added, removed), change| (added + change.added, removed + change.removed));
    let growing = changes.iter().filter(|change| change.added > change.removed).count();
    let gained = added.checked_sub(removed)?;
    // One large commit is a rewrite and no habit.
    let is_steady = changes.iter().all(|change| change.added.saturating_sub(change.removed) * 2 <= gained);
    let is_catalogue = growing >= FEWEST_GROWING_COMMITS
        && gained >= FEWEST_LINES_GAINED
        && gained * 2 >= now
        && removed * 4 <= added
        && is_steady;
    let message = message!(
        "this file always loads, and grew from {} to {} lines in {} commits",
        now.saturating_sub(gained),
        now,
        growing
    );
    is_catalogue.then(|| (FindingPlace::line(document, 1), message))
}
