//! Sessions seen together. A fork or a resumed session repeats calls of another file, and those count once.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::limits::Limits;
use super::{Call, Compaction, Timeline};
use crate::facts::models::ModelSpec;
use crate::facts::sizes::LARGEST_STARTUP;
use crate::model::Tokens;
use crate::model::statistics::median;
use crate::model::time::seconds_between;

/// Recent work is that of the month before the newest session, or more if that had few calls.
const RECENT_SECONDS: u64 = 30 * 24 * 3600;
const RECENT_CALLS: usize = 300;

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

    /// When its first own call was made.
    pub(crate) fn began(&self) -> Option<Timestamp> {
        self.own_calls().find_map(|call| call.time).or(self.timeline.started())
    }

    /// Whether its first call measured a startup load, and nothing but that and a message.
    pub(crate) fn shows_startup(&self) -> bool {
        let first = &self.timeline.calls[..self.timeline.calls.len().min(1)];
        self.is_original() && first.iter().all(|call| call.is_measured && call.context() <= LARGEST_STARTUP * 2)
    }

    fn is_original(&self) -> bool {
        self.is_own.first() == Some(&true) && self.timeline.is_fresh()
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

    /// Each model of the recent work with its share of those calls, the largest first.
    pub(crate) fn recent_models(&self) -> Vec<(&ModelSpec, f64)> {
        let mut sessions: Vec<&Session> = self.sessions.iter().collect();
        sessions.sort_by_cached_key(|session| Reverse(session.timeline.ended()));
        let newest = sessions.first().and_then(|session| session.timeline.ended());
        let (mut models, mut calls) = (Vec::<(&ModelSpec, f64)>::new(), 0);
        for session in sessions {
            if calls >= RECENT_CALLS && seconds_between(session.timeline.ended(), newest) > Some(RECENT_SECONDS) {
                break;
            }
            for model in session.own_calls().map(|call| session.timeline.model_of(call)) {
                calls += 1;
                match models.iter_mut().find(|(known, _)| known.id == model.id) {
                    Some((_, count)) => *count += 1.0,
                    None => models.push((model, 1.0)),
                }
            }
        }
        models.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        models.into_iter().map(|(model, count)| (model, count / calls as f64)).collect()
    }
}

/// The calls of one session and of its subagents. An agent that was forked from the session repeats its calls.
pub(crate) struct AgentCalls<'a> {
    session: &'a Timeline,
    known: HashSet<(Box<str>, Tokens)>,
}

impl<'a> AgentCalls<'a> {
    pub(crate) fn new(session: &'a Timeline) -> Self {
        Self { session, known: HashSet::default() }
    }

    /// For each of the agent's calls, whether it is seen for the first time.
    pub(crate) fn claim(&mut self, agent: &Timeline) -> Vec<bool> {
        let key = |call: &Call| (call.id.clone(), call.context());
        if self.known.is_empty() {
            self.known.extend(self.session.calls.iter().map(key));
        }
        agent.calls.iter().map(|call| self.known.insert(key(call))).collect()
    }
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
