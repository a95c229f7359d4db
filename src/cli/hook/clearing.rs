//! Telling plan mode's "clear context" from a plain `/clear`.
//!
//! The client sends the same two events for both, and the second does not name the old session. So the first leaves a
//! note for it.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use crate::agents::claude::plan;
use crate::cli::own_folder;
use crate::model::{Environment, Result, paths};
use crate::read::files;
use crate::read::workspace::repository::project_folder_name;

/// The second event follows the first at once, so an older note was never collected.
const VALID_FOR: SignedDuration = SignedDuration::from_mins(1);

pub(super) fn note_end(env: &Environment, transcript: &Path) -> Result<()> {
    let _ = fs::remove_file(note(env));
    if plan::awaits_approval(transcript) {
        let text = format!("{}\n{}", env.now, paths::text(transcript));
        own_folder::write(env, &note(env), text.as_bytes())?;
    }
    Ok(())
}

/// The session that just ended, if it did so for a plan.
pub(super) fn planning_session(env: &Environment) -> Option<PathBuf> {
    let note = note(env);
    let text = files::read_text(&note).ok()?;
    let _ = fs::remove_file(note);
    let (written, transcript) = text.split_once('\n')?;
    let age = env.now.duration_since(written.parse::<Timestamp>().ok()?);
    (age < VALID_FOR).then(|| transcript.into())
}

fn note(env: &Environment) -> PathBuf {
    files::own_folder(&env.claude_dir).join("cleared").join(project_folder_name(&paths::text(&env.cwd)))
}
