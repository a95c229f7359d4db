//! Short cuts past the parts of a line that are large and seldom needed.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use regex::bytes::Regex;

use super::raw;
use super::tools::AGENT_TOOLS;
use crate::read::event::Reach;

const BLOCKS_KEY: &str = r#""content":["#;
const DETAILS_KEY: &str = r#","toolUseResult":"#;
/// On a shorter line the search costs what it saves.
const LONG_LINE_BYTES: usize = 1500;
/// The client writes a record's type after a few short keys.
const HEAD_BYTES: usize = 600;

static DETAILS: LazyLock<Finder> = LazyLock::new(|| Finder::new(DETAILS_KEY));
static AFTER_DETAILS: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","sourceToolAssistantUUID":"#));
static BLOCKS: LazyLock<Finder> = LazyLock::new(|| Finder::new(BLOCKS_KEY));
static REPLY: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""role":"assistant""#));
static AFTER_BLOCKS: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#"],"stop_reason":"#));
static TOOL_NAME: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""name":""#));
static RESULT_BLOCK: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""type":"tool_result""#));
static NEXT_MESSAGE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#"{"parentUuid""#));
static TYPED_OBJECT: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#"{"type":""#));
static USER_RECORD: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""type":"user""#));
static PROGRESS: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""type":"progress","data":"#));

/// What marks a line that a list of calls needs. The last is a second record on a damaged line.
const MARKS: &str = r#""usage"|compact_boundary|compacted_while_away|-title"|"summary"|"modelId"|autocompact<|"cost-state"|\{"parentUuid""#;
static LISTED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(MARKS).ok());
/// The types of record that are no message, and may follow a cut one on its line.
const OTHER_RECORDS: [&str; 5] = ["summary", "ai-title", "custom-title", "queue-", "pr-link"];
/// How the large records start that hold nothing of the conversation.
const COPIES: [&[u8]; 2] = [br#"{"type":"file-history-snapshot""#, br#"{"type":"api-request"#];
/// What marks a message or a mention of the user's, a listing, or the call of a tool or a hook.
const REQUEST_MARKS: &str = r#""user"|"tool_use"|skill_listing|agent_listing|deferred_tools_delta|mcp_|hook_success|agent_mention|agent-setting"#;
static REQUESTED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(REQUEST_MARKS).ok());

/// The uuid of a record that holds nothing of the conversation, though a later one may name it as its parent.
/// It is empty for one without any.
pub(super) fn mere_link(line: &[u8]) -> Option<&str> {
    let is_copy = COPIES.iter().any(|start| line.starts_with(start));
    if !(is_copy || is_progress(line)) || has_second_record(line) {
        return None;
    }
    const KEY: &[u8] = br#""uuid":""#;
    let Some(key) = (!is_copy).then(|| memmem::rfind(line, KEY)).flatten() else { return Some("") };
    str::from_utf8(line[key + KEY.len()..].split(|byte| *byte == b'"').next()?).ok()
}

/// Whether a cheap look at its bytes shows that the line holds nothing within this reach.
pub(super) fn is_needless(line: &[u8], reach: Reach, has_opened: bool) -> bool {
    let has = |needle: &str| memmem::find(line, needle.as_bytes()).is_some();
    match reach {
        // Only a second record on the line could matter.
        Reach::Calls if has_opened && is_result(line) => !has_second_record(line),
        Reach::Calls if has_opened => LISTED.as_ref().is_some_and(|marks| !marks.is_match_at(line, 1)),
        Reach::Requests => has("\"tool_result\"") || REQUESTED.as_ref().is_some_and(|marks| !marks.is_match(line)),
        Reach::Calls | Reach::Events | Reach::Everything => false,
    }
}

fn is_result(line: &[u8]) -> bool {
    let head = &line[..line.len().min(HEAD_BYTES)];
    USER_RECORD.find(head).is_some() && RESULT_BLOCK.find(head).is_some()
}

/// Two searches for one text each are faster than one for a choice of them.
fn has_second_record(line: &[u8]) -> bool {
    let rest = &line[1..];
    let is_record = |start: usize| {
        OTHER_RECORDS.iter().any(|kind| rest[start + TYPED_OBJECT.needle().len()..].starts_with(kind.as_bytes()))
    };
    NEXT_MESSAGE.find(rest).is_some() || TYPED_OBJECT.find_iter(rest).any(is_record)
}

/// Whether the line starts with a report of progress, which repeats a subagent's messages and their usage.
fn is_progress(line: &[u8]) -> bool {
    PROGRESS.find(&line[..line.len().min(HEAD_BYTES)]).is_some()
}

/// Parses a tool's result around `toolUseResult`, a second copy of it that makes up a third of a transcript.
///
/// Reads only a line that is laid out as the client writes it. Quotes are escaped inside strings, so a match is a key.
pub(super) fn tool_result<'a>(line: &'a str, rest: &'a mut String) -> Option<raw::RawLine<'a>> {
    let bytes = Some(line.as_bytes()).filter(|bytes| bytes.len() >= LONG_LINE_BYTES)?;
    USER_RECORD.find(&bytes[..HEAD_BYTES]).filter(|_| !is_progress(bytes))?;
    let start = DETAILS.find(bytes)? + DETAILS_KEY.len();
    let end = start + AFTER_DETAILS.find(&bytes[start..])?;
    // The end may be that of a second record, written after a cut one.
    if USER_RECORD.find(&bytes[start..end]).is_some() {
        return None;
    }
    rest.clear();
    rest.extend([&line[..start], "0", &line[end..]]);
    let mut record: raw::RawLine = serde_json::from_str(rest).ok()?;
    let is_whole = record.message.is_some() && record.uuid.is_some() && record.timestamp.is_some();
    record.tool_use_result.as_mut().filter(|details| is_whole && details.0 == "0")?.0 = &line[start..end];
    Some(record)
}

/// Parses a reply without its blocks, which are most of it, where this reach does not need them.
///
/// Reads only a line that is laid out as the client writes it.
pub(super) fn bare_reply<'a>(line: &str, reach: Reach, rest: &'a mut String) -> Option<raw::RawLine<'a>> {
    let bytes = Some(line.as_bytes()).filter(|bytes| bytes.len() >= LONG_LINE_BYTES && reach == Reach::Calls)?;
    let role = REPLY.find(&bytes[..HEAD_BYTES])?;
    let start = role + BLOCKS.find(&bytes[role..HEAD_BYTES])? + BLOCKS_KEY.len();
    let end = start + AFTER_BLOCKS.find_iter(&bytes[start..]).last()?;
    if has_second_record(bytes) || launches_agent(&line[start..end]) {
        return None;
    }
    rest.clear();
    rest.extend([&line[..start], &line[end..]]);
    let record: raw::RawLine = serde_json::from_str(rest).ok()?;
    record.message.as_ref()?.usage.is_some().then_some(record)
}

fn launches_agent(blocks: &str) -> bool {
    let name = |key: usize| blocks[key + TOOL_NAME.needle().len()..].split('"').next().unwrap_or_default();
    TOOL_NAME.find_iter(blocks.as_bytes()).any(|key| AGENT_TOOLS.contains(&name(key)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(details: &str) -> String {
        let head = r#"{"parentUuid":"a","type":"user","message":{"content":"done"},"uuid":"b","timestamp":"t""#;
        format!(r#"{head},"toolUseResult":{details},"sourceToolAssistantUUID":"a","version":"2.1.9"}}"#)
    }

    #[test]
    fn the_details_and_the_keys_after_them_are_kept() {
        let details = serde_json::json!({"text": r#","sourceToolAssistantUUID":"#.repeat(99)}).to_string();
        let (line, mut rest) = (line(&details), String::new());
        let record = tool_result(&line, &mut rest).unwrap();
        assert_eq!((record.tool_use_result.unwrap().0, raw::as_str(&record.version)), (&*details, "2.1.9"));
    }

    #[test]
    fn a_bare_reply_keeps_what_follows_its_blocks() {
        let blocks = serde_json::json!([{"input": {"list": [], "stop_reason": "x".repeat(2000)}}]);
        let message =
            format!(r#"{{"role":"assistant","content":{blocks},"stop_reason":null,"usage":{{"input_tokens":7}}}}"#);
        let (line, mut rest) = (format!(r#"{{"message":{message},"uuid":"a"}}"#), String::new());
        let message = bare_reply(&line, Reach::Calls, &mut rest).unwrap().message.unwrap();
        assert_eq!((message.content.0.len(), message.usage.unwrap().input_tokens.known()), (0, Some(7)));
    }

    #[test]
    fn a_record_after_a_cut_one_is_not_taken_for_its_end() {
        let whole = line(&format!("\"{}\"", "x".repeat(3000)));
        assert!(tool_result(&format!("{}{whole}", &whole[..2000]), &mut String::new()).is_none());
    }
}
