//! Turns records into the items of a window.

use foldhash::HashMap;
use jiff::Timestamp;

use super::Lens;
use super::attachments::{self, Place};
use super::meter::Meter;
use super::thinking::{self, EarlierThinking};
use super::tools;
use super::window::{Item, Subject, Window};
use crate::model::text::Name;
use crate::model::{Basis, Category, Message, Split, Version, shell};
use crate::read::transcript::{Attachment, Block, Body, Boundary, Record, Reply, ToolCall, ToolResult, User};
use crate::survival::Event;

/// No deferred tool's schema is larger, so a larger gap is not charged to one.
const LARGEST_SCHEMA: i64 = 8000;

/// A message that the user typed.
#[derive(Clone, Debug)]
pub(crate) struct Turn {
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    /// The message, as an index into the window's items. The turn's items follow it.
    pub(crate) item: usize,
    /// Whether a `git commit` succeeded in it.
    pub(crate) has_commit: bool,
}

/// The latest call's response, which is complete only when the next call starts.
#[derive(Debug, Default)]
struct Response {
    line: usize,
    /// The tokens of its text and tool calls, and the last such item.
    visible: u64,
    last_item: Option<usize>,
    has_text: bool,
    has_tools: bool,
    /// The thinking text; `None` without a thinking block.
    thinking: Option<u64>,
    recorded_thinking: Option<u64>,
    output: Option<u64>,
    results: u64,
    /// The result that loaded deferred tools, and how many.
    loaded_tools: Option<(usize, usize)>,
}

pub(crate) struct Replay<'a> {
    lens: Lens<'a>,
    pub(crate) project: String,
    pub(crate) meter: Meter,
    pub(crate) window: Window,
    pub(crate) turns: Vec<Turn>,
    /// The startup load that the latest compaction was to send again, until a call shows it.
    pub(crate) awaited_startup: Option<u64>,
    model_id: String,
    version: Option<Version>,
    /// Whether this client records each attachment as it was sent.
    pub(crate) records_rendering: bool,
    response: Response,
    pub(super) describe: fn(&ToolCall, &str) -> (Message, Subject),
    /// The label and subject of each tool call that has no result yet.
    described: HashMap<String, (Message, Subject)>,
    /// A slash command, which is a turn if a skill's text follows it.
    command: Option<Turn>,
    earlier_thinking: EarlierThinking,
}

impl<'a> Replay<'a> {
    pub(crate) fn new(lens: Lens<'a>, model: &str, project: &str) -> Self {
        Self {
            lens,
            project: project.to_owned(),
            meter: Meter::new(lens, model),
            window: Window::default(),
            turns: Vec::new(),
            awaited_startup: None,
            model_id: model.to_owned(),
            version: None,
            records_rendering: false,
            response: Response::default(),
            describe: tools::describe,
            described: HashMap::default(),
            command: None,
            earlier_thinking: EarlierThinking::default(),
        }
    }

    pub(crate) fn observe(&mut self, record: &Record, events: &[Event]) {
        self.version = record.version.or(self.version);
        if let Some(line) = record.rewinds_to {
            self.close_response();
            self.window.rewind(line, record.line);
            self.earlier_thinking.forget();
        }
        match &record.body {
            Body::Reply(reply) => self.reply(record, reply),
            Body::LateReply(reply) => {
                // Its blocks are in the window, but say nothing about the response that is open.
                let open = std::mem::take(&mut self.response);
                self.reply(record, reply);
                self.response = open;
            }
            Body::User(user) => self.user(record, user, events),
            Body::Attachment(attachment) => self.attachment(record, attachment),
            Body::Boundary(boundary) => self.boundary(record.line, boundary),
            Body::Microcompaction { tool_ids } => {
                self.window
                    .remove(0, record.line, |item| item.result_of.as_ref().is_some_and(|id| tool_ids.contains(id)));
            }
            Body::LocalCommand(text) => {
                let tokens = self.meter.text(text);
                self.window.add(Item { tokens, ..attachments::notification(text, record.line) });
            }
            _ => {}
        }
    }

    fn reply(&mut self, record: &Record, reply: &Reply) {
        if reply.is_first {
            self.start_call(record, reply);
        }
        if let Some(call) = self.window.calls.iter_mut().rfind(|call| call.id == reply.id) {
            call.usage.output = call.usage.output.max(reply.billed.output);
        }
        self.response.output = reply.is_output_final.then_some(reply.billed.output).or(self.response.output);
        self.response.recorded_thinking =
            reply.thinking_tokens.filter(|&tokens| tokens > 0).or(self.response.recorded_thinking);
        for block in &reply.blocks {
            let item = match block {
                Block::Thinking(text) => {
                    *self.response.thinking.get_or_insert(0) += self.meter.text(text);
                    continue;
                }
                Block::Text(text) => {
                    self.response.has_text = true;
                    Item::new(Category::Replies, "reply", self.meter.text(text), record.line)
                }
                Block::ToolUse(call) => {
                    self.response.has_tools = true;
                    let (label, subject) = (self.describe)(call, &self.project);
                    self.described.insert(call.id.clone(), (label.clone(), subject.clone()));
                    Item::new(Category::ToolInputs, label, self.meter.tool_input(call), record.line).about(subject)
                }
            };
            self.response.visible += item.tokens;
            self.response.last_item = Some(self.window.add(item));
        }
    }

    fn start_call(&mut self, record: &Record, reply: &Reply) {
        let loaded_tools = self.response.loaded_tools;
        self.close_response();
        self.described.clear();
        if reply.model != self.model_id {
            self.model_id = reply.model.to_string();
            self.meter = Meter::new(self.lens, &reply.model);
        }
        let context = reply.usage.context();
        if self.awaited_startup.take().is_some() {
            self.window.correct_startup(context);
        } else {
            let step = self.unexplained_step(context);
            self.earlier_thinking.call(&mut self.window, record.line, self.meter.model.keeps_thinking, step);
            if let Some((item, count)) = loaded_tools {
                // The schemas are in no line, so they are what this step still leaves unexplained.
                self.window.grow(item, self.unexplained_step(context).clamp(0, LARGEST_SCHEMA * count as i64));
                self.window.items[item].basis = Basis::Measured;
            }
        }
        self.window.call(&reply.id, record.line, record.time, reply.usage);
        self.response.line = record.line;
    }

    /// Adds what is known only once a response is whole: its framing and its thinking.
    pub(crate) fn close_response(&mut self) {
        let response = std::mem::take(&mut self.response);
        let framing = self.meter.framing();
        let frame =
            if response.has_tools { framing.tool_reply + u64::from(response.has_text) } else { framing.text_reply };
        if let Some(item) = response.last_item {
            self.window.grow(item, frame as i64);
        }
        let hidden = response.output.map(|output| output.saturating_sub(response.visible + frame));
        let thinking = match (response.thinking, hidden.or(response.recorded_thinking)) {
            (Some(counted), Some(measured)) if measured > 0 || counted == 0 => Some((measured, Basis::Measured)),
            (Some(counted), _) => Some((counted, Basis::Counted)),
            (None, _) => response.recorded_thinking.map(|measured| (measured, Basis::Measured)),
        };
        if let Some((tokens, basis)) = thinking.filter(|(tokens, _)| *tokens > 0) {
            self.window.add(Item::new(Category::Thinking, "thinking", tokens, response.line).with_basis(basis));
        }
    }

    fn user(&mut self, record: &Record, user: &User, events: &[Event]) {
        for result in &user.results {
            self.result(record.line, result);
        }
        if user.texts.is_empty() && user.images.is_empty() {
            return;
        }
        let skill =
            events.iter().find_map(|event| if let Event::Skill { name, .. } = event { Some(name) } else { None });
        let (typed, command) = (user.typed(), user.command());
        let line = record.line;
        let mut item = match (skill, &typed, &command) {
            _ if user.is_summary => Item::new(Category::Summary, "summary of the compaction", 0, line),
            (Some(name), _, _) => Item::new(Category::Skills, message!("skill {}", Name::new(name)), 0, line),
            (_, _, Some(command)) => Item::new(
                Category::Prompts,
                tools::opening_words(&format!("/{} {}", command.name, command.arguments)),
                0,
                line,
            ),
            (_, Some(words), _) => Item::new(Category::Prompts, tools::opening_words(words), 0, line),
            _ if user.texts.is_empty() => Item::new(Category::Prompts, "image", 0, line),
            _ => attachments::notification(&user.texts[0], line),
        };
        item.tokens = self.meter.framing().prompt + self.meter.images(&user.images);
        item.tokens += user.texts.iter().map(|text| self.meter.text(text)).sum::<u64>();
        if user.results.is_empty() && !user.is_meta {
            let is_kept = self.meter.model.keeps_thinking;
            if !is_kept {
                self.close_response();
            }
            self.earlier_thinking.prompt(&mut self.window, line, is_kept);
        }
        let turn = Turn { line, time: record.time, item: self.window.add(item), has_commit: false };
        if command.is_some() {
            self.command = Some(turn);
        } else if typed.is_some() {
            self.command = None;
            self.turns.push(turn);
        } else if skill.is_some() && user.source_tool_id.is_empty() {
            self.turns.extend(self.command.take());
        }
    }

    fn result(&mut self, line: usize, result: &ToolResult) {
        self.response.results += 1;
        let framing = self.meter.framing();
        let frame = match self.response.results {
            1 => framing.lone_result,
            2 => (framing.parallel_results + 2 * framing.parallel_result).saturating_sub(framing.lone_result),
            _ => framing.parallel_result,
        };
        let tokens = frame
            + u64::from(result.is_error) * framing.error
            + self.meter.images(&result.images)
            + self.meter.text(&result.text);
        let call = result.call.as_deref();
        let (label, subject) = call
            .and_then(|call| self.described.remove(&call.id))
            .unwrap_or_else(|| ("tool result".into(), Subject::None));
        let mut item = Item::new(tools::category(result.tool()), label, tokens, line).about(subject);
        item.result_of = call.map(|call| call.id.clone());
        item.basis = if result.images.is_empty() { Basis::Counted } else { Basis::Estimated };
        let index = self.window.add(item);
        if result.tools_loaded > 0 {
            self.response.loaded_tools =
                Some((index, result.tools_loaded + self.response.loaded_tools.map_or(0, |(_, count)| count)));
        }
        let commits = |command: &str| shell::runs(command, "git", "commit");
        if let Some(turn) = self
            .turns
            .last_mut()
            .filter(|_| !result.is_error && call.and_then(|call| call.command()).is_some_and(commits))
        {
            turn.has_commit = true;
        }
    }

    fn attachment(&mut self, record: &Record, attachment: &Attachment) {
        self.records_rendering |= attachment.rendered.is_some();
        let place = Place {
            line: record.line,
            project: &self.project,
            facts: self.lens.facts.compaction(self.version),
            is_opening: self.window.calls.is_empty() || self.awaited_startup.is_some(),
            records_rendering: self.records_rendering,
        };
        for item in attachments::items(attachment, &place, &mut self.meter) {
            let is_typed = item.category == Category::Prompts;
            let item = self.window.add(item);
            if is_typed {
                self.turns.push(Turn { line: record.line, time: record.time, item, has_commit: false });
            }
        }
    }

    fn boundary(&mut self, line: usize, boundary: &Boundary) {
        self.close_response();
        self.awaited_startup = Some(self.resent_startup());
        self.earlier_thinking.forget();
        self.window.remove(0, line, |item| {
            let is_summarised = boundary.tail_from.is_none_or(|from| item.line < from) || thinking::is_returned(item);
            is_summarised || item.category == Category::Startup
        });
    }

    /// The part of the window that the client builds again after a compaction.
    pub(crate) fn resent_startup(&self) -> u64 {
        let resent = self.window.live().filter(|item| item.is_resent).map(|item| item.tokens).sum();
        self.awaited_startup.unwrap_or(0).max(resent)
    }

    /// How much `unattributed` would change, if a call had this context now.
    fn unexplained_step(&self, context: u64) -> i64 {
        self.window.gap(context) - self.unattributed()
    }

    fn unattributed(&self) -> i64 {
        self.window.calls.last().map_or(0, |call| call.split[Category::Unattributed])
    }

    /// What the next call would carry. After a compaction the client's own `post_tokens` is a floor for the rest.
    pub(crate) fn next_split(&self, post_tokens: Option<u64>) -> Split {
        let mut split = self.window.split();
        match self.awaited_startup {
            None => split[Category::Unattributed] = self.unattributed(),
            Some(_) => {
                let rest = split.total() - split[Category::Startup];
                split[Category::Startup] = split[Category::Startup].max(self.resent_startup() as i64);
                split[Category::Unattributed] = (post_tokens.unwrap_or(0) as i64 - rest).max(0);
            }
        }
        split
    }
}
