//! The model's use of a tool, and its result.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::Image;
use crate::model::{Category, Tokens};
use crate::read::json;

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
#[derive(Debug)]
pub(crate) struct Parameters {
    pub(in crate::read) json: String,
    pub(in crate::read) parsed: OnceCell<Map<String, Value>>,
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
    pub(in crate::read) fn all(&self) -> &Map<String, Value> {
        self.parsed.get_or_init(|| json::parse(&self.json).unwrap_or_default())
    }
}

impl ToolResult<'_> {
    /// The call, if it was carried out.
    pub(crate) fn successful_call(&self) -> Option<&ToolCall> {
        self.call.as_deref().filter(|_| !self.is_error)
    }
}
