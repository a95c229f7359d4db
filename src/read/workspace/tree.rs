//! Where a workspace's files come from: the disk, or a git revision laid over it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::read::files;

/// The walk for nested files stops after this many entries.
pub(crate) const MOST_WALKED: usize = 200_000;
/// Folders of dependencies, build output and version control.
pub(crate) const NOT_WALKED: [&str; 11] =
    ["node_modules", "target", ".git", ".hg", ".svn", ".jj", ".venv", "__pycache__", ".tox", ".next", ".gradle"];
/// Files that mark their folder as a cache or a Python environment.
const NOT_WALKED_MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    File {
        bytes: u64,
    },
    Folder,
    /// A pipe, socket or device.
    Special,
}

#[derive(Clone, Debug)]
pub(crate) struct FolderEntry {
    pub(crate) path: PathBuf,
    /// False for a link to a folder.
    pub(crate) is_folder: bool,
}

/// The files and links below a folder, shallowest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Walk {
    pub(crate) paths: Vec<PathBuf>,
    /// Whether the walk stopped at [`MOST_WALKED`].
    pub(crate) is_cut: bool,
}

/// A read-only view of files. Paths are absolute, and links are followed.
pub(crate) trait Tree {
    /// Gives `None` when nothing is there.
    fn node(&self, path: &Path) -> Option<Node>;
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// A folder's entries, sorted by name; none when it cannot be read.
    fn entries(&self, folder: &Path) -> Vec<FolderEntry>;
    /// The path with every link resolved; `None` when it leads nowhere.
    fn real_path(&self, path: &Path) -> Option<PathBuf>;

    /// Whether a link stands here that loops or leads to nothing.
    fn is_broken_link(&self, _path: &Path) -> bool {
        false
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.node(path) == Some(Node::Folder)
    }

    fn is_file_within(&self, path: &Path, most_bytes: u64) -> bool {
        matches!(self.node(path), Some(Node::File { bytes }) if bytes <= most_bytes)
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        self.entries(folder).into_iter().map(|entry| entry.path).collect()
    }

    /// Follows no link, and enters no dependency or build folder and no worktree of the client's.
    fn walk(&self, root: &Path) -> Walk {
        let is_one_of =
            |path: &Path, names: &[&str]| path.file_name().is_some_and(|own| names.iter().any(|name| own == *name));
        let (mut paths, mut visited) = (Vec::new(), 0);
        let mut waiting = VecDeque::from([root.to_owned()]);
        while let Some(folder) = waiting.pop_front() {
            if visited >= MOST_WALKED {
                return Walk { paths, is_cut: true };
            }
            let entries = self.entries(&folder);
            visited += entries.len();
            if folder != root && entries.iter().any(|entry| is_one_of(&entry.path, &NOT_WALKED_MARKS)) {
                continue;
            }
            for FolderEntry { path, is_folder } in entries {
                if !is_folder {
                    paths.push(path);
                } else if !is_one_of(&path, &NOT_WALKED) && !path.ends_with(".claude/worktrees") {
                    waiting.push_back(path);
                }
            }
        }
        Walk { paths, is_cut: false }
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

    fn entries(&self, folder: &Path) -> Vec<FolderEntry> {
        let entry = |found: fs::DirEntry| FolderEntry {
            path: found.path(),
            is_folder: found.file_type().is_ok_and(|kind| kind.is_dir()),
        };
        let mut entries: Vec<FolderEntry> = fs::read_dir(folder).into_iter().flatten().flatten().map(entry).collect();
        entries.sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
        entries
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        dunce::canonicalize(path).ok()
    }

    fn is_broken_link(&self, path: &Path) -> bool {
        path.is_symlink() && !path.exists()
    }
}
