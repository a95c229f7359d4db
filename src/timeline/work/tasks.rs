//! The model's task list, in its older and newer form.

use super::{Task, Work};
use crate::model::lists::keep_latest;
use crate::model::text::Words;
use crate::read::event::{TaskState, ToolAction, ToolOutcome};

const MOST_TASKS: usize = 200;

#[derive(Debug, Default)]
pub(super) struct Tasks {
    /// With the id that `TaskCreate` gave; `TodoWrite` gives none.
    list: Vec<(String, Task)>,
    /// The lines of the user's messages since the oldest task, at most.
    messages: Vec<usize>,
}

impl Tasks {
    pub(super) fn take(&mut self, action: &ToolAction, outcome: &ToolOutcome, line: usize) {
        match (action, outcome) {
            (ToolAction::ListTasks(tasks), _) => self.replace(tasks, line),
            (ToolAction::AddTask(title), ToolOutcome::TaskAdded(id)) => {
                self.list.retain(|(known, _)| known != id);
                self.list.push((id.clone(), task(title, TaskState::Pending, line)));
            }
            (ToolAction::ChangeTask { id, title, state }, _) => {
                let Some((_, known)) = self.list.iter_mut().find(|(known, _)| known == id) else { return };
                // Deleting a finished task only tidies the list.
                let state = state.filter(|new| (known.state, *new) != (TaskState::Done, TaskState::Cancelled));
                *known = task(title.as_ref().unwrap_or(&known.title), state.unwrap_or(known.state), line);
            }
            _ => return,
        }
        self.list.drain(..self.list.len().saturating_sub(MOST_TASKS));
    }

    pub(super) fn count_message(&mut self, line: usize) {
        if !self.list.is_empty() {
            keep_latest(&mut self.messages, line, 999);
        }
    }

    pub(super) fn rewind(&mut self, line: usize) {
        self.list.retain(|(_, task)| task.line <= line);
        self.messages.retain(|message| *message <= line);
    }

    pub(super) fn tell(&self, work: &mut Work) {
        let age = |task: &Task| self.messages.len() - self.messages.partition_point(|message| *message < task.line);
        work.tasks = self.list.iter().map(|(_, task)| Task { messages_since: age(task), ..task.clone() }).collect();
    }

    /// A new list replaces the old one, but what was finished stays finished.
    fn replace(&mut self, tasks: &[(String, TaskState)], line: usize) {
        let new: Vec<Task> = tasks.iter().take(MOST_TASKS).map(|(title, state)| task(title, *state, line)).collect();
        self.list.retain(|(_, old)| !old.is_open() && new.iter().all(|task| task.title != old.title));
        self.list.extend(new.into_iter().map(|task| (String::new(), task)));
    }
}

fn task(title: &str, state: TaskState, line: usize) -> Task {
    Task { title: Words::excerpt(title, 120).to_string(), state, line, messages_since: 0 }
}
