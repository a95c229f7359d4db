//! The bill of many sessions, grouped in any way. Every grouping is a sum of the same charges.

mod lines;
mod names;

use std::collections::BTreeMap;
use std::path::Path;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use rayon::prelude::*;

use super::bill::{Charge, OwnText, Payer};
use super::spend::Spend;
use super::status::Clock;
use crate::facts::Facts;
use crate::facts::prices::rounded;
use crate::model::{Agent, Category};
use crate::report::breakdown::{Group, Key};
use crate::timeline::Costs;
use crate::timeline::catalogue::Catalogue;
use crate::timeline::history::BilledSession;
use lines::LedgerLine;

/// The lines of so many sessions are held at a time.
const BATCH: usize = 64;

pub(crate) struct Ledger<'a> {
    accounts: Vec<Account<'a>>,
    /// The shortest name that tells each project from the others.
    project_names: BTreeMap<&'a str, &'a str>,
    used: &'a Catalogue,
    facts: &'a Facts,
    time_zone: TimeZone,
    this_year: i16,
    pub(crate) bill: Spend,
}

/// A session, with what its transcript does not say.
pub(crate) struct Account<'a> {
    pub(crate) session: &'a BilledSession<Costs>,
    /// The main checkout, for a session in a worktree.
    pub(crate) project: &'a str,
    pub(crate) own_text: OwnText,
}

/// What the charges of one group share.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Id<'a> {
    Project(&'a str),
    Day(Option<Date>),
    Model(&'a str),
    /// By its place among the accounts.
    Session(usize),
    /// A session, and the place among its turns.
    Request(Option<(usize, usize)>),
    MainThread,
    Subagent(Option<&'a str>),
    Agent(Agent),
    /// With the project that a relative path starts from.
    Source(Payer, Option<&'a str>),
    Category(Category),
    /// A store, with the name that it goes by where that is not its path.
    Store(&'a Path, Option<&'static str>),
}

#[derive(Default)]
pub(crate) struct GroupSum<'a> {
    pub(crate) charge: Charge,
    has_unknown_price: bool,
    pub(crate) parts: BTreeMap<Id<'a>, GroupSum<'a>>,
}

impl<'a> Ledger<'a> {
    pub(crate) fn new(accounts: Vec<Account<'a>>, used: &'a Catalogue, facts: &'a Facts, clock: Clock) -> Self {
        let spend = |Account { session, .. }: &Account| {
            Spend::of(&session.timeline, session.counted_calls())
                + Spend::of_subagents(&session.timeline, &session.subagents)
        };
        let project_names = names::of_projects(accounts.iter().map(|account| account.project));
        Self {
            bill: accounts.iter().map(spend).sum(),
            accounts,
            project_names,
            used,
            facts,
            this_year: clock.year(),
            time_zone: clock.time_zone,
        }
    }

    pub(crate) fn accounts(&self) -> &[Account<'a>] {
        &self.accounts
    }

    /// Each key inside the one before, dearest first.
    pub(crate) fn groups(&self, keys: &[Key]) -> Vec<Group> {
        self.parts_of(&self.sum(keys))
    }

    /// Sums the bill by source, and then by category.
    pub(crate) fn sources(&self) -> GroupSum<'a> {
        self.sum(&[Key::Source, Key::Category])
    }

    fn sum(&self, keys: &[Key]) -> GroupSum<'a> {
        let of_account = |place: usize| {
            let lines = lines::of(&self.accounts[place], keys, &self.time_zone).into_iter();
            lines.map(|line| (keys.iter().map(|key| self.id(*key, place, &line, keys)).collect(), line)).collect()
        };
        let mut whole = GroupSum::default();
        // They are added in order, so that every run gives the same digits.
        for first in (0..self.accounts.len()).step_by(BATCH) {
            let places = first..self.accounts.len().min(first + BATCH);
            let batch: Vec<Vec<(Vec<Id>, LedgerLine)>> = places.into_par_iter().map(of_account).collect();
            batch.into_iter().flatten().for_each(|(ids, line)| whole.add(ids, &line));
        }
        whole
    }

    fn id(&self, key: Key, place: usize, line: &LedgerLine<'a>, keys: &[Key]) -> Id<'a> {
        let account = &self.accounts[place];
        match key {
            Key::Project => Id::Project(account.project),
            Key::Day => Id::Day(line.day),
            Key::Model => Id::Model(line.model),
            Key::Session => Id::Session(place),
            Key::Request => Id::Request(line.turn.map(|turn| (place, turn))),
            Key::Subagent => line.subagent.map_or(Id::MainThread, Id::Subagent),
            Key::Agent => Id::Agent(account.session.timeline.agent),
            Key::Source => Id::of_source(line.entry.payer.clone(), account),
            Key::Category if line.subagent.is_some() && !keys.contains(&Key::Subagent) => {
                Id::Category(Category::Subagents)
            }
            Key::Category => Id::Category(line.entry.category),
            Key::Store => {
                let timeline = &account.session.timeline;
                Id::Store(timeline.store(), timeline.agent.sealed_store(&timeline.path))
            }
        }
    }

    fn parts_of(&self, sum: &GroupSum) -> Vec<Group> {
        let group = |(id, part): (&Id, &GroupSum)| Group {
            key: self.key(id),
            label: self.label(id),
            tokens: part.charge.tokens,
            cost: (!part.has_unknown_price).then(|| rounded(part.charge.amount)),
            share: self.bill.share(part.charge.amount),
            groups: self.parts_of(part),
        };
        sum.dearest_first().into_iter().map(group).collect()
    }
}

impl<'a> Id<'a> {
    pub(crate) fn of_source(payer: Payer, account: &Account<'a>) -> Self {
        let is_relative = matches!(&payer, Payer::File(path) if !crate::model::paths::is_absolute(path));
        Self::Source(payer, is_relative.then_some(account.project))
    }
}

impl<'a> GroupSum<'a> {
    fn add(&mut self, ids: Vec<Id<'a>>, line: &LedgerLine) {
        let mut sum = self;
        sum.charge += line.entry.charge;
        for id in ids {
            sum = sum.parts.entry(id).or_default();
            sum.charge += line.entry.charge;
            sum.has_unknown_price |= !line.is_priced;
        }
    }

    /// Its parts, where the next key is the category.
    pub(crate) fn categories(&self) -> impl Iterator<Item = (Category, Charge)> {
        self.parts.iter().filter_map(|(id, part)| {
            if let Id::Category(category) = id { Some((*category, part.charge)) } else { None }
        })
    }

    pub(crate) fn chief_category(&self) -> Category {
        let dearest = self.categories().max_by(|(_, one), (_, other)| one.amount.total_cmp(&other.amount));
        dearest.map_or(Category::Unattributed, |(category, _)| category)
    }

    pub(crate) fn dearest_first(&self) -> Vec<(&Id<'a>, &Self)> {
        let mut parts: Vec<_> = self.parts.iter().collect();
        parts.sort_by(|(_, one), (_, other)| other.charge.amount.total_cmp(&one.charge.amount));
        parts
    }
}
