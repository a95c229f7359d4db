//! The two kinds of tool result that hold the user's own words.

use serde_json::Value;

use crate::read::transcript::{ToolCall, ToolResult, User};

const REFUSALS: [&str; 2] = ["The user doesn't want to", "Permission for this tool use was denied"];

/// The client's words when the user chooses to discuss a question.
const CLARIFICATION: &str = "The user wants to clarify";

/// Whether the user stopped this call, so that it never ran.
pub(super) fn is_refused(result: &ToolResult) -> bool {
    result.is_error && REFUSALS.iter().any(|opening| result.text.starts_with(opening))
}

/// What the user typed when refusing a tool call.
pub(super) fn reason_for_refusal<'a>(result: &'a ToolResult) -> Option<&'a str> {
    let (opening, said) = Some(&result.text).filter(|_| is_refused(result))?.split_once("the user said:")?;
    let said =
        ["\n\nNote: ", "<system-reminder>"].iter().fold(said, |said, end| said.split(end).next().unwrap_or(said));
    Some(said.trim()).filter(|said| !opening.trim().contains('\n') && !said.starts_with(CLARIFICATION))
}

/// Each question of an `AskUserQuestion` call with its answer.
pub(super) fn to_questions(user: &User, call: &ToolCall, text: &str) -> Vec<(String, String)> {
    let details: Value = user.details().unwrap_or_default();
    let asked = call.input().get("questions").and_then(Value::as_array).into_iter().flatten();
    let answer = |question: &str| {
        let chosen = details["answers"][question].as_str().or_else(|| in_text(text, question))?;
        let note =
            details["annotations"][question]["notes"].as_str().filter(|note| !note.is_empty() && *note != chosen);
        Some((question.to_owned(), note.map_or_else(|| chosen.to_owned(), |note| format!("{chosen}: {note}"))))
    };
    asked.filter_map(|entry| answer(entry["question"].as_str()?)).collect()
}

/// The answer in `"question"="answer", "next"="…". You can now continue`.
fn in_text<'a>(text: &'a str, question: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("\"{question}\"=\""))?;
    let own = rest.split_once("\"=\"").and_then(|(both, _)| both.rsplit_once(", \"")).map_or(rest, |(own, _)| own);
    let own = own.split_once(" selected preview:").map_or(own, |(own, _)| own);
    Some(own.rsplit_once('"')?.0)
}
