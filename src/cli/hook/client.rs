//! What the hook and the status line share: Claude Code's input, and a context that does not fail.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::cli::context::{Context, UNUSABLE_CONFIG};
use crate::cli::options::Options;
use crate::cli::output::print_aside;
use crate::model::{Explain, Message, Notice, Notices, Result};
use crate::read::{json, pins};

/// A tool's whole result can be part of the input.
const MOST_INPUT_BYTES: u64 = 64 << 20;

/// The JSON object on standard input. `hint` is for a person who runs the command by hand.
pub(crate) fn input<T: DeserializeOwned>(hint: &'static str) -> Result<T> {
    ensure!(!io::stdin().is_terminal(), "Claude Code runs this command, with JSON on standard input; {}", hint);
    let mut bytes = Vec::new();
    io::stdin().lock().take(MOST_INPUT_BYTES).read_to_end(&mut bytes)?;
    json::parse(&encoding_rs::UTF_8.decode(&bytes).0).context("standard input is not Claude Code's JSON")
}

/// The context of the session's folder, whatever state its `ctxplan.toml` is in.
pub(crate) fn context(options: Options, folder: Option<&Path>, notices: &mut Notices) -> Result<Context> {
    Context::open_leniently(options, folder.filter(|folder| folder.is_dir()), notices)
}

/// What of the user's own files had to be left out. It is also written to standard error, which reaches the client's
/// log and never the model.
pub(crate) fn omissions(context: &Context, notices: Notices) -> Vec<Message> {
    let is_omission = |notice: &Notice| [UNUSABLE_CONFIG, pins::UNUSABLE].contains(&&*notice.code);
    let told = |notice: Notice| message!("{}{}.", notice.path.map(|path| message!("{}: ", path)), notice.message);
    let omissions: Vec<Message> = notices.into_iter().filter(is_omission).map(told).collect();
    for omission in &omissions {
        let logged = context.redacted(omission.clone());
        let _ = print_aside(&format!("ctxplan: {logged}\n"));
    }
    omissions
}
