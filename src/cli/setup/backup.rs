//! What `setup` keeps of the settings. It lies in ctxplan's own folder, since settings can hold keys.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::cli::{own_folder, write};
use crate::model::{Environment, Result};
use crate::read::files;
use crate::read::journal::Bytes;

/// Saves a copy for the user, and gives its path. An earlier copy is never overwritten.
pub(super) fn save(env: &Environment, bytes: &[u8]) -> Result<PathBuf> {
    let mut path = folder(env).join("settings.1.json");
    for number in 2.. {
        if write::current(&path)?.is_none_or(|earlier| earlier == bytes) {
            break;
        }
        path.set_file_name(format!("settings.{number}.json"));
    }
    own_folder::write(env, &path, bytes)?;
    Ok(path)
}

/// The settings without ctxplan's entries and with them.
///
/// The second alone does not tell whether there was a file, or an empty `hooks` in it, or how that was spaced.
#[derive(Serialize, Deserialize)]
pub(super) struct BackupOrigin {
    pub(super) real_path: PathBuf,
    /// `None` where there was no file.
    pub(super) before: Option<Bytes>,
    pub(super) after: Bytes,
}

impl BackupOrigin {
    /// Finds this file's backup, if the file is still as `setup --write` left it.
    pub(super) fn of(env: &Environment, real_path: &Path, bytes: &[u8]) -> Option<Self> {
        let origin: Self = serde_json::from_slice(&files::read_bytes(&Self::path(env)).ok()?).ok()?;
        (origin.real_path == real_path && *origin.after == *bytes).then_some(origin)
    }

    pub(super) fn save(&self, env: &Environment) -> Result<()> {
        own_folder::write(env, &Self::path(env), &serde_json::to_vec(self)?)
    }

    pub(super) fn forget(env: &Environment) -> Result<()> {
        let path = Self::path(env);
        if path.exists() { write::remove(&path) } else { Ok(()) }
    }

    fn path(env: &Environment) -> PathBuf {
        folder(env).join("origin.json")
    }
}

fn folder(env: &Environment) -> PathBuf {
    files::own_folder(&env.claude_dir).join("setup")
}
