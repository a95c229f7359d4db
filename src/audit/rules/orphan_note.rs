use std::collections::{HashMap, HashSet};

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::memory::{self, Names};
use crate::audit::subject::AuditSubject;
use crate::model::message::named_path;
use crate::model::paths;
use crate::model::text::{Words, excerpt, one_line, utf16_len};
use crate::patch::{FileChange, FileEdit};
use crate::prose::document::ProseDocument;
use crate::prose::links;
use crate::prose::words::is_han;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::OrphanNote,
    severity: Severity::Warning,
    summary: "A memory note that the index does not lead to",
    what: "A note that no chain of Markdown links, `[[wiki]]` links or mentions of its file name reaches from \
        MEMORY.md or from an instruction file. Archived notes, by folder or by `status`, are left alone.",
    why: "Only the index loads. The model does not know that the note exists, and may well write it again.",
    example: "memory/deploy_freeze.md    (no line in MEMORY.md)",
    instead: "- [Deploy freeze](deploy_freeze.md): no releases in December",
    find,
};

const DESCRIPTION_COLUMNS: usize = 150;

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    if subject.index().is_some_and(|index| !index.is_markdown) {
        return Vec::new();
    }
    let (names, folder) = (Names::of(subject), paths::text(&subject.workspace.memory.folder));
    let relative = |note: &ProseDocument| paths::below(&paths::text(&note.path), &folder).unwrap_or_default();
    // By file name, and by each folder above: a link to a folder leads to all that is in it.
    let mut places: HashMap<String, Vec<&ProseDocument>> = HashMap::new();
    for note in subject.notes() {
        for part in relative(note).split_inclusive('/') {
            places.entry(part.to_owned()).or_default().push(note);
        }
    }
    let mut waiting: Vec<&ProseDocument> = subject.index().into_iter().chain(subject.instructions()).collect();
    let mut reached = HashSet::new();
    while let Some(document) = waiting.pop().filter(|_| !places.is_empty()) {
        let links = || document.outline.links.iter().filter_map(|link| Some((link.is_wiki, link.file()?)));
        let by_wiki = links().filter(|(is_wiki, _)| *is_wiki).filter_map(|(_, name)| names.find(&name));
        let words =
            document.source.split(|character: char| !character.is_alphanumeric() && !"-_./'’".contains(character));
        let spelt =
            words.flat_map(|word| [word, word.trim_matches(is_han)]).map(|word| word.trim_end_matches('.').to_owned());
        let last_part = |path: String| path.split_inclusive('/').next_back().and_then(|part| places.get(part));
        let by_name = links().map(|(_, path)| path).chain(spelt).filter_map(last_part).flatten().copied();
        waiting.extend(by_wiki.chain(by_name).filter(|note| reached.insert(&note.path)));
    }
    let (facts, index) = (subject.facts.startup(None), subject.workspace.memory.index.as_ref());
    let (mut lines, mut characters) = index.map_or((0, 0), |index| (index.lines, index.characters));
    let report = |note: &ProseDocument| {
        let message = if subject.index().is_some() {
            "nothing in the index leads to this note"
        } else {
            "no MEMORY.md leads to this note"
        };
        let help = message!(
            "add a line with a link to {} to MEMORY.md, or delete the note if it is spent",
            named_path(relative(note))
        );
        let line = note.entry(&["description", "name"]).map_or(1, |_| note.line_of_field(&["description", "name"]));
        let entry = entry(note, &relative(note));
        (lines, characters) = (lines + 1, characters + utf16_len(&entry));
        let has_room = lines <= facts.memory_index_max_lines && characters <= facts.memory_index_max_characters;
        let index_path = subject.workspace.memory.folder.join("MEMORY.md");
        let real_index = subject.index().map_or(&index_path, |index| &index.real_path);
        let keeps_audience = subject.audience(note).is_same_as(&subject.audience_of(real_index));
        let listing = (has_room && keeps_audience).then(|| FileEdit::new(&index_path, FileChange::Append(entry)));
        let draft = FindingPlace::line(note, line)
            .report(message, RemedyKind::Update, help)
            .stake(subject.tokens(&note.source));
        draft.mend(listing).safe_if(true)
    };
    let is_orphan = |note: &&ProseDocument| {
        !reached.contains(&note.path) && !memory::is_retired(subject, note) && !note.path.ends_with("README.md")
    };
    subject.notes().filter(is_orphan).map(report).collect()
}

/// The index loads in every session, so a name or description that may hold a secret stays out of it.
fn entry(note: &ProseDocument, link: &str) -> String {
    let plain = |text: String| Words::exact(&text).map(|_| one_line(&text));
    let name = note.field(&["name"]).or(note.title().map(str::to_owned)).and_then(plain).unwrap_or_else(|| note.stem());
    let description = note.field(&["description"]).and_then(plain);
    let about = description.map(|text| format!(" — {}", excerpt(&text, DESCRIPTION_COLUMNS))).unwrap_or_default();
    format!("- [{}]({}){about}\n", name.replace(['[', ']'], ""), links::escaped(link))
}
