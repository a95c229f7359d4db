//! Every session added up. A call that several files hold, and what led to it, counts once.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::bill::{Payer, payer};
use super::ledger::{Id, Ledger};
use super::rollup::ItemSum;
use crate::model::{Category, Message, Split};
use crate::report::profile::{AllProfiles, ProfileTotals, SharedItem};
use crate::timeline::contents::Item;

const LISTED_ITEMS: usize = 1000;

/// What one source added to the windows of the sessions.
#[derive(Default)]
struct AddedUp {
    totals: ProfileTotals,
    sessions: usize,
    categories: Split,
}

pub(crate) fn add_up(ledger: &Ledger) -> AllProfiles {
    let (mut categories, mut calls) = (Split::default(), 0);
    let mut sources: BTreeMap<Id, AddedUp> = BTreeMap::new();
    for account in ledger.accounts() {
        let (contents, counts) = (&account.session.timeline.contents, &account.session.counts);
        calls += account.session.counted_calls().count();
        // An item counts with the first call that carried it; what no call carried was never in a window.
        let is_counted = |item: &&Item| counts.get(item.first_call) == Some(&true) && item.tokens.is_positive();
        let mut own: HashMap<&Message, (&Item, ItemSum, Split)> = HashMap::default();
        for item in contents.items.iter().filter(is_counted) {
            categories[item.category] += item.tokens.signed();
            let (_, sum, split) = own.entry(item.group()).or_insert((item, ItemSum::default(), Split::default()));
            sum.add(item, counts.len());
            split[item.category] += item.tokens.signed();
        }
        let mut last_gap = 0;
        for (split, counts) in contents.splits.iter().zip(counts) {
            let gap = split[Category::Unattributed];
            categories[Category::Unattributed] += if *counts { gap - last_gap } else { 0 };
            last_gap = gap;
        }
        let mut own: Vec<_> =
            own.into_values().map(|(item, sum, split)| (Id::of_source(payer(item), account), sum, split)).collect();
        own.sort_by(|(one, first, _), (other, second, _)| (one, first.totals.line).cmp(&(other, second.totals.line)));
        for alike in own.chunk_by(|(one, ..), (other, ..)| one == other) {
            let added = sources.entry(alike[0].0.clone()).or_default();
            added.sessions += 1;
            alike.iter().for_each(|(_, sum, split)| added.include(sum.totals, split));
        }
    }
    let mut sources: Vec<(Id, AddedUp)> = sources.into_iter().collect();
    sources.sort_by_key(|(_, added)| Reverse(added.totals.tokens));
    let billed = ledger.sources();
    let cost = |id: &Id, categories: &Split| {
        // The bill shares out the startup load by its parts, of which only a file is a source here too.
        let is_billed_whole = categories[Category::Startup] == 0 || matches!(id, Id::Source(Payer::File(_), _));
        let source = billed.parts.get(id).filter(|_| is_billed_whole)?;
        ledger.bill.dollars(source.charge.amount)
    };
    let item = |(id, AddedUp { totals, sessions, categories }): (Id, AddedUp)| SharedItem {
        category: categories
            .iter()
            .max_by_key(|(_, tokens)| *tokens)
            .map_or(Category::Unattributed, |(category, _)| category),
        label: ledger.label(&id),
        tokens: totals.tokens,
        line: totals.line,
        calls_carried: totals.calls_carried,
        uses: totals.uses,
        sessions,
        cost: cost(&id, &categories),
    };
    let items = sources.into_iter().take(LISTED_ITEMS).map(item).collect();
    AllProfiles { sessions: ledger.accounts().len(), calls, categories, items }
}

impl AddedUp {
    fn include(&mut self, totals: ProfileTotals, categories: &Split) {
        self.totals.line = if self.totals.line == 0 { totals.line } else { self.totals.line };
        self.totals.tokens += totals.tokens;
        self.totals.calls_carried += totals.calls_carried;
        self.totals.uses += totals.uses;
        categories.iter().for_each(|(category, tokens)| self.categories[category] += tokens);
    }
}
