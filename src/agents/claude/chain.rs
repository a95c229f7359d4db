//! Where each line stands among those before it.
//!
//! File order is the conversation's order. Parent links are looked up once and never followed, so a
//! loop or a dangling link does no harm; they only reveal where the user went back.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::raw::{self, as_str};
use crate::model::Tokens;
use crate::read::event::{Boundary, CompactionCause, PartPlace};

/// How many of the latest calls may still be writing.
const OPEN_CALLS: usize = 4;

#[derive(Default)]
pub(super) struct Chain {
    /// The line of each uuid. Ids are kept as hashes, since a long session has millions.
    lines: HashMap<u64, usize>,
    /// The id and context of every call.
    calls: HashSet<(u64, Tokens)>,
    /// The latest part of each of the latest calls, newest first.
    open_calls: [Option<ReplyPart>; OPEN_CALLS],
    /// Where the latest call or typed message starts.
    latest_step: usize,
    /// The line of the message that opened the session.
    first_prompt: Option<usize>,
    numbers_turns: bool,
    has_links: bool,
    /// The model of the latest call, if that came with its usage from the start.
    measured_model: Option<u64>,
    /// The lines from a kept tail to its boundary, which the next message may name as its parent.
    tail: Range<usize>,
    /// What the latest compaction kept and the file has yet to show, as a fork writes it after the summary.
    awaited: HashSet<u64>,
}

/// One line of a call.
#[derive(Clone, Copy)]
pub(super) struct ReplyPart {
    pub(super) call: u64,
    pub(super) request: u64,
    pub(super) model: u64,
    pub(super) uuid: u64,
    pub(super) parent: u64,
    /// 0 where a gateway reports no usage, or none yet.
    pub(super) context: Tokens,
    pub(super) output: Tokens,
    pub(super) is_final: bool,
    pub(super) had_passes: bool,
}

pub(super) fn fingerprint(id: &str) -> u64 {
    FixedState::default().hash_one(id)
}

impl ReplyPart {
    /// Some gateways give every call the same id, so more than that must agree.
    fn is_continued_by(&self, next: &Self) -> bool {
        let shows_other_call = match (self.context, next.context) {
            (_, Tokens::ZERO) => self.is_final,
            (Tokens::ZERO, _) => false,
            (own, other) => own != other,
        };
        let follows_directly = next.parent == self.uuid && next.uuid != self.uuid;
        (self.call, self.request) == (next.call, next.request) && (follows_directly || !shows_other_call)
    }
}

impl Chain {
    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Notes a record. `false` when an earlier line holds it already.
    pub(super) fn admit(&mut self, uuid: &str, parent: &str, line: usize) -> bool {
        self.has_links |= !parent.is_empty();
        uuid.is_empty() || *self.lines.entry(fingerprint(uuid)).or_insert(line) == line
    }

    fn line_of(&self, uuid: &str) -> Option<usize> {
        self.lines.get(&fingerprint(uuid)).copied()
    }

    /// Notes a line of a call. `None` for one that adds nothing.
    pub(super) fn place(&mut self, part: ReplyPart, line: usize) -> Option<PartPlace> {
        if self.awaited.contains(&part.uuid) {
            return Some(PartPlace::Loose);
        }
        let mut open = self.open_calls.iter_mut().flatten().enumerate();
        // Without usage, nothing tells an earlier call of the same id from a new one.
        let may_be_it = |later_calls: usize| later_calls == 0 || part.context.is_positive();
        let found = open.find(|(later_calls, known)| may_be_it(*later_calls) && known.is_continued_by(&part));
        if let Some((later_calls, known)) = found {
            // Only more output tells a late line from history written again.
            let has_grown = part.output > known.output;
            let context = if part.context.is_positive() { part.context } else { known.context };
            *known = ReplyPart { context, output: part.output.max(known.output), ..part };
            return if later_calls == 0 { Some(PartPlace::Further) } else { has_grown.then_some(PartPlace::Late) };
        }
        if part.context.is_positive() && !self.calls.insert((part.call, part.context)) {
            return None;
        }
        if part.context.is_zero() && self.measured_model == Some(part.model) {
            return Some(PartPlace::Loose);
        }
        self.measured_model = part.context.is_positive().then_some(part.model);
        self.open_calls.rotate_right(1);
        (self.open_calls[0], self.latest_step, self.tail) = (Some(part), line, 0..0);
        Some(PartPlace::First)
    }

    pub(super) fn boundary(&mut self, line: usize, uuid: &str, metadata: raw::CompactMetadata) -> Boundary {
        let (segment, messages) =
            (metadata.preserved_segment.unwrap_or_default(), metadata.preserved_messages.unwrap_or_default());
        let uuids: Vec<String> = messages.uuids.into_iter().chain(segment.head_uuid).chain(segment.tail_uuid).collect();
        let lines = || uuids.iter().filter_map(|uuid| self.line_of(uuid));
        let (first, last) = (lines().min().unwrap_or(line), lines().max().unwrap_or(line));
        let ends_early = last < self.latest_step;
        // What is kept hangs on the summary, unless it comes before it.
        let hangs_on_boundary =
            [segment.anchor_uuid, messages.anchor_uuid].iter().flatten().any(|anchor| anchor == uuid);
        let keeps_head = ends_early && (hangs_on_boundary || self.first_prompt >= Some(first));
        let had_passes = self.open_calls[0].is_some_and(|call| call.had_passes);
        self.awaited = uuids.iter().filter(|uuid| self.line_of(uuid).is_none()).map(|uuid| fingerprint(uuid)).collect();
        self.tail = if keeps_head { last..line } else { first..line };
        Boundary {
            kept_prompt_bytes: 0,
            cause: match as_str(&metadata.trigger) {
                "manual" if keeps_head => CompactionCause::SummarizeFrom,
                "manual" => CompactionCause::Command,
                _ if had_passes => CompactionCause::Advisor,
                _ => CompactionCause::Threshold,
            },
            pre_tokens: metadata.pre_tokens.tokens(),
            post_tokens: metadata.post_tokens.tokens(),
            duration_ms: metadata.duration_ms.known(),
            kept: if ends_early && first < last { first..last + 1 } else { first..line },
        }
    }

    /// Notes a message in the user's role, and gives the line that it goes back to, if it does.
    pub(super) fn step(&mut self, line: usize, record: &raw::RawLine, is_request: bool) -> Option<usize> {
        let goes_back = |parent: &usize| *parent < self.latest_step && !self.tail.contains(parent);
        let by_link = self.line_of(as_str(&record.parent_uuid)).filter(goes_back);
        let target = if is_request { self.restart(line, record).or(by_link) } else { by_link };
        self.latest_step = if is_request { line } else { target.unwrap_or(self.latest_step) };
        target
    }

    /// Going back to the first prompt leaves no branch. The new one has its number again, or else no parent.
    fn restart(&mut self, line: usize, record: &raw::RawLine) -> Option<usize> {
        let is_turn_one = record.turn_position.as_ref().is_some_and(|position| position.turn_index.known() == Some(1));
        let is_root = self.has_links && record.parent_uuid.is_none();
        let Some(first_prompt) = self.first_prompt else {
            (self.first_prompt, self.numbers_turns) = (Some(line), is_turn_one);
            return None;
        };
        (is_root || (is_turn_one && self.numbers_turns)).then(|| first_prompt - 1)
    }
}
