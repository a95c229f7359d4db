//! OpenAI's vocabularies, through tiktoken-rs.

use std::ops::Range;

use tiktoken_rs::CoreBPE;

use super::chunks::{BLOCK, bits};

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
pub(super) fn for_each_chunk(text: &str, mut visit: impl FnMut(Range<usize>)) {
    let (bytes, mut start) = (text.as_bytes(), 0);
    for offset in (0..bytes.len()).step_by(BLOCK) {
        // No border lies before a byte beyond ASCII, so those fill up the last block.
        let (mut block, own) = ([u8::MAX; BLOCK + 1], &bytes[offset..bytes.len().min(offset + BLOCK + 1)]);
        block[..own.len()].copy_from_slice(own);
        let mut flags = [0; BLOCK];
        for at in 0..BLOCK {
            flags[at] = u8::from(is_border(block[at], block[at + 1]));
        }
        let mut borders = bits(flags);
        while borders != 0 {
            let end = offset + borders.trailing_zeros() as usize + 1;
            borders &= borders - 1;
            visit(std::mem::replace(&mut start, end)..end);
        }
    }
    visit(start..bytes.len());
}

/// Both vocabularies split a text by a pattern first, and this says where both always end a piece.
/// It has no branches, so that the compiler handles many bytes at once.
#[inline(always)]
fn is_border(before: u8, after: u8) -> bool {
    let within = |byte: u8, first: u8, last: u8| byte.wrapping_sub(first) <= last - first;
    let is_letter = |byte: u8| within(byte | 0x20, b'a', b'z');
    let is_digit = |byte: u8| within(byte, b'0', b'9');
    let is_graphic = |byte: u8| within(byte, b'!', b'~');
    // An apostrophe can join a word, as in "it's".
    let ends_word = is_letter(before) & after.is_ascii() & !is_letter(after) & (after != b'\'');
    let ends_number = is_digit(before) & after.is_ascii() & !is_digit(after);
    // Punctuation takes the line breaks after it, and o200k's takes slashes after those.
    let starts_line = (before == b'\n') & is_graphic(after) & (after != b'/');
    ends_word | ends_number | starts_line | (is_graphic(before) & (after == b' '))
}
