//! Where the money went. Each item of a window is charged for every call that carried it.
//!
//! What is new in a call pays for being written. The rest of the call's input, a rebuilt cache included, falls on the
//! older items by their size. Output falls on what the model wrote.

use std::ops::AddAssign;

use foldhash::HashMap;

use super::spend::Spend;
use crate::model::message::named;
use crate::model::text::{FilePath, Name};
use crate::model::{Category, Message, Source, Tokens, Usage, paths};
use crate::timeline::contents::{Carrier, Contents, Item};
use crate::timeline::{Call, Costs, Purpose, Subagent, Timeline};

const WRITTEN: [Category; 3] = [Category::Replies, Category::Thinking, Category::ToolInputs];
const CLIENTS_OWN: &str = "Claude Code's own text, and what the transcript does not record";

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Charge {
    /// Summed over the calls that carried it.
    pub(crate) tokens: i64,
    pub(crate) amount: f64,
}

impl AddAssign for Charge {
    fn add_assign(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.amount += other.amount;
    }
}

impl Charge {
    fn scaled(self, factor: f64) -> Self {
        Self { tokens: (self.tokens as f64 * factor) as i64, amount: self.amount * factor }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Payer {
    Labelled(Message),
    /// It is named later, by its tools if its own name says nothing.
    Server(Name),
}

#[derive(Debug, Default)]
pub(crate) struct Bill {
    pub(crate) charges: HashMap<(Category, Payer), Charge>,
}

impl Bill {
    /// Of the calls for which `counts` holds.
    pub(crate) fn of(timeline: &Costs, counts: impl Fn(usize) -> bool) -> Self {
        let (charges, rest) = charge_items(timeline, &counts);
        let mut bill = Self::beside_items(timeline, counts, &charges, rest);
        let mut sums: HashMap<(Category, &Message), (&Item, Charge)> = HashMap::default();
        let items = timeline.contents.items.iter().zip(charges);
        for (item, charge) in items.filter(|(item, _)| item.category != Category::Startup) {
            sums.entry((item.category, item.group())).or_insert((item, Charge::default())).1 += charge;
        }
        // They are added in order, so that every run gives the same digits.
        let mut sums: Vec<_> = sums.into_iter().collect();
        sums.sort_by_key(|(key, _)| *key);
        sums.into_iter().for_each(|(_, (item, charge))| bill.charge(item.category, payer(item), charge));
        bill
    }

    /// What a session's subagents used, all of it under their own category.
    pub(crate) fn of_subagents(session: &Timeline, agents: &[Subagent<Costs>]) -> Self {
        let mut bill = Self::default();
        for agent in agents {
            for ((category, payer), charge) in Self::of(&agent.timeline, |call| agent.counts[call]).sorted() {
                let payer = match category {
                    Category::FileReads | Category::Shell | Category::Mcp | Category::Skills => payer,
                    _ => Payer::Labelled(category.label().into()),
                };
                bill.charge(Category::Subagents, payer, charge);
            }
        }
        let asides = Spend::of(session, &session.asides);
        let charge = Charge { tokens: asides.context.signed(), amount: asides.amount };
        bill.charge(Category::Subagents, Payer::Labelled("their calls".into()), charge);
        bill
    }

    pub(crate) fn include(&mut self, other: &Self) {
        for (key, charge) in &other.charges {
            match self.charges.get_mut(key) {
                Some(sum) => *sum += *charge,
                None => _ = self.charges.insert(key.clone(), *charge),
            }
        }
    }

    /// The charges that belong to no item: the parts of the startup load, the side calls, and what is unexplained.
    pub(super) fn beside_items(
        timeline: &Costs,
        counts: impl Fn(usize) -> bool,
        items: &[Charge],
        rest: Charge,
    ) -> Self {
        let mut startup: HashMap<Carrier, Charge> = HashMap::default();
        for (item, charge) in timeline.contents.items.iter().zip(items) {
            if item.category == Category::Startup {
                *startup.entry(item.carrier()).or_default() += *charge;
            }
        }
        let mut bill = Self::default();
        bill.share_startup(timeline, &startup);
        let counted = timeline.calls.iter().enumerate().filter(|(index, _)| counts(*index));
        counted.for_each(|(_, call)| bill.add_side_calls(timeline, call));
        bill.charge(Category::Unattributed, Payer::Labelled("what no text explains".into()), rest);
        bill
    }

    /// Dearest first.
    pub(crate) fn sorted(self) -> Vec<((Category, Payer), Charge)> {
        let mut charges: Vec<_> = self.charges.into_iter().collect();
        charges
            .sort_by(|(one_key, one), (key, other)| other.amount.total_cmp(&one.amount).then_with(|| one_key.cmp(key)));
        charges
    }

    fn charge(&mut self, category: Category, payer: Payer, charge: Charge) {
        if charge.tokens != 0 || charge.amount != 0.0 {
            *self.charges.entry((category, payer)).or_default() += charge;
        }
    }

    fn add_side_calls(&mut self, timeline: &Timeline, call: &Call) {
        for (side, model, tariff) in timeline.side_calls(call) {
            let (category, label) = match side.purpose {
                Purpose::Advice => (Category::OtherTools, message!("the advisor, {}", model.name())),
                Purpose::Summary => (Category::Summary, "the writing of summaries".into()),
                Purpose::Upkeep => (Category::OtherTools, "Claude Code's own requests".into()),
            };
            let charge = Charge { tokens: side.usage.context().signed(), amount: tariff.share(&side.usage, call.time) };
            self.charge(category, Payer::Labelled(label), charge);
        }
    }

    /// Each recorded part takes its share of the items that hold it.
    fn share_startup(&mut self, timeline: &Costs, held: &HashMap<Carrier, Charge>) {
        for carrier in [Carrier::Hook, Carrier::SkillListing, Carrier::Other] {
            let parts = || timeline.startup.parts.iter().filter(|part| part.carrier() == carrier);
            let first = timeline.contents.items.iter().take_while(|item| item.first_call == 0);
            let carrying = first.filter(|item| item.category == Category::Startup && item.carrier() == carrier);
            let size: Tokens = carrying.map(|item| item.tokens).sum();
            let size = size.max(parts().map(|part| part.tokens).sum()).max(Tokens(1));
            let whole = held.get(&carrier).copied().unwrap_or_default();
            let mut rest = whole;
            for part in parts() {
                let charge = whole.scaled(part.tokens.float() / size.float());
                rest += charge.scaled(-1.0);
                self.charge(Category::Startup, part_payer(&part.source, &timeline.project), charge);
            }
            self.charge(Category::Startup, Payer::Labelled(CLIENTS_OWN.into()), rest);
        }
    }
}

impl Payer {
    pub(crate) fn label(self) -> Message {
        match self {
            Self::Labelled(label) => label,
            Self::Server(name) => message!("the server {}", named(&name)),
        }
    }
}

fn payer(item: &Item) -> Payer {
    let server = item.topic.tool.as_ref().and_then(|tool| tool.server.clone());
    server.map_or_else(|| Payer::Labelled(item.group().clone()), Payer::Server)
}

pub(crate) fn part_payer(source: &Source, project: &str) -> Payer {
    Payer::Labelled(match source {
        Source::Server(name) => return Payer::Server(name.clone()),
        Source::File(path) => FilePath::new(paths::short(path, project, "")).into(),
        Source::Skill(name) => message!("the description of the skill {}", named(name)),
        Source::Agent(name) => message!("the description of the agent {}", named(name)),
        Source::Hook(name) => message!("the hook `{}`", name),
    })
}

/// What one token pays in one call.
#[derive(Clone, Copy, Default)]
struct Rates {
    new: f64,
    old: f64,
    written: f64,
}

/// The charge of each item, and what is left of the bill.
pub(super) fn charge_items(timeline: &Costs, counts: &impl Fn(usize) -> bool) -> (Vec<Charge>, Charge) {
    let (contents, calls) = (&timeline.contents, timeline.calls.len());
    let (arrived, written) = arrivals(contents, calls);
    let mut rest = Charge::default();
    // With a last entry for what came after the last call, and sums over the calls before each.
    let (mut rates, mut before) = (vec![Rates::default(); calls + 1], vec![Charge::default()]);
    for (index, call) in timeline.calls.iter().enumerate() {
        if counts(index) {
            let tariff = timeline.tariff_of(call);
            let (whole, own) =
                (tariff.share(call.charged(), call.time), tariff.shared_rates(call.charged(), call.time));
            rates[index] = Rates::of(call, arrived[index], written[index + 1], |usage| own.cost(&usage));
            rest += Charge { tokens: call.context().signed(), amount: whole };
        }
        let mut so_far = before[index];
        so_far += Charge { tokens: counts(index).into(), amount: rates[index].old };
        before.push(so_far);
    }
    let charge = |item: &Item| {
        let (span, size) = (contents.span(item), item.tokens);
        let writing =
            span.start.checked_sub(1).filter(|_| is_written(item)).map_or(0.0, |writer| rates[writer].written);
        let carrying = if span.is_empty() {
            0.0
        } else {
            rates[span.start].new + before[span.end].amount - before[span.start + 1].amount
        };
        let carriers = before[span.end].tokens - before[span.start].tokens;
        Charge { tokens: size.signed() * carriers, amount: size.float() * (writing + carrying) }
    };
    let charges: Vec<Charge> = contents.items.iter().map(charge).collect();
    charges.iter().for_each(|charge| rest += charge.scaled(-1.0));
    (charges, rest)
}

/// For each call, the tokens that it was the first to carry, and those that the call before it wrote.
fn arrivals(contents: &Contents, calls: usize) -> (Vec<Tokens>, Vec<Tokens>) {
    let (mut arrived, mut written) = (vec![Tokens::ZERO; calls + 1], vec![Tokens::ZERO; calls + 1]);
    for item in &contents.items {
        arrived[item.first_call] += if contents.span(item).is_empty() { Tokens::ZERO } else { item.tokens };
        written[item.first_call] += if is_written(item) { item.tokens } else { Tokens::ZERO };
    }
    (arrived, written)
}

fn is_written(item: &Item) -> bool {
    WRITTEN.contains(&item.category)
}

impl Rates {
    fn of(call: &Call, arrived: Tokens, written: Tokens, cost: impl Fn(Usage) -> f64) -> Self {
        let (usage, per) = (*call.charged(), |amount: f64, tokens: Tokens| amount / tokens.max(Tokens(1)).float());
        let output = cost(Usage { output: usage.output, ..Usage::default() });
        let uncached = cost(Usage { cache_read: Tokens::ZERO, output: Tokens::ZERO, ..usage });
        let input = cost(usage) - output;
        let (fresh, new) = (usage.input + usage.cache_write, arrived.min(call.context()));
        let for_new = per(uncached, fresh) * new.min(fresh).float()
            + per(input - uncached, usage.cache_read) * (new - fresh).float();
        let old = call.context() - new;
        Self {
            new: per(if old.is_zero() { input } else { for_new }, arrived),
            old: if old.is_zero() { 0.0 } else { per(input - for_new, old) },
            written: per(output, written),
        }
    }
}
