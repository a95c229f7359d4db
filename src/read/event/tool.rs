//! The model's use of a tool, and its result.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::Image;
use crate::model::{Category, Tokens};
use crate::read::json;

/// Parameters that say what a tool was used on, best first.
const TELLING_KEYS: [&str; 6] = ["description", "pattern", "query", "url", "skill", "subject"];

/// One use of a tool by the model.
#[derive(Clone, Debug)]
pub(crate) struct ToolCall {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) line: usize,
    /// The working directory at the time of the call.
    pub(crate) cwd: String,
    pub(crate) action: ToolAction,
    /// That of its result.
    pub(crate) category: Category,
    pub(crate) parameters: Parameters,
}

/// What a tool is used for. Paths are absolute.
#[derive(Clone, Debug)]
pub(crate) enum ToolAction {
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
        /// The type of agent, where the model chose one.
        agent: Option<String>,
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
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    pub(crate) json: String,
    parsed: OnceCell<Map<String, Value>>,
    /// The input as the window holds it, where the API does not lay it out parameter by parameter.
    pub(crate) verbatim: Option<Verbatim>,
}

/// One call can be a script that uses several tools, or a patch of several files. Each is then a call of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Verbatim {
    /// Its share of the text.
    pub(crate) text: String,
    /// Whether it is a further part of its call, and so has no framing.
    pub(crate) is_further_part: bool,
    /// Whether it reads some lines of a file only.
    pub(crate) is_range: bool,
    /// Whether it only fetches more output of a command that was started earlier.
    pub(crate) is_follow_up: bool,
}

pub(crate) struct ToolResult<'a> {
    /// `None` when the call is not in the file.
    pub(crate) call: Option<Rc<ToolCall>>,
    pub(crate) text: Cow<'a, str>,
    pub(crate) is_error: bool,
    pub(crate) images: Vec<Image>,
    /// The most tokens that it can add beyond its text, such as the schemas of the tools that it loaded.
    pub(crate) most_hidden: Tokens,
    /// The size that the client holds against its limit on results, if it has one for all tools.
    pub(crate) size: ResultSize,
    /// Whether the text is a share of an output that does not show where each part ends.
    pub(crate) is_guessed_share: bool,
    pub(crate) outcome: ToolOutcome,
}

/// The bytes of a whole output, as it was sent and as it was before the client's limit cut it.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct ResultSize {
    pub(crate) sent: u32,
    pub(crate) uncut: u32,
    /// How far the client lets this kind of output run past its limit.
    pub(crate) leeway_percent: u8,
}

/// What a result shows besides its text.
pub(crate) enum ToolOutcome {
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

impl ToolCall {
    /// The file that a read or an edit names.
    pub(crate) fn file(&self) -> Option<&str> {
        if let ToolAction::Read(path) | ToolAction::Edit(path) = &self.action { Some(path) } else { None }
    }

    pub(crate) fn command(&self) -> Option<&str> {
        if let ToolAction::Run { command, .. } = &self.action { Some(command) } else { None }
    }
}

impl Parameters {
    pub(crate) fn new(json: String, verbatim: Option<Verbatim>) -> Self {
        Self { json, parsed: OnceCell::new(), verbatim }
    }

    pub(crate) fn is_further_part(&self) -> bool {
        self.verbatim.as_ref().is_some_and(|verbatim| verbatim.is_further_part)
    }

    pub(crate) fn is_follow_up(&self) -> bool {
        self.verbatim.as_ref().is_some_and(|verbatim| verbatim.is_follow_up)
    }

    pub(crate) fn texts(&self) -> Vec<&str> {
        let values: Vec<&str> = self.all().values().filter_map(Value::as_str).collect();
        self.verbatim.as_ref().filter(|_| values.is_empty()).map_or(values, |verbatim| vec![&verbatim.text])
    }

    /// Says whether a read asks for some lines only.
    pub(crate) fn has_range(&self) -> bool {
        let is_given = |key: &&str| self.all().get(*key).is_some_and(|value| !value.is_null());
        self.verbatim.as_ref().map_or_else(|| ["offset", "limit"].iter().any(is_given), |verbatim| verbatim.is_range)
    }

    /// What the tool was used on.
    pub(crate) fn topic(&self) -> Option<&str> {
        TELLING_KEYS.iter().find_map(|key| self.text(key))
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.all().get(key)?.as_str()
    }

    pub(crate) fn all(&self) -> &Map<String, Value> {
        self.parsed.get_or_init(|| json::parse(&self.json).unwrap_or_default())
    }
}

impl ToolResult<'_> {
    /// The call, if it was carried out.
    pub(crate) fn successful_call(&self) -> Option<&ToolCall> {
        self.call.as_deref().filter(|_| !self.is_error)
    }
}

/// The MCP server in the name of one of its tools.
pub(crate) fn server_of(tool: &str) -> Option<&str> {
    Some(tool.strip_prefix("mcp__")?.split_once("__")?.0)
}

impl TaskState {
    pub(crate) fn named(status: &str) -> Self {
        match status {
            "in_progress" => Self::Started,
            "completed" => Self::Done,
            "deleted" | "cancelled" => Self::Cancelled,
            _ => Self::Pending,
        }
    }
}
