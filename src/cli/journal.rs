//! Changing several files as one, and taking that back.
//!
//! An entry is written before any file, and is pending until the last is done. Whoever next opens the journal finds a
//! pending entry only after a crash, and puts its files back. An undo makes its entry pending again.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use jiff::SignedDuration;

use super::{access, own_folder, write};
use crate::agents::presence::journal_home;
use crate::model::Agent;
use crate::model::StartupSums;
use crate::model::message::joined;
use crate::model::{Environment, Explain, Notices, Result};
use crate::patch::{self, FileVersions, Patch};
use crate::read::journal::{
    self, AccessRights, AppliedChange, Bytes, DONE, FORMAT_VERSION, JournalEntry, JournalFile, PENDING, WritingCommand,
};
use crate::read::{files, project_facts};

/// This is well beyond the 30 days in which `review` usually looks for promises.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(90 * 24);
const MOST_OF_A_PROJECT: usize = 50;

/// Sets a file's bytes, or removes it.
type Put<'a> = &'a mut dyn FnMut(&JournalFile, Option<&Bytes>) -> Result<()>;

/// What an entry says of its write, besides the files.
pub(super) enum JournalledWrite {
    /// These two have the startup load before and after.
    Trim([StartupSums; 2]),
    Fix([StartupSums; 2]),
    Pin {
        project: PathBuf,
    },
    Review {
        project: PathBuf,
        changes: Vec<AppliedChange>,
    },
}

pub(super) struct Journal<'a> {
    env: &'a Environment,
    /// Held, so that a write in progress is not taken for one that crashed.
    _lock: std::fs::File,
}

impl<'a> Journal<'a> {
    pub(super) fn open(env: &'a Environment) -> Result<Self> {
        own_folder::prepare(&journal_home(env))?;
        Ok(Self { env, _lock: write::lock(&journal::folder(env).join("lock"))? })
    }

    /// Puts back the files of each write that was cut short, and gives their entries.
    ///
    /// One that cannot be put back is an error in its own project, and stays pending in any other.
    pub(super) fn recover(env: &'a Environment) -> Result<Vec<JournalEntry>> {
        if journal::paths(env, PENDING).is_empty() {
            return Ok(Vec::new());
        }
        let journal = Self::open(env)?;
        let mut recovered = Vec::new();
        for path in journal::paths(env, PENDING) {
            match journal.undo(&path) {
                Ok(entry) => recovered.push(entry),
                Err(error) if journal::is_of_project(&path, env) == Some(true) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(recovered)
    }

    pub(super) fn write(&self, deed: JournalledWrite, patch: &Patch) -> Result<()> {
        self.apply(&self.entry(deed, patch)?, &mut put)?;
        self.prune();
        Ok(())
    }

    /// Takes back the entry in this file, whether it is finished or pending.
    pub(super) fn undo(&self, path: &Path) -> Result<JournalEntry> {
        if path.extension().is_some_and(|extension| extension == PENDING) {
            return self.undo_pending(path).with_context(|| {
                message!(
                    "a write was cut short and cannot be put back; to leave its files as they are, delete {}",
                    path
                )
            });
        }
        let mut entry = JournalEntry::open(path)?;
        if matches!(entry.command, WritingCommand::Review) {
            entry
                .files
                .iter_mut()
                .try_for_each(|file| rebase(file, &mut entry.keeps_later_edits))
                .context("nothing was taken back")?;
        }
        check(&entry, false).context("nothing was taken back")?;
        if entry.keeps_later_edits {
            write::private(path, &serde_json::to_vec(&entry)?)?;
        }
        write::rename(path, &self.path(&entry, PENDING))?;
        self.roll_back(&entry, &mut put).context("the undo stopped halfway; mend the cause, and run it again")?;
        Ok(entry)
    }

    fn undo_pending(&self, path: &Path) -> Result<JournalEntry> {
        let entry = JournalEntry::open(path)?;
        check(&entry, true)?;
        entry.files.iter().try_for_each(|file| remove_drafts(file, path))?;
        self.roll_back(&entry, &mut put)?;
        Ok(entry)
    }

    /// Removes old finished entries, but never the last of a project, or one that this release cannot read.
    fn prune(&self) {
        let mut counts: HashMap<PathBuf, usize> = HashMap::new();
        for entry in journal::entries(self.env, &mut Notices::default()) {
            let rank = counts.entry(entry.project.clone()).or_default();
            *rank += 1;
            let is_old = self.env.now.duration_since(entry.time) > KEPT_FOR;
            if *rank > MOST_OF_A_PROJECT || (*rank > 1 && is_old) {
                // The write has succeeded, and the next one tries this again.
                let _ = write::remove(&self.path(&entry, DONE));
            }
        }
    }

    fn access(&self, path: &Path, contents: &FileVersions) -> AccessRights {
        if let Some(source) = &contents.moved_from {
            return access::of(source, path).unwrap_or(write::PRIVATE);
        }
        // A patch has real paths, and an agent's folder may be a link.
        let is_in =
            |agent: &Agent| dunce::canonicalize(agent.folder(self.env)).is_ok_and(|folder| path.starts_with(folder));
        let is_private =
            Agent::ALL.iter().any(is_in) || path.ends_with("settings.local.json") || path.ends_with("local/pins.md");
        access::of(path, path).or(is_private.then_some(write::PRIVATE)).unwrap_or_default()
    }

    fn entry(&self, deed: JournalledWrite, patch: &Patch) -> Result<JournalEntry> {
        let here = self.env.cwd.clone();
        let (command, project, [before, after], changes) = match deed {
            JournalledWrite::Trim(loads) => (WritingCommand::Trim, here, loads.map(Some), Vec::new()),
            JournalledWrite::Fix(loads) => (WritingCommand::Fix, here, loads.map(Some), Vec::new()),
            JournalledWrite::Pin { project } => (WritingCommand::Pin, project, [None, None], Vec::new()),
            JournalledWrite::Review { project, changes } => (WritingCommand::Review, project, [None, None], changes),
        };
        let file = |(path, contents): (&PathBuf, &FileVersions)| JournalFile {
            path: path.clone(),
            before: contents.before.clone().map(Bytes),
            after: contents.after.clone().map(Bytes),
            access: self.access(path, contents),
        };
        let mut files: Vec<JournalFile> = patch.files().iter().map(file).collect();
        // Text reaches its new place before it leaves the old one, so that at no moment is it nowhere.
        files.sort_by_key(|file| (file.before.is_some(), file.after.is_none()));
        let above = files.iter().flat_map(|file| file.path.ancestors().skip(1).take_while(|folder| !folder.exists()));
        let folders = above.map(Path::to_owned).collect::<BTreeSet<_>>().into_iter().collect();
        let numbers =
            [DONE, PENDING].iter().flat_map(|kind| journal::paths(self.env, kind)).map(|path| journal::number(&path));
        let number = numbers.max().unwrap_or(0).checked_add(1).context("the journal has no number left")?;
        Ok(JournalEntry {
            version: FORMAT_VERSION,
            id: number.to_string(),
            command,
            time: self.env.now,
            project,
            typed_in: dunce::canonicalize(".")?,
            before,
            after,
            changes,
            keeps_later_edits: false,
            files,
            folders,
        })
    }

    fn apply(&self, entry: &JournalEntry, put: Put) -> Result<()> {
        for file in &entry.files {
            write::ensure_unchanged(&file.path, file.before.as_deref())?;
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

    fn roll_back(&self, entry: &JournalEntry, put: Put) -> Result<()> {
        for file in entry.files.iter().rev() {
            if current(file)? != file.before {
                put(file, file.before.as_ref())?;
            }
        }
        entry.folders.iter().rev().for_each(|folder| write::remove_if_empty(folder));
        write::remove(&self.path(entry, PENDING))
    }

    fn path(&self, entry: &JournalEntry, extension: &str) -> PathBuf {
        journal::folder(self.env).join(&entry.id).with_added_extension(extension)
    }
}

fn put(file: &JournalFile, bytes: Option<&Bytes>) -> Result<()> {
    match bytes {
        Some(bytes) => write::users_file(&file.path, bytes, Some(&file.access)),
        None => write::remove(&file.path),
    }
}

fn current(file: &JournalFile) -> Result<Option<Bytes>> {
    Ok(write::current(&file.path)?.map(Bytes))
}

/// An agent writes to its settings all the time, so the entry is made to lead from today's text to that without its values.
fn rebase(file: &mut JournalFile, has_changed: &mut bool) -> Result<()> {
    let now = current(file)?;
    let (Some(written), Some(text)) = (&file.after, &now) else { return Ok(()) };
    if now != file.after && now != file.before {
        let reverted = patch::without_change(&file.path, text, file.before.as_deref(), written);
        file.before =
            Some(Bytes(reverted.with_context(|| message!("{} has changed since, and cannot be read", file.path))?));
        (file.after, *has_changed) = (now, true);
    }
    Ok(())
}

/// A file of the user's can be named like a draft, so only one with the entry's text that is no older is taken for one.
fn remove_drafts(file: &JournalFile, entry_path: &Path) -> Result<()> {
    for draft in write::drafts_of(&file.path) {
        let Ok(bytes) = files::read_bytes(&draft) else { continue };
        let has_known_text = file.before.iter().chain(&file.after).any(|version| version.starts_with(&bytes));
        if has_known_text && project_facts::modified(&draft) >= project_facts::modified(entry_path) {
            write::remove(&draft)?;
        }
    }
    Ok(())
}

/// Fails if putting the files back would lose what someone has written since.
fn check(entry: &JournalEntry, was_cut_short: bool) -> Result<()> {
    ensure!(
        !entry.has_lost_its_project(),
        "the folder {} is no longer there; if the project was moved or renamed, put it back first",
        entry.project
    );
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
fn is_torn(file: &JournalFile, now: Option<&Bytes>) -> bool {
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
            named_agent: None,
            agents: vec![Agent::Claude],
            home: root.to_owned(),
            cwd,
            variables,
            named_stores: Vec::new(),
            now: jiff::Timestamp::UNIX_EPOCH,
        };
        std::fs::create_dir(&env.cwd).unwrap();
        let mut files = crate::patch::ChangedFiles::new();
        for (number, (before, after)) in versions.iter().cloned().enumerate().filter(|(_, (one, other))| one != other) {
            let path = env.cwd.join(format!("folder{}/file{number}", number % 3));
            before.iter().for_each(|bytes| write::users_file(&path, bytes, None).unwrap());
            files.insert(path, FileVersions { before, after, moved_from: None });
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
            let (journal, load) = (Journal::open(&env).unwrap(), StartupSums { total: Tokens::ZERO, editable: Tokens::ZERO });
            let (entry, mut attempts) = (journal.entry(JournalledWrite::Trim([load; 2]), &patch).unwrap(), 0..);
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
            prop_assert!([DONE, PENDING].iter().all(|kind| journal::paths(&env, kind).is_empty()));
        }
    }

    /// Writes a new file with the text of `shop/notes/own.md`, after `restrict` has had that file, and gives both paths.
    #[cfg(unix)]
    fn moved(root: &Path, restrict: impl Fn(&Path)) -> [PathBuf; 2] {
        let (env, _) = set_up(root, &[]);
        let [source, target] = ["notes/own.md", "docs/moved.md"].map(|name| env.cwd.join(name));
        write::users_file(&source, b"Mine.", None).unwrap();
        restrict(&source);
        let contents = FileVersions { before: None, after: Some(b"Mine.".into()), moved_from: Some(source.clone()) };
        let patch = Patch::new([(target.clone(), contents)].into());
        let load = StartupSums { total: Tokens::ZERO, editable: Tokens::ZERO };
        Journal::open(&env).unwrap().write(JournalledWrite::Trim([load; 2]), &patch).unwrap();
        [source, target]
    }

    #[cfg(unix)]
    #[test]
    fn moved_text_has_the_mode_and_group_of_its_source_unless_a_folder_hid_that() {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
        for (folder_mode, mode, expected) in [(0o755, 0o660, 0o660), (0o755, 0o600, 0o600), (0o700, 0o644, 0o600)] {
            let root = tempfile::tempdir().unwrap();
            let paths = moved(root.path(), |source| {
                // Only root can choose any group; for anyone else it stays their own.
                let _ = chown(source, None, Some(1234));
                std::fs::set_permissions(source, PermissionsExt::from_mode(mode)).unwrap();
                std::fs::set_permissions(source.parent().unwrap(), PermissionsExt::from_mode(folder_mode)).unwrap();
            });
            let [source, target] = paths.map(|path| path.metadata().unwrap());
            assert_eq!((target.mode() & 0o777, target.gid()), (expected, source.gid()));
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn moved_text_has_the_access_list_of_its_source_and_not_that_of_its_new_folder() {
        // The owner, the user 1234, the group, the mask and the others, each with its tag, rights and id.
        let rows: [(u16, u16, u32); 5] = [(1, 6, !0), (2, 4, 1234), (4, 0, !0), (16, 4, !0), (32, 0, !0)];
        let mut list = 2u32.to_le_bytes().to_vec();
        for (tag, rights, id) in rows {
            list.extend([&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
        }
        for (holder, name) in [("notes/own.md", "system.posix_acl_access"), ("docs", "system.posix_acl_default")] {
            let root = tempfile::tempdir().unwrap();
            let paths = moved(root.path(), |_| {
                std::fs::create_dir(root.path().join("shop/docs")).unwrap();
                xattr::set(root.path().join("shop").join(holder), name, &list).unwrap();
            });
            let [source, target] = paths.map(|path| xattr::get(path, "system.posix_acl_access").unwrap());
            assert_eq!(target, source, "{name}");
        }
    }

    #[test]
    fn a_file_that_was_half_written_in_place_is_recognised() {
        let bytes = |text: &str| Some(Bytes(text.into()));
        let file = JournalFile {
            path: PathBuf::new(),
            before: bytes("a long text"),
            after: bytes("new"),
            access: AccessRights::default(),
        };
        assert!(is_torn(&file, bytes("newong text").as_ref()) && !is_torn(&file, bytes("new words").as_ref()));
    }
}
