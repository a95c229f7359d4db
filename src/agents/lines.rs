//! A byte stream as numbered lines, in bounded memory.

use std::io::{self, BufReader, Read};
use std::mem::take;
use std::ops::ControlFlow;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use ruzstd::decoding::StreamingDecoder;

use crate::read::files;

/// Many readers need only the first lines, so the reads start small.
const FIRST_READ_BYTES: usize = 16 << 10;
const LARGEST_READ_BYTES: usize = 128 << 10;
const LONGEST_LINE_BYTES: usize = 128 << 20;
pub(super) const TOO_LONG: &str = "the line is over the limit of 128 MiB and was skipped";

pub(super) enum Line<'a> {
    Whole(&'a [u8]),
    TooLong,
}

impl<'a> Line<'a> {
    fn of(bytes: &'a [u8], has_dropped_start: bool) -> Self {
        if has_dropped_start || bytes.len() > LONGEST_LINE_BYTES { Self::TooLong } else { Self::Whole(bytes) }
    }
}

pub(super) fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// Gives a transcript's bytes. A live session keeps growing, so they end where the file ends now.
pub(super) fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = files::open(path)?;
    let length = file.metadata()?.len();
    if !is_compressed(path) {
        return Ok(Box::new(file.take(length)));
    }
    let unpacked = StreamingDecoder::new(BufReader::new(file));
    Ok(Box::new(unpacked.map_err(|_| io::Error::other(message!("it is not compressed with zstd")))?))
}

/// Gives the bytes as UTF-8, whatever byte-order mark they start with.
pub(super) fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

pub(super) fn for_each(source: impl Read, mut visit: impl FnMut(usize, Line) -> ControlFlow<()>) -> io::Result<()> {
    let (mut source, mut buffer) = (decoded(source), Vec::new());
    // The buffer starts with the part of a line that the last read left unfinished.
    let (mut number, mut unfinished, mut has_dropped_start) = (0, 0, false);
    let mut read_bytes = FIRST_READ_BYTES;
    loop {
        buffer.resize(buffer.len().max(unfinished + read_bytes), 0);
        let filled = unfinished + source.read(&mut buffer[unfinished..unfinished + read_bytes])?;
        if filled == unfinished {
            let _ = visit(number + 1, Line::of(&buffer[..filled], has_dropped_start));
            return Ok(());
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer[unfinished..filled]).map(|offset| unfinished + offset) {
            number += 1;
            if visit(number, Line::of(&buffer[start..end], take(&mut has_dropped_start))).is_break() {
                return Ok(());
            }
            start = end + 1;
        }
        if filled - start > LONGEST_LINE_BYTES {
            (start, has_dropped_start) = (filled, true);
        }
        if start > 0 {
            buffer.copy_within(start..filled, 0);
        }
        unfinished = filled - start;
        read_bytes = (read_bytes * 2).min(LARGEST_READ_BYTES);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives each line's length, or `None` for one that is too long.
    fn lengths(source: impl Read) -> Vec<Option<usize>> {
        let mut lengths = Vec::new();
        let measure = |number, line: Line| {
            assert_eq!(number, lengths.len() + 1);
            lengths.push(if let Line::Whole(bytes) = line { Some(bytes.len()) } else { None });
            ControlFlow::Continue(())
        };
        for_each(source, measure).unwrap();
        lengths
    }

    #[test]
    fn a_line_is_whole_wherever_the_reads_end() {
        let sizes = [0, FIRST_READ_BYTES - 2, 1, 3 * LARGEST_READ_BYTES, 0, LARGEST_READ_BYTES - 1, 7];
        let text = sizes.map(|size| "x".repeat(size)).join("\n");
        assert_eq!(lengths(text.as_bytes()), sizes.map(Some));
    }

    #[test]
    fn only_a_line_over_the_limit_is_skipped() {
        for (size, expected) in [(LONGEST_LINE_BYTES, Some(LONGEST_LINE_BYTES)), (LONGEST_LINE_BYTES + 500_000, None)] {
            let source = b"one\n".chain(io::repeat(b'x').take(size as u64)).chain(&b"\nthree"[..]);
            assert_eq!(lengths(source), [Some(3), expected, Some(5)]);
        }
    }
}
