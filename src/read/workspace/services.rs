//! Hooks and MCP servers as they are declared. What they add shows only when they run, and they are never run.

use std::path::PathBuf;

use serde_json::Value;

use super::{Load, SkipCause, Supplier};
use crate::read::settings::{DENIED_SERVERS, Settings};

/// The name of an account's connector starts with this.
pub(crate) const CONNECTOR: &str = "claude.ai ";

#[derive(Clone, Debug)]
pub(crate) struct ConfiguredHook {
    pub(crate) origin: Supplier,
    /// The file that declares it.
    pub(crate) path: Option<PathBuf>,
    pub(crate) event: String,
    pub(crate) matcher: String,
    /// Its command, URL or prompt, or `server/tool` for one that calls an MCP tool.
    pub(crate) command: String,
    pub(crate) off: Option<SkipCause>,
}

impl ConfiguredHook {
    /// Whether it is meant to run when a new session starts.
    pub(crate) fn is_for_startup(&self) -> bool {
        self.event == "SessionStart" && matches(&self.matcher, "startup")
    }
}

/// Whether a hook with this matcher runs for an event with this cause.
pub(crate) fn matches(matcher: &str, cause: &str) -> bool {
    let is_pattern = matcher.contains(['.', '^', '(', '[', '\\']);
    let by_pattern = || regex::Regex::new(matcher).is_ok_and(|pattern| pattern.is_match(cause));
    let by_name = matches!(matcher, "" | "*") || matcher.split(['|', ',']).any(|name| name.trim() == cause);
    by_name || (is_pattern && by_pattern())
}

#[derive(Clone, Debug)]
pub(crate) struct McpServer {
    pub(crate) origin: Supplier,
    /// The file that declares it.
    pub(crate) path: PathBuf,
    /// A plugin's is `plugin:kit:name`.
    pub(crate) name: String,
    pub(crate) load: Load,
    /// Its address, or its command and arguments. It may hold a key, and is never shown.
    pub(crate) target: Vec<Value>,
}

impl McpServer {
    /// The client leaves a plugin's server out while another with the same target runs, and starts it otherwise.
    pub(crate) fn stands_in_for(&self, other: &Self) -> bool {
        self.origin == Supplier::Plugin
            && self.load.is_startup()
            && self.name != other.name
            && self.target == other.target
    }

    /// What the names of its tools start with.
    pub(crate) fn tool_prefix(&self) -> String {
        tool_prefix(&self.name)
    }
}

pub(crate) fn tool_prefix(server: &str) -> String {
    format!("mcp__{}__", in_tool_names(server))
}

/// A server's name as the names of its tools spell it.
pub(crate) fn in_tool_names(server: &str) -> String {
    server.replace(|character: char| !character.is_ascii_alphanumeric() && character != '-', "_")
}

/// What turns off a server that no file declares, and that is known only as the names of its tools spell it.
pub(crate) fn undeclared_off_by(settings: &Settings, spelling: &str) -> Option<&'static str> {
    let is_denied = settings.denied_servers().any(|name| in_tool_names(name) == spelling);
    let as_connector = settings.connectors_off_by().filter(|_| spelling.starts_with(&in_tool_names(CONNECTOR)));
    is_denied.then_some(DENIED_SERVERS).or(as_connector)
}
