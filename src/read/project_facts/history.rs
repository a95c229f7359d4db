//! What git remembers of a project's files. Without git or a repository it remembers nothing.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};

/// How far back changes are looked for.
const MOST_COMMITS: &str = "--max-count=1000";

/// One commit's change to one file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub(crate) added: usize,
    pub(crate) removed: usize,
}

/// The paths, relative to `root`, that a commit or the work tree removed.
pub(crate) fn removed_paths(root: &Path) -> Vec<String> {
    let log = git(root, &["log", MOST_COMMITS, "--no-renames", "--name-status", "--format=", "-z"]);
    let fields: Vec<&str> = log.split('\0').map(str::trim).collect();
    let committed = fields.windows(2).filter(|pair| pair[0] == "D").map(|pair| pair[1]);
    let tracked = git(root, &["ls-files", "-z"]);
    let uncommitted = tracked.split('\0').filter(|path| root.join(path).symlink_metadata().is_err());
    committed.chain(uncommitted).map(str::to_owned).collect()
}

/// Whether the history is long enough to have seen the files that the project once had.
pub(crate) fn is_long(root: &Path) -> bool {
    !git(root, &["rev-list", "--skip=20", "--max-count=1", "HEAD", "--"]).is_empty()
}

/// The changes to each of these files, newest first.
pub(crate) fn changes(root: &Path, files: &[&str]) -> HashMap<String, Vec<Change>> {
    let mut changes: HashMap<String, Vec<Change>> = HashMap::new();
    if files.is_empty() {
        return changes;
    }
    let options = ["log", MOST_COMMITS, "--no-renames", "--no-textconv", "--numstat", "--format=", "-z", "--"];
    for record in git(root, &[&options, files].concat()).split('\0') {
        if let [added, removed, path] = record.trim_start().splitn(3, '\t').collect::<Vec<_>>()[..]
            && let (Ok(added), Ok(removed)) = (added.parse(), removed.parse())
        {
            changes.entry(path.to_owned()).or_default().push(Change { added, removed });
        }
    }
    changes
}

/// A repository's settings can name programs and remotes; none of them may be reached.
fn git(root: &Path, arguments: &[&str]) -> String {
    if !root.join(".git").exists() {
        return String::new();
    }
    let mut command = Command::new("git");
    command.current_dir(root).stdin(Stdio::null()).env("GIT_NO_LAZY_FETCH", "1");
    command.args(["--no-optional-locks", "--literal-pathspecs", "--git-dir=.git", "--work-tree=."]);
    for setting in ["core.fsmonitor=false", "log.showSignature=false", "log.follow=false", "protocol.allow=never"] {
        command.args(["-c", setting]);
    }
    let output = command.args(arguments).output().ok().filter(|output| output.status.success());
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}
