//! Every session added up. A call that several files hold, and what led to it, counts once.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::Lens;
use super::replay::Replay;
use super::rollup::Sum;
use super::tools;
use super::window::{Item, Subject, Window};
use crate::model::{Category, Message, Notices, Result, Split};
use crate::read::locate::Start;
use crate::read::transcript::{self, Record};
use crate::report::profile::{AllProfiles, SharedItem};
use crate::survival::Events;

const LISTED_ITEMS: usize = 1000;

/// One session's window, with each item labelled by its group.
pub(crate) struct Replayed(Window);

pub(crate) fn replay(path: &Path, lens: Lens, notices: &mut Notices) -> Result<Replayed> {
    let start = Start::of(path)?;
    let mut replay =
        Replay::new(lens, start.model.as_deref().unwrap_or("default"), start.folder.as_deref().unwrap_or(""));
    replay.describe = tools::describe_group;
    let mut events = Events::default();
    transcript::read(path, None, &mut |record: &Record| replay.observe(record, &events.of(record)), notices)?;
    replay.close_response();
    for item in &mut replay.window.items {
        (item.result_of, item.subject) = (None, Subject::None);
        if item.category == Category::Prompts {
            item.label = "your messages".into();
        }
    }
    Ok(Replayed(replay.window))
}

pub(crate) fn add_up(sessions: &[Replayed]) -> AllProfiles {
    let mut known_calls: HashSet<&str> = HashSet::default();
    let mut categories = Split::default();
    let mut shared: HashMap<(Category, &Message), SharedItem> = HashMap::default();
    for Replayed(window) in sessions {
        let is_new: Vec<bool> = window.calls.iter().map(|call| known_calls.insert(&call.id)).collect();
        // An item counts with the first call that carried it; what no call carried was never in a window.
        let is_counted = |item: &&Item| is_new.get(item.first_call) == Some(&true) && item.tokens > 0;
        let mut own: HashMap<(Category, &Message), (Sum, usize)> = HashMap::default();
        for item in window.items.iter().filter(is_counted) {
            categories[item.category] += item.tokens as i64;
            let (sum, uses) = own.entry((item.category, &item.label)).or_default();
            sum.add(item, window.calls.len());
            *uses += 1;
        }
        let mut last_gap = 0;
        for (call, is_new) in window.calls.iter().zip(is_new) {
            let gap = call.split[Category::Unattributed];
            categories[Category::Unattributed] += if is_new { gap - last_gap } else { 0 };
            last_gap = gap;
        }
        for ((category, label), (Sum { totals, .. }, uses)) in own {
            let blank = || SharedItem {
                category,
                label: label.clone(),
                tokens: 0,
                line: totals.line,
                calls_carried: 0,
                uses: 0,
                sessions: 0,
            };
            let item = shared.entry((category, label)).or_insert_with(blank);
            item.tokens += totals.tokens;
            item.calls_carried += totals.calls_carried;
            item.uses += uses;
            item.sessions += 1;
        }
    }
    let mut items: Vec<SharedItem> = shared.into_values().collect();
    items.sort_by(|a, b| (Reverse(a.tokens), a.category, &a.label).cmp(&(Reverse(b.tokens), b.category, &b.label)));
    items.truncate(LISTED_ITEMS);
    AllProfiles { sessions: sessions.len(), calls: known_calls.len(), categories, items }
}
