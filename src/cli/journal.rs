//! Changing several files as one, and taking that back.
//!
//! An entry is written before any file, and is pending until the last is done. Whoever next opens the journal finds a
//! pending entry only after a crash, and puts its files back. An undo makes its entry pending again.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::write;
use crate::model::message::joined;
use crate::model::{Environment, Explain, Result};
use crate::patch::{Contents, Patch};
use crate::read::files;
use crate::read::journal::{self, Bytes, Command, DONE, Entry, FORMAT_VERSION, File, PENDING};
use crate::report::trim::Load;

/// Sets a file's bytes, or removes it.
type Put<'a> = &'a mut dyn FnMut(&File, Option<&Bytes>) -> Result<()>;

pub(super) struct Journal<'a> {
    env: &'a Environment,
    /// Held, so that a write in progress is not taken for one that crashed.
    _lock: std::fs::File,
}

impl<'a> Journal<'a> {
    pub(super) fn open(env: &'a Environment) -> Result<Self> {
        Ok(Self { env, _lock: write::lock(&journal::folder(&env.claude_dir).join("lock"))? })
    }

    /// Puts back the files of each write that was cut short, and gives their entries.
    pub(super) fn recover(env: &'a Environment) -> Result<Vec<Entry>> {
        if journal::paths(&env.claude_dir, PENDING).is_empty() {
            return Ok(Vec::new());
        }
        let journal = Self::open(env)?;
        let recover = |path: PathBuf| {
            let entry = Entry::open(&path)?;
            let done = check(&entry, true).and_then(|()| journal.roll_back(&entry, &mut put));
            done.with_context(|| message!("cannot put back the write that {} records, which was cut short", path))?;
            Ok(entry)
        };
        journal::paths(&env.claude_dir, PENDING).into_iter().map(recover).collect()
    }

    pub(super) fn write(&self, command: Command, patch: &Patch, loads: [Load; 2]) -> Result<()> {
        self.apply(&self.entry(command, patch, loads)?, &mut put)
    }

    pub(super) fn undo(&self, entry: &Entry) -> Result<()> {
        check(entry, false).context("nothing was taken back")?;
        write::rename(&self.path(entry, DONE), &self.path(entry, PENDING))?;
        self.roll_back(entry, &mut put).context("the undo stopped halfway; mend the cause, and run it again")
    }

    fn entry(&self, command: Command, patch: &Patch, [before, after]: [Load; 2]) -> Result<Entry> {
        let file = |(path, contents): (&PathBuf, &Contents)| {
            let is_private = contents.before.is_none()
                && (path.starts_with(&self.env.claude_dir) || path.ends_with("settings.local.json"));
            let mode =
                write::mode_of(contents.moved_from.as_ref().unwrap_or(path)).or(is_private.then_some(write::PRIVATE));
            File {
                path: path.clone(),
                before: contents.before.clone().map(Bytes),
                after: contents.after.clone().map(Bytes),
                mode,
            }
        };
        let mut files: Vec<File> = patch.files().iter().map(file).collect();
        // Text reaches its new place before it leaves the old one, so that at no moment is it nowhere.
        files.sort_by_key(|file| (file.before.is_some(), file.after.is_none()));
        let above = files.iter().flat_map(|file| file.path.ancestors().skip(1).take_while(|folder| !folder.exists()));
        let folders = above.map(Path::to_owned).collect::<BTreeSet<_>>().into_iter().collect();
        let numbers = [DONE, PENDING]
            .iter()
            .flat_map(|kind| journal::paths(&self.env.claude_dir, kind))
            .map(|path| journal::number(&path));
        let id = (numbers.max().unwrap_or(0) + 1).to_string();
        let (project, typed_in) = (self.env.cwd.clone(), dunce::canonicalize(".")?);
        Ok(Entry {
            version: FORMAT_VERSION,
            id,
            command,
            time: self.env.now,
            project,
            typed_in,
            before,
            after,
            files,
            folders,
        })
    }

    fn apply(&self, entry: &Entry, put: Put) -> Result<()> {
        for file in &entry.files {
            ensure!(current(file)? == file.before, "nothing was written: {} has just changed", file.path);
        }
        write::private(&self.path(entry, PENDING), &serde_json::to_vec(entry)?)?;
        let written = entry.files.iter().try_for_each(|file| put(file, file.after.as_ref()));
        if let Err(error) = written.and_then(|()| write::rename(&self.path(entry, PENDING), &self.path(entry, DONE))) {
            let outcome = if self.roll_back(entry, put).is_ok() {
                "nothing was changed"
            } else {
                "run `ctxplan undo` to put the files back"
            };
            return Err(error).context(outcome);
        }
        Ok(())
    }

    fn roll_back(&self, entry: &Entry, put: Put) -> Result<()> {
        for file in entry.files.iter().rev() {
            if current(file)? != file.before {
                put(file, file.before.as_ref())?;
            }
        }
        entry.folders.iter().rev().for_each(|folder| write::remove_if_empty(folder));
        write::remove(&self.path(entry, PENDING))
    }

    fn path(&self, entry: &Entry, extension: &str) -> PathBuf {
        journal::folder(&self.env.claude_dir).join(&entry.id).with_added_extension(extension)
    }
}

fn put(file: &File, bytes: Option<&Bytes>) -> Result<()> {
    match bytes {
        Some(bytes) => write::users_file(&file.path, &bytes.0, file.mode),
        None => write::remove(&file.path),
    }
}

fn current(file: &File) -> Result<Option<Bytes>> {
    match files::read_bytes(&file.path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        bytes => Ok(Some(Bytes(bytes.with_context(|| message!("cannot read {}", file.path))?))),
    }
}

/// Fails if putting the files back would lose what someone has written since.
fn check(entry: &Entry, was_cut_short: bool) -> Result<()> {
    let mut changed = Vec::new();
    for file in &entry.files {
        let now = current(file)?;
        let is_known = now == file.before || now == file.after || (was_cut_short && is_torn(file, now.as_ref()));
        ensure!(now == file.before || !files::is_read_only(&file.path), "{} is read-only", file.path);
        changed.extend((!is_known).then_some(&file.path));
    }
    let verb = if changed.len() == 1 { "has" } else { "have" };
    ensure!(changed.is_empty(), "{} {} changed since the {}", joined(&changed, ", "), verb, entry.command.label());
    Ok(())
}

/// A file with hard links is written in place, so a crash can leave the start of one version on the rest of the other.
fn is_torn(file: &File, now: Option<&Bytes>) -> bool {
    let (Some(Bytes(now)), Some(Bytes(one)), Some(Bytes(other))) = (now, &file.before, &file.after) else {
        return false;
    };
    let is_over = |new: &[u8], old: &[u8]| now.strip_prefix(new).is_some_and(|rest| old.get(new.len()..) == Some(rest));
    is_over(one, other) || is_over(other, one)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::model::Tokens;

    type Version = Option<Vec<u8>>;

    fn set_up(root: &Path, versions: &[(Version, Version)]) -> (Environment, Patch) {
        let (cwd, variables) = (root.join("shop"), Default::default());
        let env = Environment {
            claude_dir: root.join(".claude"),
            home: root.to_owned(),
            cwd,
            variables,
            now: jiff::Timestamp::UNIX_EPOCH,
        };
        let mut files = crate::patch::Files::new();
        for (number, (before, after)) in versions.iter().cloned().enumerate().filter(|(_, (one, other))| one != other) {
            let path = env.cwd.join(format!("folder{}/file{number}", number % 3));
            before.iter().for_each(|bytes| write::users_file(&path, bytes, None).unwrap());
            files.insert(path, Contents { before, after, moved_from: None });
        }
        (env, Patch::new(files))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// One write fails, as on a full disk, or all from it on do, as when the process dies.
        #[test]
        fn a_write_that_fails_anywhere_changes_nothing(versions in any::<[(Version, Version); 6]>(), failing in 0..6usize, is_dead: bool) {
            let root = tempfile::tempdir().unwrap();
            let (env, patch) = set_up(root.path(), &versions);
            prop_assume!(failing < patch.files().len());
            let (journal, load) = (Journal::open(&env).unwrap(), Load { total: Tokens::ZERO, editable: Tokens::ZERO });
            let (entry, mut attempts) = (journal.entry(Command::Trim, &patch, [load; 2]).unwrap(), 0..);
            let result = journal.apply(&entry, &mut |file, bytes| {
                let attempt = attempts.next().unwrap();
                ensure!(attempt < failing || (attempt > failing && !is_dead), "the disk is full");
                put(file, bytes)
            });
            drop(journal);
            prop_assert!(result.is_err());
            prop_assert_eq!(Journal::recover(&env).unwrap().len(), usize::from(is_dead && failing > 0));
            prop_assert!(entry.files.iter().all(|file| current(file).unwrap() == file.before));
            prop_assert!(entry.folders.iter().all(|folder| !folder.exists()));
            prop_assert!([DONE, PENDING].iter().all(|kind| journal::paths(&env.claude_dir, kind).is_empty()));
        }
    }

    #[test]
    fn a_file_that_was_half_written_in_place_is_recognised() {
        let bytes = |text: &str| Some(Bytes(text.into()));
        let file = File { path: PathBuf::new(), before: bytes("a long text"), after: bytes("new"), mode: None };
        assert!(is_torn(&file, bytes("newong text").as_ref()) && !is_torn(&file, bytes("new words").as_ref()));
    }
}
