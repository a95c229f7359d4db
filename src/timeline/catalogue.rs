//! The skills and tools that a session was offered, and those that it used.

use std::collections::BTreeSet;

use crate::model::{Source, paths};
use crate::read::claude::server_of;
use crate::read::event::{Action, Added, Body, Event, Input, ToolCall, Voice};

/// Fewer sessions say too little about what is never needed.
pub(crate) const ENOUGH_SESSIONS: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    /// The skills and commands that were invoked or read, and the MCP tools that were called.
    pub(crate) used: BTreeSet<String>,
    /// Every tool that was called, and the types of agent.
    pub(crate) tools: BTreeSet<String>,
    pub(crate) agents: BTreeSet<String>,
    /// The names in the skill listing, where the transcript records it.
    pub(crate) listed_skills: Option<BTreeSet<String>>,
    pub(crate) listed_agents: BTreeSet<String>,
    /// The names of the deferred tools, where the transcript records them.
    pub(crate) listed_tools: Option<BTreeSet<String>>,
}

impl Catalogue {
    pub(super) fn observe(&mut self, event: &Event) {
        match &event.body {
            Body::Message(Input { voice: Voice::Command { name, .. }, .. }) => _ = self.used.insert(name.clone()),
            Body::Reply(reply) => reply.tool_calls().for_each(|call| self.call(call)),
            Body::Addition(addition) => self.offer(&addition.content),
            _ => {}
        }
    }

    /// A file or a hook works without being called, and so is never known to be used.
    pub(crate) fn has_used(&self, source: &Source) -> bool {
        match source {
            Source::Skill(name) => {
                [name.as_str(), name.rsplit(':').next().unwrap_or(name)].iter().any(|name| self.used.contains(*name))
            }
            Source::Agent(name) => self.agents.contains(name.as_str()),
            Source::Server(name) => self.used.iter().any(|tool| server_of(tool) == Some(name)),
            Source::File(_) | Source::Hook(_) => false,
        }
    }

    /// True also where the transcript records no listing of skills or of tools.
    pub(crate) fn may_have_offered(&self, source: &Source) -> bool {
        match source {
            Source::Skill(name) => self.listed_skills.as_ref().is_none_or(|names| names.contains(name.as_str())),
            Source::Agent(name) => self.listed_agents.contains(name.as_str()),
            Source::Server(name) => {
                self.listed_tools.as_ref().is_none_or(|tools| tools.iter().any(|tool| server_of(tool) == Some(name)))
            }
            Source::File(_) | Source::Hook(_) => false,
        }
    }

    /// Takes in what another session used, and the tools that it was offered.
    pub(crate) fn include(&mut self, other: &Self) {
        self.include_uses(other);
        self.listed_tools.get_or_insert_default().extend(other.listed_tools.iter().flatten().cloned());
    }

    pub(crate) fn include_uses(&mut self, other: &Self) {
        self.used.extend(other.used.iter().cloned());
        self.tools.extend(other.tools.iter().cloned());
        self.agents.extend(other.agents.iter().cloned());
    }

    fn call(&mut self, call: &ToolCall) {
        self.used.extend(used_by(call));
        if !self.tools.contains(&call.name) {
            self.tools.insert(call.name.clone());
        }
        if let Action::Delegate { agent, .. } = &call.action {
            self.agents.extend(agent.clone());
        }
    }

    fn offer(&mut self, content: &Added) {
        match content {
            Added::SkillListing(entries) => {
                self.listed_skills.get_or_insert_default().extend(entries.iter().map(|(name, _)| name.to_string()));
            }
            Added::AgentListing(entries) => self.listed_agents.extend(entries.iter().map(|(name, _)| name.to_string())),
            Added::DeferredTools(names) => {
                self.listed_tools.get_or_insert_default().extend(names.iter().map(ToString::to_string));
            }
            _ => {}
        }
    }
}

fn used_by(call: &ToolCall) -> Option<String> {
    match &call.action {
        Action::Skill(name) | Action::Server(name) => Some(name.clone()),
        Action::Read(file) if paths::file_name(file) == "SKILL.md" => {
            Some(paths::file_name(paths::parent(file)).to_owned())
        }
        _ => None,
    }
}
