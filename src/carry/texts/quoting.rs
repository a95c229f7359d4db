//! The record as text, within a given room.

use std::cmp::Reverse;

use super::wording as say;
use crate::carry::record::{GAP, RecordContent, RecordEntry, Shrunk, Tier};
use crate::model::Language;
use crate::model::text::{cut_end, utf16_len};

/// The lines of this many of the messages that were left out are given.
const LISTED_LINES: usize = 8;
/// In the line.
const QUESTION_COLUMNS: usize = 60;

#[derive(Clone, Copy)]
pub(super) struct Quoting<'a> {
    pub(super) record: &'a [RecordEntry],
    pub(super) language: Language,
    pub(super) is_one_line: bool,
    /// What `recall` takes to name the session.
    pub(super) session: &'a str,
}

/// For each message, which of its pieces are shown.
type Shown = Vec<Vec<bool>>;

impl Quoting<'_> {
    /// All of it, or else what ranks highest and a sentence on the rest.
    pub(super) fn within(&self, units: usize) -> String {
        let pieces = self.record.iter().flat_map(|entry| &entry.pieces);
        let may_fit = pieces.map(|piece| piece.words().chars().count()).sum::<usize>() <= units;
        let whole = may_fit.then(|| self.messages(&self.all(true))).filter(|whole| utf16_len(whole) <= units);
        whole.unwrap_or_else(|| {
            let longest_ending = utf16_len(&self.left_out(&self.all(false)));
            let shown = self.choose(units.saturating_sub(longest_ending));
            (self.messages(&shown) + &self.left_out(&shown)).trim_start().to_owned()
        })
    }

    fn all(&self, is_shown: bool) -> Shown {
        self.record.iter().map(|entry| vec![is_shown; entry.pieces.len()]).collect()
    }

    /// The later of two equal quotes is kept, since it may overrule the earlier.
    fn choose(&self, mut units: usize) -> Shown {
        let places = self
            .record
            .iter()
            .enumerate()
            .flat_map(|(at, entry)| (0..entry.pieces.len()).map(move |index| (at, index)));
        let mut places: Vec<(usize, usize)> = places.collect();
        places.sort_by_key(|&(at, index)| {
            let piece = &self.record[at].pieces[index];
            (Reverse((piece.tier, piece.worth, at)), index)
        });
        let (mut shown, mut lengths) = (self.all(false), vec![0; self.record.len()]);
        for (at, index) in places {
            let (entry, piece) = (&self.record[at], &self.record[at].pieces[index]);
            // The last request is there even when nothing else is.
            let is_forced = piece.tier == Tier::LastRequest && index == 0;
            let is_hopeless =
                utf16_len(piece.words()) > units + GAP.len() || matches!(piece.content, RecordContent::Unpinned);
            if shown[at][index] || (is_hopeless && !is_forced) {
                continue;
            }
            let mut more = shown[at].clone();
            piece.frame.iter().chain([&index]).for_each(|&needed| more[needed] = true);
            let length = utf16_len(&self.message(entry, &more)) + self.separator().len();
            if length <= units + lengths[at] || is_forced {
                units = (units + lengths[at]).saturating_sub(length);
                (shown[at], lengths[at]) = (more, length);
            }
        }
        shown
    }

    fn separator(&self) -> &'static str {
        if self.is_one_line { "; " } else { "\n" }
    }

    fn messages(&self, shown: &Shown) -> String {
        let present = self.record.iter().zip(shown).filter(|(_, shown)| shown.contains(&true));
        present.map(|(entry, shown)| self.message(entry, shown)).collect::<Vec<_>>().join(self.separator())
    }

    /// `[57] "question" → "words" (answered)`. The summariser has the conversation, so the line needs fewer marks.
    fn message(&self, entry: &RecordEntry, shown: &[bool]) -> String {
        let place = if self.is_one_line { String::new() } else { format!("[{}] ", entry.address()) };
        let label = if entry.is_last_request { say::LAST_REQUEST.of(self.language) } else { "" };
        let columns = if self.is_one_line { QUESTION_COLUMNS } else { usize::MAX };
        let question = entry.question.as_ref().map(|question| format!("\"{}\" → ", cut_end(question, columns)));
        let is_marked = entry.is_answered && (entry.is_last_request || !self.is_one_line);
        let mark = if is_marked { say::ANSWERED.of(self.language) } else { "" };
        format!("{place}{label}{}\"{}\"{mark}", question.unwrap_or_default(), self.words(entry, shown))
    }

    /// Further lines are indented, so that none can pass for a message of its own or for a line of ctxplan's.
    fn words(&self, entry: &RecordEntry, shown: &[bool]) -> String {
        let (mut text, mut is_in_gap) = (String::new(), false);
        for (piece, &is_shown) in entry.pieces.iter().zip(shown) {
            let is_gap = !is_shown || matches!(piece.content, RecordContent::Unpinned);
            if std::mem::replace(&mut is_in_gap, is_gap) && is_gap {
                continue;
            }
            text += match piece.space {
                "\n" if self.is_one_line || is_gap => " ",
                "\n" => "\n  ",
                space => space,
            };
            match piece.content {
                _ if is_gap => text += GAP,
                RecordContent::Note(kind) => text += &note(kind).with(self.language, &[&entry.address()]),
                _ => text += piece.words(),
            }
        }
        text
    }

    fn left_out(&self, shown: &Shown) -> String {
        let absent: Vec<&RecordEntry> =
            self.record.iter().zip(shown).filter(|(_, shown)| !shown.contains(&true)).map(|(entry, _)| entry).collect();
        let mut lines: Vec<String> =
            absent.iter().rev().take(LISTED_LINES).rev().map(|entry| entry.address()).collect();
        lines.dedup();
        let ellipsis = if absent.len() > LISTED_LINES { "…, " } else { "" };
        let count = absent.len().to_string();
        let what = match absent.len() {
            0 => say::PARTS_LEFT_OUT.of(self.language).to_owned(),
            _ if self.is_one_line => say::MESSAGES_LEFT_OUT.with(self.language, &[&count]),
            _ => say::LINES_LEFT_OUT.with(self.language, &[&count, &(ellipsis.to_owned() + &lines.join(", "))]),
        };
        format!(
            "{}{}",
            if self.is_one_line { " " } else { "\n" },
            say::LEFT_OUT.with(self.language, &[&what, self.session])
        )
    }
}

fn note(kind: Shrunk) -> say::Phrase {
    match kind {
        Shrunk::Code => say::CODE_NOTE,
        Shrunk::Paste => say::PASTE_NOTE,
        Shrunk::Output => say::OUTPUT_NOTE,
        Shrunk::Plan => say::PLAN_NOTE,
    }
}
