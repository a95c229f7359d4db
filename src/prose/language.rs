//! The language that a text or a conversation is in.

use super::lists::{LISTS, WordSet};
use super::sentences::split;
use super::words::{Word, is_han, words};
use crate::model::Language;

const SAMPLE_BYTES: usize = 4000;

/// Judges a text by its start.
pub(crate) fn language_of(text: &str) -> Language {
    let mut votes = Votes::default();
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    sample.lines().flat_map(split).for_each(|sentence| votes.count(&words(sentence)));
    votes.winner()
}

/// A vote for each sentence, so that one long paste cannot outweigh the conversation.
#[derive(Debug, Default)]
pub(crate) struct Votes {
    english: usize,
    french: usize,
    chinese: usize,
}

impl Votes {
    pub(crate) fn count(&mut self, sentence: &[Word]) {
        let among = |list: &WordSet| sentence.iter().filter(|word| list.has(&word.text)).count();
        let (english, french) = (among(&LISTS.english), among(&LISTS.french));
        let han = sentence.iter().filter(|word| word.text.starts_with(is_han)).count();
        let has_kana =
            sentence.iter().any(|word| word.text.contains(|letter| ('\u{3040}'..='\u{30ff}').contains(&letter)));
        if han > 2 * english.max(french) && !has_kana {
            self.chinese += 1;
        } else if french > english && french > 1 {
            self.french += 1;
        } else if english > french || sentence.len() > 5 {
            self.english += 1;
        }
    }

    pub(crate) fn winner(&self) -> Language {
        match self.chinese.max(self.french) {
            most if most == 0 || most < self.english => Language::En,
            most if most == self.chinese => Language::Zh,
            _ => Language::Fr,
        }
    }
}
