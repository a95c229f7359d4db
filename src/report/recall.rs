//! The result of `recall`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a session said about something.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Recall {
    /// The session's id.
    pub(crate) session: String,
    /// The transcript.
    pub(crate) path: String,
    pub(crate) query: String,
    /// The last line that was searched; 0 when nothing has been compacted away.
    pub(crate) searched_lines: usize,
    /// The passages that match, of which the best are listed.
    pub(crate) matches: usize,
    /// The counted size of the excerpts.
    pub(crate) tokens: u64,
    /// Best first.
    pub(crate) excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Excerpt {
    pub(crate) line: usize,
    /// RFC 3339, in UTC.
    pub(crate) time: Option<String>,
    pub(crate) source: Speaker,
    /// For a tool, its name and what it was used on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<String>,
    /// With secrets masked.
    pub(crate) text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Speaker {
    User,
    Assistant,
    ToolInput,
    ToolResult,
    /// The summary of an earlier compaction.
    Summary,
}
