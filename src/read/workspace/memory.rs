//! Auto memory: its folder, the index with its caps, and the notes.

use std::path::PathBuf;

use super::document::MarkdownFile;
use super::{Load, SkipCause};
use crate::facts::startup::StartupFacts;
use crate::model::text::{utf16_len, utf16_prefix};

/// In lines. It bounds the search for a line that stripping has changed.
const LONGEST_COMMENT: usize = 500;

#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    /// It need not exist. Empty with `--project-only`.
    pub(crate) folder: PathBuf,
    /// What switches memory off.
    pub(crate) off: Option<SkipCause>,
    pub(crate) index: Option<Index>,
    /// Every other Markdown file in the folder.
    pub(crate) notes: Vec<MarkdownFile>,
}

#[derive(Clone, Debug)]
pub(crate) struct Index {
    pub(crate) document: MarkdownFile,
    /// After the caps, without the client's prefix and warning.
    pub(crate) sent: String,
    pub(crate) load: Load,
    /// The size that the caps are held against.
    pub(crate) lines: usize,
    pub(crate) characters: usize,
    /// What the caps cut off.
    pub(crate) lost: String,
    /// The line of the file on which the lost text starts.
    pub(crate) first_lost_line: Option<usize>,
}

impl Index {
    pub(crate) fn new(document: MarkdownFile, facts: &StartupFacts) -> Self {
        let whole = document.stripped();
        let (kept, lost) = whole.split_at(kept_length(&whole, facts));
        Self {
            sent: cleaned(kept),
            load: Load::unless(whole.is_empty().then_some(SkipCause::Empty)),
            lines: whole.lines().count(),
            characters: utf16_len(&whole),
            first_lost_line: (!lost.is_empty()).then(|| line_of_tail(&document.raw, lost)),
            lost: lost.trim_start().to_owned(),
            document,
        }
    }
}

/// The client sends the index with plain line breaks, and without invisible characters.
fn cleaned(text: &str) -> String {
    let plain = text.trim_end_matches('\r').replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
    plain.replace(is_invisible, "")
}

fn is_invisible(character: char) -> bool {
    let is_format = matches!(character, '\u{200b}' | '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    is_format || (character.is_control() && !matches!(character, '\n' | '\t'))
}

/// First the cap on lines, then the whole lines within the cap on characters.
fn kept_length(text: &str, facts: &StartupFacts) -> usize {
    let last_break = text.match_indices('\n').nth(facts.memory_index_max_lines.saturating_sub(1));
    let lines = &text[..last_break.map_or(text.len(), |(offset, _)| offset)];
    let fitting = utf16_prefix(lines, facts.memory_index_max_characters);
    let ends_a_line = fitting.len() == lines.len() || lines[fitting.len()..].starts_with('\n');
    if ends_a_line { fitting.len() } else { fitting.rfind('\n').unwrap_or(fitting.len()) }
}

/// Where the end of a stripped text starts in the file, passing over the comments that only the file has.
fn line_of_tail(raw: &str, tail: &str) -> usize {
    let lines: Vec<&str> = raw.lines().collect();
    let wanted = tail.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    wanted.fold(lines.len(), |end, line| {
        let mut above = (end.saturating_sub(LONGEST_COMMENT)..end).rev();
        above.find(|&index| lines[index].contains(line)).unwrap_or(end)
    }) + 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::Facts;

    fn index(text: &str) -> Index {
        Index::new(MarkdownFile::new(PathBuf::new(), text.as_bytes()), Facts::default().startup(None))
    }

    #[test]
    fn the_first_lost_line_is_a_line_of_the_file() {
        let entries: String = (1..=202).map(|number| format!("- note {number}\r\n")).collect();
        let index = index(&format!("---\na: b\n---\n{entries}\n<!-- last -->\n"));
        assert!(index.sent.ends_with("- note 199\n- note 200"));
        assert_eq!((index.lines, index.first_lost_line), (202, Some(204)));
    }

    #[test]
    fn a_long_first_line_is_cut_in_the_middle() {
        assert_eq!(index(&"x".repeat(30_000)).sent.len(), 25_000);
    }
}
