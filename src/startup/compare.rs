//! The startup load at two commits, and along a history.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::model::text::{Name, Words};
use crate::model::{Figure, Tokens};
use crate::read::workspace::revision::GitCommit;
use crate::report::budget::{Budget, Comparison, HistoryPoint, ItemChange, ItemKind};

pub(crate) fn against(revision: &str, commit: &GitCommit, before: &Budget, after: &Budget) -> Comparison {
    Comparison {
        name: Name::new(revision),
        commit: Name::new(&commit.id),
        total: before.total,
        editable: before.editable,
        change: after.editable.signed() - before.editable.signed(),
        changes: changes(Some(before), after),
    }
}

/// The points of a history, given its commits oldest first.
#[derive(Default)]
pub(crate) struct LoadHistory {
    pub(crate) points: Vec<HistoryPoint>,
    last: Option<Budget>,
}

impl LoadHistory {
    /// Starts in the middle: what this commit holds was not added by it.
    pub(crate) fn start_at(&mut self, commit: &GitCommit, budget: Budget) {
        self.points.push(point(commit, &budget, Vec::new()));
        self.last = Some(budget);
    }

    pub(crate) fn add(&mut self, commit: &GitCommit, budget: Budget) {
        let changes = changes(self.last.as_ref(), &budget);
        if !changes.is_empty() || self.last.as_ref().is_none_or(|last| last.total != budget.total) {
            self.points.push(point(commit, &budget, changes));
        }
        self.last = Some(budget);
    }
}

fn point(commit: &GitCommit, budget: &Budget, changes: Vec<ItemChange>) -> HistoryPoint {
    HistoryPoint {
        commit: Name::new(&commit.id),
        time: Figure::of(commit.time),
        subject: Words::new(&commit.subject),
        total: budget.total,
        editable: budget.editable,
        change: changes.iter().map(|change| change.change).sum(),
        changes,
    }
}

/// The editable items whose cost differs, largest difference first.
fn changes(before: Option<&Budget>, after: &Budget) -> Vec<ItemChange> {
    let mut sides: BTreeMap<_, (ItemKind, [Option<Tokens>; 2])> = BTreeMap::new();
    for (side, budget) in [before, Some(after)].into_iter().enumerate() {
        for item in budget.iter().flat_map(|budget| &budget.items).filter(|item| item.is_editable()) {
            let (kind, tokens) = sides.entry((&item.path, &item.name)).or_insert((item.kind, [None; 2]));
            (*kind, tokens[side]) = (item.kind, Some(item.tokens));
        }
    }
    let differing = sides.into_iter().filter(|(_, (_, [before, after]))| before != after);
    let mut changes: Vec<ItemChange> = differing
        .map(|((path, name), (kind, [before, after]))| {
            let change = after.unwrap_or(Tokens::ZERO).signed() - before.unwrap_or(Tokens::ZERO).signed();
            ItemChange { kind, path: path.clone(), name: name.clone(), before, after, change }
        })
        .collect();
    changes.sort_by_key(|change| Reverse(change.change.abs()));
    changes
}
