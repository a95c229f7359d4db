//! One response of the model with the results of its tools, from its items and its usage to events.

use super::messages;
use super::outlet::{Position, RolloutOutlet};
use super::records::{self, HistoryItem, Maker, RecordedUsage};
use super::results::Tools;
use crate::model::{Tokens, Usage};
use crate::read::event::{Body, PartPlace, Reply, ReplyBlock};

/// The client sizes earlier reasoning by its encrypted text. These two were fitted to 43 public compactions.
const RECOUNTED_PERCENT: u64 = 110;
const RECOUNTED_ITEM: Tokens = Tokens(24);

/// The items from the start of a response on.
#[derive(Default)]
pub(super) struct HeldResponse {
    pub(super) items: Vec<(Position, HistoryItem)>,
    pub(super) usage: Option<(Position, RecordedUsage)>,
    /// Whether a result or a message has come, after which the model's next item is of another call.
    pub(super) is_over: bool,
}

/// A response to which nothing is added any more. It has at least one item.
pub(super) struct ClosedResponse {
    items: Vec<(Position, HistoryItem)>,
    /// Without usage, the items are in the window but are of no call.
    pub(super) is_call: bool,
    pub(super) billed: Usage,
    thinking: Tokens,
}

/// What the session knows of a call, and its records do not say.
pub(super) struct CallSetting<'a> {
    pub(super) model: &'a str,
    pub(super) follows_message: bool,
    pub(super) trusts_usage: bool,
}

impl HeldResponse {
    /// Gives `None` when nothing is held.
    pub(super) fn closed(self, is_fast: bool) -> Option<ClosedResponse> {
        let Self { mut items, usage, .. } = self;
        let starts_with_model = items.first().is_some_and(|(_, item)| item.maker() == Maker::Model);
        if let Some((position, _)) = usage.filter(|_| !starts_with_model) {
            items.insert(0, (position, HistoryItem::unread("reasoning")));
        }
        let recorded = usage.map(|(_, usage)| usage).unwrap_or_default();
        let billed = recorded.usage(is_fast);
        let thinking = Tokens(recorded.reasoning_output_tokens).min(billed.output);
        (!items.is_empty()).then_some(ClosedResponse { items, is_call: usage.is_some(), billed, thinking })
    }
}

impl ClosedResponse {
    pub(super) fn send(&self, setting: &CallSetting, tools: &mut Tools, outlet: &mut RolloutOutlet) {
        let id = format!("{}:{}", outlet.header.id, self.items[0].0.line);
        let ends_turn = !self.items.iter().any(|(_, item)| item.is_tool_call());
        let recounted = if setting.trusts_usage { Tokens::ZERO } else { self.recounted() };
        let mut place = PartPlace::First;
        for (position, item) in &self.items {
            outlet.position = *position;
            match item.maker() {
                Maker::Sender => messages::send(item, outlet),
                Maker::Tool if outlet.wants_texts() => tools.send_results(item, outlet),
                Maker::Tool => {}
                Maker::Model => {
                    let blocks = reply_blocks(item, tools, outlet);
                    outlet.send(Body::Reply(Reply {
                        id: id.as_str().into(),
                        place: if self.is_call { place } else { PartPlace::Loose },
                        model: setting.model.into(),
                        requested_model: "",
                        usage: self.billed,
                        billed: self.billed,
                        advisor_passes: Vec::new(),
                        launches: 0,
                        is_output_final: true,
                        ends_turn,
                        thinking_tokens: Some(self.thinking),
                        recounted,
                        follows_message: setting.follows_message,
                        effort: None,
                        cache_miss: None,
                        blocks,
                    }));
                    if item.kind == "web_search_call" {
                        tools.send_results(item, outlet);
                    }
                    place = PartPlace::Further;
                }
            }
        }
    }

    /// Gives what the client adds to its estimate of the window for this reasoning.
    fn recounted(&self) -> Tokens {
        if !self.thinking.is_positive() {
            return Tokens::ZERO;
        }
        let thoughts = self.items.iter().filter(|(_, item)| item.kind == "reasoning").count() as u64;
        self.thinking * RECOUNTED_PERCENT / 100 + RECOUNTED_ITEM * thoughts
    }
}

fn reply_blocks<'a>(item: &'a HistoryItem, tools: &mut Tools, outlet: &RolloutOutlet) -> Vec<ReplyBlock<'a>> {
    let texts = records::blocks(&item.content).iter().filter_map(records::text_of).filter(|_| item.kind == "message");
    let is_wanted_call = outlet.wants_texts() && item.kind.ends_with("_call");
    let calls = is_wanted_call.then(|| tools.start(item, outlet.position.line, outlet.cwd));
    let calls = calls.into_iter().flatten().map(ReplyBlock::ToolUse);
    texts.map(|text| ReplyBlock::Text(text.into())).chain(calls).collect()
}
