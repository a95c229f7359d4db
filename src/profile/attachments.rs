//! What the client's attachments add to the window.
//!
//! Newer clients record the text as sent. For older ones it is the payload's text plus a wrapper, whose
//! size was measured against recorded usage in public sessions.

use std::borrow::Cow;

use serde_json::Value;

use super::meter::Meter;
use super::tools::{file_label, opening_words};
use super::window::{Item, Subject};
use crate::facts::compaction::CompactionFacts;
use crate::model::text::{FilePath, Name};
use crate::model::{Basis, Category, Message, paths};
use crate::read::transcript::{Attachment, User};

/// Kinds that belong to the startup load, and that the client sends again after a compaction.
const STARTUP_KINDS: [&str; 11] = [
    "instructions",
    "skill_listing",
    "agent_listing_delta",
    "deferred_tools_delta",
    "mcp_instructions_delta",
    "environment",
    "model",
    "date",
    "session_context",
    "remote_session_change",
    "output_style_instructions",
];

/// Where in the session an attachment stands.
pub(super) struct Place<'a> {
    pub(super) line: usize,
    pub(super) project: &'a str,
    pub(super) facts: &'a CompactionFacts,
    /// No call has been made since the start or the last compaction.
    pub(super) is_opening: bool,
    /// This client records what it sends, so an attachment without that was not sent.
    pub(super) records_rendering: bool,
}

pub(super) fn items(attachment: &Attachment, place: &Place, meter: &mut Meter) -> Vec<Item> {
    let (tokens, basis) = match &attachment.rendered {
        Some(text) => (meter.reminder(text, attachment.is_system), Basis::Counted),
        None if place.records_rendering => return Vec::new(),
        None => match unrendered(attachment, meter) {
            Some(size) => size,
            None => return Vec::new(),
        },
    };
    let mut whole = Item { tokens, basis, ..classify(attachment, place) };
    let mut parts = parts(attachment, &whole, place, meter);
    whole.tokens = whole.tokens.saturating_sub(parts.iter().map(|part| part.tokens).sum());
    parts.push(whole);
    parts
}

fn classify(attachment: &Attachment, place: &Place) -> Item {
    let kind = attachment.kind();
    let item = |category, label: Message| Item::new(category, label, 0, place.line);
    let about_file = |category, action: &'static str, key| {
        let path = paths::resolve(attachment.text(key), place.project);
        item(category, file_label(action, &path, place.project)).about(Subject::File(path))
    };
    let opening_or_reminder = if place.is_opening { Category::Startup } else { Category::Reminders };
    match kind {
        "nested_memory" => about_file(Category::Rules, "rule", "path"),
        "file" => about_file(Category::FileReads, "attached", "filename"),
        "edited_text_file" => about_file(Category::Reminders, "changes to", "filename"),
        "plan_file_reference" => about_file(Category::FileReads, "plan", "planFilePath"),
        "invoked_skills" => item(Category::Skills, "notes on invoked skills".into()),
        "queued_command" => match User::own_words(&attachment.joined("prompt")) {
            "" => notification(&attachment.joined("prompt"), place.line),
            words => item(Category::Prompts, opening_words(words).into()),
        },
        "hook_success" | "hook_additional_context" => {
            let name = attachment.text("hookName");
            let category =
                if attachment.text("hookEvent") == "SessionStart" { opening_or_reminder } else { Category::Reminders };
            Item {
                is_resent: name == "SessionStart:compact",
                ..item(category, message!("hook {}", Name::new(name))).about(Subject::Hook)
            }
        }
        _ => {
            let is_startup = STARTUP_KINDS.contains(&kind);
            let is_resent = is_startup && (kind != "skill_listing" || place.facts.resends_skill_listing);
            let label = if kind == "instructions" {
                "wrapper of the instruction files".into()
            } else {
                Name::new(Name::new(kind).trim_end_matches("_delta").replace('_', " ")).into()
            };
            Item { is_resent, ..item(if is_startup { opening_or_reminder } else { Category::Reminders }, label) }
        }
    }
}

/// A line in the user's role that the client wrote: a background task's report, a command's output.
pub(super) fn notification(text: &str, line: usize) -> Item {
    let tag = text.trim_start().strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next()).unwrap_or("");
    let (category, label) = match tag {
        "task-notification" if text.contains("<result>") => (Category::Subagents, "report of a background agent"),
        "task-notification" => (Category::Reminders, "background task notice"),
        "teammate-message" => (Category::Subagents, "teammate message"),
        "bash-input" | "bash-stdout" | "bash-stderr" => (Category::Shell, "your own shell command"),
        "command-name" | "command-message" => (Category::Prompts, "slash command"),
        "local-command-stdout" | "local-command-stderr" => (Category::Reminders, "output of a slash command"),
        _ => (Category::Reminders, "note from the client"),
    };
    Item::new(category, label, 0, line)
}

/// The files or skills inside an attachment that holds several.
fn parts(attachment: &Attachment, whole: &Item, place: &Place, meter: &mut Meter) -> Vec<Item> {
    let text = |value: &Value, key: &str| value[key].as_str().unwrap_or("").to_owned();
    let mut part = |value: &Value, label: Message, subject| Item {
        label,
        subject,
        tokens: meter.text(value["content"].as_str().unwrap_or("")),
        ..whole.clone()
    };
    match attachment.kind() {
        "instructions" => attachment
            .list("files")
            .iter()
            .map(|file| {
                let path = text(file, "path");
                part(file, FilePath::new(paths::short(&path, place.project, "")).into(), Subject::File(path))
            })
            .collect(),
        "invoked_skills" => attachment
            .list("skills")
            .iter()
            .map(|skill| part(skill, message!("skill {}", Name::new(text(skill, "name"))), Subject::None))
            .collect(),
        _ => attachment
            .agents_files()
            .map(|(path, text)| {
                let label = file_label("rule", path, place.project);
                Item::new(Category::Rules, label, meter.text(text), place.line).about(Subject::File(path.to_owned()))
            })
            .collect(),
    }
}

/// The size of an attachment whose sent text is not recorded; `None` when it is not sent.
fn unrendered(attachment: &Attachment, meter: &mut Meter) -> Option<(u64, Basis)> {
    let payload = &attachment.payload;
    let joined = |key| attachment.joined(key);
    let with_path = |key, text: &str| Cow::Owned(format!("{}\n{text}", attachment.text(key)));
    let file_text = || numbered(payload["content"]["file"]["content"].as_str().unwrap_or(""));
    let (text, wrapper) = match attachment.kind() {
        "hook_success" if !matches!(attachment.text("hookEvent"), "SessionStart" | "UserPromptSubmit") => return None,
        "hook_success" | "hook_additional_context" => (Some(joined("content")).filter(|text| !text.is_empty())?, 17),
        "skill_listing" => (joined("content"), 30),
        "nested_memory" => (with_path("path", payload["content"]["content"].as_str().unwrap_or("")), 18),
        "edited_text_file" => (with_path("filename", attachment.text("snippet")), 75),
        "file" => (with_path("filename", &file_text()), 55),
        "directory" | "selected_lines_in_ide" => (joined("content"), 80),
        "compact_file_reference" | "opened_file_in_ide" => (joined("filename"), 55),
        "plan_file_reference" => (joined("planContent"), 70),
        "queued_command" => (joined("prompt"), 75),
        "deferred_tools_delta" => (joined("addedLines"), 70),
        "agent_listing_delta" => (joined("addedLines"), 40),
        "mcp_instructions_delta" => (joined("addedBlocks"), 40),
        "total_tokens_reminder" => (joined("text"), 12),
        "invoked_skills" => (strings(attachment.list("skills"), "content"), 120),
        "task_reminder" | "todo_reminder" => {
            let tasks = attachment.list("content");
            (strings(tasks, "subject"), meter.framing().task_reminder + 8 * tasks.len() as u64)
        }
        "diagnostics" => {
            let found: Vec<Value> = attachment
                .list("files")
                .iter()
                .filter_map(|file| file["diagnostics"].as_array())
                .flatten()
                .cloned()
                .collect();
            (Cow::Owned(strings(&found, "message").into_owned()), 45 + 22 * found.len() as u64)
        }
        "plan_mode" if attachment.text("reminderType") == "full" => (Cow::Borrowed(""), 1280),
        "plan_mode_reentry" => (Cow::Borrowed(""), 280),
        "plan_mode" | "auto_mode" | "ultra_effort_enter" => (Cow::Borrowed(""), 110),
        "plan_mode_exit" => (Cow::Borrowed(""), 76),
        "output_style" | "date_change" => (Cow::Borrowed(""), 30),
        _ => return None,
    };
    let counted = meter.text(&text);
    Some((counted + wrapper, if counted > wrapper { Basis::Counted } else { Basis::Estimated }))
}

fn strings<'a>(values: &[Value], key: &str) -> Cow<'a, str> {
    values.iter().filter_map(|value| value[key].as_str()).collect::<Vec<_>>().join("\n").into()
}

/// A file as the Read tool shows it.
fn numbered(text: &str) -> String {
    text.split('\n').zip(1..).map(|(line, number)| format!("{number}\t{line}\n")).collect()
}
