//! Finding a phrase or a name in a text, however it is written.

use std::ops::Range;

use super::words::{fold, is_han};

/// A text in lower case and without accents, with one space for each run of punctuation.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Wording(String);

impl Wording {
    pub(crate) fn of(text: &str) -> Self {
        let mut plain = String::with_capacity(text.len());
        for character in fold(text).chars() {
            if character.is_alphanumeric() {
                plain.push(character);
            } else if !plain.is_empty() && !plain.ends_with(' ') {
                plain.push(' ');
            }
        }
        Self(plain)
    }

    /// Whether one of these cues is there. They are written as this type holds text, with `|` between them;
    /// a final `*` stands for any ending.
    pub(crate) fn has(&self, cues: &str) -> bool {
        self.find(cues).is_some()
    }

    pub(crate) fn ends_with(&self, cues: &str) -> bool {
        let is_last = |cue: &str| {
            self.0
                .trim_end()
                .strip_suffix(cue)
                .is_some_and(|rest| !rest.ends_with(|last: char| last.is_ascii_alphanumeric()) || !cue.is_ascii())
        };
        cues.split('|').any(is_last)
    }

    /// The text before and after the first of these cues.
    pub(crate) fn split_at(&self, cues: &str) -> Option<(Self, Self)> {
        let found = self.find(cues)?;
        Some((Self(self.0[..found.start].to_owned()), Self(self.0[found.end..].to_owned())))
    }

    fn find(&self, cues: &str) -> Option<Range<usize>> {
        let joins = |inner: Option<char>, outer: Option<char>| {
            [inner, outer].iter().all(|side| side.is_some_and(|character| character.is_ascii_alphanumeric()))
        };
        let place = |cue: &str| {
            let stem = cue.trim_end_matches('*');
            self.0.match_indices(stem).map(|(start, _)| start..start + stem.len()).find(|at| {
                !joins(cue.chars().next(), self.0[..at.start].chars().next_back())
                    && !joins(cue.chars().next_back(), self.0[at.end..].chars().next())
            })
        };
        // Setting up a search takes longer than a look for the cue.
        let is_there = |cue: &&str| self.0.contains(cue.trim_end_matches('*'));
        cues.split('|').filter(is_there).filter_map(place).min_by_key(|at| (at.start, std::cmp::Reverse(at.end)))
    }

    /// Each Chinese character counts as a word.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.0
            .split(' ')
            .flat_map(|run| run.split_inclusive(is_han))
            .flat_map(split_off_han)
            .filter(|word| !word.is_empty())
    }
}

fn split_off_han(piece: &str) -> [&str; 2] {
    let (latin, han) = piece.split_at(piece.find(is_han).unwrap_or(piece.len()));
    [latin, han]
}

/// A name as people retype it: in any case, with either apostrophe or dash, and with or without accents.
pub(crate) fn loosely(name: &str) -> String {
    let plain = |character| match character {
        '‘' | 'ʼ' | '`' | '´' => '\'',
        '–' | '—' | '‑' => '-',
        '\u{a0}' | '\u{202f}' => ' ',
        other => other,
    };
    fold(name).chars().map(plain).collect()
}

/// The one candidate of which the name is a slip: another case or separator, or one wrong letter.
pub(crate) fn slip_of<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Comparing with more would take longer than the hint is worth.
    const MOST_CANDIDATES: usize = 300;
    /// Shorter names differ by a letter on purpose.
    const FEWEST_LETTERS: usize = 5;
    let bare = |name: &str| loosely(name).replace(|character: char| !character.is_alphanumeric(), "");
    let digits = |name: &str| name.replace(|character: char| !character.is_ascii_digit(), "");
    let (own, slips) = (bare(name), usize::from(name.split('.').next()?.len() >= FEWEST_LETTERS));
    let is_meant = |other: &&str| digits(name) == digits(other) && strsim::osa_distance(&own, &bare(other)) <= slips;
    let mut meant = candidates.into_iter().take(MOST_CANDIDATES).filter(is_meant);
    meant.next().filter(|_| meant.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cues_match_whole_words_and_any_chinese() {
        assert!(Wording::of("Ne supprimez JAMAIS ça").has("never|jamais"));
        assert!(Wording::of("API禁止修改").has("禁止"));
        assert!(!Wording::of("Nevertheless, whenever").has("never"));
        assert!(Wording::of("Il est généré").has("gener*"));
    }

    #[test]
    fn a_near_match_is_a_slip_and_not_a_sibling() {
        assert_eq!(slip_of("monye.ts", ["cart.ts", "money.ts"]), Some("money.ts"));
        assert_eq!(slip_of("phase1.md", ["phase2.md"]), None);
        assert_eq!(slip_of("go-reviewer", ["code-reviewer"]), None);
        assert_eq!(slip_of("AdminOrdersPage.tsx", ["AdminInvitesPage.tsx"]), None);
        assert_eq!(slip_of("boe.py", ["bis.py"]), None);
    }

    #[test]
    fn chinese_characters_are_words() {
        assert_eq!(
            Wording::of("用pnpm安装, don't").words().collect::<Vec<_>>(),
            ["用", "pnpm", "安", "装", "don", "t"]
        );
    }
}
