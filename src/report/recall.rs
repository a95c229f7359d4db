//! The result of `recall`.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::text::{Carried, FilePath, Name, Words};
use crate::model::{Figure, Message, Tokens};

/// What a session said about something.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Recall {
    /// The session's id and its transcript; null with `--all`.
    pub(crate) session: Option<Name>,
    pub(crate) path: Option<FilePath>,
    pub(crate) searched_sessions: usize,
    pub(crate) query: Words,
    /// The last line that was searched; 0 when nothing has been compacted away.
    pub(crate) searched_lines: usize,
    /// The passages that match, of which the best are listed.
    pub(crate) matches: usize,
    /// The counted size of the excerpts.
    pub(crate) tokens: Tokens,
    /// Best first, and with `--timeline` in the order of time.
    pub(crate) excerpts: Vec<Excerpt>,
    #[serde(flatten)]
    pub(crate) timeline: Option<Course>,
}

/// What became of the words, with `--timeline`.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Course {
    /// The line of each compaction.
    pub(crate) compactions: Vec<usize>,
    /// Whether the model had the words at the last match, from the user, a summary or an instruction; null when none of
    /// these was found to hold them.
    pub(crate) in_window: Option<bool>,
    pub(crate) verdict: Message,
}

/// The session that an excerpt is from, with `--all`.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Whereabouts {
    pub(crate) title: Option<Words>,
    pub(crate) project: Option<FilePath>,
    pub(crate) path: FilePath,
    /// What to type to go on with it; null for Cowork's.
    pub(crate) resume: Option<Message>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Excerpt {
    /// The id of its session, or the start of that for an earlier one, as after a fork.
    pub(crate) session: Name,
    pub(crate) line: usize,
    /// RFC 3339, in UTC.
    pub(crate) time: Option<Figure>,
    pub(crate) source: Speaker,
    /// For a tool, its name and what it was used on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<Message>,
    /// With secrets masked.
    pub(crate) text: Carried,
    /// With `--timeline`, whether it was in the window at the last match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) in_window: Option<bool>,
    #[serde(flatten)]
    pub(crate) whereabouts: Option<Whereabouts>,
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
    /// An instruction file, a skill's text or what a hook added. This and the next two come only with `--timeline`.
    Instructions,
    SkillListing,
    /// The task that a subagent was given.
    SubagentBrief,
}
