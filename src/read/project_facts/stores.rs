//! Memory folders in Claude Code's store, and the projects that they were written for.

use std::path::{Path, PathBuf};

use crate::agents::glimpse;
use crate::agents::locate;
use crate::model::{Environment, paths};
use crate::read::workspace::repository::project_folder_name;
use crate::read::workspace::tree::{Disk, Tree};

/// One project's folder under `projects/` that holds a memory index.
pub(crate) struct Store {
    /// The project's path with `-` for every other character than a letter or digit.
    pub(crate) name: String,
    pub(crate) index: PathBuf,
    folder: PathBuf,
}

impl Store {
    pub(crate) fn all(env: &Environment) -> Vec<Self> {
        let mut folders = Disk.children(&env.projects_dir());
        folders.sort();
        let store = |folder: PathBuf| {
            let name = folder.file_name()?.to_string_lossy().into_owned();
            Some(Self { name, index: folder.join("memory").join("MEMORY.md"), folder })
        };
        folders.into_iter().filter_map(store).filter(|store| store.index.is_file()).collect()
    }

    pub(crate) fn sessions(&self) -> Vec<PathBuf> {
        locate::sessions_in(&self.folder)
    }

    /// Where its sessions were started, if one of them is left to say.
    pub(crate) fn recorded_project(&self) -> Option<String> {
        let starts = self.sessions().into_iter().take(5).filter_map(|session| glimpse::start_folder(&session));
        starts.into_iter().find(|folder| project_folder_name(folder) == self.name)
    }

    /// The folder on this machine that the name stands for; `None` when there is none any more.
    pub(crate) fn living_project(&self) -> Option<PathBuf> {
        let top = match self.name.split_once("--") {
            Some((drive, _)) if drive.len() == 1 => PathBuf::from(format!("{drive}:\\")),
            _ => PathBuf::from("/"),
        };
        folder_named(&self.name, &top)
    }
}

/// The name loses its separators, so every folder whose own name starts it is tried.
fn folder_named(name: &str, folder: &Path) -> Option<PathBuf> {
    Disk.children(folder).into_iter().find_map(|child| {
        let rest = name.strip_prefix(&project_folder_name(&paths::text(&child))).filter(|_| child.is_dir())?;
        if rest.is_empty() { Some(child) } else { rest.starts_with('-').then(|| folder_named(name, &child))? }
    })
}
