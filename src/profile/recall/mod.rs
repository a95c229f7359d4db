//! Searching what a session said before it was compacted away.

mod line;
mod query;

use std::ops::Range;
use std::path::Path;

use foldhash::HashSet;

use crate::model::text::{FilePath, Name, Words, one_line};
use crate::model::{Explain, Figure, Notice, Notices, Result, Tokens, shell};
use crate::read::claude::{self, lineage, locate};
use crate::read::event::{Block, Body, Cause, Event, Observer, Reach, ToolCall, Voice, Wants};
use crate::report::recall::{Excerpt, Recall, Speaker};
use crate::timeline::labels;
use crate::tokens::Counter;
use query::{Passage, Query};

const BYTES_BEFORE: usize = 140;
const BYTES_AFTER: usize = 240;
/// The weaker half is dropped whenever there are this many, to bound memory.
const MOST_CANDIDATES: usize = 8000;
/// What an excerpt's heading costs when it is printed.
const HEADING_TOKENS: Tokens = Tokens(30);
/// An excerpt that scores less than this share of the best is noise.
const LEAST_RELEVANCE: f64 = 0.35;

pub(crate) struct Request<'a> {
    pub(crate) query: &'a str,
    pub(crate) most_excerpts: usize,
    pub(crate) most_tokens: Tokens,
    /// Also search what is still in the window.
    pub(crate) is_whole: bool,
}

struct Candidate {
    excerpt: Excerpt,
    passage: Passage,
}

struct Search {
    query: Query,
    is_whole: bool,
    /// Those that have left the window, and those still in it.
    compacted: Vec<Candidate>,
    recent: Vec<Candidate>,
    last_boundary: usize,
    last_line: usize,
    /// How many texts there are, and how many hold each term.
    texts: usize,
    holders: Vec<usize>,
    /// The earlier session that is being read, if not the one that was asked for.
    session: Option<Name>,
}

pub(crate) fn recall(path: &Path, request: &Request, mut counter: Counter, notices: &mut Notices) -> Result<Recall> {
    if let Some(address) = line::Address::parse(request.query) {
        return line::recall(path, &address, request, counter, notices);
    }
    let query = Query::parse(request.query).context("the query has no word to search for")?;
    let holders = vec![0; query.terms.len()];
    let mut search = Search {
        query,
        is_whole: request.is_whole,
        compacted: Vec::new(),
        recent: Vec::new(),
        last_boundary: 0,
        last_line: 0,
        texts: 0,
        holders,
        session: None,
    };
    for forebear in lineage::forebears(path) {
        search.session = Some(Name::new(locate::short_id(&locate::id_of(&forebear.path))));
        claude::read(&forebear.path, Some(forebear.last_line), &mut search, &mut Notices::default())?;
        search.compacted.append(&mut search.recent);
    }
    let has_forebears = search.session.take().is_some();
    search.last_boundary = usize::from(has_forebears);
    claude::read(path, None, &mut search, notices)?;
    if search.is_whole {
        search.compacted.append(&mut search.recent);
    } else if !search.recent.is_empty() {
        let message = "there are matches in what is still in the window; --whole searches that too";
        notices.extend(search.compacted.is_empty().then(|| Notice::new("still-in-window", message)));
    }
    let mut found = std::mem::take(&mut search.compacted);
    search.rank(&mut found);
    let least = found.first().map_or(0.0, |best| search.score(best) * LEAST_RELEVANCE);
    found.retain(|candidate| search.score(candidate) >= least);
    let (matches, mut tokens, mut excerpts, mut seen) = (found.len(), Tokens::ZERO, Vec::new(), HashSet::default());
    for Candidate { excerpt, .. } in found {
        let size =
            counter.count(&excerpt.text) + counter.count(excerpt.label.as_deref().unwrap_or("")) + HEADING_TOKENS;
        if tokens + size <= request.most_tokens && seen.insert(excerpt.text.clone()) {
            tokens += size;
            excerpts.push(excerpt);
        }
        if excerpts.len() >= request.most_excerpts {
            break;
        }
    }
    let searched_lines = if search.is_whole { search.last_line } else { search.last_boundary };
    Ok(Recall {
        session: Name::new(locate::id_of(path)),
        path: FilePath::of(path),
        query: Words::new(request.query),
        searched_lines,
        matches,
        tokens,
        excerpts,
    })
}

impl Search {
    fn look(&mut self, event: &Event, source: Speaker, call: Option<&ToolCall>, text: &str) {
        self.texts += usize::from(!text.is_empty());
        let Some(passage) = self.query.best_passage(text) else { return };
        for (term, holders) in self.holders.iter_mut().enumerate() {
            *holders += (passage.terms >> term & 1) as usize;
        }
        let excerpt =
            Excerpt { session: self.session.clone(), ..excerpt(event, source, call, around(text, &passage.range)) };
        self.recent.push(Candidate { excerpt, passage });
        if self.recent.len() >= MOST_CANDIDATES {
            let crowd = std::mem::take(&mut self.recent);
            self.recent = self.stronger_half(crowd);
        }
    }

    /// A compaction takes what was said from this line on out of the window.
    fn leave(&mut self, from: usize, boundary: &Event) {
        self.last_boundary = boundary.line;
        self.compacted.extend(self.recent.extract_if(.., |candidate| candidate.excerpt.line >= from));
        if self.compacted.len() >= MOST_CANDIDATES {
            let crowd = std::mem::take(&mut self.compacted);
            self.compacted = self.stronger_half(crowd);
        }
    }

    fn stronger_half(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        self.rank(&mut candidates);
        candidates.truncate(MOST_CANDIDATES / 2);
        candidates
    }

    /// Best first; of equals the later, which may correct the earlier.
    fn rank(&self, candidates: &mut [Candidate]) {
        let place = |candidate: &Candidate| (candidate.excerpt.session.is_none(), candidate.excerpt.line);
        candidates.sort_by(|a, b| self.score(b).total_cmp(&self.score(a)).then(place(b).cmp(&place(a))));
    }

    /// Rare terms count most, and what people said counts more than what tools printed.
    fn score(&self, Candidate { excerpt, passage }: &Candidate) -> f64 {
        let weight = |(term, &holders): (usize, &usize)| {
            let presence =
                f64::from(passage.terms >> term & 1) * 0.8 + f64::from(passage.whole_words >> term & 1) * 0.2;
            presence * (1.0 + self.texts as f64 / (holders as f64 + 1.0)).ln()
        };
        let voice = match excerpt.source {
            Speaker::User => 1.4,
            Speaker::Assistant => 1.2,
            Speaker::ToolResult | Speaker::Summary => 1.0,
            Speaker::ToolInput => 0.9,
        };
        self.holders.iter().enumerate().map(weight).sum::<f64>() * voice * if passage.has_phrase { 1.5 } else { 1.0 }
    }
}

impl Observer for Search {
    fn observe(&mut self, event: &Event) {
        self.last_line = event.line;
        // A queued message may yet be taken back, and is found where it is delivered.
        if !matches!(event.body, Body::Queued(_)) {
            for_each_text(event, |source, call, text| self.look(event, source, call, text));
        }
        match &event.body {
            Body::Boundary(boundary) if boundary.cause == Cause::SummarizeFrom => self.leave(boundary.kept.end, event),
            Body::Boundary(_) => self.leave(0, event),
            _ => {}
        }
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Everything, ..Wants::CALLS }
    }
}

fn excerpt(event: &Event, source: Speaker, call: Option<&ToolCall>, text: Words) -> Excerpt {
    let label = call.map(|call| labels::describe(call, event.cwd).label);
    Excerpt { session: None, line: event.line, time: event.time.map(Figure::of), source, label, text }
}

/// Each text that an event holds, with who wrote it and for which tool call.
fn for_each_text(event: &Event, mut take: impl FnMut(Speaker, Option<&ToolCall>, &str)) {
    match (&event.body, event.voice()) {
        (_, Some(Voice::Typed { words, pastes })) => {
            [words].into_iter().chain(pastes).for_each(|text| take(Speaker::User, None, text));
        }
        (_, Some(Voice::Command { arguments, .. })) => take(Speaker::User, None, arguments),
        (Body::Message(input), _) if input.is_supplement => {}
        (_, Some(voice)) => {
            let source = if matches!(voice, Voice::Summary) { Speaker::Summary } else { Speaker::ToolResult };
            event.texts().into_iter().for_each(|text| take(source, None, text));
        }
        (Body::Queued(text), _) => take(Speaker::User, None, text),
        (Body::Result(result), _) if !result.call.as_deref().is_some_and(is_recall) => {
            take(Speaker::ToolResult, result.call.as_deref(), &result.text);
        }
        (Body::Reply(reply), _) => {
            for block in &reply.blocks {
                match block {
                    Block::Text(text) | Block::Thinking(text) => take(Speaker::Assistant, None, text),
                    Block::ToolUse(call) if is_recall(call) => {}
                    Block::ToolUse(call) => take(Speaker::ToolInput, Some(call), &call.parameters.texts().join("\n")),
                }
            }
        }
        _ => {}
    }
}

/// An earlier search would find itself.
fn is_recall(call: &ToolCall) -> bool {
    call.command().is_some_and(|command| shell::runs(command, "ctxplan", "recall"))
}

/// The passage with its surroundings on one line, from the start of a line or sentence where one is near.
fn around(text: &str, passage: &Range<usize>) -> Words {
    let near = text.floor_char_boundary(passage.start.saturating_sub(BYTES_BEFORE));
    let far = text.ceil_char_boundary(passage.end + BYTES_AFTER);
    let lead = &text[near..passage.start];
    let opening = ["\n", ". ", "。"].iter().filter_map(|end| Some(lead.find(end)? + end.len())).min();
    let (cut_before, first) = match opening {
        _ if near == 0 => ("", 0),
        Some(offset) => ("", near + offset),
        None => ("…", near + lead.find(' ').map_or(0, |space| space + 1)),
    };
    let is_cut = far < text.len();
    let last = text[..far].rfind([' ', '\n']).filter(|&space| is_cut && space > passage.end).unwrap_or(far);
    let shown = one_line(&Words::part_of(text, first..last));
    Words::new(format!("{cut_before}{shown}{}", if is_cut { "…" } else { "" }))
}
