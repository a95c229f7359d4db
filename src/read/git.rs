//! The one way that ctxplan starts git.

use std::path::Path;
use std::process::{Command, Stdio};

/// A repository's own configuration could name a program under each of these keys, or change what a listing holds.
const SETTINGS: [&str; 3] = ["core.fsmonitor=false", "log.showSignature=false", "log.follow=false"];

/// Git in the checkout at `root`, with no way to start a program that the repository names.
pub(crate) fn command(root: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(root).stdin(Stdio::null());
    command.args(["--no-pager", "--no-optional-locks", "--git-dir=.git", "--work-tree=."]);
    for setting in SETTINGS {
        command.args(["-c", setting]);
    }
    // A partial clone fetches by a command of its own choosing. Older git knows only the second variable.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    command.env_remove("GIT_LITERAL_PATHSPECS").args(arguments);
    command
}

/// What git prints, or `None` if it fails.
pub(crate) fn output(root: &Path, arguments: &[&str]) -> Option<String> {
    let output = command(root, arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}
