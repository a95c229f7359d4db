//! The memory folder as linked notes: what a link leads to, the counts by type, and the quiz.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde_json::Value;

use super::subject::AuditSubject;
use crate::model::text::{FilePath, Name, Words, excerpt, one_line};
use crate::model::{Language, Message, paths};
use crate::prose::document::{ProseDocument, flatten};
use crate::prose::language::language_of;
use crate::prose::wording::{Wording, loosely};
use crate::report::audit::{MemorySummary, NoteType, Quiz, QuizItem};

pub(crate) const STATUS: [&str; 3] = ["status", "statut", "状态"];
pub(crate) const WEIGHT: [&str; 3] = ["weight", "poids", "权重"];
pub(crate) const TEST: [&str; 3] = ["test", "tests", "测试"];
const TYPE: [&str; 2] = ["type", "类型"];
/// The type of a note that holds entries for which MEMORY.md has no room.
pub(super) const INDEX_TYPE: &str = "index";
const RETIRED: &str = "archiv*|obsolete|retired|superseded|deprecated|abandon*|perime*|归档|废弃";
const ANSWER_COLUMNS: usize = 240;

/// The notes by each name that a `[[wiki]]` link may use: the file's, and the front matter's.
pub(crate) struct Names<'a>(HashMap<String, &'a ProseDocument>);

impl<'a> Names<'a> {
    pub(crate) fn of(subject: &'a AuditSubject) -> Self {
        let mut names = HashMap::new();
        for note in subject.index().into_iter().chain(subject.notes()) {
            let aliases = note.front_matter.strings("aliases").map(str::to_owned);
            for name in [paths::text(&note.path)].into_iter().chain(note.field(&["name"])).chain(aliases) {
                names.entry(key(&name)).or_insert(note);
            }
        }
        Self(names)
    }

    pub(crate) fn find(&self, name: &str) -> Option<&'a ProseDocument> {
        // A link often leaves out the type that the file's name starts with.
        let name = key(name);
        ["", "feedback-", "project-", "reference-", "user-"]
            .iter()
            .find_map(|kind| self.0.get(&format!("{kind}{name}")))
            .copied()
    }
}

/// Notes are named `feedback_tests.md` and linked as `[[feedback-tests]]`.
fn key(name: &str) -> String {
    loosely(paths::file_name(name).trim_end_matches(".md")).replace(['_', ' '], "-")
}

/// The type that a note's front matter gives, or else the first word of its file name, as in `feedback_tests.md`.
pub(super) fn type_of(note: &ProseDocument) -> Option<String> {
    let from_name = || note.stem().split(['_', '-']).next().map(str::to_owned);
    note.field(&TYPE).or_else(from_name).map(|name| name.to_lowercase())
}

/// Whether the user has put the note aside, by its status or in a folder.
pub(crate) fn is_retired(subject: &AuditSubject, note: &ProseDocument) -> bool {
    let folder = note.path.parent().and_then(|folder| folder.strip_prefix(&subject.workspace.memory.folder).ok());
    let marks = format!("{} {}", paths::text(folder.unwrap_or(Path::new(""))), note.field(&STATUS).unwrap_or_default());
    Wording::of(&marks).has(RETIRED)
}

/// How often the mistake that a note records was made: `▰▰▱` or a number.
pub(crate) fn weight(note: &ProseDocument) -> Option<usize> {
    let text = note.field(&WEIGHT)?;
    let number = text.split(|character: char| !character.is_ascii_digit() && character != '.').next()?;
    if text.contains(['▰', '▱']) { Some(text.matches('▰').count()) } else { number.parse().ok() }
}

pub(crate) fn summary(subject: &AuditSubject) -> Option<MemorySummary> {
    let memory = &subject.workspace.memory;
    let mut counts: BTreeMap<Message, usize> = BTreeMap::new();
    for note in subject.notes() {
        *counts.entry(note.field(&TYPE).map_or("untyped".into(), type_name)).or_default() += 1;
    }
    let mut types: Vec<NoteType> = counts.into_iter().map(|(name, notes)| NoteType { name, notes }).collect();
    types.sort_by_key(|kind| std::cmp::Reverse(kind.notes));
    (memory.index.is_some() || !types.is_empty()).then(|| MemorySummary {
        path: FilePath::of(&memory.folder),
        notes: memory.notes.len(),
        types,
        index_lines: memory.index.as_ref().map_or(0, |index| index.lines),
        index_line_limit: subject.facts.startup(None).memory_index_max_lines,
    })
}

/// Masked before it is put in lower case, which would disguise a key.
fn type_name(written: String) -> Message {
    Name::new(Name::excerpt(&written, 40).to_lowercase()).into()
}

pub(crate) fn quiz(subject: &AuditSubject) -> Quiz {
    let notes = || subject.notes().filter(|note| !is_retired(subject, note));
    let situations = notes().flat_map(|note| {
        let tests = note
            .entry(&TEST)
            .map_or(&[][..], |(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        let prompts = tests
            .iter()
            .filter(|test| !matches!(test, Value::Bool(_)))
            .map(flatten)
            .filter(|prompt| !prompt.is_empty());
        prompts.map(move |prompt| item(note, note.line_of_field(&TEST), &prompt, &gist(note)))
    });
    Quiz { situations: situations.collect(), question: question(subject) }
}

fn item(note: &ProseDocument, line: usize, prompt: &str, answer: &str) -> QuizItem {
    let (prompt, answer) = (Words::new(one_line(prompt)), Words::excerpt(answer, ANSWER_COLUMNS));
    QuizItem { prompt, answer, path: FilePath::of(&note.path), line }
}

/// What a note says: its first passage, or else its description.
fn gist(note: &ProseDocument) -> String {
    let first = note.outline.passages.iter().find(|passage| passage.is_prose());
    first
        .map(|passage| note.text(&passage.range).to_owned())
        .or_else(|| note.field(&["description"]))
        .unwrap_or_default()
}

/// Asks for the passage of memory with the most particulars that no instruction file gives away.
fn question(subject: &AuditSubject) -> Option<QuizItem> {
    let known: Vec<Wording> = subject.instructions().map(|document| Wording::of(&document.sent)).collect();
    let known: std::collections::HashSet<&str> = known.iter().flat_map(Wording::words).collect();
    let novelty = |text: &str| {
        let is_particular = |word: &str| word.contains(|character: char| character.is_ascii_digit());
        let wording = Wording::of(&excerpt(text, ANSWER_COLUMNS));
        wording
            .words()
            .filter(|word| !known.contains(word))
            .map(|word| if is_particular(word) { 5 } else { 1 })
            .sum::<usize>()
    };
    let notes = subject.notes().filter(|note| !is_retired(subject, note)).chain(subject.index());
    let openings = notes.filter_map(|note| {
        let is_fact = |range: &std::ops::Range<usize>| note.is_note() || !note.text(range).contains(".md)");
        Some((note, &note.outline.passages.iter().find(|passage| passage.is_prose() && is_fact(&passage.range))?.range))
    });
    // A habit can be guessed; a fact about the project cannot.
    let rank = |(note, range): &(&ProseDocument, &std::ops::Range<usize>)| {
        (note.is_note(), note.field(&["type"]).is_none_or(|kind| kind != "feedback"), novelty(note.text(range)))
    };
    let (note, range) = openings.filter(|(note, range)| novelty(note.text(range)) > 0).max_by_key(rank)?;
    let answer = note.text(range);
    let opening_words = || Words::excerpt(answer, answer.chars().count() / 3 + 2).to_string();
    let topic = if note.is_note() {
        Name::new(note.field(&["name"]).unwrap_or_else(|| note.stem())).replace(['_', '-'], " ")
    } else {
        opening_words()
    };
    let prompt = match language_of(answer) {
        Language::Zh => format!("不要查看代码：关于“{topic}”，你记得这个项目的什么？"),
        Language::Fr => format!("Sans regarder le code : que sais-tu de « {topic} » dans ce projet ?"),
        Language::En => format!("Without looking at the code: what do you remember about “{topic}” in this project?"),
    };
    Some(item(note, note.line_of(range.start), &prompt, answer))
}
