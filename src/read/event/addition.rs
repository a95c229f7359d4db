//! What the client adds to a conversation on its own: rules, listings, reminders, hook output.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Voice;

pub(crate) struct Addition<'a> {
    /// The client's name for this kind.
    pub(crate) name: &'a str,
    pub(crate) content: Added<'a>,
    /// `None` when it is only recorded, and not sent.
    pub(crate) sent: Option<Sent<'a>>,
}

pub(crate) enum Sent<'a> {
    /// An attachment as it was sent, in a `system` message or else in the user's.
    Recorded { text: Cow<'a, str>, is_system: bool },
    /// A text that was sent as it stands.
    Bare(Cow<'a, str>),
    /// Older clients record only the text that they put into a template, in so many entries.
    Rebuilt { text: Cow<'a, str>, template: &'a str, entries: usize },
}

/// Paths are absolute.
pub(crate) enum Added<'a> {
    /// The paths and texts of the instruction files that load at startup.
    Instructions(Vec<(&'a str, &'a str)>),
    /// The name and the line of each entry.
    SkillListing(Vec<(&'a str, &'a str)>),
    AgentListing(Vec<(&'a str, &'a str)>),
    DeferredTools(Vec<&'a str>),
    /// MCP servers by name, each with its instructions.
    ServerInstructions(Vec<(&'a str, &'a str)>),
    /// The id of the model, as it was asked for.
    Model(Option<&'a str>),
    /// Any other part of the startup load, such as the date.
    Preamble,
    Hook(HookOutput<'a>),
    Rule(Arc<Rule>),
    /// A file that the user mentioned, or that a compaction brought back.
    File {
        path: String,
        bytes: Option<u64>,
    },
    /// A file of which a compaction brought back the path, because of its size or else by policy.
    FileReference {
        path: String,
        is_by_policy: bool,
    },
    /// The client saw that a file was changed by other means.
    FileChanged(String),
    /// A folder or some lines that came with a message.
    Selection,
    /// A resource that the user mentioned, by the name of its MCP server.
    Resource(&'a str),
    /// An agent that the user mentioned.
    Agent(&'a str),
    Plan {
        path: String,
        stage: PlanStage,
    },
    /// The names and texts of the skills that a compaction brought back.
    Skills(Vec<(&'a str, &'a str)>),
    /// A message that was delivered in mid-turn.
    Delivery(Voice, Cow<'a, str>),
    /// A slash command that the client ran itself, or its output.
    Local(Voice),
    Reminder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PlanStage {
    /// Plan mode is on.
    Open,
    /// It was named, but there is no plan yet.
    Named,
    Written,
    /// Its text is attached.
    Attached,
}

pub(crate) struct HookOutput<'a> {
    pub(crate) name: &'a str,
    /// `None` for a hook of any other event.
    pub(crate) start: Option<StartReason>,
    pub(crate) command: &'a str,
    pub(crate) stage: HookStage,
    pub(crate) texts: Vec<&'a str>,
    /// Nested AGENTS.md files and their imports, which arrive as a built-in hook's context.
    pub(crate) rules: Vec<Arc<Rule>>,
}

/// Why the hooks for the start of a session ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StartReason {
    Fresh,
    Resumed,
    Compacted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HookStage {
    Printed,
    /// Its JSON asked to add context, which is recorded apart.
    Promised,
    Context,
}

/// A path rule, a nested instruction file or an import of one, as it was loaded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub(crate) path: String,
    pub(crate) text: String,
    /// The size of its file, front matter included.
    pub(crate) bytes: u64,
    /// Its `paths:` patterns; empty for a file that governs its whole folder.
    pub(crate) globs: Vec<String>,
    /// Whether it comes from the user's own folder, so that its patterns start at the start folder.
    pub(crate) is_users: bool,
    pub(crate) importer: Option<String>,
    /// A nested AGENTS.md or an import of one, which competes for no slot and loads only on a read.
    pub(crate) is_agents_file: bool,
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
}

impl HookOutput<'_> {
    /// A hook that calls an MCP tool is recorded as `server/tool`.
    pub(crate) fn server(&self) -> Option<&str> {
        let (server, tool) = self.command.split_once('/')?;
        (!tool.contains(['/', ' '])).then_some(server)
    }
}

impl Addition<'_> {
    pub(crate) fn is_recorded_as_sent(&self) -> bool {
        matches!(self.sent, Some(Sent::Recorded { .. }))
    }
}

impl Sent<'_> {
    pub(crate) fn text(&self) -> &str {
        let (Self::Recorded { text, .. } | Self::Bare(text) | Self::Rebuilt { text, .. }) = self;
        text
    }
}
