//! Codex's tools: what each use of one is for.

use serde_json::{Map, Value};

use super::shell_reads::files_printed;
use crate::model::{Category, paths};
use crate::read::event::{TaskState, ToolAction};

const FILE_MARKS: [&str; 3] = ["*** Update File: ", "*** Add File: ", "*** Delete File: "];
/// A whole file is taken to have this many lines, beside the ranges that one command prints with it.
const USUAL_LINES: usize = 200;

/// One thing that a tool is used for. A patch or a read of several files has one for each file.
pub(super) struct ToolDeed {
    pub(super) action: ToolAction,
    pub(super) category: Category,
    /// Its share of the call's text, and its share of the output.
    pub(super) input_weight: usize,
    pub(super) output_weight: usize,
    pub(super) is_range: bool,
}

impl ToolDeed {
    pub(super) fn new(action: ToolAction, category: Category) -> Self {
        Self { action, category, input_weight: 1, output_weight: 1, is_range: false }
    }
}

/// Gives the key of the process or script whose further output this use fetches.
pub(super) fn followed(tool: &str, arguments: &Map<String, Value>) -> Option<String> {
    let key = match tool {
        "write_stdin" => "session_id",
        "wait" => "cell_id",
        _ => return None,
    };
    Some(format!("{key}{}", arguments.get(key)?.to_string().trim_matches('"')))
}

/// The list is never empty.
pub(super) fn deeds(tool: &str, arguments: &Map<String, Value>, cwd: &str) -> Vec<ToolDeed> {
    let text = |key: &str| arguments.get(key).and_then(Value::as_str);
    let (action, category) = match tool {
        "exec_command" | "shell" | "shell_command" | "local_shell" if let Some(command) = command(arguments) => {
            return of_command(command, cwd);
        }
        "exec_command" | "write_stdin" | "wait" => (None, Category::Shell),
        "apply_patch" if let Some(edits) = text("input").and_then(|patch| of_patch(patch, cwd)) => return edits,
        "view_image" => (text("path").map(|path| ToolAction::Read(paths::resolve(path, cwd))), Category::FileReads),
        "update_plan" => {
            (arguments.get("plan").and_then(Value::as_array).map(|plan| tasks(plan)), Category::OtherTools)
        }
        "spawn_agent" => {
            let (brief, agent) = (text("message").unwrap_or_default(), text("agent_type"));
            let task = text("task_name").unwrap_or(brief).to_owned();
            let only_reads = agent == Some("explorer");
            (
                Some(ToolAction::Delegate {
                    task,
                    brief: brief.to_owned(),
                    agent: agent.map(str::to_owned),
                    only_reads,
                }),
                Category::Subagents,
            )
        }
        "wait_agent" | "close_agent" | "list_agents" | "send_input" | "send_message" | "followup_task" => {
            (None, Category::Subagents)
        }
        "web_search" | "web__run" => (None, Category::Web),
        _ if tool.starts_with("mcp__") => (Some(ToolAction::Server(tool.to_owned())), Category::Mcp),
        _ => (None, Category::OtherTools),
    };
    vec![ToolDeed::new(action.unwrap_or(ToolAction::Other), category)]
}

/// Older tools take the words of a command, which mostly hand a script to a shell.
fn command(arguments: &Map<String, Value>) -> Option<String> {
    let given = arguments.get("cmd").or(arguments.get("command"))?;
    let Some(words) = given.as_array() else { return given.as_str().map(str::to_owned) };
    match words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        [_, "-lc" | "-c" | "-Command", script] => Some(script.to_owned()),
        ref words => shlex::try_join(words.iter().copied()).ok(),
    }
}

fn of_command(command: String, cwd: &str) -> Vec<ToolDeed> {
    let Some(files) = files_printed(&command, cwd) else {
        let input_weight = command.len();
        let run = ToolDeed::new(ToolAction::Run { command, is_in_background: false }, Category::Shell);
        return vec![ToolDeed { input_weight, output_weight: USUAL_LINES, ..run }];
    };
    let reads = files.into_iter().map(|file| ToolDeed {
        input_weight: file.path.len(),
        output_weight: file.lines.unwrap_or(USUAL_LINES).max(1),
        is_range: file.lines.is_some(),
        ..ToolDeed::new(ToolAction::Read(file.path), Category::FileReads)
    });
    reads.collect()
}

fn of_patch(patch: &str, cwd: &str) -> Option<Vec<ToolDeed>> {
    let mut edits: Vec<ToolDeed> = Vec::new();
    for line in patch.lines() {
        let file = FILE_MARKS.iter().find_map(|mark| line.strip_prefix(mark));
        edits.extend(
            file.map(|file| ToolDeed::new(ToolAction::Edit(paths::resolve(file.trim(), cwd)), Category::OtherTools)),
        );
        edits.last_mut().into_iter().for_each(|edit| edit.input_weight += line.len() + 1);
    }
    Some(edits).filter(|edits| !edits.is_empty())
}

fn tasks(plan: &[Value]) -> ToolAction {
    let task = |entry: &Value| Some((entry["step"].as_str()?.to_owned(), TaskState::named(entry["status"].as_str()?)));
    ToolAction::ListTasks(plan.iter().filter_map(task).collect())
}
