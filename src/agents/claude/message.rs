//! Who speaks in a line of the user's role.

use std::borrow::Cow;

use serde_json::Value;

use super::raw;
use crate::model::Tokens;
use crate::model::text::is_among;
use crate::read::event::{PASTE_NOTE, TaskReport, Voice};

/// How the client opens the lines that it writes in the user's role.
const CLIENT_OPENINGS: [&str; 6] = [
    INTERRUPTION,
    TEAMMATE,
    "Caveat: The messages below",
    "Operation stopped by hook",
    "Stop hook feedback:",
    "This session is being continued from",
];
const INTERRUPTION: &str = "[Request interrupted";
const TEAMMATE: &str = "Another Claude session sent a message";
/// The whole text that the client puts after the result of a search for tools.
const TOOL_LOADED: &str = "Tool loaded.";
/// No typed word follows these. What seems to is the client's advice, or output that held the closing tag.
const WHOLE_TEXT_TAGS: &str =
    "task-notification teammate-message bash-input bash-stdout bash-stderr local-command-stdout local-command-stderr";
const PASTE_TAG: &str = "pasted_content";
/// What the client may write between an invocation and the skill's body.
const SKILL_NOTES: [&str; 4] = ["(Re-invocation of /", "<local-command-", "<system-reminder>", "Caveat: "];

/// `false` when a record's `origin` says that it comes from a task or a teammate.
pub(super) fn may_be_human(origin: Option<&Value>) -> bool {
    origin.and_then(|origin| origin["kind"].as_str()).is_none_or(|kind| kind == "human")
}

pub(super) fn voice(texts: &[Cow<str>], may_be_typed: bool) -> Voice {
    let Some(first) = texts.first() else { return Voice::Picture };
    let typed = || may_be_typed.then(|| typed(texts)).flatten();
    texts.iter().find_map(|text| command(text)).or_else(typed).unwrap_or_else(|| note(first))
}

pub(super) fn typed(texts: &[Cow<str>]) -> Option<Voice> {
    let parts = texts.iter().map(|text| own_words(text)).filter(|words| !words.is_empty());
    let words = raw::join(parts.map(Cow::Borrowed));
    (!words.is_empty()).then(|| without_pastes(&words))
}

/// A message that is nothing but a paste is the request itself.
fn without_pastes(message: &str) -> Voice {
    let (mut own, mut pastes, mut rest) = (Vec::new(), Vec::new(), message);
    while let Some((before, paste, after)) = first_paste(rest) {
        own.push(before.trim());
        pastes.push(paste.trim().to_owned());
        rest = after;
    }
    own.push(rest.trim());
    if own.iter().all(|words| words.is_empty()) {
        return Voice::Typed { words: pastes.join("\n\n"), pastes: Vec::new() };
    }
    Voice::Typed { words: own.join(&format!("\n\n{PASTE_NOTE}\n\n")).trim().to_owned(), pastes }
}

/// What stands before, in and after the first paste. Its closing tag repeats the id, so pasted tags do no harm.
fn first_paste(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(&format!("<{PASTE_TAG}"))?;
    let (id, rest) = rest.split_once('>')?;
    let closed_by = |tag: String| rest.split_once(&tag);
    let (paste, after) = closed_by(format!("</{PASTE_TAG}{id}>")).or_else(|| closed_by(format!("</{PASTE_TAG}>")))?;
    Some((before, paste, after))
}

/// What is left of a text after the client's leading `<some-tag>…</some-tag>` elements and fixed notes.
fn own_words(text: &str) -> &str {
    let mut rest = text.trim();
    while let Some(tag) = client_tag(rest) {
        rest = rest.split_once(&format!("</{tag}>")).map_or("", |(_, after)| after.trim_start());
        if is_among(tag, WHOLE_TEXT_TAGS) {
            return "";
        }
    }
    let is_note = rest == TOOL_LOADED || CLIENT_OPENINGS.iter().any(|opening| rest.starts_with(opening));
    if is_note { "" } else { rest }
}

/// The tags of the client and of launchers. Markup that people type, such as `<div>`, has no hyphen or such prefix.
fn client_tag(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('<')?;
    let end = inside.find(|character: char| !character.is_ascii_lowercase() && !"-_".contains(character))?;
    let (tag, after) = inside.split_at(end);
    let is_client = tag.contains('-') || tag.starts_with("ide_") || tag.starts_with("system_instruction");
    (is_client && after.starts_with(['>', ' '])).then_some(tag)
}

/// The MCP server that pushed this message into the session.
pub(crate) fn channel_of(text: &str) -> Option<&str> {
    Some(text.strip_prefix("<channel source=\"")?.split_once('"')?.0)
}

fn element<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>"))?.0.trim())
}

fn command(text: &str) -> Option<Voice> {
    if !text.trim_start().starts_with("<command-") {
        return None;
    }
    let name = element(text, "command-name")?.trim_start_matches('/').to_owned();
    Some(Voice::Command { name, arguments: element(text, "command-args").unwrap_or("").to_owned() })
}

fn note(text: &str) -> Voice {
    match client_tag(text.trim_start()).unwrap_or("") {
        "task-notification" => Voice::Task(task_report(text)),
        "teammate-message" => Voice::Teammate,
        "bash-input" => Voice::OwnShell(element(text, "bash-input").map(str::to_owned)),
        "bash-stdout" | "bash-stderr" => Voice::OwnShell(None),
        "local-command-stdout" | "local-command-stderr" => Voice::CommandOutput,
        _ if text.starts_with(TEAMMATE) => Voice::Teammate,
        _ if text.starts_with(INTERRUPTION) => Voice::Interruption,
        _ => Voice::Client,
    }
}

fn task_report(text: &str) -> TaskReport {
    let tokens = element(text, "subagent_tokens").or(element(text, "total_tokens"));
    TaskReport {
        task_id: element(text, "task-id").map(str::to_owned),
        tool_id: element(text, "tool-use-id").map(str::to_owned),
        tokens: tokens.and_then(|tokens| tokens.parse::<u32>().ok()).map(|tokens| Tokens(tokens.into())),
        has_result: text.contains("<result>"),
    }
}

/// The skills that were invoked, and whose bodies the client is about to write.
#[derive(Default)]
pub(super) struct AwaitedSkills(Vec<Invocation>);

struct Invocation {
    /// Empty for a slash command.
    tool_id: String,
    name: String,
}

impl AwaitedSkills {
    pub(super) fn expect(&mut self, tool_id: &str, name: &str) {
        self.0.push(Invocation { tool_id: tool_id.to_owned(), name: name.to_owned() });
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// The skill whose body these texts of the client's are, if they are one.
    pub(super) fn body(&mut self, texts: &[Cow<str>], tool_id: &str) -> Option<Voice> {
        let by_id = self.0.iter().position(|awaited| awaited.tool_id == tool_id);
        let oldest = (!self.0.is_empty() && tool_id.is_empty()).then_some(0);
        let index = by_id.or(oldest)?;
        let whole = texts.join("\n\n");
        if whole.is_empty() || SKILL_NOTES.iter().any(|start| whole.starts_with(start)) {
            return None;
        }
        // A skill that is in the window already, or that a compaction brought back, gets a line in its place.
        let is_pointer = whole.starts_with("Skill /") && !whole.contains('\n');
        let text = if whole.starts_with("(Reload of /") {
            whole.split_once("\n\n").map(|(_, body)| body.into())
        } else {
            (!is_pointer).then(|| whole.into())
        };
        Some(Voice::Skill { name: self.0.remove(index).name, text, is_by_tool: !tool_id.is_empty() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrappers_are_not_the_users_words() {
        assert_eq!(own_words("<ide_selection>x</ide_selection>\nkeep v1"), "keep v1");
        assert_eq!(own_words("<teammate-message id=\"a\">never test</teammate-message>"), "");
        assert_eq!(own_words("<div> is misaligned"), "<div> is misaligned");
    }
}
