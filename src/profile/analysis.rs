//! One pass over a transcript, feeding everything that learns from it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::cache::Cache;
use super::fates::Before;
use super::postmortem::PastCompaction;
use super::replay::Replay;
use super::subagents::Subagents;
use super::tools::opening_words;
use crate::extract::Extractor;
use crate::facts::Facts;
use crate::facts::compaction::CompactionFacts;
use crate::model::text::Words;
use crate::model::{Basis, Notices, Result, Split, TokenizerChoice};
use crate::read::project::ProjectFiles;
use crate::read::transcript::{self, Body, Boundary, Observer, Record, TitleSource};
use crate::survival::evidence::Evidence;
use crate::survival::{Access, Event, Events, Forecast, Ledger, Moment, Restored, Rule};

/// The facts and vocabularies through which transcripts are read.
#[derive(Clone, Copy)]
pub(crate) struct Lens<'a> {
    pub(crate) facts: &'a Facts,
    pub(crate) tokenizer: Option<TokenizerChoice>,
}

/// A session up to some line.
pub(crate) struct Analysis<'a> {
    pub(crate) path: PathBuf,
    pub(crate) facts: &'a Facts,
    pub(crate) disk: ProjectFiles,
    pub(crate) replay: Replay<'a>,
    pub(crate) evidence: Evidence,
    pub(crate) extractor: Extractor,
    pub(crate) compactions: Vec<PastCompaction>,
    pub(crate) cache: Cache,
    pub(super) subagents: Subagents,
    /// Every load of a rule, and every edit with its line, in order.
    pub(crate) rule_loads: Vec<Arc<Rule>>,
    pub(crate) edits: Vec<(usize, String)>,
    pub(super) title: Option<(TitleSource, Words)>,
    pub(crate) last_time: Option<Timestamp>,
    /// Whether the last line that was read ended the client's process.
    pub(crate) has_ended: bool,
    /// Whether reading stopped at an earlier moment.
    pub(crate) is_past: bool,
    /// Whether a message or a result has come since the last call.
    has_input: bool,
    client: CompactionFacts,
    events: Events,
    ledger: Ledger,
}

impl<'a> Analysis<'a> {
    /// Replays the transcript up to and including `last_line`. `first_model` counts what precedes the first call.
    pub(crate) fn read(
        path: &Path,
        last_line: Option<usize>,
        lens: Lens<'a>,
        first_model: &str,
        disk: ProjectFiles,
        notices: &mut Notices,
    ) -> Result<Self> {
        let mut analysis = Self {
            path: path.to_owned(),
            facts: lens.facts,
            replay: Replay::new(lens, first_model, &disk.recorded),
            disk,
            evidence: Evidence::default(),
            extractor: Extractor::default(),
            compactions: Vec::new(),
            cache: Cache::default(),
            subagents: Subagents::default(),
            rule_loads: Vec::new(),
            edits: Vec::new(),
            title: None,
            last_time: None,
            has_ended: false,
            is_past: last_line.is_some(),
            has_input: false,
            client: lens.facts.compaction(None).clone(),
            events: Events::default(),
            ledger: Ledger::default(),
        };
        transcript::read(path, last_line, &mut analysis, notices)?;
        analysis.replay.close_response();
        Ok(analysis)
    }

    /// How the client that wrote the latest line compacts: its facts, corrected by its own compactions.
    pub(crate) fn client(&self) -> &CompactionFacts {
        &self.client
    }

    /// What a compaction at the last line would do.
    pub(crate) fn forecast(&self) -> Forecast {
        let horizon = self.last_time.filter(|_| self.is_past || self.disk.is_moved());
        self.ledger.forecast(Moment { facts: self.client(), disk: &self.disk, horizon })
    }

    /// The window at the last line: the last call's, unless something has come since.
    pub(crate) fn context(&self) -> (Split, Basis) {
        match self.replay.window.calls.last() {
            Some(call) if !self.has_input && self.replay.awaited_startup.is_none() => (call.split, Basis::Measured),
            _ => (self.next_context(), Basis::Estimated),
        }
    }

    /// What the next call would carry, the last reply included.
    pub(crate) fn next_context(&self) -> Split {
        self.replay.next_split(self.compactions.last().and_then(|past| past.boundary.post_tokens))
    }

    /// The items as a compaction with this tail would find them.
    pub(crate) fn before(&self, tail_from: Option<usize>) -> Before {
        Before::of(&self.replay, tail_from)
    }

    fn compacted(&mut self, record: &Record, boundary: &Boundary) {
        let facts = &self.client;
        let forecast =
            self.ledger.forecast(Moment { facts, disk: &self.disk, horizon: record.time.or(self.last_time) });
        let forecast = forecast.with_tail(boundary.tail_from);
        if facts.records_restored_files {
            self.ledger.compact_as_recorded(&forecast);
        } else {
            self.ledger.compact(&forecast);
        }
        let calls = self.replay.window.calls.len() - self.compactions.last().map_or(0, |past| past.calls_before);
        self.client.keeps_tail = if calls > 1 { boundary.tail_from.is_some() } else { self.client.keeps_tail };
        self.replay.close_response();
        // The boundary is written when the summary arrives, and an automatic one starts right after the last line.
        let waited = record.time.zip(self.last_time).filter(|_| boundary.trigger == transcript::Trigger::Auto);
        let waited = waited.and_then(|(end, start)| u64::try_from(end.duration_since(start).as_secs()).ok());
        self.compactions.push(PastCompaction {
            line: record.line,
            time: record.time,
            boundary: boundary.clone(),
            version: self.evidence.version,
            calls_before: self.replay.window.calls.len(),
            items_before: self.replay.window.items.len(),
            wait_seconds: boundary.duration_ms.map(|milliseconds| (milliseconds + 500) / 1000).or(waited),
            before: self.before(boundary.tail_from),
            forecast,
            restored: Vec::new(),
            lost_constraints: Vec::new(),
        });
    }

    fn note(&mut self, event: &Event) {
        self.ledger.apply(event, &self.client);
        match event {
            Event::Call { .. } => self.has_input = false,
            Event::Input | Event::Skill { .. } | Event::Rewind(_) => self.has_input = true,
            Event::File(used) if used.access == Access::Write => self.edits.push((used.line, used.path.clone())),
            Event::Rule(rule) => self.rule_loads.push(Arc::clone(rule)),
            Event::Restart => self.cache.restarted(),
            Event::Restored(restored) => {
                match restored {
                    Restored::Rule(rule) => {
                        self.rule_loads.push(Arc::clone(rule));
                        self.client.reloads_rules = true;
                    }
                    Restored::File { has_content: true, .. } => self.client.restores_file_content = true,
                    Restored::File { is_path_by_policy: true, .. } => self.client.restores_file_content = false,
                    _ => {}
                }
                self.compactions.last_mut().into_iter().for_each(|past| past.restored.push(restored.clone()));
            }
            _ => {}
        }
    }
}

impl Observer for Analysis<'_> {
    fn observe(&mut self, record: &Record) {
        if record.version.is_some() && record.version != self.evidence.version {
            self.client = self.facts.compaction(record.version).clone();
        }
        self.evidence.observe(record);
        self.events.measures_files = self.client().restores_file_content;
        let events = self.events.of(record);
        events.iter().for_each(|event| self.note(event));
        match &record.body {
            Body::Boundary(boundary) => self.compacted(record, boundary),
            Body::User(user) if user.is_summary => {
                if let Some(past) = self.compactions.last_mut() {
                    past.check_summary(&self.extractor.knowledge(), &user.texts.join("\n"));
                }
            }
            Body::Title { text, source } if self.title.as_ref().is_none_or(|(known, _)| known <= source) => {
                self.title = Some((*source, opening_words(text)));
            }
            _ => {}
        }
        self.replay.observe(record, &events);
        self.cache.observe(record, self.facts);
        self.subagents.observe(record, &mut self.replay.meter);
        self.extractor.observe(record);
        self.last_time = record.time.max(self.last_time);
        self.has_ended = matches!(record.body, Body::Exit);
    }
}
