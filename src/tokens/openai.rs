//! OpenAI's vocabularies, through tiktoken-rs.

use tiktoken_rs::CoreBPE;

/// tiktoken-rs panics on a very long run of white space and crawls on a very long word, so longer
/// runs are counted in parts. Each cut can add a token.
const LONGEST_RUN: usize = 16 * 1024;

pub(super) fn count(vocabulary: &CoreBPE, text: &str) -> u64 {
    let count_part = |part: &str| vocabulary.encode_ordinary(part).len() as u64;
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
