//! A timeline with what the client keeps track of for a compaction.

use serde::{Deserialize, Serialize};

use super::builder::TimelineBuilder;
use super::effects::{Effect, Effects, FileUse, Restored};
use super::load::Build;
use super::rereads::{REREAD_CALLS, Rereads};
use super::{Compaction, Timeline};
use crate::model::Tokens;
use crate::read::event::{Body, Event, Observer, Rule, Trigger};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tracked {
    pub(super) timeline: Timeline,
    pub(crate) effects: Vec<Effect>,
    /// What came before each call.
    pub(crate) preludes: Vec<Prelude>,
    /// Whether a message or a result has come since the last call.
    pub(super) has_input: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Prelude {
    /// Whether the call is the first of a resumed process.
    pub(crate) has_restarted: bool,
    /// The estimated tokens that a real compaction made the model read again.
    pub(crate) reread: Tokens,
}

builds_on!(Tracked, timeline: Timeline);

impl Tracked {
    /// What this compaction made the model read again.
    pub(crate) fn reread_after(&self, compaction: &Compaction) -> Tokens {
        self.preludes[compaction.calls_before..].iter().take(REREAD_CALLS + 1).map(|prelude| prelude.reread).sum()
    }

    /// What each compaction brought back, in order.
    pub(crate) fn restorations(&self) -> impl Iterator<Item = Vec<Restored>> {
        let restored =
            |effect: &Effect| if let Effect::Restored(restored) = effect { Some(restored.clone()) } else { None };
        let cycles = self.effects.split(|effect| matches!(effect, Effect::Compaction)).skip(1);
        cycles.map(move |cycle| cycle.iter().filter_map(restored).collect())
    }

    /// Every load of a rule, in order.
    pub(crate) fn rule_loads(&self) -> impl DoubleEndedIterator<Item = &Rule> {
        self.effects.iter().filter_map(|effect| match effect {
            Effect::Rule(rule) | Effect::Restored(Restored::Rule(rule)) => Some(&**rule),
            _ => None,
        })
    }

    pub(crate) fn file_uses(&self) -> impl Iterator<Item = &FileUse> {
        self.effects.iter().filter_map(|effect| if let Effect::File(used) = effect { Some(&**used) } else { None })
    }

    /// Thousands of sessions are held with their effects only for the fates of their rules and skills.
    pub(super) fn keep_for_instructions(&mut self) {
        if !self.effects.iter().any(Effect::is_instruction) {
            self.effects.clear();
        } else if self.rule_loads().next().is_none() {
            // Files compete with rules, and not with skills.
            self.effects
                .retain(|effect| !matches!(effect, Effect::File(_) | Effect::FileChanged { .. } | Effect::Input));
        }
        self.effects.iter_mut().for_each(Effect::forget_words);
        self.effects.shrink_to_fit();
    }
}

pub(super) struct TrackedBuilder<'a> {
    calls: TimelineBuilder<'a>,
    reader: Effects,
    rereads: Rereads,
    effects: Vec<Effect>,
    preludes: Vec<Prelude>,
    has_input: bool,
    has_restarted: bool,
}

impl<'a> TrackedBuilder<'a> {
    pub(super) fn new(calls: TimelineBuilder<'a>) -> Self {
        let (reader, rereads, effects, preludes) = Default::default();
        Self { calls, reader, rereads, effects, preludes, has_input: false, has_restarted: false }
    }

    pub(super) fn timeline(&self) -> &Timeline {
        &self.calls.timeline
    }

    pub(super) fn observe(&mut self, event: &Event) {
        self.calls.observe(event);
        self.reader.of(event).into_iter().for_each(|effect| self.note(effect));
        match &event.body {
            Body::Result(result) => self.rereads.result(result),
            Body::Boundary(boundary) => self.rereads.compacted(boundary.cause.trigger() == Trigger::Auto),
            Body::Cause(_) => self.rereads.excuse(),
            _ => {}
        }
    }

    pub(super) fn finish(self) -> Tracked {
        let Self { calls, effects, preludes, has_input, .. } = self;
        Tracked { timeline: calls.finish(), effects, preludes, has_input }
    }

    fn note(&mut self, effect: Effect) {
        let client = &mut self.calls.timeline.client;
        match &effect {
            Effect::Call { .. } => self.start_call(),
            Effect::Input | Effect::Skill { .. } | Effect::Rewind(_) => self.has_input = true,
            Effect::Restart => self.has_restarted = true,
            Effect::Restored(Restored::Rule(_)) => client.reloads_rules = true,
            Effect::Restored(Restored::File { has_content: true, .. }) => client.restores_file_content = true,
            Effect::Restored(Restored::File { is_path_by_policy: true, .. }) => client.restores_file_content = false,
            _ => {}
        }
        self.effects.push(effect);
    }

    fn start_call(&mut self) {
        let timeline = &self.calls.timeline;
        let Some(call) = timeline.calls.last() else { return };
        let characters_per_token = self.calls.facts.prices.priors(timeline.model_of(call)).read_characters_per_token;
        let reread = Tokens::from_float(self.rereads.next_call() as f64 / characters_per_token);
        self.preludes.push(Prelude { has_restarted: std::mem::take(&mut self.has_restarted), reread });
        self.has_input = false;
    }
}
