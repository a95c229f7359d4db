//! What the hook and the status line share: Claude Code's input, and a context that does not fail.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use serde::de::DeserializeOwned;

use crate::cli::context::{Context, environment};
use crate::cli::options::Options;
use crate::model::text::one_line;
use crate::model::{Notices, Usage};
use crate::read::config::Config;
use crate::read::settings::Settings;
use crate::read::transcript::{self, Body, Record};
use crate::survival::evidence::{Evidence, Window};

/// A tool's whole result can be part of the input.
const MOST_INPUT_BYTES: u64 = 64 << 20;
const FIRST_LOOK_BYTES: u64 = 64 << 10;
const LAST_LOOK_BYTES: u64 = 128 << 20;

/// The JSON object on standard input. `hint` is for a person who runs the command by hand.
pub(crate) fn input<T: DeserializeOwned>(hint: &str) -> Result<T> {
    ensure!(!io::stdin().is_terminal(), "Claude Code runs this command, with JSON on standard input; {hint}");
    let mut bytes = Vec::new();
    io::stdin().lock().take(MOST_INPUT_BYTES).read_to_end(&mut bytes)?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).context("standard input is not Claude Code's JSON")
}

/// The context of the session's folder. A `ctxplan.toml` that cannot be used is reported and left out.
pub(crate) fn context(options: Options, folder: Option<&Path>) -> Result<Context> {
    let folder = folder.filter(|folder| folder.is_dir());
    Context::open_in(options.clone(), folder, &mut Notices::default()).or_else(|error| {
        warn(&error);
        let env = environment(&options, folder)?;
        Context::assemble(options, env, Config::default())
    })
}

/// Standard error reaches the client's log, never the model.
pub(crate) fn warn(error: &anyhow::Error) {
    let _ = writeln!(io::stderr(), "ctxplan: {}", one_line(&format!("{error:#}")));
}

/// What the end of a transcript shows.
#[derive(Default)]
pub(crate) struct End {
    /// The latest call, unless a compaction came after it.
    pub(crate) call: Option<(Usage, Option<jiff::Timestamp>)>,
    pub(crate) is_compacted: bool,
    /// Seconds, by the latest call that wrote to the cache.
    pub(crate) cache_lifetime: Option<u64>,
    pub(crate) evidence: Evidence,
}

impl End {
    /// Looks further back only until it meets a call or a compaction. An unreadable file shows nothing.
    pub(crate) fn of(path: &Path) -> Self {
        let mut bytes = FIRST_LOOK_BYTES;
        loop {
            let mut end = Self::default();
            let is_whole =
                transcript::read_end(path, bytes, &mut |record: &Record| end.observe(record)).unwrap_or(true);
            if is_whole || end.call.is_some() || end.is_compacted || bytes >= LAST_LOOK_BYTES {
                return end;
            }
            bytes *= 8;
        }
    }

    fn observe(&mut self, record: &Record) {
        match &record.body {
            Body::Reply(reply) => {
                (self.call, self.is_compacted) = (Some((reply.usage, record.time)), false);
                self.cache_lifetime = reply.usage.cache_lifetime().or(self.cache_lifetime);
                self.evidence.observe(record);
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

    /// The window under this model, or else under the transcript's own.
    pub(crate) fn window(&self, context: &Context, model: Option<&str>) -> Option<Window> {
        let settings = Settings::load(&context.env, &context.env.cwd, &mut Notices::default());
        let id = context.options.model.as_deref().or(model).or(self.evidence.model.as_deref())?;
        let model = context.facts.model(&settings.resolve_alias(id));
        Some(self.evidence.window(&model, &context.facts, &settings, context.options.window))
    }
}
