//! Parting a document's pieces into those that stay and those that go. Each side keeps the headings that it needs.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use super::pieces::{Pieces, Shape};
use crate::model::Tokens;
use crate::patch::Edit;
use crate::prose::links;
use crate::prose::orders::Force;
use crate::read::workspace::tree::Tree;

pub(super) struct Split<'a> {
    pieces: &'a Pieces<'a>,
    /// What the document loses.
    gone: BTreeSet<usize>,
    /// Code that goes whole, and leaves this much behind.
    shortened: Vec<(usize, String)>,
    /// All that, with what it cannot be read without.
    pub(super) copied: BTreeSet<usize>,
}

impl<'a> Split<'a> {
    /// A piece of the region goes if it may, and if nothing that depends on it stays.
    pub(super) fn new(pieces: &'a Pieces<'a>, region: &BTreeSet<usize>, may_go: impl Fn(usize) -> bool) -> Self {
        let mut gone: BTreeSet<usize> =
            region.iter().copied().filter(|&it| !pieces.all[it].is_pinned && may_go(it)).collect();
        let near = region.first().zip(region.last()).map_or(0..0, |(first, last)| *first..pieces.section(*last).end);
        for position in near.rev() {
            if !gone.contains(&position) {
                pieces.lineage(position).for_each(|needed| _ = gone.remove(&needed));
            }
        }
        let copied =
            gone.iter().flat_map(|&position| pieces.lineage(position)).filter(|it| region.contains(it)).collect();
        Self { pieces, gone, shortened: Vec::new(), copied }
    }

    /// Also takes the long code that stays only for a few of its lines.
    pub(super) fn shortening(mut self, region: &BTreeSet<usize>) -> Self {
        self.shortened = region.iter().filter_map(|&position| Some((position, self.pieces.gist(position)?))).collect();
        let needed = self.shortened.iter().flat_map(|(position, _)| self.pieces.lineage(*position));
        self.copied.extend(needed.filter(|position| region.contains(position)));
        self
    }

    /// Copies these pieces with their headings, and takes nothing away.
    pub(super) fn copy(pieces: &'a Pieces<'a>, wanted: impl Iterator<Item = usize>) -> Self {
        Self {
            pieces,
            gone: BTreeSet::new(),
            shortened: Vec::new(),
            copied: wanted.flat_map(|position| pieces.lineage(position)).collect(),
        }
    }

    pub(super) fn is_gone(&self, position: usize) -> bool {
        self.gone.contains(&position)
    }

    pub(super) fn has_content(&self) -> bool {
        self.copied.iter().any(|&it| !matches!(self.pieces.all[it].shape, Shape::Heading(_) | Shape::Break))
    }

    pub(super) fn saving(&self, count: impl Fn(&str) -> Tokens) -> Tokens {
        let of_piece = |position: usize| count(self.pieces.text(position));
        let shortened = self.shortened.iter().map(|(position, gist)| of_piece(*position) - count(gist));
        self.gone.iter().map(|&position| of_piece(position)).chain(shortened).sum()
    }

    /// How many of these pieces say at least this much.
    pub(super) fn count(&self, positions: impl Iterator<Item = usize>, least: Force) -> usize {
        let all = &self.pieces.all;
        positions
            .filter(|&it| all[it].force >= least && !matches!(all[it].shape, Shape::Code(_) | Shape::TableHead))
            .count()
    }

    /// The copied text as it must read in that folder, and the number of links that were rewritten for it.
    pub(super) fn extract(&self, tree: &dyn Tree, folder: &Path) -> (String, usize) {
        let document = self.pieces.document;
        let retargets = links::retargeted(document, tree, folder);
        let (mut text, mut rewritten, mut last) = (String::new(), 0, None);
        for &position in &self.copied {
            let Range { start: mut done, end } = self.pieces.all[position].range;
            if last.is_some_and(|last| self.needs_blank_line(last, position)) {
                text += "\n";
            }
            for (range, target) in
                retargets.iter().filter(|(range, _)| self.pieces.all[position].range.contains(&range.start))
            {
                text += &format!("{}{target}", &document.source[done..range.start]);
                (done, rewritten) = (range.end, rewritten + 1);
            }
            text += &document.source[done..end];
            last = Some(position);
        }
        let line_end = if document.source.contains("\r\n") { "\r\n" } else { "\n" };
        (text.trim_end_matches(['\r', '\n']).to_owned() + line_end, rewritten)
    }

    pub(super) fn deletions(&self) -> Vec<Edit> {
        let (all, gone) = (&self.pieces.all, Vec::from_iter(self.gone.iter().copied()));
        let deletion = |run: &[usize]| {
            let (first, last) = (run[0], run[run.len() - 1]);
            let is_between = first > 0 && last + 1 < all.len();
            let gap = if is_between && self.needs_blank_line(first - 1, last + 1) { "\n" } else { "" };
            self.pieces.document.replace(all[first].range.start..all[last].range.end, gap)
        };
        let shortenings =
            self.shortened.iter().map(|(it, gist)| self.pieces.document.replace(all[*it].range.clone(), gist));
        gone.chunk_by(|one, next| one + 1 == *next).map(deletion).chain(shortenings).collect()
    }

    /// Whether two pieces that were apart would run into one another.
    fn needs_blank_line(&self, first: usize, second: usize) -> bool {
        let all = &self.pieces.all;
        let has_blank = self.pieces.text(first).lines().next_back().is_some_and(|line| line.trim().is_empty());
        // Only a list that starts at 1 can follow a paragraph directly.
        let can_follow = all[second].parent == Some(first) && all[second].shape != Shape::Item { is_numbered: true };
        let is_same_list = all[first].block == all[second].block && all[second].parent != Some(first);
        first + 1 != second && !has_blank && !can_follow && !is_same_list
    }
}
