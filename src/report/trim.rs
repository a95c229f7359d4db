//! The result of `ctxplan trim`.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::budget::{CutKind, Safety};
use crate::model::text::{FilePath, Words};
use crate::model::{Message, Tokens};

/// Changes that make the startup load smaller, each tried on an overlay of the project.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Trim {
    pub(crate) project: FilePath,
    pub(crate) before: Load,
    /// What `budget` gives, with the same flags, once `changes` are written.
    pub(crate) after: Load,
    /// `--target`, and whether `after.editable` is within it.
    pub(crate) target: Option<Tokens>,
    pub(crate) is_met: bool,
    pub(crate) written: bool,
    /// Least risky first.
    pub(crate) changes: Vec<Change>,
    /// The other changes that were tried and found sound.
    pub(crate) further: Vec<Change>,
    pub(crate) left_on: Vec<super::unused::Spared>,
    /// With `--diff`: `changes` as a patch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<Words>,
}

/// As in `budget`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema, Redact!)]
#[schemars(rename = "StartupSums")]
pub(crate) struct Load {
    pub(crate) total: Tokens,
    pub(crate) editable: Tokens,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "TrimChange")]
pub(crate) struct Change {
    /// For `--only`, which also takes its start up to a colon.
    pub(crate) id: Message,
    pub(crate) kind: CutKind,
    pub(crate) safety: Safety,
    /// What it saves after the changes above it, without the client's wrappers around files.
    pub(crate) tokens: Tokens,
    pub(crate) message: Message,
    /// The files that it edits or makes.
    pub(crate) paths: Vec<FilePath>,
    /// For text that would load with certain files, when the project has sessions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exposure: Option<Exposure>,
}

/// How the text would have fared in the project's latest sessions. It is simulated.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema, Redact!)]
pub(crate) struct Exposure {
    pub(crate) sessions: usize,
    /// Those in which it would have loaded.
    pub(crate) loaded: usize,
    /// The compactions that would have found it in the window, and those that would have taken it.
    pub(crate) compactions: usize,
    pub(crate) lost: usize,
}
