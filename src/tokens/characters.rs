//! How the tokenizer treats each character, from the table that scripts/vocabularies.py writes.

use std::ops::RangeInclusive;

static TABLE: &[u8; 0x10000] = include_bytes!("data/characters.bin");

const CLASS_BITS: u8 = 0x0F;
const UPPER: u8 = 1 << 4;
const STABLE: u8 = 1 << 5;
const EMOJI_BLOCKS: RangeInclusive<char> = '\u{1F000}'..='\u{1FAFF}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CharacterClass {
    /// Han, Hangul, emoji and all else that never takes a marker.
    Ideograph,
    Letter,
    /// A combining vowel: part of the word before it, or the start of a new one.
    Mark,
    /// An ASCII or Arabic-Indic digit.
    Digit,
    Punctuation,
    Space,
    /// Marked like punctuation, but in a run of its own.
    Symbol,
    /// A decimal digit of another script.
    Decimal,
    /// A fraction, superscript or circled number.
    Numeral,
    /// A variation selector.
    Selector,
    /// A control or private-use character, which the API drops.
    Removed,
    /// Read as a plain space.
    Blank,
}

/// One entry of the table.
#[derive(Clone, Copy)]
pub(super) struct Properties(u8);

impl Properties {
    pub(super) const fn of(character: char) -> Self {
        let point = character as usize;
        if point < TABLE.len() {
            Self(TABLE[point])
        } else if *EMOJI_BLOCKS.start() <= character && character <= *EMOJI_BLOCKS.end() {
            Self(STABLE)
        } else {
            Self(0)
        }
    }

    pub(super) const fn class(self) -> CharacterClass {
        match self.0 & CLASS_BITS {
            0 => CharacterClass::Ideograph,
            1 => CharacterClass::Letter,
            2 => CharacterClass::Mark,
            3 => CharacterClass::Digit,
            4 => CharacterClass::Punctuation,
            5 => CharacterClass::Space,
            6 => CharacterClass::Symbol,
            7 => CharacterClass::Decimal,
            8 => CharacterClass::Numeral,
            9 => CharacterClass::Selector,
            10 => CharacterClass::Removed,
            _ => CharacterClass::Blank,
        }
    }

    pub(super) const fn is_upper(self) -> bool {
        self.0 & UPPER != 0
    }

    /// Normalisation neither changes the character nor merges it into the one before.
    pub(super) const fn is_stable(self) -> bool {
        self.0 & STABLE != 0
    }
}

pub(super) fn class(character: char) -> CharacterClass {
    Properties::of(character).class()
}
