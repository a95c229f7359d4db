//! What is carried across a compaction: the user's words and the state of the work, as texts.
//!
//! Only what the user typed counts as their words.

mod cues;
mod knowledge;
mod language;
pub(crate) mod losses;
mod machine;
mod prose;
mod replies;
mod said;
mod saying;
mod sentences;
pub(crate) mod texts;
mod words;

use crate::timeline::Timeline;
use crate::timeline::messages::{Message, Speech};
pub(crate) use knowledge::{Knowledge, Quote, Remark};
use replies::Replies;
use said::Said;

/// Around a checkpoint or an opener, so that pasting one does not make it the user's words.
pub(crate) const OPENING_MARK: &str = "[ctxplan]";
pub(crate) const CLOSING_MARK: &str = "[/ctxplan]";
/// Around the model's answer to a checkpoint request.
pub(crate) const NOTES_START: &str = "<checkpoint>";
pub(crate) const NOTES_END: &str = "</checkpoint>";

/// What the session knows at its end, without its pins.
pub(crate) fn knowledge(timeline: &Timeline) -> Knowledge {
    let mut listener = Listener::default();
    timeline.messages.iter().for_each(|message| listener.hear(message));
    Knowledge { work: timeline.work.clone(), ..listener.knowledge() }
}

/// The line of each summary, with the constraints that it does not mention.
pub(crate) fn left_out(timeline: &Timeline) -> impl Iterator<Item = (usize, Vec<Quote>)> {
    let mut listener = Listener::default();
    let last_summary = timeline.messages.iter().rposition(|message| matches!(message.speech, Speech::Summary(_)));
    timeline.messages[..last_summary.map_or(0, |index| index + 1)].iter().filter_map(move |message| {
        listener.hear(message);
        let Speech::Summary(summary) = &message.speech else { return None };
        Some((message.line, listener.knowledge().constraints_missing_from(summary).into_iter().cloned().collect()))
    })
}

#[derive(Default)]
struct Listener {
    said: Said,
    replies: Replies,
}

impl Listener {
    fn hear(&mut self, &Message { line, ref speech, .. }: &Message) {
        match speech {
            Speech::Typed { text, command } => {
                self.said.hear(text, line, &self.replies, false);
                self.replies.move_on();
                command.iter().for_each(|name| self.said.name_command(name, line));
            }
            Speech::Queued(text) => self.said.hear(text, line, &self.replies, true),
            Speech::Answer { question, answer } => self.said.hear_answer(question, answer, line),
            Speech::Reply { text, goes_on } => {
                self.replies.hear(text, line);
                if *goes_on {
                    self.replies.move_on();
                }
            }
            Speech::Rewind(target) => {
                self.said.rewind(*target);
                self.replies.rewind(*target);
            }
            Speech::Summary(_) => {}
        }
    }

    fn knowledge(&self) -> Knowledge {
        let mut knowledge = Knowledge::default();
        self.said.tell(&mut knowledge);
        self.replies.tell(&mut knowledge);
        knowledge
    }
}
