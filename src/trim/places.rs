//! Where moved text goes: to a file that the same people get.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::guard::Guard;
use super::parts::Part;
use crate::audit::Subject;
use crate::model::message::named_path;
use crate::model::{Result, paths};
use crate::patch::{Action, Edit};
use crate::prose::document::Document;
use crate::read::audience::Audience;
use crate::read::workspace::Origin;
use crate::report::trim::Returns;

/// The folder for private text, which ignores itself in git.
const PRIVATE_FOLDER: &str = "local";

pub(super) struct Place {
    pub(super) file: PathBuf,
    /// What the folder needs, to stay private and to be read without a question.
    pub(super) edits: Vec<Edit>,
    pub(super) permission: Option<String>,
}

pub(super) struct Places<'a> {
    subject: &'a Subject<'a>,
    audiences: RefCell<HashMap<PathBuf, Audience>>,
    /// Each new file, with the path and the id of the part that it is for.
    given: RefCell<HashMap<PathBuf, (PathBuf, String)>>,
}

impl<'a> Places<'a> {
    pub(super) fn new(subject: &'a Subject<'a>) -> Self {
        Self { subject, audiences: RefCell::default(), given: RefCell::default() }
    }

    pub(super) fn find(&self, guard: &Guard, part: &Part, source: &Document, returns: Returns) -> Result<Place> {
        let subject = self.subject;
        let mut audiences = self.audiences.borrow_mut();
        let audience = audiences.entry(source.path.clone()).or_insert_with(|| subject.audience(source));
        ensure!(*audience != Audience::Unknown, "git cannot say whether the file is ignored");
        let (usual, private) = self.folders(source, returns);
        // A rule's heading, such as "Examples", often means little without the rule's name.
        let is_of_rule = source.is_in_rules() && part.section.is_some_and(|section| section.level > 1);
        let name = if is_of_rule { format!("{}-{}", source.stem(), part.slug) } else { part.slug.clone() };
        let owner = (source.path.clone(), part.id().to_string());
        for folder in usual.iter().chain((*audience == Audience::Private).then_some(&private)) {
            let is_taken = |path: &Path| self.given.borrow().get(path).is_some_and(|other| *other != owner);
            let file = subject.free_path(folder, &name, is_taken);
            let Ok(real) = guard.new_file(&file) else { continue };
            let ignore_file = folder.join(".gitignore");
            let mut edits = Vec::new();
            if *folder == private && !subject.exists(&ignore_file) {
                edits.push(Edit::new(ignore_file, Action::Append("*\n".to_owned())));
            } else if !subject.audience_of(&real).is_same_as(audience) {
                continue;
            }
            let permission = self.permission(source, &folder.join("**")).filter(|_| returns == Returns::Pointer);
            edits.extend(permission.iter().map(|rule| self.allowing(rule)));
            self.given.borrow_mut().insert(file.clone(), owner);
            return Ok(Place { file, edits, permission });
        }
        let tried = subject.short(usual.first().unwrap_or(&private));
        bail!("the people who have the file would not get a new one in {}", named_path(tried))
    }

    /// The usual folders, the best first, and the one for private text.
    fn folders(&self, source: &Document, returns: Returns) -> (Vec<PathBuf>, PathBuf) {
        let is_users = source.origin == Origin::User;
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
    pub(super) fn permission(&self, source: &Document, pattern: &Path) -> Option<String> {
        let pattern = paths::short(&paths::text(pattern), "", &paths::text(&self.subject.env.home));
        let rule = format!("Read({}{pattern})", if pattern.starts_with('/') { "/" } else { "" });
        let mut lists = self.subject.workspace.settings.all(&["permissions", "allow"]);
        let is_allowed = lists.any(|(layer, list)| {
            Origin::from(layer.scope) == Origin::User
                && list.as_array().is_some_and(|rules| rules.contains(&json!(rule)))
        });
        (source.origin == Origin::User && !is_allowed).then_some(rule)
    }

    pub(super) fn allowing(&self, rule: &str) -> Edit {
        let settings = self.subject.env.claude_dir.join("settings.json");
        Edit::new(settings, Action::Merge(json!({"permissions": {"allow": [rule]}})))
    }
}
