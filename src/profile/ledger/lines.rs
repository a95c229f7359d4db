//! The charges of one session, told apart only as far as a grouping needs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::HashMap;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Account;
use crate::model::Category;
use crate::profile::bill::{self, BillEntry, Charge, OwnText, Payer, charge_items};
use crate::report::breakdown::Key;
use crate::timeline::contents::Item;
use crate::timeline::{Call, Costs, Timeline};

static OF_SUBAGENTS: LazyLock<Payer> = LazyLock::new(|| Payer::Labelled("subagents' own calls".into()));

pub(super) struct LedgerLine<'a> {
    /// These two are empty unless the grouping goes by them.
    pub(super) day: Option<Date>,
    pub(super) model: &'a str,
    pub(super) is_priced: bool,
    /// The request that brought the text, or started the subagent.
    pub(super) turn: Option<usize>,
    /// The type of the subagent whose call it is, where the client noted that.
    pub(super) subagent: Option<Option<&'a str>>,
    pub(super) entry: BillEntry,
}

/// What the calls that are charged together share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Batch<'a> {
    day: Option<Date>,
    model: &'a str,
    is_priced: bool,
}

struct LineWriter<'a, 'b> {
    keys: &'b [Key],
    time_zone: &'b TimeZone,
    subagent: Option<Option<&'a str>>,
    /// For a subagent, the request that started it.
    turn: Option<usize>,
    lines: Vec<LedgerLine<'a>>,
}

pub(super) fn of<'a>(account: &Account<'a>, keys: &[Key], time_zone: &TimeZone) -> Vec<LedgerLine<'a>> {
    let (session, timeline) = (account.session, &account.session.timeline);
    let mut writer = LineWriter { keys, time_zone, subagent: None, turn: None, lines: Vec::new() };
    writer.thread(timeline, &session.counts, &account.own_text);
    let turn_at = |time| timeline.contents.turns.partition_point(|turn| turn.time <= time).checked_sub(1);
    for agent in &session.subagents {
        (writer.subagent, writer.turn) = (Some(agent.details.agent_type.as_deref()), turn_at(agent.timeline.started()));
        writer.thread(&agent.timeline, &agent.counts, &OwnText::new());
    }
    for call in &timeline.asides {
        (writer.subagent, writer.turn) = (Some(None), turn_at(call.time));
        writer.whole_call(timeline, call);
        writer.side_calls(timeline, call);
    }
    writer.lines
}

impl<'a> LineWriter<'a, '_> {
    fn thread(&mut self, timeline: &'a Costs, counts: &'a [bool], own_text: &OwnText) {
        timeline.calls_where(Some(counts)).for_each(|call| self.side_calls(timeline, call));
        if !self.keys.iter().any(|key| matches!(key, Key::Request | Key::Source | Key::Category)) {
            return timeline.calls_where(Some(counts)).for_each(|call| self.whole_call(timeline, call));
        }
        let of_call = |(call, counts): (&Call, &bool)| counts.then(|| self.batch(timeline, call));
        let batches: Vec<Option<Batch>> = timeline.calls.iter().zip(counts).map(of_call).collect();
        for batch in batches.iter().flatten().collect::<BTreeSet<_>>() {
            let (charges, rest) = charge_items(timeline, &|call| batches[call] == Some(*batch));
            self.items(timeline, &charges, *batch);
            bill::beside_items(timeline, &charges, rest, own_text)
                .into_iter()
                .for_each(|entry| self.push(*batch, self.turn, entry));
        }
    }

    fn items(&mut self, timeline: &Costs, charges: &[Charge], batch: Batch<'a>) {
        let (contents, is_by_request) =
            (&timeline.contents, self.subagent.is_none() && self.keys.contains(&Key::Request));
        let mut sums: HashMap<(Option<usize>, Category, &str), (&Item, Charge)> = HashMap::default();
        for (index, (item, charge)) in contents.items.iter().zip(charges).enumerate() {
            if item.category != Category::Startup && (charge.tokens != 0 || charge.amount != 0.0) {
                let turn = if is_by_request { contents.turn_of(index) } else { self.turn };
                sums.entry((turn, item.category, item.group().as_str())).or_insert((item, Charge::default())).1 +=
                    *charge;
            }
        }
        let mut sums = Vec::from_iter(sums);
        sums.sort_unstable_by_key(|(key, _)| *key);
        for ((turn, category, _), (item, charge)) in sums {
            self.push(batch, turn, BillEntry { category, payer: bill::payer(item), charge });
        }
    }

    /// Only the calls that an early client wrote into its session's file are ever shown under this name.
    fn whole_call(&mut self, timeline: &'a Timeline, call: &Call) {
        let batch = self.batch(timeline, call);
        let charge = Charge {
            tokens: call.context().signed(),
            amount: timeline.tariff_of(call).share(call.charged(), call.time),
        };
        let is_alike = |last: &&mut LedgerLine| {
            (last.day, last.model, last.is_priced, last.subagent, last.turn, &last.entry.payer)
                == (batch.day, batch.model, batch.is_priced, self.subagent, self.turn, &*OF_SUBAGENTS)
        };
        match self.lines.last_mut().filter(is_alike) {
            Some(last) => last.entry.charge += charge,
            None => self.push(
                batch,
                self.turn,
                BillEntry { category: Category::Subagents, payer: OF_SUBAGENTS.clone(), charge },
            ),
        }
    }

    fn side_calls(&mut self, timeline: &'a Timeline, call: &'a Call) {
        for (entry, model, tariff) in bill::side_calls(timeline, call) {
            self.push(
                Batch { model: &model.id, is_priced: tariff.is_priced, ..self.batch(timeline, call) },
                self.turn,
                entry,
            );
        }
    }

    fn batch(&self, timeline: &'a Timeline, call: &Call) -> Batch<'a> {
        Batch {
            day: call
                .time
                .filter(|_| self.keys.contains(&Key::Day))
                .map(|time| self.time_zone.to_datetime(time).date()),
            model: if self.keys.contains(&Key::Model) { &timeline.model_of(call).id } else { "" },
            is_priced: timeline.tariff_of(call).is_priced && call.is_measured,
        }
    }

    fn push(&mut self, Batch { day, model, is_priced }: Batch<'a>, turn: Option<usize>, entry: BillEntry) {
        self.lines.push(LedgerLine { day, model, is_priced, turn, subagent: self.subagent, entry });
    }
}
