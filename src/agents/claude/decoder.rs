//! Records as events.

use std::borrow::Cow;
use std::mem::take;
use std::rc::Rc;

use foldhash::HashMap;
use jiff::Timestamp;
use serde_json::Value;

use super::attachment::Attachment;
use super::chain::{Chain, ReplyPart, fingerprint};
use super::message::{self, AwaitedSkills};
use super::raw::{self, as_str, or_empty};
use super::tools::{self, Details};
use super::{accounts, images};
use crate::model::Effort;
use crate::read::event::{
    Added, Addition, Body, CacheMiss, CompactionCause, Event, Observer, PartPlace, Reach, Reply, ReplyBlock, Sent,
    SessionKind, TitleSource, ToolAction, ToolCall, ToolResult, UserInput, Voice, Wants,
};

/// Calls that got no result are forgotten beyond this many, to bound memory.
const PENDING_CALLS: usize = 512;

#[derive(Default)]
pub(super) struct Decoder {
    /// Whether any line so far was a record of Claude Code's.
    pub(super) is_transcript: bool,
    pub(super) is_subagent: bool,
    /// Whether lines were skipped, so that a link to an early line need not mean that the user went back.
    pub(super) has_gaps: bool,
    /// Whether the request that opens the session has been seen.
    pub(super) has_opened: bool,
    has_command: bool,
    /// This client records what it sends, so an attachment without that was not sent.
    records_rendering: bool,
    /// The first line that repeats an earlier message, and how many do.
    pub(super) repeats: Option<(usize, usize)>,
    pub(super) chain: Chain,
    pending: HashMap<String, Rc<ToolCall>>,
    skills: AwaitedSkills,
}

/// Hands the events of one line to the observer.
struct LineOutlet<'a> {
    observer: &'a mut dyn Observer,
    wants: Wants,
    line: usize,
    time: Option<Timestamp>,
    version: Option<crate::model::Version>,
    cwd: &'a str,
    git_branch: &'a str,
    kind: SessionKind,
    team: &'a str,
    is_in_terminal: bool,
}

impl LineOutlet<'_> {
    fn send(&mut self, body: Body) {
        let Self { line, time, version, cwd, git_branch, kind, team, is_in_terminal, .. } = *self;
        self.observer.observe(&Event { line, time, version, cwd, git_branch, kind, team, is_in_terminal, body });
    }
}

impl Decoder {
    pub(super) fn of_file(is_subagent: bool) -> Self {
        Self { is_subagent, ..Self::default() }
    }

    pub(super) fn decode(&mut self, line: usize, raw: &mut raw::RawLine, observer: &mut dyn Observer) {
        let kind = or_empty(raw.r#type.take());
        let is_message = matches!(&*kind, "user" | "assistant") && raw.message.is_some();
        let is_bookkeeping = matches!(&*kind, "summary" | "file-history-snapshot" | "api-request-route");
        self.is_transcript |= is_message || is_bookkeeping || (!kind.is_empty() && raw.session_id.is_some());
        let is_sidechain = raw.is_sidechain == Some(true);
        self.is_subagent |= self.chain.is_empty() && raw.agent_id.is_some() && is_sidechain;
        let is_first = self.chain.is_empty() && raw.uuid.is_some();
        let is_aside = is_sidechain && !self.is_subagent;
        if !is_aside && !self.chain.admit(as_str(&raw.uuid), as_str(&raw.parent_uuid), line) {
            if is_message {
                self.repeats.get_or_insert((line, 0)).1 += 1;
            }
            return;
        }
        let (cwd, git_branch) = (or_empty(raw.cwd.take()), or_empty(raw.git_branch.take()));
        let (time, version) = (as_str(&raw.timestamp).parse().ok(), as_str(&raw.version).parse().ok());
        let (wants, session_kind, is_in_terminal) = (observer.wants(), raw.session_kind(), raw.is_in_terminal());
        let team = or_empty(raw.team_name.take());
        let mut outlet = LineOutlet {
            observer,
            wants,
            line,
            time,
            version,
            cwd: &cwd,
            git_branch: &git_branch,
            kind: session_kind,
            team: &team,
            is_in_terminal,
        };
        let link = raw.parent_uuid.as_ref().or(raw.logical_parent_uuid.as_ref());
        if let Some(link) = link.filter(|_| is_first && !is_sidechain) {
            outlet.send(Body::Continuation(&link.0));
        }
        match &*kind {
            "assistant" if is_aside => reply(raw, line).map(|(reply, _)| outlet.send(Body::Aside(reply))),
            _ if is_aside => None,
            "assistant" => self.reply(raw, &mut outlet),
            "user" => self.user(raw, &mut outlet),
            "attachment" => self.attachment(raw, &mut outlet),
            "system" => self.system(raw, &mut outlet),
            _ => bookkeeping(&kind, raw, &mut outlet),
        };
    }

    fn reply(&mut self, raw: &mut raw::RawLine, outlet: &mut LineOutlet) -> Option<()> {
        let (uuid, parent) = (fingerprint(as_str(&raw.uuid)), fingerprint(as_str(&raw.parent_uuid)));
        let request = fingerprint(as_str(&raw.request_ref));
        let (mut reply, blocks) = reply(raw, outlet.line)?;
        let part = ReplyPart {
            call: fingerprint(&reply.id),
            request,
            model: fingerprint(&reply.model),
            uuid,
            parent,
            context: reply.usage.context(),
            output: reply.billed.output,
            is_final: reply.is_output_final,
            had_passes: reply.billed.context() > reply.usage.context(),
        };
        reply.place = self.chain.place(part, outlet.line)?;
        if reply.place == PartPlace::First {
            self.start_call();
        }
        if outlet.wants.reach != Reach::Calls {
            reply.blocks = blocks.into_iter().filter_map(|block| self.block(block, outlet.line, outlet.cwd)).collect();
        }
        outlet.send(Body::Reply(reply));
        Some(())
    }

    fn start_call(&mut self) {
        self.has_opened |= self.has_command;
        self.skills.clear();
        if self.pending.len() > PENDING_CALLS {
            self.pending.clear();
        }
    }

    fn block<'a>(&mut self, block: raw::RawBlock<'a>, line: usize, cwd: &str) -> Option<ReplyBlock<'a>> {
        match as_str(&block.r#type) {
            "thinking" | "redacted_thinking" => Some(ReplyBlock::Thinking(or_empty(block.thinking))),
            "tool_use" | "server_tool_use" => {
                let call = Rc::new(tools::call(block, line, cwd));
                self.pending.insert(call.id.clone(), Rc::clone(&call));
                Some(ReplyBlock::ToolUse(call))
            }
            _ => block.text.map(|text| ReplyBlock::Text(text.0)),
        }
    }

    fn user(&mut self, raw: &mut raw::RawLine, outlet: &mut LineOutlet) -> Option<()> {
        let details = Details(raw.tool_use_result.as_ref().map(|json| json.0));
        let (mut texts, mut images, mut follows_result) = (Vec::new(), Vec::new(), false);
        for block in raw.message.take()?.content.0 {
            if as_str(&block.r#type) == "tool_result" {
                let call = self.pending.remove(as_str(&block.tool_use_id));
                let result =
                    tools::result(call, block, details, raw.tool_denial_kind.is_some(), outlet.wants.file_sizes);
                self.await_skill(&result, details);
                outlet.send(Body::Result(result));
                follows_result = true;
            } else if let Some(image) = images::of(&block) {
                images.push(image);
            } else {
                texts.extend(block.text.map(|text| text.0));
            }
        }
        if texts.is_empty() && images.is_empty() {
            return None;
        }
        let voice = self.voice(raw, &texts, follows_result);
        let is_typed = matches!(voice, Voice::Typed { .. });
        self.has_opened |= is_typed;
        match raw.summarize_metadata.as_ref().and_then(|metadata| metadata["direction"].as_str()) {
            Some("from") => outlet.send(Body::Cause(CompactionCause::SummarizeFrom)),
            Some("up_to") => outlet.send(Body::Cause(CompactionCause::SummarizeUpTo)),
            _ => {}
        }
        let is_step = !follows_result && !matches!(voice, Voice::Summary) && raw.source_tool_use_id.is_none();
        let is_request = is_typed || (matches!(voice, Voice::Command { .. }) && raw.turn_position.is_some());
        let target = is_step.then(|| self.chain.step(outlet.line, raw, is_request)).flatten();
        if let Some(target) = target.filter(|_| !self.has_gaps) {
            outlet.send(Body::Rewind(target));
        }
        let is_supplement = raw.is_meta == Some(true);
        outlet.send(Body::Message(UserInput { voice, texts, images, is_supplement, follows_result }));
        Some(())
    }

    fn await_skill(&mut self, result: &ToolResult, details: Details) {
        let Some(ToolCall { id, action: ToolAction::Skill(asked), .. }) = result.successful_call() else { return };
        let details: Value = details.parse().unwrap_or_default();
        self.skills.expect(id, &tools::skill_name(details["commandName"].as_str().unwrap_or(asked)));
    }

    fn voice(&mut self, raw: &raw::RawLine, texts: &[Cow<str>], follows_result: bool) -> Voice {
        if raw.is_meta == Some(true) && raw.is_compact_summary != Some(true) {
            let skill = self.skills.body(texts, as_str(&raw.source_tool_use_id));
            return skill.unwrap_or_else(|| message::voice(texts, false));
        }
        if !follows_result {
            self.skills.clear();
        }
        if raw.is_compact_summary == Some(true) {
            return Voice::Summary;
        }
        let voice = message::voice(texts, message::may_be_human(raw.origin.as_deref()));
        if let Voice::Command { name, .. } = &voice {
            self.has_command = true;
            self.skills.expect("", name);
        }
        voice
    }

    fn attachment(&mut self, raw: &mut raw::RawLine, outlet: &mut LineOutlet) -> Option<()> {
        let payload = raw.attachment.as_deref()?;
        let attachment = Attachment { payload, line: outlet.line, time: outlet.time, cwd: outlet.cwd };
        self.records_rendering |= raw.rendered.is_some();
        let sent = match raw.rendered.take() {
            Some(parts) => Some(Sent::Recorded {
                text: raw::join(parts.into_iter().map(|part| part.content.into_text())),
                is_system: as_str(&raw.rendered_role) == "system",
            }),
            None if self.records_rendering || !outlet.wants.rebuilt_texts => None,
            None => attachment.rebuilt(),
        };
        outlet.send(Body::Addition(Addition { name: payload.kind(), content: attachment.content(), sent }));
        Some(())
    }

    fn system(&mut self, raw: &mut raw::RawLine, outlet: &mut LineOutlet) -> Option<()> {
        outlet.send(match as_str(&raw.subtype) {
            "compact_boundary" => {
                let metadata = raw.compact_metadata.take().unwrap_or_default();
                Body::Boundary(self.chain.boundary(outlet.line, as_str(&raw.uuid), *metadata))
            }
            "microcompact_boundary" => Body::Cleared(raw.microcompact_metadata.take()?.compacted_tool_ids),
            "informational" if as_str(&raw.tag) == "compacted_while_away" => Body::Cause(CompactionCause::Idle),
            name @ "local_command" => {
                let text = take(&mut raw.content).into_text();
                let content = Added::Local(message::voice(std::slice::from_ref(&text), false));
                Body::Addition(Addition { name, content, sent: Some(Sent::Bare(text)) })
            }
            _ => return None,
        });
        Some(())
    }
}

/// A reply that has yet to be placed, and its blocks as they are written.
fn reply<'a, 'line>(raw: &'a mut raw::RawLine<'line>, line: usize) -> Option<(Reply<'a>, Vec<raw::RawBlock<'line>>)> {
    let message = raw.message.take().filter(|message| as_str(&message.model) != "<synthetic>")?;
    let id = message.id.or(raw.request_id.take()).map_or_else(|| format!("line-{line}").into(), |id| id.0);
    let (answering, requested_model) = (or_empty(message.model), as_str(&raw.requested_model));
    // An ARN names a deployment of the model that was asked for.
    let is_deployment = answering.starts_with("arn:") && !requested_model.is_empty();
    let recorded = message.usage.unwrap_or_default();
    let reply = Reply {
        id,
        place: PartPlace::First,
        model: if is_deployment { requested_model.into() } else { answering },
        requested_model,
        usage: recorded.last_pass(),
        billed: recorded.billed(),
        advisor_passes: recorded.advisor_passes(),
        launches: message.content.0.iter().filter(|block| tools::AGENT_TOOLS.contains(&as_str(&block.name))).count(),
        is_output_final: message.stop_reason.is_some(),
        ends_turn: as_str(&message.stop_reason) == "end_turn",
        thinking_tokens: recorded.output_tokens_details.and_then(|details| details.thinking_tokens.tokens()),
        recounted: Default::default(),
        follows_message: false,
        effort: raw.effort.as_ref().and_then(|level| Effort::named(level.0.trim_matches('"'))),
        cache_miss: message.diagnostics.as_deref().and_then(cache_miss),
        blocks: Vec::new(),
    };
    Some((reply, message.content.0))
}

fn bookkeeping(kind: &str, raw: &mut raw::RawLine, outlet: &mut LineOutlet) -> Option<()> {
    let typed = message::typed(&[take(&mut raw.content).into_text()]);
    outlet.send(match kind {
        "queue-operation" => match (as_str(&raw.operation), typed.as_ref()?) {
            ("enqueue" | "", Voice::Typed { words, .. }) => Body::Queued(words),
            ("popAll", Voice::Typed { words, .. }) => Body::Unqueued(words),
            _ => return None,
        },
        "custom-title" => Body::Title(TitleSource::User, as_str(&raw.custom_title)),
        "ai-title" => Body::Title(TitleSource::Model, as_str(&raw.ai_title)),
        "summary" => Body::Title(TitleSource::Summary, as_str(&raw.summary)),
        "pr-link" => Body::PullRequest(&raw.pr_url.as_ref()?.0),
        "agent-setting" => Body::MainAgent(as_str(&raw.agent_setting)),
        "cost-state" => Body::Exit(accounts::client_total(raw)),
        _ => return None,
    });
    Some(())
}

fn cache_miss(diagnostics: &Value) -> Option<CacheMiss> {
    match diagnostics["cache_miss_reason"]["type"].as_str()? {
        "model_changed" => Some(CacheMiss::Model),
        "tools_changed" => Some(CacheMiss::Tools),
        "system_changed" => Some(CacheMiss::System),
        "messages_changed" => Some(CacheMiss::Messages),
        _ => None,
    }
}
