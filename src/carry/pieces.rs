//! Cutting a message into the pieces of the record, and ranking them for when room is short.

use foldhash::HashMap;

use super::machine::without_marker;
use super::pastes::{self, MessageStretch};
use super::record::{Piece, RecordContent, Tier};
use super::saying::Saying;
use crate::model::text::one_line;
use crate::prose::sentences::split;

/// In a longer message, what is neither near an end nor a likely constraint ranks as a paste.
const LONG_MESSAGE: usize = 1500;
const END_BYTES: usize = 400;
/// A short sentence is worth more for the room that it takes: a point of score equals this many bytes.
const BYTES_PER_POINT: i64 = 60;
const SHORT_SENTENCE: usize = 40;
/// A piece that is no whole sentence is looked for among this many.
const MOST_COMPARED: usize = 200;

/// `sayings` are the sentences that the user is likely to have written, each with its tier.
pub(super) fn pieces(message: &str, sayings: &[(&Saying, Tier)]) -> Vec<Piece> {
    let mut pieces = cut(message);
    let by_text: HashMap<&str, _> = sayings.iter().map(|known| (known.0.text.as_str(), known)).collect();
    let length: usize = pieces.iter().map(|piece| piece.words().len()).sum();
    let (mut offset, mut pasted) = (0, 0);
    for (index, piece) in pieces.iter_mut().enumerate() {
        let words = one_line(without_marker(piece.words()).0);
        let overlaps = |known: &&(&Saying, Tier)| known.0.text.contains(&words) || words.contains(&known.0.text);
        let overlapping = || sayings.iter().take(MOST_COMPARED).filter(overlaps).max_by_key(|known| known.0.score);
        let saying = by_text.get(words.as_str()).copied().or_else(overlapping).filter(|_| !words.is_empty());
        let is_buried = length > LONG_MESSAGE && offset > END_BYTES && offset + END_BYTES < length;
        let cost = words.len().max(SHORT_SENTENCE) as i64;
        (piece.tier, piece.worth) = match saying {
            Some((saying, tier)) if !is_buried || saying.is_constraint() || *tier == Tier::Revision => {
                (*tier, BYTES_PER_POINT * i64::from(saying.worth()) - cost)
            }
            _ if index == 0 || words.is_empty() => (Tier::Spent, -cost),
            _ => {
                // So the longest pastes lose their ends first.
                pasted += words.len() as i64;
                (Tier::Paste, -pasted)
            }
        };
        offset += piece.words().len();
    }
    pieces
}

/// The opening and the end of the last request are kept before all else.
pub(super) fn promote(pieces: &mut [Piece]) {
    let last = pieces.iter().rposition(|piece| piece.tier > Tier::Paste);
    let mut offset = 0;
    for (index, piece) in pieces.iter_mut().enumerate().filter(|(_, piece)| piece.tier > Tier::Paste) {
        if offset < END_BYTES / 2 || Some(index) == last {
            (piece.tier, piece.worth) = (Tier::LastRequest, -(index as i64));
        }
        offset += piece.words().len();
    }
}

/// A piece of a later line is framed by the first line, which may introduce a paste, and by the heading above it.
fn cut(message: &str) -> Vec<Piece> {
    let (mut pieces, mut opening, mut heading) = (Vec::<Piece>::new(), Vec::new(), None);
    for part in pastes::parts(message) {
        let contents = match part {
            MessageStretch::Note(kind) => vec![("", RecordContent::Note(kind))],
            MessageStretch::Line(line) => spaced_sentences(line),
        };
        for (index, (space, content)) in contents.into_iter().enumerate() {
            let space = if index == 0 && !pieces.is_empty() { "\n" } else { space };
            let frame = opening.iter().copied().chain(heading).collect();
            let piece = Piece { space, content, tier: Tier::Paste, worth: 0, frame };
            let words = piece.words();
            if words.ends_with([':', '：']) || words.starts_with('#') || words.contains(": ") && opening.is_empty() {
                heading = Some(pieces.len());
            }
            pieces.push(piece);
        }
        if opening.is_empty() && !pieces.is_empty() {
            opening = vec![0, pieces.len() - 1];
        }
    }
    pieces
}

/// Each with the space before it, which Chinese and Japanese do not write. A list's marker stays with its item.
fn spaced_sentences(line: &str) -> Vec<(&'static str, RecordContent)> {
    let line = line.trim();
    let mut end = 0;
    let mut found: Vec<(&'static str, String)> = Vec::new();
    for sentence in split(line) {
        let start = end + line[end..].find(sentence).unwrap_or(0);
        let space = if start > end { " " } else { "" };
        match found.as_mut_slice() {
            [(_, marker)] if marker.trim_end_matches('.').parse::<u32>().is_ok() => {
                *marker += &format!("{space}{sentence}")
            }
            _ => found.push((space, sentence.to_owned())),
        }
        end = start + sentence.len();
    }
    found.into_iter().map(|(space, words)| (space, RecordContent::Words(words))).collect()
}
