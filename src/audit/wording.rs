//! Text as comparable words, in English, French and Chinese.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Words that forbid something outright.
pub(super) const PROHIBITION: &str = "never|must not|mustn t|under no circumstances|forbidden|prohibited|do not ever|\
    don t ever|jamais|interdit|interdite|interdiction|en aucun cas|ne doit pas|禁止|严禁|嚴禁|切勿|绝不|絕不|绝对不|\
    絕對不|永远不|永遠不|千万不|不得|不准|不许";

/// A text in lower case and without accents, with one space for each run of punctuation.
pub(super) struct Wording(String);

impl Wording {
    pub(super) fn of(text: &str) -> Self {
        let mut plain = String::with_capacity(text.len());
        for character in text.nfd().filter(|&character| !is_combining_mark(character)) {
            if character.is_alphanumeric() {
                plain.extend(character.to_lowercase());
            } else if !plain.is_empty() && !plain.ends_with(' ') {
                plain.push(' ');
            }
        }
        Self(plain)
    }

    /// Whether one of these cues is there. They are written as this type holds text, with `|` between them;
    /// a final `*` stands for any ending.
    pub(super) fn has(&self, cues: &str) -> bool {
        self.find(cues).is_some()
    }

    /// The text before and after the first of these cues.
    pub(super) fn split_at(&self, cues: &str) -> Option<(Self, Self)> {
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
        cues.split('|').filter_map(place).min_by_key(|at| (at.start, std::cmp::Reverse(at.end)))
    }

    /// Each Chinese character counts as a word.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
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

pub(super) fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}')
}

/// A name as people retype it: in any case, with either apostrophe or dash, and with or without accents.
pub(super) fn loosely(name: &str) -> String {
    let plain = |character| match character {
        '’' | '‘' | 'ʼ' | '`' | '´' => '\'',
        '–' | '—' | '‑' => '-',
        '\u{a0}' | '\u{202f}' => ' ',
        other => other,
    };
    name.nfd().filter(|&character| !is_combining_mark(character)).map(plain).flat_map(char::to_lowercase).collect()
}

/// The candidate that is most like the name, if one is close enough to be a slip or a renaming.
pub(super) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Comparing with more would take longer than the hint is worth.
    const MOST_CANDIDATES: usize = 300;
    let name = in_words(name);
    let scored = candidates.into_iter().take(MOST_CANDIDATES).filter_map(|candidate| {
        let other = in_words(candidate);
        let score = likeness(&name, &other)?;
        // `go-reviewer` is no slip for `code-reviewer`, however many letters they share.
        let (own, others) = (own_words(&name, &other), own_words(&other, &name));
        let is_retyped = others.contains(&own) || own.contains(&others) || likeness(&own, &others).is_some();
        (is_retyped || name.split('.').next() == other.split('.').next()).then_some((score, candidate))
    });
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, found)| found)
}

/// A loose name, with a dash between the words of `camelCase`.
fn in_words(name: &str) -> String {
    let mut parted = String::new();
    for character in name.chars() {
        parted.extend((character.is_uppercase() && parted.ends_with(char::is_lowercase)).then_some('-'));
        parted.push(character);
    }
    loosely(&parted)
}

fn likeness(a: &str, b: &str) -> Option<f64> {
    const LEAST: f64 = 0.67;
    let (shorter, longer) = (a.len().min(b.len()), a.len().max(b.len()));
    (shorter * 2 > longer).then(|| strsim::normalized_damerau_levenshtein(a, b)).filter(|score| *score >= LEAST)
}

/// The words of a name that the other one lacks, run together.
fn own_words(name: &str, other: &str) -> String {
    let is_break = |character: char| !character.is_alphanumeric();
    name.split(is_break).filter(|word| !other.split(is_break).any(|shared| shared == *word)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cues_match_whole_words_and_any_chinese() {
        assert!(Wording::of("Ne supprimez JAMAIS ça").has(PROHIBITION));
        assert!(Wording::of("API禁止修改").has(PROHIBITION));
        assert!(!Wording::of("Nevertheless, whenever").has(PROHIBITION));
        assert!(Wording::of("Il est généré").has("gener*"));
    }

    #[test]
    fn a_near_match_is_a_slip_and_not_a_sibling() {
        assert_eq!(nearest("money.js", ["cart.js", "money.ts"]), Some("money.ts"));
        assert_eq!(nearest("go-reviewer", ["code-reviewer"]), None);
        assert_eq!(nearest("AdminOrdersPage.tsx", ["AdminInvitesPage.tsx"]), None);
        assert_eq!(nearest("boe.py", ["bis.py"]), None);
    }

    #[test]
    fn chinese_characters_are_words() {
        assert_eq!(
            Wording::of("用pnpm安装, don't").words().collect::<Vec<_>>(),
            ["用", "pnpm", "安", "装", "don", "t"]
        );
    }
}
