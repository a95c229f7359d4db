//! A session up to its first call: what only a running client can show.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::facts::Facts;
use crate::model::text::{FilePath, Name};
use crate::model::{Tokenizer, Version};
use crate::read::transcript::{Attachment, Body, Observer, Record};
use crate::read::workspace::services::{in_tool_names, tool_prefix};
use crate::report::budget::LatestSession;
use crate::tokens::Counter;

/// Attachments that the first message brought, and that another session would not have.
const OF_THE_PROMPT: [&str; 7] =
    ["file", "directory", "nested_memory", "invoked_skills", "plan_mode", "queued_command", "selected_lines_in_ide"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Opening {
    path: FilePath,
    /// As it was asked for.
    pub(crate) model: String,
    pub(crate) version: Option<Version>,
    /// The context of the first call; 0 until there is one.
    pub(crate) context: u64,
    prompt: Vec<String>,
    /// Whether the prompt has a part that cannot be counted.
    pub(super) has_image: bool,
    /// The instruction files with their wrappers. `None` when the client does not record them.
    pub(super) instructions: Option<String>,
    pub(super) skill_listing: Option<String>,
    pub(super) agent_lines: Option<Vec<String>>,
    pub(super) hooks: Vec<HookRun>,
    /// By the prefix of their tools' names.
    pub(super) servers: BTreeMap<String, Server>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct HookRun {
    pub(super) command: String,
    /// What it added to the window.
    pub(super) text: String,
    /// Its JSON asked to add context, which is recorded apart.
    awaits_context: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Server {
    /// As the names of its tools spell it.
    pub(super) name: Name,
    pub(super) deferred_tools: Vec<String>,
    pub(super) instructions: String,
}

impl Server {
    pub(super) fn text(&self) -> String {
        format!("{}\n{}", self.deferred_tools.join("\n"), self.instructions).trim().to_owned()
    }
}

impl Opening {
    pub(crate) fn new(path: &Path) -> Self {
        Self { path: FilePath::of(path), ..Self::default() }
    }

    pub(super) fn prompt_tokens(&self, tokenizer: Tokenizer) -> u64 {
        Counter::new(tokenizer).count(&self.prompt.join("\n"))
    }

    pub(super) fn summary(&self, facts: &Facts) -> LatestSession {
        let model = facts.model(&self.model);
        LatestSession {
            path: self.path.clone(),
            first_request_tokens: self.context,
            prompt_tokens: self.prompt_tokens(model.tokenizer),
            model: Name::new(model.id),
        }
    }

    fn attach(&mut self, attachment: &Attachment) {
        let strings = |key| attachment.list(key).iter().filter_map(Value::as_str);
        if attachment.rendered.is_some() {
            self.instructions.get_or_insert_default();
        }
        match attachment.kind() {
            "instructions" => self.instructions = Some(sent(attachment)),
            "skill_listing" => self.skill_listing = Some(attachment.text("content").to_owned()),
            "agent_listing_delta" => self.agent_lines = Some(strings("addedLines").map(str::to_owned).collect()),
            "deferred_tools_delta" => {
                for tool in strings("addedNames") {
                    if let Some((server, _)) = tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
                        self.server(server).deferred_tools.push(tool.to_owned());
                    }
                }
            }
            "mcp_instructions_delta" => {
                for (server, block) in strings("addedNames").zip(strings("addedBlocks")) {
                    self.server(server).instructions = block.to_owned();
                }
            }
            _ if attachment.text("hookEvent") == "SessionStart" => self.hook(attachment),
            "hook_success" | "hook_additional_context" => self.prompt.push(attachment.joined("content").into_owned()),
            kind if OF_THE_PROMPT.contains(&kind) => self.prompt.push(sent(attachment)),
            _ => {}
        }
    }

    fn server(&mut self, name: &str) -> &mut Server {
        // Masked before it is respelt, which would disguise a secret.
        let new = || Server { name: Name::new(in_tool_names(&Name::new(name))), ..Server::default() };
        self.servers.entry(tool_prefix(name)).or_insert_with(new)
    }

    fn hook(&mut self, attachment: &Attachment) {
        let command = attachment.text("command").to_owned();
        match attachment.kind() {
            "hook_success" => {
                let text = attachment.text("content").to_owned();
                let output: Value = serde_json::from_str(attachment.text("stdout")).unwrap_or_default();
                let context = output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
                self.hooks.push(HookRun { command, awaits_context: text.is_empty() && !context.is_empty(), text });
            }
            "hook_non_blocking_error" => self.hooks.push(HookRun { command, ..HookRun::default() }),
            "hook_additional_context" => {
                for text in attachment.list("content").iter().filter_map(Value::as_str).map(str::to_owned) {
                    match self.hooks.iter_mut().find(|run| run.awaits_context) {
                        Some(run) => (run.text, run.awaits_context) = (text, false),
                        None => self.hooks.push(HookRun { text, ..HookRun::default() }),
                    }
                }
            }
            _ => {}
        }
    }
}

/// The text as it was sent, or else the content that the record holds.
fn sent(attachment: &Attachment) -> String {
    fn contents(value: &Value) -> Vec<&str> {
        match value {
            Value::String(text) => vec![text],
            Value::Array(values) => values.iter().flat_map(contents).collect(),
            _ => ["content", "file", "files", "skills", "prompt"]
                .iter()
                .filter_map(|key| value.get(key))
                .flat_map(contents)
                .collect(),
        }
    }
    attachment.rendered.as_deref().map_or_else(|| contents(&attachment.payload).join("\n"), str::to_owned)
}

impl Observer for Opening {
    fn observe(&mut self, record: &Record) {
        self.version = record.version.or(self.version);
        match &record.body {
            Body::User(user) => {
                self.prompt.extend(user.texts.iter().map(ToString::to_string));
                self.has_image |= !user.images.is_empty();
            }
            Body::LocalCommand(text) => self.prompt.push(text.to_string()),
            Body::Attachment(attachment) => self.attach(attachment),
            Body::Reply(reply) => {
                self.context = reply.usage.context();
                self.model =
                    if reply.requested_model.is_empty() { &reply.model } else { &reply.requested_model }.to_string();
            }
            _ => {}
        }
    }

    fn is_done(&self) -> bool {
        self.context > 0
    }
}
