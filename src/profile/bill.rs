//! Where the money went. Each piece of a window is charged for every call that carried it.
//!
//! What is new in a call pays for being written. The rest of the call's input, a rebuilt cache included, falls on the
//! older pieces by their size. Output falls on what the model wrote.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use foldhash::HashMap;

use crate::facts::prices::{Prices, rounded};
use crate::model::message::named;
use crate::model::text::{FilePath, Name};
use crate::model::{Category, Message, Source, Tokens, Usage, paths};
use crate::read::claude::server_of;
use crate::timeline::digest::{Digest, Kind, Piece};
use crate::timeline::history::AgentCalls;
use crate::timeline::{Call, Timeline};

const WRITTEN: [Category; 3] = [Category::Replies, Category::Thinking, Category::ToolInputs];
const CLIENTS_OWN: &str = "Claude Code's own text, and what the transcript does not record";

/// An amount in the unit that all tariffs share.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spend {
    pub(crate) amount: f64,
    /// The part that is known in dollars.
    pub(crate) known_dollars: f64,
    /// The calls that have no price or no usage.
    pub(crate) unknown_calls: usize,
}

impl Spend {
    pub(crate) fn of(timeline: &Timeline, call: &Call, prices: &Prices) -> Self {
        let amount = prices.tariff(timeline.model_of(call)).share(call.charged(), call.time);
        let dollars = timeline.cost(call, prices);
        Self { amount, known_dollars: dollars.unwrap_or(0.0), unknown_calls: usize::from(dollars.is_none()) }
    }

    /// An amount in dollars, if all of this was known in them.
    pub(crate) fn dollars(&self, amount: f64) -> Option<f64> {
        (self.unknown_calls == 0).then(|| rounded(amount))
    }

    pub(crate) fn share(&self, amount: f64) -> f64 {
        if self.amount > 0.0 { rounded(amount / self.amount) } else { 0.0 }
    }
}

impl Add for Spend {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            amount: self.amount + other.amount,
            known_dollars: self.known_dollars + other.known_dollars,
            unknown_calls: self.unknown_calls + other.unknown_calls,
        }
    }
}

impl Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}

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
    pub(crate) spend: Spend,
    pub(crate) charges: HashMap<(Category, Payer), Charge>,
}

impl Bill {
    /// Of the calls for which `counts` holds.
    pub(crate) fn of(timeline: &Timeline, counts: impl Fn(usize) -> bool, prices: &Prices) -> Self {
        let (digest, mut bill) = (&timeline.digest, Self::default());
        let (charges, rest) = charge_pieces(timeline, &counts, prices);
        let mut sums: HashMap<(Category, Kind, u32), (&Piece, Charge)> = HashMap::default();
        let mut startup: HashMap<Kind, Charge> = HashMap::default();
        for (piece, charge) in digest.pieces.iter().zip(charges) {
            match piece.category {
                Category::Startup => *startup.entry(holder(piece)).or_default() += charge,
                category => {
                    sums.entry((category, piece.kind, piece.label)).or_insert((piece, Charge::default())).1 += charge
                }
            }
        }
        let mut sums: Vec<_> = sums.into_values().collect();
        sums.sort_by_key(|(piece, _)| (piece.category, piece.label));
        sums.into_iter().for_each(|(piece, charge)| bill.charge(piece.category, payer(digest.label(piece)), charge));
        bill.share_startup(timeline, &startup);
        bill.charge(Category::Unattributed, Payer::Labelled("what no text explains".into()), rest);
        let counted = timeline.calls.iter().enumerate().filter(|(index, _)| counts(*index));
        bill.spend = counted.map(|(_, call)| Spend::of(timeline, call, prices)).sum();
        bill
    }

    /// What a session's subagents used, all of it under their own category.
    pub(crate) fn of_subagents(session: &Timeline, agents: &[Timeline], prices: &Prices) -> Self {
        let (mut bill, mut known) = (Self::default(), AgentCalls::new(session));
        for agent in agents {
            let is_new = known.claim(agent);
            let own = Self::of(agent, |call| is_new[call], prices);
            bill.spend = bill.spend + own.spend;
            for ((category, payer), charge) in own.sorted() {
                let payer = match category {
                    Category::FileReads | Category::Shell | Category::Mcp | Category::Skills => payer,
                    _ => Payer::Labelled(category.label().into()),
                };
                bill.charge(Category::Subagents, payer, charge);
            }
        }
        for call in &session.asides {
            let spend = Spend::of(session, call, prices);
            let charge = Charge { tokens: call.context().signed(), amount: spend.amount };
            bill.charge(Category::Subagents, Payer::Labelled("their calls".into()), charge);
            bill.spend = bill.spend + spend;
        }
        bill
    }

    pub(crate) fn include(&mut self, other: &Self) {
        self.spend = self.spend + other.spend;
        for (key, charge) in &other.charges {
            match self.charges.get_mut(key) {
                Some(sum) => *sum += *charge,
                None => _ = self.charges.insert(key.clone(), *charge),
            }
        }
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

    /// Each recorded part takes its share of the pieces that hold it.
    fn share_startup(&mut self, timeline: &Timeline, held: &HashMap<Kind, Charge>) {
        let digest = &timeline.digest;
        for kind in [Kind::Hook, Kind::SkillListing, Kind::Other] {
            let parts = || digest.parts.iter().filter(|part| part.holder() == kind);
            let first = digest.pieces.iter().take_while(|piece| piece.first_call() == 0);
            let size: Tokens = first
                .filter(|piece| piece.category == Category::Startup && holder(piece) == kind)
                .map(Piece::tokens)
                .sum();
            let size = size.max(parts().map(|part| part.tokens).sum()).max(Tokens(1));
            let whole = held.get(&kind).copied().unwrap_or_default();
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

fn holder(piece: &Piece) -> Kind {
    if matches!(piece.kind, Kind::Hook | Kind::SkillListing) { piece.kind } else { Kind::Other }
}

fn payer(label: &Message) -> Payer {
    server_of(label).map_or_else(|| Payer::Labelled(label.clone()), |server| Payer::Server(Name::new(server)))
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

/// The charge of each piece, and what is left of the bill.
pub(super) fn charge_pieces(
    timeline: &Timeline,
    counts: &impl Fn(usize) -> bool,
    prices: &Prices,
) -> (Vec<Charge>, Charge) {
    let (digest, calls) = (&timeline.digest, timeline.calls.len());
    let (arrived, written) = arrivals(digest, calls);
    let mut rest = Charge::default();
    // With a last entry for what came after the last call, and sums over the calls before each.
    let (mut rates, mut before) = (vec![Rates::default(); calls + 1], vec![Charge::default()]);
    for (index, call) in timeline.calls.iter().enumerate() {
        if counts(index) {
            let tariff = prices.tariff(timeline.model_of(call));
            let (whole, own) =
                (tariff.share(call.charged(), call.time), tariff.shared_rates(call.charged(), call.time));
            rates[index] = Rates::of(call, arrived[index], written[index + 1], |usage| own.cost(&usage));
            rest += Charge { tokens: call.context().signed(), amount: whole };
        }
        let mut so_far = before[index];
        so_far += Charge { tokens: counts(index).into(), amount: rates[index].old };
        before.push(so_far);
    }
    let charge = |piece: &Piece| {
        let (span, size) = (piece.span(), piece.tokens());
        let writing =
            span.start.checked_sub(1).filter(|_| is_written(piece)).map_or(0.0, |writer| rates[writer].written);
        let carrying = if span.is_empty() {
            0.0
        } else {
            rates[span.start].new + before[span.end].amount - before[span.start + 1].amount
        };
        let carriers = before[span.end].tokens - before[span.start].tokens;
        Charge { tokens: size.signed() * carriers, amount: size.float() * (writing + carrying) }
    };
    let charges: Vec<Charge> = digest.pieces.iter().map(charge).collect();
    charges.iter().for_each(|charge| rest += charge.scaled(-1.0));
    (charges, rest)
}

/// For each call, the tokens that it was the first to carry, and those that the call before it wrote.
fn arrivals(digest: &Digest, calls: usize) -> (Vec<Tokens>, Vec<Tokens>) {
    let (mut arrived, mut written) = (vec![Tokens::ZERO; calls + 1], vec![Tokens::ZERO; calls + 1]);
    for piece in &digest.pieces {
        arrived[piece.first_call()] += if piece.span().is_empty() { Tokens::ZERO } else { piece.tokens() };
        written[piece.first_call()] += if is_written(piece) { piece.tokens() } else { Tokens::ZERO };
    }
    (arrived, written)
}

fn is_written(piece: &Piece) -> bool {
    WRITTEN.contains(&piece.category)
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
