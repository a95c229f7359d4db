//! `recall --all`: the same search over many sessions, of which only those that can match are parsed.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::query::Query;
use super::search::{self, RankedMatch, Rarity, RecallSearch};
use super::{RecallRequest, report};
use crate::agents::locate;
use crate::agents::sieve::Sieve;
use crate::agents::transcript;
use crate::model::text::{FilePath, Name, shell_word};
use crate::model::time::Interval;
use crate::model::{Environment, Notices, Result};
use crate::report::recall::{Excerpt, Recall, Speaker, Whereabouts};
use crate::timeline::Timeline;
use crate::tokens::Counter;

/// No more of one session could be shown.
const MOST_OF_A_SESSION: usize = 200;

pub(crate) struct SearchedSessions<'a> {
    pub(crate) files: &'a [PathBuf],
    pub(crate) period: Interval,
    pub(crate) env: &'a Environment,
    pub(crate) load: &'a (dyn Fn(&Path) -> Result<Timeline> + Sync),
}

pub(crate) fn recall(
    sessions: &SearchedSessions,
    request: &RecallRequest,
    counter: Counter,
    notices: &mut Notices,
) -> Result<Recall> {
    let query = Query::parse(request.query)?;
    let holders = fullest_holders(sessions.files, &query, notices)?;
    let searched: Vec<_> = holders.par_iter().map(|path| search(path, &query, sessions.period, request)).collect();
    let (mut rarity, mut found, mut matches) = (Rarity::default(), Vec::new(), 0);
    for (path, outcome) in holders.iter().zip(searched) {
        match outcome {
            Ok((own_rarity, own, count)) => {
                rarity.include(&own_rarity);
                found.extend(own);
                matches += count;
            }
            Err(error) => notices.push(locate::unreadable(path, &error)),
        }
    }
    let (mut excerpts, tokens) = search::fitting(spoken_first(rarity.relevant(found)), request, counter);
    for excerpt in &mut excerpts {
        let path = holders.iter().find(|path| Name::new(locate::id_of(path)) == excerpt.session);
        excerpt.whereabouts = path.and_then(|path| whereabouts(path, sessions));
    }
    Ok(Recall { searched_sessions: sessions.files.len(), matches, ..report(None, request, (excerpts, tokens)) })
}

/// Finds the files that may hold all the terms, or else as many as any of them does.
fn fullest_holders<'a>(files: &'a [PathBuf], query: &Query, notices: &mut Notices) -> Result<Vec<&'a Path>> {
    let sieve = Sieve::new(query.stems())?;
    let outcomes: Vec<_> = files.par_iter().map(|path| sieve.words_in(path)).collect();
    let mut counts = Vec::new();
    for (path, outcome) in files.iter().zip(outcomes) {
        counts.push(outcome.map_err(|error| notices.push(locate::unreadable(path, &error.into()))).unwrap_or(0));
    }
    let most = counts.iter().copied().max().filter(|most| *most > 0);
    Ok(files.iter().zip(counts).filter(|(_, count)| Some(*count) == most).map(|(path, _)| path.as_path()).collect())
}

/// Also gives the best of the session's matches, and how many it has.
fn search(
    path: &Path,
    query: &Query,
    period: Interval,
    request: &RecallRequest,
) -> Result<(Rarity, Vec<RankedMatch>, usize)> {
    let mut search = RecallSearch::new(query);
    search.session = Name::new(locate::id_of(path));
    transcript::read(path, None, &mut search, &mut Notices::default())?;
    let time = |excerpt: &Excerpt| excerpt.time.as_deref().and_then(|time| time.parse().ok());
    let all = search.compacted.into_iter().chain(search.recent).filter(|found| period.holds(time(&found.excerpt)));
    let mut found = spoken_first(search.rarity.relevant(all.collect()));
    let count = found.len();
    found.truncate(MOST_OF_A_SESSION.max(request.most_excerpts));
    Ok((search.rarity, found, count))
}

/// Among those with as many terms, what the user and the model said comes before all that tools took and gave.
fn spoken_first(mut ranked: Vec<RankedMatch>) -> Vec<RankedMatch> {
    let is_spoken = |excerpt: &Excerpt| matches!(excerpt.source, Speaker::User | Speaker::Assistant);
    ranked.sort_by_key(|found| Reverse((found.passage.terms.count_ones(), is_spoken(&found.excerpt))));
    ranked
}

fn whereabouts(path: &Path, sessions: &SearchedSessions) -> Option<Whereabouts> {
    let timeline: Timeline = (sessions.load)(path).ok()?;
    let project = crate::profile::sessions::project(&timeline);
    let enter = project.as_ref().map(|folder| message!("cd {} && ", FilePath::new(shell_word(folder))));
    let resume = timeline.agent.resume_command(sessions.env, path).map(|resume| message!("{}{}", enter, resume));
    Some(Whereabouts { title: timeline.title, project, path: FilePath::of(path), resume })
}
