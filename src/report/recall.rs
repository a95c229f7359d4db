//! The result of `recall`.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::text::{FilePath, Name, Words};
use crate::model::{Figure, Message, Tokens};

/// What a session said about something.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Recall {
    /// The session's id.
    pub(crate) session: Name,
    /// The transcript.
    pub(crate) path: FilePath,
    pub(crate) query: Words,
    /// The last line that was searched; 0 when nothing has been compacted away.
    pub(crate) searched_lines: usize,
    /// The passages that match, of which the best are listed.
    pub(crate) matches: usize,
    /// The counted size of the excerpts.
    pub(crate) tokens: Tokens,
    /// Best first.
    pub(crate) excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Excerpt {
    /// The start of the id of the earlier session that it is from, as after a fork.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) session: Option<Name>,
    pub(crate) line: usize,
    /// RFC 3339, in UTC.
    pub(crate) time: Option<Figure>,
    pub(crate) source: Speaker,
    /// For a tool, its name and what it was used on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<Message>,
    /// With secrets masked.
    pub(crate) text: Words,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Speaker {
    User,
    Assistant,
    ToolInput,
    ToolResult,
    /// The summary of an earlier compaction.
    Summary,
}
