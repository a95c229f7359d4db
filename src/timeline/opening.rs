//! A session up to its first call: what only a running client can show.

use std::collections::BTreeMap;
use std::path::Path;

use crate::model::Version;
use crate::model::text::{FilePath, Name};
use crate::read::claude::server_of;
use crate::read::event::{Added, Addition, Body, Event, Hook, HookStage, Place, PlanStage};
use crate::read::workspace::services::{in_tool_names, tool_prefix};

#[derive(Clone, Debug, Default)]
pub(crate) struct Opening {
    pub(crate) path: FilePath,
    /// As it was asked for.
    pub(crate) model: String,
    pub(crate) version: Option<Version>,
    /// The context of the first call; 0 until there is one.
    pub(crate) context: u64,
    /// The first message, with all that it brought and that another session would not have.
    pub(crate) prompt: Vec<String>,
    /// Whether the prompt has a part that cannot be counted.
    pub(crate) has_image: bool,
    /// The instruction files with their wrappers. `None` when the client does not record them.
    pub(crate) instructions: Option<String>,
    pub(crate) skill_listing: Option<String>,
    pub(crate) agent_lines: Option<Vec<String>>,
    pub(crate) hooks: Vec<HookRun>,
    /// By the prefix of their tools' names.
    pub(crate) servers: BTreeMap<String, Server>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HookRun {
    pub(crate) command: String,
    /// What it added to the window.
    pub(crate) text: String,
    /// Its JSON asked to add context, which is recorded apart.
    awaits_context: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Server {
    /// As the names of its tools spell it.
    pub(crate) name: Name,
    pub(crate) deferred_tools: Vec<String>,
    pub(crate) instructions: String,
}

impl Server {
    pub(crate) fn text(&self) -> String {
        format!("{}\n{}", self.deferred_tools.join("\n"), self.instructions).trim().to_owned()
    }
}

impl Opening {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: FilePath::of(path), ..Self::default() }
    }

    pub(super) fn observe(&mut self, event: &Event) {
        self.version = event.version.or(self.version);
        match &event.body {
            Body::Message(input) => {
                self.prompt.extend(input.texts.iter().map(ToString::to_string));
                self.has_image |= !input.images.is_empty();
            }
            Body::Addition(addition) => self.add(addition),
            Body::Reply(reply) if reply.place == Place::First => {
                self.context = reply.usage.context();
                self.model =
                    if reply.requested_model.is_empty() { &*reply.model } else { reply.requested_model }.into();
            }
            _ => {}
        }
    }

    fn add(&mut self, addition: &Addition) {
        let sent = || addition.sent.as_ref().map_or("", |sent| sent.text()).to_owned();
        if addition.is_recorded_as_sent() {
            self.instructions.get_or_insert_default();
        }
        match &addition.content {
            Added::Instructions(_) if addition.is_recorded_as_sent() => self.instructions = Some(sent()),
            Added::Instructions(files) => self.instructions = Some(files.iter().map(|(_, text)| *text).collect()),
            Added::SkillListing(listing) => self.skill_listing = Some(listing.to_string()),
            Added::AgentListing(lines) => self.agent_lines = Some(lines.iter().map(ToString::to_string).collect()),
            Added::DeferredTools(tools) => {
                for (server, tool) in tools.iter().filter_map(|tool| Some((server_of(tool)?, tool))) {
                    self.server(server).deferred_tools.push(tool.to_string());
                }
            }
            Added::ServerInstructions(servers) => {
                servers.iter().for_each(|(server, text)| self.server(server).instructions = text.to_string());
            }
            Added::Hook(hook) if hook.start.is_some() => self.hook(hook),
            Added::Hook(hook) => self.prompt.push(hook.texts.join("\n")),
            Added::File { .. }
            | Added::Selection
            | Added::Rule(_)
            | Added::Skills(_)
            | Added::Plan { stage: PlanStage::Open, .. }
            | Added::Delivery(..)
            | Added::Local(_) => self.prompt.push(sent()),
            _ => {}
        }
    }

    fn server(&mut self, name: &str) -> &mut Server {
        // Masked before it is respelt, which would disguise a secret.
        let new = || Server { name: Name::new(in_tool_names(&Name::new(name))), ..Server::default() };
        self.servers.entry(tool_prefix(name)).or_insert_with(new)
    }

    fn hook(&mut self, hook: &Hook) {
        if hook.stage != HookStage::Context {
            let awaits_context = hook.stage == HookStage::Promised;
            return self.hooks.push(HookRun {
                command: hook.command.into(),
                text: hook.texts.join("\n"),
                awaits_context,
            });
        }
        for text in hook.texts.iter().map(ToString::to_string) {
            match self.hooks.iter_mut().find(|run| run.awaits_context) {
                Some(run) => (run.text, run.awaits_context) = (text, false),
                None => self.hooks.push(HookRun { text, ..HookRun::default() }),
            }
        }
    }
}
