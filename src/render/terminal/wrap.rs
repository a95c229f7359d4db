//! Breaking text into lines. A path, or a command in backticks, stays on one line so that it can be copied.

use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_width::UnicodeWidthStr;

const NARROWEST_LINE: usize = 8;

pub(super) fn wrap(text: &str, width: usize) -> Vec<String> {
    text.split('\n').flat_map(|line| wrap_line(line, width.max(NARROWEST_LINE))).collect()
}

fn wrap_line(line: &str, width: usize) -> Vec<String> {
    let mut words = Vec::new();
    for word in runs(line).map(Word::from) {
        // Chinese has no spaces to break at.
        if word.word.width() > width && !is_to_copy(word.word) {
            words.extend(word.break_apart(width));
        } else {
            words.push(word);
        }
    }
    let joined = |words: &[Word]| words.iter().flat_map(|word| [word.word, word.whitespace]).collect::<String>();
    wrap_first_fit(&words, &[width as f64]).into_iter().map(|words| joined(words).trim_end().to_owned()).collect()
}

/// Each with the space after it.
fn runs(line: &str) -> impl Iterator<Item = &str> {
    let (has_pairs, mut is_code) = (line.matches('`').count().is_multiple_of(2), false);
    line.split_inclusive(move |character| {
        is_code ^= has_pairs && character == '`';
        character == ' ' && !is_code
    })
}

fn is_to_copy(word: &str) -> bool {
    word.contains(['`', '/', '\\']) && !word.contains(['，', '。', '、'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_commands_stay_whole() {
        let lines = wrap("then run `ctxplan undo` in a/very/long/path/to/shop", 18);
        assert_eq!(lines, ["then run", "`ctxplan undo` in", "a/very/long/path/to/shop"]);
    }

    #[test]
    fn text_without_spaces_still_breaks() {
        assert_eq!(wrap("不要修改接口，读/写都不行", 12), ["不要修改接口", "，读/写都不", "行"]);
    }
}
