//! The items of the model's responses.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashSet;

use super::Filling;
use crate::model::{Basis, Category, Tokens};
use crate::read::event::{PartPlace, Reply, ReplyBlock};
use crate::timeline::contents::{Item, Traits};
use crate::timeline::labels;

/// A shorter command takes about as much as calling a saved script would.
const SCRIPT_BYTES: usize = 400;

/// The latest call's response, which is complete only when the next call starts.
#[derive(Debug, Default)]
pub(super) struct Response {
    pub(super) line: usize,
    /// The tokens of its text and tool calls, and the last such item.
    visible: Tokens,
    last_item: Option<usize>,
    has_text: bool,
    has_tools: bool,
    /// The thinking text; `None` without a thinking block.
    thinking: Option<Tokens>,
    recorded_thinking: Option<Tokens>,
    output: Option<Tokens>,
    pub(super) results: u64,
    /// Whether its first part came without usage.
    pub(super) is_unmeasured: bool,
}

impl Filling<'_> {
    pub(super) fn reply(&mut self, line: usize, reply: &Reply, project: &str) {
        match reply.place {
            PartPlace::First => self.start_call(line, reply),
            PartPlace::Further if reply.usage.context().is_positive() => self.measure_call(reply.usage.context()),
            _ => {}
        }
        let response = &mut self.response;
        let has_output = reply.is_output_final && reply.billed.output.is_positive();
        response.output = has_output.then_some(reply.billed.output).or(response.output);
        response.recorded_thinking =
            reply.thinking_tokens.filter(|&tokens| tokens.is_positive()).or(response.recorded_thinking);
        for block in &reply.blocks {
            let item = match block {
                ReplyBlock::Thinking(text) => {
                    *response.thinking.get_or_insert(Tokens::ZERO) += self.meter.text(text);
                    // The API keeps thinking as tokens, and does not count it again.
                    self.meter.take_drift();
                    continue;
                }
                ReplyBlock::Text(text) => {
                    response.has_text = true;
                    Item::new(Category::Replies, "reply", self.meter.text(text), line)
                }
                ReplyBlock::ToolUse(call) => {
                    response.has_tools = true;
                    let describe = if self.counting.labels_groups { labels::describe_group } else { labels::describe };
                    let topic = Arc::new(describe(call, project));
                    self.described.insert(call.id.clone(), Arc::clone(&topic));
                    let is_retyped = call
                        .command()
                        .filter(|_| !call.parameters.is_follow_up())
                        .is_some_and(|command| retypes(command, &mut self.script_lines));
                    let item = Item::on(Category::ToolInputs, topic, self.meter.tool_input(call), line);
                    Item { traits: Traits { is_retyped, ..Traits::default() }, ..item }
                }
            };
            response.visible += item.tokens;
            response.last_item = Some(self.contents.add(Item { drift: self.meter.take_drift(), ..item }));
        }
    }

    /// Adds what is known only once a response is whole: its framing and its thinking.
    pub(super) fn close_response(&mut self) {
        let response = std::mem::take(&mut self.response);
        let framing = self.meter.framing();
        let frame = if response.has_tools {
            framing.tool_reply + framing.text_beside_tools * response.has_text.into()
        } else {
            framing.text_reply
        };
        if let Some(item) = response.last_item {
            self.contents.grow(item, frame.signed());
        }
        let hidden = response.output.map(|output| output - (response.visible + frame));
        let thinking = match (response.thinking, hidden.or(response.recorded_thinking)) {
            (Some(counted), Some(measured)) if measured.is_positive() || counted.is_zero() => {
                Some((measured, Basis::Measured))
            }
            (Some(counted), _) => Some((counted, Basis::Counted)),
            (None, _) => response.recorded_thinking.map(|measured| (measured, Basis::Measured)),
        };
        if let Some((tokens, basis)) = thinking.filter(|(tokens, _)| tokens.is_positive()) {
            self.contents.add(Item::new(Category::Thinking, "thinking", tokens, response.line).with_basis(basis));
        }
    }
}

/// Whether a long command is mostly made of lines that were seen before. Its own count as seen from now on.
fn retypes(command: &str, seen: &mut HashSet<u64>) -> bool {
    if command.len() < SCRIPT_BYTES {
        return false;
    }
    let lines: Vec<(u64, usize)> = command.lines().map(|line| (seen.hasher().hash_one(line), line.len())).collect();
    let known: usize = lines.iter().filter(|(hash, _)| seen.contains(hash)).map(|(_, bytes)| bytes).sum();
    seen.extend(lines.iter().map(|(hash, _)| hash));
    known * 4 >= command.len() * 3
}
