//! What the hook and the status line share: Claude Code's input, and a context that does not fail.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::cli::context::{Context, UNUSABLE_CONFIG};
use crate::cli::options::Options;
use crate::cli::output::print_aside;
use crate::facts::cache::Lifetime;
use crate::model::{Explain, Message, Notice, Notices, Result, Usage};
use crate::read::claude;
use crate::read::event::{Body, Event, Observer, Reach, Wants};
use crate::read::settings::Settings;
use crate::read::{json, pins};
use crate::timeline::evidence::{Evidence, Window};

/// A tool's whole result can be part of the input.
const MOST_INPUT_BYTES: u64 = 64 << 20;
const FIRST_LOOK_BYTES: u64 = 64 << 10;
const LAST_LOOK_BYTES: u64 = 128 << 20;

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
    let is_omission = |notice: &Notice| [UNUSABLE_CONFIG, pins::UNUSABLE].contains(&notice.code);
    let told = |notice: Notice| message!("{}{}.", notice.path.map(|path| message!("{}: ", path)), notice.message);
    let omissions: Vec<Message> = notices.into_iter().filter(is_omission).map(told).collect();
    for omission in &omissions {
        let logged = context.redacted(omission.clone());
        let _ = print_aside(&format!("ctxplan: {logged}\n"));
    }
    omissions
}

/// What the end of a transcript shows.
#[derive(Default)]
pub(crate) struct End {
    /// The latest call, unless a compaction came after it.
    pub(crate) call: Option<(Usage, Option<jiff::Timestamp>)>,
    pub(crate) is_compacted: bool,
    /// By the latest call that wrote to the cache.
    pub(crate) cache_lifetime: Option<Lifetime>,
    pub(crate) evidence: Evidence,
}

impl End {
    /// Looks further back only until it meets a call or a compaction. An unreadable file shows nothing.
    pub(crate) fn of(path: &Path) -> Self {
        let mut bytes = FIRST_LOOK_BYTES;
        loop {
            let mut end = Self::default();
            let is_whole = claude::read_end(path, bytes, &mut end).unwrap_or(true);
            if is_whole || end.call.is_some() || end.is_compacted || bytes >= LAST_LOOK_BYTES {
                return end;
            }
            bytes *= 8;
        }
    }

    /// The window under this model, or else under the transcript's own.
    pub(crate) fn window(&self, context: &Context, model: Option<&str>) -> Option<Window> {
        let settings = Settings::load(&context.env, &context.env.cwd, &mut Notices::default());
        let id = context.options.model.as_deref().or(model).or(self.evidence.model.as_deref())?;
        let model = context.facts.model(&settings.resolve_alias(id));
        Some(self.evidence.window(&model, &context.facts, &settings, context.options.window))
    }
}

impl Observer for End {
    fn observe(&mut self, event: &Event) {
        match &event.body {
            Body::Reply(reply) => {
                (self.call, self.is_compacted) = (Some((reply.usage, event.time)), false);
                self.cache_lifetime = Lifetime::of(&reply.usage).or(self.cache_lifetime);
                self.evidence.observe(event);
            }
            // A boundary is no evidence here: the trigger would change when it left the end of the file.
            Body::Boundary(_) => {
                let evidence = std::mem::take(&mut self.evidence);
                (self.call, self.is_compacted) = (None, true);
                (self.evidence.model, self.evidence.version) = (evidence.model, evidence.version);
            }
            _ => {}
        }
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Calls, rebuilt_texts: false, file_sizes: false }
    }
}
