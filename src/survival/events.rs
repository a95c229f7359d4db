//! What a transcript shows of the things that the client keeps track of for a compaction.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::shell_reads;
use crate::model::paths;
use crate::read::transcript::{Attachment, Body, Record, ToolCall, ToolResult, User};

#[derive(Clone, Debug)]
pub(crate) enum Event {
    /// A main call starts on this line.
    Call {
        line: usize,
    },
    /// A message or a tool's result waits for the next call.
    Input,
    File(FileUse),
    /// The client saw that a file was changed by other means.
    FileChanged {
        path: String,
        time: Option<Timestamp>,
    },
    Rule(Arc<Rule>),
    /// A skill was invoked. Without a text, it was loaded already.
    Skill {
        name: String,
        text: Option<Arc<str>>,
        line: usize,
    },
    PlanFile(String),
    /// The lines after this one are abandoned.
    Rewind(usize),
    /// The session was resumed in a new process.
    Restart,
    /// What a real compaction brought back.
    Restored(Restored),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// `cat` and the like.
    Shell,
    /// `@path` in a prompt.
    Mention,
    Write,
}

#[derive(Clone, Debug)]
pub(crate) struct FileUse {
    pub(crate) path: String,
    pub(crate) access: Access,
    pub(crate) line: usize,
    /// When the tool had finished.
    pub(crate) time: Option<Timestamp>,
    /// The size of the whole file, where the transcript tells.
    pub(crate) bytes: Option<u64>,
}

/// A path rule, a nested instruction file or an import of one, as it was loaded.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub(crate) path: String,
    pub(crate) text: String,
    /// The size of its file, front matter included.
    pub(crate) bytes: u64,
    /// Its `paths:` patterns; empty for a file that governs its whole folder.
    pub(crate) globs: Vec<String>,
    /// Whether it comes from the user's own folder, so that its patterns start at the start folder.
    pub(crate) is_users: bool,
    pub(crate) importer: Option<String>,
    /// A nested AGENTS.md or an import of one, which competes for no slot and loads only on a read.
    pub(crate) is_agents_file: bool,
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub(crate) enum Restored {
    File {
        path: String,
        has_content: bool,
        /// Whether the client sends paths alone whatever a file's size.
        is_path_by_policy: bool,
    },
    Rule(Arc<Rule>),
    Skill {
        name: String,
        text: Arc<str>,
    },
}

/// Turns records into events.
#[derive(Debug, Default)]
pub(crate) struct Events {
    /// The skill whose text the next line written by the client would be.
    awaited_skills: Vec<(String, String)>,
    /// Whether attachments still belong to a compaction, rather than to a message or a tool.
    is_restoring: bool,
    has_exited: bool,
    /// Whether to find the size of each file, which only clients that restore content need.
    pub(crate) measures_files: bool,
}

impl Events {
    pub(crate) fn of(&mut self, record: &Record) -> Vec<Event> {
        let mut events: Vec<Event> = record.rewinds_to.map(Event::Rewind).into_iter().collect();
        let is_activity = !matches!(record.body, Body::Exit | Body::Title { .. } | Body::PullRequest { .. });
        if is_activity && std::mem::take(&mut self.has_exited) {
            events.push(Event::Restart);
        }
        match &record.body {
            Body::Reply(reply) if reply.is_first => {
                self.is_restoring = false;
                self.awaited_skills.clear();
                events.push(Event::Call { line: record.line });
            }
            Body::User(user) => self.user(record, user, &mut events),
            Body::Attachment(attachment) => self.attachment(record, attachment, &mut events),
            Body::Boundary(_) => self.is_restoring = true,
            Body::Exit => self.has_exited = true,
            _ => {}
        }
        events
    }

    fn user(&mut self, record: &Record, user: &User, events: &mut Vec<Event>) {
        if user.is_meta {
            events.extend(self.skill(record.line, user));
            return;
        }
        for result in user.results.iter().filter(|result| !result.is_error) {
            let Some(call) = &result.call else { continue };
            self.tool(record, user, call, result, events);
        }
        let command = user.command();
        if let Some(command) = &command {
            self.awaited_skills = vec![(String::new(), command.name.to_owned())];
        } else if user.results.is_empty() {
            self.awaited_skills.clear();
        }
        if !user.results.is_empty() || user.typed().is_some() {
            self.is_restoring = false;
            events.push(Event::Input);
        }
    }

    fn tool(&mut self, record: &Record, user: &User, call: &ToolCall, result: &ToolResult, events: &mut Vec<Event>) {
        let used =
            |path, access, bytes| Event::File(FileUse { path, access, line: record.line, time: record.time, bytes });
        if let Some(path) = call.file().filter(|_| result.images.is_empty()) {
            let bytes = self.measures_files.then(|| file_bytes(call, user)).flatten();
            events.push(used(path, if call.is_edit() { Access::Write } else { Access::Read }, bytes));
        } else if let Some(command) = call.command() {
            // A search that finds nothing is no error, and reads nothing.
            let found_nothing =
                || user.details::<Value>().is_some_and(|details| details["returnCodeInterpretation"].is_string());
            let files = shell_reads::files_read(command, &call.cwd);
            if !files.is_empty() && !found_nothing() {
                events.extend(files.into_iter().map(|path| used(path, Access::Shell, None)));
            }
        } else if matches!(call.name.as_str(), "Skill" | "SlashCommand") {
            let details = user.details::<Value>().unwrap_or_default();
            let name = details["commandName"].as_str().or(call.text("skill")).or(call.text("command")).unwrap_or("");
            let name = name.split_whitespace().next().unwrap_or("").trim_start_matches('/');
            self.awaited_skills.push((call.id.clone(), name.to_owned()));
        }
    }

    fn skill(&mut self, line: usize, user: &User) -> Option<Event> {
        let by_id = self.awaited_skills.iter().position(|(id, _)| *id == user.source_tool_id);
        let index = by_id.or((!self.awaited_skills.is_empty() && user.source_tool_id.is_empty()).then_some(0))?;
        let text = user.texts.join("\n\n");
        let is_note = ["(Re-invocation of /", "<local-command-", "<system-reminder>", "Caveat: "]
            .iter()
            .any(|start| text.starts_with(start));
        if is_note || text.is_empty() {
            return None;
        }
        let (_, name) = self.awaited_skills.remove(index);
        let text = if text.starts_with("(Reload of /") {
            text.split_once("\n\n").map(|(_, body)| body.into())
        } else {
            // A skill that is in the window already, or that a compaction brought back, gets a line in its place.
            let is_pointer = text.starts_with("Skill /") && !text.contains('\n');
            (!is_pointer).then(|| text.into())
        };
        Some(Event::Skill { name, text, line })
    }

    fn attachment(&mut self, record: &Record, attachment: &Attachment, events: &mut Vec<Event>) {
        let path = |key| paths::resolve(attachment.text(key), &record.cwd);
        match attachment.kind() {
            "nested_memory" => {
                let rule = Arc::new(rule(record, path("path"), &attachment.payload["content"]));
                events.push(if self.is_restoring { Event::Restored(Restored::Rule(rule)) } else { Event::Rule(rule) });
            }
            kind @ ("file" | "compact_file_reference") if self.is_restoring => {
                events.push(Event::Restored(Restored::File {
                    path: path("filename"),
                    has_content: kind == "file",
                    is_path_by_policy: attachment.payload["pathOnly"] == true,
                }));
            }
            "file" => {
                let bytes = attachment.payload["content"]["file"]["content"].as_str().map(|text| text.len() as u64);
                events.push(Event::File(FileUse {
                    path: path("filename"),
                    access: Access::Mention,
                    line: record.line,
                    time: record.time,
                    bytes,
                }));
            }
            "edited_text_file" => events.push(Event::FileChanged { path: path("filename"), time: record.time }),
            "invoked_skills" => events.extend(attachment.list("skills").iter().filter_map(|skill| {
                Some(Event::Restored(Restored::Skill {
                    name: skill["name"].as_str()?.to_owned(),
                    text: skill["content"].as_str()?.into(),
                }))
            })),
            "hook_success" | "hook_additional_context" if attachment.text("hookName") == "SessionStart:resume" => {
                events.push(Event::Restart)
            }
            "hook_additional_context" => events.extend(agents_rules(record, attachment)),
            _ if !attachment.text("planFilePath").is_empty() => events.push(Event::PlanFile(path("planFilePath"))),
            _ => {}
        }
    }
}

fn rule(record: &Record, path: String, content: &Value) -> Rule {
    let text = content["content"].as_str().unwrap_or("");
    let globs = content["globs"].as_array().into_iter().flatten().filter_map(Value::as_str);
    Rule {
        path,
        text: text.to_owned(),
        bytes: content["rawContent"].as_str().unwrap_or(text).len() as u64,
        globs: globs.map(str::to_owned).collect(),
        is_users: matches!(content["type"].as_str(), Some("User" | "Managed")),
        importer: content["parent"].as_str().map(|parent| paths::resolve(parent, &record.cwd)),
        is_agents_file: false,
        line: record.line,
        time: record.time,
    }
}

/// Each AGENTS.md is followed by its imports.
fn agents_rules(record: &Record, attachment: &Attachment) -> Vec<Event> {
    let mut latest = None;
    let rules = attachment.agents_files().map(|(path, text)| {
        let path = paths::resolve(path, &record.cwd);
        let is_import = paths::file_name(&path) != "AGENTS.md";
        let importer = if is_import { latest.clone() } else { None };
        latest = importer.clone().or(Some(path.clone()));
        let blank = rule(record, path, &Value::Null);
        Rule { text: text.to_owned(), bytes: text.len() as u64, importer, is_agents_file: true, ..blank }
    });
    rules.map(|rule| Event::Rule(Arc::new(rule))).collect()
}

/// The size of the whole file behind a read or an edit.
fn file_bytes(call: &ToolCall, user: &User) -> Option<u64> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Details {
        original_file: Option<Box<RawValue>>,
        file: Option<Part>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Part {
        content: Box<RawValue>,
        num_lines: u32,
        total_lines: u32,
    }
    if let Some(content) = call.text("content") {
        return Some(content.len() as u64);
    }
    let details: Details = user.details()?;
    let scaled =
        |part: Part| part.content.get().len() as u64 * u64::from(part.total_lines) / u64::from(part.num_lines.max(1));
    details.original_file.map(|text| text.get().len() as u64).or(details.file.map(scaled))
}
