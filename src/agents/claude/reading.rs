//! The lines of a transcript as records, with as little parsing as the observer's needs allow.

use std::ops::ControlFlow;
use std::path::Path;

use super::decoder::Decoder;
use super::{locate, raw, salvage, skim};
use crate::agents::lines::{self, Line};
use crate::agents::transcript::Decode;
use crate::model::Notice;
use crate::model::figure::plural;
use crate::read::event::{Observer, Reach};
use crate::read::files;

pub(super) struct LineReader {
    decoder: Decoder,
    /// Room for a line without the part that is skimmed over.
    skimmed: String,
}

impl LineReader {
    pub(super) fn new(path: &Path) -> Self {
        Self { decoder: Decoder::of_file(locate::is_subagent(path)), skimmed: String::new() }
    }

    /// Passes over a line that need not be parsed. One that looks damaged is parsed anyway, and so is every line until
    /// one shows that this is a transcript.
    fn skip(&mut self, number: usize, line: &[u8], reach: Reach) -> bool {
        if !self.decoder.is_transcript || !line.starts_with(b"{") || !line.ends_with(b"}") {
            return false;
        }
        if let Some(uuid) = (reach != Reach::Everything).then(|| skim::mere_link(line)).flatten() {
            self.decoder.chain.admit(uuid, "", number);
            return true;
        }
        let is_needless = skim::is_needless(line, reach, self.decoder.has_opened);
        self.decoder.has_gaps |= is_needless;
        is_needless
    }
}

impl Decode for LineReader {
    fn take(&mut self, number: usize, line: &[u8], observer: &mut dyn Observer) -> Option<&'static str> {
        let reach = observer.wants().reach;
        if self.skip(number, line, reach) {
            return None;
        }
        let mut deliver = |raw: &mut raw::RawLine<'_>| self.decoder.decode(number, raw, observer);
        // Checking the line's UTF-8 once is much faster than serde_json's check of each string.
        let Ok(text) = simdutf8::basic::from_utf8(line) else { return salvage::recover(line, deliver) };
        if let Some(raw) = &mut skim::tool_result(text, &mut self.skimmed) {
            deliver(raw);
            return None;
        }
        if let Some(raw) = &mut skim::bare_reply(text, reach, &mut self.skimmed) {
            deliver(raw);
            return None;
        }
        let Ok(raw) = &mut serde_json::from_str(text) else { return salvage::recover(line, deliver) };
        deliver(raw);
        None
    }

    fn is_transcript(&self) -> bool {
        self.decoder.is_transcript
    }

    fn flaw(&self) -> Option<Notice> {
        // Where lines were skipped, so were their repeats.
        let (line, count) = self.decoder.repeats.filter(|_| !self.decoder.has_gaps)?;
        let repeats = plural(count, "earlier message");
        let message = message!("the client wrote {} again, the first here; each counts once", repeats);
        Some(Notice::new("repeated-history", message).of_flaw("repeated lines").on_line(line))
    }
}

/// The line that holds the record with this id.
pub(super) fn line_of_record(path: &Path, uuid: &str) -> Option<usize> {
    let (needle, mut found) = (memchr::memmem::Finder::new(uuid), None);
    let is_it = |bytes: &[u8]| {
        serde_json::from_slice::<raw::RawLine>(bytes).is_ok_and(|record| raw::as_str(&record.uuid) == uuid)
    };
    let search = lines::for_each(files::open(path).ok()?, |number, line| match line {
        Line::Whole(bytes) if needle.find(bytes).is_some() && is_it(bytes) => {
            found = Some(number);
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    search.ok().and(found)
}
