//! What git remembers of a project's files. Without git or a repository it remembers nothing.

use std::path::Path;
use std::process::{Command, Stdio};

/// How far back deletions are looked for.
const MOST_COMMITS: &str = "--max-count=3000";

/// One commit's change to one file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub(crate) added: usize,
    pub(crate) removed: usize,
}

/// The paths, relative to `root`, that a commit or the work tree removed.
pub(crate) fn removed_paths(root: &Path) -> Vec<String> {
    let committed =
        git(root, &["log", MOST_COMMITS, "--no-renames", "--diff-filter=D", "--name-only", "--format=", "-z"]);
    let tracked = git(root, &["ls-files", "-z"]);
    let uncommitted = tracked.split('\0').filter(|path| root.join(path).symlink_metadata().is_err());
    committed.split('\0').map(str::trim).chain(uncommitted).filter(|path| !path.is_empty()).map(str::to_owned).collect()
}

/// The latest changes to a file, newest first.
pub(crate) fn changes(root: &Path, relative: &str, most: usize) -> Vec<Change> {
    let most = format!("--max-count={most}");
    let log = git(root, &["log", &most, "--no-renames", "--no-textconv", "--numstat", "--format=", "--", relative]);
    let change = |line: &str| {
        let mut counts = line.split('\t').map(str::parse);
        Some(Change { added: counts.next()?.ok()?, removed: counts.next()?.ok()? })
    };
    log.lines().filter_map(change).collect()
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
