//! Candidates for a change. None has been tried yet.

mod evidence;
mod imports;
mod memory;
mod pieces;
mod places;
mod pointer;
mod rules;
mod sections;
mod settings;
mod split;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::audit::imports::Imports;
use crate::audit::{self, Found, Subject};
use crate::model::figure::plural;
use crate::model::message::named_path;
use crate::model::text::FilePath;
use crate::model::{Message, Notices, Tokens};
use crate::patch::{Action, Edit};
use crate::prose::document::Document;
use crate::read::workspace::Origin;
use crate::report::audit::Rule;
use crate::report::budget::{CutKind, Safety};
use places::Places;

/// From the least risky to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// What was never meant to load always.
    Meant,
    Unused,
    Scoped,
    Folder,
    /// Text without an instruction in it.
    Reference,
    /// The reference text of a section or file whose instructions stay.
    Mixed,
    Memory,
    /// A change to a file that serves the user's other projects too.
    Personal,
    /// Text about code loads with any source file, which saves less than it seems to.
    Code,
    /// Plain instructions go behind the pointer too, and only orders stay.
    Advice,
}

impl Stage {
    /// Only a target, or its id, brings a change beyond this.
    pub(super) const LAST_OFFERED: Self = Self::Personal;

    pub(super) fn safety(self) -> Safety {
        if self == Self::Meant { Safety::Safe } else { Safety::Review }
    }

    /// The start of an id.
    fn group(self) -> &'static str {
        match self {
            Self::Meant => "meant",
            Self::Unused => "unused",
            Self::Scoped => "paths",
            Self::Folder => "folder",
            Self::Reference | Self::Mixed => "reference",
            Self::Memory => "memory",
            Self::Code => "code",
            Self::Personal => "personal",
            Self::Advice => "advice",
        }
    }

    pub(super) fn groups() -> [&'static str; 9] {
        use Stage::*;
        [Meant, Unused, Scoped, Folder, Reference, Memory, Personal, Code, Advice].map(Self::group)
    }
}

pub(super) struct Candidate {
    pub(super) stage: Stage,
    pub(super) kind: CutKind,
    /// What it changes. Of two candidates for one place, the later takes in the earlier.
    pub(super) place: Message,
    pub(super) message: Message,
    pub(super) edits: Vec<Edit>,
    /// A first count of its saving.
    pub(super) size: Tokens,
    /// The file that shrinks or goes.
    pub(super) path: PathBuf,
    pub(super) line: Option<usize>,
    pub(super) snippet: Option<String>,
    pub(super) trigger: Option<Trigger>,
}

/// A file that would load with others: those below `base` that match, or all of them without a pattern.
pub(super) struct Trigger {
    pub(super) file: PathBuf,
    pub(super) bytes: usize,
    pub(super) base: PathBuf,
    pub(super) patterns: Vec<String>,
}

impl Candidate {
    fn new(stage: Stage, kind: CutKind, place: Message, path: &Path) -> Self {
        let (message, edits) = Default::default();
        Self {
            stage,
            kind,
            place,
            message,
            edits,
            size: Tokens::ZERO,
            path: path.to_owned(),
            line: None,
            snippet: None,
            trigger: None,
        }
    }

    pub(super) fn id(&self) -> Message {
        message!("{}:{}", self.stage.group(), self.place)
    }
}

/// What every kind of proposal works with.
struct Bench<'a> {
    subject: &'a Subject<'a>,
    imports: Imports<'a>,
    places: Places<'a>,
    /// The endings of the project's source files.
    sources: OnceCell<Vec<&'static str>>,
}

impl Bench<'_> {
    fn place(&self, document: &Document) -> Message {
        FilePath::new(self.subject.short(&document.path)).into()
    }

    fn name(&self, path: &Path) -> Message {
        named_path(self.subject.short(path))
    }
}

/// In the order in which they are taken.
pub(super) fn all(subject: &Subject) -> Vec<Candidate> {
    let bench =
        Bench { subject, imports: Imports::of(subject), places: Places::new(subject), sources: OnceCell::new() };
    let is_own = |document: &&Document| document.is_project || document.origin == Origin::User;
    let documents: Vec<&Document> = subject.instructions().filter(|it| it.is_always_loaded()).filter(is_own).collect();
    let mut all: Vec<Candidate> = documents.iter().filter_map(|rule| rules::scoped(&bench, rule)).collect();
    let (of_imports, imported) = imports::all(&bench, &documents);
    all.extend(of_imports);
    let taken: HashSet<PathBuf> = all.iter().map(|candidate| candidate.path.clone()).chain(imported).collect();
    let mut repeats = repeats(subject);
    repeats.retain(|found| found.edits.iter().all(|edit| !taken.contains(&edit.path)));
    for document in documents.iter().filter(|document| !taken.contains(&document.path)) {
        let reserved = deleted(&repeats, document);
        all.extend(sections::all(&bench, document, &reserved));
        all.extend(rules::with_code(&bench, document).filter(|_| reserved.is_empty()));
    }
    all.extend(subject.index().and_then(|index| memory::finished(&bench, index, &deleted(&repeats, index))));
    // An original that gets a path no longer stands for its repeat.
    let scoped: HashSet<FilePath> = all
        .iter()
        .filter(|it| it.trigger.is_some() && it.stage < Stage::Code)
        .map(|it| FilePath::of(&it.path))
        .collect();
    repeats.retain(|found| found.finding.related.iter().all(|original| !scoped.contains(original)));
    repeats.sort_by(|one, other| one.finding.path.cmp(&other.finding.path));
    all.extend(
        repeats.chunk_by(|one, other| one.finding.path == other.finding.path).map(|own| without_repeats(&bench, own)),
    );
    all.extend(settings::all(subject));
    for candidate in all.iter_mut().filter(|it| (Stage::Scoped..Stage::Memory).contains(&it.stage)) {
        if subject.document(&candidate.path).is_some_and(|document| document.origin == Origin::User) {
            candidate.stage = Stage::Personal;
            candidate.message = message!("{} This holds for all your projects.", candidate.message);
        }
    }
    all.sort_by_key(|candidate| (candidate.stage, Reverse(candidate.size)));
    all
}

/// The audit's exact repeats in what always loads.
fn repeats(subject: &Subject) -> Vec<Found> {
    let checked = audit::check(subject, &|rule| rule == Rule::DuplicateContent, &mut Notices::default());
    let is_paid_for = |edit: &Edit| subject.document(&edit.path).is_some_and(Document::is_always_loaded);
    checked.into_iter().flat_map(|checked| checked.found).filter(|found| found.edits.iter().any(is_paid_for)).collect()
}

/// What the removal of repeats takes from a document, which no other change may touch.
fn deleted(repeats: &[Found], document: &Document) -> Vec<std::ops::Range<usize>> {
    let edits = repeats.iter().flat_map(|found| &found.edits).filter(|edit| edit.path == document.path);
    edits
        .filter_map(|edit| if let Action::Replace(range, _) = &edit.action { Some(range.clone()) } else { None })
        .collect()
}

fn without_repeats(bench: &Bench, repeats: &[Found]) -> Candidate {
    let edits: Vec<Edit> = repeats.iter().flat_map(|found| found.edits.clone()).collect();
    let path = edits[0].path.clone();
    let place = message!("repeats:{}", FilePath::new(bench.subject.short(&path)));
    Candidate {
        message: message!(
            "{} repeats {} word for word: delete the copy.",
            bench.name(&path),
            plural(edits.len(), "passage")
        ),
        size: repeats.iter().filter_map(|found| found.finding.tokens).sum(),
        line: Some(repeats[0].finding.line),
        edits,
        ..Candidate::new(Stage::Meant, CutKind::DropRepeat, place, &path)
    }
}
