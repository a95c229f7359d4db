//! What is carried across a compaction: the user's words and the state of the work, as texts.
//!
//! The words are carried as a record, unjudged. Cues only rank what to keep when room is short, and find the likely
//! constraints that reports list.

mod authored;
mod cues;
mod hand_over;
mod knowledge;
mod listener;
pub(crate) mod losses;
mod machine;
mod pastes;
mod pieces;
mod record;
mod replies;
mod saying;
pub(crate) mod texts;

use crate::agents::locate;
use crate::timeline::messages::Speech;
use crate::timeline::{Conversation, Talk};
pub(crate) use knowledge::{Knowledge, Quote};
use listener::Listener;

/// Around a checkpoint or an opener, so that pasting one does not make it the user's words.
const OPENING_MARK: &str = "[ctxplan]";
const CLOSING_MARK: &str = "[/ctxplan]";
/// Around the model's answer to a checkpoint request.
const NOTES_START: &str = "<checkpoint>";
const NOTES_END: &str = "</checkpoint>";

/// What the session knows at its end, with the words of the sessions that it goes on from, and without its pins.
pub(crate) fn knowledge(forebears: &[Conversation], talk: &Talk) -> Knowledge {
    let mut listener = Listener::default();
    for forebear in forebears {
        forebear.talk.messages.iter().for_each(|message| listener.hear(message));
        listener.leave(locate::short_id(&forebear.id));
    }
    talk.messages.iter().for_each(|message| listener.hear(message));
    Knowledge { work: talk.work.clone(), ..listener.knowledge() }
}

/// The line of each summary, with the likely constraints that it does not mention.
pub(crate) fn left_out(talk: &Talk) -> impl Iterator<Item = (usize, Vec<Quote>)> {
    let mut listener = Listener::default();
    let last_summary = talk.messages.iter().rposition(|message| matches!(message.speech, Speech::Summary(_)));
    talk.messages[..last_summary.map_or(0, |index| index + 1)].iter().filter_map(move |message| {
        listener.hear(message);
        let Speech::Summary(summary) = &message.speech else { return None };
        Some((message.line, knowledge::missing_from(summary, listener.constraints())))
    })
}
