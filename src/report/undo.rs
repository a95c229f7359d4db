//! The result of `ctxplan undo`.

use jiff::Timestamp;
use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::StartupSums;
use crate::model::text::{FilePath, Name};

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Undo {
    /// False with `--list`.
    pub(crate) undone: bool,
    /// What was taken back, or with `--list` all that can be, latest first.
    pub(crate) entries: Vec<UndoEntry>,
}

/// One `trim --write`, `audit --fix` or `review --apply`.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "JournalEntry")]
pub(crate) struct UndoEntry {
    /// For `ctxplan undo ID`.
    pub(crate) id: Name,
    /// `trim`, `audit --fix` or `review --apply`.
    pub(crate) command: &'static str,
    #[schemars(with = "String")]
    pub(crate) time: Timestamp,
    /// Claude Code's own folder for a change to every project.
    pub(crate) project: FilePath,
    pub(crate) paths: Vec<FilePath>,
    /// The startup load on either side of it; null for a review.
    pub(crate) before: Option<StartupSums>,
    pub(crate) after: Option<StartupSums>,
    /// Whether the settings had been edited since, so that only the review's own values were taken out.
    pub(crate) keeps_later_edits: bool,
}
