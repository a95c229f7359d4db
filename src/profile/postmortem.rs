//! What each past compaction took, and what came of it.

use foldhash::HashSet;
use jiff::Timestamp;

use super::fates::Describer;
use super::{Analysis, rollup};
use crate::carry::{self, Quote};
use crate::model::text::{FilePath, Name, Words};
use crate::model::{Category, Fate, Figure, Tokens};
use crate::read::event::{CompactionCause, Rule};
use crate::report::profile::{CompactionProfile, Constraint, EditWithoutRule, Reread, Survival};
use crate::simulate::survival::Forecast;
use crate::timeline::Whole;
use crate::timeline::contents::Item;
use crate::timeline::scope::Scopes;

/// A compaction that follows another within this many calls is thrashing.
pub(super) const THRASHING_CALLS: usize = 3;
const REFILL_ITEMS: usize = 5;

pub(super) fn compactions(analysis: &Analysis) -> Vec<CompactionProfile> {
    let timeline = &analysis.timeline;
    let (items, calls) = (&timeline.contents.items, &timeline.calls);
    let (rules, mut left_out) = (RuleHistory::of(timeline), carry::left_out(&timeline.talk).peekable());
    let mut read_before: HashSet<&str> = HashSet::default();
    let mut reports = Vec::new();
    let cuts = &timeline.contents.cuts;
    for (index, (past, restored)) in timeline.compactions.iter().zip(timeline.restorations()).enumerate() {
        let (previous, next) = (timeline.compactions[..index].last(), timeline.compactions.get(index + 1));
        let cut = &cuts[index];
        let earlier_items = &items[cuts[..index].last().map_or(0, |previous| previous.items_before)..cut.items_before];
        let earlier_calls = &calls[previous.map_or(0, |previous| previous.calls_before)..past.calls_before];
        let cycle = &items[cut.items_before..cuts.get(index + 1).map_or(items.len(), |next| next.items_before)];
        let cycle_calls = &calls[past.calls_before..next.map_or(calls.len(), |next| next.calls_before)];
        let cycle_end = next.map_or(usize::MAX, |next| next.line);
        read_before.extend(earlier_items.iter().filter_map(file_read));

        let facts = analysis.facts.compaction(past.version);
        // A file may end before the attachments are written.
        let is_recorded = facts.records_restored_files && (!restored.is_empty() || !cycle_calls.is_empty());
        let forecast = analysis.survival.past[index].clone();
        let forecast = if is_recorded { forecast.with_recorded(&restored, facts) } else { forecast };
        let is_partial = matches!(past.boundary.cause, CompactionCause::SummarizeFrom | CompactionCause::SummarizeUpTo);
        let mut describer = Describer {
            before: &cut.before,
            is_partial,
            keeps_prompts: past.client.kept_prompt_bytes > 0,
            facts,
            disk: &analysis.disk,
            meter: analysis.meter.clone(),
        };
        let rereads = rereads(cycle, &read_before);
        let unmentioned = std::iter::from_fn(|| left_out.next_if(|(line, _)| *line < cycle_end)).last();
        let is_thrashing = next.is_some_and(|next| next.is_by_window()) && cycle_calls.len() <= THRASHING_CALLS;
        reports.push(CompactionProfile {
            line: past.line,
            time: past.time.map(Figure::of),
            trigger: past.boundary.cause.trigger(),
            cause: past.boundary.cause,
            calls_before: past.calls_before,
            context_before: earlier_calls
                .last()
                .map(|call| call.context())
                .or(past.boundary.pre_tokens)
                .unwrap_or(Tokens::ZERO),
            context_after: cycle_calls.first().map(|call| call.context()),
            wait_seconds: past.wait_seconds,
            is_recorded,
            survival: with_attached_sizes(describer.rows(&forecast), cycle, past.calls_before),
            lost_constraints: unmentioned
                .iter()
                .flat_map(|(_, quotes)| quotes)
                .filter(|quote| !cut.before.kept_prompt_lines.contains(&quote.line))
                .map(constraint)
                .collect(),
            edits_without_rule: rules.edits_without(past.line, &forecast),
            reread_tokens: rereads.iter().map(|item| item.tokens).sum(),
            reread_cost: carrying_cost(analysis, &rereads, past.time),
            rereads: rereads.into_iter().filter_map(reread).collect(),
            is_thrashing,
            refilled_by: rollup::largest(if is_thrashing { cycle } else { &[] }, calls.len(), REFILL_ITEMS),
        });
    }
    reports
}

pub(crate) fn constraint(quote: &Quote) -> Constraint {
    Constraint { text: Words::new(&quote.text), line: quote.line, session: quote.session.as_ref().map(Name::new) }
}

/// The first read of each file that was read before.
fn rereads<'a>(cycle: &'a [Item], read_before: &HashSet<&str>) -> Vec<&'a Item> {
    let mut seen = HashSet::default();
    let mut is_reread = |path| read_before.contains(path) && seen.insert(path);
    cycle.iter().filter(|item| file_read(item).is_some_and(&mut is_reread)).collect()
}

fn reread(item: &Item) -> Option<Reread> {
    Some(Reread { path: FilePath::new(item.file()?), tokens: item.tokens, line: item.line })
}

/// A file that came back has the size of what the client attached, where the transcript holds that.
fn with_attached_sizes(mut rows: Vec<Survival>, cycle: &[Item], first_call: usize) -> Vec<Survival> {
    let attached = cycle.iter().take_while(|item| item.first_call <= first_call);
    for item in attached.filter(|item| item.category == Category::FileReads && !item.is_result) {
        let path = item.file().map(FilePath::new);
        let row = rows.iter_mut().find(|row| row.fate == Fate::Restored && row.path == path);
        row.into_iter().for_each(|row| row.tokens_after = item.tokens);
    }
    rows
}

/// The file that the Read tool returned; what the client attached is not a read.
fn file_read(item: &Item) -> Option<&str> {
    item.file().filter(|_| item.category == Category::FileReads && item.is_result)
}

/// One write to the cache, and a read for each further call that carried them.
fn carrying_cost(analysis: &Analysis, items: &[&Item], time: Option<Timestamp>) -> Option<f64> {
    let calls = analysis.timeline.calls.len();
    let written: Tokens = items.iter().map(|item| item.tokens).sum();
    let read: Tokens = items.iter().map(|item| item.tokens * item.span(calls).len().saturating_sub(1) as u64).sum();

    let tariff = analysis.facts.prices.tariff(&analysis.meter.model);
    let rates = tariff.rates(written, false, time);
    tariff.dollars(
        written.float() * rates.write(analysis.timeline.evidence.cache_lifetime) + read.float() * rates.cache_read,
    )
}

/// Every load of a rule and every edit, in order.
struct RuleHistory<'a> {
    loads: Vec<&'a Rule>,
    edits: Vec<(usize, &'a str)>,
    scopes: Scopes<'a>,
}

impl<'a> RuleHistory<'a> {
    fn of(timeline: &'a Whole) -> Self {
        Self { loads: timeline.rule_loads().collect(), edits: timeline.edits(), scopes: Scopes::of(timeline) }
    }

    /// An edit brings a rule back only after it is made, so the first one counts too.
    fn edits_without(&self, line: usize, forecast: &Forecast) -> Vec<EditWithoutRule> {
        let later_loads = &self.loads[self.loads.partition_point(|rule| rule.line < line)..];
        let later_edits = &self.edits[self.edits.partition_point(|(edit, _)| *edit < line)..];
        let mut found = Vec::new();
        for lost in forecast.lost_rules() {
            let back_on = later_loads.iter().find(|rule| rule.path == lost.path).map_or(usize::MAX, |rule| rule.line);
            let meanwhile = later_edits.iter().take_while(|(edit, _)| *edit < back_on);
            let blind = meanwhile.filter(|(_, path)| self.scopes.covers(&lost.path, path));
            found.extend(blind.map(|&(line, path)| EditWithoutRule {
                rule_path: FilePath::new(&lost.path),
                path: FilePath::new(path),
                line,
            }));
        }
        found.sort_by_key(|edit| edit.line);
        found
    }
}
