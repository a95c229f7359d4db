//! What the project's recent sessions were offered, what they used, and what the user asked of them.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rayon::prelude::*;

use crate::carry::{self, Quote};
use crate::model::{Environment, Notice, Notices, Result, Source};
use crate::prose::wording::Wording;
use crate::read::claude::family::Subagents;
use crate::read::claude::locate;
use crate::timeline::catalogue::{Catalogue, ENOUGH_SESSIONS};
use crate::timeline::messages::Speech;
use crate::timeline::{Depth, Loader};

const JOINS: [&str; 8] = [", and ", ", but ", "; ", " - ", ", et ", ", mais ", "，另外", "，并且"];
const HABITS: &str = "always|never|do not|don t|use|prefer|remember|make sure|avoid|before|after|instead|only|every|\
    in english|in french|in chinese|toujours|jamais|utilise*|evite*|avant|apres|plutot|chaque|en francais|en anglais|\
    始终|总是|永远|不要|记得|用|前先|之前|之后|每次";
const FEWEST_WORDS: usize = 3;

#[derive(Default)]
pub(crate) struct Usage {
    /// Newest first.
    pub(crate) sessions: Vec<Session>,
    /// For those that could not be read.
    pub(crate) notices: Vec<Notice>,
}

pub(crate) struct Session {
    pub(crate) path: PathBuf,
    /// What its subagents used counts too.
    pub(crate) catalogue: Catalogue,
    /// The user's standing instructions, each with the time at which it was typed.
    pub(crate) instructions: Vec<(Quote, Option<Timestamp>)>,
}

impl Usage {
    pub(crate) fn read(env: &Environment, loader: Loader, project: &Path) -> Self {
        let files = locate::project_sessions(env, project);
        let subagents = Subagents::of(&files);
        let read: Vec<_> = files.par_iter().map(|path| session(loader, path, &subagents.files(path))).collect();
        let (mut sessions, mut notices) = (Vec::new(), Vec::new());
        for (path, result) in files.iter().zip(read) {
            match result {
                Ok(session) => sessions.extend(session),
                Err(error) => notices.push(locate::unreadable(path, &error)),
            }
        }
        Self { sessions, notices }
    }

    /// Whether enough sessions were offered it to say that it is not needed, and none used it. Gives their number.
    pub(crate) fn idle_for(&self, source: &Source) -> Option<usize> {
        let offered = self.sessions.iter().filter(|session| session.catalogue.may_have_offered(source)).count();
        let is_used = self.sessions.iter().any(|session| session.catalogue.has_used(source));
        (offered >= ENOUGH_SESSIONS && !is_used).then_some(offered)
    }
}

/// `None` for a session in which nothing was asked.
fn session(loader: Loader, path: &Path, subagents: &[PathBuf]) -> Result<Option<Session>> {
    let load = |path: &Path| loader.load(path, Depth::Requests, &mut Notices::default());
    let timeline = load(path)?;
    let knowledge = carry::knowledge(&[], &timeline);
    let mut catalogue = timeline.catalogue;
    subagents.iter().filter_map(|file| load(file).ok()).for_each(|own| catalogue.include_uses(&own.catalogue));
    let timed = |quote: Quote| {
        let message = timeline.messages.iter().find(|message| message.line == quote.line);
        (quote, message.and_then(|message| message.time))
    };
    let remarks = knowledge.remarks.into_iter().filter(|remark| !remark.is_question).map(|remark| remark.quote);
    let constraints = knowledge
        .constraints
        .into_iter()
        .flat_map(|quote| Some(orders(&quote)).filter(|orders| !orders.is_empty()).unwrap_or(vec![quote]));
    let instructions = constraints.chain(remarks.flat_map(|quote| orders(&quote))).map(timed).collect();
    let has_request =
        timeline.messages.iter().any(|message| matches!(message.speech, Speech::Typed { .. } | Speech::Plan { .. }));
    Ok((has_request || !catalogue.used.is_empty()).then(|| Session { path: path.to_owned(), catalogue, instructions }))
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
