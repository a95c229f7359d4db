//! The user's settings file, changed in its own style and with a backup.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::cli::write;
use crate::model::{Explain, Notices, Result};
use crate::read::settings::{Object, read_object};
use crate::read::workspace::tree::Disk;
use crate::read::{files, json};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) struct SettingsFile {
    path: PathBuf,
    /// `None` when there is no file yet.
    bytes: Option<Vec<u8>>,
    pub(super) values: Object,
}

impl SettingsFile {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let bytes = match files::read_bytes(path) {
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => None,
            bytes => Some(bytes.with_context(|| message!("cannot read {}", path))?),
        };
        let mut notices = Notices::default();
        let values = read_object(&Disk, path, &mut notices).unwrap_or_default();
        if let Some(notice) = notices.into_iter().next() {
            bail!("{} was left as it is. {}", path, notice.message);
        }
        let Ok(text) = std::str::from_utf8(bytes.as_deref().unwrap_or_default()) else {
            bail!("{} was left as it is: it is not UTF-8; save it as UTF-8", path);
        };
        let is_whole = json::without_lone_surrogates(text) == text;
        ensure!(is_whole, "{} was left as it is: a string in it holds half an emoji, which would be lost", path);
        Ok(Self { path: path.to_owned(), bytes, values })
    }

    /// Writes these values as UTF-8 in the file's own style, and gives the path of the backup.
    pub(super) fn save(&self, values: &Object) -> Result<Option<PathBuf>> {
        let is_read_only = files::is_read_only(&self.path);
        ensure!(!is_read_only, "{} is read-only; add what `ctxplan setup` prints to its source", self.path);
        let text = self.styled(values)?;
        let backup = self.bytes.as_deref().map(|bytes| self.back_up(bytes)).transpose()?;
        write::private(&self.path, text.as_bytes())?;
        Ok(backup)
    }

    fn styled(&self, values: &Object) -> Result<String> {
        let raw = self.bytes.as_deref().unwrap_or_default();
        let old = UTF_8.decode(raw).0;
        let indents = old.lines().map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
        let indent = indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or("  ");
        let mut bytes = Vec::new();
        values
            .serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(indent.as_bytes())))?;
        let mark = if raw.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
        let text = format!("{mark}{}\n", String::from_utf8(bytes)?);
        Ok(if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text })
    }

    /// An earlier backup is never overwritten.
    fn back_up(&self, bytes: &[u8]) -> Result<PathBuf> {
        let mut backup = self.path.with_added_extension("ctxplan.bak");
        for number in 2.. {
            if backup.symlink_metadata().is_err() || files::read_bytes(&backup).is_ok_and(|old| old == bytes) {
                break;
            }
            backup = self.path.with_added_extension(format!("ctxplan.{number}.bak"));
        }
        write::private(&backup, bytes)?;
        Ok(backup)
    }
}
