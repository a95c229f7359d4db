//! Finding auto memory.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::scan::Scan;
use crate::model::paths;
use crate::read::workspace::memory::{Index, Memory};
use crate::read::workspace::repository::{chosen_folder_name, project_folder_name};
use crate::read::workspace::{Load, SkipCause};

pub(super) fn find(scan: &Scan) -> Memory {
    let off = scan.settings.memory_off_by().map(SkipCause::SwitchedOff);
    if scan.is_project_only() {
        return Memory { off, ..Memory::default() };
    }
    let (folder, mut seen) = (folder(scan), HashSet::new());
    let mut index = scan.read_once(&folder.join("MEMORY.md"), &mut seen).map(|file| Index::new(file, scan.facts));
    let no_files = super::instructions::switched_off(scan);
    if let Some((index, cause)) = index.as_mut().zip(off.clone().or(no_files)) {
        index.load = Load::Never(cause);
    }
    let paths = if scan.request.startup_only { Vec::new() } else { scan.markdown_below(&folder) };
    let notes = paths.iter().filter_map(|path| scan.read_once(path, &mut seen)).collect();
    Memory { folder, off, index, notes }
}

fn folder(scan: &Scan) -> PathBuf {
    let moved = scan.settings.text("autoMemoryDirectory").and_then(|text| match text.strip_prefix("~/") {
        Some(rest) => Some(scan.env.home.join(rest)),
        None => Path::new(text).is_absolute().then(|| text.into()),
    });
    let name = chosen_folder_name(scan.env).unwrap_or_else(|| project_folder_name(&paths::text(scan.project())));
    let usual = || scan.env.projects_dir().join(name).join("memory");
    moved.map_or_else(usual, |folder| folder.components().collect())
}
