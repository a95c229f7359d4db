//! One use of a tool by the model.

use std::cell::OnceCell;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::model::paths;
use crate::read::json;

#[derive(Debug)]
pub(crate) struct ToolCall {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) line: usize,
    /// The working directory at the time of the call.
    pub(crate) cwd: String,
    pub(super) json: String,
    pub(super) input: OnceCell<Map<String, Value>>,
}

impl ToolCall {
    /// The parameters, parsed on first use.
    pub(crate) fn input(&self) -> &Map<String, Value> {
        self.input.get_or_init(|| json::parse(&self.json).unwrap_or_default())
    }

    /// A parameter that is a string.
    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.input().get(key)?.as_str()
    }

    pub(crate) fn is_read(&self) -> bool {
        matches!(self.name.as_str(), "Read" | "NotebookRead")
    }

    pub(crate) fn is_edit(&self) -> bool {
        matches!(self.name.as_str(), "Edit" | "MultiEdit" | "Write" | "NotebookEdit")
    }

    pub(crate) fn is_subagent(&self) -> bool {
        matches!(self.name.as_str(), "Agent" | "Task")
    }

    /// The absolute path of the file that a read or an edit names.
    pub(crate) fn file(&self) -> Option<String> {
        if !self.is_read() && !self.is_edit() {
            return None;
        }
        // The path mostly comes first, which saves decoding the text of an edit.
        let leading = self.json.strip_prefix(r#"{"file_path":"#);
        if let Some(Ok(path)) = leading.map(|rest| String::deserialize(&mut serde_json::Deserializer::from_str(rest))) {
            return Some(paths::resolve(&path, &self.cwd));
        }
        let path = self.text("file_path").or_else(|| self.text("notebook_path"))?;
        Some(paths::resolve(path, &self.cwd))
    }

    /// The command line of a shell call.
    pub(crate) fn command(&self) -> Option<&str> {
        if matches!(self.name.as_str(), "Bash" | "PowerShell") { self.text("command") } else { None }
    }
}
