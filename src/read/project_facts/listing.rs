//! The files of a project, without those that git ignores.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use walkdir::{DirEntry, WalkDir};

use crate::model::paths;

/// A folder with more than this is no project, or too large to judge by what it lacks.
pub(crate) const MOST_ENTRIES: usize = 300_000;
/// Skipped even where no `.gitignore` says so.
const FOREIGN_FOLDERS: [&str; 5] = [".git", "node_modules", ".venv", "__pycache__", ".claude/worktrees"];

pub(crate) struct ProjectListing {
    pub(crate) root: PathBuf,
    /// Relative to `root`, with forward slashes, sorted.
    pub(crate) files: Vec<String>,
    pub(crate) folders: Vec<String>,
    pub(crate) is_complete: bool,
    ignores: RefCell<HashMap<PathBuf, Gitignore>>,
}

impl ProjectListing {
    pub(crate) fn read(root: &Path) -> Self {
        // Only the project's own `.gitignore` files count, so that every machine sees the same.
        let mut rules_above: Vec<Gitignore> = Vec::new();
        let is_listed = |entry: &DirEntry| {
            let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
            rules_above.truncate(entry.depth());
            let verdict = rules_above.iter().rev().map(|rules| rules.matched(path, is_folder)).find(|it| !it.is_none());
            let is_left_out = verdict.is_some_and(|verdict| verdict.is_ignore())
                || (entry.depth() > 0 && FOREIGN_FOLDERS.iter().any(|name| path.ends_with(name)));
            if is_folder && !is_left_out {
                rules_above.push(gitignore_of(path));
            }
            !is_left_out
        };
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(root).into_iter().filter_entry(is_listed).flatten().skip(1).take(MOST_ENTRIES) {
            let list = if entry.file_type().is_dir() { &mut folders } else { &mut files };
            list.extend(relative(entry.path(), root));
        }
        files.sort();
        folders.sort();
        let is_complete = files.len() + folders.len() < MOST_ENTRIES;
        Self { root: root.to_owned(), files, folders, is_complete, ignores: RefCell::default() }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        self.files.iter().chain(&self.folders)
    }

    /// The files at any depth of a folder; all of them for `""`.
    pub(crate) fn files_below(&self, folder: &str) -> &[String] {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let rest = &self.files[self.files.partition_point(|file| *file < start)..];
        &rest[..rest.partition_point(|file| file.starts_with(&start))]
    }

    pub(crate) fn relative(&self, path: &Path) -> Option<String> {
        relative(path, &self.root)
    }

    /// Whether git would ignore this path, as a file or as a folder. It need not exist.
    pub(crate) fn ignores(&self, relative: &str) -> bool {
        let path = self.root.join(relative);
        let mut cache = self.ignores.borrow_mut();
        let mut folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root));
        folders.any(|folder| {
            let rules = cache.entry(folder.to_owned()).or_insert_with(|| gitignore_of(folder));
            let below = path.strip_prefix(folder).unwrap_or(&path);
            rules.matched_path_or_any_parents(below, true).is_ignore()
                || rules.matched_path_or_any_parents(below.join("_"), false).is_ignore()
        })
    }

    /// Whether git would ignore a file here, with exceptions such as `!.claude/rules/` taken into account.
    pub(crate) fn ignores_file(&self, relative: &str) -> bool {
        let file = self.root.join(relative);
        let mut cache = self.ignores.borrow_mut();
        let below_root = |path: &&Path| path.starts_with(&self.root);
        file.ancestors().take_while(below_root).any(|path| {
            let verdict = path.ancestors().skip(1).take_while(below_root).find_map(|folder| {
                let rules = cache.entry(folder.to_owned()).or_insert_with(|| gitignore_of(folder));
                let matched = rules.matched(path, path != file);
                (!matched.is_none()).then(|| matched.is_ignore())
            });
            verdict == Some(true)
        })
    }

    /// Whether the path lies in a submodule or another checkout, whose files may not be here.
    pub(crate) fn is_in_empty_folder(&self, relative: &str) -> bool {
        let path = self.root.join(relative);
        let nearest = path.ancestors().find(|folder| folder.is_dir() && *folder != self.root);
        let is_empty = |folder: &Path| folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        self.root.join(".gitmodules").exists() && nearest.is_some_and(is_empty)
    }
}

/// A pipe of that name would never end.
fn gitignore_of(folder: &Path) -> Gitignore {
    let file = folder.join(".gitignore");
    if file.is_file() { Gitignore::new(file).0 } else { Gitignore::empty() }
}

fn relative(path: &Path, root: &Path) -> Option<String> {
    paths::below(&paths::text(path), &paths::text(root))
}
