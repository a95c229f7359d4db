//! Cuts a text into words, numbers and the gaps between them: short parts that repeat, and whose counts add up.
//!
//! No vocabulary piece crosses the edge of a word or of a run of ASCII digits. All that one side needs to know of
//! the other is whether it is a word, because a single space next to a word can vanish.

use std::ops::Range;

use super::characters::{CharacterClass, Properties};
use super::marking::Edges;

/// What a byte belongs to. A cut falls where this changes, unless one side holds on to the other.
type ByteKind = u8;
const GAP: ByteKind = 0;
const WORD: ByteKind = 1;
const NUMBER: ByteKind = 2;
const HOLDS_PREVIOUS: ByteKind = 4;
const HOLDS_NEXT: ByteKind = 8;

/// Bytes whose cuts are found together, one bit each.
pub(super) const BLOCK: usize = u64::BITS as usize;

/// Calls `visit` with each chunk in turn.
#[inline(always)]
pub(super) fn for_each(text: &str, mut visit: impl FnMut(Range<usize>, Edges)) {
    // One block's kinds, after that of the byte before it.
    let mut kinds = [HOLDS_NEXT; BLOCK + 1];
    let (mut start, mut after_word) = (0, false);
    for offset in (0..text.len()).step_by(BLOCK) {
        classify(text, offset, &mut kinds);
        let mut cuts = cuts(&kinds);
        while cuts != 0 {
            let at = cuts.trailing_zeros() as usize;
            cuts &= cuts - 1;
            visit(start..offset + at, Edges { after_word, before_word: kinds[at + 1] == WORD });
            (start, after_word) = (offset + at, kinds[at] == WORD);
        }
        kinds[0] = kinds[BLOCK];
    }
    visit(start..text.len(), Edges { after_word, before_word: false });
}

fn classify(text: &str, offset: usize, kinds: &mut [ByteKind; BLOCK + 1]) {
    let bytes = &text.as_bytes()[offset..];
    // The zeros that fill up the last block are control characters, which allow no cut.
    let block = bytes.first_chunk::<BLOCK>().copied().unwrap_or_else(|| {
        let mut padded = [0; BLOCK];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    });
    for (kind, byte) in kinds[1..].iter_mut().zip(block) {
        *kind = ascii_kind(byte);
    }
    if block.is_ascii() {
        return;
    }
    let mut beyond_ascii = bits(block.map(|byte| byte >> 7));
    while beyond_ascii != 0 {
        let at = beyond_ascii.trailing_zeros() as usize;
        let start = text.floor_char_boundary(offset + at);
        let Some(character) = text[start..].chars().next() else { return };
        let kind = wide_kind(character);
        for at in at..BLOCK.min(start + character.len_utf8() - offset) {
            kinds[at + 1] = kind;
            beyond_ascii &= beyond_ascii - 1;
        }
    }
}

/// Free of branches and tables, so that the compiler handles many bytes at once.
fn ascii_kind(byte: u8) -> ByteKind {
    let is_control = ((byte < b' ') & (byte != b'\t') & (byte != b'\n')) | (byte == 0x7F);
    (u8::from((byte | 0x20).wrapping_sub(b'a') < 26) * WORD)
        | (u8::from(byte.is_ascii_digit()) * NUMBER)
        | (u8::from(is_control) * (HOLDS_PREVIOUS | HOLDS_NEXT))
        // An apostrophe changes how the word after it is marked.
        | (u8::from(byte == b'\'') * HOLDS_NEXT)
}

fn wide_kind(character: char) -> ByteKind {
    let properties = Properties::of(character);
    match properties.class() {
        CharacterClass::Letter if properties.is_stable() => WORD,
        CharacterClass::Ideograph | CharacterClass::Punctuation | CharacterClass::Symbol if properties.is_stable() => {
            GAP
        }
        _ => HOLDS_PREVIOUS | HOLDS_NEXT,
    }
}

/// A bit for each byte of the block that starts a chunk.
fn cuts(kinds: &[ByteKind; BLOCK + 1]) -> u64 {
    bits(std::array::from_fn(|at| {
        let (previous, next) = (kinds[at], kinds[at + 1]);
        let held = (previous & HOLDS_NEXT) | (next & HOLDS_PREVIOUS);
        u8::from(((previous ^ next) & (WORD | NUMBER) != 0) & (held == 0))
    }))
}

/// Packs flags of 0 or 1 into bits. The product gathers the low bits of eight bytes in its top byte.
pub(super) fn bits(flags: [u8; BLOCK]) -> u64 {
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| (bits << 8) | gather(eight))
}
