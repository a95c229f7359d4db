//! A transcript reduced to its calls and compactions.

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::bytes::Regex;

use super::rereads::Rereads;
use crate::facts::Facts;
use crate::facts::models::ModelSpec;
use crate::model::text::Words;
use crate::model::{Notices, Result, Usage, Version, paths};
use crate::read::locate;
use crate::read::transcript::{self, Body, Boundary, Observer, Record, Reply, TitleSource, Trigger, User};
use crate::survival::evidence::Evidence;
use crate::survival::{Event, Events};

const TITLE_COLUMNS: usize = 100;

/// What marks a line that a list of sessions needs, besides a call. The last is a second record on a damaged line.
const MARKS: &str = r#"compact_boundary|-title"|"summary"|"modelId"|autocompact<|\{"parentUuid""#;
static LISTED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!(r#""usage"|{MARKS}"#)).ok());
static LISTED_AFTER_PROGRESS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(MARKS).ok());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Calls, compactions and titles. Tool results, which are most of a file, are not parsed.
    Usage,
    /// Also what a replay needs: re-reads, summaries, rules and skills.
    Replay,
}

#[derive(Debug, Default)]
pub(crate) struct Recording {
    pub(crate) path: String,
    pub(crate) id: String,
    /// The folder that the session started in; empty when no line tells.
    pub(crate) project: String,
    pub(crate) evidence: Evidence,
    pub(super) title: Option<Words>,
    pub(super) calls: Vec<Call>,
    pub(super) compactions: Vec<Compaction>,
    /// Empty unless the session loads a rule or a skill.
    pub(super) events: Vec<Event>,
    /// Each model with the id that the transcript has for it.
    models: Vec<(String, ModelSpec)>,
}

#[derive(Debug)]
pub(super) struct Call {
    pub(super) id: Box<str>,
    pub(super) line: usize,
    pub(super) time: Option<Timestamp>,
    pub(super) version: Option<Version>,
    model: usize,
    pub(super) usage: Usage,
    pub(super) billed: Usage,
    /// The estimated tokens of this call's growth that a real compaction made the model read again.
    pub(super) reread: u64,
}

#[derive(Debug)]
pub(super) struct Compaction {
    /// How many calls come before it, which is also the index of the call after it.
    pub(super) position: usize,
    pub(super) time: Option<Timestamp>,
    pub(super) boundary: Boundary,
    pub(super) summary_characters: Option<usize>,
}

impl Compaction {
    pub(super) fn is_auto(&self) -> bool {
        self.boundary.trigger == Trigger::Auto
    }
}

impl Recording {
    pub(crate) fn read(path: &Path, depth: Depth, facts: &Facts, notices: &mut Notices) -> Result<Self> {
        let mut recorder = Recorder {
            recording: Self { path: paths::text(path), id: locate::id_of(path), ..Self::default() },
            facts,
            depth,
            title_source: None,
            opening: None,
            has_prompt: false,
            rereads: Rereads::default(),
            events: Events::default(),
        };
        transcript::read(path, None, &mut recorder, notices)?;
        let Recorder { mut recording, opening, .. } = recorder;
        recording.title = recording.title.or(opening);
        if !recording
            .events
            .iter()
            .any(|event| matches!(event, Event::Rule(_) | Event::Skill { .. } | Event::Restored(_)))
        {
            recording.events = Vec::new();
        }
        Ok(recording)
    }

    pub(crate) fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    pub(super) fn model_of(&self, call: &Call) -> &ModelSpec {
        &self.models[call.model].1
    }

    pub(super) fn models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.models.iter().map(|(_, model)| model)
    }

    pub(super) fn started(&self) -> Option<Timestamp> {
        self.calls.iter().find_map(|call| call.time)
    }

    pub(crate) fn ended(&self) -> Option<Timestamp> {
        self.calls.iter().rev().find_map(|call| call.time)
    }

    pub(super) fn peak(&self) -> Option<&Call> {
        self.calls.iter().max_by_key(|call| call.usage.context())
    }

    /// The first call of two in a row with at least this context, which no client with such a trigger would make.
    pub(super) fn passing(&self, trigger: u64) -> Option<&Call> {
        self.calls.windows(2).find(|pair| pair.iter().all(|call| call.usage.context() >= trigger)).map(|pair| &pair[0])
    }
}

struct Recorder<'a> {
    recording: Recording,
    facts: &'a Facts,
    depth: Depth,
    title_source: Option<TitleSource>,
    /// What the user said first, which names a session without a title.
    opening: Option<Words>,
    has_prompt: bool,
    rereads: Rereads,
    events: Events,
}

impl Observer for Recorder<'_> {
    fn wants(&mut self, line: &[u8]) -> bool {
        let marks = || if transcript::is_progress(line) { &*LISTED_AFTER_PROGRESS } else { &*LISTED };
        self.depth == Depth::Replay
            || !self.has_opening()
            || marks().as_ref().is_none_or(|marks| marks.is_match_at(line, 1))
    }

    fn wants_blocks(&self) -> bool {
        self.depth == Depth::Replay
    }

    fn observe(&mut self, record: &Record) {
        self.recording.evidence.observe(record);
        if self.recording.project.is_empty() {
            self.recording.project = record.cwd.to_string();
        }
        match &record.body {
            Body::Reply(reply) | Body::LateReply(reply) => self.reply(record, reply),
            Body::User(user) => self.user(user),
            Body::Boundary(boundary) => self.boundary(record, boundary),
            Body::Title { text, source } if Some(*source) >= self.title_source && !text.trim().is_empty() => {
                (self.recording.title, self.title_source) = (Some(title(text)), Some(*source));
            }
            _ => {}
        }
        if self.depth == Depth::Replay {
            self.recording.events.extend(self.events.of(record));
        }
    }
}

impl Recorder<'_> {
    fn has_opening(&self) -> bool {
        self.has_prompt || (self.opening.is_some() && !self.recording.calls.is_empty())
    }

    fn reply(&mut self, record: &Record, reply: &Reply) {
        let (usage, billed) = (reply.usage, reply.billed);
        if reply.is_first {
            let model = self.model(&reply.model);
            let priors = self.facts.prices.priors(&self.recording.models[model].1);
            let reread = (self.rereads.next_call() as f64 / priors.read_characters_per_token) as u64;
            let (id, line, time, version) = (reply.id.as_ref().into(), record.line, record.time, record.version);
            self.recording.calls.push(Call { id, line, time, version, model, usage, billed, reread });
        } else if let Some(call) = self.recording.calls.iter_mut().rfind(|call| *call.id == *reply.id)
            && usage.context() > 0
        {
            (call.usage, call.billed) = (usage, billed);
        }
    }

    fn model(&mut self, id: &str) -> usize {
        let models = &mut self.recording.models;
        models.iter().position(|(known, _)| known == id).unwrap_or_else(|| {
            models.push((id.to_owned(), self.facts.model(id)));
            models.len() - 1
        })
    }

    fn user(&mut self, user: &User) {
        if !self.has_opening() {
            if let Some(words) = user.typed() {
                (self.opening, self.has_prompt) = (Some(title(&words)), true);
            } else if let Some(command) = user.command() {
                self.opening = Some(title(&format!("/{} {}", command.name, command.arguments)));
            }
        }
        if self.depth == Depth::Replay {
            user.results.iter().for_each(|result| self.rereads.result(result));
            if let Some(compaction) = self.recording.compactions.last_mut().filter(|_| user.is_summary) {
                compaction.summary_characters = Some(user.texts.iter().map(|text| text.chars().count()).sum());
            }
        }
    }

    fn boundary(&mut self, record: &Record, boundary: &Boundary) {
        let position = self.recording.calls.len();
        let compaction =
            Compaction { position, time: record.time, boundary: boundary.clone(), summary_characters: None };
        self.rereads.compacted(compaction.is_auto());
        self.recording.compactions.push(compaction);
    }
}

fn title(text: &str) -> Words {
    Words::excerpt(text, TITLE_COLUMNS)
}
