//! What git remembers of a project's files. Without git or a repository it remembers nothing.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::read::git;

/// How far back changes are looked for.
const MOST_COMMITS: &str = "--max-count=1000";

/// One commit's change to one file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PathChange {
    pub(crate) added: usize,
    pub(crate) removed: usize,
}

/// What removed a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Removal {
    Commit(String),
    /// It is staged for the next commit.
    Staged,
    Unstaged,
}

/// The latest removal of each path, relative to `root`.
pub(crate) fn removals(root: &Path) -> BTreeMap<String, Removal> {
    let tracked = ask(root, &["ls-files", "-z"]);
    let unstaged = tracked.split('\0').filter(|path| root.join(path).symlink_metadata().is_err());
    let mut found: BTreeMap<_, _> = unstaged.map(|path| (path.to_owned(), Removal::Unstaged)).collect();
    let staged = ask(root, &["diff-index", "--cached", "--no-renames", "--diff-filter=D", "--name-only", "-z", "HEAD"]);
    found.extend(staged.split_terminator('\0').map(|path| (path.to_owned(), Removal::Staged)));
    let log = ask(root, &["log", MOST_COMMITS, "--no-renames", "--name-status", "--format=%H", "-z"]);
    let (mut fields, mut commit) = (log.split('\0').map(str::trim), "");
    while let Some(field) = fields.next() {
        if field.len() > 1 {
            commit = field;
        } else if let Some(path) = fields.next().filter(|_| field == "D") {
            found.entry(path.to_owned()).or_insert_with(|| Removal::Commit(commit.to_owned()));
        }
    }
    found
}

/// The new name of each file that git sees as renamed in that removal.
pub(crate) fn renames(root: &Path, removal: &Removal) -> BTreeMap<String, String> {
    let (command, revision) = match removal {
        Removal::Commit(id) => (["diff-tree", "-r", "--no-commit-id"], id.as_str()),
        Removal::Staged => (["diff-index", "-r", "--cached"], "HEAD"),
        Removal::Unstaged => return BTreeMap::new(),
    };
    let listed = ask(root, &[&command[..], &["-M", "--diff-filter=R", "--name-status", "-z", revision]].concat());
    let fields: Vec<&str> = listed.split('\0').collect();
    fields.chunks_exact(3).map(|rename| (rename[1].to_owned(), rename[2].to_owned())).collect()
}

/// Whether the history is long enough to have seen the files that the project once had.
pub(crate) fn is_long(root: &Path) -> bool {
    !ask(root, &["rev-list", "--skip=20", "--max-count=1", "HEAD", "--"]).is_empty()
}

/// The changes to each of these files, newest first.
pub(crate) fn changes(root: &Path, files: &[&str]) -> HashMap<String, Vec<PathChange>> {
    let mut changes: HashMap<String, Vec<PathChange>> = HashMap::new();
    if files.is_empty() {
        return changes;
    }
    let options = ["log", MOST_COMMITS, "--no-renames", "--no-textconv", "--numstat", "--format=", "-z", "--"];
    for record in ask(root, &[&options, files].concat()).split('\0') {
        if let [added, removed, path] = record.trim_start().splitn(3, '\t').collect::<Vec<_>>()[..]
            && let (Ok(added), Ok(removed)) = (added.parse(), removed.parse())
        {
            changes.entry(path.to_owned()).or_default().push(PathChange { added, removed });
        }
    }
    changes
}

fn ask(root: &Path, arguments: &[&str]) -> String {
    let is_repository = root.join(".git").exists();
    is_repository
        .then(|| git::output(root, &[&["--literal-pathspecs"], arguments].concat()))
        .flatten()
        .unwrap_or_default()
}
