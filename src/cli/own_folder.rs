//! Writing in ctxplan's own folder, which holds private text and may lie in a repository of dotfiles.

use std::path::Path;

use super::write;
use crate::model::{Environment, Result};
use crate::read::files;

const EVERYTHING: &str = "*";

/// Makes the folder ignore itself in git. The rule comes first, so that exceptions which the user added still hold.
pub(super) fn prepare(agents_folder: &Path) -> Result<()> {
    let path = files::own_folder(agents_folder).join(".gitignore");
    let rules = write::current(&path)?.unwrap_or_default();
    if String::from_utf8_lossy(&rules).lines().any(|rule| rule == EVERYTHING) {
        return Ok(());
    }
    write::users_file(&path, &[EVERYTHING.as_bytes(), b"\n", &rules].concat(), None)
}

/// Writes a private file somewhere in the folder.
pub(super) fn write(env: &Environment, path: &Path, bytes: &[u8]) -> Result<()> {
    prepare(&env.claude_dir)?;
    write::private(path, bytes)
}
