//! The result of `ctxplan undo`.

use jiff::Timestamp;
use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::trim::Load;
use crate::model::text::{FilePath, Name};

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Undo {
    /// False with `--list`.
    pub(crate) undone: bool,
    /// What was taken back, or with `--list` all that can be, latest first.
    pub(crate) entries: Vec<Entry>,
}

/// One `trim --write` or `audit --fix`.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "JournalEntry")]
pub(crate) struct Entry {
    /// For `ctxplan undo ID`.
    pub(crate) id: Name,
    /// `trim` or `audit --fix`.
    pub(crate) command: &'static str,
    #[schemars(with = "String")]
    pub(crate) time: Timestamp,
    pub(crate) project: FilePath,
    pub(crate) paths: Vec<FilePath>,
    /// The startup load on either side of it.
    pub(crate) before: Load,
    pub(crate) after: Load,
}
