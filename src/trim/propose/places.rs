//! Where moved text goes, and which headings must stay because something links to them.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::pointer::plain;
use crate::audit::Subject;
use crate::model::paths;
use crate::prose::document::Document;
use crate::prose::wording::Wording;
use crate::read::files;
use crate::read::workspace::Origin;

/// The shallowest Markdown files of a project are searched for links to headings.
const MOST_SEARCHED: usize = 300;
const MOST_WORDS: usize = 5;

pub(super) struct Places<'a> {
    subject: &'a Subject<'a>,
    /// Each new file, and the document that it is for.
    given: RefCell<HashMap<PathBuf, PathBuf>>,
    /// As `name.md#heading`, in lower case.
    anchors: OnceCell<HashSet<String>>,
}

impl<'a> Places<'a> {
    pub(super) fn new(subject: &'a Subject<'a>) -> Self {
        Self { subject, given: RefCell::default(), anchors: OnceCell::new() }
    }

    /// For a file that is read on demand. Shared text stays shared, and private text private.
    pub(super) fn reference(&self, source: &Document, name: &str) -> Option<PathBuf> {
        if source.origin != Origin::Project {
            return Some(self.free(source, &self.subject.env.claude_dir.join("reference"), name));
        }
        let folders = [".claude/reference", "docs/agents"].map(|folder| source.base.join(folder));
        // Other tools do not look in `.claude`.
        let mut allowed = folders.iter().skip(usize::from(source.is_agents_md()));
        Some(self.free(source, allowed.find(|folder| self.is_as_shared(source, folder))?, name))
    }

    /// For a rule.
    pub(super) fn rule(&self, source: &Document, name: &str) -> Option<PathBuf> {
        self.rule_beside(source, source, name)
    }

    /// For a rule that is as shared as `source`, and holds text of `owner`.
    pub(super) fn rule_beside(&self, source: &Document, owner: &Document, name: &str) -> Option<PathBuf> {
        let folder = match source.origin {
            _ if source.is_in_rules() => source.path.parent()?.to_owned(),
            Origin::User => self.subject.env.claude_dir.join("rules"),
            Origin::Project => source.base.join(".claude/rules"),
            _ => return None,
        };
        (source.origin == Origin::User || self.is_as_shared(source, &folder)).then(|| self.free(owner, &folder, name))
    }

    fn is_as_shared(&self, source: &Document, folder: &Path) -> bool {
        let listing = self.subject.project.listing();
        let is_ignored = |path: &Path| listing.relative(path).is_some_and(|path| listing.ignores_file(&path));
        is_ignored(&source.path) == is_ignored(&folder.join("notes.md"))
    }

    /// One document gets the same file for the same name, since its changes under that name exclude one another.
    pub(super) fn free(&self, source: &Document, folder: &Path, name: &str) -> PathBuf {
        let numbered = (1..)
            .map(|number| folder.join(if number == 1 { format!("{name}.md") } else { format!("{name}-{number}.md") }));
        let is_own = |path: &PathBuf| {
            *self.given.borrow_mut().entry(path.clone()).or_insert_with(|| source.path.clone()) == source.path
        };
        let is_free = |path: &PathBuf| path.symlink_metadata().is_err() && is_own(path);
        numbered.into_iter().find(is_free).unwrap_or_default()
    }

    pub(super) fn is_linked(&self, document: &Document, anchor: &str) -> bool {
        let name = paths::file_name(&paths::text(&document.path)).to_lowercase();
        let is_own =
            document.outline.links.iter().any(|link| link.target.to_lowercase().strip_prefix('#') == Some(anchor));
        is_own || self.anchors.get_or_init(|| self.find_anchors()).contains(&format!("{name}#{anchor}"))
    }

    fn find_anchors(&self) -> HashSet<String> {
        let listing = self.subject.project.listing();
        let mut pages: Vec<&String> = listing.files.iter().filter(|file| file.ends_with(".md")).collect();
        pages.sort_by_cached_key(|file| file.matches('/').count());
        let pages =
            pages.into_iter().map(|file| listing.root.join(file)).filter(|path| self.subject.document(path).is_none());
        let others = pages.take(MOST_SEARCHED).filter_map(|path| files::read_text(&path).ok());
        let mut anchors: HashSet<String> = others.flat_map(|text| anchors_in(&text)).collect();
        anchors.extend(self.subject.documents.iter().flat_map(|document| anchors_in(&document.source)));
        anchors
    }
}

fn anchors_in(text: &str) -> Vec<String> {
    let is_end = |character: char| !character.is_alphanumeric() && !"-_.".contains(character);
    let around = |at: usize| {
        let (name, anchor) = (text[..at].rsplit(is_end).next()?, text[at + ".md#".len()..].split(is_end).next()?);
        Some(format!("{name}.md#{}", anchor.trim_end_matches('.')).to_lowercase())
    };
    memchr::memmem::find_iter(text.as_bytes(), ".md#").filter_map(around).collect()
}

/// For a file name or an id.
pub(super) fn slug(name: &str) -> String {
    let wording = Wording::of(&plain(name));
    let words: Vec<&str> = wording.as_str().split_whitespace().take(MOST_WORDS).collect();
    match words.join("-").as_str() {
        // A file of such a name would load by itself where case is ignored.
        "" | "claude" | "agents" => "notes".to_owned(),
        slug => slug.to_owned(),
    }
}
