//! The texts of a transcript that are searched, and the excerpts that are made of them.

use std::ops::Range;

use crate::model::text::{Carried, Name, Words, one_line};
use crate::model::{Figure, shell};
use crate::read::event::{Body, Event, ReplyBlock, ToolCall, Voice};
use crate::report::recall::{Excerpt, Speaker};
use crate::timeline::labels;

const BYTES_AFTER: usize = 240;

pub(super) fn excerpt(
    session: &Name,
    event: &Event,
    source: Speaker,
    call: Option<&ToolCall>,
    text: Carried,
) -> Excerpt {
    let label = call.map(|call| labels::describe(call, event.cwd).label);
    let (session, time) = (session.clone(), event.time.map(Figure::of));
    Excerpt { session, line: event.line, time, source, label, text, in_window: None, whereabouts: None }
}

/// Each text that an event holds, with who wrote it and for which tool call.
pub(super) fn for_each_text(event: &Event, mut take: impl FnMut(Speaker, Option<&ToolCall>, &str)) {
    match (&event.body, event.voice()) {
        (_, Some(Voice::Typed { words, pastes })) => {
            [words].into_iter().chain(pastes).for_each(|text| take(Speaker::User, None, text));
        }
        (_, Some(Voice::Command { arguments, .. })) => take(Speaker::User, None, arguments),
        (Body::Message(input), _) if input.is_supplement => {}
        (_, Some(voice)) => {
            let source = if matches!(voice, Voice::Summary) { Speaker::Summary } else { Speaker::ToolResult };
            event.texts().into_iter().for_each(|text| take(source, None, text));
        }
        (Body::Queued(text), _) => take(Speaker::User, None, text),
        (Body::Result(result), _) if !result.call.as_deref().is_some_and(is_recall) => {
            take(Speaker::ToolResult, result.call.as_deref(), &result.text);
        }
        (Body::Reply(reply), _) => {
            for block in &reply.blocks {
                match block {
                    ReplyBlock::Text(text) | ReplyBlock::Thinking(text) => take(Speaker::Assistant, None, text),
                    ReplyBlock::ToolUse(call) if is_recall(call) => {}
                    ReplyBlock::ToolUse(call) => {
                        take(Speaker::ToolInput, Some(call), &call.parameters.texts().join("\n"))
                    }
                }
            }
        }
        _ => {}
    }
}

/// An earlier search would find itself.
fn is_recall(call: &ToolCall) -> bool {
    call.command().is_some_and(|command| shell::runs(command, "ctxplan", "recall"))
}

/// The passage with its surroundings on one line, from the start of a line or sentence where one is near.
pub(super) fn around(text: &str, passage: &Range<usize>, bytes_before: usize, source: Speaker) -> Carried {
    let near = text.floor_char_boundary(passage.start.saturating_sub(bytes_before));
    let far = text.ceil_char_boundary(passage.end + BYTES_AFTER);
    let lead = &text[near..passage.start];
    let opening = ["\n", ". ", "。"].iter().filter_map(|end| Some(lead.find(end)? + end.len())).min();
    let (cut_before, first) = match opening {
        _ if near == 0 => ("", 0),
        Some(offset) => ("", near + offset),
        None => ("…", near + lead.find(' ').map_or(0, |space| space + 1)),
    };
    let is_cut = far < text.len();
    let last = text[..far].rfind([' ', '\n']).filter(|&space| is_cut && space > passage.end).unwrap_or(far);
    let shown = one_line(&part_of(text, first..last, source));
    Carried::new(format!("{cut_before}{shown}{}", if is_cut { "…" } else { "" }))
}

/// The user's own words keep their ids, as they do in the record.
pub(super) fn part_of(text: &str, part: Range<usize>, source: Speaker) -> Carried {
    if source == Speaker::User { Carried::part_of(text, part) } else { Carried::new(Words::part_of(text, part)) }
}
