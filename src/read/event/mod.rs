//! What happens in a session, whichever client wrote it down.

mod addition;
mod image;
mod tool;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::cache::Lifetime;
use crate::model::{Effort, Tokens, Usage, Version};
pub(crate) use addition::{Added, Addition, HookOutput, HookStage, PlanStage, Rule, Sent, StartReason};
pub(crate) use image::Image;
pub(crate) use tool::{
    Parameters, ResultSize, TaskState, ToolAction, ToolCall, ToolOutcome, ToolResult, Verbatim, server_of,
};

/// What stands for a marked paste among the user's own words.
pub(crate) const PASTE_NOTE: &str = "[pasted text]";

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
    /// The user's messages and mentions, the listings, and the calls of tools and hooks.
    Requests,
    /// Every event.
    Events,
    /// Also the lines that hold none, to find any damage.
    Everything,
}

pub(crate) struct Event<'a> {
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    pub(crate) version: Option<Version>,
    /// These two are empty where the line does not give them.
    pub(crate) cwd: &'a str,
    pub(crate) git_branch: &'a str,
    pub(crate) kind: SessionKind,
    /// The team that the session leads or is in; empty without one.
    pub(crate) team: &'a str,
    /// False under `claude -p`, the SDK, an editor or the desktop app.
    pub(crate) is_in_terminal: bool,
    pub(crate) body: Body<'a>,
}

/// Who drives a session. Where its lines differ, the later variant holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SessionKind {
    /// A person.
    #[default]
    Interactive,
    /// A program, as with `claude -p`.
    Headless,
    /// The lead of its team.
    Teammate,
}

impl SessionKind {
    /// Takes in one more event of a session's opening. Older clients mark a teammate only by who speaks first.
    pub(crate) fn with(self, event: &Event, has_user_spoken: bool) -> Self {
        let is_sent_for =
            !has_user_spoken && matches!(event.body, Body::Message(UserInput { voice: Voice::Teammate, .. }));
        self.max(if is_sent_for { Self::Teammate } else { event.kind })
    }
}

pub(crate) enum Body<'a> {
    Message(UserInput<'a>),
    Reply(Reply<'a>),
    Result(ToolResult<'a>),
    Addition(Addition<'a>),
    Boundary(Boundary),
    /// The cause of the latest compaction, which its boundary did not tell.
    Cause(CompactionCause),
    /// The file starts in mid-conversation, after the record with this id.
    Continuation(&'a str),
    /// A part of a subagent's call, which early clients wrote into the session's own file.
    Aside(Reply<'a>),
    /// How the client runs from here on.
    Setup(ClientSetup),
    /// The request that wrote the summary of the next compaction, by its model.
    Summarising(&'a str, Usage),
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
    /// The session runs as the agent of this name.
    MainAgent(&'a str),
    /// The client's process ended. Whatever follows was resumed.
    Exit(Option<ClientTotal>),
}

/// What a transcript says of its client, beyond the facts of that version.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClientSetup {
    pub(crate) model_limit: Option<Tokens>,
    pub(crate) cache_lifetime: Lifetime,
    /// How many bytes of the user's latest messages a compaction keeps.
    pub(crate) kept_prompt_bytes: u64,
}

/// What the client itself has added up for a session, with its subagents. A fork starts from its parent's total.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ClientTotal {
    pub(crate) dollars: f64,
    /// Whether the client lacked the price of some model too.
    pub(crate) is_guessed: bool,
    pub(crate) models: Vec<ModelTotal>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ModelTotal {
    pub(crate) model: String,
    pub(crate) usage: Usage,
    /// What those tokens cost.
    pub(crate) dollars: f64,
}

/// Who named a session; a later variant outranks an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TitleSource {
    Summary,
    Model,
    User,
}

/// Text in the user's role, which mostly is not the user speaking.
pub(crate) struct UserInput<'a> {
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
    /// An encrypted one has no text.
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
    /// A shell command that the user ran, or else its output.
    OwnShell(Option<String>),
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
    pub(crate) place: PartPlace,
    pub(crate) model: Cow<'a, str>,
    /// The id as it was asked for, which may end in `[1m]`; empty on older clients.
    pub(crate) requested_model: &'a str,
    /// The last pass of the model itself: its `context()` is the size of the window.
    pub(crate) usage: Usage,
    /// What was charged, which is more when an advisor made the model take several passes.
    pub(crate) billed: Usage,
    /// The passes of an advisor, each with its model. `billed` leaves them out.
    pub(crate) advisor_passes: Vec<(String, Usage)>,
    /// How many subagents this part asks for, which is known even where its blocks are not read.
    pub(crate) launches: usize,
    /// Without a stop reason, `usage.output` may be a placeholder.
    pub(crate) is_output_final: bool,
    /// Whether the model stopped to wait for the user.
    pub(crate) ends_turn: bool,
    pub(crate) thinking_tokens: Option<Tokens>,
    /// What the client counts again for this call's thinking, once another message has come.
    pub(crate) recounted: Tokens,
    /// Whether a message of the user's came since the last call, in a client that counts so.
    pub(crate) follows_message: bool,
    pub(crate) effort: Option<Effort>,
    /// The API's own word on why the cache missed.
    pub(crate) cache_miss: Option<CacheMiss>,
    pub(crate) blocks: Vec<ReplyBlock<'a>>,
}

/// Where a part stands in its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PartPlace {
    First,
    Further,
    /// After the next call has begun, as when two ran at once.
    Late,
    /// In the window, but of no call that can be counted: a fork's copy of the kept tail, or a response that broke off.
    Loose,
}

/// What had changed since the call before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum CacheMiss {
    Model,
    Tools,
    System,
    Messages,
}

pub(crate) enum ReplyBlock<'a> {
    Text(Cow<'a, str>),
    /// Often empty, although it fills the window.
    Thinking(Cow<'a, str>),
    ToolUse(Rc<ToolCall>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trigger {
    Auto,
    Manual,
}

/// Why a session compacted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CompactionCause {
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

impl CompactionCause {
    pub(crate) fn trigger(self) -> Trigger {
        if matches!(self, Self::Threshold | Self::Advisor | Self::Idle) { Trigger::Auto } else { Trigger::Manual }
    }

    /// Whether another window would have moved the compaction.
    pub(crate) fn is_window(self) -> bool {
        matches!(self, Self::Threshold | Self::Advisor)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Boundary {
    pub(crate) cause: CompactionCause,
    /// The client's own estimate of the context when it compacted.
    pub(crate) pre_tokens: Option<Tokens>,
    /// The summary and what was attached to it, without the startup load.
    pub(crate) post_tokens: Option<Tokens>,
    pub(crate) duration_ms: Option<u64>,
    /// The lines that stay word for word: as a rule the tail, up to the boundary.
    pub(crate) kept: Range<usize>,
    /// How many bytes of the user's latest messages stay too.
    pub(crate) kept_prompt_bytes: u64,
}

impl Event<'_> {
    /// Who speaks, in a message or in an addition that delivers one.
    pub(crate) fn voice(&self) -> Option<&Voice> {
        match &self.body {
            Body::Message(UserInput { voice, .. }) => Some(voice),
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
        self.blocks.iter().filter_map(|block| if let ReplyBlock::ToolUse(call) = block { Some(call) } else { None })
    }
}
