//! Claude Code's transcripts as a stream of events. No other code knows their format.
//!
//! The reader hides the format's traps: damaged lines, repeated history, side chains, the several lines
//! of one call, and results that arrive apart from their tool call.

pub(crate) mod accounts;
mod answers;
mod attachment;
mod chain;
mod decoder;
pub(crate) mod family;
pub(crate) mod glimpse;
mod images;
pub(crate) mod lineage;
mod lines;
pub(crate) mod locate;
mod message;
mod payload;
pub(crate) mod plan;
pub(crate) mod projects;
mod raw;
mod salvage;
mod shell_reads;
pub(crate) mod sieve;
mod skim;
pub(crate) mod stores;
mod tools;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::event::{Observer, Reach};
use super::files;
use crate::model::figure::plural;
use crate::model::{Error, Explain, Notice, Notices, Result};
use decoder::Decoder;
use lines::Line;
pub(crate) use message::channel_of;
pub(crate) use tools::server_of;

const DAMAGE: &str = "damaged lines";
/// Damaged lines beyond this many in one file are only counted.
const DAMAGE_NOTICES: usize = 1000;
/// Enough to reach the id and the time of the last record.
const BOOKMARK_BYTES: u64 = 1024;

/// Streams the main thread's events, up to and including `last_line`. In a subagent's file that is the subagent.
///
/// Fails when the file cannot be opened, is empty or is not a transcript.
pub(crate) fn read(
    path: &Path,
    last_line: Option<usize>,
    observer: &mut impl Observer,
    notices: &mut Notices,
) -> Result<()> {
    let mut reading = Reading::new(path, observer);
    let mut scan = || {
        let file = files::open(path)?;
        // A live session keeps growing; what is there now is one consistent moment.
        let length = file.metadata()?.len();
        lines::for_each(file.take(length), |number, line| {
            if last_line.is_some_and(|last| number > last) {
                ControlFlow::Break(())
            } else {
                reading.take(number, line)
            }
        })
    };
    let scanned = scan().map_err(Error::from);
    scanned.and_then(|()| reading.finish(notices)).with_context(|| message!("cannot read {}", path))
}

/// The end of what was read of a transcript, and enough of that to know the file again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bookmark {
    pub(crate) offset: u64,
    digest: u64,
}

impl Bookmark {
    /// `None` in the middle of a line.
    fn at(file: &mut File, offset: u64) -> Option<Self> {
        let mut before = vec![0; offset.min(BOOKMARK_BYTES) as usize];
        file.seek(SeekFrom::Start(offset - before.len() as u64)).ok()?;
        file.read_exact(&mut before).ok()?;
        before.ends_with(b"\n").then(|| Self { offset, digest: chain::fingerprint(&String::from_utf8_lossy(&before)) })
    }

    /// Whether the file has only grown since.
    pub(crate) fn holds(self, path: &Path) -> bool {
        files::open(path).is_ok_and(|mut file| Self::at(&mut file, self.offset) == Some(self))
    }
}

/// Streams the events of the lines that start at this offset or later, numbered from there.
pub(crate) fn read_from(path: &Path, offset: u64, observer: &mut impl Observer) -> io::Result<Option<Bookmark>> {
    let mut file = files::open(path)?;
    let length = file.metadata()?.len();
    let start = offset.min(length).saturating_sub(1) & !1;
    // The first two bytes come along, since they say whether the file is UTF-16.
    let mut mark = Vec::new();
    if start > 0 {
        file.by_ref().take(2).read_to_end(&mut mark)?;
        file.seek(SeekFrom::Start(start))?;
    }
    let mut reading = Reading::new(path, observer);
    lines::for_each(mark.as_slice().chain(file.by_ref().take(length - start)), |number, line| {
        if number == 1 && start > 0 { ControlFlow::Continue(()) } else { reading.take(number, line) }
    })?;
    Ok(Bookmark::at(&mut file, length))
}

/// The line that holds the record with this id.
fn line_of_record(path: &Path, uuid: &str) -> Option<usize> {
    let (needle, mut found) = (memchr::memmem::Finder::new(uuid), None);
    let is_it =
        |bytes: &[u8]| serde_json::from_slice::<raw::Line>(bytes).is_ok_and(|record| raw::as_str(&record.uuid) == uuid);
    let search = lines::for_each(files::open(path).ok()?, |number, line| match line {
        Line::Whole(bytes) if needle.find(bytes).is_some() && is_it(bytes) => {
            found = Some(number);
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    search.ok().and(found)
}

struct Reading<'a, O> {
    path: &'a Path,
    observer: &'a mut O,
    decoder: Decoder,
    has_text: bool,
    damage: Vec<(usize, &'static str)>,
    damaged_lines: usize,
    /// Room for a line without the part that is skimmed over.
    skimmed: String,
}

impl<'a, O: Observer> Reading<'a, O> {
    fn new(path: &'a Path, observer: &'a mut O) -> Self {
        let is_subagent = locate::is_subagent(path);
        Self {
            path,
            observer,
            decoder: Decoder::of_file(is_subagent),
            has_text: false,
            damage: Vec::new(),
            damaged_lines: 0,
            skimmed: String::new(),
        }
    }

    fn take(&mut self, number: usize, line: Line) -> ControlFlow<()> {
        match line {
            Line::Whole(bytes) => self.parse(number, bytes.trim_ascii()),
            Line::TooLong => self.report(number, lines::TOO_LONG),
        }
        if self.observer.is_done() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn parse(&mut self, number: usize, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        self.has_text = true;
        if self.skip(number, bytes) {
            return;
        }
        let wants = self.observer.wants();
        let mut deliver = |raw: &mut raw::Line<'_>| self.decoder.decode(number, raw, self.observer);
        // Checking the line's UTF-8 once is much faster than serde_json's check of each string.
        if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
            if let Some(raw) = &mut skim::tool_result(text, &mut self.skimmed) {
                return deliver(raw);
            }
            if let Some(raw) = &mut skim::bare_reply(text, wants.reach, &mut self.skimmed) {
                return deliver(raw);
            }
            if let Ok(raw) = &mut serde_json::from_str(text) {
                return deliver(raw);
            }
        }
        if let Some(damage) = salvage::recover(bytes, deliver) {
            self.report(number, damage);
        }
    }

    /// Passes over a line that need not be parsed. One that looks damaged is parsed anyway, and so is every line until
    /// one shows that this is a transcript.
    fn skip(&mut self, number: usize, line: &[u8]) -> bool {
        if !self.decoder.is_transcript || !line.starts_with(b"{") || !line.ends_with(b"}") {
            return false;
        }
        let reach = self.observer.wants().reach;
        if let Some(uuid) = (reach != Reach::Everything).then(|| skim::mere_link(line)).flatten() {
            self.decoder.chain.admit(uuid, "", number);
            return true;
        }
        let is_needless = skim::is_needless(line, reach, self.decoder.has_opened);
        self.decoder.has_gaps |= is_needless;
        is_needless
    }

    fn report(&mut self, number: usize, damage: &'static str) {
        self.has_text = true;
        self.damaged_lines += 1;
        if self.damage.len() < DAMAGE_NOTICES {
            self.damage.push((number, damage));
        }
    }

    fn finish(self, notices: &mut Notices) -> Result<()> {
        ensure!(self.has_text, "the file is empty; `ctxplan sessions` lists the sessions that have content");
        ensure!(
            self.decoder.is_transcript,
            "the file is not a Claude Code transcript (one JSON record a line); `ctxplan sessions` lists yours"
        );
        // Where lines were skipped, so were their repeats.
        if let Some((line, count)) = self.decoder.repeats.filter(|_| !self.decoder.has_gaps) {
            let message = message!(
                "the client wrote {} again, the first here; each counts once",
                plural(count, "earlier message")
            );
            notices.push(
                Notice::new("repeated-history", message).of_flaw("repeated lines").in_file(self.path).on_line(line),
            );
        }
        let unlisted = self.damaged_lines - self.damage.len();
        notices.extend(self.damage.into_iter().map(|(line, damage)| {
            Notice::new("damaged-line", damage).of_flaw(DAMAGE).in_file(self.path).on_line(line)
        }));
        if unlisted > 0 {
            notices.push(
                Notice::new("damaged-lines", message!("{} further damaged lines were skipped", unlisted))
                    .of_flaw(DAMAGE)
                    .in_file(self.path),
            );
        }
        Ok(())
    }
}
