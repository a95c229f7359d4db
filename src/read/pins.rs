//! What the user pinned and unpinned in one session: a small JSON file under Claude Code's folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files;
use crate::agents::claude::lineage::{self, Overlap};
use crate::agents::locate;
use crate::model::text::Name;
use crate::model::{Error, Explain, Notice, Notices, Result};

/// The code of the notice for a file that cannot be used.
pub(crate) const UNUSABLE: &str = "unusable-pins";
const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pins {
    version: u64,
    /// Required, so that a misspelt key does not pass for an empty list.
    pub(crate) pins: Vec<PinEntry>,
    /// Sentences of the transcript that are not to be carried.
    #[serde(default)]
    pub(crate) dropped: Vec<PinEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PinEntry {
    pub(crate) text: String,
    /// The line that the transcript had reached.
    #[serde(default)]
    pub(crate) line: usize,
}

impl Default for Pins {
    fn default() -> Self {
        Self { version: FORMAT_VERSION, pins: Vec::new(), dropped: Vec::new() }
    }
}

impl Pins {
    /// Where the pins of this transcript's session are kept.
    pub(crate) fn path(claude_dir: &Path, transcript: &Path) -> PathBuf {
        folder(claude_dir).join(format!("{}.json", locate::id_of(transcript)))
    }

    /// Serves those who only read: a file that cannot be used gives a notice and no pins.
    pub(crate) fn load(claude_dir: &Path, transcript: &Path, notices: &mut Notices) -> Self {
        let opened = Self::open(claude_dir, transcript, notices);
        opened
            .inspect_err(|error| notices.push(unusable(&Self::path(claude_dir, transcript), error)))
            .unwrap_or_default()
    }

    /// Serves those who write: the session's own file must be usable.
    pub(crate) fn open(claude_dir: &Path, transcript: &Path, notices: &mut Notices) -> Result<Self> {
        let own = Self::stored(&Self::path(claude_dir, transcript))?;
        Ok(own.unwrap_or_else(|| Self::inherited(claude_dir, transcript, notices)))
    }

    /// What a session without a file of its own has from its relatives: all that they held before they parted.
    fn inherited(claude_dir: &Path, transcript: &Path, notices: &mut Notices) -> Self {
        let files = files::entries(&folder(claude_dir));
        let beside = files.map(|file| transcript.with_file_name(locate::id_of(&file) + ".jsonl"));
        let mut overlaps = lineage::overlaps(transcript, beside.filter(|other| other.is_file()).collect());
        // The nearest relative has the last word.
        overlaps.sort_by_key(|overlap| (overlap.lines.len(), overlap.other.clone()));
        let mut pins = Self::default();
        for overlap in overlaps {
            let path = Self::path(claude_dir, &overlap.other);
            let theirs = Self::stored(&path).inspect_err(|error| notices.push(unusable(&path, error)));
            pins.take_over(theirs.ok().flatten().unwrap_or_default(), &overlap);
        }
        pins
    }

    fn take_over(&mut self, theirs: Self, overlap: &Overlap) {
        let shared = |entry: PinEntry| Some(PinEntry { line: overlap.own_line(entry.line)?, ..entry });
        for entry in theirs.dropped.into_iter().filter_map(shared) {
            self.drop_text(entry);
        }
        for entry in theirs.pins.into_iter().filter_map(shared) {
            self.pin(entry);
        }
    }

    pub(crate) fn pin(&mut self, entry: PinEntry) {
        if self.pins.iter().all(|pin| pin.text != entry.text) {
            self.pins.push(entry);
        }
    }

    /// A pin may repeat a sentence of the transcript, which would otherwise take its place.
    pub(crate) fn drop_text(&mut self, entry: PinEntry) {
        self.pins.retain(|pin| pin.text != entry.text);
        self.dropped.retain(|earlier| earlier.text != entry.text);
        self.dropped.push(entry);
    }

    fn stored(path: &Path) -> Result<Option<Self>> {
        let parsed = match files::read_text(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            text => text.map_err(Into::into).and_then(|text| Self::parse(&text)),
        };
        parsed.map(Some).with_context(|| message!("cannot use {} (mend or delete it)", path))
    }

    fn parse(text: &str) -> Result<Self> {
        let value: serde_json::Value = serde_json::from_str(text)?;
        let version = &value["version"];
        ensure!(
            *version == FORMAT_VERSION,
            "it has version {}, and this ctxplan reads version {}",
            Name::new(version.to_string()),
            FORMAT_VERSION
        );
        Ok(serde_json::from_value(value)?)
    }
}

pub(crate) fn folder(claude_dir: &Path) -> PathBuf {
    files::own_folder(claude_dir).join("pins")
}

fn unusable(path: &Path, error: &Error) -> Notice {
    Notice::new(UNUSABLE, message!("the pins are left out: {}; mend or delete the file", error.cause())).in_file(path)
}
