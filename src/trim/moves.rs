//! Making the change that gives one part `paths`, or moves it behind a pointer.

use std::ops::Range;
use std::path::Path;

use super::change::{MovedText, Restructuring};
use super::guard::Guard;
use super::parts::{MovablePart, PartGroup};
use super::places::Places;
use super::relink;
use crate::audit::imports::{Import, Imports, path_for_reader};
use crate::audit::{AuditSubject, scope};
use crate::model::figure::plural;
use crate::model::message::{joined, named, named_path};
use crate::model::{Explain, Message, Result, Tokens, paths};
use crate::patch::{FileChange, FileEdit, Patch};
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::prose::links;
use crate::prose::outline::PassageForm;
use crate::read::plan::LINK_SLOT;
use crate::read::workspace::Supplier;
use crate::read::workspace::markdown::MarkdownContent;
use crate::report::budget::CutKind;
use crate::report::trim::Returns;

const PATTERNS_SHOWN: usize = 3;

pub(super) struct Mover<'a> {
    subject: &'a AuditSubject<'a>,
    pub(super) guard: Guard<'a>,
    imports: Imports<'a>,
    places: Places<'a>,
}

impl<'a> Mover<'a> {
    pub(super) fn new(subject: &'a AuditSubject<'a>) -> Self {
        let guard = Guard::new(subject, Patch::default());
        Self { subject, guard, imports: Imports::of(subject), places: Places::new(subject) }
    }

    /// `pointer` has a slot for the link.
    pub(super) fn behind_pointer(&self, part: &MovablePart<'a>, pointer: &str) -> Result<Restructuring<'a>> {
        let departure = self.departure(part, Vec::new())?;
        let is_import = part.section.is_none()
            && departure.document.kind == DocumentKind::Import
            && !departure.document.is_in_rules();
        let change =
            if is_import { self.unimport(part, departure, pointer)? } else { self.relocate(part, departure, pointer)? };
        self.finished(part.id(), change)
    }

    pub(super) fn with_paths(&self, part: &MovablePart<'a>, patterns: &[String]) -> Result<Restructuring<'a>> {
        let departure = self.departure(part, patterns.to_vec())?;
        ensure!(departure.document.is_markdown, "only Markdown can have `paths`; give it a pointer");
        let is_whole = part.section.is_none() && departure.document.kind != DocumentKind::Instructions;
        let change = if is_whole { self.scope(part, departure)? } else { self.relocate(part, departure, LINK_SLOT)? };
        self.finished(part.id_in(PartGroup::PATHS), change)
    }

    /// Why no section of a file can get `paths`.
    pub(super) fn obstacle_to_paths(&self, file: &MovablePart) -> Option<Message> {
        self.places.obstacle_to_rules(&self.guard, self.subject.document(&file.file.document.path)?)
    }

    fn departure(&self, part: &MovablePart<'a>, patterns: Vec<String>) -> Result<MovedText<'a>> {
        let document = self.subject.document(&part.file.document.path).context("the file loads twice")?;
        let (heading, tokens) = (part.section.map(|section| &*section.title), self.subject.tokens(&part.sent()));
        Ok(MovedText { document, range: part.range(), heading, tokens, patterns, new_file: None })
    }

    /// The text goes to a new file. Its heading stays, so that the outline and the links to it still hold.
    fn relocate(&self, part: &MovablePart<'a>, departure: MovedText<'a>, pointer: &str) -> Result<Restructuring<'a>> {
        let (document, range) = (departure.document, departure.range.clone());
        self.guard.text(&document.path, Some(&range))?;
        ensure!(part.section.is_none_or(|section| section.content != MarkdownContent::Nothing), "it has no text");
        let body = document.text(&(part.heading_end().unwrap_or(range.start)..range.end));
        ensure!(!is_pointer(body.trim(), pointer), "it was moved already, and only its link is left");
        if let Some(tag) = unpaired_tag(document, &departure) {
            bail!("it has only one end of {}, so it cannot stand alone", named(format!("<{tag}>")));
        }
        if let Some(footnote) = shared_footnote(document, &range) {
            bail!("it shares the footnote {} with text that stays", named(footnote));
        }
        let place = self.places.find(&self.guard, part, document, departure.returns())?;
        let heading_end = part.heading_end();
        let gap = if heading_end.is_some() { "\n\n" } else { "" };
        let pointer = pointer.replace(LINK_SLOT, &self.link(document, &place.file));
        // The next line would join the pointer's paragraph, or make a heading of it.
        let is_close = document.source[range.end..].lines().nth(1).is_some_and(|next| !next.trim().is_empty());
        let stub =
            format!("{gap}{pointer}{}{}", relink::definitions_to_keep(&departure), if is_close { "\n" } else { "" });
        let start = heading_end.unwrap_or(range.start);
        let tokens = departure.tokens - self.subject.tokens(&format!("{}{stub}", document.text(&(range.start..start))));
        let (kind, how) = match departure.returns() {
            Returns::Pointer => (CutKind::MoveToDocument, ", behind a link".into()),
            Returns::Paths => (CutKind::MoveToRule, message!(", which loads with {}", shown(&departure.patterns))),
        };
        let permission = place.permission.map(allowing);
        let message = message!("Move {} to {}{}.{}", part.label(), self.name(&place.file), how, permission);
        let edits = [document.replace(start..range.end, stub)].into_iter().chain(place.edits).collect();
        let departure = Some(MovedText { new_file: Some(place.file), ..departure });
        Ok(Restructuring { tokens, departure, ..Restructuring::new(Message::default(), kind, message, edits) })
    }

    /// The file stays as it is, and each import of it becomes the pointer.
    fn unimport(&self, part: &MovablePart<'a>, departure: MovedText<'a>, pointer: &str) -> Result<Restructuring<'a>> {
        let document = departure.document;
        let imports = self.imports.of_file(document);
        let mut edits: Vec<FileEdit> =
            imports.iter().flat_map(|import| self.pointing(import, document, pointer)).collect();
        let tokens = departure.tokens - self.growth(&edits);
        let permission = self.places.permission(document, &document.path);
        edits.extend(permission.iter().map(|rule| self.places.allowing(rule)));
        let message = message!("Replace the import of {} with a link.{}", part.label(), permission.map(allowing));
        Ok(Restructuring {
            tokens,
            departure: Some(departure),
            ..Restructuring::new(Message::default(), CutKind::DropImport, message, edits)
        })
    }

    /// An import that stands among other words becomes a link there, and the pointer follows those words.
    fn pointing(&self, import: &Import, file: &ProseDocument, pointer: &str) -> Vec<FileEdit> {
        let importer = import.importer;
        let link = self.link(importer, &file.path);
        let sentence = pointer.replace(LINK_SLOT, &link);
        let line = importer.text(&importer.whole_lines(&import.range));
        if line.trim().trim_start_matches(['-', '*', ' ']) == importer.text(&import.range) {
            return vec![importer.replace(import.range.clone(), sentence)];
        }
        let is_plain = import.is_in_code() || importer.outline.is_in_link(import.range.start);
        let mention = if is_plain { path_for_reader(self.subject, importer, &file.path) } else { link };
        let passage = importer.outline.passage_at(import.range.start).filter(|_| pointer != LINK_SLOT);
        let addition = passage.map(|passage| {
            let gap = match passage.form {
                PassageForm::Heading | PassageForm::Paragraph => "\n\n",
                _ => " — ",
            };
            importer.replace(passage.range.end..passage.range.end, format!("{gap}{sentence}"))
        });
        [importer.replace(import.range.clone(), mention)].into_iter().chain(addition).collect()
    }

    /// The file gets `paths` where it is. They count only below a rules folder, so a rule there imports any other file.
    fn scope(&self, part: &MovablePart<'a>, departure: MovedText<'a>) -> Result<Restructuring<'a>> {
        let (document, patterns) = (departure.document, &departure.patterns);
        ensure!(document.front_matter.error.is_none(), "its front matter is not valid YAML; `ctxplan audit` says why");
        ensure!(
            !document.front_matter.values.contains_key("paths"),
            "it has `paths` already; `ctxplan audit` says why it loads"
        );
        let mut edits = self.imports.dropped(self.subject, document);
        let tokens = departure.tokens - self.growth(&edits);
        edits.push(scope::scoping(document, patterns));
        let mut through = None;
        if !document.is_in_rules() {
            let place = self.places.find(&self.guard, part, document, Returns::Paths)?;
            let import = relink::import_of(&document.path, &place.file);
            let text = format!("{}{import}\n", scope::front_matter(patterns));
            through = Some(message!(", through the new rule {}", self.name(&place.file)));
            edits.extend(place.edits);
            edits.push(FileEdit::new(place.file, FileChange::Create { text, source: document.real_path.clone() }));
        }
        let message = message!("Load {} only with {}{}.", part.label(), shown(patterns), through);
        Ok(Restructuring {
            tokens,
            departure: Some(departure),
            ..Restructuring::new(Message::default(), CutKind::ScopeRule, message, edits)
        })
    }

    fn finished(&self, id: Message, change: Restructuring<'a>) -> Result<Restructuring<'a>> {
        self.guard.edits(&change.edits)?;
        let source = change.departure.as_ref().map(|departure| departure.document);
        let mut edited = change.edits.iter().filter_map(|edit| self.subject.document(&edit.path));
        let remarks = [
            source.filter(|it| it.origin == Supplier::User).map(|_| " This holds for all your projects."),
            edited
                .any(|it| self.subject.is_read_by_other_tools(it))
                .then_some(" Other tools that read the file get only the link."),
        ];
        Ok(Restructuring { id, message: message!("{}{}", change.message, joined(remarks, "")), ..change })
    }

    /// How many tokens some replacements add to the instructions.
    fn growth(&self, edits: &[FileEdit]) -> Tokens {
        let texts = edits.iter().filter_map(|edit| match &edit.action {
            FileChange::Replace(range, new) => Some((self.subject.document(&edit.path)?.text(range), new)),
            _ => None,
        });
        texts.map(|(old, new)| self.subject.tokens(new) - self.subject.tokens(old)).sum()
    }

    /// The label shows the path from the project where the target does not, since the model reads from there.
    fn link(&self, from: &ProseDocument, to: &Path) -> String {
        let for_reader = path_for_reader(self.subject, from, to);
        let real = self.subject.tree.real_path(to).or_else(|| self.guard.new_file(to).ok());
        let target = paths::relative(&paths::text(real.as_deref().unwrap_or(to)), &paths::text(from.folder()));
        let label = if for_reader == target { paths::file_name(&target) } else { &for_reader };
        format!("[{}]({})", label.replace('[', "\\[").replace(']', "\\]"), links::escaped(&target))
    }

    fn name(&self, path: &Path) -> Message {
        named_path(self.subject.short(path))
    }
}

/// Whether the text is this pointer with some link in its slot.
fn is_pointer(text: &str, pointer: &str) -> bool {
    let (before, after) = pointer.split_once(LINK_SLOT).unwrap_or_default();
    let link = text.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap_or_default();
    link.starts_with('[') && link.ends_with(')') && link.matches("](").count() == 1 && !link.contains('\n')
}

fn allowing(rule: String) -> Message {
    message!(" Your settings then allow {}, so that the model needs no permission to follow it.", named(rule))
}

pub(super) fn shown(patterns: &[String]) -> Message {
    let more = patterns.len().checked_sub(PATTERNS_SHOWN).filter(|more| *more > 0);
    let more = more.map(|more| message!(" and {}", plural(more, "more pattern")));
    message!("{}{}", joined(patterns.iter().take(PATTERNS_SHOWN).map(named), ", "), more)
}

/// A tag on a line of its own, such as `<details>`, of which the text has more starts than ends or the reverse.
fn unpaired_tag<'a>(document: &'a ProseDocument, departure: &MovedText) -> Option<&'a str> {
    let passages = document.outline.passages_in(&departure.range).iter();
    let lines = passages.filter(|passage| passage.is_prose()).flat_map(|passage| document.text(&passage.range).lines());
    let tags = lines.filter_map(|line| line.trim().strip_prefix('<')?.split(['>', ' ']).next());
    let text = document.text(&departure.range);
    tags.map(|tag| tag.trim_start_matches('/')).find(|name| {
        let (starts, ends) = ([format!("<{name}>"), format!("<{name} ")], format!("</{name}>"));
        let opened: usize = starts.iter().map(|start| text.matches(start).count()).sum();
        opened != text.matches(&ends).count() && document.source.contains(&ends)
    })
}

fn shared_footnote<'a>(document: &'a ProseDocument, range: &Range<usize>) -> Option<&'a str> {
    let (text, outside) = (document.text(range), [&document.source[..range.start], &document.source[range.end..]]);
    let mut marks = text.match_indices("[^").filter_map(|(at, _)| Some(&text[at..=at + text[at..].find(']')?]));
    marks.find(|mark| {
        document.source.contains(&format!("\n{mark}:")) && outside.iter().any(|other| other.contains(mark))
    })
}
