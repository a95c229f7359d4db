//! What the user pinned and unpinned in one session: a small JSON file under Claude Code's folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::claude::locate;
use super::files;
use crate::model::text::Name;
use crate::model::{Explain, Notice, Notices, Result};

/// The code of the notice for a file that cannot be used.
pub(crate) const UNUSABLE: &str = "unusable-pins";
const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pins {
    version: u64,
    /// Required, so that a misspelt key does not pass for an empty list.
    pub(crate) pins: Vec<Entry>,
    /// Sentences of the transcript that are not to be carried.
    #[serde(default)]
    pub(crate) dropped: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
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
        claude_dir.join("ctxplan").join("pins").join(format!("{}.json", locate::id_of(transcript)))
    }

    /// For those who only read: a file that cannot be used gives a notice and no pins.
    pub(crate) fn load(claude_dir: &Path, transcript: &Path, notices: &mut Notices) -> Self {
        let path = Self::path(claude_dir, transcript);
        Self::open(&path).unwrap_or_else(|error| {
            notices.push(
                Notice::new(UNUSABLE, message!("the pins are left out: {}; mend or delete the file", error.cause()))
                    .in_file(path),
            );
            Self::default()
        })
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let parsed = match files::read_text(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            text => text.map_err(Into::into).and_then(|text| Self::parse(&text)),
        };
        parsed.with_context(|| message!("cannot use {} (mend or delete it)", path))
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
