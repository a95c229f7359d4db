//! Writes word boundaries and case into a normalised text, as the vocabulary spells them.

use super::characters::{CharacterClass, Properties, class};

// Normalisation removes control characters, which frees these bytes to be markers.
const WORD_START: u8 = 1;
const WORD_END: u8 = 2;
const TITLE_CASE: u8 = 3;
const CAPITALS: u8 = 4;

const SHORTEST_WORD_IN_CAPITALS: usize = 4;
const CONTRACTIONS: [&str; 7] = ["s", "t", "d", "m", "ll", "re", "ve"];

/// What lies just outside a text that was cut from a longer one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edges {
    pub(super) after_word: bool,
    pub(super) before_word: bool,
}

/// Neighbouring characters that are marked as one, and the text after them.
#[derive(Clone, Copy)]
struct CharacterRun<'a> {
    class: CharacterClass,
    text: &'a str,
    rest: &'a str,
}

pub(super) fn mark(text: &str, edges: Edges, marks_capitals: bool, marked: &mut Vec<u8>) {
    let mut writer = MarkWriter { marked, edges, marks_capitals };
    let mut rest = text;
    let mut after_border = false;
    while let Some(mut run) = CharacterRun::first_of(rest) {
        if let Some(suffix) = run.contraction().filter(|_| !after_border) {
            writer.marked.push(b'\'');
            writer.marked.extend_from_slice(suffix.text.as_bytes());
            writer.marked.push(WORD_END);
            run = suffix;
        } else if run.is_word() {
            writer.word(run.text);
        } else {
            writer.other(run);
        }
        after_border = run.takes_end_marker();
        rest = run.rest;
    }
    if edges.before_word {
        writer.absorb_space();
    }
}

impl<'a> CharacterRun<'a> {
    fn first_of(text: &'a str) -> Option<Self> {
        let first = class(text.chars().next()?);
        let end = text.find(|character| !continues(first, class(character))).unwrap_or(text.len());
        let (text, rest) = text.split_at(end);
        Some(Self { class: first, text, rest })
    }

    fn is_word(self) -> bool {
        matches!(self.class, CharacterClass::Letter | CharacterClass::Mark)
    }

    /// The word after this run, when the run is a lone apostrophe.
    fn quoted_word(self) -> Option<Self> {
        (self.text == "'").then(|| Self::first_of(self.rest)).flatten().filter(|next| next.is_word())
    }

    /// The `s` of `it's`, whose apostrophe stands in for the start marker.
    fn contraction(self) -> Option<Self> {
        self.quoted_word().filter(|word| CONTRACTIONS.contains(&word.text))
    }

    fn takes_start_marker(self) -> bool {
        match self.class {
            CharacterClass::Punctuation => self.quoted_word().is_none(),
            CharacterClass::Symbol | CharacterClass::Selector => true,
            CharacterClass::Digit => !self.text.starts_with(|digit: char| digit.is_ascii()),
            CharacterClass::Decimal | CharacterClass::Numeral => self.is_uniform(),
            _ => false,
        }
    }

    fn takes_end_marker(self) -> bool {
        let ends_in_selector = || self.text.ends_with(|last| class(last) == CharacterClass::Selector);
        match self.class {
            CharacterClass::Punctuation | CharacterClass::Symbol => true,
            CharacterClass::Digit => !self.text.ends_with(|digit: char| digit.is_ascii()),
            CharacterClass::Decimal | CharacterClass::Numeral => self.is_uniform() || ends_in_selector(),
            CharacterClass::Ideograph | CharacterClass::Selector => ends_in_selector(),
            _ => false,
        }
    }

    fn is_uniform(self) -> bool {
        self.text.chars().all(|character| class(character) == self.class)
    }
}

fn continues(first: CharacterClass, next: CharacterClass) -> bool {
    use CharacterClass::{Decimal, Ideograph, Letter, Mark, Numeral, Selector, Symbol};
    first == next
        || matches!(
            (first, next),
            (Letter | Mark, Letter | Mark)
                | (Decimal | Numeral, Decimal | Numeral)
                | (Ideograph | Symbol | Decimal | Numeral, Selector)
                | (Selector, Ideograph)
        )
}

struct MarkWriter<'a> {
    marked: &'a mut Vec<u8>,
    edges: Edges,
    marks_capitals: bool,
}

impl MarkWriter<'_> {
    fn word(&mut self, word: &str) {
        self.absorb_space();
        match case_marker(word, self.marks_capitals) {
            Some(marker) => {
                self.marked.extend_from_slice(&[marker, WORD_START]);
                self.lower_case(word);
            }
            None => {
                self.marked.push(WORD_START);
                self.marked.extend_from_slice(word.as_bytes());
            }
        }
        self.marked.push(WORD_END);
    }

    fn lower_case(&mut self, word: &str) {
        if word.is_ascii() {
            return self.marked.extend(word.bytes().map(|byte| byte.to_ascii_lowercase()));
        }
        for letter in word.chars() {
            let lower = letter.to_lowercase().next().filter(|_| is_capital(letter)).unwrap_or(letter);
            self.marked.extend_from_slice(lower.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }

    /// Anything but a word is marked only on a side that touches a space.
    fn other(&mut self, run: CharacterRun<'_>) {
        if self.marked.last() == Some(&b' ') && run.takes_start_marker() {
            self.absorb_space();
            self.marked.push(WORD_START);
        }
        self.marked.extend_from_slice(run.text.as_bytes());
        if run.rest.starts_with(' ') && !run.rest.starts_with("  ") && run.takes_end_marker() {
            self.marked.push(WORD_END);
        }
    }

    /// An end marker and a start marker say "one space" between them, so that space is not written.
    fn absorb_space(&mut self) {
        if self.marked.ends_with(&[WORD_END, b' ']) || (self.edges.after_word && self.marked == b" ") {
            self.marked.pop();
        }
    }
}

/// Mixed case, as in `WiFi`, has no marker and is spelled as it is.
fn case_marker(word: &str, marks_capitals: bool) -> Option<u8> {
    let mut letters = word.chars();
    if !letters.next().is_some_and(is_capital) || (!word.is_ascii() && word.contains('ẞ')) {
        return None;
    }
    if !letters.clone().any(is_capital) {
        return Some(TITLE_CASE);
    }
    (marks_capitals && letters.all(is_capital) && word.chars().count() >= SHORTEST_WORD_IN_CAPITALS).then_some(CAPITALS)
}

/// The dotted `İ` has no one-character lower case, and stays as it is.
fn is_capital(letter: char) -> bool {
    Properties::of(letter).is_upper() && letter != 'İ'
}
