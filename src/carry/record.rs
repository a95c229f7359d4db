//! The record: every message that the user typed, in pieces that can be left out one by one.

use super::knowledge::Quote;
use crate::model::figure::address;
use crate::model::text::one_line;
use crate::read::pins;

/// Where words were left out.
pub(super) const GAP: &str = "[…]";
/// A shorter text turns up inside other sentences by chance.
const DISTINCT_BYTES: usize = 12;

/// One message.
#[derive(Clone, Debug)]
pub(super) struct RecordEntry {
    /// The earlier session that holds it, if not this one.
    pub(super) session: Option<String>,
    pub(super) line: usize,
    /// The model's question, for a message that says little without it.
    pub(super) question: Option<String>,
    pub(super) pieces: Vec<Piece>,
    /// Whether the model has ended a turn since, unstopped.
    pub(super) is_answered: bool,
    pub(super) is_last_request: bool,
}

/// A sentence, a line of a paste, or the note that stands for a paste.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// The white space before it.
    pub(super) space: &'static str,
    pub(super) content: RecordContent,
    pub(super) tier: Tier,
    /// Ranks it within its tier.
    pub(super) worth: i64,
    /// The earlier pieces that introduce it. It is never shown without them.
    pub(super) frame: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum RecordContent {
    Words(String),
    Note(Shrunk),
    Unpinned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shrunk {
    Code,
    Paste,
    Output,
    Plan,
}

/// When room is short, the lowest goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    Paste,
    /// An acknowledgement, a repeat, or an errand or question that was answered.
    Spent,
    Speech,
    /// It may take a rule back, so that rule must not be shown without it.
    Revision,
    LastRequest,
}

impl Piece {
    pub(super) fn words(&self) -> &str {
        if let RecordContent::Words(words) = &self.content { words } else { "" }
    }
}

impl RecordEntry {
    pub(super) fn address(&self) -> String {
        address(self.session.as_deref(), self.line)
    }

    /// Takes out an unpinned sentence, if this message came before the unpinning.
    pub(super) fn strike(&mut self, unpinned: &pins::PinEntry) {
        if self.session.is_none() && self.line > unpinned.line {
            return;
        }
        let whole = one_line(&self.pieces.iter().flat_map(|piece| [piece.space, piece.words()]).collect::<String>());
        let sentence = unpinned.text.as_str();
        let is_here = sentence.len() >= DISTINCT_BYTES && whole.contains(sentence);
        for piece in self.pieces.iter_mut().filter(|piece| !piece.words().is_empty()) {
            let words = one_line(super::machine::without_marker(piece.words()).0);
            // A sentence can span wrapped lines, or be an item with its heading.
            let is_part = sentence.ends_with(&format!(": {words}")) || (is_here && sentence.contains(&words));
            if is_part || Quote::new(&words, 0).is_stored_as(unpinned) {
                piece.content = RecordContent::Unpinned;
            } else if is_here && words.contains(sentence) {
                piece.content = RecordContent::Words(words.replace(sentence, GAP));
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pieces.iter().all(|piece| matches!(piece.content, RecordContent::Unpinned))
    }
}
