//! What happens in a session, whichever client wrote it down.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::json;
use crate::model::{Category, Tokens, Usage, Version};

/// What takes in a session's events. Nothing is kept of an event once its observer has seen it.
pub(crate) trait Observer {
    fn observe(&mut self, event: &Event);

    /// What the reader may leave out to save time. It is asked before each line.
    fn wants(&self) -> Wants;

    /// `true` ends the reading.
    fn is_done(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wants {
    pub(crate) reach: Reach,
    /// The text of additions that the client did not record as it sent them.
    pub(crate) rebuilt_texts: bool,
    /// The size of each file that a tool reads or edits.
    pub(crate) file_sizes: bool,
}

impl Wants {
    pub(crate) const CALLS: Self = Self { reach: Reach::Calls, rebuilt_texts: false, file_sizes: false };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Calls without their blocks, compactions, titles and the first request.
    Calls,
    /// The user's messages, the listings, and the use of skills and servers.
    Requests,
    Everything,
}

pub(crate) struct Event<'a> {
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    pub(crate) version: Option<Version>,
    /// These two are empty where the line does not give them.
    pub(crate) cwd: &'a str,
    pub(crate) git_branch: &'a str,
    pub(crate) body: Body<'a>,
}

pub(crate) enum Body<'a> {
    Message(Input<'a>),
    Reply(Reply<'a>),
    Result(ToolResult<'a>),
    Addition(Addition<'a>),
    Boundary(Boundary),
    /// The cause of the latest compaction, which its boundary did not tell.
    Cause(Cause),
    /// The file starts in mid-conversation, after the record with this id.
    Continuation(&'a str),
    /// A part of a subagent's call, which early clients wrote into the session's own file.
    Aside(Reply<'a>),
    /// The results of these tool calls were cleared from the window.
    Cleared(Vec<String>),
    /// The user went back: every line after this one is abandoned.
    Rewind(usize),
    /// What the user typed while the model was working. It may be delivered later.
    Queued(&'a str),
    /// The user took this back before it was delivered.
    Unqueued(&'a str),
    Title(TitleSource, &'a str),
    PullRequest(&'a str),
    /// The client's process ended. Whatever follows was resumed.
    Exit,
}

/// Who named a session; a later variant outranks an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TitleSource {
    Summary,
    Model,
    User,
}

/// Text in the user's role, which mostly is not the user speaking.
pub(crate) struct Input<'a> {
    pub(crate) voice: Voice,
    /// All that was sent, with whatever is wrapped around the user's words.
    pub(crate) texts: Vec<Cow<'a, str>>,
    pub(crate) images: Vec<Image>,
    /// Whether the client added it to another message.
    pub(crate) is_supplement: bool,
    /// Whether it stands on the line of a tool's result.
    pub(crate) follows_result: bool,
}

pub(crate) enum Voice {
    /// The user's own words, with a note in the place of each paste.
    Typed {
        words: String,
        pastes: Vec<String>,
    },
    /// A slash command, by its name without the slash.
    Command {
        name: String,
        arguments: String,
    },
    /// An image without words.
    Picture,
    Summary,
    /// A skill's body. Without a text, it was loaded already.
    Skill {
        name: String,
        text: Option<Arc<str>>,
        is_by_tool: bool,
    },
    /// The end of a task that ran in the background.
    Task(TaskReport),
    Teammate,
    /// A shell command that the user ran, or its output.
    OwnShell,
    CommandOutput,
    Interruption,
    /// Any other note from the client.
    Client,
}

pub(crate) struct TaskReport {
    pub(crate) task_id: Option<String>,
    pub(crate) tool_id: Option<String>,
    /// An agent's last context.
    pub(crate) tokens: Option<Tokens>,
    pub(crate) has_result: bool,
}

/// A part of an API call's response. The parts of a call share `id`, and the last has the final usage.
pub(crate) struct Reply<'a> {
    pub(crate) id: Cow<'a, str>,
    pub(crate) place: Place,
    pub(crate) model: Cow<'a, str>,
    /// The id as it was asked for, which may end in `[1m]`; empty on older clients.
    pub(crate) requested_model: &'a str,
    /// The last pass of the model itself: its `context()` is the size of the window.
    pub(crate) usage: Usage,
    /// What was charged, which is more when an advisor made the model take several passes.
    pub(crate) billed: Usage,
    /// Without a stop reason, `usage.output` may be a placeholder.
    pub(crate) is_output_final: bool,
    pub(crate) thinking_tokens: Option<Tokens>,
    /// The API's own word on why the cache missed.
    pub(crate) cache_miss: Option<CacheMiss>,
    pub(crate) blocks: Vec<Block<'a>>,
}

/// Where a part stands in its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    First,
    Further,
    /// After the next call has begun, as when two ran at once.
    Late,
    /// A copy of a part that a compaction kept, from a call of the session that this one was forked from.
    Kept,
}

/// What had changed since the call before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CacheMiss {
    Model,
    Tools,
    System,
    Messages,
}

pub(crate) enum Block<'a> {
    Text(Cow<'a, str>),
    /// Often empty, although it fills the window.
    Thinking(Cow<'a, str>),
    ToolUse(Rc<ToolCall>),
}

/// One use of a tool by the model.
#[derive(Debug)]
pub(crate) struct ToolCall {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) line: usize,
    /// The working directory at the time of the call.
    pub(crate) cwd: String,
    pub(crate) action: Action,
    /// That of its result.
    pub(crate) category: Category,
    pub(crate) parameters: Parameters,
}

/// What a tool is used for. Paths are absolute.
#[derive(Debug)]
pub(crate) enum Action {
    Read(String),
    Edit(String),
    Run {
        command: String,
        is_in_background: bool,
    },
    /// A search of the text at this path.
    Search(String),
    Delegate {
        task: String,
        brief: String,
        only_reads: bool,
    },
    Skill(String),
    /// The name of an MCP server's tool; for a resource, the prefix of such names.
    Server(String),
    /// The whole task list, written anew.
    ListTasks(Vec<(String, TaskState)>),
    AddTask(String),
    ChangeTask {
        id: String,
        title: Option<String>,
        state: Option<TaskState>,
    },
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TaskState {
    Pending,
    Started,
    Done,
    Cancelled,
}

/// A tool's input as the model wrote it, parsed on first use.
#[derive(Debug)]
pub(crate) struct Parameters {
    pub(super) json: String,
    pub(super) parsed: OnceCell<Map<String, Value>>,
}

pub(crate) struct ToolResult<'a> {
    /// `None` when the call is not in the file.
    pub(crate) call: Option<Rc<ToolCall>>,
    pub(crate) text: Cow<'a, str>,
    pub(crate) is_error: bool,
    pub(crate) images: Vec<Image>,
    /// How many deferred tools this result loaded; their schemas are not in the file.
    pub(crate) tools_loaded: usize,
    pub(crate) outcome: Outcome,
}

/// What a result shows besides its text.
pub(crate) enum Outcome {
    Plain,
    /// The size of the whole file behind a read or an edit.
    FileBytes(u64),
    /// The files that the client counts as read by a shell command.
    Viewed(Vec<String>),
    /// The user stopped the call, so that it never ran, and typed this.
    Refused(String),
    /// The model's questions, each with the user's answer.
    Answered(Vec<(String, String)>),
    /// A subagent or a workflow of them, with its last context.
    Delegated {
        agent_id: Option<String>,
        tokens: Option<Tokens>,
    },
    /// The id of a new task.
    TaskAdded(String),
}

/// An image or a PDF.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Image {
    /// Width and height, where the data tells.
    pub(crate) size: Option<(usize, usize)>,
    pub(crate) is_document: bool,
}

/// What the client adds to a conversation on its own.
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
    Hook(Hook<'a>),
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

pub(crate) struct Hook<'a> {
    pub(crate) name: &'a str,
    /// `None` for a hook of any other event.
    pub(crate) start: Option<Start>,
    pub(crate) command: &'a str,
    pub(crate) stage: HookStage,
    pub(crate) texts: Vec<&'a str>,
    /// Nested AGENTS.md files and their imports, which arrive as a built-in hook's context.
    pub(crate) rules: Vec<Arc<Rule>>,
}

/// Why the hooks for the start of a session ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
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
#[derive(Clone, Debug)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trigger {
    Auto,
    Manual,
}

/// Why a session compacted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "CompactionCause")]
pub(crate) enum Cause {
    /// The context reached the trigger.
    Threshold,
    /// The client added up the passes around an advisor, and so reached the trigger early.
    Advisor,
    /// The session was idle, and the cache about to lapse.
    Idle,
    /// `/compact`.
    Command,
    /// "Summarize from here", which keeps the head.
    SummarizeFrom,
    /// "Summarize up to here".
    SummarizeUpTo,
}

impl Cause {
    pub(crate) fn trigger(self) -> Trigger {
        if matches!(self, Self::Threshold | Self::Advisor | Self::Idle) { Trigger::Auto } else { Trigger::Manual }
    }

    /// Whether another window would have moved the compaction.
    pub(crate) fn is_window(self) -> bool {
        matches!(self, Self::Threshold | Self::Advisor)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Boundary {
    pub(crate) cause: Cause,
    /// The client's own estimate of the context when it compacted.
    pub(crate) pre_tokens: Option<Tokens>,
    /// The summary and what was attached to it, without the startup load.
    pub(crate) post_tokens: Option<Tokens>,
    pub(crate) duration_ms: Option<u64>,
    /// The lines that stay word for word: as a rule the tail, up to the boundary.
    pub(crate) kept: Range<usize>,
}

impl Event<'_> {
    /// Who speaks, in a message or in an addition that delivers one.
    pub(crate) fn voice(&self) -> Option<&Voice> {
        match &self.body {
            Body::Message(Input { voice, .. }) => Some(voice),
            Body::Addition(Addition { content: Added::Delivery(voice, _), .. }) => Some(voice),
            _ => None,
        }
    }

    /// The whole texts of such a message.
    pub(crate) fn texts(&self) -> Vec<&str> {
        match &self.body {
            Body::Message(input) => input.texts.iter().map(AsRef::as_ref).collect(),
            Body::Addition(Addition { content: Added::Delivery(_, text), .. }) => vec![text],
            _ => Vec::new(),
        }
    }
}

impl Reply<'_> {
    pub(crate) fn tool_calls(&self) -> impl Iterator<Item = &Rc<ToolCall>> {
        self.blocks.iter().filter_map(|block| if let Block::ToolUse(call) = block { Some(call) } else { None })
    }
}

impl ToolCall {
    /// The file that a read or an edit names.
    pub(crate) fn file(&self) -> Option<&str> {
        if let Action::Read(path) | Action::Edit(path) = &self.action { Some(path) } else { None }
    }

    pub(crate) fn command(&self) -> Option<&str> {
        if let Action::Run { command, .. } = &self.action { Some(command) } else { None }
    }
}

impl Parameters {
    pub(super) fn all(&self) -> &Map<String, Value> {
        self.parsed.get_or_init(|| json::parse(&self.json).unwrap_or_default())
    }
}

impl ToolResult<'_> {
    /// The call, if it was carried out.
    pub(crate) fn successful_call(&self) -> Option<&ToolCall> {
        self.call.as_deref().filter(|_| !self.is_error)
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
