//! The conversation without its tools: what the user and the model said.

use jiff::Timestamp;

use crate::agents::claude::plan::AcceptedPlan;
use crate::model::text::is_among;
use crate::read::event::{Added, Addition, Body, Event, ReplyBlock, ToolOutcome, UserInput, Voice};

/// Commands whose arguments are for the client or for ctxplan, not for the work.
const CLIENT_COMMANDS: &str =
    "compact autocompact clear model effort rename resume export add-dir plugin mcp config btw ctxplan";

const RECENT_MESSAGES: usize = 2000;
/// Enough for a text of ctxplan's own.
const KEPT_PASTE_BYTES: usize = 20_000;

#[derive(Debug)]
pub(crate) struct Utterance {
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    pub(crate) speech: Speech,
}

#[derive(Debug)]
pub(crate) enum Speech {
    /// The user's words, which may be the arguments of a slash command.
    Typed {
        text: String,
        command: Option<String>,
        /// Those of its marked pastes that are short.
        pastes: Vec<String>,
    },
    /// A plan that the user accepted into a fresh context, by its title, and what they added.
    Plan {
        title: String,
        remark: String,
    },
    /// What the user typed while the model was working. It may be delivered again later.
    Queued(String),
    /// The user's answer to a multiple-choice question.
    Answer {
        question: String,
        answer: String,
    },
    /// The model's words, and whether it went on to use a tool.
    Reply {
        text: String,
        goes_on: bool,
    },
    /// The user stopped the model.
    Interruption,
    Summary(String),
    /// The messages after this line are abandoned.
    Rewind(usize),
}

pub(super) fn observe(messages: &mut Vec<Utterance>, event: &Event) {
    let message = |speech| Utterance { line: event.line, time: event.time, speech };
    if let Some(speech) = typed(event) {
        return messages.push(message(speech));
    }
    match &event.body {
        // Early clients go on in the same file.
        Body::Message(UserInput { voice: Voice::Command { name, .. }, .. }) if name == "clear" => {
            messages.push(message(Speech::Rewind(0)));
        }
        Body::Message(UserInput { voice: Voice::Interruption, .. }) => messages.push(message(Speech::Interruption)),
        Body::Message(UserInput { voice: Voice::CommandOutput, .. })
        | Body::Addition(Addition { content: Added::Local(Voice::CommandOutput), .. }) => {
            // The client ran that command itself, so it was no request.
            messages.pop_if(|last| matches!(&last.speech, Speech::Typed { text, .. } if text.is_empty()));
        }
        Body::Message(UserInput { voice: Voice::Summary, texts, .. }) => {
            forget_narration(messages);
            messages.push(message(Speech::Summary(texts.join("\n"))));
        }
        Body::Queued(text) => messages.push(message(Speech::Queued(for_the_work(text).to_owned()))),
        Body::Unqueued(taken) => {
            let is_taken = |speech: &Speech| matches!(speech, Speech::Queued(text) if taken.contains(text));
            let turn_start = messages.iter().rposition(|earlier| matches!(earlier.speech, Speech::Typed { .. }));
            messages.extract_if(turn_start.unwrap_or(0).., |earlier| is_taken(&earlier.speech)).for_each(drop);
        }
        Body::Rewind(line) => messages.push(message(Speech::Rewind(*line))),
        Body::Result(result) => {
            let ToolOutcome::Answered(answers) = &result.outcome else { return };
            let answers = answers.iter().cloned().map(|(question, answer)| Speech::Answer { question, answer });
            messages.extend(answers.map(message));
        }
        Body::Reply(reply) => {
            for block in &reply.blocks {
                match block {
                    ReplyBlock::Text(text) => {
                        messages.push(message(Speech::Reply { text: text.to_string(), goes_on: false }))
                    }
                    ReplyBlock::ToolUse(_) => go_on(messages),
                    ReplyBlock::Thinking(_) => {}
                }
            }
        }
        _ => {}
    }
}

fn typed(event: &Event) -> Option<Speech> {
    let bare_command = || match &event.body {
        Body::Message(UserInput { voice: Voice::Command { name, .. }, is_supplement: false, .. }) => {
            (!is_for_the_client(name)).then_some(("", Some(name.as_str())))
        }
        _ => None,
    };
    let (text, command) = request(event).or_else(bare_command)?;
    if let Some(plan) = AcceptedPlan::of(text) {
        return Some(Speech::Plan { title: plan.title.to_owned(), remark: plan.remark });
    }
    let pastes = if let Some(Voice::Typed { pastes, .. }) = event.voice() { pastes.as_slice() } else { &[] };
    let pastes = pastes.iter().filter(|paste| paste.len() <= KEPT_PASTE_BYTES).cloned().collect();
    Some(Speech::Typed { text: text.to_owned(), command: command.map(str::to_owned), pastes })
}

/// What the model says between two tool calls is most of a conversation, and matters only while it is recent.
fn forget_narration(messages: &mut Vec<Utterance>) {
    let old = ..messages.len().saturating_sub(RECENT_MESSAGES);
    messages.extract_if(old, |message| matches!(message.speech, Speech::Reply { goes_on: true, .. })).for_each(drop);
}

fn go_on(messages: &mut [Utterance]) {
    let mut latest = messages.iter_mut().rev().map(|message| &mut message.speech);
    if let Some(Speech::Reply { goes_on, .. }) = latest.find(|speech| !matches!(speech, Speech::Queued(_))) {
        *goes_on = true;
    }
}

/// The user's words about the work, with the slash command whose arguments they are.
pub(super) fn request<'a>(event: &'a Event) -> Option<(&'a str, Option<&'a str>)> {
    let (text, command) = match (&event.body, event.voice()) {
        (_, Some(Voice::Typed { words, .. })) => (for_the_work(words), None),
        (Body::Message(input), Some(Voice::Command { name, arguments })) if !input.is_supplement => {
            (if is_for_the_client(name) { "" } else { arguments.as_str() }, Some(name.as_str()))
        }
        (Body::Result(result), _) => match &result.outcome {
            ToolOutcome::Refused(reason) => (reason.as_str(), None),
            _ => return None,
        },
        _ => return None,
    };
    (!text.is_empty()).then_some((text, command))
}

fn is_for_the_client(command: &str) -> bool {
    is_among(command.rsplit(':').next().unwrap_or_default(), CLIENT_COMMANDS)
}

/// In raw input a slash command is not yet wrapped.
fn for_the_work(text: &str) -> &str {
    let (first, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let command = first.strip_prefix('/').filter(|name| !name.contains(['/', '.']));
    if command.is_some_and(|name| arguments.is_empty() || is_for_the_client(name)) { "" } else { text }
}
