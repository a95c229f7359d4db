//! The imports of each file, and the plain mentions that can take their place.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::AuditSubject;
use crate::model::paths;
use crate::patch::FileEdit;
use crate::prose::document::ProseDocument;
use crate::read::workspace::mentions;

/// An `@path` that names something that exists.
pub(crate) struct Import<'a> {
    pub(crate) importer: &'a ProseDocument,
    pub(crate) range: Range<usize>,
    /// The path that it names, and the real path of that.
    pub(crate) named: PathBuf,
    target: PathBuf,
}

/// The imports that bring a file at startup, by their target.
pub(crate) struct Imports<'a>(HashMap<PathBuf, Vec<Import<'a>>>);

impl<'a> Imports<'a> {
    pub(crate) fn of(subject: &'a AuditSubject) -> Self {
        let mut all: HashMap<PathBuf, Vec<Import>> = HashMap::new();
        // A path rule's plain import loads at startup, and that of a nested file does not.
        let is_near = |own: &&ProseDocument| {
            own.load.is_startup() || subject.workspace.cwd.starts_with(&own.base) && own.is_path_rule()
        };
        let importers = subject.instructions().filter(is_near);
        for import in importers.flat_map(|importer| written_in(subject, importer)) {
            all.entry(import.target.clone()).or_default().push(import);
        }
        Self(all)
    }

    pub(crate) fn of_file(&self, file: &ProseDocument) -> &[Import<'a>] {
        self.0.get(&file.real_path).map_or(&[], Vec::as_slice)
    }

    /// The edits that turn each import of a file into its path in backticks.
    pub(crate) fn dropped(&self, subject: &AuditSubject, file: &ProseDocument) -> Vec<FileEdit> {
        let drop_one = |import: &Import| {
            let path = path_for_reader(subject, import.importer, &file.path);
            import.importer.replace(import.range.clone(), if import.is_in_code() { path } else { format!("`{path}`") })
        };
        self.of_file(file).iter().map(drop_one).collect()
    }
}

impl Import<'_> {
    pub(crate) fn is_in_code(&self) -> bool {
        !self.importer.outline.spans_in(&self.range).is_empty()
    }
}

/// The imports that a document holds, in the order of its text.
pub(crate) fn written_in<'a>(subject: &AuditSubject, importer: &'a ProseDocument) -> Vec<Import<'a>> {
    let import = |mention: mentions::Mention| {
        let named = mentions::target(&mention.path, importer.folder(), &subject.env.home);
        let target = subject.tree.real_path(&named)?;
        let start = importer.front_matter.body_start + mention.offset;
        let end = start + "@".len() + mention.path.len() + mention.path.matches(' ').count();
        Some(Import { importer, range: start..end, named, target })
    };
    let mut found = mentions::every(importer.body());
    found.sort_by_key(|mention| mention.offset);
    found.dedup_by_key(|mention| mention.offset);
    found.into_iter().filter_map(import).collect()
}

/// A path as the model finds it when it reads of it in this document.
pub(crate) fn path_for_reader(subject: &AuditSubject, document: &ProseDocument, path: &Path) -> String {
    let is_shared = document.is_project && path.starts_with(&subject.root);
    let (path, base) = (paths::text(path), paths::text(&document.base));
    if is_shared { paths::relative(&path, &base) } else { paths::short(&path, "", &paths::text(&subject.env.home)) }
}
