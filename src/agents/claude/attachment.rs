//! What the client adds to a conversation on its own: rules, listings, reminders, hook output.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::message;
use super::payload::Payload;
use crate::model::paths;
use crate::read::event::{Added, HookOutput, HookStage, PlanStage, Rule, Sent, StartReason};

/// The attachment on one line.
pub(super) struct Attachment<'a> {
    pub(super) payload: &'a Payload,
    pub(super) line: usize,
    pub(super) time: Option<Timestamp>,
    pub(super) cwd: &'a str,
}

impl<'a> Attachment<'a> {
    pub(super) fn content(&self) -> Added<'a> {
        let payload = self.payload;
        match payload.kind() {
            "instructions" => Added::Instructions(self.named_texts("files", "path")),
            "skill_listing" => Added::SkillListing(listed(payload.text("content").split("\n- "))),
            "agent_listing_delta" => Added::AgentListing(listed(payload.texts("addedLines"))),
            "deferred_tools_delta" => Added::DeferredTools(payload.texts("addedNames")),
            "mcp_instructions_delta" => {
                let names = payload.texts("addedNames").into_iter();
                Added::ServerInstructions(names.zip(payload.texts("addedBlocks")).collect())
            }
            "model" => Added::Model(payload.0["identity"]["modelId"].as_str()),
            "environment" | "date" | "session_context" | "remote_session_change" | "output_style_instructions" => {
                Added::Preamble
            }
            "hook_success" | "hook_non_blocking_error" => Added::Hook(self.hook(self.hook_stage())),
            "hook_additional_context" => Added::Hook(self.hook(HookStage::Context)),
            "nested_memory" => Added::Rule(Arc::new(self.rule(self.path("path"), &payload.0["content"]))),
            "file" => {
                let bytes = self.file_text().map(|text| text.len() as u64);
                Added::File { path: self.path("filename"), bytes }
            }
            "compact_file_reference" => {
                Added::FileReference { path: self.path("filename"), is_by_policy: payload.0["pathOnly"] == true }
            }
            "edited_text_file" => Added::FileChanged(self.path("filename")),
            "directory" | "selected_lines_in_ide" => Added::Selection,
            "mcp_resource" => Added::Resource(payload.text("server")),
            "agent_mention" => Added::Agent(payload.text("agentType")),
            "invoked_skills" => Added::Skills(self.named_texts("skills", "name")),
            "queued_command" => {
                let text = payload.joined("prompt");
                Added::Delivery(message::voice(std::slice::from_ref(&text), self.may_be_typed()), text)
            }
            _ if payload.text("planFilePath").is_empty() => Added::Reminder,
            _ => Added::Plan { path: self.path("planFilePath"), stage: self.plan_stage() },
        }
    }

    /// The text of an attachment from a client that does not record what it sends; `None` when it is not sent.
    pub(super) fn rebuilt(&self) -> Option<Sent<'a>> {
        let payload = self.payload;
        let below_path = |key, text: &str| Cow::Owned(format!("{}\n{text}", payload.text(key)));
        let (mut template, mut entries) = (payload.kind(), Vec::new());
        let text = match payload.kind() {
            "hook_success" if !matches!(payload.text("hookEvent"), "SessionStart" | "UserPromptSubmit") => return None,
            "hook_success" | "hook_additional_context" => {
                Some(payload.joined("content")).filter(|text| !text.is_empty())?
            }
            "skill_listing" | "directory" | "selected_lines_in_ide" => payload.joined("content"),
            "nested_memory" => below_path("path", payload.0["content"]["content"].as_str().unwrap_or("")),
            "edited_text_file" => below_path("filename", payload.text("snippet")),
            "file" => below_path("filename", &numbered(self.file_text().unwrap_or(""))),
            "compact_file_reference" | "opened_file_in_ide" => payload.joined("filename"),
            "plan_file_reference" => payload.joined("planContent"),
            "queued_command" => payload.joined("prompt"),
            "deferred_tools_delta" | "agent_listing_delta" => payload.joined("addedLines"),
            "mcp_instructions_delta" => payload.joined("addedBlocks"),
            "total_tokens_reminder" => payload.joined("text"),
            "invoked_skills" => lines(payload.list("skills"), "content"),
            "task_reminder" | "todo_reminder" => {
                (template, entries) = ("task_reminder", payload.list("content").iter().collect());
                lines(entries.iter().copied(), "subject")
            }
            "diagnostics" => {
                let by_file = payload.list("files").iter().filter_map(|file| file["diagnostics"].as_array());
                entries = by_file.flatten().collect();
                lines(entries.iter().copied(), "message")
            }
            "plan_mode" if payload.text("reminderType") == "full" => {
                template = "full_plan_mode";
                Cow::Borrowed("")
            }
            _ => Cow::Borrowed(""),
        };
        Some(Sent::Rebuilt { text, template, entries: entries.len() })
    }

    fn path(&self, key: &str) -> String {
        paths::resolve(self.payload.text(key), self.cwd)
    }

    fn file_text(&self) -> Option<&'a str> {
        self.payload.0["content"]["file"]["content"].as_str()
    }

    fn named_texts(&self, list: &str, name: &str) -> Vec<(&'a str, &'a str)> {
        let named = |entry: &'a Value| Some((entry[name].as_str()?, entry["content"].as_str()?));
        self.payload.list(list).iter().filter_map(named).collect()
    }

    fn may_be_typed(&self) -> bool {
        let is_prompt = matches!(self.payload.text("commandMode"), "" | "prompt");
        is_prompt && self.payload.0["isMeta"] != true && message::may_be_human(self.payload.0.get("origin"))
    }

    fn plan_stage(&self) -> PlanStage {
        match self.payload.kind() {
            "plan_mode" => PlanStage::Open,
            "plan_file_reference" => PlanStage::Attached,
            "plan_mode_exit" if self.payload.0["planExists"] != false => PlanStage::Written,
            _ => PlanStage::Named,
        }
    }

    fn hook(&self, stage: HookStage) -> HookOutput<'a> {
        let name = self.payload.text("hookName");
        let start = self.is_of_start().then_some(match name {
            "SessionStart:resume" => StartReason::Resumed,
            "SessionStart:compact" => StartReason::Compacted,
            _ => StartReason::Fresh,
        });
        let texts = self.payload.texts("content");
        let is_built_in = stage == HookStage::Context && name == "tool.call";
        let rules = if is_built_in { self.agents_rules(&texts) } else { Vec::new() };
        HookOutput { name, start, command: self.payload.text("command"), stage, texts, rules }
    }

    fn is_of_start(&self) -> bool {
        self.payload.text("hookEvent") == "SessionStart" || self.payload.text("hookName").starts_with("SessionStart")
    }

    fn hook_stage(&self) -> HookStage {
        let promises = || {
            let output: Value = serde_json::from_str(self.payload.text("stdout")).unwrap_or_default();
            output["hookSpecificOutput"]["additionalContext"].as_str().is_some_and(|context| !context.is_empty())
        };
        let is_silent = self.payload.text("content").is_empty();
        if self.is_of_start() && is_silent && promises() { HookStage::Promised } else { HookStage::Printed }
    }

    fn rule(&self, path: String, content: &Value) -> Rule {
        let text = content["content"].as_str().unwrap_or("");
        let globs = content["globs"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Rule {
            path,
            text: text.to_owned(),
            bytes: content["rawContent"].as_str().unwrap_or(text).len() as u64,
            globs: globs.map(str::to_owned).collect(),
            is_users: matches!(content["type"].as_str(), Some("User" | "Managed")),
            importer: content["parent"].as_str().map(|parent| paths::resolve(parent, self.cwd)),
            is_agents_file: false,
            line: self.line,
            time: self.time,
        }
    }

    /// Each AGENTS.md is followed by its imports.
    fn agents_rules(&self, texts: &[&str]) -> Vec<Arc<Rule>> {
        let files = texts.iter().filter_map(|text| text.strip_prefix("Contents of ")?.split_once(":\n\n"));
        let (mut rules, mut latest) = (Vec::new(), None);
        for (path, text) in files {
            let path = paths::resolve(path, self.cwd);
            let is_import = paths::file_name(&path) != "AGENTS.md";
            let importer = latest.filter(|_| is_import);
            latest = importer.clone().or(Some(path.clone()));
            let blank = self.rule(path, &Value::Null);
            let rule =
                Rule { text: text.to_owned(), bytes: text.len() as u64, importer, is_agents_file: true, ..blank };
            rules.push(Arc::new(rule));
        }
        rules
    }
}

/// Each `- name: description` with its name. A description can run over several lines.
fn listed<'a>(entries: impl IntoIterator<Item = &'a str>) -> Vec<(&'a str, &'a str)> {
    let name = |entry: &'a str| entry.trim_start_matches("- ").lines().next()?.split(": ").next()?.split(" (").next();
    entries.into_iter().filter_map(|entry| Some((name(entry)?, entry))).collect()
}

fn lines<'a>(entries: impl IntoIterator<Item = &'a Value>, key: &str) -> Cow<'a, str> {
    let texts = entries.into_iter().filter_map(|entry| entry[key].as_str());
    super::raw::join(texts.map(Cow::Borrowed))
}

/// A file as the Read tool shows it.
fn numbered(text: &str) -> String {
    text.split('\n').zip(1..).map(|(line, number)| format!("{number}\t{line}\n")).collect()
}
