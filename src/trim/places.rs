//! Where moved text goes: to a file that the same people get.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::guard::Guard;
use super::parts::MovablePart;
use crate::audit::AuditSubject;
use crate::model::message::named_path;
use crate::model::{Message, Result, paths};
use crate::patch::{FileChange, FileEdit};
use crate::prose::document::ProseDocument;
use crate::read::audience::Audience;
use crate::read::workspace::Supplier;
use crate::report::trim::Returns;

/// The folder for private text, which ignores itself in git.
const PRIVATE_FOLDER: &str = "local";

pub(super) struct MoveTarget {
    pub(super) file: PathBuf,
    /// What the folder needs, to stay private and to be read without a question.
    pub(super) edits: Vec<FileEdit>,
    pub(super) permission: Option<String>,
}

pub(super) struct Places<'a> {
    subject: &'a AuditSubject<'a>,
    audiences: RefCell<HashMap<PathBuf, Audience>>,
    /// Each new file, with the id of the part that it is for.
    given: RefCell<HashMap<PathBuf, Message>>,
}

impl<'a> Places<'a> {
    pub(super) fn new(subject: &'a AuditSubject<'a>) -> Self {
        Self { subject, audiences: RefCell::default(), given: RefCell::default() }
    }

    /// A part gets the same file each time, and no other part gets that.
    pub(super) fn find(
        &self,
        guard: &Guard,
        part: &MovablePart,
        source: &ProseDocument,
        returns: Returns,
    ) -> Result<MoveTarget> {
        let name = part.file_stem(source);
        let id = part.id();
        let is_taken = |path: &Path| self.given.borrow().get(path).is_some_and(|owner| *owner != id);
        let place = self.search(guard, source, returns, |folder| self.subject.free_path(folder, &name, is_taken))?;
        self.given.borrow_mut().insert(place.file.clone(), id);
        Ok(place)
    }

    /// Why no text of a file can go to a new rule.
    pub(super) fn obstacle_to_rules(&self, guard: &Guard, source: &ProseDocument) -> Option<Message> {
        let any_file = |folder: &Path| self.subject.free_path(folder, "section", |_| false);
        self.search(guard, source, Returns::Paths, any_file).err().map(|error| error.message())
    }

    fn search(
        &self,
        guard: &Guard,
        source: &ProseDocument,
        returns: Returns,
        file_in: impl Fn(&Path) -> PathBuf,
    ) -> Result<MoveTarget> {
        let subject = self.subject;
        let mut audiences = self.audiences.borrow_mut();
        let audience = audiences.entry(source.path.clone()).or_insert_with(|| subject.audience(source));
        ensure!(
            *audience != Audience::Unknown,
            "git does not say who gets the file; it may be filtered, or its changes overlooked"
        );
        let (usual, private) = self.folders(source, returns);
        let try_folder = |folder: &PathBuf| {
            let (file, ignore_file) = (file_in(folder), folder.join(".gitignore"));
            let own_audience = subject.audience_of(&guard.new_file(&file)?);
            let needs_ignoring = *folder == private && !subject.exists(&ignore_file);
            if !needs_ignoring && !own_audience.is_same_as(audience) {
                let name = named_path(subject.short(folder));
                ensure!(
                    own_audience != Audience::Private,
                    "the text is shared, and git would not commit a file in {}",
                    name
                );
                bail!("a file in {} would reach other people than the text does", name);
            }
            let permission = self.permission(source, &folder.join("**")).filter(|_| returns == Returns::Pointer);
            let ignoring = needs_ignoring.then(|| FileEdit::new(ignore_file, FileChange::Append("*\n".to_owned())));
            let edits = ignoring.into_iter().chain(permission.iter().map(|rule| self.allowing(rule))).collect();
            Ok(MoveTarget { file, edits, permission })
        };
        let others = usual[1..].iter().chain((*audience == Audience::Private).then_some(&private));
        try_folder(&usual[0]).or_else(|error| others.map(try_folder).find(Result::is_ok).unwrap_or(Err(error)))
    }

    /// The usual folders, the best first, and the one for private text.
    fn folders(&self, source: &ProseDocument, returns: Returns) -> (Vec<PathBuf>, PathBuf) {
        let is_users = source.origin == Supplier::User;
        let own = if is_users { self.subject.env.claude_dir.clone() } else { source.base.join(".claude") };
        let (reference, for_all_tools) = (own.join("reference"), source.base.join("docs/agents"));
        match returns {
            Returns::Paths => (vec![own.join("rules")], own.join("rules").join(PRIVATE_FOLDER)),
            // Other tools do not look in `.claude`.
            Returns::Pointer if !is_users && self.subject.is_read_by_other_tools(source) => {
                (vec![for_all_tools], own.join(PRIVATE_FOLDER))
            }
            Returns::Pointer if is_users => {
                let is_linked = source.real_path != source.path && !source.is_in_rules();
                let beside_original = is_linked.then(|| source.folder().join("reference"));
                ([reference].into_iter().chain(beside_original).collect(), own.join(PRIVATE_FOLDER))
            }
            Returns::Pointer => (vec![reference, for_all_tools], own.join(PRIVATE_FOLDER)),
        }
    }

    /// Claude Code asks before it reads outside the project, and `claude -p` is refused.
    pub(super) fn permission(&self, source: &ProseDocument, pattern: &Path) -> Option<String> {
        let pattern = paths::short(&paths::text(pattern), "", &paths::text(&self.subject.env.home));
        let rule = format!("Read({}{pattern})", if pattern.starts_with('/') { "/" } else { "" });
        let mut lists = self.subject.workspace.settings.all(&["permissions", "allow"]);
        let is_allowed = lists.any(|(layer, list)| {
            Supplier::from(layer.scope) == Supplier::User
                && list.as_array().is_some_and(|rules| rules.contains(&json!(rule)))
        });
        (source.origin == Supplier::User && !is_allowed).then_some(rule)
    }

    pub(super) fn allowing(&self, rule: &str) -> FileEdit {
        let settings = self.subject.env.claude_dir.join("settings.json");
        FileEdit::new(settings, FileChange::Merge(json!({"permissions": {"allow": [rule]}})))
    }
}
