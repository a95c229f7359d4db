//! Takes a session's events one by one, and hands each to the parts that its depth asks for.

use std::path::Path;
use std::sync::Arc;

use super::contents::filling::{Counting, Filling};
use super::digest::Digest;
use super::effects::{Effect, Effects, Restored};
use super::labels::{self, opening_words};
use super::meter::Meter;
use super::opening::Opening;
use super::rereads::Rereads;
use super::work::Tracker;
use super::{Call, Compaction, Loader, Timeline, launches, messages};
use crate::model::text::Words;
use crate::model::time::seconds_between;
use crate::model::{Tokens, paths};
use crate::read::claude::locate;
use crate::read::event::{
    Body, Boundary, Cause, Event, Observer, Place, Reach, Reply, TitleSource, Trigger, Voice, Wants,
};

/// How much of a timeline is built. The less, the faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// The session up to its first call.
    Opening,
    /// Calls, compactions and the title. Tool results, which are most of a file, are not parsed.
    Calls,
    /// The user's messages and the catalogue, without tool results.
    Requests,
    /// What the simulator needs: calls, compactions and effects.
    Effects,
    /// Also the messages and the work. No token is counted.
    Words,
    /// Calls and items, each item labelled by its group.
    Groups,
    /// Calls, effects, the catalogue and the digest, for the bill and for `whatif`.
    Costs,
    Whole,
}

impl Depth {
    fn has_effects(self) -> bool {
        matches!(self, Self::Effects | Self::Words | Self::Costs | Self::Whole)
    }

    fn has_work(self) -> bool {
        matches!(self, Self::Words | Self::Whole)
    }

    /// Whether the sizes of its calls are used.
    pub(super) fn has_sizes(self) -> bool {
        matches!(self, Self::Calls | Self::Effects | Self::Groups | Self::Costs | Self::Whole)
    }

    pub(super) fn has_items(self) -> bool {
        matches!(self, Self::Groups | Self::Costs | Self::Whole)
    }

    fn has_digest(self) -> bool {
        matches!(self, Self::Costs | Self::Whole)
    }
}

pub(super) struct Builder<'a> {
    timeline: Timeline,
    depth: Depth,
    loader: Loader<'a>,
    title_source: Option<TitleSource>,
    first_words: Option<Words>,
    /// Whether the first words are a slash command, which a message typed before the first call replaces.
    opens_with_command: bool,
    is_restarted: bool,
    effects: Effects,
    rereads: Rereads,
    work: Tracker,
    filling: Option<Filling<'a>>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(path: &Path, depth: Depth, loader: Loader<'a>, counting: Option<Counting>) -> Self {
        let timeline = Timeline {
            path: path.to_owned(),
            id: locate::id_of(path),
            project: String::new(),
            title: None,
            is_continuation: false,
            parent: counting.as_ref().and_then(|counting| counting.inheritance.as_ref()?.parent.clone()),
            evidence: Default::default(),
            client: loader.facts.compaction(None).clone(),
            models: Vec::new(),
            calls: Vec::new(),
            asides: Vec::new(),
            compactions: Vec::new(),
            effects: Vec::new(),
            contents: Default::default(),
            digest: Default::default(),
            launches: Vec::new(),
            messages: Vec::new(),
            work: Default::default(),
            catalogue: Default::default(),
            opening: Opening::new(path),
            last_line: 0,
            last_time: None,
            has_ended: false,
            is_past: loader.last_line.is_some(),
            has_input: false,
        };
        Self {
            timeline,
            depth,
            loader,
            title_source: None,
            first_words: None,
            opens_with_command: false,
            is_restarted: false,
            effects: Effects::default(),
            rereads: Rereads::default(),
            work: Tracker::default(),
            filling: counting.map(|counting| Filling::new(loader, counting)),
        }
    }

    pub(super) fn finish(self) -> Timeline {
        let mut timeline = self.timeline;
        timeline.work = self.work.finish(&timeline.project);
        timeline.title = timeline.title.or(self.first_words);
        timeline.contents = self.filling.map(Filling::finish).unwrap_or_default();
        for (call, split) in timeline.calls.iter_mut().zip(&timeline.contents.splits) {
            if !call.is_measured {
                call.usage.input = split.size();
            }
        }
        if self.depth.has_digest() {
            let first = timeline.calls.first().map(|call| timeline.model_of(call).clone());
            let model = first.unwrap_or_else(|| self.loader.facts.model(self.loader.model));
            timeline.digest = Digest::of(&timeline, &mut Meter::new(model, self.loader.tokenizer));
        }
        match self.depth {
            Depth::Groups => timeline.contents.generalise(),
            Depth::Costs => (timeline.contents, timeline.opening) = Default::default(),
            _ => {}
        }
        if matches!(self.depth, Depth::Effects | Depth::Costs) {
            keep_for_instructions(&mut timeline.effects);
            timeline.calls.shrink_to_fit();
        }
        timeline
    }

    fn note_surroundings(&mut self, event: &Event) {
        let timeline = &mut self.timeline;
        if event.version.is_some() && event.version != timeline.evidence.version {
            timeline.client = self.loader.facts.compaction(event.version).clone();
        }
        if timeline.project.is_empty() && !event.cwd.is_empty() {
            timeline.project = paths::resolve(event.cwd, "");
        }
        timeline.evidence.observe(event);
    }

    fn note_effect(&mut self, effect: Effect) {
        let timeline = &mut self.timeline;
        match &effect {
            Effect::Call { .. } => timeline.has_input = false,
            Effect::Input | Effect::Skill { .. } | Effect::Rewind(_) => timeline.has_input = true,
            Effect::Restart => self.is_restarted = true,
            Effect::Restored(restored) => {
                match restored {
                    Restored::Rule(_) => timeline.client.reloads_rules = true,
                    Restored::File { has_content: true, .. } => timeline.client.restores_file_content = true,
                    Restored::File { is_path_by_policy: true, .. } => timeline.client.restores_file_content = false,
                    _ => {}
                }
                timeline.compactions.last_mut().into_iter().for_each(|past| past.restored.push(restored.clone()));
            }
            _ => {}
        }
        timeline.effects.push(effect);
    }

    fn reply(&mut self, event: &Event, reply: &Reply) {
        match reply.place {
            Place::First => self.start_call(event, reply),
            Place::Further | Place::Late => _ = go_on(&mut self.timeline.calls, event, reply),
            Place::Loose => {}
        }
    }

    fn aside(&mut self, event: &Event, reply: &Reply) {
        if !go_on(&mut self.timeline.asides, event, reply) {
            let call = self.call(event, reply);
            self.timeline.asides.push(call);
        }
    }

    fn start_call(&mut self, event: &Event, reply: &Reply) {
        let mut call = self.call(event, reply);
        let priors = self.loader.facts.prices.priors(self.timeline.model_of(&call));
        call.reread = Tokens::from_float(self.rereads.next_call() as f64 / priors.read_characters_per_token);
        call.follows_restart = std::mem::take(&mut self.is_restarted);
        self.opens_with_command = false;
        self.timeline.calls.push(call);
    }

    fn call(&mut self, event: &Event, reply: &Reply) -> Call {
        Call {
            id: reply.id.as_ref().into(),
            line: event.line,
            time: event.time,
            end: event.time,
            version: event.version,
            model: self.model_index(&reply.model),
            usage: reply.usage,
            billed: reply.billed,
            is_measured: reply.usage.context().is_positive(),
            effort: reply.effort,
            cache_miss: reply.cache_miss,
            follows_restart: false,
            reread: Tokens::ZERO,
        }
    }

    fn model_index(&mut self, id: &str) -> usize {
        let models = &mut self.timeline.models;
        models.iter().position(|(known, _)| known == id).unwrap_or_else(|| {
            models.push((id.to_owned(), self.loader.facts.model(id)));
            models.len() - 1
        })
    }

    fn boundary(&mut self, event: &Event, boundary: &Boundary) {
        let timeline = &mut self.timeline;
        let is_auto = boundary.cause.trigger() == Trigger::Auto;
        // The boundary is written when the summary arrives, and an automatic one starts right after the last line.
        let waited = seconds_between(timeline.last_time, event.time).filter(|_| is_auto);
        let recorded_wait = boundary.duration_ms.map(|milliseconds| (milliseconds + 500) / 1000);
        let cycle_start = timeline.compactions.last().map_or(0, |past| past.calls_before);
        let contents = self.filling.as_mut().map(Filling::settled);
        timeline.compactions.push(Compaction {
            line: event.line,
            time: event.time,
            boundary: boundary.clone(),
            version: timeline.evidence.version,
            client: timeline.client.clone(),
            calls_before: timeline.calls.len(),
            items_before: contents.map_or(0, |contents| contents.items.len()),
            wait_seconds: recorded_wait.or(waited),
            summary_characters: None,
            before: contents.map(|contents| contents.before(boundary.kept.clone())).unwrap_or_default(),
            restored: Vec::new(),
        });
        if timeline.calls.len() > cycle_start + 1 {
            timeline.client.keeps_tail = !boundary.kept.is_empty();
        }
        self.rereads.compacted(is_auto);
    }

    fn name_cause(&mut self, cause: Cause) {
        let Some(compaction) = self.timeline.compactions.last_mut() else { return };
        compaction.boundary.cause = cause;
        // Nobody waited for an idle one.
        compaction.wait_seconds = compaction.wait_seconds.filter(|_| cause != Cause::Idle);
        self.rereads.excuse();
    }

    fn note_first_words(&mut self, voice: &Voice) {
        let is_open = self.first_words.is_none() || self.opens_with_command;
        if let Some(words) = is_open.then(|| labels::request(voice)).flatten() {
            self.first_words = Some(words);
            self.opens_with_command = matches!(voice, Voice::Command { .. });
        }
    }

    fn note_core(&mut self, event: &Event) {
        match &event.body {
            Body::Reply(reply) => self.reply(event, reply),
            Body::Aside(reply) => self.aside(event, reply),
            Body::Continuation(_) => self.timeline.is_continuation = true,
            Body::Cause(cause) => self.name_cause(*cause),
            Body::Result(result) if self.depth.has_effects() => self.rereads.result(result),
            Body::Boundary(boundary) => self.boundary(event, boundary),
            Body::Message(input) => match (&input.voice, self.timeline.compactions.last_mut()) {
                (Voice::Summary, Some(compaction)) => {
                    compaction.summary_characters = Some(input.texts.iter().map(|text| text.chars().count()).sum());
                }
                (voice, _) => self.note_first_words(voice),
            },
            Body::Title(source, text) if Some(*source) >= self.title_source && !text.trim().is_empty() => {
                (self.timeline.title, self.title_source) = (Some(opening_words(text)), Some(*source));
            }
            _ => {}
        }
    }
}

/// Thousands of sessions are held at some depths, with effects only for the fates of their rules and skills.
fn keep_for_instructions(effects: &mut Vec<Effect>) {
    if !effects.iter().any(Effect::is_instruction) {
        effects.clear();
    } else if !effects.iter().any(|effect| matches!(effect, Effect::Rule(_) | Effect::Restored(Restored::Rule(_)))) {
        // Files compete with rules, and not with skills.
        effects.retain(|effect| !matches!(effect, Effect::File(_) | Effect::FileChanged { .. } | Effect::Input));
    }
    for effect in effects.iter_mut() {
        if let Effect::Rule(rule) = effect {
            Arc::make_mut(rule).text = String::new();
        }
    }
    effects.shrink_to_fit();
}

/// Adds a further part to its call. `false` when there is no such call.
fn go_on(calls: &mut [Call], event: &Event, reply: &Reply) -> bool {
    let Some(call) = calls.iter_mut().rfind(|call| *call.id == *reply.id) else { return false };
    call.end = event.time.or(call.end);
    if reply.usage.context().is_positive() {
        (call.usage, call.billed, call.is_measured) = (reply.usage, reply.billed, true);
    }
    true
}

impl Observer for Builder<'_> {
    fn observe(&mut self, event: &Event) {
        self.note_surroundings(event);
        if (self.depth == Depth::Opening || self.depth.has_digest()) && self.timeline.calls.is_empty() {
            self.timeline.opening.observe(event);
        }
        if self.depth.has_effects() {
            self.effects.of(event).into_iter().for_each(|effect| self.note_effect(effect));
        }
        self.note_core(event);
        let timeline = &mut self.timeline;
        if let Some(filling) = &mut self.filling {
            filling.observe(event, &timeline.project, &timeline.client);
            if self.depth == Depth::Whole {
                launches::observe(&mut timeline.launches, event, &mut filling.meter);
            }
        }
        if self.depth.has_work() {
            self.work.observe(event, &timeline.project);
        }
        if self.depth.has_work() || self.depth == Depth::Requests {
            messages::observe(&mut timeline.messages, event);
        }
        if self.depth == Depth::Requests || self.depth.has_digest() {
            timeline.catalogue.observe(event);
        }
        timeline.last_line = event.line;
        timeline.last_time = timeline.last_time.max(event.time);
        timeline.has_ended = matches!(event.body, Body::Exit);
    }

    fn wants(&self) -> Wants {
        let reach = match self.depth {
            Depth::Calls => Reach::Calls,
            Depth::Requests => Reach::Requests,
            Depth::Effects => Reach::Tools,
            Depth::Groups | Depth::Costs => Reach::Events,
            Depth::Opening | Depth::Words | Depth::Whole => Reach::Everything,
        };
        Wants {
            reach,
            rebuilt_texts: self.depth.has_items() || self.depth == Depth::Opening,
            file_sizes: self.depth.has_work() && self.timeline.client.restores_file_content,
            ignores_result_text: self.depth == Depth::Effects && !self.rereads.is_counting(),
        }
    }

    fn is_done(&self) -> bool {
        self.depth == Depth::Opening && !self.timeline.calls.is_empty()
    }
}
