//! Turns events into the items of a window.

mod calls;
mod response;

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::additions::{self, AdditionPlace};
use super::thinking::{self, EarlierThinking};
use super::{CompactionPoint, Contents, Inheritance, Item, RepeatedFile, Topic, Traits, Turn};
use crate::facts::compaction::CompactionFacts;
use crate::facts::sizes::{LARGEST_DOCUMENT, LARGEST_SUMMARY};
use crate::model::text::utf16_len;
use crate::model::{Basis, Category, Tokens, shell};
use crate::read::event::{self, Addition, Body, Boundary, CompactionCause, Event, Image, ToolResult, UserInput, Voice};
use crate::timeline::meter::Meter;
use crate::timeline::{Loader, messages};
use response::Response;

/// How a session's items are counted.
#[derive(Clone)]
pub(in crate::timeline) struct Counting {
    /// What precedes the first call is counted in its model's vocabulary.
    pub(in crate::timeline) first_model: String,
    /// `None` for a file that starts at the start.
    pub(in crate::timeline) inheritance: Option<Inheritance>,
    /// Whether an item is labelled as its whole group is, such as `cargo test`.
    pub(in crate::timeline) labels_groups: bool,
    /// Whether the session changes between the two Claude vocabularies.
    pub(in crate::timeline) counts_both: bool,
}

pub(in crate::timeline) struct Filling<'a> {
    loader: Loader<'a>,
    pub(in crate::timeline) meter: Meter,
    contents: Contents,
    model_id: String,
    response: Response,
    counting: Counting,
    /// The latest item that holds more than its text, as a loaded tool or a PDF does, and the most that it can hide.
    opaque: Option<(usize, Tokens)>,
    /// The client's own figure for what the latest compaction left.
    post_tokens: Option<Tokens>,
    /// The latest item with each instruction file's text, by its hash.
    instructions: HashMap<u64, usize>,
    /// The hash of each line of the long commands so far.
    script_lines: HashSet<u64>,
    /// The topic of each tool call that has no result yet.
    described: HashMap<String, Arc<Topic>>,
    /// The item of each tool's result that the client may still clear.
    results: HashMap<String, usize>,
    /// A slash command, which is a turn if a skill's text follows it.
    command: Option<Turn>,
    /// Whether that command gave the model words to work on, so that it is a turn also if a call follows it.
    is_command_a_task: bool,
    earlier_thinking: EarlierThinking,
}

impl Counting {
    fn meter(&self, loader: Loader, model: &str) -> Meter {
        let mut meter = Meter::new(loader.facts.model(model), loader.tokenizer);
        if self.counts_both {
            meter.count_both();
        }
        meter
    }
}

impl<'a> Filling<'a> {
    pub(in crate::timeline) fn new(loader: Loader<'a>, mut counting: Counting) -> Self {
        let mut contents = Contents::default();
        let inherited = counting.inheritance.iter_mut().flat_map(|inheritance| inheritance.items.drain(..));
        inherited.for_each(|item| _ = contents.add(item));
        Self {
            loader,
            meter: counting.meter(loader, &counting.first_model),
            contents,
            model_id: counting.first_model.clone(),
            response: Response::default(),
            counting,
            opaque: None,
            post_tokens: None,
            instructions: HashMap::default(),
            script_lines: HashSet::default(),
            described: HashMap::default(),
            results: HashMap::default(),
            command: None,
            is_command_a_task: false,
            earlier_thinking: EarlierThinking::default(),
        }
    }

    pub(in crate::timeline) fn finish(mut self) -> Contents {
        self.close_response();
        self.contents.shrink();
        self.contents
    }

    pub(in crate::timeline) fn observe(&mut self, event: &Event, project: &str, client: &CompactionFacts) {
        self.meter.take_drift();
        match &event.body {
            Body::Reply(reply) if matches!(reply.place, event::PartPlace::Late | event::PartPlace::Loose) => {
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

    fn message(&mut self, event: &Event, input: &UserInput) {
        let mut item = additions::spoken(&input.voice, event.line);
        item.tokens = self.meter.framing().prompt + self.meter.images(&input.images);
        item.tokens += input.texts.iter().map(|text| self.meter.text(text)).sum::<Tokens>();
        item.drift = self.meter.take_drift();
        if matches!(input.voice, Voice::Typed { .. } | Voice::Picture) {
            item.traits.typed_bytes = input.texts.iter().map(|text| text.len() as u32).sum();
        }
        if input.is_supplement && input.images.iter().any(|image| image.is_document) {
            item = Item { category: Category::FileReads, ..item.called("PDF") };
        }
        if !input.follows_result && !input.is_supplement {
            let is_kept = self.meter.model.keeps_thinking;
            if !is_kept {
                self.close_response();
            }
            self.earlier_thinking.prompt(&mut self.contents, event.line, is_kept);
        }
        let turn = self.add_as_turn(event, item);
        let is_encrypted = matches!(input.voice, Voice::Summary) && input.texts.is_empty();
        self.note_opaque(turn.item, &input.images, if is_encrypted { LARGEST_SUMMARY } else { Tokens::ZERO });
        match input.voice {
            Voice::Command { .. } => {
                self.command = Some(turn);
                self.is_command_a_task = messages::request(event).is_some();
            }
            Voice::Task(_) | Voice::Teammate | Voice::Summary => self.is_command_a_task = false,
            Voice::Typed { .. } => {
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
        let topic = described.unwrap_or_else(|| Arc::new(Topic { label: "tool result".into(), ..Topic::default() }));
        let category = call.map_or(Category::OtherTools, |call| call.category);
        let basis =
            if result.images.is_empty() && !result.is_guessed_share { Basis::Counted } else { Basis::Estimated };
        let traits = Traits {
            characters: utf16_len(&result.text) as u32,
            uncut_characters: result.uncut_characters().unwrap_or(0),
            size: result.size,
            typed_bytes: 0,
            is_error: result.is_error,
            is_range: call.is_some_and(|call| category == Category::FileReads && call.parameters.has_range()),
            is_retyped: false,
        };
        let item = Item { is_result: call.is_some(), basis, traits, ..Item::on(category, topic, tokens, line) };
        let index = self.contents.add(Item { drift: self.meter.take_drift(), ..item });
        self.results.extend(call.map(|call| (call.id.clone(), index)));
        self.note_opaque(index, &result.images, result.most_hidden);
        let command = result.successful_call().and_then(|call| call.command());
        if let Some(turn) = self.contents.turns.last_mut() {
            turn.has_commit |= command.is_some_and(|command| shell::runs(command, "git", "commit"));
        }
    }

    fn note_opaque(&mut self, item: usize, images: &[Image], most_hidden: Tokens) {
        let documents = images.iter().filter(|image| image.is_document).count();
        let most = LARGEST_DOCUMENT * documents as u64 + most_hidden;
        if most.is_positive() {
            self.contents.items[item].basis = Basis::Estimated;
            self.opaque = Some((item, most + self.opaque.map_or(Tokens::ZERO, |(_, earlier)| earlier)));
        }
    }

    fn note_instructions(&mut self, again: usize, text: &str) {
        let hash = self.instructions.hasher().hash_one(text.trim());
        let Some(first) = self.instructions.insert(hash, again) else { return };
        let items = &self.contents.items;
        if items[first].is_live() && items[first].file() != items[again].file() {
            self.contents.repeats.push(RepeatedFile { first, again });
        }
    }

    fn addition(&mut self, event: &Event, addition: &Addition, project: &str, client: &CompactionFacts) {
        self.contents.records_rendering |= addition.is_recorded_as_sent();
        let is_opening = self.contents.splits.is_empty() || self.contents.awaits_startup();
        let place = AdditionPlace { line: event.line, project, client, is_opening };
        let mut texts = additions::instruction_texts(&addition.content).into_iter();
        for item in additions::items(addition, &place, &mut self.meter) {
            let turn = self.add_as_turn(event, item);
            texts.next().into_iter().for_each(|text| self.note_instructions(turn.item, text));
            if let Some(Voice::Typed { .. }) = event.voice() {
                self.contents.turns.push(turn);
            }
        }
    }

    fn boundary(&mut self, line: usize, boundary: &Boundary) {
        self.close_response();
        let before = self.contents.before(boundary.kept.clone(), boundary.kept_prompt_bytes);
        self.contents.cuts.push(CompactionPoint { items_before: self.contents.items.len(), before });
        self.contents.awaited_startup = Some(self.contents.resent_startup());
        self.earlier_thinking.forget();
        self.results.clear();
        self.post_tokens = boundary.post_tokens;
        // With the head, the startup load stays too.
        let keeps_startup = boundary.cause == CompactionCause::SummarizeFrom;
        let prompts = self.contents.kept_prompts(boundary.kept_prompt_bytes);
        let is_cut = |(index, tokens): (&usize, &Tokens)| {
            let whole = &self.contents.items[*index];
            let traits = Traits {
                typed_bytes: (u64::from(whole.traits.typed_bytes) * tokens.0 / whole.tokens.0.max(1)) as u32,
                ..whole.traits
            };
            (*tokens < whole.tokens).then(|| Item { tokens: *tokens, basis: Basis::Estimated, traits, ..whole.clone() })
        };
        let shortened = prompts.iter().find_map(is_cut);
        self.contents.remove(0, line, |index, item| match item.category {
            _ if prompts.get(&index) == Some(&item.tokens) => false,
            Category::Startup => !keeps_startup,
            _ => !boundary.kept.contains(&item.line) || thinking::is_returned(item),
        });
        shortened.into_iter().for_each(|rest| _ = self.contents.add(rest));
    }
}
