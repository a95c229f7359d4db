//! How sessions stand right now, and which lead each teammate has.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::model::text::Name;
use crate::model::{Figure, Tokens};
use crate::read::event::SessionKind;
use crate::report::sessions::SessionStatus;
use crate::timeline::Timeline;
use crate::timeline::evidence::Evidence;
use crate::timeline::limits::Limits;

pub(crate) struct Clock {
    pub(crate) now: Timestamp,
    pub(crate) time_zone: TimeZone,
}

impl Clock {
    pub(crate) fn year(&self) -> i16 {
        self.time_zone.to_datetime(self.now).year()
    }
}

pub(crate) fn status(evidence: &Evidence, limits: &Limits, kind: SessionKind, clock: &Clock) -> SessionStatus {
    let current_tokens = evidence.last_call.map(|call| call.context).filter(|size| size.is_positive());
    let end_tokens = limits.trigger.unwrap_or(limits.limit);
    let cache_until = evidence.cache_expiry().filter(|expiry| *expiry > clock.now);
    SessionStatus {
        kind,
        lead: None,
        current_tokens,
        left_tokens: current_tokens.map(|size| end_tokens - size),
        cache_until,
        end_tokens,
        cache_clock: cache_until.map(|expiry| Figure::clock(clock.time_zone.to_datetime(expiry))),
    }
}

/// One that has just compacted is the farthest from its next compaction.
pub(crate) fn distance(status: &SessionStatus) -> Tokens {
    status.left_tokens.unwrap_or(status.end_tokens)
}

/// Moves each teammate to just after its lead, and names that lead. A team's name can be used again, so the lead is
/// the last to have started before it.
pub(crate) fn under_leads<Row>(
    rows: Vec<(Row, &Timeline)>,
    status_of: impl Fn(&mut Row) -> &mut SessionStatus,
) -> Vec<(Row, &Timeline)> {
    let mut rows: Vec<_> =
        rows.into_iter().enumerate().map(|(place, (row, timeline))| ((place, false), row, timeline)).collect();
    let mut leads: Vec<(usize, &Timeline)> = Vec::new();
    for ((place, _), row, timeline) in &mut rows {
        leads.extend(
            (!timeline.team.is_empty() && status_of(row).kind != SessionKind::Teammate).then_some((*place, *timeline)),
        );
    }
    for (rank, row, timeline) in &mut rows {
        let status = status_of(row);
        let candidates = if status.kind == SessionKind::Teammate { &leads[..] } else { &[] };
        let own = candidates.iter().filter(|(_, lead)| lead.team == timeline.team);
        if let Some((place, lead)) = own.max_by_key(|(_, lead)| (lead.started() <= timeline.started(), lead.started()))
        {
            (*rank, status.lead) = ((*place, true), Some(Name::new(&lead.id)));
        }
    }
    rows.sort_by_key(|(rank, ..)| *rank);
    rows.into_iter().map(|(_, row, timeline)| (row, timeline)).collect()
}
