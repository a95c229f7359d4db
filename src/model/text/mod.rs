//! Text: the type that users' text is shown through, and measuring and cutting any text.

mod secrets;
mod user;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(crate) use secrets::credentials;
pub(crate) use user::{Carried, CommandLine, FilePath, HasRole, Name, TextRole, UserText, Words, could_be_same};

/// Whether the word is in a list that has a space between its words.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    // Splitting a `str` at a character starts a new search for each word, which is several times slower.
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == word.as_bytes())
}

/// The text on one line, with single spaces.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text with a space for each line break and tab.
pub(crate) fn on_one_line(text: String) -> String {
    if text.contains(['\n', '\t']) { text.replace(['\n', '\t'], " ") } else { text }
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

/// `Read src/pay/round.go` as `Read `, `src/pay/` and `round.go`. `None` for a label that does not end in a path.
pub(crate) fn path_parts(label: &str) -> Option<[&str; 3]> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let (first, last) = (label.find(SEPARATORS)?, label.rfind(SEPARATORS)?);
    let (start, name) = (&label[..first], &label[last + 1..]);
    let has_ending = name.rsplit_once('.').is_some_and(|(_, ending)| ending.chars().all(char::is_alphanumeric));
    let is_name = !name.is_empty() && (has_ending || !name.contains(' '));
    let lead = start.rfind(' ').map_or(0, |space| space + 1);
    (is_name && start.matches(' ').count() <= 2).then(|| [&label[..lead], &label[lead..=last], name])
}

/// At most `columns` wide. A label that ends in a path loses its outer folders, and any other its end.
pub(crate) fn cut_label(label: &str, columns: usize) -> String {
    match path_parts(label) {
        Some([lead, _, name]) if lead.width() + "…/".width() + name.width() <= columns => {
            format!("{lead}{}", cut_start(&label[lead.len()..], columns - lead.width()))
        }
        Some(_) => cut_start(label, columns),
        None => cut_end(label, columns),
    }
}

fn fitting(characters: impl Iterator<Item = char>, mut columns: usize) -> impl Iterator<Item = char> {
    characters.map_while(move |character| {
        columns = columns.checked_sub(character.width().unwrap_or(0))?;
        Some(character)
    })
}

/// The length as the client measures it, in UTF-16 units.
pub(crate) fn utf16_len(text: &str) -> usize {
    // A character of four bytes takes two units. Sums that fit a byte are added many at a time.
    let units = |&byte: &u8| u8::from(!(0x80..0xC0).contains(&byte)) + u8::from(byte >= 0xF0);
    text.as_bytes().chunks(96).map(|chunk| usize::from(chunk.iter().map(units).fold(0, u8::wrapping_add))).sum()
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

/// One argument of a printed shell command.
pub(crate) fn shell_word(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| String::new(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_keeps_the_name_of_its_file() {
        assert_eq!(cut_label("Read cmd/cli/strategy/manual_commit.go", 28), "Read …ategy/manual_commit.go");
        assert_eq!(cut_label("Read my notes/old/plan b.md", 20), "Read my …d/plan b.md");
        assert_eq!(cut_label("Read src/manual_commit.go", 18), "…/manual_commit.go");
        assert_eq!(cut_label("Bash ./run.sh --all now", 16), "Bash ./run.sh -…");
    }

    #[test]
    fn cuts_count_wide_characters_twice() {
        assert_eq!(cut_end("函数要短一些", 7), "函数要…");
        assert_eq!(cut_start("src/支付/round.rs", 12), "…付/round.rs");
    }

    #[test]
    fn a_prefix_never_splits_a_surrogate_pair() {
        assert_eq!(utf16_prefix("a😀b", 2), "a");
        assert_eq!(utf16_prefix("a😀b", 3), "a😀");
        assert_eq!(utf16_prefix(&"é语😀".repeat(50), 103), "é语😀".repeat(25) + "é语");
    }
}
