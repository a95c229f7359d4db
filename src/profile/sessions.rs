//! The list of sessions.

use std::cmp::Reverse;

use super::gaps::{self, Billed};
use super::spend::Spend;
use super::status::{Clock, distance, status, under_leads};
use crate::facts::prices::rounded;
use crate::model::text::{FilePath, Name};
use crate::model::{Notices, Tokens};
use crate::read::event::Trigger;
use crate::report::sessions::{CallRow, RecordedTokens, SessionRow, SessionTotals, Sessions};
use crate::timeline::Timeline;
use crate::timeline::history::{BilledSession, History};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum SortOrder {
    /// Newest first
    #[default]
    Date,
    Cost,
    Calls,
    Peak,
    Compactions,
    /// By folder, then newest first
    Project,
    /// The nearest to compacting first
    Left,
}

pub(crate) struct SessionListing {
    pub(crate) order: SortOrder,
    pub(crate) is_reversed: bool,
    pub(crate) limit: Option<usize>,
    pub(crate) with_calls: bool,
    pub(crate) clock: Clock,
}

impl SessionListing {
    pub(crate) fn of(&self, history: &History<Timeline>, notices: &mut Notices) -> Sessions {
        gaps::tell(&Billed::all(&history.sessions), notices);
        let mut rows: Vec<_> = history.sessions.iter().map(|session| (self.row(session), session)).collect();
        self.sort(&mut rows);
        rows.truncate(self.limit.unwrap_or(usize::MAX));
        let calls = self.with_calls.then(|| rows.iter().flat_map(|(_, session)| call_rows(session)).collect());
        let rows = under_leads(rows.into_iter().map(|(row, session)| (row, &session.timeline)).collect(), |row| {
            &mut row.state
        });
        Sessions { calls, totals: totals(history), sessions: rows.into_iter().map(|(row, _)| row).collect() }
    }

    fn row(&self, session: &BilledSession<Timeline>) -> SessionRow {
        let BilledSession { timeline, limits, .. } = session;
        let (whole, own) = (Spend::of(timeline, &timeline.calls), Spend::of(timeline, session.counted_calls()));
        let shared_calls = session.is_own.iter().filter(|is_own| !**is_own).count();
        let model = Some(&limits.model).filter(|_| !timeline.calls.is_empty());
        SessionRow {
            id: Name::new(&timeline.id),
            date: timeline.ended().map(|time| self.clock.time_zone.to_datetime(time).date()),
            title: timeline.title.clone(),
            project: project(timeline),
            model: model.map(|model| Name::new(&model.id)),
            model_name: model.map(|model| model.name()),
            calls: whole.calls,
            shared_calls,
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
            tokens: RecordedTokens::new(whole.context, &whole.billed),
            cost: whole.cost(),
            own_cost: own.cost(),
            subagent_cost: Spend::of_subagents(timeline, &session.subagents).cost(),
            started: timeline.started(),
            ended: timeline.ended(),
            path: FilePath::of(&timeline.path),
            calls_outside_period: whole.calls - shared_calls - own.calls,
            client_total: timeline.client_total.as_ref().map(|total| rounded(total.dollars)),
            agent: timeline.agent,
            state: status(&timeline.evidence, limits, timeline.kind, &self.clock),
            store: FilePath::of(timeline.store()),
        }
    }

    fn sort(&self, rows: &mut [(SessionRow, &BilledSession<Timeline>)]) {
        rows.sort_by_key(|(row, _)| Reverse(row.ended));
        rows.sort_by(|(a, _), (b, _)| match self.order {
            SortOrder::Date => std::cmp::Ordering::Equal,
            SortOrder::Cost => b.whole_cost().unwrap_or(-1.0).total_cmp(&a.whole_cost().unwrap_or(-1.0)),
            SortOrder::Calls => b.calls.cmp(&a.calls),
            SortOrder::Peak => b.peak_tokens.cmp(&a.peak_tokens),
            SortOrder::Compactions => b.compactions.cmp(&a.compactions),
            SortOrder::Left => distance(&a.state).cmp(&distance(&b.state)),
            SortOrder::Project => a.project.cmp(&b.project),
        });
        if self.is_reversed {
            rows.reverse();
        }
    }
}

fn totals(history: &History<Timeline>) -> SessionTotals {
    let sessions = || history.sessions.iter();
    let main: Spend = sessions().map(|session| Spend::of(&session.timeline, session.counted_calls())).sum();
    let subagents: Spend = sessions().map(|session| Spend::of_subagents(&session.timeline, &session.subagents)).sum();
    SessionTotals {
        sessions: history.sessions.len(),
        calls: main.calls,
        compactions: sessions().map(|session| session.counted_compactions().count()).sum(),
        tokens: RecordedTokens::new(main.context, &main.billed),
        cost: main.cost(),
        priced_cost: (main.unknown_calls < main.calls).then(|| rounded(main.known_dollars)),
        unpriced_calls: main.unknown_calls,
        subagent_cost: rounded(subagents.known_dollars),
        unpriced_subagent_calls: subagents.unknown_calls,
        client_total: gaps::client_total(&Billed::all(&history.sessions)),
    }
}

pub(crate) fn project(timeline: &Timeline) -> Option<FilePath> {
    Some(FilePath::new(&timeline.project)).filter(|project| !project.is_empty())
}

fn call_rows(session: &BilledSession<Timeline>) -> impl Iterator<Item = CallRow> {
    let timeline = &session.timeline;
    session.counted_calls().map(move |call| CallRow {
        session: Name::new(&timeline.id),
        id: Name::new(&call.id),
        time: call.time,
        model: Name::new(&timeline.model_of(call).id),
        tokens: RecordedTokens::new(call.context(), &call.billed),
        cost: Spend::of(timeline, [call]).cost(),
        project: project(timeline),
        path: FilePath::of(&timeline.path),
        line: call.line,
    })
}
