//! The records of a rollout as events, in the order in which the model saw them.
//!
//! A call's usage is written after its response, and mostly after the results of its tools, which it never saw. So
//! the items are held from the model's first one on, until it is known what that call was.

use std::mem::take;
use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use serde_json::Value;

use super::header::{RolloutHeader, SessionMarks};
use super::inherited::InheritedWindow;
use super::outlet::{Position, RolloutOutlet};
use super::records::{
    self, CompactionRecord, HistoryItem, Maker, RecordedUsage, RolloutRecord, TokenCount, TurnSettings, UsageRecord,
};
use super::response::{CallSetting, HeldResponse};
use super::results::{self, Tools};
use super::{BYTES_PER_TOKEN, messages};
use crate::agents::locate::starts_with_time;
use crate::agents::transcript::Decode;
use crate::facts::cache::Lifetime;
use crate::model::{Notice, Tokens};
use crate::read::event::{Body, Boundary, ClientSetup, CompactionCause, Observer, Reach, TitleSource};

const DAMAGED: &str = "a record on the line is damaged and was skipped";
/// A compaction keeps this many bytes of the user's messages, by who writes its summary.
const KEPT_BY_SERVER: u64 = 256_000;
const KEPT_BY_CLIENT: u64 = 80_000;
/// A parent's records are copied at once, so anything that is written later is the session's own.
const COPYING_TIME: SignedDuration = SignedDuration::from_mins(1);

#[derive(Default)]
pub(super) struct Rollout {
    path: PathBuf,
    header: RolloutHeader,
    marks: SessionMarks,
    /// Where the header stands, once it has been read.
    start: Option<Position>,
    is_transcript: bool,
    /// It is present while the records are a copy of the parent's.
    copy: Option<InheritedWindow>,
    turn: OpenTurn,
    summarises_locally: bool,
    response: HeldResponse,
    /// The latest running total, and the latest usage that has a record of its own.
    total: Option<RecordedUsage>,
    recorded: Option<RecordedUsage>,
    /// The size of the window as the client reckons it.
    estimate: Tokens,
    /// The lines of the messages that the user typed.
    prompts: Vec<usize>,
    has_new_message: bool,
    /// Whether the server has said that its usage includes earlier reasoning, so that the client adds none.
    trusts_usage: bool,
    awaits_title: bool,
    tools: Tools,
}

#[derive(Default)]
struct OpenTurn {
    cwd: String,
    model: String,
    is_fast: bool,
    limit: Option<Tokens>,
    has_work: bool,
    has_compacted: bool,
}

impl Rollout {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    fn outlet<'a>(&'a self, position: Position, observer: &'a mut dyn Observer) -> RolloutOutlet<'a> {
        RolloutOutlet { observer, header: &self.header, marks: &self.marks, cwd: &self.turn.cwd, position }
    }

    /// Gives `None` for a record that cannot be read.
    fn decode(&mut self, record: &RolloutRecord, line: usize, observer: &mut dyn Observer) -> Option<()> {
        let here = || Position { line, time: record.time() };
        let kind = match &*record.kind {
            "event_msg" => &*record.subkind,
            kind => kind,
        };
        self.is_transcript |= matches!(&*record.kind, "session_meta" | "response_item" | "event_msg" | "turn_context");
        if self.copy.is_some() && !self.leaves_copy(kind, record, observer) {
            return self.take_copied(kind, record, observer);
        }
        match kind {
            "session_meta" if self.start.is_none() => self.open(record.payload()?, here(), observer),
            "response_item" => self.item(record, here(), observer)?,
            "token_usage_record" => {
                let UsageRecord { model, usage } = record.payload()?;
                self.recorded = Some(usage);
                self.measure(usage, here(), observer);
                self.turn.model = model.unwrap_or(take(&mut self.turn.model));
            }
            "token_count" => {
                let usage = self.new_usage(record.token_count()?);
                usage.into_iter().for_each(|usage| self.measure(usage, here(), observer));
            }
            "compacted" => self.compact(record.payload()?, here(), observer),
            "turn_context" | "thread_settings_applied" => self.configure(record.payload()?, observer),
            "task_started" => {
                self.configure(record.payload()?, observer);
                self.release(observer);
                (self.turn.has_work, self.turn.has_compacted) = (false, false);
                self.tell_setup(here(), observer);
            }
            "task_complete" | "turn_aborted" => self.end_turn(here(), observer),
            "thread_name_updated" => {
                let name: Value = record.payload()?;
                let title = Body::Title(TitleSource::User, name["thread_name"].as_str().unwrap_or_default());
                self.outlet(here(), observer).send(title);
            }
            "thread_rolled_back" => self.roll_back(&record.payload()?, here(), observer),
            _ => {}
        }
        Some(())
    }

    fn open(&mut self, header: RolloutHeader, here: Position, observer: &mut dyn Observer) {
        (self.turn.cwd, self.summarises_locally) = (header.cwd.clone(), header.summarises_locally());
        (self.marks, self.header, self.start) = (header.marks(), header, Some(here));
        self.tell_setup(here, observer);
        let is_fork = self.header.forked_from_id.is_some() || self.header.history_base.is_some();
        let mut outlet = self.outlet(here, observer);
        if is_fork {
            outlet.send(Body::Continuation(""));
        }
        messages::base_instructions(&mut outlet);
        if self.header.history_base.is_some() && outlet.wants_texts() {
            self.inherit(InheritedWindow::of_bases(&self.path, &self.header), observer);
        }
        let copies = is_fork && self.header.history_base.is_none() && !self.header.is_paginated();
        (self.copy, self.awaits_title) = (copies.then(InheritedWindow::default), is_fork);
    }

    /// The file's own part starts with the first turn whose id, which starts with its time, is younger than the session's.
    fn leaves_copy(&mut self, kind: &str, record: &RolloutRecord, observer: &mut dyn Observer) -> bool {
        let turn = (kind == "task_started").then(|| record.payload::<TurnSettings>()?.turn_id).flatten();
        let is_own_turn = turn.is_some_and(|id| starts_with_time(&id) && id >= self.header.id);
        let began = self.start.and_then(|start| start.time);
        let is_later = record.time().zip(began).is_some_and(|(time, began)| time.duration_since(began) > COPYING_TIME);
        let window = self.copy.take_if(|_| is_own_turn || is_later);
        window.map(|window| self.inherit(window, observer)).is_some()
    }

    fn take_copied(&mut self, kind: &str, record: &RolloutRecord, observer: &mut dyn Observer) -> Option<()> {
        match kind {
            "token_count" => drop(self.new_usage(record.token_count()?)),
            "turn_context" => self.turn.model = record.payload::<TurnSettings>()?.model.unwrap_or_default(),
            _ if observer.wants().reach != Reach::Calls => self.copy.as_mut()?.take(record),
            _ => {}
        }
        Some(())
    }

    fn inherit(&mut self, window: InheritedWindow, observer: &mut dyn Observer) {
        let start = self.start.unwrap_or_default();
        self.response.items.extend(window.0.into_iter().map(|item| (start, item)));
        self.release(observer);
    }

    fn configure(&mut self, settings: TurnSettings, observer: &mut dyn Observer) {
        if self.response.usage.is_some() {
            self.release(observer);
        }
        let turn = &mut self.turn;
        if let Some(thread) = &settings.thread_settings {
            turn.is_fast = matches!(thread.service_tier.as_deref(), Some("priority" | "fast"));
        }
        turn.limit =
            settings.model_context_window.map(|usable| Tokens((u64::from(usable) * 100).div_ceil(95))).or(turn.limit);
        turn.model = settings.model.unwrap_or(take(&mut turn.model));
        turn.cwd = settings.cwd.unwrap_or(take(&mut turn.cwd));
    }

    fn tell_setup(&self, here: Position, observer: &mut dyn Observer) {
        let kept_prompt_bytes = if self.summarises_locally { KEPT_BY_CLIENT } else { KEPT_BY_SERVER };
        let setup =
            ClientSetup { model_limit: self.turn.limit, cache_lifetime: Lifetime::Automatic, kept_prompt_bytes };
        self.outlet(here, observer).send(Body::Setup(setup));
    }

    /// A count repeats, repeats a record of usage, or is the client's own estimate with no input.
    fn new_usage(&mut self, count: TokenCount) -> Option<RecordedUsage> {
        let info = count.info?;
        let (usage, total) = (info.last_token_usage, info.total_token_usage.unwrap_or(info.last_token_usage));
        if usage.input_tokens > 0 {
            self.trusts_usage = info.last_usage_includes_reasoning == Some(true);
        }
        let has_changed = self.total.replace(total) != Some(total);
        let is_carried_over = self.header.is_paginated() && self.response.items.is_empty();
        (has_changed && usage.input_tokens > 0 && self.recorded != Some(usage) && !is_carried_over).then_some(usage)
    }

    fn measure(&mut self, usage: RecordedUsage, here: Position, observer: &mut dyn Observer) {
        if self.response.usage.is_some() {
            self.release(observer);
        }
        self.response.usage = Some((here, usage));
    }

    fn item(&mut self, record: &RolloutRecord, here: Position, observer: &mut dyn Observer) -> Option<()> {
        let bare = (observer.wants().reach == Reach::Calls).then(|| record.bare_item()).flatten();
        let item = bare.or_else(|| record.item())?;
        let (maker, is_typed) = (item.maker(), messages::is_typed(&item));
        let is_finished = self.response.is_over || self.response.usage.is_some();
        if is_typed || (maker == Maker::Model && is_finished) {
            self.release(observer);
        }
        if maker == Maker::Model && self.response.items.is_empty() {
            self.estimate = Tokens::ZERO;
        } else if maker != Maker::Model {
            self.estimate += Tokens((record.bytes().min(results::USUAL_LIMIT_BYTES) / BYTES_PER_TOKEN) as u64);
        }
        if is_typed {
            self.prompts.push(here.line);
            (self.turn.has_work, self.has_new_message) = (true, true);
            if take(&mut self.awaits_title) {
                // The parent's messages come first, and would name the session otherwise.
                self.outlet(here, observer).send(Body::Title(TitleSource::Summary, &messages::words(&item)));
            }
        }
        let is_held = maker == Maker::Model || !self.response.items.is_empty() || self.response.usage.is_some();
        self.response.is_over |= maker == Maker::Tool;
        self.response.items.push((here, item));
        if !is_held {
            self.release(observer);
        }
        Some(())
    }

    /// Delivers the held items. Those of a response without usage are in the window, but are of no call.
    fn release(&mut self, observer: &mut dyn Observer) {
        let Some(response) = take(&mut self.response).closed(self.turn.is_fast) else { return };
        self.estimate += response.billed.context() + response.billed.output;
        self.turn.has_work |= response.is_call;
        let follows_message = response.is_call && take(&mut self.has_new_message);
        let setting = CallSetting { model: &self.turn.model, follows_message, trusts_usage: self.trusts_usage };
        let mut outlet = RolloutOutlet {
            observer,
            header: &self.header,
            marks: &self.marks,
            cwd: &self.turn.cwd,
            position: Position::default(),
        };
        response.send(&setting, &mut self.tools, &mut outlet);
    }

    fn compact(&mut self, compacted: CompactionRecord, here: Position, observer: &mut dyn Observer) {
        self.summarises_locally = !compacted.message.is_empty();
        // The request for the summary has no items, or else the summary itself as its reply.
        let is_summary = |(_, item): &(Position, HistoryItem)| {
            self.summarises_locally && item.maker() == Maker::Model && !item.is_tool_call()
        };
        if let Some((_, usage)) = self.response.usage.filter(|_| self.response.items.iter().all(is_summary)) {
            self.response = HeldResponse::default();
            self.outlet(here, observer).send(Body::Summarising(&self.turn.model, usage.usage(self.turn.is_fast)));
        }
        self.release(observer);
        let (pre_tokens, history) =
            (Some(take(&mut self.estimate)).filter(|size| size.is_positive()), compacted.replacement_history);
        let (prompts, others): (Vec<_>, Vec<_>) = history
            .iter()
            .flatten()
            .filter(|item| !messages::is_summary(item, &compacted.message))
            .partition(|item| messages::is_typed(item));
        let kept_prompt_bytes =
            history.as_ref().map_or(KEPT_BY_CLIENT, |_| prompts.into_iter().map(messages::bytes).sum());
        self.turn.has_compacted = true;
        let mut outlet = self.outlet(here, observer);
        outlet.send(Body::Boundary(Boundary {
            cause: CompactionCause::Threshold,
            pre_tokens,
            post_tokens: None,
            duration_ms: None,
            kept: 0..0,
            kept_prompt_bytes,
        }));
        messages::base_instructions(&mut outlet);
        others
            .into_iter()
            .filter(|item| item.maker() == Maker::Sender)
            .for_each(|item| messages::send(item, &mut outlet));
        messages::summary(&compacted.message, &mut outlet);
        self.tell_setup(here, observer);
    }

    /// No record says who asked for a compaction, but `/compact` is a turn with nothing else in it.
    fn end_turn(&mut self, here: Position, observer: &mut dyn Observer) {
        self.release(observer);
        if take(&mut self.turn.has_compacted) && !self.turn.has_work {
            self.outlet(here, observer).send(Body::Cause(CompactionCause::Command));
        }
    }

    fn roll_back(&mut self, event: &Value, here: Position, observer: &mut dyn Observer) {
        self.release(observer);
        let kept = self.prompts.len().saturating_sub(event["num_turns"].as_u64().unwrap_or(0) as usize);
        if let Some(first_undone) = self.prompts.split_off(kept).first() {
            self.outlet(here, observer).send(Body::Rewind(first_undone - 1));
        }
    }
}

impl Decode for Rollout {
    fn take(&mut self, number: usize, line: &[u8], observer: &mut dyn Observer) -> Option<&'static str> {
        let decoded =
            records::on_line(line).map(|bytes| self.decode(&RolloutRecord::of(bytes.trim_ascii())?, number, observer));
        (decoded.filter(Option::is_none).count() > 0).then_some(DAMAGED)
    }

    fn end(&mut self, observer: &mut dyn Observer) {
        self.copy.take().into_iter().for_each(|window| self.inherit(window, observer));
        self.release(observer);
    }

    fn is_transcript(&self) -> bool {
        self.is_transcript
    }

    fn flaw(&self) -> Option<Notice> {
        None
    }
}
