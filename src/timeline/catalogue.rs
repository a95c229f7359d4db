//! The skills and tools that a session was offered, and those that it used.

use std::collections::BTreeSet;

use crate::model::paths;
use crate::read::event::{Action, Added, Body, Event, Input, ToolCall, Voice};

#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    /// The skills and commands that were invoked or read, and the MCP tools that were called.
    pub(crate) used: BTreeSet<String>,
    /// The names in the skill listing, where the transcript records it.
    pub(crate) listed_skills: Option<BTreeSet<String>>,
    /// The names of the deferred tools, where the transcript records them.
    pub(crate) listed_tools: Option<BTreeSet<String>>,
}

impl Catalogue {
    pub(super) fn observe(&mut self, event: &Event) {
        match &event.body {
            Body::Message(Input { voice: Voice::Command { name, .. }, .. }) => _ = self.used.insert(name.clone()),
            Body::Reply(reply) => self.used.extend(reply.tool_calls().filter_map(|call| used_by(call))),
            Body::Addition(addition) => self.offer(&addition.content),
            _ => {}
        }
    }

    fn offer(&mut self, content: &Added) {
        match content {
            Added::SkillListing(entries) => {
                self.listed_skills.get_or_insert_default().extend(entries.iter().map(|(name, _)| name.to_string()));
            }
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
