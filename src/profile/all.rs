//! Every session added up. A call that several files hold, and what led to it, counts once.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::rollup::Sum;
use crate::model::time::Interval;
use crate::model::{Category, Message, Split, Tokens};
use crate::report::profile::{AllProfiles, SharedItem};
use crate::timeline::Costs;
use crate::timeline::contents::Item;

const LISTED_ITEMS: usize = 1000;

pub(crate) fn add_up(sessions: &[Costs], period: Interval) -> AllProfiles {
    let mut known_calls: HashSet<(&str, Tokens)> = HashSet::default();
    let mut categories = Split::default();
    let mut shared: HashMap<(Category, &Message), SharedItem> = HashMap::default();
    for session in sessions {
        let (calls, contents) = (&session.calls, &session.contents);
        let is_new: Vec<bool> = calls
            .iter()
            .map(|call| period.holds(call.time) && known_calls.insert((&call.id, call.context())))
            .collect();
        // An item counts with the first call that carried it; what no call carried was never in a window.
        let is_counted = |item: &&Item| is_new.get(item.first_call) == Some(&true) && item.tokens.is_positive();
        let mut own: HashMap<(Category, &Message), (Sum, usize)> = HashMap::default();
        for item in contents.items.iter().filter(is_counted) {
            categories[item.category] += item.tokens.signed();
            let (sum, uses) = own.entry((item.category, item.label())).or_default();
            sum.add(item, calls.len());
            *uses += 1;
        }
        let mut last_gap = 0;
        for (split, is_new) in contents.splits.iter().zip(is_new) {
            let gap = split[Category::Unattributed];
            categories[Category::Unattributed] += if is_new { gap - last_gap } else { 0 };
            last_gap = gap;
        }
        for ((category, label), (Sum { totals, .. }, uses)) in own {
            let blank = || SharedItem {
                category,
                label: label.clone(),
                tokens: Tokens::ZERO,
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
