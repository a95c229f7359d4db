//! A bill as a tree, for the flame graph.

use std::collections::BTreeMap;

use super::bill::{self, Charge, OwnText, Payer, charge_items};
use super::ledger::{Id, Ledger};
use super::spend::Spend;
use super::subagents::task_of;
use crate::model::{Category, Message};
use crate::report::page::FlameFrame;
use crate::timeline::contents::{Item, ItemSubject, Turn};
use crate::timeline::{Costs, Subagent, Whole};

/// Smaller shares of the bill are put together, which bounds the size of the tree.
const LEAST_SHARE: f64 = 0.0005;
pub(crate) const THE_REST: &str = "the smaller ones together";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct FlameStep {
    label: Message,
    /// Only a request has one. It tells two of the same words apart.
    call: Option<usize>,
}

impl FlameStep {
    fn new(label: impl Into<Message>) -> Self {
        Self { label: label.into(), call: None }
    }
}

struct SpendingEntry {
    /// From the root down.
    steps: Vec<FlameStep>,
    category: Category,
    charge: Charge,
}

pub(crate) fn of_session(timeline: &Whole, subagents: &[Subagent<Costs>], own_text: &OwnText) -> FlameFrame {
    let contents = &timeline.contents;
    let request = |turn: Option<&Turn>| {
        let message = turn.map(|turn| &contents.items[turn.item]);
        let step = message
            .map(|message| FlameStep { call: Some(message.first_call), ..FlameStep::new(message.label().clone()) });
        step.unwrap_or_else(|| FlameStep::new("the work before the first request"))
    };
    let of_item = |index| contents.turn_of(index).map(|turn| &contents.turns[turn]);
    let mut entries = thread(timeline, own_text, |_| true, |index| Some(request(of_item(index))));
    for agent in subagents {
        let line = timeline.start_of(&agent.timeline);
        let agent_type = agent.agent_type().map_or("subagent".into(), Message::from);
        let outer = [
            request(contents.turns.iter().rfind(|turn| turn.line <= line)),
            FlameStep::new(message!("{}: {}", agent_type, task_of(agent))),
        ];
        let own = thread(&agent.timeline, &OwnText::new(), |call| agent.counts[call], |_| None).into_iter();
        entries.extend(own.map(|entry| SpendingEntry { steps: [&outer[..], &entry.steps].concat(), ..entry }));
    }
    let asides = Spend::of(timeline, &timeline.asides);
    let charge = Charge { tokens: asides.context.signed(), amount: asides.amount };
    entries.push(SpendingEntry {
        steps: vec![FlameStep::new("the subagents' own calls")],
        category: Category::Subagents,
        charge,
    });
    tree("The whole session", &entries, Spend::of(timeline, &timeline.calls) + Spend::of_subagents(timeline, subagents))
}

/// The entries of a session or a subagent. `request` gives the step that the item at an index stands under.
fn thread(
    timeline: &Costs,
    own_text: &OwnText,
    counts: impl Fn(usize) -> bool,
    request: impl Fn(usize) -> Option<FlameStep>,
) -> Vec<SpendingEntry> {
    let (charges, rest) = charge_items(timeline, &counts);
    let counted = timeline.calls.iter().enumerate().filter(|(index, _)| counts(*index));
    let side_calls = counted.flat_map(|(_, call)| bill::side_calls(timeline, call)).map(|(entry, ..)| entry);
    let others = bill::beside_items(timeline, &charges, rest, own_text).into_iter().chain(side_calls);
    let others = others.map(|bill::BillEntry { category, payer, charge }| SpendingEntry {
        steps: vec![FlameStep::new(category.label()), FlameStep::new(payer.label())],
        category,
        charge,
    });
    let items = timeline.contents.items.iter().zip(charges).enumerate();
    let items = items.filter(|(_, (item, _))| item.category != Category::Startup).map(|(index, (item, charge))| {
        SpendingEntry {
            steps: request(index).into_iter().chain(tool_and_subject(item)).collect(),
            category: item.category,
            charge,
        }
    });
    items.chain(others).collect()
}

/// Groups the bill by kind of source, then by source, and then by category where a source has several.
pub(crate) fn of_sources(ledger: &Ledger) -> FlameFrame {
    let (sum, mut entries) = (ledger.sources(), Vec::new());
    for (id, source) in &sum.parts {
        let kind = match id {
            Id::Source(Payer::File(_), _) => "files",
            Id::Source(Payer::Command(_), _) => "commands",
            Id::Source(Payer::Server(_), _) => "MCP servers",
            _ => source.chief_category().label(),
        };
        for (category, charge) in source.categories() {
            let own = (source.parts.len() > 1).then(|| FlameStep::new(category.label()));
            let steps = [FlameStep::new(kind), FlameStep::new(ledger.label(id))].into_iter().chain(own).collect();
            entries.push(SpendingEntry { steps, category, charge });
        }
    }
    tree("All the sessions", &entries, ledger.bill)
}

/// What no tool brought goes by its category.
fn tool_and_subject(item: &Item) -> Vec<FlameStep> {
    let outer = item.topic.tool.as_ref().map_or_else(|| item.category.label().into(), |tool| tool.name.clone());
    let inner = match &item.topic.subject {
        ItemSubject::File { short: name, .. } | ItemSubject::Program(name) => Some(name),
        _ if matches!(item.category, Category::Prompts | Category::Replies | Category::Thinking) => None,
        _ => Some(item.label()),
    };
    [Some(outer), inner.cloned()].into_iter().flatten().map(FlameStep::new).collect()
}

/// What is `unattributed` can be negative, and then has no width to draw.
fn tree(label: &'static str, entries: &[SpendingEntry], spend: Spend) -> FlameFrame {
    let drawn: Vec<&SpendingEntry> = entries.iter().filter(|entry| entry.charge.amount > 0.0).collect();
    FlameFrame {
        category: None,
        tokens: entries.iter().map(|entry| entry.charge.tokens).sum(),
        cost: spend.dollars(spend.amount),
        share: 1.0,
        ..frame(FlameStep::new(label), &drawn, 0, spend)
    }
}

fn frame(step: FlameStep, entries: &[&SpendingEntry], depth: usize, spend: Spend) -> FlameFrame {
    let mut by_category: BTreeMap<Category, f64> = BTreeMap::new();
    entries.iter().for_each(|entry| *by_category.entry(entry.category).or_default() += entry.charge.amount);
    let dearest = by_category.into_iter().max_by(|(_, one), (_, other)| one.total_cmp(other));
    let is_request = depth == 1 && entries.iter().any(|entry| entry.steps[0].call.is_some());
    FlameFrame {
        label: step.label,
        category: dearest.map(|(category, _)| category).filter(|_| !is_request),
        tokens: entries.iter().map(|entry| entry.charge.tokens).sum(),
        cost: spend.dollars(amount(entries)),
        share: spend.share(amount(entries)),
        call: step.call,
        parts: parts(entries, depth, spend),
    }
}

fn parts(entries: &[&SpendingEntry], depth: usize, spend: Spend) -> Vec<FlameFrame> {
    let mut groups: BTreeMap<&FlameStep, Vec<&SpendingEntry>> = BTreeMap::new();
    for &entry in entries.iter().filter(|entry| depth < entry.steps.len()) {
        groups.entry(&entry.steps[depth]).or_default().push(entry);
    }
    let mut groups: Vec<_> = groups.into_iter().map(|(step, own)| (amount(&own), step.clone(), own)).collect();
    groups.sort_by(|(one, ..), (other, ..)| other.total_cmp(one));
    let is_small = |(amount, ..): &mut (f64, FlameStep, _)| *amount < LEAST_SHARE * spend.amount;
    let mut small: Vec<_> = groups.extract_if(.., is_small).collect();
    if small.len() > 1 {
        small = vec![(0.0, FlameStep::new(THE_REST), small.into_iter().flat_map(|(.., own)| own).collect())];
    }
    groups.extend(small);
    groups.into_iter().map(|(_, step, own)| frame(step, &own, depth + 1, spend)).collect()
}

fn amount(entries: &[&SpendingEntry]) -> f64 {
    entries.iter().map(|entry| entry.charge.amount).sum()
}
