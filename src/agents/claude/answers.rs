//! The two kinds of tool result that hold the user's own words.

use serde_json::Value;

use super::tools::Details;
use crate::model::Category;
use crate::read::event::ToolCall;

const REFUSALS: [&str; 2] = ["The user doesn't want to", "Permission for this tool use was denied"];
/// What the client writes before the words that the user typed.
const REASONS: [&str; 2] =
    ["To tell you how to proceed, the user said:", "The user provided the following reason for the rejection:"];

/// The client's words when the user chooses to discuss a question.
const CLARIFICATION: &str = "The user wants to clarify";

/// What the user typed when refusing a tool call, which may be nothing. `None` for any other error.
///
/// A server writes its own errors, so it can imitate a refusal. There, only the client's mark proves one.
pub(super) fn refusal(error: &str, call: Option<&ToolCall>, is_marked: bool) -> Option<String> {
    let is_refusal = REFUSALS.iter().any(|opening| error.starts_with(opening));
    let is_trusted = is_marked || call.is_some_and(|call| call.category != Category::Mcp);
    is_refusal.then(|| reason(error).filter(|_| is_trusted).unwrap_or_default().to_owned())
}

fn reason(refusal: &str) -> Option<&str> {
    let (opening, said) = REASONS.iter().find_map(|lead| refusal.split_once(lead))?;
    let said =
        ["\n\nNote: ", "<system-reminder>"].iter().fold(said, |said, end| said.split(end).next().unwrap_or(said));
    Some(said.trim()).filter(|said| !opening.trim().contains('\n') && !said.starts_with(CLARIFICATION))
}

/// Each question of an `AskUserQuestion` call with its answer.
pub(super) fn to_questions(call: &ToolCall, text: &str, details: Details) -> Vec<(String, String)> {
    let details: Value = details.parse().unwrap_or_default();
    let asked = call.parameters.list("questions").iter();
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
