//! Text as comparable words, in English, French and Chinese.

use std::hash::BuildHasher;

use foldhash::HashMap;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use super::lists::LISTS;

/// Enough of a word to match its other forms.
const STEM_LETTERS: usize = 5;
const LONGEST_QUOTATION: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    /// In lower case and without accents. Each Chinese character is a word.
    pub(crate) text: String,
    /// Whether punctuation, or the start of the text, comes just before.
    pub(crate) follows_break: bool,
    /// Whether an imperative could start here.
    pub(crate) opens_clause: bool,
    /// A word such as "and" or "ok", which may stand before an order.
    pub(crate) is_lead_in: bool,
    /// In quotes, code or a flag: it is mentioned, not meant.
    pub(crate) is_quoted: bool,
}

pub(crate) fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}')
}

/// Puts a text in lower case, without accents and with one kind of apostrophe.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '’' => folded.push('\''),
            _ if character.is_ascii() => folded.push(character.to_ascii_lowercase()),
            _ => decompose_canonical(character, |part| {
                if !is_combining_mark(part) {
                    folded.extend(part.to_lowercase());
                }
            }),
        }
    }
    folded
}

pub(crate) fn words(text: &str) -> Vec<Word> {
    let mut list = WordList { words: Vec::new(), current: String::new(), at_break: true, is_quoted: false };
    let folded = fold(text);
    let (mut characters, mut quote_end) = (folded.char_indices().peekable(), 0);
    while let Some((at, character)) = characters.next() {
        let joins_words = !list.current.is_empty() && characters.peek().is_some_and(|next| next.1.is_alphanumeric());
        if at >= quote_end {
            quote_end = at + quoted_length(&folded, at);
        }
        if list.current.is_empty() {
            list.is_quoted = at < quote_end;
        }
        match character {
            _ if is_han(character) => {
                list.end_word();
                list.current.push(character);
                list.end_word();
            }
            _ if character.is_alphanumeric() => list.current.push(character),
            '\'' if joins_words => {
                let is_elision = matches!(&*list.current, "c" | "d" | "j" | "l" | "m" | "n" | "qu" | "s" | "t");
                list.current.push('\'');
                if is_elision {
                    list.end_word();
                }
            }
            '-' | '.' | ':' if joins_words => list.end_word(),
            _ => {
                list.end_word();
                list.at_break |= ",;:.!?()-–—\n，。；：！？（）、".contains(character);
            }
        }
    }
    list.end_word();
    list.words
}

/// The bytes of the short quotation, code or flag that starts here, if any. A text that is all one quotation is meant.
fn quoted_length(text: &str, at: usize) -> usize {
    let rest = &text[at..];
    let up_to = |opening: char, closing: char| {
        let inside = &rest[opening.len_utf8()..rest.floor_char_boundary(LONGEST_QUOTATION)];
        inside.find(closing).map(|end| opening.len_utf8() + end + closing.len_utf8())
    };
    let length = match rest.chars().next() {
        Some(mark @ ('"' | '`')) => up_to(mark, mark),
        Some('“') => up_to('“', '”'),
        Some('-') if rest.starts_with("--") => rest.bytes().take(LONGEST_QUOTATION).position(|byte| byte == b' '),
        _ => None,
    };
    length.filter(|length| length + 1 < text.len()).unwrap_or(0)
}

struct WordList {
    words: Vec<Word>,
    current: String,
    at_break: bool,
    is_quoted: bool,
}

impl WordList {
    fn end_word(&mut self) {
        if self.current.is_empty() {
            return;
        }
        let follows_break = std::mem::take(&mut self.at_break);
        let leads = |last: &Word| last.is_lead_in && (last.opens_clause || LISTS.joints.has(&last.text));
        let opens_clause = follows_break || self.words.last().is_some_and(leads);
        let text = std::mem::take(&mut self.current);
        let is_lead_in = LISTS.joints.has(&text) || LISTS.lead_ins.has(&text);
        self.words.push(Word { text, follows_break, opens_clause, is_lead_in, is_quoted: self.is_quoted });
    }
}

pub(crate) fn is_negation(word: &Word) -> bool {
    word.text.ends_with("n't") || LISTS.negations.has(&word.text)
}

/// A hash, since each sentence is compared with hundreds of earlier ones.
pub(crate) type Stem = u64;

pub(crate) fn fingerprint(value: impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// The stems of the words that carry meaning, in order. Chinese gives pairs of characters.
pub(crate) fn stems(words: &[Word]) -> Vec<Stem> {
    let is_full_han = |word: &Word| word.text.starts_with(is_han) && !LISTS.hollow.has(&word.text);
    let stem = |(index, word): (usize, &Word)| {
        if word.text.starts_with(is_han) {
            let next =
                words.get(index + 1).filter(|next| is_full_han(word) && is_full_han(next) && !next.follows_break);
            return next.map(|next| fingerprint((&word.text, &next.text)));
        }
        let root = word.text.trim_end_matches("'s");
        let root = ["ing", "ed", "es", "s", "e"]
            .iter()
            .find_map(|ending| root.strip_suffix(ending).filter(|rest| rest.len() >= 3))
            .unwrap_or(root);
        (!LISTS.hollow.has(&word.text))
            .then(|| fingerprint(&root[..root.char_indices().nth(STEM_LETTERS).map_or(root.len(), |cut| cut.0)]))
    };
    words.iter().enumerate().filter_map(stem).collect()
}

/// What a sentence is about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WordTopic {
    stems: Vec<Stem>,
    /// A bit for each stem, to rule out most comparisons at once.
    bits: u128,
}

impl WordTopic {
    pub(crate) fn of(words: &[Word]) -> Self {
        let mut stems = stems(words);
        stems.sort_unstable();
        stems.dedup();
        Self { bits: stems.iter().fold(0, |bits, stem| bits | 1 << (stem % 128)), stems }
    }

    pub(crate) fn len(&self) -> usize {
        self.stems.len()
    }

    pub(crate) fn shared_with(&self, other: &Self) -> usize {
        let common = self.bits & other.bits;
        if common == 0 {
            return 0;
        }
        self.stems.iter().filter(|&stem| common >> (stem % 128) & 1 == 1 && other.stems.contains(stem)).count()
    }

    pub(crate) fn is_within(&self, other: &Self) -> bool {
        self.bits & !other.bits == 0 && self.shared_with(other) == self.len()
    }

    /// The most of this topic that any short stretch of these stems holds.
    pub(crate) fn most_within(&self, stems: &[Stem]) -> usize {
        let width = 2 * self.len() + 4;
        let mut last_seen: HashMap<Stem, usize> = HashMap::default();
        let hits = stems.iter().enumerate().filter(|(_, stem)| self.stems.binary_search(stem).is_ok());
        hits.map(|(index, stem)| {
            last_seen.insert(*stem, index);
            last_seen.values().filter(|&&seen| seen + width > index).count()
        })
        .max()
        .unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clauses_open_after_punctuation_and_lead_ins() {
        let words = words("Yes and don’t wrap, n'écris pas a.rs 别改");
        let marked: Vec<String> =
            words.iter().map(|word| format!("{}{}", if word.opens_clause { "^" } else { "" }, word.text)).collect();
        assert_eq!(marked.join(" "), "^yes ^and ^don't wrap ^n' ecris pas a rs 别 改");
    }

    #[test]
    fn a_topic_ignores_form_and_filler() {
        assert_eq!(
            WordTopic::of(&words("Never touch the migrations")),
            WordTopic::of(&words("touching a migration is fine"))
        );
    }
}
