//! A Markdown text as passages, code spans, links and comments, each with its place.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PassageForm {
    Heading,
    Paragraph,
    /// A list item's own text or a table's row. The entries of one list or table share a number.
    Entry {
        list: usize,
        is_nested: bool,
    },
    TableHead,
    Code {
        language: String,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Passage {
    pub(crate) range: Range<usize>,
    pub(crate) form: PassageForm,
    /// The text of the heading above; empty without one.
    pub(crate) heading: Range<usize>,
}

impl Passage {
    pub(crate) fn is_prose(&self) -> bool {
        matches!(self.form, PassageForm::Paragraph | PassageForm::Entry { .. })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) range: Range<usize>,
    pub(crate) target: String,
    pub(crate) is_wiki: bool,
}

impl Link {
    /// The file that it names, unless it leads to the web or within the page.
    pub(crate) fn file(&self) -> Option<String> {
        let target = self.target.split(['#', '?']).next().unwrap_or_default().trim_end_matches('\\').trim();
        let is_local = !target.is_empty() && !target.contains(':') && !target.starts_with("www.");
        is_local.then(|| without_escapes(target))
    }

    /// The name of the heading that it leads to.
    pub(crate) fn anchor(&self) -> Option<String> {
        self.target.split_once('#').map(|(_, name)| without_escapes(name).to_lowercase())
    }
}

/// Turns `%20` and the like into their characters.
fn without_escapes(target: &str) -> String {
    percent_decode_str(target).decode_utf8_lossy().into_owned()
}

/// Every list is in the order of the text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    pub(crate) passages: Vec<Passage>,
    /// Without their backticks.
    pub(crate) spans: Vec<Range<usize>>,
    pub(crate) links: Vec<Link>,
    /// The lines such as `[guide]: docs/guide.md`.
    pub(crate) definitions: Vec<Link>,
    pub(crate) comments: Vec<Range<usize>>,
}

impl Outline {
    /// Outlines the text from `start` on. The ranges count from the beginning.
    pub(crate) fn of(source: &str, start: usize) -> Self {
        let mut builder = Builder {
            source,
            outline: Self::default(),
            open: None,
            form: PassageForm::Paragraph,
            lists: Vec::new(),
            heading: 0..0,
        };
        let parser = Parser::new_ext(&source[start..], Options::ENABLE_TABLES | Options::ENABLE_WIKILINKS);
        for (_, definition) in parser.reference_definitions().iter() {
            let range = definition.span.start + start..definition.span.end + start;
            builder.outline.definitions.push(Link { range, target: definition.dest.to_string(), is_wiki: false });
        }
        builder.outline.definitions.sort_by_key(|definition| definition.range.start);
        for (event, range) in parser.into_offset_iter() {
            builder.take(event, range.start + start..range.end + start);
        }
        builder.outline
    }

    pub(crate) fn passage_at(&self, offset: usize) -> Option<&Passage> {
        let index = self.passages.partition_point(|passage| passage.range.end <= offset);
        self.passages.get(index).filter(|passage| passage.range.start <= offset)
    }

    /// The last passage that starts before this place.
    pub(crate) fn before(&self, offset: usize) -> Option<&Passage> {
        self.passages[..self.passages.partition_point(|passage| passage.range.start < offset)].last()
    }

    /// The code spans that overlap the range.
    pub(crate) fn spans_in(&self, range: &Range<usize>) -> &[Range<usize>] {
        let first = self.spans.partition_point(|span| span.end <= range.start);
        &self.spans[first..self.spans.partition_point(|span| span.start < range.end).max(first)]
    }

    /// The passages that start in the range.
    pub(crate) fn passages_in(&self, range: &Range<usize>) -> &[Passage] {
        let before = |offset: usize| self.passages.partition_point(|passage| passage.range.start < offset);
        &self.passages[before(range.start)..before(range.end)]
    }

    /// The links that start in the range.
    pub(crate) fn links_in(&self, range: &Range<usize>) -> &[Link] {
        let before = |offset: usize| self.links.partition_point(|link| link.range.start < offset);
        &self.links[before(range.start)..before(range.end)]
    }

    pub(crate) fn is_in_link(&self, offset: usize) -> bool {
        let after = self.links.partition_point(|link| link.range.start <= offset);
        self.links[..after].last().is_some_and(|link| link.range.contains(&offset))
    }

    pub(crate) fn is_in_comment(&self, offset: usize) -> bool {
        let index = self.comments.partition_point(|comment| comment.end <= offset);
        self.comments.get(index).is_some_and(|comment| comment.contains(&offset))
    }
}

struct Builder<'a> {
    source: &'a str,
    outline: Outline,
    open: Option<Range<usize>>,
    form: PassageForm,
    /// Where each open list or table starts.
    lists: Vec<usize>,
    heading: Range<usize>,
}

impl Builder<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                let is_wiki = matches!(link_type, LinkType::WikiLink { .. });
                if link_type != LinkType::Email {
                    self.outline.links.push(Link { range: range.clone(), target: dest_url.into_string(), is_wiki });
                }
                self.extend(range);
            }
            Event::Code(_) => {
                let inside = self.source[range.clone()].trim_matches('`').trim();
                self.outline.spans.push(range_of(inside, self.source));
                self.extend(range);
            }
            Event::InlineHtml(html) if html.starts_with("<!--") => self.outline.comments.push(range),
            Event::Start(Tag::HtmlBlock) => self.take_html(range),
            Event::Text(_) | Event::InlineHtml(_) | Event::Start(Tag::Emphasis | Tag::Strong) => self.extend(range),
            Event::Start(Tag::TableCell) => {}
            Event::End(TagEnd::TableCell | TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            Event::Start(tag) => self.begin(&tag, range.start),
            Event::End(tag) => {
                self.close();
                self.form = PassageForm::Paragraph;
                if matches!(tag, TagEnd::List(_) | TagEnd::Table) {
                    self.lists.pop();
                }
            }
            _ => {}
        }
    }

    fn begin(&mut self, tag: &Tag, start: usize) {
        self.close();
        self.form = match tag {
            Tag::Heading { .. } => PassageForm::Heading,
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                PassageForm::Code { language: info.split_whitespace().next().unwrap_or_default().to_lowercase() }
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => PassageForm::Code { language: String::new() },
            Tag::TableHead => PassageForm::TableHead,
            Tag::Item | Tag::TableRow => PassageForm::Entry {
                list: self.lists.last().copied().unwrap_or(start),
                is_nested: self.lists.len() > 1,
            },
            Tag::List(_) | Tag::Table(_) => return self.lists.push(start),
            _ => return,
        };
    }

    /// What stands between the comments of an HTML block is read as prose.
    fn take_html(&mut self, range: Range<usize>) {
        self.close();
        let mut rest = &self.source[range];
        while !rest.is_empty() {
            let (text, comment) = rest.split_at(rest.find("<!--").unwrap_or(rest.len()));
            if !text.trim().is_empty() {
                self.extend(range_of(text.trim(), self.source));
                self.close();
            }
            let (comment, after) = comment.split_at(comment.find("-->").map_or(comment.len(), |end| end + 3));
            self.outline.comments.extend((!comment.is_empty()).then(|| range_of(comment, self.source)));
            rest = after;
        }
    }

    fn extend(&mut self, range: Range<usize>) {
        let open = self.open.get_or_insert(range.clone());
        open.end = open.end.max(range.end);
    }

    fn close(&mut self) {
        let Some(range) = self.open.take() else { return };
        if self.form == PassageForm::Heading {
            self.heading = range.clone();
        }
        self.outline.passages.push(Passage { range, form: self.form.clone(), heading: self.heading.clone() });
    }
}

/// Where a slice lies in the text that it was cut from.
pub(crate) fn range_of(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_ends_where_its_sublist_starts() {
        let text = "# Title\n\n- one `a`\n  - two\n\n<!-- note -->\n\n| x |\n|---|\n| [[y]] |\n";
        let outline = Outline::of(text, 0);
        let passages: Vec<&str> = outline.passages.iter().map(|passage| &text[passage.range.clone()]).collect();
        assert_eq!(passages[..4], ["Title", "one `a`", "two", "x"]);
        assert_eq!(&text[outline.comments[0].clone()], "<!-- note -->");
        assert!(outline.links[0].is_wiki);
    }

    #[test]
    fn a_link_names_its_file_without_escapes() {
        let file = |target: &str| Link { range: 0..0, target: target.to_owned(), is_wiki: false }.file();
        assert_eq!(file("caf%C3%A9%20100%.md#top").as_deref(), Some("café 100%.md"));
        assert_eq!(file("https://example.com/a.md"), None);
    }
}
