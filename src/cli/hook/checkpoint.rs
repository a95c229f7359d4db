//! When to ask the model for a checkpoint: once in each cycle, shortly before the compaction.

use std::fs;
use std::path::Path;

use super::{Choices, live};
use crate::agents::locate;
use crate::cli::context::Context;
use crate::cli::own_folder;
use crate::model::{Explain, Result};
use crate::read::files;

fn is_near(context: &Context, choices: &Choices, transcript: &Path) -> bool {
    let evidence = live::evidence(context, transcript);
    let (Some(call), Some(trigger)) = (evidence.last_call, live::limits(context, &evidence).trigger) else {
        return false;
    };
    let next = if call.context.is_positive() {
        Some(call.context + call.output)
    } else {
        live::estimated_context(context, transcript)
    };
    next.is_some_and(|next| next + choices.checkpoint_margin >= trigger)
}

/// Whether this is the first event near the trigger. A mark says so until the context has shrunk again.
pub(super) fn is_due(context: &Context, choices: &Choices, transcript: &Path) -> Result<bool> {
    let folder = files::own_folder(&context.env.claude_dir).join("asked");
    let mark = folder.join(locate::id_of(transcript));
    if !is_near(context, choices, transcript) {
        let _ = fs::remove_file(mark);
        return Ok(false);
    }
    own_folder::prepare(&context.env.claude_dir)?;
    fs::create_dir_all(&folder).with_context(|| message!("cannot create {}", folder))?;
    // The hooks of parallel tool calls race, and one of them creates it.
    Ok(fs::File::create_new(mark).is_ok())
}
