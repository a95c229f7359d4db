//! Finding the texts that nearly repeat an earlier one, in time that grows with their length alone.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::lists::LISTS;
use super::wording::Wording;
use super::words::is_han;

/// The share of their words that two texts must have in common, and of their pairs of words.
const LEAST_SHARED_WORDS: f64 = 0.8;
const LEAST_SHARED_PAIRS: f64 = 0.6;
/// A pair of words that more texts than this hold tells nothing.
const MOST_HOLDERS: usize = 16;
const MOST_COMPARISONS: usize = 4;
/// In a longer text, one other number or name is an update and not another fact.
const MOST_WORDS_OF_ONE_FACT: usize = 60;

pub(crate) struct Fingerprint {
    /// Two Chinese characters count as one.
    pub(crate) words: usize,
    /// Both are sorted, and hold each hash once.
    singles: Vec<u64>,
    pairs: Vec<u64>,
    /// What must be the same: the numbers, code and links, and whether the text denies.
    particulars: u64,
}

impl Fingerprint {
    pub(crate) fn of(text: &str) -> Self {
        let wording = Wording::of(text);
        let list: Vec<&str> = wording.words().collect();
        let words = list.len() - list.iter().filter(|word| word.starts_with(is_han)).count() / 2;
        let numbers = list.iter().copied().filter(|word| word.contains(|character: char| character.is_ascii_digit()));
        let code = text.split('`').skip(1).step_by(2);
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        // "Don't" is two words here.
        let denies = list.iter().any(|word| *word == "t" || LISTS.negations.has(word));
        let particulars = (numbers.chain(code).chain(links).collect::<BTreeSet<_>>(), denies);
        Self {
            words,
            singles: distinct(list.iter().map(hash).collect()),
            pairs: distinct(list.windows(2).map(hash).collect()),
            particulars: hash(particulars),
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        let share = |one: &[u64], other: &[u64]| {
            let common = one.iter().filter(|hash| other.binary_search(hash).is_ok()).count();
            2.0 * common as f64 / (one.len() + other.len()) as f64
        };
        (self.particulars == other.particulars || self.words.min(other.words) > MOST_WORDS_OF_ONE_FACT)
            && share(&self.singles, &other.singles) >= LEAST_SHARED_WORDS
            && share(&self.pairs, &other.pairs) >= LEAST_SHARED_PAIRS
    }
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn distinct(mut hashes: Vec<u64>) -> Vec<u64> {
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// Texts, each with what the caller knows of it.
pub(crate) struct SeenText<T> {
    texts: Vec<(Fingerprint, T)>,
    holders: HashMap<u64, Vec<usize>>,
}

impl<T> Default for SeenText<T> {
    fn default() -> Self {
        Self { texts: Vec::new(), holders: HashMap::default() }
    }
}

impl<T> SeenText<T> {
    pub(crate) fn add(&mut self, print: Fingerprint, value: T) {
        for &pair in &print.pairs {
            let holders = self.holders.entry(pair).or_default();
            if holders.len() < MOST_HOLDERS {
                holders.push(self.texts.len());
            }
        }
        self.texts.push((print, value));
    }

    pub(crate) fn like(&self, print: &Fingerprint) -> Option<&T> {
        self.position(print).map(|index| &self.texts[index].1)
    }

    pub(crate) fn like_mut(&mut self, print: &Fingerprint) -> Option<&mut T> {
        self.position(print).map(|index| &mut self.texts[index].1)
    }

    pub(crate) fn into_values(self) -> impl Iterator<Item = T> {
        self.texts.into_iter().map(|(_, value)| value)
    }

    fn position(&self, print: &Fingerprint) -> Option<usize> {
        let mut shared: HashMap<usize, usize> = HashMap::default();
        for &index in print.pairs.iter().filter_map(|pair| self.holders.get(pair)).flatten() {
            *shared.entry(index).or_default() += 1;
        }
        let mut closest: Vec<(usize, usize)> = shared.into_iter().collect();
        closest.sort_unstable_by_key(|&(index, pairs)| (std::cmp::Reverse(pairs), index));
        closest
            .into_iter()
            .take(MOST_COMPARISONS)
            .map(|(index, _)| index)
            .find(|&index| self.texts[index].0.is_like(print))
    }
}
