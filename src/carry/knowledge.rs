//! What a session knows that would be costly to rebuild.

use super::words::{Topic, is_negation, stems, words};
use crate::model::Language;
use crate::model::text::{Words, could_be_same, one_line};
use crate::read::pins::{Entry, Pins};
use crate::timeline::work::Work;

/// Above the weight of anything that was found.
const PINNED: i32 = 100;
/// Below the weight of any sentence: an answer such as "You decide".
pub(super) const UNDECIDED: i32 = -100;

/// Every text in it is on one line, apart from `notes`, and has its secrets masked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Knowledge {
    /// That of the user's messages; English when they do not tell.
    pub(crate) language: Language,
    /// Pins, then the standing instructions that were found, oldest first. `unpin` counts them from 1.
    pub(crate) constraints: Vec<Quote>,
    /// The user's choices and answers.
    pub(crate) answers: Vec<Quote>,
    /// The user's other sentences, oldest first.
    pub(crate) remarks: Vec<Remark>,
    pub(crate) first_request: Option<Quote>,
    pub(crate) last_request: Option<Quote>,
    /// The model's, each with its reason.
    pub(crate) decisions: Vec<Quote>,
    /// The model's latest answer to a checkpoint request.
    pub(crate) notes: Option<Quote>,
    /// The gist of what the model said since the last request.
    pub(crate) last_reply: Option<Quote>,
    pub(crate) work: Work,
}

/// Someone's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Quote {
    pub(crate) text: String,
    /// For a pin, the line that the transcript had reached.
    pub(crate) line: usize,
    /// Where they were last repeated; otherwise `line`.
    pub(crate) last_line: usize,
    /// What they answer, where they say little alone.
    pub(crate) question: Option<String>,
    /// How much they sound like a standing instruction; 0 is neutral.
    pub(crate) weight: i32,
}

#[derive(Clone, Debug)]
pub(crate) struct Remark {
    pub(crate) quote: Quote,
    pub(crate) is_question: bool,
    /// Whether it calls some work off, and does no more.
    pub(crate) cancels: bool,
    /// A job such as "rebase and push", which is likely done by now.
    pub(crate) is_errand: bool,
}

impl Quote {
    pub(super) fn new(text: &str, line: usize) -> Self {
        Self { text: text.to_owned(), line, last_line: line, question: None, weight: 0 }
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.weight == PINNED
    }

    pub(crate) fn is_undecided(&self) -> bool {
        self.weight == UNDECIDED
    }

    /// Whether these are the same words, apart from case and the final stop.
    pub(crate) fn says(&self, text: &str) -> bool {
        let stops = ['.', '!', '。', ' '];
        self.text.trim_end_matches(stops).eq_ignore_ascii_case(text.trim_end_matches(stops))
    }

    /// The same for a stored sentence, in which an earlier release may have masked more or less.
    fn is_stored_as(&self, entry: &Entry) -> bool {
        self.says(&entry.text) || could_be_same(&self.text, &entry.text)
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.says(&other.text) && (self.question == other.question || other.question.is_none())
    }
}

impl Knowledge {
    /// Adds a session's pins, and removes what was unpinned and not said again since.
    pub(crate) fn apply(&mut self, pins: &Pins) {
        for dropped in &pins.dropped {
            let stays = |quote: &Quote| !(quote.is_stored_as(dropped) && quote.last_line <= dropped.line);
            let remarks = self.remarks.iter().map(|remark| &remark.quote);
            let gone = self.constraints.iter().chain(remarks).find(|quote| !stays(quote));
            let words = Quote::new(gone.map_or(&dropped.text, |quote| &quote.text), dropped.line);
            self.constraints.retain(stays);
            self.answers.retain(stays);
            self.remarks.retain(|remark| stays(&remark.quote));
            self.strike(&words);
        }
        let is_new = |quote: &Quote| pins.pins.iter().all(|pin| !quote.is_stored_as(pin));
        self.constraints.retain(is_new);
        self.remarks.retain(|remark| is_new(&remark.quote));
        let pinned = pins
            .pins
            .iter()
            .map(|pin| Quote { weight: PINNED, ..Quote::new(&one_line(&Words::new(&pin.text)), pin.line) });
        self.constraints.splice(..0, pinned);
    }

    /// The constraints that a summary does not mention, even in other words of the same stems.
    pub(crate) fn constraints_missing_from(&self, summary: &str) -> Vec<&Quote> {
        if self.constraints.is_empty() {
            return Vec::new();
        }
        let summary_words = words(&Words::new(summary));
        let (summary_stems, denies) = (stems(&summary_words), summary_words.iter().any(is_negation));
        let is_mentioned = |constraint: &Quote| {
            let own = words(&constraint.text);
            let topic = Topic::of(&own);
            let is_close = topic.len() > 0 && 5 * topic.most_within(&summary_stems) >= 3 * topic.len();
            summary.contains(&constraint.text) || (is_close && (denies || !own.iter().any(is_negation)))
        };
        self.constraints.iter().filter(|constraint| !is_mentioned(constraint)).collect()
    }

    /// Takes withdrawn words out of the request that held them.
    pub(super) fn strike(&mut self, words: &Quote) {
        for request in [&mut self.first_request, &mut self.last_request] {
            if let Some(held) = request.as_mut().filter(|held| held.line <= words.line) {
                held.text = held.text.replace(&words.text, "…");
            }
            request.take_if(|held| held.text.trim_matches(['…', ' ']).is_empty());
        }
    }
}
