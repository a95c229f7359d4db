//! The `@path` mentions that the client takes for imports.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::markdown;

const PUNCTUATION: [char; 9] = ['.', ',', ';', ':', '!', '?', ')', ']', '}'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    /// Where its `@` stands.
    pub(crate) offset: usize,
    /// The path that the client tries.
    pub(crate) path: String,
    /// Found only because a list item is searched as plain text, code spans and comments included.
    pub(crate) is_in_code: bool,
}

impl Mention {
    pub(crate) fn has_valid_start(&self) -> bool {
        let is_plain = |first: char| first.is_ascii_alphanumeric() || "._-/".contains(first);
        self.path.starts_with(is_plain) || self.path.starts_with("~/")
    }
}

/// What follows each `@` that the client would try to import.
pub(crate) fn imported_paths(text: &str) -> impl Iterator<Item = String> {
    find(text).into_iter().filter(Mention::has_valid_start).map(|mention| mention.path)
}

/// The file that a mention names, in a file that really lies in `folder`.
pub(crate) fn target(written: &str, folder: &Path, home: &Path) -> PathBuf {
    let joined = written.strip_prefix("~/").map_or_else(|| folder.join(written), |rest| home.join(rest));
    let mut resolved = PathBuf::new();
    for part in joined.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            part => resolved.push(part),
        }
    }
    resolved
}

/// Each path once, in the order in which the client loads them.
pub(crate) fn find(text: &str) -> Vec<Mention> {
    let (mut found, mut seen) = (every(text), HashSet::new());
    found.retain(|mention| seen.insert(mention.path.clone()));
    found
}

/// Finds the mentions with every repeat. A mention in a list item can be there twice.
pub(crate) fn every(text: &str) -> Vec<Mention> {
    if !text.contains('@') {
        return Vec::new();
    }
    // The parser takes a lone CR for a line break in only some places.
    let text = &*if text.contains('\n') { Cow::Borrowed(text) } else { text.replace('\r', "\n").into() };
    let mut finder = Finder { text, ..Finder::default() };
    Parser::new(text).into_offset_iter().for_each(|(event, range)| finder.take(event, range));
    finder.found
}

#[derive(Default)]
struct Finder<'a> {
    text: &'a str,
    blocks: Vec<TagEnd>,
    /// The current block's inline content, and its runs of plain text.
    span: Option<Range<usize>>,
    runs: Vec<Range<usize>>,
    open_images: usize,
    found: Vec<Mention>,
}

impl Finder<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) if !is_inline(tag.to_end()) => {
                self.end_text();
                if tag == Tag::HtmlBlock && markdown::starts_with_comment(&self.text[range.clone()]) {
                    self.runs = markdown::outside_comments(self.text, range);
                }
                self.blocks.push(tag.to_end());
            }
            Event::End(tag) if !is_inline(tag) => {
                self.end_text();
                self.blocks.pop();
            }
            _ if matches!(self.blocks.last(), Some(TagEnd::CodeBlock | TagEnd::HtmlBlock)) => {}
            inline => {
                let span = self.span.get_or_insert(range.clone());
                span.end = span.end.max(range.end);
                match inline {
                    Event::Start(Tag::Image { .. }) => self.open_images += 1,
                    Event::End(TagEnd::Image) => self.open_images -= 1,
                    Event::Text(_) if self.open_images == 0 => self.extend_run(range),
                    _ => {}
                }
            }
        }
    }

    fn extend_run(&mut self, range: Range<usize>) {
        match self.runs.last_mut() {
            Some(run) if run.end == range.start => run.end = range.end,
            // An escaped character is a run of its own.
            _ if self.text[..range.start].ends_with('\\') => {
                self.runs.push(self.text.ceil_char_boundary(range.start + 1).min(range.end)..range.end);
            }
            _ => self.runs.push(range),
        }
    }

    fn end_text(&mut self) {
        let plain: Vec<Mention> = self.runs.drain(..).flat_map(|run| in_run(self.text, run)).collect();
        let is_in_item = matches!(self.blocks[..], [.., TagEnd::Item] | [.., TagEnd::Item, TagEnd::Paragraph]);
        if let Some(span) = self.span.take().filter(|_| is_in_item) {
            let is_plain = |offset| plain.binary_search_by_key(&offset, |mention| mention.offset).is_ok();
            let whole = in_run(self.text, span);
            self.found.extend(whole.map(|mention| Mention { is_in_code: !is_plain(mention.offset), ..mention }));
        }
        self.found.extend(plain);
    }
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
}

fn in_run(text: &str, range: Range<usize>) -> impl Iterator<Item = Mention> {
    let run = &text[range.clone()];
    let mut taken = 0;
    run.match_indices('@').filter_map(move |(at, _)| {
        if at < taken || !run[..at].chars().next_back().is_none_or(char::is_whitespace) {
            return None;
        }
        let word = word(&run[at + 1..]);
        taken = at + 1 + word.len();
        let path = without_punctuation(word.split('#').next()?).replace("\\ ", " ");
        (!path.is_empty()).then_some(Mention { offset: range.start + at, path, is_in_code: false })
    })
}

/// Up to white space or a backslash, other than an escaped space.
fn word(text: &str) -> &str {
    let ends = |&(at, character): &(usize, char)| match character {
        '\\' => !text[at + 1..].starts_with(' '),
        ' ' => !text[..at].ends_with('\\'),
        other => other.is_whitespace(),
    };
    &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)]
}

fn without_punctuation(word: &str) -> &str {
    let bare = word.trim_end_matches(PUNCTUATION);
    if bare.to_ascii_lowercase().ends_with(".md") { bare } else { word }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(text: &str) -> Vec<String> {
        find(text).into_iter().map(|mention| mention.path).collect()
    }

    #[test]
    fn a_run_of_text_can_start_an_import() {
        for text in ["a*b*@a.md", "`x`@a.md", "\\*@a.md", "@a.md,#top", "@a.md\\", "- `cat @a.md now`", "- **@a.md**"] {
            assert_eq!(paths(text), ["a.md"], "{text}");
        }
    }

    #[test]
    fn code_and_the_middle_of_a_word_cannot() {
        for text in ["`cat @a.md`", "- `@a.md`", "![@a.md](x)", "[@a.md]", "a&amp;@a.md", "\\@a.md", "- # `a @a.md`"] {
            assert_eq!(paths(text), [""; 0], "{text}");
        }
    }
}
