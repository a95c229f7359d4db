//! What a session knows that would be costly to rebuild.

use std::ops::Range;

use super::record;
use crate::model::Language;
use crate::model::text::{Carried, could_be_same, one_line};
use crate::prose::words::{WordTopic, is_negation, stems, words};
use crate::read::pins::{PinEntry, Pins};
use crate::timeline::work::Work;

/// Every text in it but the pins has its credentials masked. Each is on one line, apart from the record and the notes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Knowledge {
    /// That of the user's messages; English when they do not tell.
    pub(crate) language: Language,
    pub(super) record: Vec<record::RecordEntry>,
    /// Pins, then the likely constraints, oldest first. `unpin` counts them from 1.
    pub(crate) constraints: Vec<Quote>,
    /// The user's choices.
    pub(crate) answers: Vec<Quote>,
    /// The user's other sentences, oldest first.
    pub(crate) remarks: Vec<Remark>,
    /// The model's, each with its reason.
    pub(super) decisions: Vec<Quote>,
    /// The model's latest answer to a checkpoint request.
    pub(super) notes: Option<Quote>,
    /// The gist of what the model said since the last request.
    pub(super) last_reply: Option<Quote>,
    pub(super) work: Work,
}

/// Someone's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Quote {
    pub(crate) text: String,
    /// The earlier session that holds them, if not this one.
    pub(crate) session: Option<String>,
    /// For a pin, the line that the transcript had reached.
    pub(crate) line: usize,
    /// Where this session last has them; 0 when only an earlier one does.
    pub(crate) last_line: usize,
    /// What they answer, where they say little alone.
    pub(crate) question: Option<String>,
    pub(crate) is_pinned: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Remark {
    pub(crate) quote: Quote,
    pub(crate) is_question: bool,
}

/// Apart from case and the final stop.
pub(super) fn are_same_words(one: &str, other: &str) -> bool {
    let stops = ['.', '!', '。', ' '];
    one.trim_end_matches(stops).eq_ignore_ascii_case(other.trim_end_matches(stops))
}

impl Quote {
    pub(super) fn new(text: &str, line: usize) -> Self {
        Self { text: text.to_owned(), session: None, line, last_line: line, question: None, is_pinned: false }
    }

    /// An earlier release may have masked more or less in what it stored.
    pub(super) fn is_stored_as(&self, entry: &PinEntry) -> bool {
        are_same_words(&self.text, &entry.text) || could_be_same(&self.text, &entry.text)
    }
}

impl Knowledge {
    /// Adds a session's pins, and removes what was unpinned and not said again since.
    pub(crate) fn apply(&mut self, pins: &Pins) {
        for dropped in &pins.dropped {
            let stays = |quote: &Quote| !(quote.is_stored_as(dropped) && quote.last_line <= dropped.line);
            self.constraints.retain(stays);
            self.answers.retain(stays);
            self.remarks.retain(|remark| stays(&remark.quote));
            self.record.iter_mut().for_each(|entry| entry.strike(dropped));
        }
        self.record.retain(|entry| !entry.is_empty());
        let is_new = |quote: &Quote| pins.pins.iter().all(|pin| !quote.is_stored_as(pin));
        self.constraints.retain(is_new);
        self.remarks.retain(|remark| is_new(&remark.quote));
        let pinned = |pin: &PinEntry| Quote {
            is_pinned: true,
            ..Quote::new(&one_line(&Carried::unmasked(&pin.text)), pin.line)
        };
        self.constraints.splice(..0, pins.pins.iter().map(pinned));
    }

    /// Leaves out the messages on these lines, which stay in the window.
    pub(crate) fn without(&self, kept: &Range<usize>) -> Self {
        let mut rest = self.clone();
        rest.record.retain(|entry| entry.session.is_some() || !kept.contains(&entry.line));
        rest
    }
}

/// Keeps the constraints that a summary does not mention, even in other words of the same stems.
pub(super) fn missing_from(summary: &str, mut constraints: Vec<Quote>) -> Vec<Quote> {
    if constraints.is_empty() {
        return constraints;
    }
    let summary_words = words(&Carried::new(summary));
    let (summary_stems, denies) = (stems(&summary_words), summary_words.iter().any(is_negation));
    let is_mentioned = |constraint: &Quote| {
        let own = words(&constraint.text);
        let topic = WordTopic::of(&own);
        let is_close = topic.len() > 0 && 5 * topic.most_within(&summary_stems) >= 3 * topic.len();
        summary.contains(&constraint.text) || (is_close && (denies || !own.iter().any(is_negation)))
    };
    constraints.retain(|constraint| !is_mentioned(constraint));
    constraints
}
