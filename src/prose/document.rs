//! A file of instructions or memory: what it is, when it loads, and its text in passages and sentences.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde_json::Value;

use super::orders;
use super::outline::{Link, Outline, Passage, PassageForm, range_of};
use super::sentences;
use crate::patch::{Checksum, FileChange, FileEdit};
use crate::read::workspace::document::{self, Encoding};
use crate::read::workspace::front_matter::FrontMatter;
use crate::read::workspace::markdown::{Lines, Section, Sections};
use crate::read::workspace::{Load, LoadTrigger, Supplier};

/// A sentence or a line is looked at this far on each side of a place in it.
const REACH_BYTES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DocumentKind {
    /// CLAUDE.md, CLAUDE.local.md or AGENTS.md.
    Instructions,
    Import,
    Rule,
    Skill,
    Command,
    Agent,
    Index,
    Note,
}

pub(crate) struct ProseDocument {
    pub(crate) path: PathBuf,
    pub(crate) real_path: PathBuf,
    pub(crate) kind: DocumentKind,
    pub(crate) load: Load,
    /// Whether it belongs to this project alone.
    pub(crate) is_project: bool,
    pub(crate) origin: Supplier,
    /// The folder whose files it speaks of.
    pub(crate) base: PathBuf,
    /// Of a skill, a command or an agent.
    pub(crate) name: String,
    pub(crate) source: String,
    /// Of an instruction file, as the client sends it.
    pub(crate) sent: String,
    pub(crate) encoding: Encoding,
    pub(crate) front_matter: FrontMatter,
    /// Empty for a file that is not Markdown.
    pub(crate) outline: Outline,
    lines: Lines,
    sections: Sections,
    pub(crate) is_markdown: bool,
    checksum: OnceLock<Checksum>,
}

impl ProseDocument {
    pub(crate) fn new(file: &document::MarkdownFile, kind: DocumentKind, load: &Load) -> Self {
        let is_markdown = file.is_markdown();
        Self {
            path: file.path.clone(),
            real_path: file.path.clone(),
            kind,
            load: load.clone(),
            is_project: true,
            origin: Supplier::Project,
            base: PathBuf::new(),
            name: String::new(),
            source: file.raw.clone(),
            sent: String::new(),
            encoding: file.apparent_encoding(),
            front_matter: file.front_matter.clone(),
            outline: if is_markdown {
                Outline::of(&file.raw, file.front_matter.body_start)
            } else {
                Outline::default()
            },
            lines: Lines::new(&file.raw),
            sections: file.sections.clone(),
            is_markdown,
            checksum: OnceLock::new(),
        }
    }

    pub(crate) fn is_instructions(&self) -> bool {
        matches!(self.kind, DocumentKind::Instructions | DocumentKind::Import | DocumentKind::Rule)
    }

    pub(crate) fn is_memory(&self) -> bool {
        matches!(self.kind, DocumentKind::Index | DocumentKind::Note)
    }

    pub(crate) fn is_note(&self) -> bool {
        self.kind == DocumentKind::Note
    }

    pub(crate) fn is_always_loaded(&self) -> bool {
        self.load.is_startup() && (self.is_instructions() || self.kind == DocumentKind::Index)
    }

    /// Whether it loads as a rule, or would without the import that brings it first.
    pub(crate) fn is_in_rules(&self) -> bool {
        let is_below = self.path.starts_with(self.base.join(".claude/rules"))
            || (self.origin == Supplier::User && self.path.ancestors().any(|folder| folder.ends_with(".claude/rules")));
        self.kind == DocumentKind::Rule || (self.kind == DocumentKind::Import && is_below)
    }

    pub(crate) fn is_path_rule(&self) -> bool {
        matches!(self.load, Load::OnDemand(LoadTrigger::Paths(_)))
    }

    pub(crate) fn sections(&self) -> &[Section] {
        self.sections.of(&self.source, self.front_matter.body_start)
    }

    /// The sections that hold a place, the innermost first.
    pub(crate) fn sections_around(&self, offset: usize) -> impl Iterator<Item = &Section> {
        let sections = self.sections();
        let nearest = sections.partition_point(|section| section.range.start <= offset).checked_sub(1);
        std::iter::successors(nearest, |&position| sections[position].parent).map(|position| &sections[position])
    }

    pub(crate) fn heading_above(&self, offset: usize) -> Option<&str> {
        self.sections_around(offset).next().map(|section| &*section.title)
    }

    pub(crate) fn line_end(&self) -> &'static str {
        if self.source.split('\n').next().is_some_and(|first| first.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    /// Whether a link takes its target from a definition elsewhere in the text.
    pub(crate) fn is_by_reference(&self, link: &Link) -> bool {
        !link.is_wiki && self.text(&link.range).ends_with(']')
    }

    pub(crate) fn body(&self) -> &str {
        &self.source[self.front_matter.body_start..]
    }

    pub(crate) fn text(&self, range: &Range<usize>) -> &str {
        &self.source[range.clone()]
    }

    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.lines.at(offset)
    }

    /// The range leaves out the line break, and is empty past the end.
    pub(crate) fn line_range(&self, line: usize) -> Range<usize> {
        let first_of = |line: usize| self.lines.start_of(line).unwrap_or(self.source.len());
        range_of(self.source[first_of(line)..first_of(line + 1)].trim_end_matches(['\r', '\n']), &self.source)
    }

    /// The line of the file that is this line of the sent text, which has lost front matter and comments.
    pub(crate) fn line_of_sent(&self, line: usize) -> usize {
        let mut own = self.source.lines().enumerate().skip(self.line_of(self.front_matter.body_start) - 1);
        let found =
            self.sent.lines().take(line).map_while(|sent| own.find(|(_, text)| text.trim_end().ends_with(sent.trim())));
        found.last().map_or(1, |(index, _)| index + 1)
    }

    /// The first of these keys that the front matter has, at the top or under `metadata`, in any case.
    pub(crate) fn entry(&self, keys: &[&str]) -> Option<(&str, &Value)> {
        let values = &self.front_matter.values;
        let nested = values.get("metadata").and_then(Value::as_object).into_iter().flatten();
        let mut entries = values.iter().chain(nested).filter(|(_, value)| !value.is_null());
        entries
            .find(|(key, _)| keys.iter().any(|wanted| key.eq_ignore_ascii_case(wanted)))
            .map(|(key, value)| (key.as_str(), value))
    }

    /// Gives a field of the front matter as text, unless it is empty.
    pub(crate) fn field(&self, keys: &[&str]) -> Option<String> {
        Some(flatten(self.entry(keys)?.1)).filter(|text| !text.is_empty())
    }

    /// The line of the first of these keys; else the first line.
    pub(crate) fn line_of_field(&self, keys: &[&str]) -> usize {
        self.entry(keys).and_then(|(key, _)| self.front_matter.line_of(key, &self.source)).unwrap_or(1)
    }

    /// The text without its code spans.
    pub(crate) fn prose(&self, range: &Range<usize>) -> String {
        let (mut prose, mut from) = (String::new(), range.start);
        for span in self.outline.spans_in(range) {
            prose += &self.source[from..span.start.max(from)];
            from = span.end.clamp(from, range.end);
        }
        prose + &self.source[from..range.end]
    }

    /// The entries of each list and table.
    pub(crate) fn lists(&self) -> Vec<Vec<&Passage>> {
        let mut lists: BTreeMap<usize, Vec<&Passage>> = BTreeMap::new();
        for passage in &self.outline.passages {
            if let PassageForm::Entry { list, .. } = passage.form {
                lists.entry(list).or_default().push(passage);
            }
        }
        lists.into_values().collect()
    }

    /// The sentence that introduces the list, table or code block at this place, such as "Never do this:".
    pub(crate) fn lead_in(&self, offset: usize) -> Option<Range<usize>> {
        let start = match self.outline.passage_at(offset)? {
            Passage { form: PassageForm::Entry { list, .. }, .. } => *list,
            Passage { form: PassageForm::Code { .. }, range, .. } => range.start,
            _ => return None,
        };
        let before = self.outline.before(start)?;
        let introduces = self.text(&before.range).trim_end_matches(['*', '_', ' ']).ends_with([':', '：']);
        (before.is_prose() && introduces)
            .then(|| self.sentence_at(self.source.floor_char_boundary(before.range.end - 1)))
    }

    pub(crate) fn sentences(&self) -> impl Iterator<Item = Range<usize>> {
        let prose = self.outline.passages.iter().filter(|passage| passage.is_prose());
        prose.flat_map(|passage| self.sentences_in(passage.range.clone()))
    }

    /// The passage around a place, or as much of a long one as is within reach.
    pub(crate) fn near(&self, offset: usize) -> Range<usize> {
        let Some(passage) = self.outline.passage_at(offset) else { return offset..offset };
        let start = self.source.ceil_char_boundary(offset.saturating_sub(REACH_BYTES)).max(passage.range.start);
        start..self.source.floor_char_boundary(offset + REACH_BYTES).min(passage.range.end)
    }

    pub(crate) fn sentence_at(&self, offset: usize) -> Range<usize> {
        self.sentences_in(self.near(offset))
            .into_iter()
            .find(|sentence| sentence.end > offset)
            .unwrap_or(offset..offset)
    }

    pub(crate) fn sentences_in(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let is_in_code = |at: usize| !self.outline.spans_in(&(range.start + at..range.start + at + 1)).is_empty();
        sentences::whole(self.text(&range), is_in_code)
            .into_iter()
            .filter(|piece| piece.contains(char::is_alphanumeric))
            .map(|piece| range_of(piece, &self.source))
            .collect()
    }

    /// The sentences that forbid something outright.
    pub(crate) fn prohibitions(&self) -> impl Iterator<Item = Range<usize>> {
        self.sentences().filter(|range| orders::forbids(&self.prose(range)))
    }

    /// The folder that its links and imports start from.
    pub(crate) fn folder(&self) -> &Path {
        self.real_path.parent().unwrap_or(&self.real_path)
    }

    /// The whole lines that a range touches, with their line break.
    pub(crate) fn whole_lines(&self, range: &Range<usize>) -> Range<usize> {
        let last = self.line_of(range.end.saturating_sub(1).max(range.start));
        self.line_range(self.line_of(range.start)).start..self.line_range(last + 1).start
    }

    /// Its first heading, if that is of the first level.
    pub(crate) fn title(&self) -> Option<&str> {
        let heading = self.outline.passages.iter().find(|passage| passage.form == PassageForm::Heading)?;
        self.text(&self.whole_lines(&heading.range)).starts_with("# ").then(|| self.text(&heading.range))
    }

    pub(crate) fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(crate) fn replace(&self, range: Range<usize>, text: impl Into<String>) -> FileEdit {
        let basis = Some(*self.checksum.get_or_init(|| Checksum::of(self.source.as_bytes())));
        FileEdit { basis, ..FileEdit::new(&self.path, FileChange::Replace(range, text.into())) }
    }
}

/// A value of front matter on one line.
pub(crate) fn flatten(value: &Value) -> String {
    let joined = |values: Vec<&Value>| values.into_iter().map(flatten).collect::<Vec<_>>().join(" → ");
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(values) => joined(values.iter().collect()),
        Value::Object(entries) => joined(entries.values().collect()),
        other => other.to_string(),
    }
}
