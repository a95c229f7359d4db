//! The model's task list, in its older and newer form.

use serde_json::Value;

use super::knowledge::{Knowledge, Task, TaskState};
use crate::model::text::Words;
use crate::read::transcript::ToolCall;

const MOST_TASKS: usize = 200;

#[derive(Debug, Default)]
pub(super) struct Tasks {
    /// With the id that `TaskCreate` gave; `TodoWrite` gives none.
    list: Vec<(String, Task)>,
    /// The lines of the user's messages since the oldest task, at most.
    messages: Vec<usize>,
}

impl Tasks {
    pub(super) fn take(&mut self, call: &ToolCall, result: &str, line: usize) {
        match call.name.as_str() {
            "TodoWrite" => {
                self.replace(call.input().get("todos").and_then(Value::as_array).map_or(&[], Vec::as_slice), line)
            }
            "TaskCreate" => {
                let after_mark = result.split_once('#').map_or("", |(_, rest)| rest);
                let id = after_mark.split([' ', ':']).next().unwrap_or_default().to_owned();
                self.list.retain(|(known, _)| *known != id);
                self.list.push((id, task(call.text("subject").unwrap_or_default(), "pending", line)));
            }
            "TaskUpdate" => self.update(call, line),
            _ => return,
        }
        self.list.drain(..self.list.len().saturating_sub(MOST_TASKS));
    }

    pub(super) fn count_message(&mut self, line: usize) {
        if !self.list.is_empty() {
            super::keep_latest(&mut self.messages, line, 999);
        }
    }

    pub(super) fn rewind(&mut self, line: usize) {
        self.list.retain(|(_, task)| task.line <= line);
        self.messages.retain(|message| *message <= line);
    }

    pub(super) fn tell(&self, knowledge: &mut Knowledge) {
        let age = |task: &Task| self.messages.len() - self.messages.partition_point(|message| *message < task.line);
        knowledge.tasks =
            self.list.iter().map(|(_, task)| Task { messages_since: age(task), ..task.clone() }).collect();
    }

    /// A new list replaces the old one, but what was finished stays finished.
    fn replace(&mut self, todos: &[Value], line: usize) {
        let entry =
            |todo: &Value| Some((String::new(), task(todo["content"].as_str()?, todo["status"].as_str()?, line)));
        let mut new: Vec<_> = todos.iter().take(MOST_TASKS).filter_map(entry).collect();
        self.list.retain(|(_, old)| !old.is_open() && new.iter().all(|(_, task)| task.title != old.title));
        self.list.append(&mut new);
    }

    fn update(&mut self, call: &ToolCall, line: usize) {
        let id = call.input().get("taskId").map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned));
        if let Some((_, known)) = self.list.iter_mut().find(|(known, _)| Some(known) == id.as_ref()) {
            let changed =
                task(call.text("subject").unwrap_or(&known.title), call.text("status").unwrap_or_default(), line);
            *known = Task { state: if call.text("status").is_some() { changed.state } else { known.state }, ..changed };
        }
    }
}

fn task(title: &str, status: &str, line: usize) -> Task {
    let state = match status {
        "in_progress" => TaskState::Started,
        "completed" => TaskState::Done,
        "deleted" | "cancelled" => TaskState::Cancelled,
        _ => TaskState::Pending,
    };
    Task { title: Words::excerpt(title, 120).to_string(), state, line, messages_since: 0 }
}
