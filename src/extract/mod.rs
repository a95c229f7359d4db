//! What a session knows: constraints, changed files, tests and tasks.
//!
//! Only what the user typed counts as their words. Every part keeps a bounded state.

mod answers;
mod commands;
mod cues;
mod files;
mod knowledge;
mod language;
mod machine;
mod prose;
mod replies;
mod said;
mod saying;
mod sentences;
mod tasks;
mod usage;
mod verdict;
mod words;
mod work;

use crate::model::text::is_among;
use crate::read::transcript::{Attachment, Block, Body, Observer, Record, Reply, SlashCommand, ToolResult, User};
pub(crate) use knowledge::{ChangedFile, Knowledge, Quote, Remark, TaskState, Verdict};
use replies::Replies;
use said::Said;
use tasks::Tasks;
use work::Work;

/// Around a checkpoint or an opener, so that pasting one does not make it the user's words.
pub(crate) const OPENING_MARK: &str = "[ctxplan]";
pub(crate) const CLOSING_MARK: &str = "[/ctxplan]";
/// Around the model's answer to a checkpoint request.
pub(crate) const NOTES_START: &str = "<checkpoint>";
pub(crate) const NOTES_END: &str = "</checkpoint>";

/// Commands whose arguments are for the client or for ctxplan, not for the work.
const CLIENT_COMMANDS: &str =
    "compact autocompact clear model effort rename resume export add-dir plugin mcp config btw ctxplan";

#[derive(Debug, Default)]
pub(crate) struct Extractor {
    said: Said,
    replies: Replies,
    work: Work,
    tasks: Tasks,
    is_mid_turn: bool,
}

impl Observer for Extractor {
    fn observe(&mut self, record: &Record) {
        Self::observe(self, record);
    }
}

impl Extractor {
    pub(crate) fn observe(&mut self, record: &Record) {
        let line = record.line;
        // Going back does not always restore the files, so what was done to them is kept.
        if let Some(target) = record.rewinds_to {
            self.said.rewind(target);
            self.replies.rewind(target);
            self.tasks.rewind(target);
        }
        if self.work.files.project.is_empty() && !record.cwd.is_empty() {
            self.work.files.project = crate::model::paths::resolve(&record.cwd, "");
        }
        if !record.git_branch.is_empty() && record.git_branch != self.work.branch {
            self.work.branch = record.git_branch.to_string();
        }
        match &record.body {
            Body::User(user) => self.user(user, line),
            Body::Reply(reply) | Body::LateReply(reply) => self.reply(reply, line),
            Body::Attachment(attachment) => self.attachment(attachment, line),
            Body::Queued(text) => self.said.hear(queued_words(text), line, &self.replies, true),
            Body::PullRequest { url } => self.work.link(url),
            Body::Boundary(_) => self.work.files.compacted(line),
            _ => {}
        }
    }

    /// What is known after the records so far, without the session's pins.
    pub(crate) fn knowledge(&self) -> Knowledge {
        let mut knowledge = Knowledge { is_mid_turn: self.is_mid_turn, ..Knowledge::default() };
        self.said.tell(&mut knowledge);
        self.replies.tell(&mut knowledge);
        self.work.tell(&mut knowledge);
        self.tasks.tell(&mut knowledge);
        knowledge
    }

    fn user(&mut self, user: &User, line: usize) {
        user.results.iter().for_each(|result| self.result(user, result, line));
        match (user.command(), user.typed()) {
            (Some(command), _) if !user.is_meta => {
                self.message(arguments(&command), line);
                self.said.name_command(command.name, line);
            }
            (None, Some(text)) => self.message(queued_words(&text), line),
            _ => self.is_mid_turn &= !user.texts.iter().any(|text| text.starts_with("[Request interrupted")),
        }
    }

    fn message(&mut self, text: &str, line: usize) {
        if !text.is_empty() {
            self.said.hear(text, line, &self.replies, false);
            self.replies.move_on();
            self.tasks.count_message(line);
            self.is_mid_turn = true;
        }
    }

    fn result(&mut self, user: &User, result: &ToolResult, line: usize) {
        self.work.awaited.retain(|edit| result.call.as_ref().is_none_or(|call| call.id != edit.id));
        if answers::is_refused(result) {
            return self.message(answers::reason_for_refusal(result).unwrap_or_default(), line);
        }
        let Some(call) = &result.call else { return };
        self.work.take(call, result, line);
        if result.is_error {
            return;
        }
        self.tasks.take(call, &result.text, line);
        if call.name == "AskUserQuestion" {
            for (question, answer) in answers::to_questions(user, call, &result.text) {
                self.said.hear_answer(&question, &answer, line);
            }
        }
    }

    fn reply(&mut self, reply: &Reply, line: usize) {
        if reply.is_first {
            self.is_mid_turn = false;
            self.work.awaited.clear();
        }
        for block in &reply.blocks {
            match block {
                Block::Text(text) => self.replies.hear(text, line),
                Block::ToolUse(call) => {
                    self.work.expect(call);
                    self.replies.move_on();
                    self.is_mid_turn = true;
                }
                Block::Thinking(_) => {}
            }
        }
    }

    fn attachment(&mut self, attachment: &Attachment, line: usize) {
        let payload = &attachment.payload;
        match attachment.kind() {
            "queued_command" => {
                let is_typed = matches!(attachment.text("commandMode"), "" | "prompt") && payload["isMeta"] != true;
                if is_typed && payload["origin"]["kind"].as_str().is_none_or(|kind| kind == "human") {
                    self.message(queued_words(&attachment.joined("prompt")), line);
                }
            }
            "plan_mode_exit" | "plan_file_reference" if payload["planExists"] != false => {
                self.work.plan_file =
                    payload["planFilePath"].as_str().map(str::to_owned).or(self.work.plan_file.take());
            }
            _ => {}
        }
    }
}

fn arguments<'a>(command: &SlashCommand<'a>) -> &'a str {
    let name = command.name.rsplit(':').next().unwrap_or_default();
    if is_among(name, CLIENT_COMMANDS) { "" } else { command.arguments }
}

/// The user's words in raw input, where a slash command is not yet wrapped.
fn queued_words(text: &str) -> &str {
    let text = User::own_words(text);
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    match first.strip_prefix('/').filter(|name| !name.contains(['/', '.'])) {
        Some(name) if arguments(&SlashCommand { name, arguments: rest }).is_empty() => "",
        _ => text,
    }
}

fn keep_latest<T>(list: &mut Vec<T>, item: T, most: usize) {
    if list.len() >= most {
        list.remove(0);
    }
    list.push(item);
}
