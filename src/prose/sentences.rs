//! Where the sentences of a text end.

use super::lists::LISTS;
use super::words::is_han;

/// Longer sentences are split at their clauses.
const LONGEST_SENTENCE: usize = 300;
pub(crate) const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
const MARKS: [char; 9] = ['.', '!', '?', '\n', '。', '！', '？', '؟', '।'];

/// Splits one line of a message into sentences, and long ones into clauses.
pub(crate) fn split(line: &str) -> Vec<&str> {
    let has_paired_ticks = line.matches('`').count().is_multiple_of(2);
    let ticks: Vec<usize> = line.match_indices('`').map(|(at, _)| at).filter(|_| has_paired_ticks).collect();
    let is_in_code = |offset: usize| ticks.partition_point(|&tick| tick < offset) % 2 == 1;
    let mut sentences = Vec::new();
    whole(line, is_in_code).into_iter().for_each(|sentence| shorten(sentence, &mut sentences));
    sentences
}

/// Splits a passage into trimmed sentences. No sentence ends at an offset that is in code.
pub(super) fn whole(text: &str, is_in_code: impl Fn(usize) -> bool) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices(MARKS) {
        let after = &text[at + mark.len()..];
        // Emphasis closes after the full stop.
        let rest = if mark.is_ascii() && mark != "\n" { after.trim_start_matches('*') } else { after };
        if is_end(&text[start..at], mark, rest) && !is_in_code(at) {
            let end = text.len() - rest.len();
            sentences.push(text[start..end].trim());
            start = end;
        }
    }
    sentences.push(text[start..].trim());
    sentences
}

fn is_end(before: &str, mark: &str, after: &str) -> bool {
    let opens = |character: char| character.is_uppercase() || is_han(character) || character == '*';
    match mark {
        "\n" => after.trim_start().starts_with(opens),
        "." | "!" | "?" if !after.starts_with(char::is_whitespace) => false,
        // "On a branch. Not on main" is one thought.
        "." | "!" if after.starts_with(" not ") || after.starts_with(" Not ") => false,
        // "Don't amend.. just push" trails off, and does not end.
        "." if before.ends_with('.') && before.split_whitespace().nth(3).is_none() => false,
        "." => {
            let word = before.rsplit([' ', '(']).next().unwrap_or_default();
            let stem = word.trim_end_matches('.');
            !LISTS.abbreviations.has(word) && !stem.ends_with('/') && !stem.is_empty() && before.trim().len() > 1
        }
        _ => true,
    }
}

fn shorten<'a>(sentence: &'a str, pieces: &mut Vec<&'a str>) {
    let mut rest = sentence.trim();
    while let Some((limit, _)) = rest.char_indices().nth(LONGEST_SENTENCE) {
        let found = ["; ", "；", " — ", " - ", ": ", ", ", "，", " "]
            .iter()
            .find_map(|mark| rest[..limit].rfind(mark).filter(|&at| at > limit / 4).map(|at| at + mark.len()));
        let (piece, after) = rest.split_at(found.unwrap_or(limit));
        pieces.push(piece.trim_end());
        rest = after.trim_start();
    }
    pieces.extend(Some(rest).filter(|rest| !rest.is_empty()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_outside_code_and_abbreviations() {
        assert_eq!(
            split("Run `a. b`, e.g. in v1.2. Then stop! 别改。好"),
            ["Run `a. b`, e.g. in v1.2.", "Then stop!", "别改。", "好"]
        );
    }
}
