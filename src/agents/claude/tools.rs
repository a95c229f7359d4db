//! Claude Code's tools: what each call is for, and what its result shows.

use std::rc::Rc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::raw::{self, as_str, or_empty};
use super::{answers, images, shell_reads};
use crate::facts::sizes::LARGEST_SCHEMA;
use crate::model::{Category, Tokens, paths};
use crate::read::event::{Parameters, TaskState, ToolAction, ToolCall, ToolOutcome, ToolResult};
use crate::read::workspace::services::tool_prefix;

/// The tool that starts a subagent, by its name today and by its earlier one.
pub(super) const AGENT_TOOLS: [&str; 2] = ["Agent", "Task"];

/// The client's own record of a tool's result (`toolUseResult`), which the model never sees.
#[derive(Clone, Copy)]
pub(super) struct Details<'a>(pub(super) Option<&'a str>);

impl Details<'_> {
    pub(super) fn parse<T: DeserializeOwned>(self) -> Option<T> {
        // Further keys of the line may follow the value.
        T::deserialize(&mut serde_json::Deserializer::from_str(self.0?)).ok()
    }
}

impl Parameters {
    /// Gives the arguments that were sent. The client fills in a plan from its file for the record only.
    pub(crate) fn sent(&self) -> impl Iterator<Item = (&String, &Value)> {
        let has_plan_file = self.all().contains_key("planFilePath");
        self.all().iter().filter(move |(key, _)| !(has_plan_file && key.starts_with("plan")))
    }

    fn owned(&self, key: &str) -> Option<String> {
        self.text(key).map(str::to_owned)
    }

    pub(super) fn list(&self, key: &str) -> &[Value] {
        self.all().get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// The path mostly comes first, which saves decoding the text of an edit.
    fn file(&self) -> Option<String> {
        let after_key = self.json.strip_prefix(r#"{"file_path":"#);
        let leading = after_key.and_then(|rest| Details(Some(rest)).parse());
        leading.or_else(|| self.owned("file_path")).or_else(|| self.owned("notebook_path"))
    }
}

impl ToolResult<'_> {
    /// The length of an output that the client put in a file, leaving a preview.
    pub(crate) fn uncut_characters(&self) -> Option<u32> {
        let (size, _) = self.text.strip_prefix("<persisted-output>\nOutput too large (")?.split_once("KB)")?;
        Some((size.parse::<f64>().ok()? * 1024.0) as u32)
    }
}

pub(super) fn call(block: raw::RawBlock, line: usize, cwd: &str) -> ToolCall {
    let name = or_empty(block.name).into_owned();
    let json = block.input.map(|input| input.get().to_owned()).unwrap_or_default();
    let parameters = Parameters::new(json, None);
    ToolCall {
        id: or_empty(block.id).into_owned(),
        line,
        cwd: cwd.to_owned(),
        action: action(&name, &parameters, cwd).unwrap_or(ToolAction::Other),
        category: category(&name),
        name,
        parameters,
    }
}

fn action(tool: &str, parameters: &Parameters, cwd: &str) -> Option<ToolAction> {
    let file = || Some(paths::resolve(&parameters.file()?, cwd));
    Some(match tool {
        "Read" | "NotebookRead" => ToolAction::Read(file()?),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => ToolAction::Edit(file()?),
        "Bash" | "PowerShell" => ToolAction::Run {
            command: parameters.owned("command")?,
            is_in_background: parameters.all().get("run_in_background") == Some(&Value::Bool(true)),
        },
        "Grep" => ToolAction::Search(paths::resolve(parameters.text("path")?, cwd)),
        "Agent" | "Task" | "Workflow" => ToolAction::Delegate {
            task: parameters.text("description").or(parameters.text("prompt")).unwrap_or(tool).to_owned(),
            brief: parameters.owned("prompt").unwrap_or_default(),
            agent: parameters.owned("subagent_type"),
            only_reads: matches!(parameters.text("subagent_type"), Some("Explore" | "Plan")),
        },
        "Skill" | "SlashCommand" => {
            ToolAction::Skill(skill_name(parameters.text("skill").or(parameters.text("command")).unwrap_or("")))
        }
        "TodoWrite" => ToolAction::ListTasks(parameters.list("todos").iter().filter_map(todo).collect()),
        "TaskCreate" => ToolAction::AddTask(parameters.owned("subject").unwrap_or_default()),
        "TaskUpdate" => ToolAction::ChangeTask {
            id: parameters.owned("taskId").or_else(|| parameters.all().get("taskId").map(Value::to_string))?,
            title: parameters.owned("subject"),
            state: parameters.text("status").map(TaskState::named),
        },
        _ if tool.contains("McpResource") => ToolAction::Server(tool_prefix(parameters.text("server")?)),
        _ if tool.starts_with("mcp__") => ToolAction::Server(tool.to_owned()),
        _ => ToolAction::Other,
    })
}

/// The name in `/review the cart`.
pub(super) fn skill_name(invocation: &str) -> String {
    invocation.split_whitespace().next().unwrap_or("").trim_start_matches('/').to_owned()
}

fn todo(entry: &Value) -> Option<(String, TaskState)> {
    Some((entry["content"].as_str()?.to_owned(), TaskState::named(entry["status"].as_str()?)))
}

fn category(tool: &str) -> Category {
    match tool {
        "Read" | "NotebookRead" => Category::FileReads,
        "Bash" | "BashOutput" | "PowerShell" | "KillShell" | "KillBash" | "Monitor" => Category::Shell,
        "WebFetch" | "WebSearch" => Category::Web,
        "Agent" | "Task" | "TaskOutput" | "AgentOutputTool" | "SendMessage" | "Workflow" => Category::Subagents,
        "Skill" | "SlashCommand" => Category::Skills,
        _ if tool.starts_with("mcp__") || tool.contains("McpResource") => Category::Mcp,
        _ => Category::OtherTools,
    }
}

pub(super) fn result<'a>(
    call: Option<Rc<ToolCall>>,
    block: raw::RawBlock<'a>,
    details: Details,
    is_denied: bool,
    with_file_sizes: bool,
) -> ToolResult<'a> {
    let parts = &block.content.0;
    let mut result = ToolResult {
        call,
        is_error: block.is_error == Some(true),
        images: parts.iter().filter_map(images::of).collect(),
        most_hidden: LARGEST_SCHEMA
            * parts.iter().filter(|part| as_str(&part.r#type) == "tool_reference").count() as u64,
        size: Default::default(),
        is_guessed_share: false,
        text: block.content.into_text(),
        outcome: ToolOutcome::Plain,
    };
    let outcome = if result.is_error {
        answers::refusal(&result.text, result.call.as_deref(), is_denied).map(ToolOutcome::Refused)
    } else {
        outcome(&result, details, with_file_sizes)
    };
    result.outcome = outcome.unwrap_or(ToolOutcome::Plain);
    result
}

fn outcome(result: &ToolResult, details: Details, with_file_sizes: bool) -> Option<ToolOutcome> {
    let call = result.call.as_deref()?;
    match &call.action {
        ToolAction::Read(_) | ToolAction::Edit(_) if with_file_sizes => {
            file_bytes(call, details).map(ToolOutcome::FileBytes)
        }
        ToolAction::Run { command, .. } => viewed(command, &call.cwd, details),
        ToolAction::Delegate { .. } => Some(delegated(details)),
        ToolAction::AddTask(_) => {
            let after_mark = result.text.split_once('#').map_or("", |(_, rest)| rest);
            after_mark.split([' ', ':']).next().map(|id| ToolOutcome::TaskAdded(id.to_owned()))
        }
        _ if call.name == "AskUserQuestion" => {
            Some(ToolOutcome::Answered(answers::to_questions(call, &result.text, details)))
        }
        _ => None,
    }
}

fn viewed(command: &str, cwd: &str, details: Details) -> Option<ToolOutcome> {
    let files = Some(shell_reads::files_read(command, cwd)).filter(|files| !files.is_empty())?;
    // A search that finds nothing is no error, and reads nothing.
    let found_nothing = details.parse::<Value>().is_some_and(|details| details["returnCodeInterpretation"].is_string());
    (!found_nothing).then_some(ToolOutcome::Viewed(files))
}

fn delegated(details: Details) -> ToolOutcome {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Agent {
        #[serde(alias = "runId")]
        agent_id: Option<String>,
        total_tokens: Option<u32>,
    }
    let agent: Agent = details.parse().unwrap_or_default();
    ToolOutcome::Delegated { agent_id: agent.agent_id, tokens: agent.total_tokens.map(|tokens| Tokens(tokens.into())) }
}

fn file_bytes(call: &ToolCall, details: Details) -> Option<u64> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct File {
        original_file: Option<Box<RawValue>>,
        file: Option<Part>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Part {
        content: Box<RawValue>,
        num_lines: u32,
        total_lines: u32,
    }
    if let Some(content) = call.parameters.text("content") {
        return Some(content.len() as u64);
    }
    let file: File = details.parse()?;
    if let Some(whole) = file.original_file {
        return Some(whole.get().len() as u64);
    }
    let part = file.file?;
    let part_bytes = part.content.get().len() as u64;
    Some(part_bytes * u64::from(part.total_lines) / u64::from(part.num_lines.max(1)))
}
