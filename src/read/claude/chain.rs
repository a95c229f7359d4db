//! Where each line stands among those before it.
//!
//! File order is the conversation's order. Parent links are looked up once and never followed, so a
//! loop or a dangling link does no harm; they only reveal where the user went back.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::raw::{self, as_str};
use crate::model::Usage;
use crate::read::event::{Boundary, Place, Trigger};

/// How many of the latest calls may still be writing.
const OPEN_CALLS: usize = 4;

#[derive(Default)]
pub(super) struct Chain {
    /// The line of each uuid. Ids are kept as hashes, since a long session has millions.
    lines: HashMap<u64, usize>,
    calls: HashSet<u64>,
    /// The latest calls, newest first.
    open_calls: [Option<OpenCall>; OPEN_CALLS],
    /// Where the latest call or typed message starts.
    latest_step: usize,
    /// The lines from a kept tail to its boundary, which the next message may name as its parent.
    tail: Range<usize>,
}

#[derive(Clone, Copy)]
struct OpenCall {
    id: u64,
    output: u64,
}

fn fingerprint(id: &str) -> u64 {
    FixedState::default().hash_one(id)
}

impl Chain {
    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Notes a record. `false` when an earlier line holds it already.
    pub(super) fn admit(&mut self, uuid: &str, line: usize) -> bool {
        uuid.is_empty() || *self.lines.entry(fingerprint(uuid)).or_insert(line) == line
    }

    fn line_of(&self, uuid: &str) -> Option<usize> {
        self.lines.get(&fingerprint(uuid)).copied()
    }

    /// Notes a line of this call. `None` for one that adds nothing.
    pub(super) fn place(&mut self, call: &str, usage: Usage, line: usize) -> Option<Place> {
        let id = fingerprint(call);
        let mut open = self.open_calls.iter_mut().flatten().enumerate();
        if let Some((later_calls, known)) = open.find(|(_, known)| known.id == id) {
            // Only more output tells a late line from history written again.
            let has_grown = usage.output > known.output;
            known.output = usage.output.max(known.output);
            return if later_calls == 0 { Some(Place::Further) } else { has_grown.then_some(Place::Late) };
        }
        // A call without usage was never answered by the API, and a known id is history written again.
        if usage.context() == 0 || !self.calls.insert(id) {
            return None;
        }
        self.open_calls.rotate_right(1);
        self.open_calls[0] = Some(OpenCall { id, output: usage.output });
        self.latest_step = line;
        Some(Place::First)
    }

    pub(super) fn boundary(&mut self, line: usize, metadata: raw::CompactMetadata) -> Boundary {
        let listed = metadata.preserved_messages.into_iter().flat_map(|kept| kept.uuids);
        let kept = listed.chain(metadata.preserved_segment.and_then(|segment| segment.head_uuid));
        let tail_from = kept.filter_map(|uuid| self.line_of(&uuid)).min();
        self.tail = tail_from.unwrap_or(line)..line;
        Boundary {
            trigger: if as_str(&metadata.trigger) == "manual" { Trigger::Manual } else { Trigger::Auto },
            pre_tokens: metadata.pre_tokens.known(),
            post_tokens: metadata.post_tokens.known(),
            duration_ms: metadata.duration_ms.known(),
            tail_from,
        }
    }

    /// Notes a message in the user's role, and gives the line that it goes back to, if it does.
    pub(super) fn step(&mut self, line: usize, parent: &str, is_typed: bool) -> Option<usize> {
        let goes_back = |parent: &usize| *parent < self.latest_step && !self.tail.contains(parent);
        let target = self.line_of(parent).filter(goes_back);
        self.latest_step = if is_typed { line } else { target.unwrap_or(self.latest_step) };
        target
    }
}
