//! Edits to a user's files, and what the files would be with them. Nothing is written here.

mod json;
mod overlay;
mod revert;
mod text;
mod toml;

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::quality::FixedState;
use serde_json::Value;
use similar::{Algorithm, TextDiff};

use crate::model::{Explain, Result, paths};
use crate::read::files;
use crate::read::workspace::tree::Tree;
pub(crate) use revert::without_change;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileEdit {
    pub(crate) path: PathBuf,
    pub(crate) action: FileChange,
    /// The text for which it was worked out. It is refused if the file no longer holds that.
    pub(crate) basis: Option<Checksum>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Checksum(u64);

impl Checksum {
    pub(crate) fn of(text: &[u8]) -> Self {
        Self(FixedState::default().hash_one(text))
    }
}

/// Text is given with `\n`, and takes the line ends of its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FileChange {
    /// The range counts from after any byte-order mark, in the file as it was before any of the edits.
    Replace(Range<usize>, String),
    /// Adds whole lines, and makes the file if need be.
    Append(String),
    /// Merges an object into a JSON or TOML file: lists grow, and other values are replaced.
    Merge(Value),
    /// Makes such a file hold this value, and changes only the parts that differ.
    Assign(Value),
    /// Makes a file of exactly this text, which no more people can read than can read its source.
    Create { text: String, source: PathBuf },
    /// Takes place after the file's other edits.
    Move(PathBuf),
}

impl FileEdit {
    pub(crate) fn new(path: impl Into<PathBuf>, action: FileChange) -> Self {
        Self { path: path.into(), action, basis: None }
    }
}

/// `None` where there is no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileVersions {
    pub(crate) before: Option<Vec<u8>>,
    pub(crate) after: Option<Vec<u8>>,
    /// The file whose permissions a new one takes.
    pub(crate) moved_from: Option<PathBuf>,
}

/// By their real path.
pub(crate) type ChangedFiles = BTreeMap<PathBuf, FileVersions>;

/// Changed files. As a [`Tree`], it is the disk with these changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patch {
    files: ChangedFiles,
    /// Every part of their paths.
    names: HashSet<OsString>,
}

impl Patch {
    pub(crate) fn new(files: ChangedFiles) -> Self {
        Self { names: files.keys().flat_map(|path| path.iter()).map(ToOwned::to_owned).collect(), files }
    }

    pub(crate) fn files(&self) -> &ChangedFiles {
        &self.files
    }

    /// This patch and then these edits. It fails where they overlap, or where something would be lost.
    pub(crate) fn with_edits<'a>(&self, edits: impl IntoIterator<Item = &'a FileEdit>) -> Result<Self> {
        let mut files = self.files.clone();
        for (path, change) in self.changes(edits)? {
            let earlier = files.remove(&path).unwrap_or_else(|| change.clone());
            files.insert(path, FileVersions { after: change.after, ..earlier });
        }
        files.retain(|_, contents| contents.before != contents.after);
        Ok(Self::new(files))
    }

    /// What the edits make of this tree's files, even where that is what they were.
    pub(crate) fn changes<'a>(&self, edits: impl IntoIterator<Item = &'a FileEdit>) -> Result<ChangedFiles> {
        let mut by_name: BTreeMap<&Path, Vec<&FileEdit>> = BTreeMap::new();
        edits.into_iter().for_each(|edit| by_name.entry(&edit.path).or_default().push(edit));
        let mut by_file: BTreeMap<PathBuf, Vec<&FileEdit>> = BTreeMap::new();
        for (path, edits) in by_name {
            by_file.entry(self.place_of(path)?).or_default().extend(edits);
        }
        let mut changes = ChangedFiles::new();
        for (path, edits) in by_file {
            ensure!(!files::is_read_only(&path), "{} is read-only", path);
            let before = self.bytes(&path)?;
            let mut actions: Vec<&FileChange> = edits.iter().map(|edit| &edit.action).collect();
            // Several changes can each need the same file or setting.
            actions.dedup();
            if let Some(FileChange::Create { text, source }) = actions.first() {
                ensure!(before.is_none() && actions.len() == 1, "{} is taken", path);
                changes.insert(
                    path,
                    FileVersions { before, after: Some(text.clone().into()), moved_from: Some(source.clone()) },
                );
                continue;
            }
            ensure!(are_current(&edits, before.as_deref()), "{} has changed since it was read", path);
            let mut after =
                Some(text::edited(&path, before.clone(), &actions).with_context(|| message!("cannot edit {}", path))?);
            if let Some(FileChange::Move(to)) = actions.iter().find(|action| matches!(action, FileChange::Move(_))) {
                let moved = FileVersions { before: None, after: after.take(), moved_from: Some(path.clone()) };
                ensure!(
                    self.node(to).is_none() && changes.insert(self.place_of(to)?, moved).is_none(),
                    "{} is taken",
                    to
                );
            }
            changes.insert(path, FileVersions { before, after, moved_from: None });
        }
        Ok(changes)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Writes the unified format, with paths from `folder`.
    pub(crate) fn diff(&self, folder: &Path) -> String {
        let of_file = |(path, contents): (&PathBuf, &FileVersions)| {
            let name = paths::relative(&paths::text(path), &paths::text(folder));
            let [(old_name, old), (new_name, new)] =
                [("a", &contents.before), ("b", &contents.after)].map(|(side, bytes)| match bytes {
                    Some(bytes) => (format!("{side}/{name}"), String::from_utf8_lossy(bytes)),
                    None => ("/dev/null".to_owned(), "".into()),
                });
            // The usual algorithm takes quadratic time where many sections leave a large file.
            let diff = TextDiff::configure().algorithm(Algorithm::Patience).diff_lines(&old, &new);
            diff.unified_diff().header(&old_name, &new_name).to_string()
        };
        self.files.iter().map(of_file).collect()
    }

    /// The real path of a file that may not exist yet.
    pub(crate) fn place_of(&self, path: &Path) -> Result<PathBuf> {
        if let Some(real) = self.real_path(path) {
            return Ok(real);
        }
        ensure!(!self.is_broken_link(path), "{} is a link that leads to nothing", path);
        let (folder, name) = path.parent().zip(path.file_name()).context("a path has no folder")?;
        ensure!(self.node(folder).is_none() || self.is_folder(folder), "{} is not a folder", folder);
        Ok(self.place_of(folder)?.join(name))
    }

    fn bytes(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let bytes = self.node(path).map(|_| self.read(path)).transpose();
        bytes.with_context(|| message!("cannot read {}", path))
    }
}

/// The bytes are decoded as a document's are, so that for other encodings the edit itself names the cause.
fn are_current(edits: &[&FileEdit], bytes: Option<&[u8]>) -> bool {
    let checksum = bytes.map(|bytes| {
        let text = String::from_utf8_lossy(bytes);
        Checksum::of(text.strip_prefix('\u{feff}').unwrap_or(&text).as_bytes())
    });
    edits.iter().all(|edit| edit.basis.is_none() || edit.basis == checksum)
}
