//! The calls of tools, and the share of an output that belongs to each thing that a call did.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::outlet::RolloutOutlet;
use super::records::{HistoryItem, blocks, text_of};
use super::script::{self, ScriptedUse};
use super::tools::{self, ToolDeed};
use super::{BYTES_PER_TOKEN, messages};
use crate::model::{Category, Tokens, paths};
use crate::read::event::{Body, Parameters, ResultSize, ToolAction, ToolCall, ToolOutcome, ToolResult, Verbatim};
use crate::read::json;

/// The client cuts a result to this before it sends it, and the rollout holds the text before that cut.
pub(super) const USUAL_LIMIT_BYTES: usize = 48_000;
/// A shell tool cuts its output at the limit. A script's is cut only as it enters the history, this much later.
const HISTORY_LEEWAY_PERCENT: u8 = 20;
/// No page or list of tools that the server adds was seen to be larger.
const MOST_HIDDEN: Tokens = Tokens(60_000);
/// Calls that got no result are forgotten beyond this many, to bound memory.
const MOST_PENDING: usize = 512;
/// What comes before an exit status, a process that runs on, and the size of an output before its cut.
const EXIT_MARKS: [&str; 3] = ["Process exited with code ", "Exit code: ", "\"exit_code\":"];
const RUNNING_MARKS: [(&str, &str); 3] =
    [("session ID ", "session_id"), ("\"session_id\":", "session_id"), ("cell ID ", "cell_id")];
const UNCUT_MARK: &str = "riginal token count: ";
const FAILURES: [&str; 2] = ["Script failed", "apply_patch verification failed"];

#[derive(Default)]
pub(super) struct Tools {
    /// By the id of their call.
    pending: HashMap<String, Vec<PendingUse>>,
    /// The commands that run on, by the key with which the model fetches their output.
    running: HashMap<String, String>,
}

struct PendingUse {
    /// Each with its weight in the output.
    calls: Vec<(Rc<ToolCall>, usize)>,
    /// The most bytes of output that the model asked for.
    most_bytes: Option<usize>,
}

impl Tools {
    /// Gives a call for each thing that the item does.
    pub(super) fn start(&mut self, item: &HistoryItem, line: usize, cwd: &str) -> Vec<Rc<ToolCall>> {
        let source = item.arguments.as_str().map_or_else(|| item.arguments.to_string(), str::to_owned);
        let planned: Vec<_> = uses(item, &source).into_iter().map(|own| self.plan(own, cwd)).collect();
        let weights: Vec<usize> = planned.iter().flat_map(|own| &own.deeds).map(|deed| deed.input_weight).collect();
        let (id, mut shares) =
            (item.call_id.clone().unwrap_or_default(), divided(&source, &weights).into_iter().enumerate());
        let mut pending = Vec::new();
        for PlannedUse { scripted, cwd, deeds, is_follow_up } in planned {
            // The parameters of a patch are its text, of which each file has its share.
            let json = if scripted.arguments.contains_key("input") {
                String::new()
            } else {
                Value::from(scripted.arguments.clone()).to_string()
            };
            let call = |(deed, (place, text)): (ToolDeed, (usize, &str))| {
                let verbatim = Verbatim {
                    text: text.to_owned(),
                    is_further_part: place > 0,
                    is_range: deed.is_range,
                    is_follow_up,
                };
                let (name, parameters) = (scripted.tool.clone(), Parameters::new(json.clone(), Some(verbatim)));
                let ToolDeed { action, category, output_weight, .. } = deed;
                (
                    Rc::new(ToolCall {
                        id: format!("{id}/{place}"),
                        name,
                        line,
                        cwd: cwd.clone(),
                        action,
                        category,
                        parameters,
                    }),
                    output_weight,
                )
            };
            let most_tokens = scripted.arguments.get("max_output_tokens").and_then(Value::as_u64);
            let most_bytes = most_tokens.map(|tokens| (tokens as usize).saturating_mul(BYTES_PER_TOKEN));
            pending.push(PendingUse { calls: deeds.into_iter().zip(&mut shares).map(call).collect(), most_bytes });
        }
        let calls = pending.iter().flat_map(|own| &own.calls).map(|(call, _)| Rc::clone(call)).collect();
        if self.pending.len() > MOST_PENDING {
            self.pending.clear();
        }
        self.pending.insert(id, pending);
        calls
    }

    fn plan(&self, scripted: ScriptedUse, cwd: &str) -> PlannedUse {
        let folder = scripted.arguments.get("workdir").and_then(Value::as_str);
        let cwd = folder.map_or_else(|| cwd.to_owned(), |folder| paths::resolve(folder, cwd));
        let followed = tools::followed(&scripted.tool, &scripted.arguments).and_then(|key| self.running.get(&key));
        let deeds = match followed.cloned() {
            Some(command) => vec![ToolDeed::new(ToolAction::Run { command, is_in_background: false }, Category::Shell)],
            None => tools::deeds(&scripted.tool, &scripted.arguments, &cwd),
        };
        PlannedUse { is_follow_up: followed.is_some(), scripted, cwd, deeds }
    }

    pub(super) fn send_results(&mut self, item: &HistoryItem, outlet: &mut RolloutOutlet) {
        let uses = self.pending.remove(item.call_id.as_deref().unwrap_or_default()).unwrap_or_default();
        let parts: Vec<&str> = blocks(&item.output).iter().filter_map(text_of).collect();
        let whole = parts.concat();
        let limit =
            item.result_limit.map_or(USUAL_LIMIT_BYTES, |tokens| (tokens as usize).saturating_mul(BYTES_PER_TOKEN));
        let text = without_middle(&whole, limit);
        let leeway = if item.kind == "custom_tool_call_output" { HISTORY_LEEWAY_PERCENT } else { 0 };
        let size = size(&text, uses.first().and_then(|first| first.most_bytes), leeway);
        let mut images: Vec<_> = blocks(&item.output).iter().filter_map(messages::image).collect();
        let is_unrecorded = matches!(&*item.kind, "web_search_call" | "tool_search_output");
        let mut send = |call, text: &str, status: Option<u64>, is_guessed_share| {
            outlet.send(Body::Result(ToolResult {
                outcome: outcome(&call, text),
                call,
                is_error: status.is_some_and(|status| status != 0)
                    || FAILURES.iter().any(|failure| whole.starts_with(failure)),
                text: text.into(),
                images: std::mem::take(&mut images),
                most_hidden: if is_unrecorded { MOST_HIDDEN } else { Tokens::ZERO },
                size,
                is_guessed_share,
            }));
        };
        // A script that prints once for each use, after the client's own heading, shows where each output ends.
        let is_marked = uses.len() == 1 || parts.len() == uses.len() + 1;
        let weight = |(place, own): (usize, &PendingUse)| match is_marked && uses.len() > 1 {
            true => parts[place + 1].len() + if place == 0 { parts[0].len() } else { 0 },
            false => own.calls.iter().map(|(_, weight)| weight).sum(),
        };
        let weights: Vec<usize> = uses.iter().enumerate().map(weight).collect();
        for (own, text) in uses.iter().zip(divided(&text, &weights)) {
            let status = EXIT_MARKS.iter().find_map(|mark| number_after(heading(text), mark)).filter(|_| is_marked);
            let weights: Vec<usize> = own.calls.iter().map(|(_, weight)| *weight).collect();
            for ((call, _), share) in own.calls.iter().zip(divided(text, &weights)) {
                let is_guessed = (!is_marked || own.calls.len() > 1) && !matches!(call.action, ToolAction::Edit(_));
                send(Some(self.as_it_ran(call, text, status)), share, status, is_guessed);
            }
        }
        if uses.is_empty() {
            send(None, &text, None, false);
        }
    }

    /// A command whose exit status is not shown may still be running, so it says nothing of success.
    fn as_it_ran(&mut self, call: &Rc<ToolCall>, output: &str, status: Option<u64>) -> Rc<ToolCall> {
        let Some(command) = call.command().filter(|_| status.is_none()) else { return Rc::clone(call) };
        let keys = RUNNING_MARKS
            .iter()
            .filter_map(|(mark, key)| Some(format!("{key}{}", number_after(heading(output), mark)?)));
        self.running.extend(keys.map(|key| (key, command.to_owned())));
        Rc::new(ToolCall {
            action: ToolAction::Run { command: command.to_owned(), is_in_background: true },
            ..ToolCall::clone(call)
        })
    }
}

struct PlannedUse {
    scripted: ScriptedUse,
    cwd: String,
    deeds: Vec<ToolDeed>,
    is_follow_up: bool,
}

/// Gives the tools that a script uses, or else the item's own tool.
fn uses(item: &HistoryItem, source: &str) -> Vec<ScriptedUse> {
    let name = item.name.as_deref().unwrap_or(item.kind.trim_end_matches("_call"));
    let scripted = if name == "exec" { script::uses(source) } else { Vec::new() };
    if !scripted.is_empty() {
        return scripted;
    }
    let server = item.namespace.as_deref().filter(|namespace| namespace.starts_with("mcp__"));
    let tool = server.map_or_else(
        || name.to_owned(),
        |server| format!("{}__{}", server.trim_end_matches('_'), name.trim_start_matches('_')),
    );
    let arguments = json::parse(source).unwrap_or_else(|_| Map::from_iter([("input".to_owned(), source.into())]));
    vec![ScriptedUse { tool, arguments }]
}

fn outcome(call: &Option<Rc<ToolCall>>, text: &str) -> ToolOutcome {
    if !call.as_ref().is_some_and(|call| matches!(call.action, ToolAction::Delegate { .. })) {
        return ToolOutcome::Plain;
    }
    let answer: Value = json::parse(text).unwrap_or_default();
    ToolOutcome::Delegated { agent_id: answer["agent_id"].as_str().map(str::to_owned), tokens: None }
}

/// Gives the client's own lines before a command's output, or all of what a script printed.
fn heading(output: &str) -> &str {
    let (heading, printed) = output.split_once("\nOutput:\n").unwrap_or((output, ""));
    if heading.starts_with("Script completed") { printed } else { heading }
}

fn number_after(text: &str, mark: &str) -> Option<u64> {
    let start = memchr::memmem::find(text.as_bytes(), mark.as_bytes())? + mark.len();
    text[start..].trim_start_matches([' ', '-']).split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

fn size(text: &str, most_asked_for: Option<usize>, leeway_percent: u8) -> ResultSize {
    let original = number_after(text, UNCUT_MARK).filter(|_| text.contains(" tokens truncated"));
    let original = original.map_or(0, |tokens| (tokens as usize).saturating_mul(BYTES_PER_TOKEN));
    let uncut = original.min(most_asked_for.unwrap_or(usize::MAX)).max(text.len());
    let [sent, uncut] = [text.len(), uncut].map(|bytes| u32::try_from(bytes).unwrap_or(u32::MAX));
    ResultSize { sent, uncut, leeway_percent }
}

fn without_middle(text: &str, most_bytes: usize) -> Cow<'_, str> {
    if text.len() <= most_bytes {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(most_bytes / 2), text.ceil_char_boundary(text.len() - most_bytes / 2));
    [&text[..head], &text[tail..]].concat().into()
}

/// Cuts a text into one part for each weight.
fn divided<'a>(text: &'a str, weights: &[usize]) -> Vec<&'a str> {
    let whole = weights.iter().sum::<usize>().max(1) as u128;
    let (mut so_far, mut start) = (0, 0);
    let part = |weight: &usize| {
        so_far += *weight as u128;
        let end = text.floor_char_boundary((text.len() as u128 * so_far / whole) as usize);
        &text[std::mem::replace(&mut start, end)..end]
    };
    weights.iter().map(part).collect()
}
