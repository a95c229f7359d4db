//! The one way that ctxplan writes a file: whole or not at all, with its links, owner, mode and attributes kept.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::access;
use crate::model::{Explain, Result};
use crate::read::files;
use crate::read::journal::AccessRights;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;
/// How many random characters end the name of a draft.
const DRAFT_MARK_LENGTH: usize = 6;

/// The permissions of a file that only its owner may read.
const OWNER_ONLY: u32 = 0o600;
pub(super) const PRIVATE: AccessRights = AccessRights { mode: Some(OWNER_ONLY), group: None, acl: None };

/// Writes a page or a chart. It never takes the place of a file that this command has read.
pub(super) fn output(path: &Path, bytes: &[u8]) -> Result<()> {
    ensure!(!files::was_read(path), "{} is one of the files that this command reads; choose another name", path);
    replace(&target(path), bytes, None).with_context(|| message!("cannot write {}", path))
}

/// Writes settings, pins or a backup, with its folders. A new one is private, since these can hold keys.
pub(super) fn private(path: &Path, bytes: &[u8]) -> Result<()> {
    users_file(path, bytes, Some(&PRIVATE))
}

/// Writes a file with its folders. `access` says who may read a new one.
pub(super) fn users_file(path: &Path, bytes: &[u8], access: Option<&AccessRights>) -> Result<()> {
    let target = target(path);
    let folders = target.parent().map_or(Ok(()), fs::create_dir_all);
    folders.and_then(|()| replace(&target, bytes, access)).with_context(|| message!("cannot write {}", path))
}

/// Writes a private file that can be made again, in a private folder. It arrives whole, but may not outlast a crash.
pub(super) fn disposable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let new_draft = || tempfile::NamedTempFile::new_in(folder);
    let mut draft = new_draft().or_else(|_| private_folder(folder).and_then(|()| new_draft()))?;
    draft.write_all(bytes)?;
    draft.persist(path)?;
    Ok(())
}

fn private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub(super) fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| message!("cannot remove {}", path))
}

/// The files beside this one that are named as its drafts are. A kill just before the rename leaves one.
pub(super) fn drafts_of(path: &Path) -> Vec<PathBuf> {
    let Some((folder, name)) = path.parent().zip(path.file_name()) else { return Vec::new() };
    let prefix = format!(".{}.", name.display());
    let is_draft = |other: &PathBuf| {
        let name = other.file_name().unwrap_or_default().to_string_lossy();
        name.strip_prefix(&prefix).is_some_and(|mark| mark.len() == DRAFT_MARK_LENGTH)
    };
    files::entries(folder).filter(is_draft).collect()
}

pub(super) fn remove_if_empty(folder: &Path) {
    let _ = fs::remove_dir(folder);
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).with_context(|| message!("cannot rename {}", from))
}

/// Waits until no other process holds this file, which is made if need be. Dropping the result lets go of it.
#[expect(clippy::disallowed_methods, reason = "a lock must not be replaced, and holds nothing")]
pub(super) fn lock(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, OWNER_ONLY);
    let folders = path.parent().map_or(Ok(()), fs::create_dir_all);
    let file = folders.and_then(|()| options.create(true).write(true).truncate(false).open(path));
    file.and_then(|file| file.lock().map(|()| file)).with_context(|| message!("cannot write {}", path))
}

/// The file's bytes, or `None` where there is no file.
pub(super) fn current(path: &Path) -> Result<Option<Vec<u8>>> {
    match files::read_bytes(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        bytes => bytes.map(Some).with_context(|| message!("cannot read {}", path)),
    }
}

/// Fails if writing would lose what someone has saved since these bytes were read.
pub(super) fn ensure_unchanged(path: &Path, read: Option<&[u8]>) -> Result<()> {
    ensure!(current(path)?.as_deref() == read, "nothing was written: {} has just changed", path);
    Ok(())
}

/// Gives the lower-case extension of the file that would really be written: a link could lead to a transcript.
pub(super) fn extension(path: &Path) -> Option<String> {
    Some(target(path).extension()?.to_string_lossy().to_ascii_lowercase())
}

/// Where the path's links lead, even if nothing is there yet.
fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

fn replace(target: &Path, bytes: &[u8], access: Option<&AccessRights>) -> io::Result<()> {
    let is_new = !has_replaceable_file(target)?;
    let mut draft = draft(target, access.filter(|_| is_new))?;
    let can_rename = is_new || access::imitate(&draft, target)?;
    draft.write_all(bytes)?;
    if can_rename {
        return draft.commit();
    }
    // The draft has shown that there is room, and now gives it back.
    draft.discard()?;
    overwrite(target, bytes)
}

/// Fails for a file that must stay, since a rename would not ask.
fn has_replaceable_file(target: &Path) -> io::Result<bool> {
    let earlier = match target.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        earlier => earlier?,
    };
    if !earlier.is_file() {
        return Err(io::Error::other(message!("it is not a regular file")));
    }
    if earlier.permissions().readonly() {
        return Err(io::Error::other(message!("it is read-only")));
    }
    Ok(true)
}

/// A new file beside the target, with this access, or else with the target's owner and mode where the system allows that.
fn draft(target: &Path, access: Option<&AccessRights>) -> io::Result<AtomicWriteFile> {
    let Some(access) = access.filter(|access| access.mode.is_some()) else { return AtomicWriteFile::open(target) };
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = AtomicWriteFile::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, OWNER_ONLY);
    let draft = options.open(target)?;
    access::grant(&draft, access);
    Ok(draft)
}

/// Changes the file itself, and puts its bytes back if that fails.
#[expect(clippy::disallowed_methods, reason = "this is the one way")]
fn overwrite(target: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(target)?;
    let mut earlier = Vec::new();
    file.read_to_end(&mut earlier)?;
    fill(&mut file, bytes).inspect_err(|_| drop(fill(&mut file, &earlier)))
}

fn fill(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}
