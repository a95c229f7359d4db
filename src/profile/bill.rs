//! Where the money went. Each item of a window is charged for every call that carried it.
//!
//! What is new in a call pays for being written. The rest of the call's input, a rebuilt cache included, falls on the
//! older items by their size. Output falls on what the model wrote.

use std::collections::BTreeSet;
use std::ops::AddAssign;

use foldhash::HashMap;

use crate::facts::Facts;
use crate::facts::models::ModelSpec;
use crate::facts::prices::Tariff;
use crate::model::message::{joined, named};
use crate::model::text::{FilePath, Name};
use crate::model::{Category, Message, StartupSource, Tokens, Usage, paths};
use crate::read::event::server_of;
use crate::read::settings::Settings;
use crate::report::budget::ClientPart;
use crate::startup::client_load::{StartConditions, client_load};
use crate::timeline::catalogue::Catalogue;
use crate::timeline::contents::{Carrier, Contents, Item, ItemSubject};
use crate::timeline::{Call, Costs, Purpose, Timeline};

const TELLING_TOOLS: usize = 3;
const WRITTEN: [Category; 3] = [Category::Replies, Category::Thinking, Category::ToolInputs];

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
    /// By its path from the project, or else by its absolute one.
    File(Message),
    Command(Message),
    Server(Name),
}

/// A part of a thread's bill.
pub(crate) struct BillEntry {
    pub(crate) category: Category,
    pub(crate) payer: Payer,
    pub(crate) charge: Charge,
}

/// The parts of the client's own text that no transcript records, as the facts estimate them.
pub(crate) type OwnText = Vec<(Message, Tokens)>;

/// The facts are those of the newest client, so they do not know an earlier one's text.
pub(crate) fn own_text(timeline: &Costs, settings: &Settings, facts: &Facts) -> OwnText {
    let Some(first) = timeline.calls.first().filter(|call| call.version >= Some(facts.newest_client)) else {
        return Vec::new();
    };
    let situation = StartConditions { is_repository: true, version: first.version, ..StartConditions::default() };
    let parts = client_load(facts.startup(None), timeline.model_of(first), settings, situation);
    let size = |kind| parts.iter().filter(|part| part.kind == kind).map(|part| part.tokens).sum();
    vec![
        (message!("{}'s system prompt (estimated)", facts.agent.name()), size(ClientPart::SystemPrompt)),
        (message!("the definitions of {}'s tools (estimated)", facts.agent.name()), size(ClientPart::Tools)),
    ]
}

/// The charges that belong to no item: the parts of the startup load, and what is unexplained.
pub(super) fn beside_items(timeline: &Costs, items: &[Charge], rest: Charge, own_text: &OwnText) -> Vec<BillEntry> {
    let mut startup: HashMap<Carrier, Charge> = HashMap::default();
    for (item, charge) in timeline.contents.items.iter().zip(items) {
        if item.category == Category::Startup {
            *startup.entry(item.carrier()).or_default() += *charge;
        }
    }
    let mut entries = share_startup(timeline, &startup, own_text);
    entries.push(BillEntry {
        category: Category::Unattributed,
        payer: Payer::Labelled("what no text explains".into()),
        charge: rest,
    });
    entries.retain(|entry| entry.charge.tokens != 0 || entry.charge.amount != 0.0);
    entries
}

/// Each request that is billed with a call, with the model that answered it and that model's prices.
pub(super) fn side_calls<'a>(
    timeline: &'a Timeline,
    call: &'a Call,
) -> impl Iterator<Item = (BillEntry, &'a ModelSpec, &'a Tariff)> {
    timeline.side_calls(call).map(|(side, model, tariff)| {
        let (category, label) = match side.purpose {
            Purpose::Advice => (Category::OtherTools, message!("the advisor, {}", model.name())),
            Purpose::Summary | Purpose::RecordedSummary => (Category::Summary, "the writing of summaries".into()),
            Purpose::Upkeep => (Category::OtherTools, message!("{}'s own requests", timeline.agent.name())),
        };
        let charge = Charge { tokens: side.usage.context().signed(), amount: tariff.share(&side.usage, call.time) };
        (BillEntry { category, payer: Payer::Labelled(label), charge }, model, tariff)
    })
}

/// Each part takes its share of the items that hold it.
fn share_startup(timeline: &Costs, held: &HashMap<Carrier, Charge>, own_text: &OwnText) -> Vec<BillEntry> {
    let mut entries = Vec::new();
    for carrier in [Carrier::Hook, Carrier::SkillListing, Carrier::Other] {
        let parts = timeline.startup.parts.iter().filter(|part| part.carrier() == carrier);
        let mut parts: Vec<(Payer, Tokens)> =
            parts.map(|part| (part_payer(&part.source, &timeline.project), part.tokens)).collect();
        let first = timeline.contents.items.iter().take_while(|item| item.first_call == 0);
        let carrying = first.filter(|item| item.category == Category::Startup && item.carrier() == carrier);
        let size: Tokens = carrying.map(|item| item.tokens).sum();
        let recorded: Tokens = parts.iter().map(|(_, tokens)| *tokens).sum();
        // Estimates that do not fit are of another set-up than the session had.
        if carrier == Carrier::Other && recorded + own_text.iter().map(|(_, tokens)| *tokens).sum() <= size {
            parts.extend(own_text.iter().map(|(label, tokens)| (Payer::Labelled(label.clone()), *tokens)));
        }
        let whole = held.get(&carrier).copied().unwrap_or_default();
        let mut rest = whole;
        for (payer, tokens) in parts {
            let charge = whole.scaled(tokens.float() / size.max(recorded).max(Tokens(1)).float());
            rest += charge.scaled(-1.0);
            entries.push(BillEntry { category: Category::Startup, payer, charge });
        }
        let unrecorded = message!("{}'s own text, and what the transcript does not record", timeline.agent.name());
        entries.push(BillEntry { category: Category::Startup, payer: Payer::Labelled(unrecorded), charge: rest });
    }
    entries
}

impl Payer {
    pub(crate) fn label(self) -> Message {
        match self {
            Self::Labelled(label) | Self::File(label) | Self::Command(label) => label,
            Self::Server(name) => message!("the server {}", named(&name)),
        }
    }
}

pub(super) fn payer(item: &Item) -> Payer {
    match (item.topic.tool.as_ref().and_then(|tool| tool.server.clone()), &item.topic.subject) {
        (Some(server), _) => Payer::Server(server),
        (_, ItemSubject::File { short, .. }) => Payer::File(short.clone()),
        (_, ItemSubject::Program(program)) => Payer::Command(program.clone()),
        _ => Payer::Labelled(item.group().clone()),
    }
}

pub(crate) fn part_payer(source: &StartupSource, project: &str) -> Payer {
    Payer::Labelled(match source {
        StartupSource::Server(name) => return Payer::Server(name.clone()),
        StartupSource::File(path) => return Payer::File(FilePath::new(paths::short(path, project, "")).into()),
        StartupSource::Skill(name) => message!("the description of the skill {}", named(name)),
        StartupSource::Agent(name) => message!("the description of the agent {}", named(name)),
        StartupSource::Hook(name) => message!("the hook `{}`", name),
    })
}

/// What one token pays in one call.
#[derive(Clone, Copy, Default)]
struct TokenCharges {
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
    let (mut rates, mut before) = (vec![TokenCharges::default(); calls + 1], vec![Charge::default()]);
    for (index, call) in timeline.calls.iter().enumerate() {
        if counts(index) {
            let tariff = timeline.tariff_of(call);
            let (whole, own) =
                (tariff.share(call.charged(), call.time), tariff.shared_rates(call.charged(), call.time));
            rates[index] = TokenCharges::of(call, arrived[index], written[index + 1], |usage| own.cost(&usage));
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

/// Gives, for each call, the tokens that it was the first to carry and those that the call before it wrote.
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

impl TokenCharges {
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

/// A server whose own name says nothing is named by its tools.
pub(crate) fn name(payer: Payer, catalogue: &Catalogue) -> Message {
    let Payer::Server(server) = payer else { return payer.label() };
    let known = catalogue.used.iter().chain(catalogue.listed_tools.iter().flatten());
    let own = known.filter(|tool| is_an_id(&server) && server_of(tool) == Some(&server));
    let tools: BTreeSet<Name> = own.filter_map(|tool| tool.rsplit("__").next()).map(Name::new).collect();
    match tools.len() {
        0 => Payer::Server(server).label(),
        count => {
            let more = if count > TELLING_TOOLS { ", …" } else { "" };
            message!("the server with {}{}", joined(tools.iter().take(TELLING_TOOLS), ", "), more)
        }
    }
}

/// The connectors of an account go by a UUID.
fn is_an_id(server: &str) -> bool {
    server.len() >= 32 && server.chars().all(|letter| letter.is_ascii_hexdigit() || "-_".contains(letter))
}
