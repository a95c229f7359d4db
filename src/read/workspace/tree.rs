//! Where a workspace's files come from: the disk, or a git revision laid over it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::read::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    File {
        bytes: u64,
    },
    Folder,
    /// A pipe, socket or device.
    Special,
}

/// A read-only view of files. Paths are absolute, and links are followed.
pub(crate) trait Tree {
    /// `None` when nothing is there.
    fn node(&self, path: &Path) -> Option<Node>;
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// A folder's entries in the order they are stored; none when it cannot be read.
    fn children(&self, folder: &Path) -> Vec<PathBuf>;
    /// The path with every link resolved; `None` when it leads nowhere.
    fn real_path(&self, path: &Path) -> Option<PathBuf>;

    fn is_folder(&self, path: &Path) -> bool {
        self.node(path) == Some(Node::Folder)
    }
}

pub(crate) struct Disk;

impl Tree for Disk {
    fn node(&self, path: &Path) -> Option<Node> {
        let metadata = fs::metadata(path).ok()?;
        Some(match metadata.file_type() {
            kind if kind.is_dir() => Node::Folder,
            kind if kind.is_file() => Node::File { bytes: metadata.len() },
            _ => Node::Special,
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        files::read_bytes(path)
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        dunce::canonicalize(path).ok()
    }
}
