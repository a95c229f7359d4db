//! A bill as a tree, for the flame graph.

use std::collections::BTreeMap;

use super::bill::{Bill, Charge, charge_items};
use super::spend::Spend;
use crate::model::{Category, Message};
use crate::report::page::Frame;
use crate::report::review::Source;
use crate::timeline::Costs;
use crate::timeline::contents::{Item, Subject};

/// Smaller shares of the bill are put together, which bounds the size of the tree.
const LEAST_SHARE: f64 = 0.0005;
pub(crate) const THE_REST: &str = "the smaller ones together";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    label: Message,
    /// Only a request has one. It tells two of the same words apart.
    call: Option<usize>,
}

impl Step {
    fn new(label: impl Into<Message>) -> Self {
        Self { label: label.into(), call: None }
    }
}

struct Entry {
    /// From the root down.
    steps: Vec<Step>,
    category: Category,
    charge: Charge,
}

/// `subagents` is what their own calls cost.
pub(crate) fn of_session(timeline: &Costs, subagents: Spend) -> Frame {
    let (contents, bill) = (&timeline.contents, Bill::of(timeline, |_| true));
    let spend = Spend::of(timeline, &timeline.calls) + subagents;
    let (charges, _) = charge_items(timeline, &|_| true);
    let entry = |(index, (item, charge)): (usize, (&Item, Charge))| {
        let turn = contents.turns[..contents.turns.partition_point(|turn| turn.item <= index)].last();
        let request = turn.map(|turn| &contents.items[turn.item]);
        let request = request.map(|own| Step { label: own.label().clone(), call: Some(own.first_call) });
        let request = request.unwrap_or_else(|| Step::new("the work before the first request"));
        let steps = [request].into_iter().chain(tool_and_subject(item)).collect();
        Entry { steps, category: item.category, charge }
    };
    let items = contents.items.iter().zip(charges).enumerate().map(entry);
    let mut entries: Vec<Entry> = items.filter(|entry| entry.category != Category::Startup).collect();
    for ((category, payer), charge) in bill.sorted() {
        if matches!(category, Category::Startup | Category::Unattributed) {
            entries.push(Entry {
                steps: vec![Step::new(category.label()), Step::new(payer.label())],
                category,
                charge,
            });
        }
    }
    let charge = Charge { tokens: 0, amount: subagents.amount };
    entries.push(Entry { steps: vec![Step::new("the subagents' own calls")], category: Category::Subagents, charge });
    tree("The whole session", &entries, spend)
}

pub(crate) fn of_sources(sources: &[Source], spend: Spend) -> Frame {
    let entry = |source: &Source| Entry {
        steps: vec![Step::new(source.category.label()), Step::new(source.label.clone())],
        category: source.category,
        charge: Charge { tokens: source.tokens, amount: source.share * spend.amount },
    };
    tree("All the sessions", &sources.iter().map(entry).collect::<Vec<_>>(), spend)
}

/// What no tool brought goes by its category.
fn tool_and_subject(item: &Item) -> Vec<Step> {
    let outer = item.topic.tool.as_ref().map_or_else(|| item.category.label().into(), |tool| tool.name.clone());
    let inner = match &item.topic.subject {
        Subject::File { short: name, .. } | Subject::Program(name) => Some(name),
        _ if matches!(item.category, Category::Prompts | Category::Replies | Category::Thinking) => None,
        _ => Some(item.label()),
    };
    [Some(outer), inner.cloned()].into_iter().flatten().map(Step::new).collect()
}

/// What is `unattributed` can be negative, and then has no width to draw.
fn tree(label: &'static str, entries: &[Entry], spend: Spend) -> Frame {
    let drawn: Vec<&Entry> = entries.iter().filter(|entry| entry.charge.amount > 0.0).collect();
    Frame {
        category: None,
        tokens: entries.iter().map(|entry| entry.charge.tokens).sum(),
        cost: spend.dollars(spend.amount),
        share: 1.0,
        ..frame(Step::new(label), &drawn, 0, spend)
    }
}

fn frame(step: Step, entries: &[&Entry], depth: usize, spend: Spend) -> Frame {
    let mut by_category: BTreeMap<Category, f64> = BTreeMap::new();
    entries.iter().for_each(|entry| *by_category.entry(entry.category).or_default() += entry.charge.amount);
    let dearest = by_category.into_iter().max_by(|(_, one), (_, other)| one.total_cmp(other));
    let is_request = depth == 1 && entries.iter().any(|entry| entry.steps[0].call.is_some());
    Frame {
        label: step.label,
        category: dearest.map(|(category, _)| category).filter(|_| !is_request),
        tokens: entries.iter().map(|entry| entry.charge.tokens).sum(),
        cost: spend.dollars(amount(entries)),
        share: spend.share(amount(entries)),
        call: step.call,
        parts: parts(entries, depth, spend),
    }
}

fn parts(entries: &[&Entry], depth: usize, spend: Spend) -> Vec<Frame> {
    let mut groups: BTreeMap<&Step, Vec<&Entry>> = BTreeMap::new();
    for &entry in entries.iter().filter(|entry| depth < entry.steps.len()) {
        groups.entry(&entry.steps[depth]).or_default().push(entry);
    }
    let mut groups: Vec<_> = groups.into_iter().map(|(step, own)| (amount(&own), step.clone(), own)).collect();
    groups.sort_by(|(one, ..), (other, ..)| other.total_cmp(one));
    let is_small =
        |(amount, step, _): &mut (f64, Step, _)| *amount < LEAST_SHARE * spend.amount || *step.label == *THE_REST;
    let mut small: Vec<_> = groups.extract_if(.., is_small).collect();
    if small.len() > 1 {
        small = vec![(0.0, Step::new(THE_REST), small.into_iter().flat_map(|(.., own)| own).collect())];
    }
    groups.extend(small);
    groups.into_iter().map(|(_, step, own)| frame(step, &own, depth + 1, spend)).collect()
}

fn amount(entries: &[&Entry]) -> f64 {
    entries.iter().map(|entry| entry.charge.amount).sum()
}
