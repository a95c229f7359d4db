//! The git checkout around a folder, and the name under which the client files a project.

use std::path::{Path, PathBuf};

use crate::model::{Environment, paths};
use crate::read::{files, settings};

/// A longer project folder name is cut and given a hash.
const LONGEST_FOLDER_NAME: usize = 200;
const LONGEST_CHOSEN_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Repository {
    /// The nearest folder that holds a `.git`.
    pub(crate) root: PathBuf,
    /// For a worktree, its main checkout or bare repository; else `root`.
    pub(crate) main: PathBuf,
}

impl Repository {
    /// Reads git's own files and runs nothing.
    pub(crate) fn find(folder: &Path) -> Option<Self> {
        let root = folder.ancestors().find(|folder| folder.join(".git").exists())?.to_owned();
        Some(Self { main: main_checkout(&root).unwrap_or_else(|| root.clone()), root })
    }

    pub(crate) fn is_worktree(&self) -> bool {
        self.root != self.main
    }
}

/// A submodule's `.git` file leads to no `commondir`, so it stays its own project.
fn main_checkout(root: &Path) -> Option<PathBuf> {
    let pointer = files::read_text(&root.join(".git")).ok()?;
    let private = root.join(pointer.strip_prefix("gitdir:")?.trim());
    let common = dunce::canonicalize(private.join(files::read_text(&private.join("commondir")).ok()?.trim())).ok()?;
    if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
}

/// The folders of a checkout's linked worktrees.
pub(crate) fn worktrees(checkout: &Path) -> Vec<PathBuf> {
    let records = std::fs::read_dir(checkout.join(".git/worktrees")).into_iter().flatten().flatten();
    let folder = |record: PathBuf| {
        let pointer = record.join(files::read_text(&record.join("gitdir")).ok()?.trim());
        Some(PathBuf::from(paths::resolve(&paths::text(pointer.parent()?), "")))
    };
    let mut folders: Vec<PathBuf> = records.filter_map(|record| folder(record.path())).collect();
    folders.sort();
    folders
}

/// This folder, and the same one in the main checkout and in each worktree.
pub(crate) fn checkouts(folder: &Path) -> Vec<PathBuf> {
    let Some(Repository { root, main }) = Repository::find(folder) else { return vec![folder.to_owned()] };
    let inner: Vec<_> = folder.components().skip(root.components().count()).collect();
    let linked = worktrees(&main);
    let others = [main].into_iter().chain(linked).filter(|other| *other != root && other.join(".git").exists());
    let within = |other: PathBuf| inner.iter().fold(other, |path, part| path.join(part));
    [folder.to_owned()].into_iter().chain(others.map(within)).collect()
}

/// The folder whose path names a project's memory: the main checkout, else `cwd`.
pub(crate) fn project_root(cwd: &Path) -> PathBuf {
    Repository::find(cwd).map_or_else(|| cwd.to_owned(), |repository| repository.main)
}

/// The name of a project's folder under `projects/`.
pub(crate) fn project_folder_name(path: &str) -> String {
    let plain = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    let name: String = path.encode_utf16().map(plain).collect();
    if name.len() <= LONGEST_FOLDER_NAME {
        return name;
    }
    let hash = path.encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    format!("{}-{}", &name[..LONGEST_FOLDER_NAME], base_36(hash.unsigned_abs()))
}

/// The name that `CLAUDE_CODE_PROJECT_DIR_NAME` gives every project's folder. The client takes it from the process
/// alone, and only beside `CLAUDE_CONFIG_DIR`.
pub(crate) fn chosen_folder_name(env: &Environment) -> Option<String> {
    let name = env.variable("CLAUDE_CODE_PROJECT_DIR_NAME").filter(|_| settings::has_own_folder(env))?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    (is_plain && name.len() <= LONGEST_CHOSEN_NAME && !is_windows_device(name)).then(|| name.to_owned())
}

fn is_windows_device(name: &str) -> bool {
    matches!(
        name.to_ascii_lowercase().as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}

fn base_36(number: u32) -> String {
    let higher = if number < 36 { String::new() } else { base_36(number / 36) };
    higher.chars().chain(char::from_digit(number % 36, 36)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_utf16_unit_becomes_one_dash() {
        assert_eq!(project_folder_name("/home/é 😀/my_app"), "-home------my-app");
    }
}
