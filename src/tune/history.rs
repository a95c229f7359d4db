//! Sessions seen together. A fork or a resumed session repeats calls of another file, and those count once.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::recording::{Call, Compaction, Recording};
use crate::survival::evidence::Window;

pub(super) struct Session {
    pub(super) recording: Recording,
    /// The window that it ran under.
    pub(super) window: Window,
    /// Sessions that share a call have the same number, counted from 0.
    pub(super) family: usize,
    /// For each call, whether no older session holds it.
    pub(super) is_own: Vec<bool>,
}

impl Session {
    pub(super) fn own_calls(&self) -> impl Iterator<Item = &Call> {
        self.recording.calls.iter().zip(&self.is_own).filter_map(|(call, is_own)| is_own.then_some(call))
    }

    /// A compaction counts with the call after it, or with the last call when none follows.
    pub(super) fn own_compactions(&self) -> impl Iterator<Item = &Compaction> {
        let is_own = |position| *self.is_own.get(position).or(self.is_own.last()).unwrap_or(&true);
        self.recording.compactions.iter().filter(move |compaction| is_own(compaction.position))
    }
}

pub(crate) struct History {
    /// Oldest first.
    pub(super) sessions: Vec<Session>,
    pub(super) families: usize,
}

impl History {
    pub(crate) fn new(mut found: Vec<(Recording, Window)>) -> Self {
        found.sort_by_cached_key(|(recording, _)| {
            (recording.started(), Reverse(recording.calls.len()), recording.path.clone())
        });
        let mut elders: Vec<usize> = (0..found.len()).collect();
        let mut owners: HashMap<(&str, u64), usize> = HashMap::default();
        let mut ownership = Vec::new();
        for (index, (recording, _)) in found.iter().enumerate() {
            let is_own = recording.calls.iter().map(|call| {
                // The context tells apart calls to which a gateway gave the same id.
                let owner = *owners.entry((&call.id, call.usage.context())).or_insert(index);
                let (theirs, ours) = (eldest(&mut elders, owner), eldest(&mut elders, index));
                elders[theirs.max(ours)] = theirs.min(ours);
                owner == index
            });
            ownership.push(is_own.collect::<Vec<_>>());
        }
        let mut families: HashMap<usize, usize> = HashMap::default();
        let sessions = found.into_iter().zip(ownership).enumerate().map(|(index, ((recording, window), is_own))| {
            let next = families.len();
            let family = *families.entry(eldest(&mut elders, index)).or_insert(next);
            Session { recording, window, family, is_own }
        });
        Self { sessions: sessions.collect(), families: families.len() }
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
