//! One change to the startup load, and which changes can be made together.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::model::{Message, Tokens};
use crate::patch::{FileChange, FileEdit};
use crate::prose::document::ProseDocument;
use crate::report::budget::{CutKind, Safety};
use crate::report::trim::Returns;

#[derive(Clone)]
pub(super) struct Restructuring<'a> {
    pub(super) id: Message,
    pub(super) kind: CutKind,
    pub(super) safety: Safety,
    pub(super) message: Message,
    /// What it saves by itself.
    pub(super) tokens: Tokens,
    pub(super) edits: Vec<FileEdit>,
    pub(super) departure: Option<MovedText<'a>>,
}

/// Text that a change takes out of the startup load.
#[derive(Clone)]
pub(super) struct MovedText<'a> {
    pub(super) document: &'a ProseDocument,
    pub(super) range: Range<usize>,
    pub(super) heading: Option<&'a str>,
    pub(super) tokens: Tokens,
    /// The patterns that bring it back. Without any, only a pointer leads to it.
    pub(super) patterns: Vec<String>,
    /// The file that it moves to. It is `None` where the text stays, and only loads at another time.
    pub(super) new_file: Option<PathBuf>,
}

impl Restructuring<'_> {
    pub(super) fn new(id: Message, kind: CutKind, message: Message, edits: Vec<FileEdit>) -> Self {
        Self { id, kind, safety: Safety::Review, message, tokens: Tokens::ZERO, edits, departure: None }
    }

    /// The files that it edits or makes, apart from those whose links it mends.
    pub(super) fn paths(&self) -> BTreeSet<&Path> {
        let new_file = self.departure.as_ref().and_then(|departure| departure.new_file.as_deref());
        self.edits.iter().map(|edit| edit.path.as_path()).chain(new_file).collect()
    }

    /// The text that no other change may touch.
    fn claims(&self) -> impl Iterator<Item = (&Path, Range<usize>)> {
        let replaced = self.edits.iter().filter_map(|edit| match &edit.action {
            FileChange::Replace(range, _) => Some((edit.path.as_path(), range.clone())),
            _ => None,
        });
        let departing =
            self.departure.iter().map(|departure| (departure.document.path.as_path(), departure.range.clone()));
        departing.chain(replaced).filter(|(_, range)| !range.is_empty())
    }
}

impl MovedText<'_> {
    pub(super) fn returns(&self) -> Returns {
        if self.patterns.is_empty() { Returns::Pointer } else { Returns::Paths }
    }

    /// The file that holds the text afterwards.
    pub(super) fn home(&self) -> &Path {
        self.new_file.as_deref().unwrap_or(&self.document.path)
    }
}

/// For each file, the ranges that are taken, by their start. Each has its end and the id of its change.
#[derive(Default)]
pub(super) struct Claims(HashMap<PathBuf, BTreeMap<usize, (usize, Message)>>);

impl Claims {
    /// Takes a change's text, unless an earlier change has some of it.
    pub(super) fn take(&mut self, change: &Restructuring) -> Result<(), Message> {
        if let Some(owner) = change.claims().find_map(|(path, range)| self.owner(path, &range)) {
            return Err(message!("it overlaps {}", owner));
        }
        for (path, range) in change.claims() {
            if self.owner(path, &range).is_none() {
                self.0.entry(path.to_owned()).or_default().insert(range.start, (range.end, change.id.clone()));
            }
        }
        Ok(())
    }

    pub(super) fn owner(&self, path: &Path, range: &Range<usize>) -> Option<&Message> {
        let (_, (end, id)) = self.0.get(path)?.range(..range.end).next_back()?;
        (*end > range.start).then_some(id)
    }
}
