//! What each past compaction took, and what came of it.

use foldhash::HashSet;
use jiff::Timestamp;

use super::fates::{Before, Describer};
use super::rollup;
use super::window::Item;
use super::{Analysis, Scopes};
use crate::extract::Knowledge;
use crate::model::text::{FilePath, Words};
use crate::model::{Category, Fate, Figure, Usage, Version};
use crate::read::transcript::{Boundary, Trigger};
use crate::report::profile::{Compaction, Constraint, EditWithoutRule, Reread, Survival};
use crate::survival::{Forecast, Restored};

/// A compaction that follows another within this many calls is thrashing.
pub(super) const THRASHING_CALLS: usize = 3;
const REFILL_ITEMS: usize = 5;

#[derive(Debug)]
pub(crate) struct PastCompaction {
    pub(crate) line: usize,
    pub(super) time: Option<Timestamp>,
    pub(super) boundary: Boundary,
    pub(super) version: Option<Version>,
    pub(super) calls_before: usize,
    pub(crate) items_before: usize,
    pub(super) wait_seconds: Option<u64>,
    pub(super) before: Before,
    pub(super) forecast: Forecast,
    pub(super) restored: Vec<Restored>,
    pub(super) lost_constraints: Vec<Constraint>,
}

impl PastCompaction {
    pub(super) fn check_summary(&mut self, knowledge: &Knowledge, summary: &str) {
        let lost = knowledge.constraints_missing_from(summary).into_iter();
        self.lost_constraints =
            lost.map(|constraint| Constraint { text: Words::new(&constraint.text), line: constraint.line }).collect();
    }
}

pub(super) fn compactions(analysis: &Analysis, scopes: &Scopes) -> Vec<Compaction> {
    let window = &analysis.replay.window;
    let mut read_before: HashSet<&str> = HashSet::default();
    let mut items_seen = 0;
    let mut reports = Vec::new();
    for (index, past) in analysis.compactions.iter().enumerate() {
        read_before.extend(window.items[items_seen..past.items_before].iter().filter_map(file_read));
        items_seen = past.items_before;
        let next = analysis.compactions.get(index + 1);
        let cycle = &window.items[past.items_before..next.map_or(window.items.len(), |next| next.items_before)];
        let cycle_calls = past.calls_before..next.map_or(window.calls.len(), |next| next.calls_before);
        let facts = analysis.facts.compaction(past.version);
        // A file may end before the attachments are written.
        let is_recorded = facts.records_restored_files && (!past.restored.is_empty() || !cycle_calls.is_empty());
        let forecast = if is_recorded {
            past.forecast.clone().with_recorded(&past.restored, facts)
        } else {
            past.forecast.clone()
        };
        let mut describer =
            Describer { before: &past.before, facts, disk: &analysis.disk, meter: analysis.replay.meter.clone() };
        let mut unread = HashSet::default();
        let rereads: Vec<&Item> = cycle
            .iter()
            .filter(|item| file_read(item).is_some_and(|path| read_before.contains(path) && unread.insert(path)))
            .collect();
        let call_before = past
            .calls_before
            .checked_sub(1)
            .filter(|&call| index == 0 || call >= analysis.compactions[index - 1].calls_before);
        let is_thrashing =
            next.is_some_and(|next| next.boundary.trigger == Trigger::Auto) && cycle_calls.len() <= THRASHING_CALLS;
        reports.push(Compaction {
            line: past.line,
            time: past.time.map(Figure::of),
            trigger: past.boundary.trigger,
            calls_before: past.calls_before,
            context_before: call_before
                .map(|call| window.calls[call].usage.context())
                .or(past.boundary.pre_tokens)
                .unwrap_or(0),
            context_after: window.calls[cycle_calls].first().map(|call| call.usage.context()),
            wait_seconds: past.wait_seconds,
            is_recorded,
            survival: with_attached_sizes(describer.rows(&forecast), cycle, past.calls_before),
            lost_constraints: past.lost_constraints.clone(),
            edits_without_rule: edits_without_rule(analysis, past.line, &forecast, scopes),
            reread_tokens: rereads.iter().map(|item| item.tokens).sum(),
            reread_cost: carrying_cost(analysis, &rereads, past.time),
            rereads: rereads
                .iter()
                .filter_map(|item| {
                    Some(Reread { path: FilePath::new(item.file()?), tokens: item.tokens, line: item.line })
                })
                .collect(),
            is_thrashing,
            refilled_by: if is_thrashing {
                rollup::largest(cycle, window.calls.len(), REFILL_ITEMS)
            } else {
                Vec::new()
            },
        });
    }
    reports
}

/// A file that came back has the size of what the client attached, where the transcript holds that.
fn with_attached_sizes(mut rows: Vec<Survival>, cycle: &[Item], first_call: usize) -> Vec<Survival> {
    let attached = cycle.iter().take_while(|item| item.first_call <= first_call);
    for item in attached.filter(|item| item.category == Category::FileReads && item.result_of.is_none()) {
        let path = item.file().map(FilePath::new);
        let row = rows.iter_mut().find(|row| row.fate == Fate::Restored && row.path == path);
        row.into_iter().for_each(|row| row.tokens_after = item.tokens);
    }
    rows
}

/// The file that the Read tool returned; what the client attached is not a read.
fn file_read(item: &Item) -> Option<&str> {
    item.file().filter(|_| item.category == Category::FileReads && item.result_of.is_some())
}

/// One write to the cache, and a read for each further call that carried them.
fn carrying_cost(analysis: &Analysis, items: &[&Item], time: Option<Timestamp>) -> Option<f64> {
    let calls = analysis.replay.window.calls.len();
    let written = items.iter().map(|item| item.tokens).sum();
    let read = items.iter().map(|item| item.tokens * item.span(calls).len().saturating_sub(1) as u64).sum();
    let for_an_hour = if analysis.cache.lifetime() > 300 { written } else { 0 };
    let tariff = analysis.facts.prices.tariff(&analysis.replay.meter.model);
    let usage = Usage { cache_write: written, cache_write_1h: for_an_hour, cache_read: read, ..Usage::default() };
    tariff.dollars(tariff.rates(written, false, time).cost(&usage))
}

/// An edit brings a rule back only after it is made, so the first one counts too.
fn edits_without_rule(analysis: &Analysis, line: usize, forecast: &Forecast, scopes: &Scopes) -> Vec<EditWithoutRule> {
    let later_loads = &analysis.rule_loads[analysis.rule_loads.partition_point(|rule| rule.line < line)..];
    let later_edits = &analysis.edits[analysis.edits.partition_point(|(edit, _)| *edit < line)..];
    let mut found = Vec::new();
    for lost in forecast.rules.iter().filter(|rule| rule.fate == Fate::Lost) {
        let back_on = later_loads.iter().find(|rule| rule.path == lost.rule.path).map_or(usize::MAX, |rule| rule.line);
        let blind = later_edits
            .iter()
            .take_while(|(edit, _)| *edit < back_on)
            .filter(|(_, path)| scopes.covers(&lost.rule.path, path));
        found.extend(blind.map(|(line, path)| EditWithoutRule {
            rule_path: FilePath::new(&lost.rule.path),
            path: FilePath::new(path),
            line: *line,
        }));
    }
    found.sort_by_key(|edit| edit.line);
    found
}
