//! Turns events into the items of a window.

use foldhash::HashMap;

use super::additions::{self, Place};
use super::thinking::{self, EarlierThinking};
use super::{Contents, Item, Subject, Turn};
use crate::facts::compaction::CompactionFacts;
use crate::facts::sizes::LARGEST_SCHEMA;
use crate::model::{Basis, Category, Message, shell};
use crate::read::event::{self, Addition, Block, Body, Boundary, Event, Input, Reply, ToolResult, Voice};
use crate::timeline::meter::Meter;
use crate::timeline::{Loader, labels};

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

pub(in crate::timeline) struct Filling<'a> {
    loader: Loader<'a>,
    pub(in crate::timeline) meter: Meter,
    contents: Contents,
    model_id: String,
    response: Response,
    /// Whether an item is labelled as its whole group is, such as `cargo test`.
    labels_groups: bool,
    /// The label and subject of each tool call that has no result yet.
    described: HashMap<String, (Message, Subject)>,
    /// The item of each tool's result that the client may still clear.
    results: HashMap<String, usize>,
    /// A slash command, which is a turn if a skill's text follows it.
    command: Option<Turn>,
    earlier_thinking: EarlierThinking,
}

impl<'a> Filling<'a> {
    pub(in crate::timeline) fn new(loader: Loader<'a>, model: &str, labels_groups: bool) -> Self {
        Self {
            loader,
            meter: Meter::new(loader.facts.model(model), loader.tokenizer),
            contents: Contents::default(),
            model_id: model.to_owned(),
            response: Response::default(),
            labels_groups,
            described: HashMap::default(),
            results: HashMap::default(),
            command: None,
            earlier_thinking: EarlierThinking::default(),
        }
    }

    /// The contents so far, taking the latest response for complete.
    pub(in crate::timeline) fn settled(&mut self) -> &Contents {
        self.close_response();
        &self.contents
    }

    pub(in crate::timeline) fn finish(mut self) -> Contents {
        self.close_response();
        for item in self.contents.items.iter_mut().filter(|_| self.labels_groups) {
            item.subject = Subject::None;
            if item.category == Category::Prompts {
                item.label = "your messages".into();
            }
        }
        self.contents
    }

    pub(in crate::timeline) fn observe(&mut self, event: &Event, project: &str, client: &CompactionFacts) {
        match &event.body {
            Body::Reply(reply) if reply.place == event::Place::Late => {
                // Its blocks are in the window, but say nothing about the response that is open.
                let open = std::mem::take(&mut self.response);
                self.reply(event.line, reply, project);
                self.response = open;
            }
            Body::Reply(reply) => self.reply(event.line, reply, project),
            Body::Message(input) => self.message(event, input),
            Body::Result(result) => self.result(event.line, result),
            Body::Addition(addition) => self.addition(event, addition, project, client),
            Body::Boundary(boundary) => self.boundary(event.line, boundary),
            Body::Cleared(tool_ids) => {
                let cleared: Vec<usize> = tool_ids.iter().filter_map(|id| self.results.remove(id)).collect();
                self.contents.remove(0, event.line, |index, _| cleared.contains(&index));
            }
            Body::Rewind(line) => {
                self.close_response();
                self.contents.rewind(*line, event.line);
                self.earlier_thinking.forget();
            }
            _ => {}
        }
    }

    fn reply(&mut self, line: usize, reply: &Reply, project: &str) {
        match reply.place {
            event::Place::First => self.start_call(line, reply),
            event::Place::Further if reply.usage.context() > 0 => self.contents.settle_call(reply.usage.context()),
            _ => {}
        }
        let response = &mut self.response;
        response.output = reply.is_output_final.then_some(reply.billed.output).or(response.output);
        response.recorded_thinking = reply.thinking_tokens.filter(|&tokens| tokens > 0).or(response.recorded_thinking);
        for block in &reply.blocks {
            let item = match block {
                Block::Thinking(text) => {
                    *response.thinking.get_or_insert(0) += self.meter.text(text);
                    continue;
                }
                Block::Text(text) => {
                    response.has_text = true;
                    Item::new(Category::Replies, "reply", self.meter.text(text), line)
                }
                Block::ToolUse(call) => {
                    response.has_tools = true;
                    let describe = if self.labels_groups { labels::describe_group } else { labels::describe };
                    let (label, subject) = describe(call, project);
                    self.described.insert(call.id.clone(), (label.clone(), subject.clone()));
                    Item::new(Category::ToolInputs, label, self.meter.tool_input(call), line).about(subject)
                }
            };
            response.visible += item.tokens;
            response.last_item = Some(self.contents.add(item));
        }
    }

    fn start_call(&mut self, line: usize, reply: &Reply) {
        let loaded_tools = self.response.loaded_tools;
        self.close_response();
        self.described.clear();
        if reply.model != self.model_id {
            self.model_id = reply.model.to_string();
            self.meter = Meter::new(self.loader.facts.model(&reply.model), self.loader.tokenizer);
        }
        let (contents, context) = (&mut self.contents, reply.usage.context());
        if contents.awaited_startup.take().is_some() {
            contents.correct_startup(context);
        } else {
            let step = contents.unexplained_step(context);
            self.earlier_thinking.call(contents, line, self.meter.model.keeps_thinking, step);
            if let Some((item, count)) = loaded_tools {
                // The schemas are in no line, so they are what this step still leaves unexplained.
                let most = LARGEST_SCHEMA * count as u64;
                contents.grow(item, contents.unexplained_step(context).clamp(0, most as i64));
                contents.items[item].basis = Basis::Measured;
            }
        }
        contents.call(line, context);
        self.response.line = line;
    }

    /// Adds what is known only once a response is whole: its framing and its thinking.
    fn close_response(&mut self) {
        let response = std::mem::take(&mut self.response);
        let framing = self.meter.framing();
        let frame =
            if response.has_tools { framing.tool_reply + u64::from(response.has_text) } else { framing.text_reply };
        if let Some(item) = response.last_item {
            self.contents.grow(item, frame as i64);
        }
        let hidden = response.output.map(|output| output.saturating_sub(response.visible + frame));
        let thinking = match (response.thinking, hidden.or(response.recorded_thinking)) {
            (Some(counted), Some(measured)) if measured > 0 || counted == 0 => Some((measured, Basis::Measured)),
            (Some(counted), _) => Some((counted, Basis::Counted)),
            (None, _) => response.recorded_thinking.map(|measured| (measured, Basis::Measured)),
        };
        if let Some((tokens, basis)) = thinking.filter(|(tokens, _)| *tokens > 0) {
            self.contents.add(Item::new(Category::Thinking, "thinking", tokens, response.line).with_basis(basis));
        }
    }

    fn message(&mut self, event: &Event, input: &Input) {
        let mut item = additions::spoken(&input.voice, event.line);
        item.tokens = self.meter.framing().prompt + self.meter.images(&input.images);
        item.tokens += input.texts.iter().map(|text| self.meter.text(text)).sum::<u64>();
        if !input.follows_result && !input.is_supplement {
            let is_kept = self.meter.model.keeps_thinking;
            if !is_kept {
                self.close_response();
            }
            self.earlier_thinking.prompt(&mut self.contents, event.line, is_kept);
        }
        let turn = self.add_as_turn(event, item);
        match input.voice {
            Voice::Command { .. } => self.command = Some(turn),
            Voice::Typed(_) => {
                self.command = None;
                self.contents.turns.push(turn);
            }
            Voice::Skill { is_by_tool: false, .. } => self.contents.turns.extend(self.command.take()),
            _ => {}
        }
    }

    /// Adds the item, and gives the turn that it would open.
    fn add_as_turn(&mut self, event: &Event, item: Item) -> Turn {
        Turn { line: event.line, time: event.time, item: self.contents.add(item), has_commit: false }
    }

    fn result(&mut self, line: usize, result: &ToolResult) {
        self.response.results += 1;
        let tokens = self.meter.result(result, self.response.results);
        let call = result.call.as_deref();
        let described = call.and_then(|call| self.described.remove(&call.id));
        let (label, subject) = described.unwrap_or_else(|| ("tool result".into(), Subject::None));
        let category = call.map_or(Category::OtherTools, |call| call.category);
        let basis = if result.images.is_empty() { Basis::Counted } else { Basis::Estimated };
        let item = Item { is_result: call.is_some(), basis, subject, ..Item::new(category, label, tokens, line) };
        let index = self.contents.add(item);
        self.results.extend(call.map(|call| (call.id.clone(), index)));
        if result.tools_loaded > 0 {
            let earlier = self.response.loaded_tools.map_or(0, |(_, count)| count);
            self.response.loaded_tools = Some((index, earlier + result.tools_loaded));
        }
        let command = result.successful_call().and_then(|call| call.command());
        if let Some(turn) = self.contents.turns.last_mut() {
            turn.has_commit |= command.is_some_and(|command| shell::runs(command, "git", "commit"));
        }
    }

    fn addition(&mut self, event: &Event, addition: &Addition, project: &str, client: &CompactionFacts) {
        self.contents.records_rendering |= addition.is_recorded_as_sent();
        let is_opening = self.contents.splits.is_empty() || self.contents.awaits_startup();
        let place = Place { line: event.line, project, client, is_opening };
        for item in additions::items(addition, &place, &mut self.meter) {
            let turn = self.add_as_turn(event, item);
            if let Some(Voice::Typed(_)) = event.voice() {
                self.contents.turns.push(turn);
            }
        }
    }

    fn boundary(&mut self, line: usize, boundary: &Boundary) {
        self.close_response();
        self.contents.awaited_startup = Some(self.contents.resent_startup());
        self.earlier_thinking.forget();
        self.results.clear();
        self.contents.remove(0, line, |_, item| {
            let is_summarised = boundary.tail_from.is_none_or(|from| item.line < from) || thinking::is_returned(item);
            is_summarised || item.category == Category::Startup
        });
    }
}
