//! Takes a session's events one by one, and keeps its calls and compactions.

use std::path::Path;

use super::labels::{self, opening_words};
use super::load::Build;
use super::{Call, Compaction, Loader, Purpose, SideCall, Timeline, UsedModel};
use crate::agents::family::OwnRequest;
use crate::agents::locate;
use crate::facts::Facts;
use crate::model::paths;
use crate::model::text::Words;
use crate::model::time::seconds_between;
use crate::read::event::{
    Body, Boundary, ClientTotal, CompactionCause, Event, Observer, PartPlace, Reply, SessionKind, TitleSource, Trigger,
    Voice, Wants,
};

pub(super) struct TimelineBuilder<'a> {
    pub(super) timeline: Timeline,
    pub(super) facts: &'a Facts,
    title_source: Option<TitleSource>,
    first_words: Option<Words>,
    /// Whether the first words are a slash command, which a message typed before the first call replaces.
    opens_with_command: bool,
    /// The requests for summaries since the last call. They are billed with that call once it is whole.
    summaries: Vec<SideCall>,
}

impl<'a> TimelineBuilder<'a> {
    pub(super) fn new(path: &Path, loader: Loader<'a>) -> Self {
        let timeline = Timeline {
            agent: loader.facts.agent,
            path: path.to_owned(),
            id: locate::id_of(path),
            project: String::new(),
            title: None,
            kind: SessionKind::default(),
            team: String::new(),
            is_continuation: false,
            evidence: Default::default(),
            client: loader.facts.compaction(None).clone(),
            models: Vec::new(),
            calls: Vec::new(),
            asides: Vec::new(),
            compactions: Vec::new(),
            client_total: None,
            fitted_tariffs: Vec::new(),
            last_line: 0,
            last_time: None,
            has_ended: false,
            is_past: loader.last_line.is_some(),
        };
        Self {
            timeline,
            facts: loader.facts,
            title_source: None,
            first_words: None,
            opens_with_command: false,
            summaries: Vec::new(),
        }
    }

    fn note_surroundings(&mut self, event: &Event) {
        let timeline = &mut self.timeline;
        if event.version.is_some() && event.version != timeline.evidence.version {
            timeline.client = self.facts.compaction(event.version).clone();
        }
        if timeline.project.is_empty() && !event.cwd.is_empty() {
            timeline.project = paths::resolve(event.cwd, "");
        }
        if timeline.calls.is_empty() {
            timeline.kind = timeline.kind.with(event, self.first_words.is_some());
        }
        if !event.team.is_empty() && event.team != timeline.team {
            timeline.team = event.team.to_owned();
        }
        timeline.evidence.observe(event);
    }

    fn reply(&mut self, event: &Event, reply: &Reply) {
        if reply.place == PartPlace::Loose {
            return;
        }
        let part = self.call(event, reply);
        if reply.place == PartPlace::First {
            self.bill_summaries();
            self.timeline.calls.push(part);
            (self.opens_with_command, self.timeline.client_total) = (false, None);
        } else {
            go_on(&mut self.timeline.calls, part);
        }
    }

    fn bill_summaries(&mut self) {
        if let Some(call) = self.timeline.calls.last_mut() {
            call.side_calls.append(&mut self.summaries);
        }
    }

    fn aside(&mut self, event: &Event, reply: &Reply) {
        let part = self.call(event, reply);
        let new_call = go_on(&mut self.timeline.asides, part);
        self.timeline.asides.extend(new_call);
    }

    /// The call as far as this part shows it.
    fn call(&mut self, event: &Event, reply: &Reply) -> Call {
        let model = self.model_index(&reply.model);
        let advice = |(model, usage): &(String, _)| SideCall {
            purpose: Purpose::Advice,
            model: self.model_index(model),
            usage: *usage,
        };
        Call {
            id: reply.id.as_ref().into(),
            line: event.line,
            time: event.time,
            end: event.time,
            version: event.version,
            model,
            usage: reply.usage,
            billed: reply.billed,
            is_measured: reply.usage.context().is_positive(),
            effort: reply.effort,
            recounted: reply.recounted,
            follows_message: reply.follows_message,
            cache_miss: reply.cache_miss,
            is_output_final: reply.is_output_final,
            is_in_terminal: event.is_in_terminal,
            launches: reply.launches,
            side_calls: reply.advisor_passes.iter().map(advice).collect(),
        }
    }

    /// It is billed with the first call after it, or else with the last.
    fn add_own_request(&mut self, request: OwnRequest) {
        let purpose = if request.is_summary { Purpose::Summary } else { Purpose::Upkeep };
        let side_call = SideCall { purpose, model: self.model_index(&request.model), usage: request.usage };
        let calls = &mut self.timeline.calls;
        let next = calls.partition_point(|call| call.time < request.time).min(calls.len().saturating_sub(1));
        if let Some(call) = calls.get_mut(next) {
            call.side_calls.push(side_call);
        }
    }

    fn note_total(&mut self, total: &ClientTotal) {
        for used in total.models.iter().filter(|_| !total.is_guessed) {
            let model = self.facts.model(&used.model);
            let fitted = self.facts.prices.fitted(&used.usage, used.dollars);
            let fitted = fitted.filter(|_| !self.facts.prices.tariff(&model).is_priced);
            self.timeline.fitted_tariffs.extend(fitted.map(|tariff| (model.id, tariff)));
        }
        self.timeline.client_total = Some(total.clone());
    }

    fn model_index(&mut self, id: &str) -> usize {
        let models = &mut self.timeline.models;
        models.iter().position(|known| known.recorded_id == id).unwrap_or_else(|| {
            let spec = self.facts.model(id);
            models.push(UsedModel { recorded_id: id.to_owned(), tariff: *self.facts.prices.tariff(&spec), spec });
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
        timeline.compactions.push(Compaction {
            line: event.line,
            time: event.time,
            boundary: boundary.clone(),
            version: timeline.evidence.version,
            client: timeline.client.clone(),
            calls_before: timeline.calls.len(),
            wait_seconds: recorded_wait.or(waited),
        });
        if timeline.calls.len() > cycle_start + 1 {
            timeline.client.keeps_tail = !boundary.kept.is_empty();
        }
    }

    fn name_cause(&mut self, cause: CompactionCause) {
        let Some(compaction) = self.timeline.compactions.last_mut() else { return };
        compaction.boundary.cause = cause;
        // Nobody waited for an idle one.
        compaction.wait_seconds = compaction.wait_seconds.filter(|_| cause != CompactionCause::Idle);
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
            Body::Setup(setup) => self.timeline.client.kept_prompt_bytes = setup.kept_prompt_bytes,
            Body::Summarising(model, usage) => {
                let request =
                    SideCall { purpose: Purpose::RecordedSummary, model: self.model_index(model), usage: *usage };
                self.summaries.push(request);
            }
            Body::Cause(cause) => self.name_cause(*cause),
            Body::Exit(Some(total)) => self.note_total(total),
            Body::Boundary(boundary) => self.boundary(event, boundary),
            Body::Message(input) => self.note_first_words(&input.voice),
            Body::Title(source, text) if Some(*source) >= self.title_source && !text.trim().is_empty() => {
                (self.timeline.title, self.title_source) = (Some(opening_words(text)), Some(*source));
            }
            _ => {}
        }
    }
}

/// Adds a further part to its call, or gives it back when there is no such call.
fn go_on(calls: &mut [Call], part: Call) -> Option<Call> {
    let Some(call) = calls.iter_mut().rfind(|call| call.id == part.id) else { return Some(part) };
    call.end = part.end.or(call.end);
    call.is_output_final |= part.is_output_final;
    call.launches += part.launches;
    if part.is_measured {
        (call.usage, call.billed, call.side_calls, call.is_measured) = (part.usage, part.billed, part.side_calls, true);
    }
    None
}

impl Observer for TimelineBuilder<'_> {
    fn observe(&mut self, event: &Event) {
        self.note_surroundings(event);
        self.note_core(event);
        let timeline = &mut self.timeline;
        timeline.last_line = event.line;
        timeline.last_time = timeline.last_time.max(event.time);
        timeline.has_ended = matches!(event.body, Body::Exit(_));
    }

    fn wants(&self) -> Wants {
        Wants::CALLS
    }
}

impl Build for TimelineBuilder<'_> {
    type Built = Timeline;

    fn finish(mut self) -> Timeline {
        self.bill_summaries();
        let end = self.timeline.last_time.filter(|_| self.timeline.is_past);
        let requests = self.timeline.agent.own_requests(&self.timeline.path).into_iter();
        requests
            .filter(|request| end.is_none() || request.time <= end)
            .for_each(|request| self.add_own_request(request));
        let mut timeline = self.timeline;
        timeline.adopt(&timeline.fitted_tariffs.clone());
        timeline.title = timeline.title.or(self.first_words);
        timeline.calls.shrink_to_fit();
        timeline
    }
}
