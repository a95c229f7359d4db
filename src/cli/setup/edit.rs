//! Putting ctxplan's entries into the user's settings file, and taking them out again.

use std::path::{Path, PathBuf};

use super::backup::{self, BackupOrigin};
use super::entries::Entries;
use crate::cli::write;
use crate::model::{Environment, Explain, Notice, Notices, Result};
use crate::patch::{FileChange, FileEdit, Patch};
use crate::read::journal::Bytes;
use crate::read::settings::{Object, read_object};
use crate::read::workspace::tree::Disk;
use crate::read::{files, json};

/// The settings as they were read.
pub(super) struct Editor<'a> {
    env: &'a Environment,
    real_path: PathBuf,
    /// `None` when there is no file yet.
    bytes: Option<Vec<u8>>,
    pub(super) values: Object,
}

impl<'a> Editor<'a> {
    pub(super) fn open(env: &'a Environment, path: &Path) -> Result<Self> {
        let real_path = Patch::default().place_of(path)?;
        let bytes = write::current(path)?;
        let mut notices = Notices::default();
        let values = read_object(&Disk, path, &mut notices).unwrap_or_default();
        if let Some(notice) = notices.into_iter().next() {
            bail!("{} was left as it is. {}", path, notice.message);
        }
        let Ok(text) = std::str::from_utf8(bytes.as_deref().unwrap_or_default()) else {
            bail!("{} was left as it is: it is not UTF-8; save it as UTF-8", path);
        };
        let is_whole = json::without_lone_surrogates(text) == text;
        ensure!(is_whole, "{} was left as it is: a string in it holds half an emoji", path);
        Ok(Self { env, real_path, bytes, values })
    }

    pub(super) fn ensure_writable(&self) -> Result<()> {
        let path = &self.real_path;
        ensure!(!files::is_read_only(path), "{} is read-only; add what `ctxplan setup` prints to its source", path);
        Ok(())
    }

    /// Writes values that hold the entries, and gives the path of the backup.
    pub(super) fn install(&self, values: Object, entries: &Entries, notices: &mut Notices) -> Result<Option<PathBuf>> {
        let had_entries = entries.removed_from(&self.values) != self.values;
        let without_entries =
            if had_entries { self.origin().map(|origin| origin.before) } else { Some(self.bytes.clone().map(Bytes)) };
        let after = self.with(values)?;
        let backup = self.replace(Some(&after))?;
        let origin = without_entries.map(|before| BackupOrigin {
            real_path: self.real_path.clone(),
            before,
            after: Bytes(after),
        });
        if let Some(Err(error)) = origin.map(|origin| origin.save(self.env)) {
            let message = message!("`setup --remove` may not give back the same layout: {}", error.message());
            notices.push(Notice::new("layout-not-saved", message));
        }
        Ok(backup)
    }

    /// Writes values that lack the entries, and gives the path of the backup.
    pub(super) fn uninstall(&self, values: Object) -> Result<Option<PathBuf>> {
        let after = match self.origin() {
            Some(origin) => origin.before,
            None => Some(Bytes(self.with(values)?)),
        };
        let backup = self.replace(after.as_deref())?;
        BackupOrigin::forget(self.env)?;
        Ok(backup)
    }

    fn origin(&self) -> Option<BackupOrigin> {
        BackupOrigin::of(self.env, &self.real_path, self.bytes.as_deref()?)
    }

    /// The file's bytes with these values in it.
    fn with(&self, values: Object) -> Result<Vec<u8>> {
        let path = &self.real_path;
        let edit = FileEdit::new(path, FileChange::Assign(values.into()));
        let changed = Patch::default().changes([&edit])?.remove(path);
        changed.and_then(|contents| contents.after).with_context(|| message!("cannot edit {}", path))
    }

    /// Sets the file's bytes or removes it, and gives the path of the backup.
    fn replace(&self, after: Option<&[u8]>) -> Result<Option<PathBuf>> {
        let backup = self.bytes.as_deref().map(|bytes| backup::save(self.env, bytes)).transpose()?;
        write::ensure_unchanged(&self.real_path, self.bytes.as_deref())?;
        match after {
            Some(bytes) => write::private(&self.real_path, bytes)?,
            None => write::remove(&self.real_path)?,
        }
        Ok(backup)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_that_were_saved_since_they_were_read_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let (root, now) = (folder.path().to_owned(), jiff::Timestamp::UNIX_EPOCH);
        let path = root.join("settings.json");
        let env = Environment {
            home: root.clone(),
            claude_dir: root.clone(),
            cwd: root,
            variables: [].into(),
            now,
            named_stores: Vec::new(),
            named_agent: None,
            agents: vec![Default::default()],
        };
        write::private(&path, br#"{"model": "opus"}"#).unwrap();
        let editor = Editor::open(&env, &path).unwrap();
        write::private(&path, br#"{"model": "haiku"}"#).unwrap();
        let error = editor.uninstall(Object::new()).unwrap_err();
        assert!(error.message().to_string().contains("has just changed"));
        assert_eq!(files::read_text(&path).unwrap(), r#"{"model": "haiku"}"#);
    }
}
