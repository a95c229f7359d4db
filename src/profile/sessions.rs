//! The list of sessions.

use std::cmp::Reverse;

use jiff::tz::TimeZone;

use crate::facts::prices::{Prices, rounded};
use crate::model::text::{FilePath, Name};
use crate::model::{Notices, Usage};
use crate::report::sessions::{CallRow, SessionRow, Sessions, Tokens, Totals};
use crate::timeline::history::{History, Session};
use crate::timeline::{Call, Timeline};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Order {
    /// Newest first
    #[default]
    Date,
    Cost,
    Calls,
    Peak,
    Compactions,
    /// By folder, then newest first
    Project,
}

pub(crate) struct Listing {
    pub(crate) order: Order,
    pub(crate) is_reversed: bool,
    pub(crate) limit: Option<usize>,
    pub(crate) with_calls: bool,
    pub(crate) time_zone: TimeZone,
}

impl Listing {
    pub(crate) fn of(&self, history: &History, prices: &Prices, notices: &mut Notices) -> Sessions {
        let models = history.sessions.iter().flat_map(|session| session.timeline.models());
        notices.extend(models.filter_map(|model| prices.notice(model)));
        let mut rows: Vec<_> = history.sessions.iter().map(|session| (self.row(session, prices), session)).collect();
        self.sort(&mut rows);
        rows.truncate(self.limit.unwrap_or(usize::MAX));
        let calls = || rows.iter().flat_map(|(_, session)| call_rows(session, prices)).collect();
        Sessions {
            calls: self.with_calls.then(calls),
            totals: totals(history, prices),
            sessions: rows.into_iter().map(|(row, _)| row).collect(),
        }
    }

    fn row(&self, session: &Session, prices: &Prices) -> SessionRow {
        let Session { timeline, window, .. } = session;
        let (mut whole, mut own) = (Tally::default(), Tally::default());
        whole.add(timeline, timeline.calls.iter(), prices);
        own.add(timeline, session.own_calls(), prices);
        let model = timeline.calls.last().map(|call| timeline.model_of(call));
        SessionRow {
            id: Name::new(&timeline.id),
            date: timeline.ended().map(|time| self.time_zone.to_datetime(time).date()),
            title: timeline.title.clone().or_else(|| timeline.first_words.clone()),
            project: project(timeline),
            model: model.map(|model| Name::new(&model.id)),
            model_name: model.map(|model| model.name()),
            calls: whole.calls,
            shared_calls: whole.calls - own.calls,
            peak_tokens: timeline.peak().map_or(0, |call| call.context()),
            window: window.size,
            window_source: window.source,
            reason: window.reason.clone(),
            compactions: timeline.compactions.len(),
            auto_compactions: timeline.compactions.iter().filter(|compaction| compaction.is_auto()).count(),
            tokens: whole.tokens(),
            cost: whole.cost(),
            own_cost: own.cost(),
            started: timeline.started(),
            ended: timeline.ended(),
            path: FilePath::of(&timeline.path),
        }
    }

    fn sort(&self, rows: &mut [(SessionRow, &Session)]) {
        rows.sort_by_key(|(row, _)| Reverse(row.ended));
        rows.sort_by(|(a, _), (b, _)| match self.order {
            Order::Date => std::cmp::Ordering::Equal,
            Order::Cost => b.cost.unwrap_or(-1.0).total_cmp(&a.cost.unwrap_or(-1.0)),
            Order::Calls => b.calls.cmp(&a.calls),
            Order::Peak => b.peak_tokens.cmp(&a.peak_tokens),
            Order::Compactions => b.compactions.cmp(&a.compactions),
            Order::Project => a.project.cmp(&b.project),
        });
        if self.is_reversed {
            rows.reverse();
        }
    }
}

fn project(timeline: &Timeline) -> Option<FilePath> {
    Some(FilePath::new(&timeline.project)).filter(|project| !project.is_empty())
}

fn call_rows<'a>(session: &'a Session, prices: &'a Prices) -> impl Iterator<Item = CallRow> + 'a {
    let timeline = &session.timeline;
    session.own_calls().map(move |call| CallRow {
        session: Name::new(&timeline.id),
        id: Name::new(&call.id),
        time: call.time,
        model: Name::new(&timeline.model_of(call).id),
        tokens: Tokens::new(call.context(), &call.billed),
        cost: prices.cost(timeline.model_of(call), &call.billed, call.time),
        project: project(timeline),
        path: FilePath::of(&timeline.path),
        line: call.line,
    })
}

fn totals(history: &History, prices: &Prices) -> Totals {
    let (mut tally, mut compactions) = (Tally::default(), 0);
    for session in &history.sessions {
        tally.add(&session.timeline, session.own_calls(), prices);
        compactions += session.own_compactions().count();
    }
    Totals {
        sessions: history.sessions.len(),
        calls: tally.calls,
        compactions,
        tokens: tally.tokens(),
        cost: tally.cost(),
        priced_cost: (tally.unpriced_calls < tally.calls).then(|| rounded(tally.dollars)),
        unpriced_calls: tally.unpriced_calls,
    }
}

#[derive(Default)]
struct Tally {
    calls: usize,
    unpriced_calls: usize,
    context: u64,
    billed: Usage,
    dollars: f64,
}

impl Tally {
    fn add<'a>(&mut self, timeline: &Timeline, calls: impl Iterator<Item = &'a Call>, prices: &Prices) {
        for call in calls {
            self.calls += 1;
            self.context += call.context();
            self.billed += call.billed;
            match prices.tariff(timeline.model_of(call)) {
                tariff if tariff.is_priced => self.dollars += tariff.weigh(&call.billed, call.time),
                _ => self.unpriced_calls += 1,
            }
        }
    }

    fn tokens(&self) -> Tokens {
        Tokens::new(self.context, &self.billed)
    }

    fn cost(&self) -> Option<f64> {
        (self.unpriced_calls == 0).then(|| rounded(self.dollars))
    }
}
