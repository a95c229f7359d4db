//! What instructions are held against. It is read when a rule first asks, and once for all the changes that are tried.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use super::usage::ProjectUsage;
use crate::model::paths;
use crate::prose::wording::loosely;
use crate::read::audience::Audiences;
use crate::read::project_facts::history::{self, PathChange, Removal};
use crate::read::project_facts::listing::ProjectListing;
use crate::read::workspace::Workspace;
use crate::read::workspace::patterns::PathPatterns;

/// A file is followed through this many renamings.
const MOST_RENAMINGS: usize = 8;

#[derive(Default)]
pub(crate) struct Project {
    /// The repository, or else the audited folder.
    pub(crate) root: PathBuf,
    /// Whether git may be run.
    has_history: bool,
    pub(super) usage: OnceCell<ProjectUsage>,
    pub(crate) audiences: Audiences,
    listing: OnceCell<ProjectListing>,
    /// The listing's paths, by the loose spelling of their last part.
    by_name: OnceCell<HashMap<String, Vec<String>>>,
    /// The same, by their whole loose spelling.
    by_spelling: OnceCell<HashMap<String, String>>,
    /// The same written backwards, so that those with one ending lie together.
    backwards: OnceCell<BTreeSet<String>>,
    removed: OnceCell<BTreeMap<String, Removal>>,
    renames: RefCell<HashMap<Removal, BTreeMap<String, String>>>,
    has_long_history: OnceCell<bool>,
}

impl Project {
    pub(crate) fn of(workspace: &Workspace) -> Self {
        let root = workspace.repository.as_ref().map_or(&workspace.cwd, |repository| &repository.root);
        Self { root: root.clone(), ..Self::default() }
    }

    pub(crate) fn with_history(self) -> Self {
        Self { has_history: true, ..self }
    }

    pub(crate) fn listing(&self) -> &ProjectListing {
        self.listing.get_or_init(|| ProjectListing::read(&self.root))
    }

    /// Whether a rule asked for the listing and got only part of it.
    pub(super) fn is_too_large(&self) -> bool {
        self.listing.get().is_some_and(|listing| !listing.is_complete)
    }

    /// The project's files and folders with this name, however it is spelt.
    pub(crate) fn paths_named(&self, name: &str) -> &[String] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<String, Vec<String>> = HashMap::new();
            for path in self.listing().paths() {
                by_name.entry(loosely(paths::file_name(path))).or_default().push(path.clone());
            }
            by_name
        });
        by_name.get(&loosely(name)).map_or(&[], Vec::as_slice)
    }

    /// Whether a path ends in these whole parts.
    pub(crate) fn has_path_ending(&self, tail: &str) -> bool {
        self.paths_ending(&format!("/{tail}")).next().is_some()
    }

    fn paths_ending(&self, tail: &str) -> impl Iterator<Item = String> {
        let reverse = |path: &str| path.chars().rev().collect::<String>();
        let all = || self.listing().paths().map(|path| reverse(path) + "/").collect();
        let wanted = reverse(tail);
        let later = self.backwards.get_or_init(all).range(wanted.clone()..);
        later.take_while(move |path| path.starts_with(&wanted)).map(move |path| reverse(&path[..path.len() - 1]))
    }

    /// Whether a file below `base`, which is empty or ends in a slash, matches a rule's pattern.
    pub(crate) fn has_match(&self, base: &str, pattern: &str) -> bool {
        let patterns = PathPatterns::new([pattern]);
        let fits = |file: &str| file.strip_prefix(base).is_some_and(|file| patterns.matches(file));
        let holds_one = |path: &String| fits(path) || self.listing().files_below(path).iter().any(|file| fits(file));
        let is_wild = |character: char| "*?[]\\".contains(character);
        // Trying every file for every rule would be quadratic, so the pattern's plain parts narrow the search.
        patterns.globs.iter().any(|glob| {
            let plain = glob.split('/').filter(|part| !part.is_empty() && !part.contains(is_wild));
            if let Some(named) = plain.map(|part| self.paths_named(part)).min_by_key(|named| named.len()) {
                return named.iter().any(holds_one);
            }
            let tail = glob.rsplit(is_wild).next().unwrap_or_default().trim_end_matches('/');
            let mut spellings = [tail.to_owned(), tail.to_lowercase(), tail.to_uppercase()].to_vec();
            spellings.dedup();
            spellings.iter().any(|tail| self.paths_ending(tail).any(|path| holds_one(&path)))
        })
    }

    /// The path that differs from this one at most in case, accents or the kind of apostrophe.
    pub(super) fn respelt(&self, relative: &str) -> Option<&str> {
        let spellings = || self.listing().paths().map(|path| (loosely(path), path.clone())).collect();
        self.by_spelling.get_or_init(spellings).get(&loosely(relative)).map(String::as_str)
    }

    /// The files that git once had and that were removed.
    pub(super) fn removed(&self) -> &BTreeMap<String, Removal> {
        self.removed.get_or_init(|| if self.has_history { history::removals(&self.root) } else { BTreeMap::new() })
    }

    pub(super) fn has_long_history(&self) -> bool {
        *self.has_long_history.get_or_init(|| self.has_history && history::is_long(&self.root))
    }

    pub(super) fn changes(&self, files: &[&str]) -> HashMap<String, Vec<PathChange>> {
        history::changes(&self.root, if self.has_history { files } else { &[] })
    }

    pub(super) fn was_removed(&self, relative: &str) -> bool {
        self.removed().contains_key(relative) || self.removed_below(relative).next().is_some()
    }

    fn removed_below(&self, folder: &str) -> impl Iterator<Item = &String> {
        let start = format!("{folder}/");
        self.removed().range(start.clone()..).map(|(path, _)| path).take_while(move |path| path.starts_with(&start))
    }

    /// Where git saw a file go, or a folder whose files went to one place.
    pub(super) fn renamed(&self, relative: &str) -> Option<String> {
        let names = std::iter::successors(self.next_name(relative), |name| self.next_name(name));
        names.take(MOST_RENAMINGS).find(|name| self.root.join(name).exists())
    }

    fn next_name(&self, relative: &str) -> Option<String> {
        /// Each commit that is asked about runs git.
        const MOST_FILES: usize = 12;
        if let Some(removal) = self.removed().get(relative) {
            let mut known = self.renames.borrow_mut();
            let renames = known.entry(removal.clone()).or_insert_with(|| history::renames(&self.root, removal));
            return renames.get(relative).cloned();
        }
        let folder_of = |file: &String| Some(self.next_name(file)?.strip_suffix(&file[relative.len()..])?.to_owned());
        let folders: Vec<Option<String>> = self.removed_below(relative).take(MOST_FILES).map(folder_of).collect();
        let moved: Vec<&String> = folders.iter().flatten().collect();
        let is_one_place = moved.len() * 2 > folders.len() && moved.iter().all(|folder| *folder == moved[0]);
        is_one_place.then(|| moved[0].clone())
    }
}
