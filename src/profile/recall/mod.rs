//! Searching what a session said before it was compacted away.

pub(crate) mod course;
pub(crate) mod everywhere;
mod line;
mod query;
mod search;
mod texts;

use std::path::Path;

use crate::agents::locate;
use crate::agents::transcript;
use crate::model::Agent;
use crate::model::text::{FilePath, Name, Words};
use crate::model::{Notice, Notices, Result, Tokens};
use crate::report::recall::{Excerpt, Recall};
use crate::tokens::Counter;
use query::Query;
use search::RecallSearch;

pub(crate) struct RecallRequest<'a> {
    pub(crate) query: &'a str,
    pub(crate) most_excerpts: usize,
    pub(crate) most_tokens: Tokens,
    /// Also search what is still in the window.
    pub(crate) is_whole: bool,
}

pub(crate) fn recall(path: &Path, request: &RecallRequest, counter: Counter, notices: &mut Notices) -> Result<Recall> {
    if let Some(address) = line::Address::parse(request.query) {
        return line::recall(path, &address, request, counter, notices);
    }
    let query = Query::parse(request.query)?;
    let mut search = RecallSearch::new(&query);
    for forebear in Agent::of(path).forebears(path) {
        search.session = earlier_id(&forebear.path);
        transcript::read(&forebear.path, Some(forebear.last_line), &mut search, &mut Notices::default())?;
        search.compacted.append(&mut search.recent);
    }
    search.last_boundary = usize::from(!search.session.is_empty());
    search.session = Name::new(locate::id_of(path));
    transcript::read(path, None, &mut search, notices)?;
    if request.is_whole {
        search.compacted.append(&mut search.recent);
    } else if !search.recent.is_empty() {
        let message = "there are matches in what is still in the window; --whole searches that too";
        notices.extend(search.compacted.is_empty().then(|| Notice::new("still-in-window", message)));
    }
    let found = search.rarity.relevant(search.compacted);
    let searched_lines = if request.is_whole { search.last_line } else { search.last_boundary };
    let matches = found.len();
    Ok(Recall { searched_lines, matches, ..report(Some(path), request, search::fitting(found, request, counter)) })
}

fn earlier_id(transcript: &Path) -> Name {
    Name::new(locate::short_id(&locate::id_of(transcript)))
}

fn report(path: Option<&Path>, request: &RecallRequest, (excerpts, tokens): (Vec<Excerpt>, Tokens)) -> Recall {
    Recall {
        session: path.map(|path| Name::new(locate::id_of(path))),
        path: path.map(FilePath::of),
        searched_sessions: 1,
        query: Words::new(request.query),
        searched_lines: 0,
        matches: excerpts.len(),
        tokens,
        excerpts,
        timeline: None,
    }
}
