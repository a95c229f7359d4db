//! A session up to its first call: what only a running client can show.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;

use crate::agents::transcript;
use crate::model::hook_name::hook_name;
use crate::model::text::{FilePath, Name};
use crate::model::{Message, Notices, Result, StartupSource, Tokenizer, Tokens, Version};
use crate::read::event::server_of;
use crate::read::event::{
    Added, Addition, Body, Event, HookOutput, HookStage, Observer, PartPlace, PlanStage, Reach, Wants,
};
use crate::read::workspace::services::{in_tool_names, tool_prefix};
use crate::tokens::Counter;

#[derive(Clone, Debug, Default)]
pub(crate) struct Opening {
    pub(crate) path: FilePath,
    /// As it was asked for.
    pub(crate) model: String,
    pub(crate) version: Option<Version>,
    /// The context of the first call; 0 until there is one.
    pub(crate) context: Tokens,
    pub(super) first_call_line: Option<usize>,
    /// The time of the first call, or else of the latest line before it.
    pub(crate) time: Option<Timestamp>,
    /// The first message, with all that it brought and that another session would not have.
    prompt: Vec<String>,
    /// Whether the prompt has a part that cannot be counted.
    pub(crate) has_image: bool,
    /// The instruction files with their wrappers. `None` when the client does not record them.
    pub(crate) instructions: Option<String>,
    files: Vec<SentPart>,
    /// The lines of each listing, where it is recorded.
    pub(crate) skills: Option<Vec<SentPart>>,
    pub(crate) agents: Option<Vec<SentPart>>,
    pub(crate) hooks: Vec<HookRun>,
    /// By the prefix of their tools' names.
    pub(crate) servers: BTreeMap<String, OpeningServer>,
}

/// A part of the startup load, with its text as it was sent.
#[derive(Clone, Debug)]
pub(crate) struct SentPart {
    pub(crate) source: StartupSource,
    pub(crate) text: String,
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
pub(crate) struct OpeningServer {
    /// As the names of its tools spell it.
    pub(crate) name: Name,
    pub(crate) deferred_tools: Vec<String>,
    pub(crate) instructions: String,
}

impl HookRun {
    /// Older clients record no command.
    pub(crate) fn name(&self) -> Message {
        if self.command.is_empty() { "SessionStart".into() } else { hook_name(&self.command) }
    }
}

impl OpeningServer {
    pub(crate) fn text(&self) -> String {
        format!("{}\n{}", self.deferred_tools.join("\n"), self.instructions).trim().to_owned()
    }
}

impl Opening {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: FilePath::of(path), ..Self::default() }
    }

    /// Reads no further than the first call.
    pub(crate) fn read(path: &Path, notices: &mut Notices) -> Result<Self> {
        let mut opening = Self::new(path);
        transcript::read(path, None, &mut opening, notices)?;
        Ok(opening)
    }

    pub(crate) fn prompt_tokens(&self, tokenizer: Tokenizer) -> Tokens {
        Counter::new(tokenizer).count(&self.prompt.join("\n"))
    }

    /// What hooks and servers sent, which only a running client shows.
    pub(crate) fn services(&self) -> impl Iterator<Item = SentPart> {
        let hooks =
            self.hooks.iter().map(|run| SentPart { source: StartupSource::Hook(run.name()), text: run.text.clone() });
        let server = |server: &OpeningServer| SentPart {
            source: StartupSource::Server(server.name.clone()),
            text: server.text(),
        };
        hooks.chain(self.servers.values().map(server))
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = SentPart> {
        let listed = [&self.skills, &self.agents].into_iter().flatten().flatten();
        self.files.iter().chain(listed).cloned().chain(self.services())
    }

    fn add(&mut self, addition: &Addition) {
        let sent = || addition.sent.as_ref().map_or("", |sent| sent.text()).to_owned();
        if addition.is_recorded_as_sent() {
            self.instructions.get_or_insert_default();
        }
        match &addition.content {
            Added::Instructions(files) => {
                let bare = || files.iter().map(|(_, text)| *text).collect();
                self.instructions = Some(if addition.is_recorded_as_sent() { sent() } else { bare() });
                self.files = parts(files, |path| StartupSource::File(FilePath::new(path)));
            }
            Added::SkillListing(lines) => {
                self.skills = Some(parts(lines, |name| StartupSource::Skill(Name::new(name))))
            }
            Added::AgentListing(lines) => {
                self.agents = Some(parts(lines, |name| StartupSource::Agent(Name::new(name))))
            }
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
            | Added::Resource(_)
            | Added::Rule(_)
            | Added::Skills(_)
            | Added::Plan { stage: PlanStage::Open, .. }
            | Added::Delivery(..)
            | Added::Local(_) => self.prompt.push(sent()),
            _ => {}
        }
    }

    fn server(&mut self, name: &str) -> &mut OpeningServer {
        let new = || OpeningServer { name: server_name(name), ..OpeningServer::default() };
        self.servers.entry(tool_prefix(name)).or_insert_with(new)
    }

    fn hook(&mut self, hook: &HookOutput) {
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

impl Observer for Opening {
    fn observe(&mut self, event: &Event) {
        self.version = event.version.or(self.version);
        self.time = event.time.or(self.time);
        match &event.body {
            Body::Message(input) => {
                self.prompt.extend(input.texts.iter().map(ToString::to_string));
                self.has_image |= !input.images.is_empty();
            }
            Body::Addition(addition) => self.add(addition),
            Body::Reply(reply) if reply.place == PartPlace::First => {
                (self.context, self.first_call_line) = (reply.usage.context(), Some(event.line));
                self.model =
                    if reply.requested_model.is_empty() { &*reply.model } else { reply.requested_model }.into();
            }
            _ => {}
        }
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Everything, rebuilt_texts: true, file_sizes: false }
    }

    fn is_done(&self) -> bool {
        self.first_call_line.is_some()
    }
}

/// As the names of its tools spell it. It is masked before it is respelt, which would disguise a secret.
pub(crate) fn server_name(name: &str) -> Name {
    Name::new(in_tool_names(&Name::new(name)))
}

fn parts(named: &[(&str, &str)], source: impl Fn(&str) -> StartupSource) -> Vec<SentPart> {
    named.iter().map(|&(name, text)| SentPart { source: source(name), text: text.to_owned() }).collect()
}
