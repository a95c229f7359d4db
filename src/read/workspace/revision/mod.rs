//! A commit's files, as if it were checked out. The work tree is neither read nor touched.

mod git;

use std::cell::RefCell;
use std::collections::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};

pub(crate) use git::{Git, GitCommit};

use super::tree::{FolderEntry, Node, Tree};
use git::GitObject;

/// As many links as the system would follow for one path.
const MOST_LINKS: usize = 40;

/// Holds nothing outside the repository, so that it reads the same on every machine.
pub(crate) struct Revision<'a> {
    git: &'a Git,
    commit: &'a GitCommit,
    /// The paths that were looked up, and the folders that were listed.
    asked: RefCell<HashSet<PathBuf>>,
    listed: RefCell<HashSet<PathBuf>>,
}

impl<'a> Revision<'a> {
    pub(crate) fn new(git: &'a Git, commit: &'a GitCommit) -> Self {
        Self { git, commit, asked: RefCell::default(), listed: RefCell::default() }
    }

    /// Whether another commit would give the same answer to all that this one was asked. Most commits do.
    pub(crate) fn answers_alike(&self, other: &GitCommit) -> bool {
        let other = Revision::new(self.git, other);
        let is_alike = |path: &PathBuf| match (self.resolve(path), other.resolve(path)) {
            (Some((one, GitObject::Folder(_))), Some((another, GitObject::Folder(_)))) => one == another,
            (one, another) => one == another,
        };
        self.asked.borrow().iter().all(is_alike)
            && self.listed.borrow().iter().all(|folder| self.resolve(folder) == other.resolve(folder))
    }

    fn look_up(&self, path: &Path) -> Option<(PathBuf, GitObject)> {
        self.asked.borrow_mut().insert(path.to_owned());
        self.resolve(path)
    }

    /// A path's real path, and the file or folder there.
    fn resolve(&self, path: &Path) -> Option<(PathBuf, GitObject)> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            match self.descend(&path)? {
                (next, GitObject::Link(_)) => path = next,
                found => return Some(found),
            }
        }
        None
    }

    /// Goes down to the path's end. At a link it stops, with the path that the link makes of it.
    fn descend(&self, path: &Path) -> Option<(PathBuf, GitObject)> {
        let mut real = self.git.root.clone();
        let mut trail = vec![GitObject::Folder(self.commit.tree.clone())];
        let mut parts = path.strip_prefix(&self.git.root).ok()?.components();
        while let Some(part) = parts.next() {
            if part == Component::ParentDir {
                trail.pop();
                real.pop();
                continue;
            }
            let GitObject::Folder(id) = trail.last()? else { return None };
            let object = self.git.folder(id).ok()?.get(&*part.as_os_str().to_string_lossy())?.clone();
            if let GitObject::Link(id) = &object {
                let target = self.git.blob(id).ok()?;
                return Some((real.join(&*String::from_utf8_lossy(&target)).join(parts.as_path()), object));
            }
            real.push(part);
            trail.push(object);
        }
        Some((real, trail.pop()?))
    }
}

impl Tree for Revision<'_> {
    fn node(&self, path: &Path) -> Option<Node> {
        Some(match self.look_up(path)?.1 {
            GitObject::File(id) => Node::File { bytes: self.git.blob(&id).map_or(0, |blob| blob.len() as u64) },
            _ => Node::Folder,
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.look_up(path) {
            Some((_, GitObject::File(id))) => Ok(self.git.blob(&id)?.to_vec()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn entries(&self, folder: &Path) -> Vec<FolderEntry> {
        self.listed.borrow_mut().insert(folder.to_owned());
        let Some((_, GitObject::Folder(id))) = self.resolve(folder) else { return Vec::new() };
        let entry = |(name, object): (&String, &GitObject)| FolderEntry {
            path: folder.join(name),
            is_folder: matches!(object, GitObject::Folder(_)),
        };
        self.git.folder(&id).unwrap_or_default().iter().map(entry).collect()
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.look_up(path).map(|(real, _)| real)
    }
}
