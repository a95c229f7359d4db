//! A transcript as a stream of events, whichever agent wrote it.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::lines::{self, Line};
use crate::model::{Agent, Error, Explain, Notice, Notices, Result};
use crate::read::event::Observer;
use crate::read::files;

const DAMAGE: &str = "damaged lines";
/// Damaged lines beyond this many in one file are only counted.
const DAMAGE_NOTICES: usize = 1000;
/// Enough to reach the id and the time of the last record.
const BOOKMARK_BYTES: u64 = 1024;

/// Turns the lines of one agent's transcript into events.
pub(crate) trait Decode {
    /// Takes a line that is not empty, and describes its damage if anything of it was lost.
    fn take(&mut self, number: usize, line: &[u8], observer: &mut dyn Observer) -> Option<&'static str>;

    /// Delivers what it has held back for a later line.
    fn end(&mut self, _observer: &mut dyn Observer) {}

    /// Says whether any line so far was a record of its agent's.
    fn is_transcript(&self) -> bool;

    /// Tells of a flaw in the file as a whole.
    fn flaw(&self) -> Option<Notice>;
}

/// Streams the main thread's events, up to and including `last_line`. In a subagent's file that is the subagent.
///
/// Fails when the file cannot be opened, is empty or is not a transcript.
pub(crate) fn read(
    path: &Path,
    last_line: Option<usize>,
    observer: &mut dyn Observer,
    notices: &mut Notices,
) -> Result<()> {
    let mut reading = Reading::new(path, observer);
    let mut scan = || {
        lines::for_each(lines::open(path)?, |number, line| {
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
    /// Gives `None` for an offset in the middle of a line.
    fn at(file: &mut File, offset: u64) -> Option<Self> {
        let mut before = vec![0; offset.min(BOOKMARK_BYTES) as usize];
        file.seek(SeekFrom::Start(offset - before.len() as u64)).ok()?;
        file.read_exact(&mut before).ok()?;
        before
            .ends_with(b"\n")
            .then(|| Self { offset, digest: foldhash::quality::FixedState::default().hash_one(&before) })
    }

    /// Whether the file has only grown since.
    pub(crate) fn holds(self, path: &Path) -> bool {
        files::open(path).is_ok_and(|mut file| Self::at(&mut file, self.offset) == Some(self))
    }
}

/// Streams the events of the lines that start at this offset or later, numbered from there. A compressed file is
/// read whole.
pub(crate) fn read_from(path: &Path, offset: u64, observer: &mut dyn Observer) -> io::Result<Option<Bookmark>> {
    let mut reading = Reading::new(path, observer);
    if lines::is_compressed(path) {
        lines::for_each(lines::open(path)?, |number, line| reading.take(number, line))?;
        reading.decoder.end(reading.observer);
        return Ok(None);
    }
    let mut file = files::open(path)?;
    let length = file.metadata()?.len();
    let start = offset.min(length).saturating_sub(1) & !1;
    // The first two bytes come along, since they say whether the file is UTF-16.
    let mut mark = Vec::new();
    if start > 0 {
        file.by_ref().take(2).read_to_end(&mut mark)?;
        file.seek(SeekFrom::Start(start))?;
    }
    lines::for_each(mark.as_slice().chain(file.by_ref().take(length - start)), |number, line| {
        if number == 1 && start > 0 { ControlFlow::Continue(()) } else { reading.take(number, line) }
    })?;
    reading.decoder.end(reading.observer);
    Ok(Bookmark::at(&mut file, length))
}

struct Reading<'a> {
    path: &'a Path,
    agent: Agent,
    observer: &'a mut dyn Observer,
    decoder: Box<dyn Decode>,
    has_text: bool,
    damage: Vec<(usize, &'static str)>,
    damaged_lines: usize,
}

impl<'a> Reading<'a> {
    fn new(path: &'a Path, observer: &'a mut dyn Observer) -> Self {
        let agent = Agent::of(path);
        Self {
            path,
            agent,
            observer,
            decoder: agent.decoder(path),
            has_text: false,
            damage: Vec::new(),
            damaged_lines: 0,
        }
    }

    fn take(&mut self, number: usize, line: Line) -> ControlFlow<()> {
        let damage = match line {
            Line::Whole(bytes) if bytes.trim_ascii().is_empty() => return ControlFlow::Continue(()),
            Line::Whole(bytes) => self.decoder.take(number, bytes.trim_ascii(), self.observer),
            Line::TooLong => Some(lines::TOO_LONG),
        };
        self.has_text = true;
        damage.into_iter().for_each(|damage| self.report(number, damage));
        if self.observer.is_done() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn report(&mut self, number: usize, damage: &'static str) {
        self.damaged_lines += 1;
        if self.damage.len() < DAMAGE_NOTICES {
            self.damage.push((number, damage));
        }
    }

    fn finish(mut self, notices: &mut Notices) -> Result<()> {
        self.decoder.end(self.observer);
        ensure!(self.has_text, "the file is empty; `ctxplan sessions` lists the sessions that have content");
        ensure!(
            self.decoder.is_transcript(),
            "the file is not a {} transcript (one JSON record a line); `ctxplan sessions` lists yours",
            self.agent.name()
        );
        notices.extend(self.decoder.flaw().map(|flaw| flaw.in_file(self.path)));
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
