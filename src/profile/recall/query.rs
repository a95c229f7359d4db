//! The terms of a query, and the passage of a text that holds most of them.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use crate::model::{Explain, Result};

const MOST_TERMS: usize = 24;
/// Terms this close together belong to one passage.
const PASSAGE_BYTES: usize = 240;
/// A text's further matches add nothing.
const MOST_HITS: usize = 2000;
/// Words that a question brings along. They are searched for only when nothing else is given.
const FILLER: &str = "a an and are did do for how in is it of on or the to was we were what when where which who why \
    de des du en est et la le les ou que quel quelle qui un une";

pub(super) struct Query {
    pub(super) terms: Vec<String>,
    /// Each term as a group of its own.
    any_term: Regex,
    phrase: Regex,
}

pub(super) struct MatchedPassage {
    /// From the first term to the last.
    pub(super) range: Range<usize>,
    /// One bit for each term that it holds, and for each that stands as a whole word.
    pub(super) terms: u32,
    pub(super) whole_words: u32,
    pub(super) has_phrase: bool,
}

impl Query {
    pub(super) fn parse(text: &str) -> Result<Self> {
        Self::of_words(text).context("the query has no word to search for")
    }

    /// What a text must hold for each term to be found in it.
    pub(super) fn stems(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| stem(term))
    }

    pub(super) fn is_whole_in(&self, passage: &MatchedPassage) -> bool {
        passage.has_phrase || passage.terms.count_ones() as usize == self.terms.len()
    }

    fn of_words(text: &str) -> Option<Self> {
        let mut terms: Vec<String> = Vec::new();
        for term in text.split_whitespace().flat_map(terms_of) {
            if !terms.contains(&term) {
                terms.push(term);
            }
        }
        let is_filler = |term: &String| FILLER.split_whitespace().any(|word| word == term);
        if !terms.iter().all(is_filler) {
            terms.retain(|term| !is_filler(term));
        }
        terms.truncate(MOST_TERMS);
        terms.sort_by_key(|term| std::cmp::Reverse(term.len()));
        let build = |pattern: String| RegexBuilder::new(&pattern).case_insensitive(true).build().ok();
        let groups: Vec<String> = terms.iter().map(|term| format!("({})", regex::escape(stem(term)))).collect();
        let words: Vec<String> = text.split_whitespace().take(MOST_TERMS).map(regex::escape).collect();
        Some(Self {
            any_term: build(groups.join("|")).filter(|_| !terms.is_empty())?,
            phrase: build(words.join(r"\s+"))?,
            terms,
        })
    }

    pub(super) fn best_passage(&self, text: &str) -> Option<MatchedPassage> {
        let hits: Vec<(Range<usize>, usize)> = self
            .any_term
            .captures_iter(text)
            .filter_map(|groups| (1..groups.len()).find_map(|group| Some((groups.get(group)?.range(), group - 1))))
            .filter(|(range, _)| starts_word(text, range.start))
            .take(MOST_HITS)
            .collect();
        let phrase = self.phrase.find(text).map(|found| found.range());
        let passage_from = |first: usize| {
            let start = hits[first].0.start;
            let mut passage =
                MatchedPassage { range: hits[first].0.clone(), terms: 0, whole_words: 0, has_phrase: false };
            for (range, term) in hits[first..].iter().take_while(|(range, _)| range.start < start + PASSAGE_BYTES) {
                passage.range.end = if passage.terms & (1 << term) == 0 { range.end } else { passage.range.end };
                passage.terms |= 1 << term;
                passage.whole_words |= u32::from(!text[range.end..].starts_with(is_word_letter)) << term;
            }
            passage.has_phrase = phrase.as_ref().is_some_and(|phrase| phrase.contains(&start));
            passage
        };
        // Reversed, so that the first of equals wins.
        (0..hits.len())
            .rev()
            .map(passage_from)
            .max_by_key(|passage| (passage.has_phrase, passage.terms.count_ones(), passage.whole_words.count_ones()))
    }
}

/// Chinese has no spaces, so its words are guessed as pairs of characters.
fn terms_of(word: &str) -> Vec<String> {
    let word = word.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
    let characters: Vec<char> = word.chars().collect();
    let runs = characters.chunk_by(|a, b| is_ideograph(*a) == is_ideograph(*b));
    let terms =
        runs.flat_map(|run| run.chunks(if is_ideograph(run[0]) { 2 } else { run.len() }).map(String::from_iter));
    terms.filter(|term| term.contains(char::is_alphanumeric)).collect()
}

/// Drops an English ending, so that `rounding` finds `rounded`.
fn stem(term: &str) -> &str {
    let stems = ["ing", "ed", "es", "s"].into_iter().filter_map(|ending| term.strip_suffix(ending));
    stems
        .into_iter()
        .find(|stem| stem.len() >= 4 && stem.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .unwrap_or(term)
}

fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

fn is_word_letter(character: char) -> bool {
    character.is_alphanumeric() && !is_ideograph(character)
}

/// `port` is not in `report`, but `limit` is in `rateLimit`.
fn starts_word(text: &str, at: usize) -> bool {
    let (before, first) = (text[..at].chars().next_back(), text[at..].chars().next());
    before.zip(first).is_none_or(|(before, first)| {
        !is_word_letter(before)
            || !is_word_letter(first)
            || (before.is_lowercase() && first.is_uppercase())
            || before.is_numeric() != first.is_numeric()
    })
}
