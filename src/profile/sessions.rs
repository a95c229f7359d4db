//! The list of sessions.

use std::cmp::Reverse;
use std::path::PathBuf;

use foldhash::HashMap;
use jiff::tz::TimeZone;

use crate::facts::prices::{Prices, rounded};
use crate::model::text::{FilePath, Name};
use crate::model::{Notices, Tokens, Usage};
use crate::read::event::Trigger;
use crate::report::sessions::{CallRow, RecordedTokens, SessionRow, Sessions, Totals};
use crate::timeline::history::{AgentCalls, History, Session};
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
    /// What the subagents of each session used, by its path.
    pub(crate) subagents: HashMap<PathBuf, Tally>,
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
            totals: self.totals(history, prices),
            sessions: rows.into_iter().map(|(row, _)| row).collect(),
        }
    }

    fn row(&self, session: &Session, prices: &Prices) -> SessionRow {
        let Session { timeline, limits, .. } = session;
        let (mut whole, mut own) = (Tally::default(), Tally::default());
        whole.add(timeline, timeline.calls.iter(), prices);
        own.add(timeline, session.own_calls(), prices);
        let model = Some(&limits.model).filter(|_| !timeline.calls.is_empty());
        SessionRow {
            id: Name::new(&timeline.id),
            date: timeline.ended().map(|time| self.time_zone.to_datetime(time).date()),
            title: timeline.title.clone(),
            project: project(timeline),
            model: model.map(|model| Name::new(&model.id)),
            model_name: model.map(|model| model.name()),
            calls: whole.calls,
            shared_calls: whole.calls - own.calls,
            peak_tokens: timeline.peak().map_or(Tokens::ZERO, |call| call.context()),
            window: limits.window,
            earlier_window: limits.conflict.as_ref().map(|conflict| conflict.earlier_window),
            trigger_tokens: limits.trigger,
            window_source: limits.source,
            reason: limits.reason.clone(),
            compactions: timeline.compactions.len(),
            auto_compactions: timeline
                .compactions
                .iter()
                .filter(|past| past.boundary.cause.trigger() == Trigger::Auto)
                .count(),
            tokens: whole.tokens(),
            cost: whole.cost(),
            own_cost: own.cost(),
            subagent_cost: self.subagents.get(&timeline.path).and_then(Tally::cost),
            started: timeline.started(),
            ended: timeline.ended(),
            path: FilePath::of(&timeline.path),
        }
    }

    fn totals(&self, history: &History, prices: &Prices) -> Totals {
        let (mut tally, mut compactions) = (Tally::default(), 0);
        for session in &history.sessions {
            tally.add(&session.timeline, session.own_calls(), prices);
            compactions += session.own_compactions().count();
        }
        let subagents = || history.sessions.iter().filter_map(|session| self.subagents.get(&session.timeline.path));
        Totals {
            sessions: history.sessions.len(),
            calls: tally.calls,
            compactions,
            tokens: tally.tokens(),
            cost: tally.cost(),
            priced_cost: (tally.unpriced_calls < tally.calls).then(|| rounded(tally.dollars)),
            unpriced_calls: tally.unpriced_calls,
            subagent_cost: rounded(subagents().map(|own| own.dollars).sum()),
            unpriced_subagent_calls: subagents().map(|own| own.unpriced_calls).sum(),
        }
    }

    fn sort(&self, rows: &mut [(SessionRow, &Session)]) {
        rows.sort_by_key(|(row, _)| Reverse(row.ended));
        rows.sort_by(|(a, _), (b, _)| match self.order {
            Order::Date => std::cmp::Ordering::Equal,
            Order::Cost => b.whole_cost().unwrap_or(-1.0).total_cmp(&a.whole_cost().unwrap_or(-1.0)),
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
        tokens: RecordedTokens::new(call.context(), &call.billed),
        cost: timeline.cost(call, prices).map(rounded),
        project: project(timeline),
        path: FilePath::of(&timeline.path),
        line: call.line,
    })
}

#[derive(Default)]
pub(crate) struct Tally {
    calls: usize,
    unpriced_calls: usize,
    context: Tokens,
    billed: Usage,
    dollars: f64,
}

impl Tally {
    pub(crate) fn of_subagents(session: &Timeline, agents: impl Iterator<Item = Timeline>, prices: &Prices) -> Self {
        let (mut tally, mut known) = (Self::default(), AgentCalls::new(session));
        tally.add(session, session.asides.iter(), prices);
        for agent in agents {
            let calls = agent.calls.iter().zip(known.claim(&agent));
            tally.add(&agent, calls.filter_map(|(call, is_new)| is_new.then_some(call)), prices);
        }
        tally
    }

    fn add<'a>(&mut self, timeline: &Timeline, calls: impl Iterator<Item = &'a Call>, prices: &Prices) {
        for call in calls {
            self.calls += 1;
            self.context += call.context();
            self.billed += call.billed;
            match timeline.cost(call, prices) {
                Some(dollars) => self.dollars += dollars,
                None => self.unpriced_calls += 1,
            }
        }
    }

    fn tokens(&self) -> RecordedTokens {
        RecordedTokens::new(self.context, &self.billed)
    }

    fn cost(&self) -> Option<f64> {
        (self.unpriced_calls == 0).then(|| rounded(self.dollars))
    }
}
