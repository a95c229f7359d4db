//! The bill of all the sessions, as rows.

use std::collections::BTreeMap;

use crate::model::Category;
use crate::model::text::Name;
use crate::profile::bill::Charge;
use crate::profile::ledger::{GroupSum, Ledger};
use crate::profile::spend::Spend;
use crate::profile::spending::THE_REST;
use crate::report::breakdown::{Dearest, Key};
use crate::report::review::{AgentType, CostSource};

const LISTED_SOURCES: usize = 500;

/// Lists the sources by category, and one by one. The sum is by source and then by category.
pub(super) fn of(ledger: &Ledger, sum: &GroupSum) -> (Vec<CostSource>, Vec<CostSource>) {
    let row = |category, label, charge: Charge| CostSource {
        category,
        label,
        tokens: charge.tokens,
        cost: ledger.bill.dollars(charge.amount),
        share: ledger.bill.share(charge.amount),
        is_rest: false,
    };
    let mut sources = Vec::new();
    let [mut all, mut unlisted]: [BTreeMap<Category, Charge>; 2] = Default::default();
    for (id, source) in sum.dearest_first() {
        source.categories().for_each(|(category, charge)| *all.entry(category).or_default() += charge);
        let category = source.chief_category();
        if sources.len() < LISTED_SOURCES || category == Category::Unattributed {
            sources.push(row(category, ledger.label(id), source.charge));
        } else {
            *unlisted.entry(category).or_default() += source.charge;
        }
    }
    let rest = |(category, charge)| CostSource { is_rest: true, ..row(category, THE_REST.into(), charge) };
    sources.extend(unlisted.into_iter().map(rest));
    let categories = all.into_iter().map(|(category, charge)| row(category, category.label().into(), charge)).collect();
    [categories, sources].map(dearest_first).into()
}

pub(super) fn dearest(ledger: &Ledger) -> Dearest {
    let [project, day, session] =
        [Key::Project, Key::Day, Key::Session].map(|key| ledger.groups(&[key]).into_iter().next());
    Dearest { project, day, session }
}

pub(super) fn agent_types(ledger: &Ledger) -> Vec<AgentType> {
    let mut types: BTreeMap<Option<Name>, (usize, Spend)> = BTreeMap::new();
    let agents = ledger.accounts().iter().flat_map(|account| &account.session.subagents);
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
        share: ledger.bill.share(spend.amount),
    };
    let mut rows: Vec<AgentType> = types.into_iter().map(row).collect();
    rows.sort_by(|one, other| other.share.total_cmp(&one.share));
    rows
}

fn dearest_first(mut rows: Vec<CostSource>) -> Vec<CostSource> {
    rows.sort_by(|one, other| other.share.total_cmp(&one.share));
    rows
}
