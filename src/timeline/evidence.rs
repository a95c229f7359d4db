//! What a transcript shows of its model, its client and its window, in a few numbers and none of the user's text.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::facts::cache::Lifetime;
use crate::facts::models::canonical_id;
use crate::model::{Tokens, Version, size};
use crate::read::event::{Added, Addition, Body, Boundary, CompactionCause, Event, PartPlace, Reply, UserInput, Voice};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    /// The latest model, as it was asked for.
    pub(crate) model: Option<String>,
    pub(crate) version: Option<Version>,
    /// The model's limit, where the client records it.
    pub(crate) model_limit: Option<Tokens>,
    /// `None` when a compaction came after it.
    pub(crate) last_call: Option<LastCall>,
    pub(crate) has_compacted: bool,
    /// The smallest context of any call, which is about the startup load.
    pub(crate) least_context: Option<Tokens>,
    /// By the latest call that wrote to the cache.
    pub(crate) cache_lifetime: Lifetime,
    /// The model that the sightings are of.
    sighted_model: String,
    pub(super) seen: Sightings,
    /// What had been seen before the latest compaction, whose cause may be told only later.
    before_compaction: Sightings,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LastCall {
    /// 0 where a gateway reports no usage.
    pub(crate) context: Tokens,
    pub(crate) output: Tokens,
    pub(crate) time: Option<Timestamp>,
    pub(crate) uses_cache: bool,
    pub(crate) ends_turn: bool,
}

/// What was seen under one model. Windows are set for each model, so it says nothing about another.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sightings {
    /// The largest context, and the largest that another call followed without a compaction.
    pub(super) peak: Tokens,
    pub(super) passed: Tokens,
    pub(super) crossing: Option<Crossing>,
    /// The line and the window of an `/autocompact`.
    pub(super) command: Option<(usize, Tokens)>,
}

/// A compaction at the threshold: the trigger lies above `below` and at most about `reached`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Crossing {
    pub(super) line: usize,
    pub(super) below: Tokens,
    pub(super) reached: Tokens,
}

impl Evidence {
    pub(super) fn observe(&mut self, event: &Event) {
        self.version = event.version.or(self.version);
        match &event.body {
            Body::Reply(reply) if matches!(reply.place, PartPlace::First | PartPlace::Further) => {
                self.call(reply, event.time)
            }
            Body::Boundary(boundary) => self.boundary(event.line, boundary),
            Body::Setup(setup) => {
                (self.model_limit, self.cache_lifetime) =
                    (setup.model_limit.or(self.model_limit), setup.cache_lifetime);
            }
            Body::Cause(_) => self.seen = self.before_compaction,
            Body::Message(UserInput { voice, .. }) | Body::Addition(Addition { content: Added::Local(voice), .. }) => {
                self.command(event.line, voice);
            }
            Body::Addition(Addition { content: Added::Model(Some(id)), .. }) => self.choose(id),
            _ => {}
        }
    }

    /// When the cache of the last call lapses.
    pub(crate) fn cache_expiry(&self) -> Option<Timestamp> {
        let written = self.last_call.filter(|call| call.uses_cache)?.time?;
        written.checked_add(Duration::from_secs(self.cache_lifetime.seconds())).ok()
    }

    pub(crate) fn is_cold(&self, now: Timestamp) -> bool {
        self.cache_expiry().is_some_and(|expiry| expiry < now)
    }

    /// The session runs this model from now on. An id that lacks only `[1m]` leaves that as it was.
    pub(crate) fn choose(&mut self, model: &str) {
        let id = canonical_id(model);
        let is_same = id == self.sighted_model;
        if !is_same && !self.sighted_model.is_empty() {
            self.seen = Sightings::default();
        }
        if !is_same || model.ends_with("[1m]") {
            self.model = Some(model.to_owned());
        }
        self.sighted_model = id;
    }

    fn call(&mut self, reply: &Reply, time: Option<Timestamp>) {
        // The client sizes its window by the model that it asked for, whichever answers.
        let asked = if reply.requested_model.is_empty() { &reply.model } else { reply.requested_model };
        let mut last = self.last_call;
        let suffix = self.model.as_ref().and_then(|known| known.strip_prefix(asked));
        if !asked.is_empty() && !matches!(suffix, Some("" | "[1m]")) {
            last = last.filter(|_| canonical_id(asked) == self.sighted_model);
            self.choose(asked);
        }
        let (usage, context) = (reply.usage, reply.usage.context());
        // Where reading was taken up again, a further part of a call passes for its first.
        if let Some(last) = last.filter(|last| reply.place == PartPlace::First && last.context != context) {
            self.seen.passed = self.seen.passed.max(last.context);
        }
        self.seen.peak = self.seen.peak.max(context);
        self.least_context = self.least_context.into_iter().chain([context]).filter(|size| size.is_positive()).min();
        self.cache_lifetime = self.cache_lifetime.after(&usage);
        let uses_cache = (usage.cache_read + usage.cache_write).is_positive();
        self.last_call = Some(LastCall { context, output: usage.output, time, uses_cache, ends_turn: reply.ends_turn });
    }

    fn boundary(&mut self, line: usize, boundary: &Boundary) {
        let last = self.last_call.take();
        (self.has_compacted, self.before_compaction) = (true, self.seen);
        let reached = boundary.pre_tokens.max(last.map(|last| last.context + last.output));
        let Some(reached) = reached.filter(|_| boundary.cause == CompactionCause::Threshold) else { return };
        self.seen.crossing = Some(Crossing { line, below: self.seen.passed.min(reached), reached });
        self.seen.peak = self.seen.peak.max(last.map_or(reached, |last| last.context));
        self.seen.passed = Tokens::ZERO;
    }

    fn command(&mut self, line: usize, voice: &Voice) {
        let Voice::Command { name, arguments } = voice else { return };
        let window = size::parse_window(arguments).ok();
        if name == "autocompact" && (window.is_some() || arguments == "auto") {
            let command = window.map(|window| (line, window));
            self.seen = Sightings { command, peak: self.seen.peak, ..Sightings::default() };
        }
    }
}
