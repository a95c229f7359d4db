//! One sentence of the user's: how much it sounds like a standing constraint, and what it takes back.

use super::cues::{Reading, Role};
use super::knowledge::Quote;
use super::words::{Topic, Word, is_han, is_negation, words};

/// The score from which a sentence is listed as a constraint.
pub(super) const CONSTRAINT_SCORE: i32 = 4;
const CLAUSE_MARKS: [&str; 7] = ["; ", ", ", " and ", " but ", " et ", "，", "；"];

#[derive(Clone, Debug)]
pub(super) struct Saying {
    pub(super) quote: Quote,
    pub(super) score: i32,
    pub(super) reading: Reading,
    pub(super) topic: Topic,
    pub(super) is_question: bool,
    /// A choice among options, with or without a question.
    pub(super) is_answer: bool,
    /// Typed while the model worked, and not yet delivered.
    pub(super) is_queued: bool,
    pub(super) withdrawn_at: Option<usize>,
    /// The clauses, when several are constraints of their own: one may be withdrawn while the others stand.
    pub(super) rules: Vec<Self>,
    is_negative: bool,
    is_emphatic: bool,
}

impl Saying {
    pub(super) fn new(text: &str, line: usize) -> Self {
        Self::from_words(text, line, &words(text))
    }

    pub(super) fn from_words(text: &str, line: usize, words: &[Word]) -> Self {
        let reading = Reading::of(words);
        let before_aside = text.strip_suffix(')').and_then(|text| text.rsplit_once(" (")).map_or(text, |parts| parts.0);
        let has_mark = before_aside.trim_end_matches([')', '"', '.', '!']).ends_with(['?', '？']);
        let asks = reading.has(Role::Asks) && (has_mark || !text.ends_with(['.', '。', '!']));
        let doubt = match (asks, has_mark, reading.has(Role::Polite)) {
            (_, _, true) => 1,
            (true, true, _) => 6,
            (true, false, _) => 2,
            (false, true, _) => 4,
            (false, false, _) => 0,
        };
        let is_reason = |word: &Word| matches!(&*word.text, "because" | "since" | "parce" | "car" | "因");
        let gist = &words[..words.iter().skip(1).position(is_reason).map_or(words.len(), |at| at + 1)];
        let score = reading.score() - doubt - rambling(words, reading);
        Self {
            quote: Quote::new(text, line),
            // "So from now on it logs every commit?" has the words of a rule, and only asks.
            score: if has_mark && doubt > 1 { score.min(CONSTRAINT_SCORE - 1) } else { score },
            reading,
            topic: Topic::of(gist),
            is_question: doubt > 1,
            is_answer: false,
            is_queued: false,
            withdrawn_at: None,
            rules: Vec::new(),
            is_negative: gist.iter().any(is_negation),
            is_emphatic: words.iter().any(|word| matches!(&*word.text, "never" | "always" | "jamais" | "toujours")),
        }
    }

    pub(super) fn is_constraint(&self) -> bool {
        self.score >= CONSTRAINT_SCORE
    }

    /// Whether this says again what was said before, and nothing more.
    pub(super) fn repeats(&self, earlier: &Self) -> bool {
        // The same words have the same topic.
        if !self.topic.is_within(&earlier.topic) {
            return false;
        }
        let is_same_rule = self.is_constraint() && earlier.is_constraint() && self.is_negative == earlier.is_negative;
        self.quote.is_like(&earlier.quote)
            || (is_same_rule && self.topic.len() > 1 && earlier.topic.len() <= self.topic.len() + 1)
    }

    /// Whether this sentence may change what was said before.
    pub(super) fn may_revise(&self) -> bool {
        let revises = [Role::Withdraws, Role::Permits, Role::Replaces].into_iter().any(|role| self.reading.has(role));
        !self.is_question && (revises || self.is_constraint())
    }

    pub(super) fn with_rules(mut self) -> Self {
        if self.is_constraint() {
            self.rules = self.cut(|before, after| before.is_constraint() && after.is_constraint());
        }
        if self.rules.len() == 1 {
            self.rules.clear();
        }
        self
    }

    pub(super) fn clauses(&self) -> Vec<Self> {
        self.cut(|_, _| true)
    }

    fn cut(&self, is_joint: impl Fn(&Self, &Self) -> bool) -> Vec<Self> {
        let (text, line) = (&self.quote.text, self.quote.line);
        let mut marks: Vec<(usize, &str)> = CLAUSE_MARKS.iter().flat_map(|mark| text.match_indices(mark)).collect();
        marks.sort_unstable();
        let (mut parts, mut start) = (Vec::new(), 0);
        for (index, &(at, mark)) in marks.iter().enumerate() {
            let after = at + mark.len();
            let end = marks[index..].iter().map(|next| next.0).find(|&next| next > after).unwrap_or(text.len());
            let before = Self::new(text[start.min(at)..at].trim_end_matches(','), line);
            if start >= at || is_joint(&before, &Self::new(&text[after..end], line)) {
                parts.extend(Some(before).filter(|_| start < at));
                start = after;
            }
        }
        parts.push(Self::new(&text[start..], line));
        parts
    }

    /// Whether this clause, which takes something back, names that earlier rule.
    pub(super) fn names(&self, earlier: &Self) -> bool {
        let shared = self.topic.shared_with(&earlier.topic);
        shared > 0 && 2 * shared >= self.topic.len().min(earlier.topic.len())
    }

    /// Whether this sentence allows, replaces or contradicts an earlier constraint.
    pub(super) fn overrules(&self, earlier: &Self) -> bool {
        let shared = self.topic.shared_with(&earlier.topic);
        if shared == 0 || !earlier.is_constraint() {
            return false;
        }
        let covers = |topic: &Topic| 3 * shared >= 2 * topic.len();
        let is_opposite = self.is_negative != earlier.is_negative;
        if self.reading.has(Role::Permits) && !self.is_negative {
            let relents = self.reading.has(Role::Replaces) && self.reading.has(Role::Tolerates);
            let is_light = !earlier.is_emphatic && earlier.topic.len() < 3;
            let is_pointed = covers(&self.topic) && (shared > 1 || relents || is_light);
            return covers(&earlier.topic) || is_pointed;
        }
        if self.reading.has(Role::Replaces) && !earlier.is_negative {
            let rejected = self.rejected();
            let is_named = rejected.len() > 0 && rejected.shared_with(&earlier.topic) == rejected.len();
            let is_rival = self.is_constraint() && 2 * shared >= self.topic.len().max(earlier.topic.len());
            return is_named || (is_rival && rejected.len() == 0);
        }
        let is_meant = self.is_constraint() || self.reading.has(Role::Replaces);
        is_meant && is_opposite && covers(&self.topic) && covers(&earlier.topic)
    }

    /// What follows "instead of".
    fn rejected(&self) -> Topic {
        let text = self.quote.text.to_lowercase();
        let marks = ["instead of ", "rather than ", ", not ", "au lieu d", "plutôt que ", "而不是", "不要用", "不用"];
        let rest = marks.iter().find_map(|mark| text.split_once(mark)).map_or("", |(_, rest)| rest);
        let words = words(rest.strip_prefix("e ").unwrap_or(rest));
        let ends = |word: &Word| word.follows_break || matches!(&*word.text, "for" | "in" | "from" | "pour" | "dans");
        Topic::of(&words[..words.iter().skip(1).position(ends).map_or(words.len(), |at| at + 1)])
    }
}

/// A cue deep in a long sentence is more often part of a description than an order.
fn rambling(words: &[Word], reading: Reading) -> i32 {
    let length = words.iter().map(|word| if word.text.starts_with(is_han) { 1 } else { 2 }).sum::<usize>() / 2;
    match length {
        0..=22 => 0,
        _ if Reading::of(&words[..8]).force() > CONSTRAINT_SCORE => 0,
        23..=34 => 1,
        _ if reading.force() > CONSTRAINT_SCORE => 2,
        _ => 3,
    }
}
