//! Users' text inside ctxplan's own sentences.
//!
//! A sentence holds users' text only through [`named`] and [`quoted`], so that `--redact` can find it.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// A path, name or command, in backticks.
pub(crate) fn named(name: &str) -> String {
    format!("`{}`", one_line(name).replace('`', "'"))
}

/// Someone's words, in curly quotes and cut to `columns`.
pub(crate) fn quoted(words: &str, columns: usize) -> String {
    format!("“{}”", excerpt(words, columns).replace(['“', '”'], "\""))
}

/// Whether the word is in a list that has a space between its words.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    // Splitting a `str` at a character starts a new search for each word, which is several times slower.
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == word.as_bytes())
}

/// Whether a character could steer a terminal, reorder a line or make XML invalid.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// The text without control characters, other than line breaks and tabs.
pub(crate) fn printable(text: &str) -> String {
    text.chars().filter(|&character| matches!(character, '\n' | '\t') || !is_unprintable(character)).collect()
}

/// The text on one line, without control characters.
pub(crate) fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The start of the text on one line of at most `columns`.
pub(crate) fn excerpt(text: &str, columns: usize) -> String {
    // Only the start can show, and the text may run to megabytes.
    let text = text.trim_start();
    let head = &text[..text.floor_char_boundary(columns * 8 + 64)];
    let ellipsis = if head.len() < text.len() { "…" } else { "" };
    cut_end(&(one_line(head) + ellipsis), columns)
}

/// At most `columns` wide, ending in `…` when cut.
pub(crate) fn cut_end(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let kept: String = fitting(text.chars(), columns.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// At most `columns` wide, starting with `…` when cut: a path is known by its end.
pub(crate) fn cut_start(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let kept: Vec<char> = fitting(text.chars().rev(), columns.saturating_sub(1)).collect();
    std::iter::once('…').chain(kept.into_iter().rev()).collect()
}

fn fitting(characters: impl Iterator<Item = char>, mut columns: usize) -> impl Iterator<Item = char> {
    characters.map_while(move |character| {
        columns = columns.checked_sub(character.width().unwrap_or(0))?;
        Some(character)
    })
}

/// The length as the client measures it, in UTF-16 units.
pub(crate) fn utf16_len(text: &str) -> usize {
    // A character of four bytes takes two units.
    text.chars().count() + text.bytes().filter(|&byte| byte >= 0xF0).count()
}

/// The longest start of the text within `units` UTF-16 units.
pub(crate) fn utf16_prefix(text: &str, units: usize) -> &str {
    // No character has fewer bytes than units, so this many bytes always fit.
    let (mut end, mut left) = (0, units);
    while left > 4 && end < text.len() {
        let next = text.floor_char_boundary(end.saturating_add(left));
        (end, left) = (next, left - utf16_len(&text[end..next]));
    }
    let last = text[end..].chars().map_while(|character| {
        left = left.checked_sub(character.len_utf16())?;
        Some(character.len_utf8())
    });
    &text[..end + last.sum::<usize>()]
}

/// `1 file`, `3 files`.
pub(crate) fn plural(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", super::size::grouped(count as u64))
}

/// `45 s`, `12 min`, `3.5 h` or `2 days`.
pub(crate) fn duration(seconds: u64) -> String {
    match seconds {
        0..100 => format!("{seconds} s"),
        100..6000 => format!("{} min", (seconds + 30) / 60),
        6000..172_800 => format!("{:.1} h", seconds as f64 / 3600.0),
        _ => format!("{} days", (seconds + 43_200) / 86_400),
    }
}

/// One argument of a printed shell command.
pub(crate) fn shell_word(word: &str) -> String {
    let word: String = word.chars().filter(|&character| !is_unprintable(character)).collect();
    shlex::try_quote(&word).map_or_else(|_| String::new(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_count_wide_characters_twice() {
        assert_eq!(cut_end("函数要短一些", 7), "函数要…");
        assert_eq!(cut_start("src/支付/round.rs", 12), "…付/round.rs");
    }

    #[test]
    fn control_characters_never_survive() {
        assert_eq!(one_line("a\u{1b}[31m\r\n\tb\u{202e}\u{9b}"), "a[31m b");
    }

    #[test]
    fn a_prefix_never_splits_a_surrogate_pair() {
        assert_eq!(utf16_prefix("a😀b", 2), "a");
        assert_eq!(utf16_prefix("a😀b", 3), "a😀");
        assert_eq!(utf16_prefix(&"é语😀".repeat(50), 103), "é语😀".repeat(25) + "é语");
    }
}
