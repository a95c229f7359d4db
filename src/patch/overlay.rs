//! The disk as it would be with a patch, so that a change can be tried before it is offered.

use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::Patch;
use crate::read::workspace::tree::{Disk, FolderEntry, Node, Tree};

impl Patch {
    /// The patch's files at any depth of a folder.
    fn below<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let later = self.files.range::<Path, _>((Bound::Excluded(real), Bound::Unbounded));
        let inside = later.take_while(move |(path, _)| path.starts_with(real));
        inside.filter_map(|(path, contents)| contents.after.as_ref().map(|_| path))
    }

    /// Resolving links is slow, and most paths have none that leads to the patch.
    fn may_concern(&self, path: &Path) -> bool {
        !self.is_empty() && (path.file_name().is_none_or(|name| self.names.contains(name)) || path.is_symlink())
    }
}

impl Tree for Patch {
    fn node(&self, path: &Path) -> Option<Node> {
        if !self.may_concern(path) {
            return Disk.node(path);
        }
        let real = self.real_path(path)?;
        match self.files.get(&real) {
            Some(contents) => contents.after.as_ref().map(|bytes| Node::File { bytes: bytes.len() as u64 }),
            None => Disk.node(&real).or(Some(Node::Folder)),
        }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if !self.may_concern(path) {
            return Disk.read(path);
        }
        let real = self.real_path(path).ok_or(io::ErrorKind::NotFound)?;
        self.files.get(&real).and_then(|contents| contents.after.clone()).map_or_else(|| Disk.read(&real), Ok)
    }

    fn entries(&self, folder: &Path) -> Vec<FolderEntry> {
        let Some(real) = self.real_path(folder) else { return Vec::new() };
        let mut entries = Disk.entries(folder);
        let is_removed = |name| self.files.get(&real.join(name)).is_some_and(|contents| contents.after.is_none());
        entries.retain(|entry| !entry.path.file_name().map(PathBuf::from).is_some_and(is_removed));
        for rest in self.below(&real).filter_map(|path| path.strip_prefix(&real).ok()) {
            let mut parts = rest.iter();
            entries.extend(
                parts.next().map(|name| FolderEntry { path: folder.join(name), is_folder: parts.next().is_some() }),
            );
        }
        entries.sort_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
        entries.dedup_by(|one, other| one.path == other.path);
        entries
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let on_disk = Disk.real_path(path);
        let is_on_disk = on_disk.is_some();
        let real = on_disk.or_else(|| {
            let folder = self.real_path(path.parent().filter(|_| !self.is_empty())?)?;
            match path.file_name() {
                Some(name) => Some(folder.join(name)),
                None => folder.parent().map(Path::to_owned),
            }
        })?;
        let exists = match self.files.get(&real) {
            Some(contents) => contents.after.is_some(),
            None => is_on_disk || self.below(&real).next().is_some() || Disk.node(&real).is_some(),
        };
        // A path that went through a new folder may end at a link.
        exists.then(|| if is_on_disk { real.clone() } else { Disk.real_path(&real).unwrap_or(real) })
    }

    fn is_broken_link(&self, path: &Path) -> bool {
        Disk.is_broken_link(path)
    }
}
