//! A document as the pieces that can move by themselves: headings, paragraphs, list items, table rows and code.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::pointer;
use crate::prose::document::Document;
use crate::prose::orders::{self, Force};
use crate::prose::wording::Wording;
use crate::prose::{generated, links};
use crate::read::workspace::mentions;

/// Code up to this many lines completes the order that introduces it. Longer code illustrates it.
const LONGEST_COMMAND: usize = 8;
const LOOKS_AHEAD: &str = "following|below|this list|these steps|this order|ci dessous|suivant*|以下|如下";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Heading(usize),
    Paragraph,
    Item { is_numbered: bool },
    TableHead,
    Row,
    Code(String),
    Html,
    Break,
}

pub(super) struct Piece {
    /// Whole lines, with the blank ones after them.
    pub(super) range: Range<usize>,
    pub(super) shape: Shape,
    /// What it cannot be read without: its heading, its table's head, or the sentence or item that introduces it.
    pub(super) parent: Option<usize>,
    /// The pieces of one list or table share a number.
    pub(super) block: usize,
    pub(super) force: Force,
    /// Whether it makes an order of all that depends on it.
    pub(super) binds: bool,
    /// Whether it would break, or break something, if it moved.
    pub(super) is_pinned: bool,
}

impl Piece {
    pub(super) fn is_heading(&self) -> bool {
        matches!(self.shape, Shape::Heading(_))
    }
}

pub(super) struct Pieces<'a> {
    pub(super) document: &'a Document,
    /// A parent comes before all that depends on it.
    pub(super) all: Vec<Piece>,
}

impl<'a> Pieces<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        let mut pieces = Self { document, all: parse(document) };
        pieces.attach();
        pieces.weigh();
        pieces.pin();
        pieces
    }

    pub(super) fn text(&self, position: usize) -> &'a str {
        self.document.text(&self.all[position].range)
    }

    pub(super) fn title(&self, position: usize) -> &'a str {
        self.text(position).lines().next().unwrap_or_default().trim().trim_matches('#').trim()
    }

    /// A long block of code with only its lines that give an order, if the rest can do without them.
    pub(super) fn gist(&self, position: usize) -> Option<String> {
        let (piece, text) = (&self.all[position], self.text(position));
        let Shape::Code(language) = &piece.shape else { return None };
        let lines: Vec<&str> = text.trim_end().lines().collect();
        let [open, inside @ .., close] = &lines[..] else { return None };
        let is_apart = piece.force == Force::Order
            && !piece.is_pinned
            && lines.len() > LONGEST_COMMAND * 2
            && close.starts_with("```");
        let orders: Vec<&str> =
            inside.iter().copied().filter(|line| is_apart && orders::binds_in_code(line, language)).collect();
        (is_apart && orders.len() * 3 < inside.len()).then(|| format!("{open}\n{}\n{close}\n\n", orders.join("\n")))
    }

    /// The piece and those that it depends on, nearest first.
    pub(super) fn lineage(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(position), |&own| self.all[own].parent)
    }

    /// A heading and all that is under it.
    pub(super) fn section(&self, heading: usize) -> Range<usize> {
        let inside = (heading + 1..self.all.len()).take_while(|&later| self.lineage(later).any(|own| own == heading));
        heading..heading + 1 + inside.count()
    }

    /// The first heading, when all the others are under it.
    pub(super) fn top(&self) -> Option<usize> {
        let first = self.all.iter().position(Piece::is_heading)?;
        (self.section(first).end == self.all.len()).then_some(first)
    }

    pub(super) fn subheadings(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.all.len()).filter(move |&own| self.all[own].is_heading() && self.all[own].parent == parent)
    }

    /// Keeps what touches these ranges where it is.
    pub(super) fn reserve(&mut self, ranges: &[Range<usize>]) {
        self.all.iter_mut().for_each(|piece| piece.is_pinned |= generated::touches(ranges, &piece.range));
    }

    /// Keeps the headings that links lead to.
    pub(super) fn pin_anchors(&mut self, is_linked: impl Fn(&str) -> bool) {
        for position in 0..self.all.len() {
            let is_target = self.all[position].is_heading() && is_linked(&links::anchor(self.title(position)));
            self.all[position].is_pinned |= is_target;
        }
    }

    /// Gives a parent to each piece that its list or table has not given one.
    fn attach(&mut self) {
        let (mut headings, mut of_block) = (Vec::<(usize, usize)>::new(), None);
        for position in 0..self.all.len() {
            if let Shape::Heading(level) = self.all[position].shape {
                headings.retain(|(open, _)| *open < level);
                self.all[position].parent = headings.last().map(|(_, heading)| *heading);
                headings.push((level, position));
                continue;
            }
            if position == 0 || self.all[position - 1].block != self.all[position].block {
                let lead_in = position.checked_sub(1).filter(|&before| self.introduces(before, position));
                of_block = lead_in.or(headings.last().map(|(_, heading)| *heading));
            }
            self.all[position].parent = self.all[position].parent.or(of_block);
        }
    }

    fn introduces(&self, before: usize, next: usize) -> bool {
        let (text, next) = (self.text(before).trim(), &self.all[next].shape);
        let is_label = text.starts_with("**") && text.ends_with("**") && !text.contains('\n');
        let has_colon = text.trim_end_matches(['*', '_', ' ']).ends_with([':', '：']);
        match self.all[before].shape {
            _ if matches!(next, Shape::Break | Shape::Html) => false,
            Shape::Paragraph if *next == Shape::Paragraph => has_colon,
            Shape::Paragraph => {
                has_colon || is_label || matches!(next, Shape::Code(_)) || Wording::of(text).has(LOOKS_AHEAD)
            }
            Shape::Item { .. } => matches!(next, Shape::Code(_)) || (has_colon && *next != Shape::Paragraph),
            _ => false,
        }
    }

    fn weigh(&mut self) {
        for position in 0..self.all.len() {
            let (piece, text) = (&self.all[position], self.text(position));
            let is_bound = piece.parent.is_some_and(|parent| self.all[parent].binds);
            let has_dependants = self.all.get(position + 1).is_some_and(|next| next.parent == Some(position));
            let force = match &piece.shape {
                Shape::Break => Force::Description,
                Shape::Code(language) if text.lines().any(|line| orders::binds_in_code(line, language)) => Force::Order,
                Shape::Code(_) if is_bound && text.trim().lines().count() <= LONGEST_COMMAND => Force::Order,
                Shape::Code(_) if is_bound => Force::Advice,
                Shape::Code(_) => Force::Description,
                Shape::Heading(_) if orders::force(self.title(position)) == Force::Order => Force::Order,
                Shape::Heading(_) => Force::Description,
                _ if is_bound => Force::Order,
                // The steps of a procedure can wait for it, and a lead-in goes where its list goes.
                shape => match orders::force(text) {
                    Force::Advice if has_dependants || *shape == (Shape::Item { is_numbered: true }) => {
                        Force::Description
                    }
                    force => force,
                },
            };
            let is_binding = piece.is_heading() && (is_bound || orders::is_binding_heading(self.title(position)));
            let binds = is_binding || (force == Force::Order && !piece.is_heading());
            (self.all[position].force, self.all[position].binds) = (force, binds);
        }
    }

    fn pin(&mut self) {
        let document = self.document;
        let start = document.front_matter.body_start;
        let imports = mentions::find(document.body()).into_iter().filter(|mention| mention.path.contains(['.', '/']));
        let exists = |path: &str| path.starts_with('~') || document.folder().join(path).is_file();
        let mut fixed: Vec<_> =
            imports.filter(|it| exists(&it.path)).map(|it| start + it.offset..start + it.offset + 1).collect();
        let by_reference =
            document.outline.links.iter().filter(|link| !link.is_wiki && document.text(&link.range).ends_with(']'));
        fixed.extend(by_reference.map(|link| link.range.clone()));
        fixed.extend(generated::ranges(document));
        self.reserve(&fixed);
        for position in 0..self.all.len() {
            let (shape, text) = (&self.all[position].shape, self.text(position));
            let defines_link = |line: &str| line.trim_start().starts_with('[') && line.contains("]: ");
            let has_own_paths = text.contains("href=") || text.contains("src=") || text.lines().any(defines_link);
            let is_fixed = *shape == Shape::Html
                || pointer::is_pointer(text)
                || (has_own_paths && !text.trim_end().ends_with("```"));
            self.all[position].is_pinned |= is_fixed;
        }
    }
}

fn parse(document: &Document) -> Vec<Piece> {
    let (start, mut pieces) = (document.front_matter.body_start, Vec::<Piece>::new());
    // The open tags, each with the piece that it began.
    let (mut open, mut block) = (Vec::<(TagEnd, Option<usize>)>::new(), 0);
    for (event, range) in Parser::new_ext(document.body(), Options::ENABLE_TABLES).into_offset_iter() {
        let is_in_structure = open.iter().all(|(tag, _)| matches!(tag, TagEnd::List(_) | TagEnd::Item | TagEnd::Table));
        let shape = match (&event, &open[..]) {
            (Event::Start(Tag::Item), [.., (TagEnd::List(is_numbered), _)]) if is_in_structure => {
                Some(Shape::Item { is_numbered: *is_numbered })
            }
            (Event::Start(Tag::TableHead), [_]) => Some(Shape::TableHead),
            (Event::Start(Tag::TableRow), [_]) => Some(Shape::Row),
            (Event::Start(Tag::Heading { level, .. }), []) => Some(Shape::Heading(*level as usize)),
            (Event::Start(Tag::Paragraph | Tag::BlockQuote(_)), []) => Some(Shape::Paragraph),
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), []) => Some(Shape::Code(info.to_lowercase())),
            (Event::Start(Tag::CodeBlock(_)), []) => Some(Shape::Code(String::new())),
            (Event::Start(Tag::HtmlBlock), []) => Some(Shape::Html),
            (Event::Rule, []) => Some(Shape::Break),
            _ => None,
        };
        block += usize::from(open.is_empty());
        let mut began = None;
        if let Some(shape) = shape {
            let first_word = document.source[start + range.start..].find(|character: char| !character.is_whitespace());
            let from =
                document.line_range(document.line_of(start + range.start + first_word.unwrap_or(0))).start.max(start);
            if pieces.last().is_none_or(|last| last.range.start < from) {
                let head =
                    (shape == Shape::Row).then(|| pieces.iter().rposition(|piece| piece.shape == Shape::TableHead));
                let parent = head.unwrap_or_else(|| open.iter().rev().find_map(|(_, piece)| *piece));
                pieces.last_mut().into_iter().for_each(|last| last.range.end = from);
                let range = from..document.source.len();
                began = Some(pieces.len());
                pieces.push(Piece {
                    range,
                    shape,
                    parent,
                    block,
                    force: Force::Description,
                    binds: false,
                    is_pinned: false,
                });
            }
        }
        match event {
            Event::Start(tag) => open.push((tag.to_end(), began)),
            Event::End(_) => drop(open.pop()),
            _ => {}
        }
    }
    pieces
}
