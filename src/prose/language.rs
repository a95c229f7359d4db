//! The language that the user writes in.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::words::{Word, is_han, set};
use crate::model::Language;

const ENGLISH: &str = "the and to of is it that this with for you we can not don't please should what";
const FRENCH: &str = "le la les des du une et est que qui pas ne n' l' d' c' j' je tu dans pour avec sur ce ca il au";

/// A vote for each sentence, so that one long paste cannot outweigh the conversation.
#[derive(Debug, Default)]
pub(super) struct Votes {
    english: usize,
    french: usize,
    chinese: usize,
}

impl Votes {
    pub(super) fn count(&mut self, sentence: &[Word]) {
        static LISTS: LazyLock<[HashSet<&str>; 2]> = LazyLock::new(|| [ENGLISH, FRENCH].map(set));
        let among = |list: &HashSet<&str>| sentence.iter().filter(|word| list.contains(&*word.text)).count();
        let [english, french] = LISTS.each_ref().map(among);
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

    pub(super) fn winner(&self) -> Language {
        match self.chinese.max(self.french) {
            most if most == 0 || most < self.english => Language::En,
            most if most == self.chinese => Language::Zh,
            _ => Language::Fr,
        }
    }
}
