//! What the project's recent sessions were offered, what they used, and what the user asked of them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memchr::memmem;
use rayon::prelude::*;

use super::wording::Wording;
use crate::extract::{Extractor, Quote};
use crate::model::{Environment, Notices, Result, paths};
use crate::read::locate;
use crate::read::transcript::{self, Attachment, Body, Observer, Record, ToolCall};
use crate::read::workspace::tree::{Disk, Tree};

const RECENT_SESSIONS: usize = 20;
/// A line with none of these, other than the user's own, says nothing here.
const TELLING: [&str; 6] = ["\"Skill\"", "\"SlashCommand\"", "SKILL.md", "skill_listing", "mcp_", "McpResource"];
const JOINS: [&str; 8] = [", and ", ", but ", "; ", " - ", ", et ", ", mais ", "，另外", "，并且"];
const HABITS: &str = "always|never|do not|don t|use|prefer|remember|make sure|avoid|before|after|instead|only|every|\
    in english|in french|in chinese|toujours|jamais|utilise*|evite*|avant|apres|plutot|chaque|en francais|en anglais|\
    始终|总是|永远|不要|记得|用|前先|之前|之后|每次";
const FEWEST_WORDS: usize = 3;

#[derive(Default)]
pub(super) struct Usage {
    /// Newest first.
    pub(super) sessions: Vec<Session>,
}

#[derive(Default)]
pub(super) struct Session {
    pub(super) path: PathBuf,
    /// The skills and commands that were invoked or read, and the MCP tools that were called.
    pub(super) used: BTreeSet<String>,
    /// The names in the skill listing, where the transcript records it.
    pub(super) listed_skills: Option<BTreeSet<String>>,
    /// The names of the deferred tools, where the transcript records them.
    pub(super) listed_tools: Option<BTreeSet<String>>,
    /// The user's standing instructions, each with the time at which it was typed.
    pub(super) instructions: Vec<(Quote, Option<Timestamp>)>,
}

impl Usage {
    pub(super) fn read(env: &Environment, project: &Path, notices: &mut Notices) -> Self {
        let mut files = locate::project_sessions(env, project);
        files.truncate(RECENT_SESSIONS);
        let read: Vec<_> = files.par_iter().map(|path| session(path)).collect();
        let mut sessions = Vec::new();
        for (path, result) in files.iter().zip(read) {
            match result {
                Ok(session) => sessions.extend(session),
                Err(error) => notices.push(locate::unreadable(path, &error)),
            }
        }
        Self { sessions }
    }
}

/// `None` for a session in which nothing was asked.
fn session(path: &Path) -> Result<Option<Session>> {
    let mut reader = Reader::default();
    transcript::read(path, None, &mut reader, &mut Notices::default())?;
    let Reader { mut session, extractor, times } = reader;
    for file in Disk.children(&path.with_extension("").join("subagents")) {
        let mut subagent = Reader::default();
        if transcript::read(&file, None, &mut subagent, &mut Notices::default()).is_ok() {
            session.used.append(&mut subagent.session.used);
        }
    }
    let timed = |quote: Quote| {
        let time = times.get(&quote.line).copied().flatten();
        (quote, time)
    };
    let knowledge = extractor.knowledge();
    let remarks = knowledge.remarks.into_iter().filter(|remark| !remark.is_question).map(|remark| remark.quote);
    let constraints = knowledge
        .constraints
        .into_iter()
        .flat_map(|quote| Some(orders(&quote)).filter(|orders| !orders.is_empty()).unwrap_or(vec![quote]));
    session.instructions = constraints.chain(remarks.flat_map(|quote| orders(&quote))).map(timed).collect();
    Ok((!times.is_empty() || !session.used.is_empty()).then(|| Session { path: path.to_owned(), ..session }))
}

/// The clauses of a sentence that sound like a habit, without the day's task around them.
fn orders(quote: &Quote) -> Vec<Quote> {
    let text = JOINS.iter().fold(quote.text.clone(), |text, join| text.replace(join, "\n"));
    let is_habit = |clause: &&str| {
        let wording = Wording::of(clause);
        wording.has(HABITS) && wording.words().count() >= FEWEST_WORDS
    };
    text.lines().filter(is_habit).map(|clause| Quote { text: clause.trim().to_owned(), ..quote.clone() }).collect()
}

#[derive(Default)]
struct Reader {
    session: Session,
    extractor: Extractor,
    /// Of the user's messages, by line.
    times: HashMap<usize, Option<Timestamp>>,
}

impl Observer for Reader {
    fn wants(&mut self, line: &[u8]) -> bool {
        let has = |needle: &str| memmem::find(line, needle.as_bytes()).is_some();
        !has("\"tool_result\"") && (has("\"user\"") || TELLING.iter().any(|needle| has(needle)))
    }

    fn observe(&mut self, record: &Record) {
        match &record.body {
            Body::User(user) => {
                self.extractor.observe(record);
                self.session.used.extend(user.command().map(|command| command.name.to_owned()));
                if user.typed().is_some() {
                    self.times.insert(record.line, record.time);
                }
            }
            Body::Reply(reply) => self.session.used.extend(reply.tool_calls().filter_map(|call| used_by(call))),
            Body::Attachment(attachment) => self.take_listing(attachment),
            _ => {}
        }
    }
}

impl Reader {
    fn take_listing(&mut self, attachment: &Attachment) {
        match attachment.kind() {
            "skill_listing" => {
                let lines = attachment.text("content").lines().filter_map(|line| line.strip_prefix("- "));
                let names =
                    lines.filter_map(|line| line.split(' ').next()).map(|name| name.trim_end_matches(':').to_owned());
                self.session.listed_skills.get_or_insert_default().extend(names);
            }
            "deferred_tools_delta" => {
                let names = attachment.list("addedNames").iter().filter_map(|name| name.as_str().map(str::to_owned));
                self.session.listed_tools.get_or_insert_default().extend(names);
            }
            _ => {}
        }
    }
}

fn used_by(call: &ToolCall) -> Option<String> {
    match call.name.as_str() {
        "Skill" | "SlashCommand" => {
            let invocation = call.text("skill").or_else(|| call.text("command"))?;
            Some(invocation.split(' ').next()?.trim_start_matches('/').to_owned())
        }
        name if name.starts_with("mcp__") => Some(name.to_owned()),
        name if name.contains("McpResource") => call.text("server").map(crate::read::workspace::services::tool_prefix),
        _ => {
            let file = call.file().filter(|file| call.is_read() && paths::file_name(file) == "SKILL.md")?;
            Some(paths::file_name(paths::parent(&file)).to_owned())
        }
    }
}
