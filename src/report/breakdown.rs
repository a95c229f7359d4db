//! The bill in groups, as `review --by` gives it.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, clap::ValueEnum, Redact!)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "GroupKey")]
pub(crate) enum Key {
    /// With its worktrees
    Project,
    Day,
    Model,
    Session,
    /// What you typed, with all that it brought into the window
    Request,
    /// The type of subagent
    Subagent,
    /// The coding agent
    Agent,
    /// A file, command, server or skill
    Source,
    /// The kind of text
    Category,
    /// The folder that holds the transcripts
    Store,
}

impl Key {
    pub(crate) fn name(self) -> &'static str {
        ["project", "day", "model", "session", "request", "subagent", "agent", "source", "category", "store"]
            [self as usize]
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "BillGroup")]
pub(crate) struct Group {
    /// Such as a folder, a date, a model's or a session's id, `SESSION:LINE`, an absolute path or `mcp:NAME`.
    pub(crate) key: Message,
    pub(crate) label: Message,
    /// Summed over the calls that carried them.
    pub(crate) tokens: i64,
    /// Null when one of its calls has no price or no usage.
    pub(crate) cost: Option<f64>,
    /// Its fraction of the whole bill.
    pub(crate) share: f64,
    /// By the next key, dearest first. They sum to this one.
    pub(crate) groups: Vec<Group>,
}

/// The dearest group by each of three keys.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Dearest {
    pub(crate) project: Option<Group>,
    pub(crate) day: Option<Group>,
    pub(crate) session: Option<Group>,
}
