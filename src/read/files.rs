//! Opening files without hanging on them, and knowing afterwards which were opened.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

/// Every input passes through [`open`], so no command has to list its own to keep an output from replacing them.
static OPENED: Mutex<BTreeSet<OsString>> = Mutex::new(BTreeSet::new());

fn opened() -> MutexGuard<'static, BTreeSet<OsString>> {
    OPENED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether this run has opened the file, under this name or another.
pub(crate) fn was_read(path: &Path) -> bool {
    path.is_file() && opened().iter().any(|input| same_file::is_same_file(path, input).unwrap_or(false))
}

/// A program can run ctxplan more than once, and each run starts afresh.
pub(crate) fn start_run() {
    opened().clear();
}

/// Opens a regular file. A FIFO or a device would block or never end, so it is refused.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let kind = fs::metadata(path)?.file_type();
    if kind.is_dir() {
        return Err(io::Error::other(message!("it is a folder, not a file")));
    }
    if !kind.is_file() {
        return Err(io::Error::other(message!("it is a pipe or device, not a regular file")));
    }
    opened().insert(path.into());
    File::open(path)
}

/// What changes whenever a file is written, replaced or has its permissions changed.
#[derive(Hash)]
pub(crate) struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    /// The inode and the time of its last change, which no program can set back.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

/// Gives `None` where there is no file. A file that is known by its stamp counts as read.
pub(crate) fn stamp(path: &Path) -> Option<Stamp> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;

    let file = fs::metadata(path).ok()?;
    opened().insert(path.into());
    Some(Stamp {
        bytes: file.len(),
        modified: file.modified().ok(),
        created: file.created().ok(),
        #[cfg(unix)]
        inode: (file.ino(), file.ctime(), file.ctime_nsec()),
    })
}

pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.permissions().readonly())
}

/// A whole file as text, by its byte-order mark or else as UTF-8.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path)?).0.into_owned())
}

/// Where ctxplan keeps its journal, pins and other files.
pub(crate) fn own_folder(claude_dir: &Path) -> PathBuf {
    claude_dir.join("ctxplan")
}

/// Gives the entries of a folder, and none where it cannot be read.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
