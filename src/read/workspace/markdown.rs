//! The Markdown structure of an instruction file: comments, sections and lines.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

const OPEN: &str = "<!--";
const CLOSE: &str = "-->";

/// Turns byte offsets into line numbers.
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    /// Counts from 1.
    pub(crate) fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&newline| newline < offset) + 1
    }

    /// Gives `None` past the last line.
    pub(crate) fn start_of(&self, line: usize) -> Option<usize> {
        line.checked_sub(2).map_or(Some(0), |position| Some(self.0.get(position)? + 1))
    }
}

/// A heading with all that is under it, subsections included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub(crate) level: usize,
    pub(crate) title: String,
    pub(crate) line: usize,
    /// The last line that is not blank.
    pub(crate) last_line: usize,
    pub(crate) range: Range<usize>,
    /// The position of the section that holds it.
    pub(crate) parent: Option<usize>,
    pub(crate) heading_end: usize,
    /// Where its last block ends. A rule, a comment or a link's definition after that may belong to what follows.
    pub(crate) content_end: usize,
    pub(crate) content: MarkdownContent,
}

/// What a section holds apart from headings. Of two kinds together, the later one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MarkdownContent {
    Nothing,
    /// Fenced code and tables.
    Data,
    Prose,
}

/// The sections of one text, found when they are first asked for. Its copies share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sections(Arc<OnceLock<Vec<Section>>>);

impl Sections {
    pub(crate) fn of(&self, text: &str, start: usize) -> &[Section] {
        self.0.get_or_init(|| sections(text, start))
    }
}

/// The sections of `text` from the offset `start` on, in order.
fn sections(text: &str, start: usize) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let (mut open, mut depth, mut is_in_heading) = (Vec::<usize>::new(), 0, false);
    for (event, range) in Parser::new_ext(&text[start..], Options::ENABLE_TABLES).into_offset_iter() {
        let (from, end) = (start + range.start, start + range.end);
        match &event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                let (level, from) = (*level as usize, text[..from].trim_end_matches(' ').len());
                while let Some(index) = open.pop_if(|index| sections[*index].level >= level) {
                    sections[index].range.end = from;
                }
                let parent = open.last().copied();
                open.push(sections.len());
                sections.push(Section {
                    level,
                    title: String::new(),
                    line: 0,
                    last_line: 0,
                    range: from..text.len(),
                    parent,
                    heading_end: from + text[from..end].trim_end().len(),
                    content_end: end,
                    content: MarkdownContent::Nothing,
                });
                is_in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => is_in_heading = false,
            Event::Text(words) | Event::Code(words) if is_in_heading => {
                sections.last_mut().into_iter().for_each(|section| section.title += words);
            }
            _ => {}
        }
        if let (Event::Start(tag), 0) = (&event, depth)
            && let Some(content) = content_of(tag, &text[from..end])
        {
            for &index in &open {
                sections[index].content = content.max(sections[index].content);
                sections[index].content_end = from + text[from..end].trim_end_matches(['\r', '\n']).len();
            }
        }
        depth += depth_change(&event);
    }
    let lines = Lines::new(text);
    for section in &mut sections {
        section.line = lines.at(section.range.start);
        section.last_line = lines.at(text[..section.range.end].trim_end().len());
    }
    sections
}

/// What a block at the top level holds. It is `None` for a comment, which is not sent.
fn content_of(tag: &Tag, block: &str) -> Option<MarkdownContent> {
    match tag {
        Tag::Heading { .. } => Some(MarkdownContent::Nothing),
        // Markdown takes in what follows an unclosed fence, and a sentence directly under a table.
        Tag::CodeBlock(CodeBlockKind::Fenced(_)) if is_closed(block) => Some(MarkdownContent::Data),
        Tag::Table(_) if block.lines().all(|row| row.contains('|')) => Some(MarkdownContent::Data),
        Tag::HtmlBlock if without_comments(block).trim().is_empty() => None,
        _ => Some(MarkdownContent::Prose),
    }
}

fn is_closed(fenced: &str) -> bool {
    fenced.trim().lines().skip(1).last().is_some_and(|last| last.trim().chars().all(|mark| matches!(mark, '`' | '~')))
}

fn depth_change(event: &Event) -> i32 {
    i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)))
}

/// Trims as JavaScript does: a stray byte-order mark is white space, and U+0085 is not.
pub(super) fn trimmed(text: &str) -> &str {
    text.trim_matches(|character: char| character == '\u{feff}' || (character.is_whitespace() && character != '\u{85}'))
}

/// The text without the closed comments of top-level HTML blocks that start with one.
pub(crate) fn without_comments(text: &str) -> Cow<'_, str> {
    if !text.contains(OPEN) {
        return text.into();
    }
    // The client rebuilds such a file from its parser's tokens, which have lost their CR.
    let plain = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut kept, mut copied, mut depth) = (String::new(), 0, 0);
    let mut paragraph_end = None;
    for (event, range) in Parser::new(&plain).into_offset_iter() {
        let block = &plain[range.clone()];
        if event == Event::End(TagEnd::Paragraph) {
            paragraph_end = Some(range.end);
        } else if depth == 0 && event == Event::Start(Tag::HtmlBlock) && starts_with_comment(block) {
            let start = plain[..range.start].trim_end_matches(' ').len();
            // For the client, an indented comment continues the paragraph above it.
            if paragraph_end == Some(start) && plain[start..].starts_with(' ') {
                depth += 1;
                continue;
            }
            let end = plain.len() - plain[range.end..].trim_start_matches('\n').len();
            let rest: String = outside_comments(&plain, start..end).into_iter().map(|piece| &plain[piece]).collect();
            kept += &plain[copied..start];
            kept += if rest.trim().is_empty() { "" } else { &rest };
            copied = end;
        }
        depth += depth_change(&event);
    }
    if copied == 0 { text.into() } else { (kept + &plain[copied..]).into() }
}

pub(super) fn starts_with_comment(block: &str) -> bool {
    block.trim_start().starts_with(OPEN) && block.contains(CLOSE)
}

/// The parts of a range that no closed comment covers.
pub(super) fn outside_comments(text: &str, mut range: Range<usize>) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    while let Some(open) = text[range.clone()].find(OPEN).map(|offset| range.start + offset)
        && let Some(length) = text[open + OPEN.len()..range.end].find(CLOSE)
    {
        pieces.push(range.start..open);
        range.start = open + OPEN.len() + length + CLOSE.len();
    }
    pieces.push(range);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_that_start_a_top_level_block_go() {
        assert_eq!(without_comments("a\n<!-- c -->\nb\n\n  <!-- d --> e\n\nf"), "a\nb\n\n   e\n\nf");
        assert_eq!(without_comments("a\r\n\r\n<!-- c -->\r\n\r\nb\r\nc"), "a\n\nb\nc");
        for kept in
            ["a\r\nb <!-- c -->\r\n", "- a\n  <!-- c -->", "```\n<!-- c -->\n```", "<!-- open", "a\n <!-- c -->"]
        {
            assert_eq!(without_comments(kept), kept);
        }
    }

    #[test]
    fn a_section_holds_its_subsections() {
        let found = sections("# A\n\n## `B` b\ntext\n```\n# code\n```\n\n# C\n", 0);
        let outline: Vec<_> = found.iter().map(|part| (part.title.as_str(), part.line, part.last_line)).collect();
        assert_eq!(outline, [("A", 1, 7), ("B b", 3, 7), ("C", 9, 9)]);
    }
}
