//! What the project's recent sessions were offered, what they used, and what the user asked of them.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rayon::prelude::*;

use crate::agents::family::SubagentFiles;
use crate::agents::glimpse::may_be_conversation;
use crate::agents::locate::{self, PROJECT_SESSIONS};
use crate::carry::{self, Quote};
use crate::model::{Environment, Notice, Result, StartupSource, Version};
use crate::prose::wording::Wording;
use crate::read::project_facts::modified;
use crate::timeline::catalogue::{Catalogue, ENOUGH_SESSIONS};
use crate::timeline::{Loader, Talk};

const JOINS: [&str; 8] = [", and ", ", but ", "; ", " - ", ", et ", ", mais ", "，另外", "，并且"];
const HABITS: &str = "always|never|do not|don t|use|prefer|remember|make sure|avoid|before|after|instead|only|every|\
    in english|in french|in chinese|toujours|jamais|utilise*|evite*|avant|apres|plutot|chaque|en francais|en anglais|\
    始终|总是|永远|不要|记得|用|前先|之前|之后|每次";
const FEWEST_WORDS: usize = 3;

#[derive(Default)]
pub(crate) struct ProjectUsage {
    /// Those that a person typed in, newest first.
    pub(crate) sessions: Vec<TypedSession>,
    /// What they used, with their subagents and the project's other sessions of that time.
    pub(crate) used: Catalogue,
    /// For those that could not be read.
    pub(crate) notices: Vec<Notice>,
}

pub(crate) struct TypedSession {
    pub(crate) path: PathBuf,
    pub(crate) version: Option<Version>,
    pub(crate) catalogue: Catalogue,
    /// The user's standing instructions, each with the time at which it was typed.
    pub(crate) instructions: Vec<(Quote, Option<Timestamp>)>,
}

impl ProjectUsage {
    pub(crate) fn read(env: &Environment, loader: Loader, project: &Path) -> Self {
        let files = loader.facts.agent.project_sessions(env, project, &may_be_conversation);
        let read: Vec<_> = files.par_iter().map(|path| session(loader, path)).collect();
        let mut usage = Self::default();
        for (path, result) in files.iter().zip(read) {
            match result {
                Ok(session) => usage.sessions.push(session),
                Err(error) => usage.notices.push(locate::unreadable(path, &error)),
            }
        }
        usage.sessions.iter().for_each(|session| usage.used.include_uses(&session.catalogue));
        usage.sessions.retain(|session| session.catalogue.is_typed);
        if usage.sessions.len() >= ENOUGH_SESSIONS {
            usage.include_others(loader, &files, crate::agents::claude::locate::sessions_within(env, project));
        }
        usage
    }

    /// The number of typed sessions that were offered it.
    pub(crate) fn offers_of(&self, source: &StartupSource) -> usize {
        self.sessions.iter().filter(|session| session.catalogue.may_have_offered(source)).count()
    }

    /// A headless run, a teammate or a subagent is no sign that something can go, but whatever it used has to stay.
    fn include_others(&mut self, loader: Loader, read: &[PathBuf], mut others: Vec<PathBuf>) {
        let since = read.get(PROJECT_SESSIONS - 1).and_then(|oldest| modified(oldest));
        others.retain(|path| !read.contains(path) && modified(path) >= since);
        let sessions = [read, &others].concat();
        let subagents = SubagentFiles::of(&sessions);
        let agents: Vec<PathBuf> = sessions.iter().flat_map(|session| subagents.files(session)).cloned().collect();
        self.used.agents.extend(agents.iter().filter_map(|file| loader.facts.agent.subagent_details(file).agent_type));
        let dialogues = others.par_iter().chain(&agents).filter_map(|path| loader.dialogue(path).ok());
        let catalogues: Vec<Catalogue> = dialogues.map(|dialogue| dialogue.catalogue).collect();
        catalogues.iter().for_each(|catalogue| self.used.include_uses(catalogue));
    }
}

fn session(loader: Loader, path: &Path) -> Result<TypedSession> {
    let dialogue = loader.dialogue(path)?;
    let talk = Talk { messages: dialogue.messages, ..Talk::default() };
    let knowledge = carry::knowledge(&[], &talk);
    let timed = |quote: Quote| {
        let message = talk.messages.iter().find(|message| message.line == quote.line);
        (quote, message.and_then(|message| message.time))
    };
    let remarks = knowledge.remarks.into_iter().filter(|remark| !remark.is_question).map(|remark| remark.quote);
    let constraints = knowledge
        .constraints
        .into_iter()
        .flat_map(|quote| Some(orders(&quote)).filter(|orders| !orders.is_empty()).unwrap_or(vec![quote]));
    let instructions = constraints.chain(remarks.flat_map(|quote| orders(&quote))).map(timed).collect();
    Ok(TypedSession { path: path.to_owned(), version: dialogue.version, catalogue: dialogue.catalogue, instructions })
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
