//! OpenAI's vocabularies, through tiktoken-rs.

use std::ops::Range;

use tiktoken_rs::CoreBPE;

/// tiktoken-rs panics on a very long run of white space and crawls on a very long word, so longer
/// runs are counted in parts. Each cut can add a token.
const LONGEST_RUN: usize = 16 * 1024;

pub(super) struct OpenAiVocabulary {
    /// It differs from that of each other vocabulary, Claude's too.
    pub(super) id: u8,
    load: fn() -> &'static CoreBPE,
}

pub(super) static O200K: OpenAiVocabulary = OpenAiVocabulary { id: 8, load: tiktoken_rs::o200k_base_singleton };
pub(super) static CL100K: OpenAiVocabulary = OpenAiVocabulary { id: 9, load: tiktoken_rs::cl100k_base_singleton };

impl OpenAiVocabulary {
    pub(super) fn count(&self, text: &str) -> u64 {
        let count_part = |part: &str| (self.load)().encode_ordinary(part).len() as u64;
        let (mut total, mut part_start, mut run_start, mut in_space) = (0, 0, 0, false);
        for (at, character) in text.char_indices() {
            if character.is_whitespace() != in_space {
                (run_start, in_space) = (at, !in_space);
            } else if at - run_start >= LONGEST_RUN {
                total += count_part(&text[part_start..at]);
                (part_start, run_start) = (at, at);
            }
        }
        total + count_part(&text[part_start..])
    }
}

/// Cuts a text where no token can cross, so that the chunks' counts add up to that of the whole.
pub(super) fn chunks(text: &str) -> impl Iterator<Item = Range<usize>> {
    let pairs = text.as_bytes().windows(2).zip(1..);
    let cuts = pairs.filter(|(pair, _)| is_border(pair[0], pair[1])).map(|(_, at)| at);
    let ends = cuts.chain((!text.is_empty()).then_some(text.len()));
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
}

/// Both vocabularies split a text by a pattern first, and this says where both always end a piece.
fn is_border(before: u8, after: u8) -> bool {
    match before {
        // An apostrophe can join a word, as in "it's".
        b'a'..=b'z' | b'A'..=b'Z' => after.is_ascii() && !after.is_ascii_alphabetic() && after != b'\'',
        b'0'..=b'9' => after.is_ascii() && !after.is_ascii_digit(),
        // Punctuation takes the line breaks after it, and o200k's takes slashes after those.
        b'\n' => after.is_ascii_graphic() && after != b'/',
        _ => before.is_ascii_punctuation() && after == b' ',
    }
}
