//! What is audited. Whatever is slow to learn is read when a rule first asks for it.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::document::{Document, Kind};
use super::suppress::Config;
use super::usage::Usage;
use super::wording::loosely;
use crate::facts::Facts;
use crate::facts::models::ModelSpec;
use crate::model::text::is_among;
use crate::model::{Environment, Tokenizer, Tokens, paths};
use crate::read::project_facts::history;
use crate::read::project_facts::listing::Listing;
use crate::read::workspace::tree::{Disk, Tree};
use crate::read::workspace::{Cause, Load, Origin, Trigger, Workspace, document, instructions, skills};
use crate::tokens::Counter;

/// The instructions in such a folder are of a made-up project, or of one still to be made.
const SPECIMEN_FOLDERS: &str = "fixtures __fixtures__ testdata template templates examples samples";

/// What the command line settles for an audit.
pub(crate) struct Request<'a> {
    pub(crate) env: &'a Environment,
    pub(crate) facts: &'a Facts,
    pub(crate) workspace: &'a Workspace,
    pub(crate) config: &'a Config,
    pub(crate) model: &'a ModelSpec,
    /// The model's limit, which sets the budget of the skill listing.
    pub(crate) model_limit: Tokens,
    pub(crate) tokenizer: Tokenizer,
    pub(crate) is_project_only: bool,
    pub(crate) wants_quiz: bool,
}

pub(super) struct Subject<'a> {
    request: Request<'a>,
    /// The repository, or else the audited folder.
    pub(super) root: PathBuf,
    /// The files that the user can edit: not a plugin's, nor an organisation's.
    pub(super) documents: Vec<Document>,
    positions: HashMap<PathBuf, usize>,
    index: Option<usize>,
    pub(super) usage: Usage,
    listing: OnceCell<Listing>,
    /// The listing's paths, by the loose spelling of their last part.
    by_name: OnceCell<HashMap<String, Vec<String>>>,
    /// The same, by their whole loose spelling.
    by_spelling: OnceCell<HashMap<String, String>>,
    /// The same written backwards, so that those with one ending lie together.
    backwards: OnceCell<BTreeSet<String>>,
    removed: OnceCell<BTreeSet<String>>,
    has_long_history: OnceCell<bool>,
}

impl<'a> std::ops::Deref for Subject<'a> {
    type Target = Request<'a>;

    fn deref(&self) -> &Request<'a> {
        &self.request
    }
}

impl<'a> Subject<'a> {
    pub(super) fn new(request: Request<'a>, usage: Usage) -> Self {
        let workspace = request.workspace;
        let root = workspace.repository.as_ref().map_or(&workspace.cwd, |repository| &repository.root).clone();
        let documents = documents(workspace, &root);
        let numbered = documents.iter().enumerate().rev();
        let positions = numbered.map(|(position, document)| (document.path.clone(), position)).collect();
        Self {
            request,
            root,
            index: documents.iter().position(|document| document.kind == Kind::Index),
            documents,
            positions,
            usage,
            listing: OnceCell::new(),
            by_name: OnceCell::new(),
            by_spelling: OnceCell::new(),
            backwards: OnceCell::new(),
            removed: OnceCell::new(),
            has_long_history: OnceCell::new(),
        }
    }

    pub(super) fn tokens(&self, text: &str) -> Tokens {
        Counter::new(self.tokenizer).count(text)
    }

    pub(super) fn short(&self, path: &Path) -> String {
        self.workspace.short(path)
    }

    pub(super) fn document(&self, path: &Path) -> Option<&Document> {
        self.positions.get(path).map(|&position| &self.documents[position])
    }

    /// The instruction files, imports and rules that load at some time.
    pub(super) fn instructions(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|document| document.is_instructions() && document.load.cause().is_none())
    }

    /// The files that can reach the model and speak of this project. An AGENTS.md that gives way to a CLAUDE.md is
    /// still read by other tools, and by the model when it is told to.
    pub(super) fn about_project(&self) -> impl Iterator<Item = &Document> {
        let is_read = |document: &Document| matches!(document.load.cause(), None | Some(Cause::HiddenBy(_)));
        let is_specimen = |document: &Document| {
            let folders = document.path.strip_prefix(&self.workspace.cwd).into_iter().flat_map(Path::iter);
            let mut outer = folders.filter_map(|name| name.to_str()).take_while(|name| *name != ".claude");
            !document.load.is_startup() && outer.any(|name| is_among(name, SPECIMEN_FOLDERS))
        };
        self.documents.iter().filter(move |document| document.is_project && is_read(document) && !is_specimen(document))
    }

    pub(super) fn index(&self) -> Option<&Document> {
        self.index.map(|position| &self.documents[position])
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|document| document.is_note())
    }

    pub(super) fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| Listing::read(&self.root))
    }

    /// Whether a rule asked for the listing and got only part of it.
    pub(super) fn is_too_large(&self) -> bool {
        self.listing.get().is_some_and(|listing| !listing.is_complete)
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        Disk.node(path).is_some()
    }

    /// A path written from `base`, as one from the root; `None` when it leads outside.
    pub(super) fn within_project(&self, base: &Path, written: &str) -> Option<String> {
        paths::below(&paths::resolve(written, &paths::text(base)), &paths::text(&self.root))
    }

    /// The project's files and folders with this name, however it is spelt.
    pub(super) fn paths_named(&self, name: &str) -> &[String] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<String, Vec<String>> = HashMap::new();
            for path in self.listing().paths() {
                by_name.entry(loosely(paths::file_name(path))).or_default().push(path.clone());
            }
            by_name
        });
        by_name.get(&loosely(name)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn has_path_ending(&self, tail: &str) -> bool {
        let reverse = |path: &str| path.chars().rev().chain(['/']).collect::<String>();
        let backwards = self.backwards.get_or_init(|| self.listing().paths().map(|path| reverse(path)).collect());
        let wanted = reverse(tail);
        backwards.range(wanted.clone()..).next().is_some_and(|path| path.starts_with(&wanted))
    }

    /// The path that differs from this one at most in case, accents or the kind of apostrophe.
    pub(super) fn respelt(&self, relative: &str) -> Option<&str> {
        let spellings = || self.listing().paths().map(|path| (loosely(path), path.clone())).collect();
        self.by_spelling.get_or_init(spellings).get(&loosely(relative)).map(String::as_str)
    }

    /// The files that git once had and that were removed.
    pub(super) fn removed(&self) -> &BTreeSet<String> {
        self.removed.get_or_init(|| history::removed_paths(&self.root).into_iter().collect())
    }

    pub(super) fn has_long_history(&self) -> bool {
        *self.has_long_history.get_or_init(|| history::is_long(&self.root))
    }

    pub(super) fn was_removed(&self, relative: &str) -> bool {
        let folder = format!("{relative}/");
        let first_inside = self.removed().range(folder.clone()..).next();
        self.removed().contains(relative) || first_inside.is_some_and(|path| path.starts_with(&folder))
    }
}

fn documents(workspace: &Workspace, root: &Path) -> Vec<Document> {
    let own = |file: &document::Document, kind, load: &Load, origin: Origin| {
        let is_editable = !matches!(origin, Origin::Plugin | Origin::Managed);
        is_editable.then(|| {
            let mut document = Document::new(file, kind, load);
            document.real_path = Disk.real_path(&file.path).unwrap_or_else(|| file.path.clone());
            document.is_project = document.is_memory() || (origin != Origin::User && file.path.starts_with(root));
            let owner = file.path.ancestors().find(|folder| folder.ends_with(".claude")).and_then(Path::parent);
            document.base = owner.filter(|folder| folder.starts_with(root)).unwrap_or(&workspace.cwd).to_owned();
            document
        })
    };
    let named = |mut document: Document, name: &String| {
        document.name.clone_from(name);
        document
    };
    let mut all = Vec::new();
    for file in &workspace.instructions {
        let kind = match file.kind {
            instructions::Kind::ClaudeMd | instructions::Kind::AgentsMd => Kind::Instructions,
            instructions::Kind::Rule => Kind::Rule,
            instructions::Kind::Import => Kind::Import,
        };
        all.extend(own(&file.document, kind, &file.load, file.origin).map(|mut document| {
            (document.sent, document.base) = (file.sent.clone(), file.base.clone());
            document
        }));
    }
    for skill in &workspace.skills {
        let kind = if skill.kind == skills::Kind::Skill { Kind::Skill } else { Kind::Command };
        all.extend(own(&skill.document, kind, &skill.load, skill.origin).map(|document| named(document, &skill.name)));
    }
    for agent in &workspace.agents {
        all.extend(
            own(&agent.document, Kind::Agent, &agent.load, agent.origin).map(|document| named(document, &agent.name)),
        );
    }
    let memory = &workspace.memory;
    all.extend(memory.index.iter().filter_map(|index| own(&index.document, Kind::Index, &index.load, Origin::Local)));
    let when_read = Load::OnDemand(Trigger::Folder(memory.folder.clone()));
    all.extend(memory.notes.iter().filter_map(|note| own(note, Kind::Note, &when_read, Origin::Local)));
    // A file that is both imported and a note, or a skill, is checked as the first of the two.
    let mut seen = HashSet::new();
    all.retain(|document| document.is_memory() || seen.insert(document.real_path.clone()));
    all
}
