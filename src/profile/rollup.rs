//! Items added up: by file, by command and by the user's request.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::HashMap;

use crate::model::text::FilePath;
use crate::model::{Category, Figure, Message};
use crate::report::profile::{self, CommandGroup, FileGroup, ProfileTotals};
use crate::timeline::contents::{Contents, Item, Turn};

/// Adds up items that arrive in the window's order.
#[derive(Clone, Copy, Default)]
pub(super) struct ItemSum {
    pub(super) totals: ProfileTotals,
    pub(super) reads: usize,
    /// The calls before this index are counted already.
    counted_to: usize,
}

impl ItemSum {
    pub(super) fn add(&mut self, item: &Item, calls: usize) {
        let span = item.span(calls);
        self.totals.line = if self.totals.line == 0 { item.line } else { self.totals.line };
        self.totals.tokens += item.tokens;
        self.totals.uses += usize::from(item.category != Category::ToolInputs);
        self.totals.calls_carried += span.end.saturating_sub(span.start.max(self.counted_to));
        self.counted_to = self.counted_to.max(span.end);
        self.reads += usize::from(item.category == Category::FileReads);
    }
}

/// The sums by key, largest first.
pub(super) fn by_key<'a, K: Copy + Hash + Ord>(
    items: impl Iterator<Item = &'a Item>,
    calls: usize,
    key: impl Fn(&'a Item) -> Option<K>,
) -> Vec<(K, ItemSum)> {
    let mut sums: HashMap<K, ItemSum> = HashMap::default();
    for item in items {
        key(item).into_iter().for_each(|key| sums.entry(key).or_default().add(item, calls));
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|(key, sum)| (Reverse(sum.totals.tokens), *key));
    sums
}

pub(crate) fn files(contents: &Contents) -> Vec<FileGroup> {
    let items = contents.items.iter().filter(|item| item.category != Category::Startup);
    let sums = by_key(items, contents.splits.len(), Item::file);
    sums.into_iter()
        .map(|(path, sum)| FileGroup { path: FilePath::new(path), reads: sum.reads, totals: sum.totals })
        .collect()
}

pub(super) fn commands(contents: &Contents) -> Vec<CommandGroup> {
    named_groups(by_key(contents.items.iter(), contents.splits.len(), Item::command))
}

/// Reminders about a file are one kind, since the files have rows of their own.
pub(super) fn reminders(contents: &Contents) -> Vec<CommandGroup> {
    let of_files = Message::from("changes to files");
    let items = contents.items.iter().filter(|item| item.category == Category::Reminders && item.tokens.is_positive());
    named_groups(by_key(items, contents.splits.len(), |item| Some(item.file().map_or(item.label(), |_| &of_files))))
}

fn named_groups(sums: Vec<(&Message, ItemSum)>) -> Vec<CommandGroup> {
    sums.into_iter().map(|(name, sum)| CommandGroup { name: name.clone(), totals: sum.totals }).collect()
}

pub(super) fn turns(contents: &Contents) -> Vec<profile::TurnProfile> {
    let (items, calls) = (&contents.items, contents.splits.len());
    let ends = contents.turns.iter().skip(1).map(|next| next.item).chain([items.len()]);
    let turn = |(turn, end): (&Turn, usize)| {
        let message = &items[turn.item];
        let own = items
            .get(turn.item..end)
            .unwrap_or_default()
            .iter()
            .filter(|item| !matches!(item.category, Category::Startup | Category::Summary));
        profile::TurnProfile {
            line: turn.line,
            time: turn.time.map(Figure::of),
            prompt: message.label().clone(),
            tokens_added: own.map(|item| item.tokens).sum(),
            calls: items.get(end).map_or(calls, |next| next.first_call).saturating_sub(message.first_call),
            calls_carried: message.span(calls).len(),
        }
    };
    contents.turns.iter().zip(ends).map(turn).collect()
}

/// The `most` largest items, largest first.
pub(super) fn largest(items: &[Item], calls: usize, most: usize) -> Vec<profile::ItemProfile> {
    let mut ranked: Vec<&Item> = items.iter().filter(|item| item.tokens.is_positive()).collect();
    ranked.sort_by_key(|item| Reverse(item.tokens));
    let describe = |item: &Item| profile::ItemProfile {
        category: item.category,
        label: item.label().clone(),
        command: item.topic.command.clone(),
        tokens: item.tokens,
        basis: item.basis,
        line: item.line,
        first_call: item.first_call,
        calls_carried: item.span(calls).len(),
        in_window: item.is_live(),
    };
    ranked.into_iter().take(most).map(describe).collect()
}
