//! The files that a transcript names, as they are on disk today.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::io::ErrorKind;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use super::files;
use crate::model::paths;

/// Maps a session's paths to this machine, where the project may have moved or gone.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProjectFolder {
    /// The start folder as the transcript spells it.
    pub(crate) recorded: String,
    /// Where that folder is now; `None` when it is gone.
    pub(crate) folder: Option<PathBuf>,
    /// Claude Code's folder on this machine.
    claude_dir: String,
}

/// What one look at the disk showed of a session's files, so that no analysis has to read it.
#[derive(Debug)]
pub(crate) struct ProjectFiles {
    project: ProjectFolder,
    states: HashMap<String, FileState>,
    texts: HashMap<String, String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FileState {
    /// The disk cannot tell, as when the whole project is gone.
    Unknown,
    Deleted,
    Present {
        bytes: u64,
        modified: Timestamp,
        /// When it last really changed: `modified` can be set to any time, even a future one.
        changed: Timestamp,
    },
}

impl ProjectFiles {
    /// No file is looked up: today's disk says little about past sessions, and would make results drift.
    pub(crate) fn unseen(recorded: &str) -> Self {
        ProjectFolder { recorded: recorded.to_owned(), ..ProjectFolder::default() }.look_at([], [])
    }

    pub(crate) fn state(&self, path: &str) -> FileState {
        self.states.get(path).copied().unwrap_or(FileState::Unknown)
    }

    pub(crate) fn text(&self, path: &str) -> Option<&str> {
        self.texts.get(path).map(String::as_str)
    }
}

impl Deref for ProjectFiles {
    type Target = ProjectFolder;

    fn deref(&self) -> &ProjectFolder {
        &self.project
    }
}

impl ProjectFolder {
    pub(crate) fn new(recorded: &str, moved_to: Option<PathBuf>, claude_dir: &Path) -> Self {
        let in_place = || Some(PathBuf::from(recorded)).filter(|folder| is_local(recorded) && folder.is_dir());
        Self {
            recorded: paths::resolve(recorded, ""),
            folder: moved_to.or_else(in_place),
            claude_dir: paths::text(claude_dir),
        }
    }

    /// Notes the state of the first files, and reads the second.
    pub(crate) fn look_at<'a>(
        self,
        dated: impl IntoIterator<Item = &'a str>,
        read: impl IntoIterator<Item = String>,
    ) -> ProjectFiles {
        let dated: BTreeSet<&str> = dated.into_iter().collect();
        let states = dated.into_iter().map(|path| (path.to_owned(), self.state_now(path))).collect();
        let text = |path: String| Some((files::read_text(&self.locate(&path)?).ok()?, path));
        let texts = BTreeSet::from_iter(read).into_iter().filter_map(text).map(|(text, path)| (path, text)).collect();
        ProjectFiles { project: self, states, texts }
    }

    /// Whether the project is somewhere else now. Copying resets file times, so later ones then mean nothing.
    pub(crate) fn is_moved(&self) -> bool {
        self.folder.as_deref().is_some_and(|folder| folder != Path::new(&self.recorded))
    }

    /// Whether the user or the project keeps commands in a subfolder of this name.
    pub(crate) fn has_commands_in(&self, subfolder: &str) -> bool {
        let of_project = self.folder.iter().flat_map(|folder| folder.ancestors()).map(|folder| folder.join(".claude"));
        let mut folders = of_project.chain([PathBuf::from(&self.claude_dir)]);
        // No plugin has such a name, and the skills of a nested folder do.
        subfolder.contains(['/', '\\']) || folders.any(|folder| folder.join("commands").join(subfolder).is_dir())
    }

    /// Where a recorded path is on this machine.
    fn locate(&self, path: &str) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        match paths::below(path, &self.recorded) {
            Some(relative) => Some(folder.join(relative)),
            None => {
                Some(PathBuf::from(path)).filter(|path_here| is_local(path) && (!self.is_moved() || path_here.exists()))
            }
        }
    }

    /// How the transcript would spell a path of this machine.
    pub(crate) fn as_recorded(&self, path: &Path) -> String {
        let relative = self.folder.as_ref().and_then(|folder| path.strip_prefix(folder).ok());
        relative.map_or_else(|| paths::text(path), |relative| paths::resolve(&paths::text(relative), &self.recorded))
    }

    /// Whether this is the user's own file of that name, on this machine or on the one that wrote the transcript.
    pub(crate) fn is_in_claude_dir(&self, path: &str, relative: &str) -> bool {
        let is_in_a_home = || {
            let path = path.replace('\\', "/");
            let home = path.strip_suffix(&format!("/.claude/{relative}"));
            home.is_some_and(|home| {
                home == "/root" || matches!(paths::file_name(paths::parent(home)), "home" | "Users")
            })
        };
        paths::below(path, &self.claude_dir).is_some_and(|rest| rest == relative) || is_in_a_home()
    }

    fn state_now(&self, path: &str) -> FileState {
        match self.locate(path).map(|path| path.metadata()) {
            Some(Ok(file)) => present(&file).unwrap_or(FileState::Unknown),
            Some(Err(error)) if error.kind() == ErrorKind::NotFound && !self.is_moved() => FileState::Deleted,
            _ => FileState::Unknown,
        }
    }
}

/// Whether the path is of this system's kind, and not on a network share.
fn is_local(path: &str) -> bool {
    Path::new(path).is_absolute() && !path.starts_with(r"\\")
}

fn present(file: &Metadata) -> Option<FileState> {
    let modified = Timestamp::try_from(file.modified().ok()?).ok()?;
    Some(FileState::Present {
        bytes: file.len(),
        modified,
        changed: status_changed(file).map_or(modified, |time| time.min(modified)),
    })
}

#[cfg(unix)]
fn status_changed(file: &Metadata) -> Option<Timestamp> {
    use std::os::unix::fs::MetadataExt;
    Timestamp::new(file.ctime(), file.ctime_nsec().try_into().ok()?).ok()
}

#[cfg(not(unix))]
fn status_changed(_file: &Metadata) -> Option<Timestamp> {
    None
}
