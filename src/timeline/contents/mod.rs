//! The window's contents over time.
//!
//! The invariant: at each call the items sum to the recorded context. What no item explains is
//! `unattributed`, and is never spread over the items.

mod additions;
mod base;
pub(super) mod filling;
mod item;
mod packing;
mod thinking;

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use crate::model::sharing::share;
use crate::model::{Basis, Category, Split, Tokens};
pub(super) use base::Inheritance;
use item::Departure;
pub(crate) use item::{Carrier, Item, ItemSubject, Tool, Topic, Traits};
use serde::{Deserialize, Serialize};

pub(crate) type Topics = HashSet<Arc<Topic>>;

/// A message that the user typed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    /// The message, as an index into the items. The turn's items follow it.
    pub(crate) item: usize,
    /// Whether a `git commit` succeeded in it.
    pub(crate) has_commit: bool,
}

/// A message that the user typed, and the calls that answered it.
#[derive(Clone, Debug)]
pub(crate) struct UserRequest {
    pub(crate) line: usize,
    pub(crate) calls: Range<usize>,
}

/// Where a compaction falls among the items, and the window that it found.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CompactionPoint {
    pub(crate) items_before: usize,
    pub(crate) before: Before,
}

/// The window as a compaction finds it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Before {
    pub(crate) startup: Tokens,
    /// The part of the startup load, and of later additions to it, that is sent again.
    pub(crate) resent: Tokens,
    pub(crate) hook_output: Tokens,
    /// The listing of skills, where the client does not send it again.
    pub(crate) lost_listing: Tokens,
    /// What stays word for word.
    pub(crate) tail: Split,
    /// The lines of the user's messages that stay whole.
    pub(crate) kept_prompt_lines: Vec<usize>,
    /// All the rest.
    pub(crate) earlier: Split,
    pub(crate) by_file: HashMap<String, Tokens>,
}

/// An instruction file whose text the window held already, under another path.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RepeatedFile {
    /// Indices into the items.
    pub(crate) first: usize,
    pub(crate) again: usize,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Contents {
    #[serde(with = "packing")]
    pub(crate) items: Vec<Item>,
    pub(crate) turns: Vec<Turn>,
    /// One for each of the timeline's compactions.
    pub(crate) cuts: Vec<CompactionPoint>,
    /// What each call carried.
    pub(crate) splits: Vec<Split>,
    /// For each call, how much of its growth no text shows and was charged to a cause because that fits.
    pub(crate) fits: Vec<i64>,
    pub(crate) repeats: Vec<RepeatedFile>,
    /// What the first call holds beyond the startup load and the file's own lines.
    pub(crate) unseen_history: Tokens,
    /// Whether this client records each attachment as it was sent.
    pub(crate) records_rendering: bool,
    /// The indices of the items that are in the window now, and their sum.
    live: Vec<usize>,
    split: Split,
    /// The part of the first call that nothing in the transcript shows.
    base: Option<usize>,
    is_base_guessed: bool,
    /// The startup load that the latest compaction was to send again, until a call shows it.
    awaited_startup: Option<Tokens>,
    /// While items are added, the topics so far. Most items have the same one as an earlier item.
    #[serde(skip)]
    topics: Topics,
}

impl Contents {
    fn add(&mut self, mut item: Item) -> usize {
        share(&mut item.topic, &mut self.topics);
        self.split[item.category] += item.tokens.signed();
        self.live.push(self.items.len());
        self.items.push(Item { first_call: self.splits.len(), ..item });
        self.items.len() - 1
    }

    /// Changes the size of an item that is in the window.
    fn grow(&mut self, index: usize, tokens: i64) {
        let item = &mut self.items[index];
        let tokens = tokens.max(-item.tokens.signed());
        item.tokens = item.tokens.changed_by(tokens);
        if item.is_live() {
            self.split[item.category] += tokens;
        }
    }

    pub(crate) fn live(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.live.iter().map(|&index| &self.items[index])
    }

    /// The items in the window now, by category; nothing is `unattributed` here.
    fn split(&self) -> Split {
        self.split
    }

    /// The recorded context less the items, if a call had this context now.
    fn gap(&self, context: Tokens) -> i64 {
        context.signed() - self.split.total()
    }

    /// Takes items out of the window, on account of this line. Only those from index `from` on are looked at.
    fn remove(&mut self, from: usize, line: usize, leaves: impl Fn(usize, &Item) -> bool) {
        let departure = Departure::new(self.splits.len(), line);
        let mut recent = self.live.split_off(self.live.partition_point(|&index| index < from));
        recent.retain(|&index| {
            let item = &mut self.items[index];
            if Some(index) != self.base && leaves(index, item) {
                item.left = Some(departure);
                self.split[item.category] -= item.tokens.signed();
            }
            item.is_live()
        });
        self.live.append(&mut recent);
    }

    /// Goes back to the window as it was after line `to`, even across a compaction.
    fn rewind(&mut self, to: usize, line: usize) {
        self.remove(0, line, |_, item| item.line > to && item.category != Category::Startup);
        if self.base.is_some_and(|base| self.items[base].line > to) {
            // Before the first call, the client builds the startup load anew.
            self.awaited_startup = Some(self.resent_startup());
            self.remove(0, line, |_, item| item.line > to);
        }
        if self.live().any(|item| item.category != Category::Startup) {
            return;
        }
        for (index, item) in self.items.iter_mut().enumerate() {
            if item.line <= to && item.category != Category::Startup && item.left.is_some_and(|left| left.is_after(to))
            {
                item.left = None;
                self.split[item.category] += item.tokens.signed();
                self.live.push(index);
            }
        }
        self.live.sort_unstable();
    }

    /// Gives every item its size in the other vocabulary.
    fn recount(&mut self) {
        for index in self.live.clone() {
            let drift = self.items[index].drift;
            self.items[index].drift = -drift;
            self.grow(index, drift.into());
        }
    }

    /// Charges an item with what a call of this context leaves unexplained, within bounds. Gives the change.
    fn fit(&mut self, index: usize, context: Tokens, bounds: (i64, i64)) -> i64 {
        let change = self.unexplained_step(context).clamp(bounds.0, bounds.1);
        self.grow(index, change);
        self.items[index].basis = Basis::Estimated;
        change
    }

    /// Records a call, which carried all that is in the window.
    fn call(&mut self, context: Tokens, fitted: i64) {
        self.splits.push(self.split);
        self.fits.push(fitted);
        self.settle_call(context);
    }

    /// Makes the latest call sum to this context.
    fn settle_call(&mut self, context: Tokens) {
        if let Some(split) = self.splits.last_mut() {
            split[Category::Unattributed] += context.signed() - split.total();
        }
    }

    /// Gives back the room that only adding items needs.
    fn shrink(&mut self) {
        self.topics = Topics::default();
        self.items.shrink_to_fit();
        self.splits.shrink_to_fit();
    }

    /// Makes equal topics one across many sessions.
    pub(crate) fn share_topics(&mut self, known: &mut Topics) {
        // The old topics are held, so that no new one can take the address of one.
        let mut shared: HashMap<*const Topic, [Arc<Topic>; 2]> = HashMap::default();
        for item in &mut self.items {
            let [_, new] = shared.entry(Arc::as_ptr(&item.topic)).or_insert_with(|| {
                let old = Arc::clone(&item.topic);
                share(&mut item.topic, known);
                [old, Arc::clone(&item.topic)]
            });
            item.topic = Arc::clone(new);
        }
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = UserRequest> {
        let starts = || self.turns.iter().map(|turn| self.items[turn.item].first_call);
        let spans = starts().zip(starts().skip(1).chain([self.splits.len()]));
        self.turns.iter().zip(spans).map(|(turn, (start, end))| UserRequest { line: turn.line, calls: start..end })
    }

    /// The place among the turns of the one that brought the item at this index.
    pub(crate) fn turn_of(&self, item: usize) -> Option<usize> {
        self.turns.partition_point(|turn| turn.item <= item).checked_sub(1)
    }

    /// The request that this line of the transcript is, or belongs to.
    pub(crate) fn request_on(&self, line: usize) -> Option<UserRequest> {
        self.requests().take_while(|request| request.line <= line).last()
    }

    /// The indices of the calls that carried this item.
    pub(crate) fn span(&self, item: &Item) -> Range<usize> {
        item.span(self.splits.len())
    }

    /// Whether no call has followed the latest compaction.
    pub(crate) fn awaits_startup(&self) -> bool {
        self.awaited_startup.is_some()
    }

    /// The part of the window that the client builds again after a compaction.
    pub(crate) fn resent_startup(&self) -> Tokens {
        let resent = self.live().filter(|item| item.is_resent).map(|item| item.tokens).sum();
        self.awaited_startup.unwrap_or(Tokens::ZERO).max(resent)
    }

    fn unattributed(&self) -> i64 {
        self.splits.last().map_or(0, |split| split[Category::Unattributed])
    }

    /// How much `unattributed` would change, if a call had this context now.
    fn unexplained_step(&self, context: Tokens) -> i64 {
        self.gap(context) - self.unattributed()
    }

    /// What the next call would carry. After a compaction the client's own `post_tokens` is a floor for the rest.
    pub(super) fn next_split(&self, post_tokens: Option<Tokens>) -> Split {
        let mut split = self.split;
        split[Category::Unattributed] = self.unattributed();
        if self.awaits_startup() {
            let rest = self.split.total() - split[Category::Startup];
            split[Category::Startup] = split[Category::Startup].max(self.resent_startup().signed());
            split[Category::Unattributed] = (post_tokens.unwrap_or(Tokens::ZERO).signed() - rest).max(0);
        }
        split
    }

    /// Gives the tokens that stay of each of the user's latest messages within these bytes, by its index. The message
    /// at the edge loses its middle.
    fn kept_prompts(&self, mut room: u64) -> HashMap<usize, Tokens> {
        let mut prompts: Vec<(usize, &Item)> = self.live.iter().map(|&index| (index, &self.items[index])).collect();
        prompts.retain(|(_, item)| room > 0 && item.traits.typed_bytes > 0);
        prompts.sort_by_key(|(index, item)| std::cmp::Reverse((item.line, *index)));
        let kept = prompts.into_iter().map_while(|(index, item)| {
            let bytes = u64::from(item.traits.typed_bytes);
            let taken = Some(bytes.min(room)).filter(|taken| *taken > 0)?;
            room -= taken;
            Some((index, item.tokens * taken / bytes))
        });
        kept.collect()
    }

    /// Gives the items as a compaction would find them that keeps these lines, and so many bytes of the user's messages.
    pub(crate) fn before(&self, kept: Range<usize>, prompt_bytes: u64) -> Before {
        let mut before = Before { resent: self.resent_startup(), ..Before::default() };
        for item in self.live() {
            let is_lost = |carrier| item.carrier() == carrier && !item.is_resent && !kept.contains(&item.line);
            match item.category {
                Category::Startup if is_lost(Carrier::Hook) => before.hook_output += item.tokens,
                Category::Startup if is_lost(Carrier::SkillListing) => before.lost_listing += item.tokens,
                Category::Startup => before.startup += item.tokens,
                category if kept.contains(&item.line) => before.tail[category] += item.tokens.signed(),
                category => before.earlier[category] += item.tokens.signed(),
            }
            if let Some(path) = item.file().filter(|_| item.category != Category::Startup) {
                *before.by_file.entry(path.to_owned()).or_default() += item.tokens;
            }
        }
        let prompts = self.kept_prompts(prompt_bytes);
        let whole = prompts
            .iter()
            .map(|(index, tokens)| (&self.items[*index], tokens))
            .filter(|(item, tokens)| item.tokens == **tokens && item.basis != Basis::Estimated);
        before.kept_prompt_lines = whole.map(|(item, _)| item.line).collect();
        let prompts = prompts.into_values().sum::<Tokens>().signed();
        before.earlier[Category::Prompts] -= prompts;
        before.tail[Category::Prompts] += prompts;
        before
    }
}
