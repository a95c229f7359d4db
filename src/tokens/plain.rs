//! The whole model with no memo: normalise, mark, tile.

use unicode_normalization::UnicodeNormalization;

use super::characters::{CharacterClass, Properties, class};
use super::marking::{self, Edges};
use super::vocabulary::Vocabulary;

/// `marked` is scratch space that calls can share.
pub(super) fn count(vocabulary: &Vocabulary, text: &str, edges: Edges, marked: &mut Vec<u8>) -> u64 {
    marked.clear();
    if text.chars().all(|character| Properties::of(character).is_stable()) {
        marking::mark(text, edges, vocabulary.marks_capitals, marked);
    } else {
        marking::mark(&normalise(text, vocabulary.folds_quotes), edges, vocabulary.marks_capitals, marked);
    }
    vocabulary.fewest_pieces(marked)
}

fn normalise(text: &str, folds_quotes: bool) -> String {
    let fold = |character| match (character, class(character)) {
        (_, CharacterClass::Removed) => None,
        (_, CharacterClass::Blank) => Some(' '),
        ('‘' | '’', _) if folds_quotes => Some('\''),
        ('“' | '”', _) if folds_quotes => Some('"'),
        _ => Some(character),
    };
    let mut normal = String::with_capacity(text.len());
    if unicode_normalization::is_nfc(text) {
        normal.extend(text.chars().filter_map(fold));
    } else {
        normal.extend(text.nfc().filter_map(fold));
    }
    // Claude composes the Thai vowel "am", which NFC leaves in two parts.
    if normal.contains('\u{E4D}') { normal.replace("\u{E4D}\u{E32}", "\u{E33}") } else { normal }
}
