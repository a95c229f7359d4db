//! Remembers the counts of chunks, for each thread, in two tables of fixed size.

use std::cell::RefCell;
use std::ops::Range;

use super::marking::Edges;
use super::openai::{self, OpenAiVocabulary};
use super::vocabulary::Vocabulary;
use super::{chunks, plain};

/// Scratch space beyond this is given back after a text.
const SCRATCH_KEPT: usize = 1 << 16;

thread_local! {
    static MEMO: RefCell<Memo> = RefCell::new(Memo { short: MemoTable::new(), long: MemoTable::new(), marked: Vec::new() });
}

struct Memo {
    /// Chunks of up to 14 bytes: 1 MiB.
    short: MemoTable<2, { 1 << 16 }>,
    /// Chunks of up to 62 bytes: 512 KiB.
    long: MemoTable<8, { 1 << 13 }>,
    marked: Vec<u8>,
}

pub(super) fn count(vocabulary: &Vocabulary, text: &str) -> u64 {
    MEMO.with_borrow_mut(|Memo { short, long, marked }| {
        let mut total = 0;
        chunks::for_each(
            text,
            #[inline(always)]
            |range, edges| {
                let context = vocabulary.id << 2 | u8::from(edges.after_word) << 1 | u8::from(edges.before_word);
                let chunk = Chunk { text, range, context };
                total += short.get_or(&chunk, || count_rare(&chunk, vocabulary, edges, long, marked));
            },
        );
        marked.clear();
        marked.shrink_to(SCRATCH_KEPT);
        total
    })
}

pub(super) fn count_openai(vocabulary: &OpenAiVocabulary, text: &str) -> u64 {
    MEMO.with_borrow_mut(|Memo { short, long, .. }| {
        let mut total = 0;
        openai::for_each_chunk(text, |range| {
            let (chunk, own) = (Chunk { text, range: range.clone(), context: vocabulary.id << 2 }, &text[range]);
            total += short.get_or(&chunk, || long.get_or(&chunk, || vocabulary.count(own)));
        });
        total
    })
}

#[inline(never)]
fn count_rare<const SLOTS: usize>(
    chunk: &Chunk<'_>,
    vocabulary: &Vocabulary,
    edges: Edges,
    long: &mut MemoTable<8, SLOTS>,
    marked: &mut Vec<u8>,
) -> u64 {
    let text = &chunk.text[chunk.range.clone()];
    // Both vocabularies hold every group of one to three digits.
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.len().div_ceil(3) as u64;
    }
    let mut count = || plain::count(vocabulary, text, edges, marked);
    if text.len() <= 14 { count() } else { long.get_or(chunk, count) }
}

struct Chunk<'a> {
    text: &'a str,
    range: Range<usize>,
    /// All else on which the count depends: the vocabulary, and what stands on each side.
    context: u8,
}

/// A slot holds a chunk's bytes, then two more: its context and its count. A newcomer takes over its slot.
struct MemoTable<const WORDS: usize, const SLOTS: usize> {
    slots: Vec<[u64; WORDS]>,
}

impl<const WORDS: usize, const SLOTS: usize> MemoTable<WORDS, SLOTS> {
    const LONGEST: usize = WORDS * 8 - 2;
    const CONTEXT_SHIFT: u32 = 48;
    const COUNT_SHIFT: u32 = 56;
    /// For each length, the bits of a slot that the chunk's bytes fill.
    const MASKS: [[u64; WORDS]; 64] = {
        let mut masks = [[0; WORDS]; 64];
        let mut length = 1;
        while length <= Self::LONGEST {
            masks[length] = masks[length - 1];
            masks[length][(length - 1) / 8] |= 0xFF << ((length - 1) % 8 * 8);
            length += 1;
        }
        masks
    };

    fn new() -> Self {
        Self { slots: vec![[0; WORDS]; SLOTS] }
    }

    #[inline(always)]
    fn get_or(&mut self, chunk: &Chunk<'_>, count: impl FnOnce() -> u64) -> u64 {
        let Some(key) = Self::key(chunk) else { return count() };
        let hash =
            key.iter().fold(0_u64, |hash, word| (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let slot = &mut self.slots[(hash >> (u64::BITS - SLOTS.ilog2())) as usize];
        let differences = (0..WORDS - 1).fold(0, |bits, at| bits | (slot[at] ^ key[at]));
        if differences | ((slot[WORDS - 1] ^ key[WORDS - 1]) << 8) == 0 {
            return slot[WORDS - 1] >> Self::COUNT_SHIFT;
        }
        let count = count();
        if let Ok(small) = u8::try_from(count) {
            *slot = key;
            slot[WORDS - 1] |= u64::from(small) << Self::COUNT_SHIFT;
        }
        count
    }

    /// The bytes are stored inverted: no UTF-8 byte is then zero, so the padding cannot be taken for text.
    #[inline(always)]
    fn key(chunk: &Chunk<'_>) -> Option<[u64; WORDS]> {
        let length = chunk.range.end - chunk.range.start;
        if length > Self::LONGEST {
            return None;
        }
        let bytes = &chunk.text.as_bytes()[chunk.range.start..];
        let words = bytes.as_chunks().0.first_chunk::<WORDS>().copied().unwrap_or_else(|| {
            let mut padded = [[0; 8]; WORDS];
            padded.as_flattened_mut()[..bytes.len()].copy_from_slice(bytes);
            padded
        });
        let mut key: [u64; WORDS] = std::array::from_fn(|at| !u64::from_le_bytes(words[at]) & Self::MASKS[length][at]);
        key[WORDS - 1] |= u64::from(chunk.context) << Self::CONTEXT_SHIFT;
        Some(key)
    }
}
