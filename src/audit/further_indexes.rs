//! Mending a memory index that overflows: entries move to further indexes, which its first lines point to.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use super::memory::{self, INDEX_TYPE, Names};
use super::subject::AuditSubject;
use crate::model::paths;
use crate::model::text::utf16_len;
use crate::patch::{FileChange, FileEdit};
use crate::prose::document::ProseDocument;
use crate::prose::outline::{Link, Passage, PassageForm};

/// Each type of note that Claude Code writes, with when its further index should be read.
const OCCASIONS: [(&str, &str); 4] = [
    ("user", "who the user is; read it before you start"),
    ("feedback", "how the user wants work done; read it before you start"),
    ("project", "earlier work and decisions; read it when a task may have a history"),
    ("reference", "where things are found; read it before you search"),
];
const OTHER: (&str, &str) = ("other", "the rest of this index; read it before you start");
/// A longer paragraph or list item can be parted between its lines.
const LONGEST_BLOCK_LINES: usize = 20;
/// Headings have the depths before it.
const TABLE_DEPTH: usize = 7;
/// The pointers take room too, so a layout is measured and then tried with less.
const MOST_LAYOUTS: usize = 8;

/// What stays in the index, the first to stay first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// An entry for a `user` or `feedback` note, or for a further index.
    Lasting,
    /// Text that leads to no note of a known type.
    Unknown,
    Passing,
    /// A heading or the head of a table, which stands wherever something under it does.
    Frame,
}

/// Whole lines that stay or move together.
struct IndexBlock {
    range: Range<usize>,
    rank: Rank,
    occasion: (&'static str, &'static str),
    /// The position of the heading, table head or outer list item that it stands under.
    frame: Option<usize>,
}

#[derive(Clone, Copy)]
struct IndexSize {
    lines: usize,
    characters: usize,
}

impl IndexSize {
    const ZERO: Self = Self { lines: 0, characters: 0 };

    fn of(text: &str) -> Self {
        Self { lines: text.lines().count(), characters: utf16_len(text) }
    }

    fn plus(self, other: Self) -> Self {
        Self { lines: self.lines + other.lines, characters: self.characters + other.characters }
    }

    fn minus(self, other: Self) -> Self {
        Self {
            lines: self.lines.saturating_sub(other.lines),
            characters: self.characters.saturating_sub(other.characters),
        }
    }

    fn is_within(self, limit: Self) -> bool {
        self.lines <= limit.lines && self.characters <= limit.characters
    }
}

/// The edits that bring the index to four fifths of its caps, or as near as its lasting entries allow.
/// There are none for an index with links by reference, which would be parted from their definitions.
pub(super) fn edits(subject: &AuditSubject, index: &ProseDocument) -> Option<Vec<FileEdit>> {
    if !index.outline.definitions.is_empty() {
        return None;
    }
    let facts = subject.facts.startup(None);
    let cap = IndexSize { lines: facts.memory_index_max_lines, characters: facts.memory_index_max_characters };
    let aim = IndexSize { lines: cap.lines * 4 / 5, characters: cap.characters * 4 / 5 };
    let split = IndexSplit { subject, index, blocks: blocks(subject, index) };
    let layout = [(aim, Keep::AllThatFits), (cap, Keep::NoPassing), (aim, Keep::SomeLasting)]
        .into_iter()
        .find_map(|(limit, keep)| split.within(limit, keep))?;
    let audience = subject.audience_of(&index.real_path);
    let keeps_audience = layout.further.iter().all(|(path, _)| subject.audience_of(path).is_same_as(&audience));
    let body = index.front_matter.body_start..index.source.len();
    let create = |(path, text)| FileEdit::new(path, FileChange::Create { text, source: index.real_path.clone() });
    (keeps_audience && !layout.further.is_empty())
        .then(|| layout.further.into_iter().map(create).chain([index.replace(body, layout.text)]).collect())
}

fn blocks(subject: &AuditSubject, index: &ProseDocument) -> Vec<IndexBlock> {
    let names = Names::of(subject);
    // Each open frame has its depth and its position.
    let (mut blocks, mut frames) = (Vec::<IndexBlock>::new(), Vec::<(usize, usize)>::new());
    let mut first_line = 0;
    for (number, form, opens_passage) in prose_lines(index) {
        let line = index.line_range(number);
        let kind = note_type(index, &names, &line);
        let depth = depth(index.text(&line), form);
        let opens_block = opens_passage && !matches!(form, PassageForm::Entry { is_nested: true, .. });
        let is_long = number - first_line >= LONGEST_BLOCK_LINES;
        if number == first_line || !(opens_block || kind.is_some() || is_long || blocks.is_empty()) {
            continue;
        }
        let is_row = index.text(&line).contains('|') && matches!(form, PassageForm::Entry { .. });
        frames.retain(|(open, _)| *open < depth && (is_row || *open != TABLE_DEPTH));
        let rank = match kind.as_deref() {
            _ if depth <= TABLE_DEPTH => Rank::Frame,
            Some("user" | "feedback" | INDEX_TYPE) => Rank::Lasting,
            Some("project" | "reference") => Rank::Passing,
            _ => Rank::Unknown,
        };
        let occasion = OCCASIONS.into_iter().find(|(name, _)| Some(*name) == kind.as_deref()).unwrap_or(OTHER);
        let frame = frames.last().map(|(_, position)| *position);
        frames.push((depth, blocks.len()));
        blocks.last_mut().into_iter().for_each(|block| block.range.end = line.start);
        blocks.push(IndexBlock { range: line.start..index.source.len(), rank, occasion, frame });
        first_line = number;
    }
    blocks.first_mut().into_iter().for_each(|block| block.range.start = index.front_matter.body_start);
    blocks
}

/// The number of each line outside code, the form of its passage, and whether it opens that.
fn prose_lines(index: &ProseDocument) -> impl Iterator<Item = (usize, &PassageForm, bool)> {
    let prose = index.outline.passages.iter().filter(|passage| !matches!(passage.form, PassageForm::Code { .. }));
    prose.flat_map(|Passage { range, form, .. }| {
        let first = index.line_of(range.start);
        (first..=index.line_of(range.end - 1)).map(move |number| (number, form, number == first))
    })
}

/// The type of the first note that a line links to or names.
fn note_type(index: &ProseDocument, names: &Names, line: &Range<usize>) -> Option<String> {
    let linked = index.outline.links_in(line).iter().filter_map(Link::file);
    let words = index.text(line).split(|mark: char| mark.is_whitespace() || "`*()[],:;".contains(mark));
    let mut targets = linked.chain(words.filter(|word| word.ends_with(".md")).map(str::to_owned));
    targets.find_map(|target| memory::type_of(names.find(&target)?))
}

/// Headings are the least deep, then the head of a table, and then all else by its indentation.
fn depth(line: &str, form: &PassageForm) -> usize {
    let text = line.trim_start();
    match form {
        PassageForm::Heading => text.bytes().take_while(|byte| *byte == b'#').count().max(1),
        PassageForm::TableHead => TABLE_DEPTH,
        _ => TABLE_DEPTH + 1 + line.len() - text.len(),
    }
}

struct IndexSplit<'a> {
    subject: &'a AuditSubject<'a>,
    index: &'a ProseDocument,
    blocks: Vec<IndexBlock>,
}

/// What is tried, in this order. The first two keep every lasting entry.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keep {
    AllThatFits,
    NoPassing,
    SomeLasting,
}

struct IndexLayout {
    /// The new body of the index.
    text: String,
    size: IndexSize,
    further: Vec<(PathBuf, String)>,
}

impl IndexSplit<'_> {
    fn within(&self, limit: IndexSize, keep: Keep) -> Option<IndexLayout> {
        let mut room = limit;
        for _ in 0..MOST_LAYOUTS {
            let layout = self.layout(&self.staying(keep, room));
            if layout.size.is_within(limit) {
                return Some(layout);
            }
            room = room.minus(layout.size.minus(limit));
        }
        None
    }

    /// Says of each block whether it stays. The newest of the passing entries stay, and the first of all else.
    fn staying(&self, keep: Keep, room: IndexSize) -> Vec<bool> {
        let of_rank = |rank| (0..self.blocks.len()).filter(move |&position| self.blocks[position].rank == rank);
        let (mut stays, mut used) = (vec![false; self.blocks.len()], IndexSize::ZERO);
        let queues: [(Vec<usize>, _); 3] = [
            (of_rank(Rank::Lasting).collect(), (keep == Keep::SomeLasting).then_some(room)),
            (of_rank(Rank::Unknown).collect(), Some(room)),
            (
                of_rank(Rank::Passing).rev().collect(),
                Some(if keep == Keep::AllThatFits { room } else { IndexSize::ZERO }),
            ),
        ];
        for (queue, room) in queues {
            for position in queue {
                let added: Vec<usize> = self.with_frames(position).filter(|&own| !stays[own]).collect();
                let size = added.iter().fold(used, |size, &own| size.plus(IndexSize::of(self.text(own))));
                if room.is_some_and(|room| !size.is_within(room)) {
                    break;
                }
                used = size;
                added.into_iter().for_each(|own| stays[own] = true);
            }
        }
        // A heading with nothing under it has nowhere to go.
        let is_bare = |&frame: &usize| self.blocks.get(frame + 1).is_none_or(|next| next.frame != Some(frame));
        of_rank(Rank::Frame)
            .filter(is_bare)
            .flat_map(|frame| self.with_frames(frame))
            .for_each(|own| stays[own] = true);
        stays
    }

    fn layout(&self, stays: &[bool]) -> IndexLayout {
        let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (position, block) in self.blocks.iter().enumerate() {
            if !stays[position] && block.rank != Rank::Frame {
                groups.entry(block.occasion).or_default().push(position);
            }
        }
        let (mut pointers, mut further) = (String::new(), Vec::new());
        for ((kind, occasion), members) in groups {
            let path = self.subject.free_path(self.index.folder(), &format!("index-{kind}"), |_| false);
            let (name, count) = (paths::text(&path), members.len());
            pointers += &format!("- [More {kind} entries ({count})]({}) — {occasion}\n", paths::file_name(&name));
            let mut framed: Vec<usize> = members.into_iter().flat_map(|position| self.with_frames(position)).collect();
            framed.sort_unstable();
            framed.dedup();
            further.push((path, format!("---\ntype: {INDEX_TYPE}\n---\n{}", self.joined(&framed))));
        }
        let kept: Vec<usize> = (0..stays.len()).filter(|&position| stays[position]).collect();
        let has_title = kept.first() == Some(&0) && self.text(0).starts_with("# ");
        let (title, rest) = kept.split_at(usize::from(has_title));
        let text = format!("{}{pointers}\n{}", self.joined(title), self.joined(rest));
        let line_end = self.index.line_end();
        let size = IndexSize::of(&text.trim().replace(line_end, "\n").replace('\n', line_end));
        IndexLayout { text, size, further }
    }

    /// A block that had a blank line above it keeps one.
    fn joined(&self, positions: &[usize]) -> String {
        let (mut text, line_end) = (String::new(), self.index.line_end());
        for (order, &position) in positions.iter().enumerate() {
            let earlier = order.checked_sub(1).map(|order| positions[order]).filter(|earlier| earlier + 1 < position);
            let is_parted = earlier.is_some() && self.text(position - 1).ends_with(&line_end.repeat(2));
            if is_parted && !text.ends_with(&line_end.repeat(2)) {
                text += line_end;
            }
            text += self.text(position);
        }
        if text.is_empty() || text.ends_with('\n') { text } else { text + line_end }
    }

    fn with_frames(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(position), |&own| self.blocks[own].frame)
    }

    fn text(&self, position: usize) -> &str {
        self.index.text(&self.blocks[position].range)
    }
}
