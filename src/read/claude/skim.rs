//! Short cuts past the parts of a line that are large and seldom needed.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use regex::bytes::Regex;

use super::raw;
use crate::read::event::Reach;

const DETAILS_KEY: &str = r#","toolUseResult":"#;
/// On a shorter line the search costs what it saves.
const LONG_LINE_BYTES: usize = 1500;
/// The client writes a record's type after a few short keys.
const HEAD_BYTES: usize = 600;

static DETAILS: LazyLock<Finder> = LazyLock::new(|| Finder::new(DETAILS_KEY));
static AFTER_DETAILS: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","sourceToolAssistantUUID":"#));
static USER_RECORD: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""type":"user""#));
static PROGRESS: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""type":"progress","data":"#));

/// What marks a line that a list of calls needs, besides a call. The last is a second record on a damaged line.
const MARKS: &str = r#"compact_boundary|compacted_while_away|summarizeMetadata|-title"|"summary"|"modelId"|autocompact<|\{"parentUuid""#;
static LISTED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!(r#""usage"|{MARKS}"#)).ok());
static LISTED_AFTER_PROGRESS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(MARKS).ok());
/// What marks a message of the user's, a listing, or the use of a skill or a server.
const REQUESTS: [&str; 7] =
    ["\"user\"", "\"Skill\"", "\"SlashCommand\"", "SKILL.md", "skill_listing", "mcp_", "McpResource"];

/// Whether a cheap look at its bytes shows that the line holds nothing within this reach.
pub(super) fn is_needless(line: &[u8], reach: Reach, has_opened: bool) -> bool {
    let has = |needle: &str| memmem::find(line, needle.as_bytes()).is_some();
    match reach {
        Reach::Calls if has_opened => {
            let marks = if is_progress(line) { &*LISTED_AFTER_PROGRESS } else { &*LISTED };
            marks.as_ref().is_some_and(|marks| !marks.is_match_at(line, 1))
        }
        Reach::Requests => has("\"tool_result\"") || !REQUESTS.into_iter().any(has),
        Reach::Calls | Reach::Everything => false,
    }
}

/// Whether the line starts with a report of progress, which repeats a subagent's messages and their usage.
fn is_progress(line: &[u8]) -> bool {
    PROGRESS.find(&line[..line.len().min(HEAD_BYTES)]).is_some()
}

/// Parses a tool's result around `toolUseResult`, a second copy of it that makes up a third of a transcript.
///
/// `None` unless the line is laid out as the client writes it. Quotes are escaped inside strings, so a match is a key.
pub(super) fn tool_result<'a>(line: &'a str, rest: &'a mut String) -> Option<raw::Line<'a>> {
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
    let mut record: raw::Line = serde_json::from_str(rest).ok()?;
    let is_whole = record.message.is_some() && record.uuid.is_some() && record.timestamp.is_some();
    record.tool_use_result.as_mut().filter(|details| is_whole && details.0 == "0")?.0 = &line[start..end];
    Some(record)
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
    fn a_record_after_a_cut_one_is_not_taken_for_its_end() {
        let whole = line(&format!("\"{}\"", "x".repeat(3000)));
        assert!(tool_result(&format!("{}{whole}", &whole[..2000]), &mut String::new()).is_none());
    }
}
