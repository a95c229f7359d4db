//! A running session at a glance, for the commands that Claude Code runs at every step.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use crate::agents::locate;
use crate::cli::context::Context;
use crate::cli::own_folder;
use crate::model::{Notices, Tokens};
use crate::read::{files, project_facts};
use crate::timeline::evidence::Evidence;
use crate::timeline::limits::Limits;
use crate::timeline::{Costs, Progress};

/// Reading this much takes no longer than saving the progress would.
const WORTH_SAVING_BYTES: u64 = 1 << 20;
/// The client deletes a transcript after this long, by default.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// What the whole transcript shows. The progress through a large one is saved, and losing that costs only time.
pub(crate) fn evidence(context: &Context, transcript: &Path) -> Evidence {
    let folder = files::own_folder(&context.env.claude_dir).join("progress");
    let file = folder.join(format!("{}-{}.json", locate::id_of(transcript), env!("CARGO_PKG_VERSION")));
    let saved: Option<Progress> = files::read_bytes(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let offset = |progress: &Progress| progress.bookmark.map(|bookmark| bookmark.offset);
    let saved_offset = saved.as_ref().and_then(offset);
    let progress = Progress::of(transcript, saved);
    if offset(&progress).is_some_and(|offset| offset.abs_diff(saved_offset.unwrap_or(0)) > WORTH_SAVING_BYTES) {
        outdated(&folder, context.env.now).for_each(|file| drop(fs::remove_file(file)));
        let _ = serde_json::to_vec(&progress).map(|bytes| own_folder::write(&context.env, &file, &bytes));
    }
    progress.evidence
}

fn outdated(folder: &Path, now: Timestamp) -> impl Iterator<Item = PathBuf> {
    let age = move |file: &PathBuf| Some(now.duration_since(project_facts::modified(file)?));
    files::entries(folder).filter(move |file| age(file) > Some(KEPT_FOR))
}

pub(crate) fn limits(context: &Context, evidence: &Evidence) -> Limits {
    let settings = context.settings(Some(&context.env.cwd), &mut Notices::default());
    Limits::of(evidence, context.conditions(&settings))
}

/// The context by the transcript's text, for a gateway that reports no usage.
pub(crate) fn estimated_context(context: &Context, transcript: &Path) -> Option<Tokens> {
    let timeline: Costs = context.loader().load(transcript, &mut Notices::default()).ok()?;
    Some(timeline.next_context().size())
}
