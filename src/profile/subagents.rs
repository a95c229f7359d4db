//! Subagents, and what they kept out of the main window.

use std::path::Path;

use serde::Deserialize;

use super::meter::Meter;
use super::tools::opening_words;
use crate::model::Notices;
use crate::model::text::{FilePath, Words};
use crate::read::locate;
use crate::read::transcript::{self, Body, Observer, Record, ToolCall, User};
use crate::report::profile::Subagent;

#[derive(Debug)]
struct Launch {
    line: usize,
    label: Words,
    tool_id: String,
    agent_id: Option<String>,
    /// Its last context, as the client reported it.
    reported_tokens: Option<u64>,
    returned_tokens: u64,
}

#[derive(Debug, Default)]
pub(super) struct Subagents(Vec<Launch>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outcome {
    agent_id: Option<String>,
    total_tokens: Option<u32>,
}

impl Subagents {
    pub(super) fn observe(&mut self, record: &Record, meter: &mut Meter) {
        match &record.body {
            Body::User(user) => {
                for result in user.results.iter().filter(|result| !result.is_error) {
                    if let Some(call) = result.call.as_deref().filter(|call| call.is_subagent()) {
                        self.launch(call, user, meter.tool_input(call) + meter.text(&result.text));
                    }
                }
                user.texts.iter().for_each(|text| self.notified(text, meter));
            }
            Body::Attachment(attachment) if attachment.kind() == "queued_command" => {
                self.notified(&attachment.joined("prompt"), meter)
            }
            _ => {}
        }
    }

    fn launch(&mut self, call: &ToolCall, user: &User, returned_tokens: u64) {
        let outcome: Outcome = user.details().unwrap_or_default();
        self.0.push(Launch {
            line: call.line,
            label: opening_words(call.text("description").or(call.text("prompt")).unwrap_or(&call.name)),
            tool_id: call.id.clone(),
            agent_id: outcome.agent_id,
            reported_tokens: outcome.total_tokens.map(u64::from),
            returned_tokens,
        });
    }

    /// A background agent reports in a later message.
    fn notified(&mut self, text: &str, meter: &mut Meter) {
        if !text.starts_with("<task-notification>") {
            return;
        }
        let element = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once('<')?.0.trim());
        let (task, tool) = (element("task-id"), element("tool-use-id"));
        let is_it = |launch: &&mut Launch| {
            (task.is_some() && launch.agent_id.as_deref() == task) || Some(launch.tool_id.as_str()) == tool
        };
        if let Some(launch) = self.0.iter_mut().rfind(is_it) {
            let reported =
                element("subagent_tokens").or(element("total_tokens")).and_then(|tokens| tokens.parse::<u32>().ok());
            launch.reported_tokens = reported.map(u64::from).or(launch.reported_tokens);
            launch.returned_tokens += meter.text(text);
        }
    }

    pub(super) fn report(&self, session: &Path, notices: &mut Notices) -> Vec<Subagent> {
        let describe = |launch: &Launch| {
            let file = launch.agent_id.as_deref().and_then(|id| locate::subagent(session, id));
            let growth = file.as_deref().and_then(|file| Growth::of(file, notices));
            let gathered = growth.map(|growth| growth.added).or(launch.reported_tokens);
            Subagent {
                line: launch.line,
                label: launch.label.clone(),
                path: file.as_deref().map(FilePath::of),
                peak_tokens: growth.map(|growth| growth.peak).or(launch.reported_tokens),
                returned_tokens: launch.returned_tokens,
                kept_out_tokens: gathered.map(|tokens| tokens.saturating_sub(launch.returned_tokens)),
            }
        };
        self.0.iter().map(describe).collect()
    }
}

/// How a subagent's own window grew after its first call.
#[derive(Clone, Copy, Default)]
struct Growth {
    last: u64,
    peak: u64,
    added: u64,
}

impl Growth {
    fn of(file: &Path, notices: &mut Notices) -> Option<Self> {
        let mut growth = Self::default();
        if let Err(error) = transcript::read(file, None, &mut growth, notices) {
            notices.push(locate::unreadable(file, &error));
        }
        Some(growth).filter(|growth| growth.peak > 0)
    }
}

impl Observer for Growth {
    fn observe(&mut self, record: &Record) {
        if let Body::Reply(reply) = &record.body {
            let context = reply.usage.context();
            self.added += if self.last == 0 { 0 } else { context.saturating_sub(self.last) };
            (self.last, self.peak) = (context, self.peak.max(context));
        }
    }

    fn wants(&mut self, line: &[u8]) -> bool {
        memchr::memmem::find(line, b"\"usage\"").is_some()
    }
}
