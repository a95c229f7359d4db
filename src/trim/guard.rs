//! Which files and which of their lines ctxplan may edit, and why not the others.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::audit::AuditSubject;
use crate::model::message::named_path;
use crate::model::{Message, Result};
use crate::patch::{FileChange, FileEdit, Patch};
use crate::prose::generated;
use crate::read::files;
use crate::read::settings::Scope;
use crate::read::workspace::Supplier;
use crate::read::workspace::document::Encoding;

/// A file's generated ranges, or the reason why none of it can be edited.
type GuardVerdict = Result<Vec<Range<usize>>, Message>;

pub(super) struct Guard<'a> {
    subject: &'a AuditSubject<'a>,
    /// The changes that the subject already has.
    base: Patch,
    verdicts: RefCell<HashMap<PathBuf, GuardVerdict>>,
}

impl<'a> Guard<'a> {
    pub(super) fn new(subject: &'a AuditSubject<'a>, base: Patch) -> Self {
        Self { subject, base, verdicts: RefCell::default() }
    }

    pub(super) fn edits(&self, edits: &[FileEdit]) -> Result<()> {
        edits.iter().try_for_each(|edit| match &edit.action {
            FileChange::Replace(range, _) => self.text(&edit.path, Some(range)),
            FileChange::Create { .. } => self.new_file(&edit.path).map(drop),
            FileChange::Move(to) => self.new_file(to).and_then(|_| self.text(&edit.path, None)),
            _ => self.text(&edit.path, None),
        })
    }

    /// Asks about the file as a whole when there is no range.
    pub(super) fn text(&self, path: &Path, range: Option<&Range<usize>>) -> Result<()> {
        let mut verdicts = self.verdicts.borrow_mut();
        let judge = || self.generated_ranges(path).map_err(|error| error.cause().clone());
        let generated = verdicts.entry(path.to_owned()).or_insert_with(judge).as_ref().map_err(Clone::clone)?;
        let is_generated = range.is_some_and(|range| generated::touches(generated, range));
        ensure!(!is_generated, "a program writes that part of {}, and would write it again", self.name(path));
        Ok(())
    }

    /// Gives its real path.
    pub(super) fn new_file(&self, path: &Path) -> Result<PathBuf> {
        let AuditSubject { root, .. } = self.subject;
        let real = self.base.place_of(path)?;
        let is_inside = real.starts_with(root) && !real.starts_with(root.join(".git"));
        ensure!(is_inside || self.is_users_own(path), "{} lies or leads outside the project", self.name(path));
        Ok(real)
    }

    fn generated_ranges(&self, path: &Path) -> Result<Vec<Range<usize>>> {
        let real = self.new_file(path)?;
        ensure!(!files::is_read_only(&real), "{} is read-only", self.name(path));
        let Some(document) = self.subject.document(path) else { return Ok(Vec::new()) };
        let is_text = document.encoding == Encoding::Utf8;
        ensure!(is_text, "{} is not UTF-8; save it as UTF-8", self.name(path));
        let text = document.source.trim_end();
        ensure!(
            text.contains('\n') || !text.contains('\r'),
            "{} ends its lines with CR alone; save it with LF",
            self.name(path)
        );
        let ranges = generated::ranges(document);
        let is_all = ranges.contains(&(0..document.source.len()));
        ensure!(!is_all, "a program writes {}, and would write it again", self.name(path));
        Ok(ranges)
    }

    /// Whether the user's own set-up leads to a path, and not a link, an import or a setting of the project's.
    fn is_users_own(&self, path: &Path) -> bool {
        let subject = self.subject;
        if subject.is_project_only {
            return false;
        }
        if path.starts_with(&subject.workspace.memory.folder) {
            return self.is_memory_folder_the_users();
        }
        match subject.document(path) {
            Some(document) => document.origin == Supplier::User,
            // A file of the user's can be a link into their dotfiles, where its text may then go.
            None => {
                let mut users = subject.instructions().filter(|document| document.origin == Supplier::User);
                path.starts_with(&subject.env.claude_dir)
                    || users.any(|own| path.starts_with(own.folder()) && own.real_path != own.path)
            }
        }
    }

    /// A repository can also bring a `settings.local.json`.
    fn is_memory_folder_the_users(&self) -> bool {
        let Some((layer, _)) = self.subject.workspace.settings.all(&["autoMemoryDirectory"]).next() else {
            return true;
        };
        let real = layer.path.as_deref().and_then(|path| self.subject.tree.real_path(path));
        match layer.scope {
            Scope::Project => false,
            Scope::Local => {
                real == layer.path
                    && real.and_then(|real| self.subject.project.audiences.is_tracked(&real)) == Some(false)
            }
            Scope::User | Scope::Flag | Scope::Managed => true,
        }
    }

    fn name(&self, path: &Path) -> Message {
        named_path(self.subject.short(path))
    }
}
