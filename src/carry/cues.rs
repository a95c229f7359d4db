//! What a sentence does, judged by the phrases in `cues.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::prose::words::{Word, fold, is_han};

/// The most words that `*` skips.
const GAP: usize = 3;
/// Less than a constraint's score, so that backing alone makes none.
const MOST_BACKING: i32 = 3;
/// The weight of an order that cannot be read as anything else.
const FIRM: i32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CueRole {
    Rule,
    Backs,
    Doubt,
    Asks,
    Polite,
    Withdraws,
    Permits,
    Replaces,
    Decides,
    Points,
    Speaks,
    Pastes,
    Cites,
    Chats,
    Lists,
    Errand,
    Qualifies,
    Defers,
}

const ROLES: [(&str, CueRole); 18] = [
    ("rule", CueRole::Rule),
    ("backs", CueRole::Backs),
    ("doubt", CueRole::Doubt),
    ("asks", CueRole::Asks),
    ("polite", CueRole::Polite),
    ("withdraws", CueRole::Withdraws),
    ("permits", CueRole::Permits),
    ("replaces", CueRole::Replaces),
    ("decides", CueRole::Decides),
    ("points", CueRole::Points),
    ("speaks", CueRole::Speaks),
    ("pastes", CueRole::Pastes),
    ("cites", CueRole::Cites),
    ("chats", CueRole::Chats),
    ("lists", CueRole::Lists),
    ("errand", CueRole::Errand),
    ("qualifies", CueRole::Qualifies),
    ("defers", CueRole::Defers),
];

/// The groups of cues that a sentence matches, a bit each.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CueReading {
    matched: u64,
    /// Those that match other than as an imperative in a later clause.
    leading: u64,
}

impl CueReading {
    pub(super) fn of(words: &[Word]) -> Self {
        let mut reading = Self::default();
        // "Ok, so please use…" opens with "use".
        let start = words.iter().position(|word| !word.is_lead_in).unwrap_or(0);
        for (index, word) in words.iter().enumerate().filter(|(_, word)| !word.is_quoted) {
            for cue in CUES.by_first_word.get(word.text.as_str()).into_iter().flatten().chain(&CUES.unindexed) {
                if (word.opens_clause || !cue.is_anchored)
                    && matches(&CUES.patterns[cue.pattern], &words[index..], true)
                {
                    reading.matched |= 1 << cue.group;
                    reading.leading |= u64::from(!cue.is_anchored || index <= start) << cue.group;
                }
            }
        }
        reading
    }

    pub(super) fn has(self, role: CueRole) -> bool {
        self.weights(role).next().is_some()
    }

    /// Whether this asks for one job, with no sign that it holds beyond it.
    pub(super) fn is_errand(self) -> bool {
        let opens = self.groups(CueRole::Errand).any(|(group, _)| self.leading >> group & 1 == 1);
        opens && self.score() < 2 && !self.has(CueRole::Qualifies)
    }

    /// The strongest sign of a rule and what backs it, less the signs against.
    pub(super) fn score(self) -> i32 {
        let backing = self.weights(CueRole::Backs).sum::<i32>().min(MOST_BACKING);
        self.force() + backing + self.weights(CueRole::Doubt).sum::<i32>()
    }

    pub(super) fn force(self) -> i32 {
        let weight = |(group, weight)| weight - i32::from(weight < FIRM && self.leading >> group & 1 == 0);
        self.groups(CueRole::Rule).map(weight).max().unwrap_or(0)
    }

    fn weights(self, role: CueRole) -> impl Iterator<Item = i32> {
        self.groups(role).map(|(_, weight)| weight)
    }

    fn groups(self, role: CueRole) -> impl Iterator<Item = (usize, i32)> {
        let matched = CUES.groups.iter().enumerate().filter(move |(group, _)| self.matched >> group & 1 == 1);
        matched.filter(move |(_, group)| group.0 == role).map(|(index, group)| (index, group.1))
    }
}

#[derive(Debug)]
enum Slot {
    OneOf(Vec<&'static str>),
    NoneOf(Vec<&'static str>),
    Ending(&'static str),
    Gap,
    ClauseEnd,
}

fn matches(slots: &[Slot], words: &[Word], is_first: bool) -> bool {
    let Some((slot, rest)) = slots.split_first() else {
        return true;
    };
    // A phrase does not run across punctuation.
    let next = words.first().filter(|word| is_first || !word.follows_break).map(|word| word.text.as_str());
    let fits = match (slot, next) {
        (Slot::ClauseEnd, _) => return next.is_none(),
        (Slot::Gap, _) => {
            let room = words.iter().take(GAP).take_while(|word| !word.follows_break).count();
            return (0..=room).any(|skipped| matches(rest, &words[skipped..], false));
        }
        (_, None) => false,
        (Slot::OneOf(choices), Some(word)) => choices.contains(&word),
        (Slot::NoneOf(choices), Some(word)) => !choices.contains(&word),
        (Slot::Ending(ending), Some(word)) => word.ends_with(ending),
    };
    fits && matches(rest, &words[1..], false)
}

#[derive(Clone, Copy)]
struct Cue {
    group: usize,
    pattern: usize,
    is_anchored: bool,
}

#[derive(Default)]
struct Cues {
    groups: Vec<(CueRole, i32)>,
    patterns: Vec<Vec<Slot>>,
    by_first_word: HashMap<&'static str, Vec<Cue>>,
    unindexed: Vec<Cue>,
}

static TEXT: LazyLock<String> = LazyLock::new(|| fold(include_str!("cues.txt")));

static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let mut cues = Cues::default();
    for line in TEXT.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('[') {
            Some(header) => cues.groups.push(group(header).expect("a group has a role and a weight")),
            None => line.split(", ").for_each(|cue| cues.add(cue)),
        }
    }
    cues
});

fn group(header: &str) -> Option<(CueRole, i32)> {
    let (name, weight) = header.strip_suffix(']')?.split_once(' ')?;
    Some((ROLES.iter().find(|role| role.0 == name)?.1, weight.parse().ok()?))
}

impl Cues {
    fn add(&mut self, text: &'static str) {
        let cue =
            Cue { group: self.groups.len() - 1, pattern: self.patterns.len(), is_anchored: text.starts_with('^') };
        let slots: Vec<Slot> = text.trim_start_matches('^').split(' ').flat_map(slots).collect();
        match &slots[0] {
            Slot::OneOf(choices) => {
                choices.iter().for_each(|word| self.by_first_word.entry(word).or_default().push(cue));
            }
            _ => self.unindexed.push(cue),
        }
        self.patterns.push(slots);
    }
}

fn slots(part: &'static str) -> Vec<Slot> {
    match part.split_at_checked(1) {
        Some(("*", "")) => vec![Slot::Gap],
        Some(("$", "")) => vec![Slot::ClauseEnd],
        Some(("!", choices)) => vec![Slot::NoneOf(choices.split('|').collect())],
        Some(("%", ending)) => vec![Slot::Ending(ending)],
        _ if part.contains('|') => vec![Slot::OneOf(part.split('|').collect())],
        _ => part.split_inclusive(is_han).map(|word| Slot::OneOf(vec![word])).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::words::words;

    #[test]
    fn every_word_of_a_cue_is_one_that_text_can_give() {
        assert!(CUES.groups.len() <= u64::BITS as usize);
        for slot in CUES.patterns.iter().flatten() {
            let (Slot::OneOf(choices) | Slot::NoneOf(choices)) = slot else { continue };
            for &choice in choices {
                let sample = if choice.ends_with('\'') { format!("{choice}a") } else { choice.to_owned() };
                assert_eq!(words(&sample)[0].text, choice, "in {choices:?}");
            }
        }
    }

    #[test]
    fn a_phrase_does_not_cross_punctuation() {
        let weight = |text| CueReading::of(&words(text)).score();
        assert!(weight("no mocks") > 0);
        assert_eq!(weight("no, mocks"), 0);
    }
}
