//! Claude's two vocabularies, and the fewest of their pieces that tile a marked text.

pub(super) static V3: Vocabulary =
    Vocabulary { id: 0, cells: include_bytes!("data/v3.trie").as_chunks().0, folds_quotes: true, marks_capitals: true };

pub(super) static V4_7: Vocabulary = Vocabulary {
    id: 1,
    cells: include_bytes!("data/v4.7.trie").as_chunks().0,
    folds_quotes: false,
    marks_capitals: false,
};

/// A cell holds the byte that leads to it, whether a piece ends there, and where its children start.
const ENDS_PIECE_SHIFT: u32 = 8;
const BASE_SHIFT: u32 = 9;

/// More than the bytes of the longest piece.
const LOOKAHEAD: usize = 256;
/// A run of one byte that is sure to be tiled with its longest piece somewhere, whatever lies around it.
const RUN_KEPT: usize = LOOKAHEAD * LOOKAHEAD;

pub(super) struct Vocabulary {
    /// Tells the vocabularies apart in the memo.
    pub(super) id: u8,
    /// A double-array trie, written by scripts/vocabularies.py.
    cells: &'static [[u8; 4]],
    /// Curly quotes count as straight ones.
    pub(super) folds_quotes: bool,
    /// A word in capitals is spelled as a marker and its lower case.
    pub(super) marks_capitals: bool,
}

impl Vocabulary {
    /// The fewest pieces that tile `marked`. Any single byte is a piece.
    pub(super) fn fewest_pieces(&self, marked: &[u8]) -> u64 {
        if marked.len() < u64::BITS as usize {
            self.tile_short(marked)
        } else if marked.len() <= RUN_KEPT {
            self.tile_long(marked)
        } else {
            let (shortened, removed) = self.shorten_runs(marked);
            self.tile_long(&shortened) + removed
        }
    }

    /// Takes the longest piece out of very long runs of one byte, as often as it goes, and says how often.
    ///
    /// This is exact: among as many shorter pieces as the longest has bytes, some add up to a multiple of it.
    fn shorten_runs(&self, marked: &[u8]) -> (Vec<u8>, u64) {
        let (mut shortened, mut removed) = (Vec::new(), 0);
        for mut run in marked.chunk_by(|left, right| left == right) {
            if run.len() > RUN_KEPT {
                let mut longest = 1;
                self.walk(run, |length, is_piece| longest = if is_piece { length } else { longest });
                let pieces = (run.len() - RUN_KEPT) / longest;
                run = &run[pieces * longest..];
                removed += pieces as u64;
            }
            shortened.extend_from_slice(run);
        }
        (shortened, removed)
    }

    /// A breadth-first search with positions as bits. Most words end it in one or two walks.
    fn tile_short(&self, marked: &[u8]) -> u64 {
        let end = 1_u64 << marked.len();
        let (mut reached, mut frontier, mut pieces) = (1_u64, 1_u64, 0);
        while reached < end {
            let before = reached;
            while frontier != 0 && reached < end {
                let start = frontier.ilog2() as usize;
                frontier ^= 1 << start;
                reached |= 2 << start;
                self.walk(&marked[start..], |length, is_piece| reached |= u64::from(is_piece) << (start + length));
            }
            frontier = reached & !before;
            pieces += 1;
        }
        pieces
    }

    /// Dynamic programming over a ring, so memory does not grow with the text.
    fn tile_long(&self, marked: &[u8]) -> u64 {
        let mut fewest = [u64::MAX; LOOKAHEAD];
        fewest[0] = 0;
        for start in 0..marked.len() {
            let next = std::mem::replace(&mut fewest[start % LOOKAHEAD], u64::MAX) + 1;
            let mut offer = |length: usize, is_piece: bool| {
                let slot = &mut fewest[(start + length) % LOOKAHEAD];
                *slot = (*slot).min(if is_piece { next } else { u64::MAX });
            };
            offer(1, true);
            self.walk(&marked[start..], offer);
        }
        fewest[marked.len() % LOOKAHEAD]
    }

    /// Visits each prefix of `bytes` that some piece starts with: its length, and whether it is a piece.
    fn walk(&self, bytes: &[u8], mut visit: impl FnMut(usize, bool)) {
        let mut cell = u32::from_le_bytes(self.cells[0]);
        for (index, &byte) in bytes.iter().enumerate() {
            cell = u32::from_le_bytes(self.cells[(cell >> BASE_SHIFT) as usize + usize::from(byte)]);
            if cell as u8 != byte {
                return;
            }
            visit(index + 1, (cell >> ENDS_PIECE_SHIFT) & 1 == 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_a_run_keeps_its_count() {
        for (vocabulary, byte, extra) in [(&V3, b'=', 1001), (&V4_7, b'-', 77), (&V4_7, b' ', 250), (&V3, b'a', 9)] {
            let marked = [b"<!", &vec![byte; RUN_KEPT + extra][..], b">"].concat();
            assert!(vocabulary.shorten_runs(&marked).1 > 0);
            assert_eq!(vocabulary.fewest_pieces(&marked), vocabulary.tile_long(&marked));
        }
    }
}
