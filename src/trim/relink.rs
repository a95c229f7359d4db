//! The files that moved text goes to, and the links and imports that must follow it.
//!
//! A link can lead from one moved section to another, so this is worked out for all the changes together.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::change::{Claims, MovedText};
use super::guard::Guard;
use crate::audit::{AuditSubject, imports, scope};
use crate::model::paths;
use crate::patch::{FileChange, FileEdit};
use crate::prose::document::ProseDocument;
use crate::prose::links::{self, MovedAnchors};
use crate::prose::outline::{Link, PassageForm};

static HTML_ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\s(href|src|id|name)=["']([^"']+)["']"#).expect("the pattern is fixed"));

/// `departures` are those that have a new file.
pub(super) fn edits(
    subject: &AuditSubject,
    guard: &Guard,
    claims: &Claims,
    departures: &[&MovedText],
) -> Vec<FileEdit> {
    let mut by_document: BTreeMap<&Path, Vec<&MovedText>> = BTreeMap::new();
    departures.iter().for_each(|departure| by_document.entry(&departure.document.path).or_default().push(departure));
    let anchors: MovedAnchors = by_document.values().flat_map(|own| moved_anchors(guard, own)).collect();
    let mut edits = inbound(subject, guard, claims, &anchors);
    for own in by_document.values() {
        let imports = imports::written_in(subject, own[0].document);
        edits.extend(own.iter().map(|departure| new_file(subject, guard, departure, &imports, &anchors)));
    }
    edits
}

/// The definitions of links that move with a text and are needed outside it, as lines to leave behind.
pub(super) fn definitions_to_keep(MovedText { document, range, .. }: &MovedText) -> String {
    let is_needed = |definition: &&Link| {
        let mut uses = document.outline.links.iter().filter(|link| !range.contains(&link.range.start));
        range.contains(&definition.range.start) && uses.any(|link| uses_definition(document, link, definition))
    };
    let needed = document.outline.definitions.iter().filter(is_needed);
    needed.map(|definition| format!("\n\n{}", document.text(&definition.range))).collect()
}

/// The `@path` that brings a file, written in `importer`.
pub(super) fn import_of(file: &Path, importer: &Path) -> String {
    let way = paths::relative(&paths::text(file), paths::parent(&paths::text(importer)));
    format!("@{}{}", if way.starts_with(['.', '/']) { "" } else { "./" }, way.replace(' ', "\\ "))
}

fn uses_definition(document: &ProseDocument, link: &Link, definition: &Link) -> bool {
    link.target == definition.target && document.is_by_reference(link)
}

fn real_home(guard: &Guard, departure: &MovedText) -> PathBuf {
    guard.new_file(departure.home()).unwrap_or_else(|_| departure.home().to_owned())
}

fn new_file(
    subject: &AuditSubject,
    guard: &Guard,
    departure: &MovedText,
    imports: &[imports::Import],
    anchors: &MovedAnchors,
) -> FileEdit {
    let (MovedText { document, range, .. }, file) = (departure, real_home(guard, departure));
    let inline = document.outline.links_in(range);
    let relinked = |range: &Range<usize>| {
        let definitions = document.outline.definitions.iter().filter(|link| range.contains(&link.range.start));
        let in_html = attributes(document, range, ["href", "src"]);
        let links = document.outline.links_in(range).iter().chain(definitions).chain(&in_html);
        let mut changes: Vec<_> =
            links.filter_map(|link| links::retargeted(document, link, subject.tree, &file, anchors)).collect();
        let is_relative = |import: &&imports::Import| !document.text(&import.range)[1..].starts_with(['~', '/']);
        let own_imports = imports.iter().filter(|import| range.contains(&import.range.start)).filter(is_relative);
        changes.extend(own_imports.map(|import| (import.range.clone(), import_of(&import.named, &file))));
        spliced(document, range, changes)
    };
    let is_borrowed = |definition: &&Link| {
        !range.contains(&definition.range.start)
            && inline.iter().any(|link| uses_definition(document, link, definition))
    };
    let borrowed = document.outline.definitions.iter().filter(is_borrowed).map(|definition| &definition.range);
    let line_end = document.line_end();
    let blocks: Vec<String> = [range].into_iter().chain(borrowed).map(relinked).collect();
    let opening = if departure.patterns.is_empty() { String::new() } else { scope::front_matter(&departure.patterns) };
    let text = opening.replace('\n', line_end) + &blocks.join(&line_end.repeat(2)) + line_end;
    FileEdit::new(departure.home(), FileChange::Create { text, source: document.real_path.clone() })
}

fn spliced(document: &ProseDocument, range: &Range<usize>, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|(place, _)| place.start);
    let (mut text, mut done) = (String::new(), range.start);
    for (place, new) in changes {
        if place.start >= done && place.end <= range.end {
            text += &document.source[done..place.start];
            text += &new;
            done = place.end;
        }
    }
    text + &document.source[done..range.end]
}

/// The values of these attributes in the HTML of a range, as links.
fn attributes(document: &ProseDocument, range: &Range<usize>, names: [&str; 2]) -> Vec<Link> {
    let passages = document.outline.passages_in(range).iter().filter(|it| !matches!(it.form, PassageForm::Code { .. }));
    let mut found = Vec::new();
    for passage in passages.filter(|passage| document.text(&passage.range).contains('<')) {
        for tag in HTML_ATTRIBUTE.captures_iter(document.text(&passage.range)) {
            let Some(value) = tag.get(2).filter(|_| names.contains(&&tag[1])) else { continue };
            let range = passage.range.start + value.start()..passage.range.start + value.end();
            if document.outline.spans_in(&range).is_empty() {
                found.push(Link { range, target: value.as_str().to_owned(), is_wiki: false });
            }
        }
    }
    found
}

/// Equal headings are numbered within each file, so a move can also rename an anchor that stays.
fn moved_anchors(guard: &Guard, departures: &[&MovedText]) -> MovedAnchors {
    let document = departures[0].document;
    let headings = document.sections();
    let old = links::anchors(headings.iter().map(|section| &*section.title));
    let key = |name: &str| (document.real_path.clone(), name.to_lowercase());
    let (mut moved, mut has_left) = (HashMap::new(), vec![false; headings.len()]);
    for departure in departures {
        let (file, range) = (real_home(guard, departure), &departure.range);
        let before = |offset: usize| headings.partition_point(|section| section.range.start < offset);
        let own = before(range.start)..before(range.end);
        let new = links::anchors(headings[own.clone()].iter().map(|section| &*section.title));
        for (position, name) in own.zip(new).filter(|(position, _)| headings[*position].range.start > range.start) {
            has_left[position] = true;
            moved.insert(key(&old[position]), (file.clone(), name));
        }
        for Link { target, .. } in attributes(document, range, ["id", "name"]) {
            moved.insert(key(&target), (file.clone(), target));
        }
    }
    let staying = || (0..headings.len()).filter(|&position| !has_left[position]);
    let renamed = staying().zip(links::anchors(staying().map(|position| &*headings[position].title)));
    let renamed = renamed.filter(|(position, name)| old[*position] != *name);
    moved.extend(renamed.map(|(position, name)| (key(&old[position]), (document.real_path.clone(), name))));
    moved
}

/// Mends the links to moved headings in the instructions and in the project's other Markdown.
fn inbound(subject: &AuditSubject, guard: &Guard, claims: &Claims, anchors: &MovedAnchors) -> Vec<FileEdit> {
    if anchors.is_empty() {
        return Vec::new();
    }
    let listing = subject.project.listing();
    let pages = listing.files.iter().filter(|file| file.ends_with(".md")).map(|file| listing.root.join(file));
    let known: HashSet<&PathBuf> = subject.documents.iter().map(|document| &document.real_path).collect();
    let has_anchor = |bytes: &[u8]| memchr::memmem::find(bytes, b".md#").is_some();
    let unread = pages.filter(|path| !known.contains(path) && !path.is_symlink());
    let others: Vec<ProseDocument> = unread.filter_map(|path| subject.open(path, has_anchor)).collect();
    let mut edits = Vec::new();
    for document in subject.documents.iter().chain(&others) {
        let in_html = attributes(document, &(0..document.source.len()), ["href", "src"]);
        let links = document.outline.links.iter().chain(&document.outline.definitions).chain(&in_html);
        let staying =
            links.filter(|link| link.target.contains('#') && claims.owner(&document.path, &link.range).is_none());
        let changes =
            staying.filter_map(|link| links::retargeted(document, link, subject.tree, &document.real_path, anchors));
        // A generated table of contents is its program's to mend.
        let allowed = changes.filter(|(range, _)| guard.text(&document.path, Some(range)).is_ok());
        edits.extend(allowed.map(|(range, target)| document.replace(range, target)));
    }
    edits
}
