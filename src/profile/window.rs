//! The window's contents over time.
//!
//! The invariant: at each call the items sum to the recorded context. What no item explains is
//! `unattributed`, and is never spread over the items.

use jiff::Timestamp;

use crate::model::{Basis, Category, Message, Split, Usage};

/// A startup load that proves this much too large held something else, such as history from another file.
const OVERSTATED_STARTUP: i64 = 10_000;
const BASE_LABEL: &str = "system prompt, tools and all else that is not recorded";

/// What an item is about, for grouping.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    #[default]
    None,
    /// An absolute path.
    File(String),
    /// A program with its subcommand, or a tool.
    Command(Message),
    Hook,
}

/// One thing in the window.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) category: Category,
    pub(crate) label: Message,
    pub(crate) subject: Subject,
    pub(crate) tokens: u64,
    pub(crate) basis: Basis,
    pub(crate) line: usize,
    /// The id of the tool call that this is the result of.
    pub(crate) result_of: Option<String>,
    /// Whether the client sends it again after a compaction.
    pub(crate) is_resent: bool,
    /// The calls that carried it are `first_call..` up to where it left.
    pub(crate) first_call: usize,
    pub(super) left: Option<Departure>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Departure {
    call: usize,
    line: usize,
}

impl Item {
    pub(crate) fn new(category: Category, label: impl Into<Message>, tokens: u64, line: usize) -> Self {
        Self {
            category,
            label: label.into(),
            subject: Subject::None,
            tokens,
            basis: Basis::Counted,
            line,
            result_of: None,
            is_resent: false,
            first_call: 0,
            left: None,
        }
    }

    pub(crate) fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    pub(crate) fn with_basis(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }

    pub(crate) fn is_live(&self) -> bool {
        self.left.is_none()
    }

    /// The indices of the calls that carried it, out of `calls` so far.
    pub(crate) fn span(&self, calls: usize) -> std::ops::Range<usize> {
        self.first_call..self.left.map_or(calls, |left| left.call)
    }

    pub(crate) fn is_hook_output(&self) -> bool {
        self.subject == Subject::Hook
    }

    pub(crate) fn file(&self) -> Option<&str> {
        if let Subject::File(path) = &self.subject { Some(path) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) id: String,
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    pub(crate) usage: Usage,
    pub(crate) split: Split,
}

#[derive(Debug, Default)]
pub(crate) struct Window {
    pub(crate) items: Vec<Item>,
    pub(crate) calls: Vec<Call>,
    /// The indices of the items that are in the window now, and their sum.
    live: Vec<usize>,
    split: Split,
    /// The part of the first call that nothing in the transcript shows.
    base: Option<usize>,
}

impl Window {
    pub(crate) fn add(&mut self, item: Item) -> usize {
        self.split[item.category] += item.tokens as i64;
        self.live.push(self.items.len());
        self.items.push(Item { first_call: self.calls.len(), ..item });
        self.items.len() - 1
    }

    /// Changes the size of an item that is in the window.
    pub(crate) fn grow(&mut self, index: usize, tokens: i64) {
        let item = &mut self.items[index];
        let tokens = tokens.max(-(item.tokens as i64));
        item.tokens = item.tokens.saturating_add_signed(tokens);
        if item.is_live() {
            self.split[item.category] += tokens;
        }
    }

    pub(crate) fn live(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.live.iter().map(|&index| &self.items[index])
    }

    /// The items in the window now, by category; nothing is `unattributed` here.
    pub(crate) fn split(&self) -> Split {
        self.split
    }

    /// The part of the startup load that only the first call's usage shows.
    pub(crate) fn unrecorded_startup(&self) -> u64 {
        self.base.map_or(0, |base| self.items[base].tokens)
    }

    /// The recorded context less the items, if a call had this context now.
    pub(crate) fn gap(&self, context: u64) -> i64 {
        context as i64 - self.split.total()
    }

    /// Takes items out of the window, on account of this line. Only those from index `from` on are looked at.
    pub(crate) fn remove(&mut self, from: usize, line: usize, leaves: impl Fn(&Item) -> bool) {
        let departure = Departure { call: self.calls.len(), line };
        let mut recent = self.live.split_off(self.live.partition_point(|&index| index < from));
        recent.retain(|&index| {
            let item = &mut self.items[index];
            if Some(index) != self.base && leaves(item) {
                item.left = Some(departure);
                self.split[item.category] -= item.tokens as i64;
            }
            item.is_live()
        });
        self.live.append(&mut recent);
    }

    /// Goes back to the window as it was after line `to`, even across a compaction.
    pub(crate) fn rewind(&mut self, to: usize, line: usize) {
        let kept = self.items.iter().rposition(|item| item.line <= to).map_or(0, |index| index + 1);
        let first_abandoned = self.items[..kept]
            .iter()
            .rev()
            .take_while(|item| item.first_call == self.items[kept - 1].first_call)
            .count();
        self.remove(kept - first_abandoned, line, |item| item.line > to && item.category != Category::Startup);
        if self.live().any(|item| item.category != Category::Startup) {
            return;
        }
        for (index, item) in self.items[..kept].iter_mut().enumerate() {
            if item.line <= to && item.category != Category::Startup && item.left.is_some_and(|left| left.line > to) {
                item.left = None;
                self.split[item.category] += item.tokens as i64;
                self.live.push(index);
            }
        }
        self.live.sort_unstable();
    }

    /// Records a call, which carried all that is in the window.
    pub(crate) fn call(&mut self, id: &str, line: usize, time: Option<Timestamp>, usage: Usage) {
        if self.base.is_none() {
            let base = Item::new(Category::Startup, BASE_LABEL, self.gap(usage.context()).max(0) as u64, line);
            self.base = Some(self.add(Item { is_resent: true, ..base.with_basis(Basis::Measured) }));
        }
        let mut split = self.split;
        split[Category::Unattributed] = self.gap(usage.context());
        self.calls.push(Call { id: id.to_owned(), line, time, usage, split });
    }

    /// The first call after a compaction holds little but the startup load, so it shows when that was overstated.
    pub(crate) fn correct_startup(&mut self, context: u64) {
        let Some(base) = self.base else { return };
        let excess = (-self.gap(context)).min(self.items[base].tokens as i64);
        if excess > OVERSTATED_STARTUP {
            self.grow(base, -excess);
            for call in &mut self.calls {
                call.split[Category::Startup] -= excess;
                call.split[Category::Unattributed] += excess;
            }
        }
    }
}
