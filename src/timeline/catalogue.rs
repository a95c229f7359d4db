//! The skills and tools that a session was offered, and those that it used.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::agents::claude::channel_of;
use crate::model::{StartupSource, paths};
use crate::read::event::server_of;
use crate::read::event::{Added, Body, Event, SessionKind, ToolAction, ToolCall, Voice};
use crate::read::workspace::services::in_tool_names;

/// Fewer sessions say too little about what is never needed.
pub(crate) const ENOUGH_SESSIONS: usize = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Catalogue {
    /// Whether a person typed in the session. Only then does it show what can be done without.
    pub(crate) is_typed: bool,
    /// The skills and commands that were invoked or read, and the MCP tools that were called.
    pub(crate) used: BTreeSet<String>,
    /// Every tool that was called, and the types of agent.
    pub(crate) tools: BTreeSet<String>,
    pub(crate) agents: BTreeSet<String>,
    /// The MCP servers that served a hook, a mention or a channel, as the names of tools spell them.
    servers: BTreeSet<String>,
    /// The names in the skill listing, where the transcript records it.
    pub(crate) listed_skills: Option<BTreeSet<String>>,
    pub(crate) listed_agents: BTreeSet<String>,
    /// The names of the deferred tools, where the transcript records them.
    pub(crate) listed_tools: Option<BTreeSet<String>>,
    /// The MCP servers that sent instructions, by their own names.
    pub(crate) instructing_servers: BTreeSet<String>,
}

impl Catalogue {
    pub(super) fn observe(&mut self, event: &Event) {
        if let Some(voice) = event.voice() {
            self.hear(voice, event);
        }
        match &event.body {
            Body::MainAgent(name) => _ = self.agents.insert(name.to_string()),
            Body::Reply(reply) => reply.tool_calls().for_each(|call| self.call(call)),
            Body::Addition(addition) => self.add(&addition.content),
            _ => {}
        }
    }

    /// A file or a hook works without being called, and so is never known to be used.
    pub(crate) fn has_used(&self, source: &StartupSource) -> bool {
        match source {
            StartupSource::Skill(name) => {
                [name.as_str(), name.rsplit(':').next().unwrap_or(name)].iter().any(|name| self.used.contains(*name))
            }
            StartupSource::Agent(name) => self.agents.contains(name.as_str()),
            StartupSource::Server(name) => {
                self.servers.contains(name.as_str()) || self.used.iter().any(|tool| server_of(tool) == Some(name))
            }
            StartupSource::File(_) | StartupSource::Hook(_) => false,
        }
    }

    /// True also where the transcript records no listing of skills or of tools.
    pub(crate) fn may_have_offered(&self, source: &StartupSource) -> bool {
        match source {
            StartupSource::Skill(name) => self.listed_skills.as_ref().is_none_or(|names| names.contains(name.as_str())),
            StartupSource::Agent(name) => self.listed_agents.contains(name.as_str()),
            StartupSource::Server(name) => {
                let has_tool = |tools: &BTreeSet<String>| tools.iter().any(|tool| server_of(tool) == Some(name));
                let has_instructed = self.instructing_servers.iter().any(|own| in_tool_names(own) == name.as_str());
                has_instructed || self.listed_tools.as_ref().is_none_or(has_tool)
            }
            StartupSource::File(_) | StartupSource::Hook(_) => false,
        }
    }

    /// Takes in what another session used, and the tools and servers that it was offered.
    pub(crate) fn include(&mut self, other: &Self) {
        self.include_uses(other);
        self.instructing_servers.extend(other.instructing_servers.iter().cloned());
        self.listed_tools.get_or_insert_default().extend(other.listed_tools.iter().flatten().cloned());
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let Self {
            is_typed: _,
            used,
            tools,
            agents,
            servers,
            listed_skills,
            listed_agents,
            listed_tools,
            instructing_servers,
        } = self;
        let sets = [used, tools, agents, servers, listed_agents, instructing_servers].into_iter();
        sets.chain(listed_skills).chain(listed_tools).flatten().map(String::as_str)
    }

    /// The listings are long, and much the same in every session.
    pub(crate) fn forget_listings(&mut self) {
        (self.listed_skills, self.listed_tools) = (None, None);
        self.listed_agents.clear();
    }

    pub(crate) fn include_uses(&mut self, other: &Self) {
        self.used.extend(other.used.iter().cloned());
        self.tools.extend(other.tools.iter().cloned());
        self.agents.extend(other.agents.iter().cloned());
        self.servers.extend(other.servers.iter().cloned());
    }

    fn hear(&mut self, voice: &Voice, event: &Event) {
        self.is_typed |=
            event.kind == SessionKind::Interactive && matches!(voice, Voice::Typed { .. } | Voice::Command { .. });
        self.servers.extend(event.texts().into_iter().filter_map(channel_of).map(in_tool_names));
        if let Voice::Command { name, .. } = voice {
            self.used.insert(name.clone());
        }
    }

    fn call(&mut self, call: &ToolCall) {
        self.used.extend(used_by(call));
        if !self.tools.contains(&call.name) {
            self.tools.insert(call.name.clone());
        }
        if let ToolAction::Delegate { agent, .. } = &call.action {
            self.agents.extend(agent.clone());
        }
    }

    fn add(&mut self, content: &Added) {
        match content {
            Added::Resource(server) => _ = self.servers.insert(in_tool_names(server)),
            Added::Hook(hook) => self.servers.extend(hook.server().map(in_tool_names)),
            Added::Agent(name) => _ = self.agents.insert(name.to_string()),
            Added::ServerInstructions(servers) => {
                self.instructing_servers.extend(servers.iter().map(|(name, _)| name.to_string()));
            }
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
        ToolAction::Skill(name) | ToolAction::Server(name) => Some(name.clone()),
        ToolAction::Read(file) if paths::file_name(file) == "SKILL.md" => {
            Some(paths::file_name(paths::parent(file)).to_owned())
        }
        ToolAction::Read(text) | ToolAction::Run { command: text, .. } => skill_folder(text).map(str::to_owned),
        _ => None,
    }
}

/// The listing can lead the model straight to a skill's scripts and notes, without an invocation.
fn skill_folder(path_or_command: &str) -> Option<&str> {
    let (_, below) = path_or_command.split_once("/skills/")?;
    Some(below.split_once('/')?.0)
}
