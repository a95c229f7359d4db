//! Where the sentences of a line end.

/// Longer sentences are split at their clauses.
const LONGEST_SENTENCE: usize = 300;
pub(super) const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
const ABBREVIATIONS: [&str; 7] = ["e.g", "i.e", "vs", "etc", "cf", "ex", "approx"];

/// One line as sentences.
pub(super) fn split(line: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut in_code) = (Vec::new(), 0, false);
    let has_paired_ticks = line.matches('`').count().is_multiple_of(2);
    for (at, character) in line.char_indices() {
        let end = at + character.len_utf8();
        let is_end = match character {
            '`' => {
                in_code = has_paired_ticks && !in_code;
                false
            }
            '。' | '！' | '？' | '؟' | '।' => true,
            // "On a branch. Not on main" is one thought.
            '!' | '.' if [" not ", " Not "].iter().any(|not| line[end..].starts_with(not)) => false,
            // "Don't amend.. just push" trails off, and does not end.
            '.' if line[..at].ends_with('.') && line[start..at].split_whitespace().nth(3).is_none() => false,
            '!' | '?' => line[end..].starts_with(' '),
            '.' if line[end..].starts_with(' ') => {
                let word = line[start..at].rsplit([' ', '(']).next().unwrap_or_default();
                !ABBREVIATIONS.contains(&word)
                    && !word.trim_end_matches('.').ends_with('/')
                    && !word.trim_end_matches('.').is_empty()
                    && line[start..at].trim().len() > 1
            }
            _ => false,
        };
        if is_end && !in_code {
            shorten(&line[start..end], &mut sentences);
            start = end;
        }
    }
    shorten(&line[start..], &mut sentences);
    sentences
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
