//! Sessions seen together. A fork or a resumed session repeats calls of another file, and those count once.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::limits::Limits;
use super::{Call, Compaction, Timeline};
use crate::model::Tokens;
use crate::model::statistics::median;

pub(crate) struct Session {
    pub(crate) timeline: Timeline,
    pub(crate) limits: Limits,
    /// Sessions that share a call have the same number, counted from 0.
    pub(crate) family: usize,
    /// For each call, whether no older session holds it.
    pub(crate) is_own: Vec<bool>,
    /// What a compaction cannot remove.
    pub(crate) startup: Tokens,
}

impl Session {
    pub(crate) fn own_calls(&self) -> impl Iterator<Item = &Call> {
        self.timeline.calls.iter().zip(&self.is_own).filter_map(|(call, is_own)| is_own.then_some(call))
    }

    fn is_original(&self) -> bool {
        self.is_own.first() == Some(&true)
            && !self.timeline.is_continuation
            && self.timeline.compaction_before(0).is_none()
    }

    /// A compaction counts with the call after it, or with the last call when none follows.
    pub(crate) fn own_compactions(&self) -> impl Iterator<Item = &Compaction> {
        let is_own = |call| *self.is_own.get(call).or(self.is_own.last()).unwrap_or(&true);
        self.timeline.compactions.iter().filter(move |compaction| is_own(compaction.calls_before))
    }
}

pub(crate) struct History {
    /// Oldest first.
    pub(crate) sessions: Vec<Session>,
    pub(crate) families: usize,
}

impl History {
    pub(crate) fn new(mut found: Vec<(Timeline, Limits)>) -> Self {
        found.sort_by_cached_key(|(timeline, _)| {
            (timeline.started(), Reverse(timeline.calls.len()), timeline.path.clone())
        });
        let mut elders: Vec<usize> = (0..found.len()).collect();
        let mut owners: HashMap<(&str, Tokens), usize> = HashMap::default();
        let mut ownership = Vec::new();
        for (index, (timeline, _)) in found.iter().enumerate() {
            let is_own = timeline.calls.iter().map(|call| {
                // The context tells apart calls to which a gateway gave the same id.
                let owner = *owners.entry((&call.id, call.context())).or_insert(index);
                let (theirs, ours) = (eldest(&mut elders, owner), eldest(&mut elders, index));
                elders[theirs.max(ours)] = theirs.min(ours);
                owner == index
            });
            ownership.push(is_own.collect::<Vec<_>>());
        }
        let mut families: HashMap<usize, usize> = HashMap::default();
        let sessions = found.into_iter().zip(ownership).enumerate().map(|(index, ((timeline, limits), is_own))| {
            let next = families.len();
            let family = *families.entry(eldest(&mut elders, index)).or_insert(next);
            Session { timeline, limits, family, is_own, startup: Tokens::ZERO }
        });
        let mut sessions: Vec<Session> = sessions.collect();
        let originals = || sessions.iter().filter(|session| session.is_original());
        let usual = median(originals().map(|session| session.timeline.calls[0].context()));
        let parents: HashMap<usize, Tokens> =
            originals().rev().map(|session| (session.family, session.timeline.calls[0].context())).collect();
        for session in &mut sessions {
            let parents = parents.get(&session.family).copied().filter(|_| session.timeline.is_continuation);
            session.startup = startup(&session.timeline, parents.or(usual));
        }
        Self { sessions, families: families.len() }
    }
}

/// The first context, unless that plainly holds earlier history. Then it is its parent's, or else the usual one.
fn startup(timeline: &Timeline, usual: Option<Tokens>) -> Tokens {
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
