//! What the model's tool calls did to the project.

mod commands;
mod commits;
mod files;
mod harmless;
mod tasks;
mod tracker;
mod usage;
mod verdict;

use crate::model::paths;
use crate::read::event::TaskState;
pub(super) use tracker::Tracker;

/// Every text in it is on one line, and has its secrets masked. Paths are absolute.
#[derive(Clone, Debug, Default)]
pub(crate) struct Work {
    /// Whether the model has a message or a tool's result still to answer.
    pub(crate) is_mid_turn: bool,
    /// The folder that the session started in.
    pub(crate) project: String,
    pub(crate) branch: Option<String>,
    pub(crate) pull_requests: Vec<String>,
    pub(crate) plan_file: Option<String>,
    /// Newest first.
    pub(crate) changed_files: Vec<ChangedFile>,
    /// The line and the file of each change by a shell command, which loads no rule.
    pub(crate) shell_edits: Vec<(usize, String)>,
    /// Most used first, like `commands`.
    pub(crate) files_in_use: Vec<String>,
    pub(crate) commands: Vec<String>,
    pub(crate) test: Option<TestRun>,
    /// The latest few, oldest first.
    pub(crate) commits: Vec<Commit>,
    pub(crate) tasks: Vec<Task>,
}

#[derive(Clone, Debug)]
pub(crate) struct ChangedFile {
    pub(crate) path: String,
    /// Of its latest change.
    pub(crate) line: usize,
    /// Changed since the last compaction.
    pub(crate) is_recent: bool,
    /// In a temporary folder.
    pub(crate) is_scratch: bool,
    pub(crate) is_deleted: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct TestRun {
    pub(crate) command: String,
    pub(crate) verdict: TestVerdict,
    /// The names of the first tests that failed.
    pub(crate) failed: Vec<String>,
    pub(crate) line: usize,
    pub(crate) files_changed_since: usize,
    /// The first thing since that may have changed files without naming them.
    pub(crate) disturbance: Option<Disturbance>,
}

#[derive(Clone, Debug)]
pub(crate) enum Disturbance {
    /// A command or a server's tool.
    Ran(String),
    /// Its edits are not in this transcript.
    Subagent,
    /// The client saw this file change, as by the user's editor.
    Outside(String),
    /// Going back can restore files.
    Rewind,
}

impl TestRun {
    /// Whether its verdict is of the files as they are.
    pub(crate) fn is_fresh(&self) -> bool {
        self.files_changed_since == 0 && self.disturbance.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TestVerdict {
    Passed,
    Failed,
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct Commit {
    /// The short hash, where git printed it, and the subject.
    pub(crate) title: String,
    pub(crate) line: usize,
    branch: String,
    pub(crate) is_pushed: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub(crate) title: String,
    pub(crate) state: TaskState,
    /// Of its latest change.
    pub(crate) line: usize,
    /// The user's messages since then: an old open task may be long done.
    pub(crate) messages_since: usize,
}

impl Task {
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.state, TaskState::Pending | TaskState::Started)
    }
}

impl Work {
    /// How many of the project's files changed since the session's last commit, or its start.
    pub(crate) fn uncommitted_files(&self) -> usize {
        self.changed_after(self.commits.last().map_or(0, |commit| commit.line))
    }

    /// Whether the session made a commit and changed nothing since.
    pub(crate) fn is_committed(&self) -> bool {
        !self.commits.is_empty() && self.uncommitted_files() == 0
    }

    /// Whether the model is in the middle of a turn, or of a task that it started lately.
    pub(crate) fn is_mid_task(&self) -> bool {
        self.is_mid_turn || self.tasks.iter().any(|task| task.state == TaskState::Started && task.messages_since < 3)
    }

    fn changed_after(&self, line: usize) -> usize {
        let is_clients_own = |path: &str| paths::below(path, &self.project).is_none() && path.contains(".claude");
        self.changed_files
            .iter()
            .filter(|file| file.line > line && !file.is_scratch && !is_clients_own(&file.path))
            .count()
    }
}
