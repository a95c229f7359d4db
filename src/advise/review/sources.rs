//! The bill of all the sessions, as rows.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Inputs;
use crate::model::message::joined;
use crate::model::text::Name;
use crate::model::{Category, Message};
use crate::profile::bill::{Bill, Charge, Payer};
use crate::profile::spend::Spend;
use crate::profile::spending::THE_REST;
use crate::read::claude::server_of;
use crate::report::review::{AgentType, Source};
use crate::timeline::Costs;
use crate::timeline::catalogue::Catalogue;
use crate::timeline::history::Session;

const LISTED_SOURCES: usize = 500;
/// The bills of so many sessions are held at a time.
const BATCH: usize = 64;
const TELLING_TOOLS: usize = 3;

/// By category, and one by one.
pub(super) fn of(inputs: &Inputs) -> (Vec<Source>, Vec<Source>) {
    let (bench, mut bill) = (&inputs.bench, Bill::default());
    let of_session = |session: &Session<Costs>| {
        let mut own = Bill::of(&session.timeline, |call| session.counts[call]);
        own.include(&Bill::of_subagents(&session.timeline, &session.subagents));
        own
    };
    for batch in inputs.history.sessions.chunks(BATCH) {
        batch.par_iter().map(of_session).collect::<Vec<_>>().iter().for_each(|own| bill.include(own));
    }
    let row = |category, label, charge: Charge| Source {
        category,
        label,
        tokens: charge.tokens,
        cost: bench.bill.dollars(charge.amount),
        share: bench.bill.share(charge.amount),
        is_rest: false,
    };
    let (mut sources, mut all, mut unlisted) =
        (Vec::new(), BTreeMap::<Category, Charge>::new(), BTreeMap::<Category, Charge>::new());
    for ((category, payer), charge) in bill.sorted() {
        *all.entry(category).or_default() += charge;
        if sources.len() < LISTED_SOURCES || category == Category::Unattributed {
            sources.push(row(category, name(payer, inputs.used), charge));
        } else {
            *unlisted.entry(category).or_default() += charge;
        }
    }
    sources.extend(
        unlisted
            .into_iter()
            .map(|(category, charge)| Source { is_rest: true, ..row(category, THE_REST.into(), charge) }),
    );
    let categories = all.into_iter().map(|(category, charge)| row(category, category.label().into(), charge)).collect();
    [categories, sources].map(dearest_first).into()
}

pub(super) fn agent_types(inputs: &Inputs) -> Vec<AgentType> {
    let mut types: BTreeMap<Option<Name>, (usize, Spend)> = BTreeMap::new();
    let agents = inputs.history.sessions.iter().flat_map(|session| &session.subagents);
    for agent in agents.filter(|agent| agent.counts.contains(&true)) {
        let (runs, spend) = types.entry(agent.agent_type()).or_default();
        *runs += 1;
        *spend = *spend + Spend::of(&agent.timeline, agent.counted_calls());
    }
    let row = |(agent_type, (runs, spend)): (_, (_, Spend))| AgentType {
        agent_type,
        runs,
        calls: spend.calls,
        cost: spend.cost(),
        share: inputs.bench.bill.share(spend.amount),
    };
    let mut rows: Vec<AgentType> = types.into_iter().map(row).collect();
    rows.sort_by(|one, other| other.share.total_cmp(&one.share));
    rows
}

fn dearest_first(mut rows: Vec<Source>) -> Vec<Source> {
    rows.sort_by(|one, other| other.share.total_cmp(&one.share));
    rows
}

pub(super) fn name(payer: Payer, catalogue: &Catalogue) -> Message {
    let server = match payer {
        Payer::Labelled(label) => return label,
        Payer::Server(server) => server,
    };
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
