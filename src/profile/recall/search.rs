//! The passages of a session that match, and how they rank.

use foldhash::HashSet;

use super::RecallRequest;
use super::query::{MatchedPassage, Query};
use super::texts::{around, excerpt, for_each_text};
use crate::model::Tokens;
use crate::model::text::Name;
use crate::read::event::{Body, CompactionCause, Event, Observer, Reach, ToolCall, Wants};
use crate::report::recall::{Excerpt, Speaker};
use crate::tokens::Counter;

/// The weaker half is dropped whenever there are this many, to bound memory.
const MOST_CANDIDATES: usize = 8000;
const BYTES_BEFORE: usize = 140;
/// What an excerpt's heading costs when it is printed.
const HEADING_TOKENS: Tokens = Tokens(30);
/// An excerpt that scores less than this share of the best is noise.
const LEAST_RELEVANCE: f64 = 0.35;

pub(super) struct RankedMatch {
    pub(super) excerpt: Excerpt,
    pub(super) passage: MatchedPassage,
}

/// How many texts there are, and how many hold each term.
#[derive(Default)]
pub(super) struct Rarity {
    texts: usize,
    holders: Vec<usize>,
}

pub(super) struct RecallSearch<'a> {
    query: &'a Query,
    /// The session that is being read.
    pub(super) session: Name,
    /// Those that have left the window, and those still in it.
    pub(super) compacted: Vec<RankedMatch>,
    pub(super) recent: Vec<RankedMatch>,
    pub(super) last_boundary: usize,
    pub(super) last_line: usize,
    pub(super) rarity: Rarity,
}

impl<'a> RecallSearch<'a> {
    pub(super) fn new(query: &'a Query) -> Self {
        let rarity = Rarity { texts: 0, holders: vec![0; query.terms.len()] };
        let (session, compacted, recent) = Default::default();
        Self { query, session, compacted, recent, last_boundary: 0, last_line: 0, rarity }
    }

    fn look(&mut self, event: &Event, source: Speaker, call: Option<&ToolCall>, text: &str) {
        self.rarity.texts += usize::from(!text.is_empty());
        let Some(passage) = self.query.best_passage(text) else { return };
        for (term, holders) in self.rarity.holders.iter_mut().enumerate() {
            *holders += (passage.terms >> term & 1) as usize;
        }
        let excerpt = excerpt(&self.session, event, source, call, around(text, &passage.range, BYTES_BEFORE, source));
        self.recent.push(RankedMatch { excerpt, passage });
        self.rarity.thin_out(&mut self.recent);
    }

    /// A compaction takes what was said from this line on out of the window.
    fn leave(&mut self, from: usize, boundary: &Event) {
        self.last_boundary = boundary.line;
        self.compacted.extend(self.recent.extract_if(.., |candidate| candidate.excerpt.line >= from));
        self.rarity.thin_out(&mut self.compacted);
    }
}

impl Observer for RecallSearch<'_> {
    fn observe(&mut self, event: &Event) {
        self.last_line = event.line;
        // A queued message may yet be taken back, and is found where it is delivered.
        if !matches!(event.body, Body::Queued(_)) {
            for_each_text(event, |source, call, text| self.look(event, source, call, text));
        }
        match &event.body {
            Body::Boundary(boundary) if boundary.cause == CompactionCause::SummarizeFrom => {
                self.leave(boundary.kept.end, event)
            }
            Body::Boundary(_) => self.leave(0, event),
            _ => {}
        }
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Everything, ..Wants::CALLS }
    }
}

impl Rarity {
    pub(super) fn include(&mut self, other: &Self) {
        self.texts += other.texts;
        self.holders.resize(other.holders.len(), 0);
        self.holders.iter_mut().zip(&other.holders).for_each(|(sum, holders)| *sum += holders);
    }

    fn thin_out(&self, candidates: &mut Vec<RankedMatch>) {
        if candidates.len() >= MOST_CANDIDATES {
            self.rank(candidates);
            candidates.truncate(MOST_CANDIDATES / 2);
        }
    }

    /// Best first, without those that are far behind the best.
    pub(super) fn relevant(&self, mut candidates: Vec<RankedMatch>) -> Vec<RankedMatch> {
        self.rank(&mut candidates);
        let least = candidates.first().map_or(0.0, |best| self.score(best) * LEAST_RELEVANCE);
        candidates.retain(|candidate| self.score(candidate) >= least);
        candidates
    }

    /// The later of two equal matches comes first, since it may correct the earlier.
    fn rank(&self, candidates: &mut [RankedMatch]) {
        let moment =
            |candidate: &RankedMatch| (candidate.excerpt.time.as_deref().map(str::to_owned), candidate.excerpt.line);
        // No score is negative, so their bits are in their order.
        candidates
            .sort_by_cached_key(|candidate| std::cmp::Reverse((self.score(candidate).to_bits(), moment(candidate))));
    }

    /// Rare terms count most, and what people said counts more than what tools printed.
    fn score(&self, RankedMatch { excerpt, passage }: &RankedMatch) -> f64 {
        let weight = |(term, &holders): (usize, &usize)| {
            let presence =
                f64::from(passage.terms >> term & 1) * 0.8 + f64::from(passage.whole_words >> term & 1) * 0.2;
            presence * (1.0 + self.texts as f64 / (holders as f64 + 1.0)).ln()
        };
        let voice = match excerpt.source {
            Speaker::User => 1.4,
            Speaker::Assistant => 1.2,
            Speaker::ToolInput => 0.9,
            _ => 1.0,
        };
        self.holders.iter().enumerate().map(weight).sum::<f64>() * voice * if passage.has_phrase { 1.5 } else { 1.0 }
    }
}

/// The first that fit, each text once, with their size.
pub(super) fn fitting(
    ranked: Vec<RankedMatch>,
    request: &RecallRequest,
    mut counter: Counter,
) -> (Vec<Excerpt>, Tokens) {
    let (mut tokens, mut excerpts, mut seen) = (Tokens::ZERO, Vec::new(), HashSet::default());
    for RankedMatch { excerpt, .. } in ranked {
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
    (excerpts, tokens)
}
