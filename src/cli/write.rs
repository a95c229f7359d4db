//! The one way that ctxplan writes a file: whole or not at all, with its links, owner and mode kept.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::model::{Explain, Result};
use crate::read::files;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// The permissions of a file that only its owner may read.
pub(super) const PRIVATE: u32 = 0o600;

/// Writes a page or a chart. It never takes the place of a file that this command has read.
pub(super) fn output(path: &Path, bytes: &[u8]) -> Result<()> {
    ensure!(!files::was_read(path), "{} is one of the files that this command reads; choose another name", path);
    replace(&target(path), bytes, None).with_context(|| message!("cannot write {}", path))
}

/// Writes settings, pins or a backup, with its folders. A new one is private, since these can hold keys.
pub(super) fn private(path: &Path, bytes: &[u8]) -> Result<()> {
    users_file(path, bytes, Some(PRIVATE))
}

/// Writes a file with its folders. `mode` gives the permissions of a new one.
pub(super) fn users_file(path: &Path, bytes: &[u8], mode: Option<u32>) -> Result<()> {
    let target = target(path);
    let folders = target.parent().map_or(Ok(()), fs::create_dir_all);
    folders.and_then(|()| replace(&target, bytes, mode)).with_context(|| message!("cannot write {}", path))
}

pub(super) fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| message!("cannot remove {}", path))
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
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, PRIVATE);
    let folders = path.parent().map_or(Ok(()), fs::create_dir_all);
    let file = folders.and_then(|()| options.create(true).write(true).truncate(false).open(path));
    file.and_then(|file| file.lock().map(|()| file)).with_context(|| message!("cannot write {}", path))
}

#[cfg(unix)]
pub(super) fn mode_of(path: &Path) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?) & 0o777)
}

#[cfg(not(unix))]
pub(super) fn mode_of(_path: &Path) -> Option<u32> {
    None
}

/// In lower case, and of the file that would really be written: a link could lead to a transcript.
pub(super) fn extension(path: &Path) -> Option<String> {
    Some(target(path).extension()?.to_string_lossy().to_ascii_lowercase())
}

/// Where the path's links lead, even if nothing is there yet.
fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

fn replace(target: &Path, bytes: &[u8], mode: Option<u32>) -> io::Result<()> {
    let earlier = replaceable(target)?;
    let mut draft = draft(target, mode)?;
    draft.write_all(bytes)?;
    match earlier {
        Some(earlier) if !can_stand_for(&draft.metadata()?, &earlier) => {
            // The draft has shown that there is room, and now gives it back.
            draft.discard()?;
            overwrite(target, bytes)
        }
        _ => draft.commit(),
    }
}

/// The file that is there now, if any. A rename would not ask whether it may be replaced.
fn replaceable(target: &Path) -> io::Result<Option<Metadata>> {
    let earlier = match target.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        earlier => earlier?,
    };
    if !earlier.is_file() {
        return Err(io::Error::other(message!("it is not a regular file")));
    }
    if earlier.permissions().readonly() {
        return Err(io::Error::other(message!("it is read-only")));
    }
    Ok(Some(earlier))
}

/// A new file beside the target, with the target's owner and mode where the system allows that.
fn draft(target: &Path, mode: Option<u32>) -> io::Result<AtomicWriteFile> {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = AtomicWriteFile::options();
    #[cfg(unix)]
    if let Some(mode) = mode {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    }
    #[cfg(not(unix))]
    let _ = mode;
    options.open(target)
}

/// Whether renaming the draft would neither cut a hard link nor change the owner.
#[cfg(unix)]
fn can_stand_for(draft: &Metadata, earlier: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    earlier.nlink() == 1 && (draft.uid(), draft.gid()) == (earlier.uid(), earlier.gid())
}

#[cfg(not(unix))]
fn can_stand_for(_draft: &Metadata, _earlier: &Metadata) -> bool {
    true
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
