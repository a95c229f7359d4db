//! Links each line to those before it.
//!
//! File order is the conversation's order. Parent links are looked up once and never followed, so a
//! loop or a dangling link does no harm; they only reveal where the user went back.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::raw::{self, as_str, or_empty};
use super::record::{self, Block, Body, Boundary, Image, Record, Reply, TitleSource, ToolResult, Trigger};
use super::{Attachment, ToolCall, User};
use crate::model::Usage;

/// Calls that got no result are forgotten beyond this many, to bound memory.
const PENDING_CALLS: usize = 512;
/// How many of the latest calls may still be writing.
const OPEN_CALLS: usize = 4;

#[derive(Default)]
pub(super) struct Chain {
    is_transcript: bool,
    is_subagent: bool,
    keeps_blocks: bool,
    /// The line of each uuid. Ids are kept as hashes, since a long session has millions.
    lines: HashMap<u64, usize>,
    calls: HashSet<u64>,
    /// The latest calls, newest first, each with its output so far.
    open_calls: [Option<(u64, u64)>; OPEN_CALLS],
    pending: HashMap<String, Rc<ToolCall>>,
    /// Where the latest call or typed message starts.
    latest_step: usize,
    /// The lines from a kept tail to its boundary, which the next message may name as its parent.
    tail: std::ops::Range<usize>,
}

/// Where a line stands in its call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Age {
    First,
    Current,
    Late,
}

fn fingerprint(id: &str) -> u64 {
    FixedState::default().hash_one(id)
}

impl Chain {
    pub(super) fn new(is_subagent: bool, keeps_blocks: bool) -> Self {
        Self { is_subagent, keeps_blocks, ..Self::default() }
    }

    /// Whether any line so far was a record of Claude Code's.
    pub(super) fn is_transcript(&self) -> bool {
        self.is_transcript
    }

    /// The record on this line; `None` for bookkeeping and for repeats.
    pub(super) fn link<'a>(&mut self, line: usize, mut raw: raw::Line<'a>, has_gaps: bool) -> Option<Record<'a>> {
        let kind = or_empty(raw.r#type.take());
        let is_message = matches!(&*kind, "user" | "assistant") && raw.message.is_some();
        let is_bookkeeping = matches!(&*kind, "summary" | "file-history-snapshot" | "api-request-route");
        self.is_transcript |= is_message || is_bookkeeping || (!kind.is_empty() && raw.session_id.is_some());
        self.is_subagent |= self.lines.is_empty() && raw.agent_id.is_some() && raw.is_sidechain == Some(true);
        if raw.is_sidechain == Some(true) && !self.is_subagent {
            return None;
        }
        if let Some(uuid) = &raw.uuid
            && *self.lines.entry(fingerprint(&uuid.0)).or_insert(line) != line
        {
            return None;
        }
        let body = self.body(line, &kind, &mut raw)?;
        let rewinds_to =
            if let Body::User(user) = &body { self.step(line, user, &raw).filter(|_| !has_gaps) } else { None };
        Some(Record {
            line,
            time: raw.timestamp.and_then(|time| time.0.parse().ok()),
            version: as_str(&raw.version).parse().ok(),
            cwd: or_empty(raw.cwd),
            git_branch: or_empty(raw.git_branch),
            rewinds_to,
            body,
        })
    }

    fn body<'a>(&mut self, line: usize, kind: &str, raw: &mut raw::Line<'a>) -> Option<Body<'a>> {
        let title = |text: &mut Option<raw::Text<'a>>, source| Some(Body::Title { text: text.take()?.0, source });
        match (kind, as_str(&raw.subtype)) {
            ("assistant", _) => self.reply(line, raw),
            ("user", _) => self.user(raw).map(Body::User),
            ("attachment", _) => Some(Body::Attachment(Attachment {
                payload: raw.attachment.take()?.0,
                rendered: raw
                    .rendered
                    .take()
                    .map(|parts| raw::join(parts.into_iter().map(|part| part.content.into_text()))),
                is_system: as_str(&raw.rendered_role) == "system",
            })),
            ("system", "compact_boundary") => {
                Some(Body::Boundary(self.boundary(line, *raw.compact_metadata.take().unwrap_or_default())))
            }
            ("system", "microcompact_boundary") => {
                Some(Body::Microcompaction { tool_ids: raw.microcompact_metadata.take()?.compacted_tool_ids })
            }
            ("system", "local_command") => Some(Body::LocalCommand(std::mem::take(&mut raw.content).into_text())),
            ("queue-operation", _) if !raw.content.0.is_empty() => {
                Some(Body::Queued(std::mem::take(&mut raw.content).into_text()))
            }
            ("custom-title", _) => title(&mut raw.custom_title, TitleSource::User),
            ("ai-title", _) => title(&mut raw.ai_title, TitleSource::Model),
            ("summary", _) => title(&mut raw.summary, TitleSource::Summary),
            ("pr-link", _) => Some(Body::PullRequest { url: raw.pr_url.take()?.0 }),
            ("cost-state", _) => Some(Body::Exit),
            _ => None,
        }
    }

    fn reply<'a>(&mut self, line: usize, raw: &mut raw::Line<'a>) -> Option<Body<'a>> {
        let mut message = raw.message.take().filter(|message| as_str(&message.model) != "<synthetic>")?;
        let id = message.id.take().or(raw.request_id.take()).map_or_else(|| format!("line-{line}").into(), |id| id.0);
        let call = fingerprint(&id);
        let age = self.enter(call, message.usage.as_ref().map(record::usage).unwrap_or_default(), line)?;
        let blocks =
            std::mem::take(&mut message.content).0.into_iter().filter_map(|block| match as_str(&block.r#type) {
                "thinking" | "redacted_thinking" => Some(Block::Thinking(or_empty(block.thinking))),
                "tool_use" | "server_tool_use" => {
                    let call = Rc::new(ToolCall {
                        id: or_empty(block.id).into_owned(),
                        name: or_empty(block.name).into_owned(),
                        line,
                        cwd: as_str(&raw.cwd).to_owned(),
                        json: block.input.map(|input| input.get().to_owned()).unwrap_or_default(),
                        input: OnceCell::new(),
                    });
                    self.pending.insert(call.id.clone(), Rc::clone(&call));
                    Some(Block::ToolUse(call))
                }
                _ => block.text.map(|text| Block::Text(text.0)),
            });
        let blocks = if self.keeps_blocks { blocks.collect() } else { Vec::new() };
        let reply = Reply::new(id, age == Age::First, or_empty(raw.requested_model.take()), message, blocks);
        Some(if age == Age::Late { Body::LateReply(reply) } else { Body::Reply(reply) })
    }

    /// Notes a line of this call. `None` for one that adds nothing.
    fn enter(&mut self, call: u64, usage: Usage, line: usize) -> Option<Age> {
        let mut open = self.open_calls.iter_mut().flatten().enumerate();
        if let Some((later_calls, (_, output))) = open.find(|(_, (known, _))| *known == call) {
            // Only more output tells a late line from history written again.
            let has_grown = usage.output > *output;
            *output = usage.output.max(*output);
            return if later_calls == 0 { Some(Age::Current) } else { has_grown.then_some(Age::Late) };
        }
        // A call without usage was never answered by the API, and a known id is history written again.
        if usage.context() == 0 || !self.calls.insert(call) {
            return None;
        }
        self.open_calls.rotate_right(1);
        (self.open_calls[0], self.latest_step) = (Some((call, usage.output)), line);
        if self.pending.len() > PENDING_CALLS {
            self.pending.clear();
        }
        Some(Age::First)
    }

    fn user<'a>(&mut self, raw: &mut raw::Line<'a>) -> Option<User<'a>> {
        let origin = raw.origin.as_ref().and_then(|origin| origin["kind"].as_str());
        let mut user = User {
            texts: Vec::new(),
            images: Vec::new(),
            results: Vec::new(),
            is_meta: raw.is_meta == Some(true),
            is_summary: raw.is_compact_summary == Some(true),
            source_tool_id: or_empty(raw.source_tool_use_id.take()),
            may_be_human: origin.is_none_or(|kind| kind == "human"),
            details: raw.tool_use_result.take().map(|json| json.0),
        };
        for block in raw.message.take()?.content.0 {
            if as_str(&block.r#type) == "tool_result" {
                user.results.push(ToolResult::new(self.pending.remove(as_str(&block.tool_use_id)), block));
            } else if let Some(image) = Image::of(&block) {
                user.images.push(image);
            } else {
                user.texts.extend(block.text.map(|text| text.0));
            }
        }
        Some(user)
    }

    fn boundary(&mut self, line: usize, metadata: raw::CompactMetadata) -> Boundary {
        let listed = metadata.preserved_messages.into_iter().flat_map(|kept| kept.uuids);
        let kept = listed.chain(metadata.preserved_segment.and_then(|segment| segment.head_uuid));
        let tail_from = kept.filter_map(|uuid| self.lines.get(&fingerprint(&uuid)).copied()).min();
        self.tail = tail_from.unwrap_or(line)..line;
        Boundary {
            trigger: if as_str(&metadata.trigger) == "manual" { Trigger::Manual } else { Trigger::Auto },
            pre_tokens: metadata.pre_tokens.known(),
            post_tokens: metadata.post_tokens.known(),
            duration_ms: metadata.duration_ms.known(),
            tail_from,
        }
    }

    /// Notes a message of the user's, and gives the line that it goes back to, if it does.
    fn step(&mut self, line: usize, user: &User, raw: &raw::Line) -> Option<usize> {
        if !user.results.is_empty() || user.is_summary || !user.source_tool_id.is_empty() {
            return None;
        }
        let parent = raw.parent_uuid.as_ref().and_then(|parent| self.lines.get(&fingerprint(&parent.0)).copied());
        let target = parent.filter(|parent| *parent < self.latest_step && !self.tail.contains(parent));
        if let Some(target) = target {
            self.latest_step = target;
        }
        if user.typed().is_some() {
            self.latest_step = line;
        }
        target
    }
}
