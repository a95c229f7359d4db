//! A byte stream as numbered lines, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use ruzstd::decoding::StreamingDecoder;

use crate::read::files;

const BUFFER_BYTES: usize = 128 << 10;
const LONGEST_LINE_BYTES: usize = 128 << 20;
pub(super) const TOO_LONG: &str = "the line is over the limit of 128 MiB and was skipped";

pub(super) enum Line<'a> {
    Whole(&'a [u8]),
    TooLong,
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
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, decoded(source));
    let mut partial = Partial::default();
    let mut number = 0;
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            let _ = visit(number + 1, partial.ended_by(b""));
            return Ok(());
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chunk) {
            number += 1;
            if visit(number, partial.ended_by(&chunk[start..end])).is_break() {
                return Ok(());
            }
            partial.clear();
            start = end + 1;
        }
        partial.extend(&chunk[start..]);
        let consumed = chunk.len();
        reader.consume(consumed);
    }
}

/// The start of a line that runs past the buffer. Other lines are never copied.
#[derive(Default)]
struct Partial {
    bytes: Vec<u8>,
    is_too_long: bool,
}

impl Partial {
    fn extend(&mut self, more: &[u8]) {
        self.is_too_long |= self.bytes.len() + more.len() > LONGEST_LINE_BYTES;
        if !self.is_too_long {
            self.bytes.extend_from_slice(more);
        }
    }

    fn ended_by<'a>(&'a mut self, end: &'a [u8]) -> Line<'a> {
        if self.bytes.is_empty() {
            return Line::Whole(end);
        }
        self.extend(end);
        if self.is_too_long { Line::TooLong } else { Line::Whole(&self.bytes) }
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.is_too_long = false;
    }
}
