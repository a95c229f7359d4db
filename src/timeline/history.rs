//! Sessions seen together. A fork or a resumed session repeats calls of another file, and those count once.

use std::cmp::Reverse;

use foldhash::HashMap;
use jiff::Timestamp;

use super::limits::Limits;
use super::{Call, Compaction, Depth, Subagent, Timeline};
use crate::facts::sizes::LARGEST_STARTUP;
use crate::model::Tokens;
use crate::model::statistics::median;
use crate::model::time::Interval;

/// A session as it was read, before it is set beside the others.
pub(crate) struct ReadSession<D> {
    pub(crate) timeline: D,
    pub(crate) limits: Limits,
    pub(crate) subagents: Vec<Subagent<D>>,
}

pub(crate) struct BilledSession<D> {
    pub(crate) timeline: D,
    pub(crate) limits: Limits,
    pub(crate) subagents: Vec<Subagent<D>>,
    /// Sessions that share a call have the same number, counted from 0.
    pub(crate) family: usize,
    /// For each call, whether no older session holds it.
    pub(crate) is_own: Vec<bool>,
    /// For each call, whether it is billed here: it is its own, and lies within the period.
    pub(crate) counts: Vec<bool>,
    /// What a compaction cannot remove.
    pub(crate) startup: Tokens,
}

impl<D: Depth> BilledSession<D> {
    fn calls(&self) -> &[Call] {
        &self.timeline.as_ref().calls
    }

    pub(crate) fn counted_calls(&self) -> impl Iterator<Item = &Call> {
        self.timeline.as_ref().calls_where(Some(&self.counts))
    }

    /// When its first own call was made.
    pub(crate) fn began(&self) -> Option<Timestamp> {
        self.timeline
            .as_ref()
            .calls_where(Some(&self.is_own))
            .find_map(|call| call.time)
            .or(self.timeline.as_ref().started())
    }

    /// Whether its first call measured a startup load, and nothing but that and a message.
    pub(crate) fn shows_startup(&self) -> bool {
        let first = &self.calls()[..self.calls().len().min(1)];
        self.is_original() && first.iter().all(|call| call.is_measured && call.context() <= LARGEST_STARTUP * 2)
    }

    fn is_original(&self) -> bool {
        self.is_own.first() == Some(&true) && self.timeline.as_ref().is_fresh()
    }

    /// A compaction counts with the call after it, or with the last call when none follows.
    pub(crate) fn counted_compactions(&self) -> impl Iterator<Item = &Compaction> {
        let counts = |call| *self.counts.get(call).or(self.counts.last()).unwrap_or(&true);
        self.timeline.as_ref().compactions.iter().filter(move |compaction| counts(compaction.calls_before))
    }
}

pub(crate) struct History<D> {
    /// Oldest first.
    pub(crate) sessions: Vec<BilledSession<D>>,
}

impl<D: Depth> History<D> {
    pub(crate) fn new(mut found: Vec<ReadSession<D>>, period: Interval) -> Self {
        found.sort_by_cached_key(|found| {
            let timeline = found.timeline.as_ref();
            (timeline.started(), Reverse(timeline.calls.len()), timeline.path.clone())
        });
        let fitted: Vec<_> = found.iter().flat_map(|found| found.timeline.as_ref().fitted_tariffs.clone()).collect();
        for ReadSession { timeline, subagents, .. } in &mut found {
            timeline.as_mut().adopt(&fitted);
            timeline.as_mut().asides.retain(|call| period.holds(call.time));
            for agent in subagents {
                agent.timeline.as_mut().adopt(&fitted);
                agent.counts = within(period, agent.timeline.as_ref(), &agent.counts);
            }
        }
        let mut elders: Vec<usize> = (0..found.len()).collect();
        let mut owners: HashMap<(&str, Tokens), usize> = HashMap::default();
        let mut ownership = Vec::new();
        for (index, found) in found.iter().enumerate() {
            let is_own = found.timeline.as_ref().calls.iter().map(|call| {
                // The context tells apart calls to which a gateway gave the same id.
                let owner = *owners.entry((&call.id, call.context())).or_insert(index);
                let (theirs, ours) = (eldest(&mut elders, owner), eldest(&mut elders, index));
                elders[theirs.max(ours)] = theirs.min(ours);
                owner == index
            });
            ownership.push(is_own.collect::<Vec<_>>());
        }
        let mut families: HashMap<usize, usize> = HashMap::default();
        let sessions = found.into_iter().zip(ownership).enumerate().map(|(index, (found, is_own))| {
            let ReadSession { timeline, limits, subagents } = found;
            let next = families.len();
            let family = *families.entry(eldest(&mut elders, index)).or_insert(next);
            let counts = within(period, timeline.as_ref(), &is_own);
            BilledSession { timeline, limits, subagents, family, is_own, counts, startup: Tokens::ZERO }
        });
        let mut sessions: Vec<BilledSession<D>> = sessions.collect();
        let originals = || sessions.iter().filter(|session| session.is_original());
        let usual = median(originals().map(|session| session.calls()[0].context()));
        let parents: HashMap<usize, Tokens> =
            originals().rev().map(|session| (session.family, session.calls()[0].context())).collect();
        for session in &mut sessions {
            let parents = parents.get(&session.family).copied().filter(|_| session.timeline.as_ref().is_continuation);
            session.startup = startup(session.timeline.as_ref(), parents.or(usual));
        }
        Self { sessions }
    }
}

/// The mask without the calls that lie outside the period.
fn within(period: Interval, timeline: &Timeline, mask: &[bool]) -> Vec<bool> {
    timeline.calls.iter().zip(mask).map(|(call, is_chosen)| *is_chosen && period.holds(call.time)).collect()
}

/// The first context, unless that plainly holds earlier history. Then it is its parent's, or else the usual one.
pub(crate) fn startup(timeline: &Timeline, usual: Option<Tokens>) -> Tokens {
    let first = timeline.calls.first().map_or(Tokens::ZERO, Call::context);
    let leading = timeline.compactions.first().filter(|compaction| compaction.calls_before == 0);
    match usual {
        Some(usual) if timeline.is_continuation || leading.is_some() || first > usual * 2 => usual.min(first),
        Some(_) => first,
        // With no fresh session to go by, the boundary says how much of the context is not startup load.
        None => {
            first
                - leading
                    .and_then(|past| past.boundary.post_tokens)
                    .filter(|&rest| rest < first)
                    .unwrap_or(Tokens::ZERO)
        }
    }
}

/// The oldest session that is linked to this one, shortening the links on the way.
fn eldest(elders: &mut [usize], mut session: usize) -> usize {
    while elders[session] != session {
        elders[session] = elders[elders[session]];
        session = elders[session];
    }
    session
}
