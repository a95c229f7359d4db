//! From a transcript's file to its timeline.

use std::path::Path;

use super::Timeline;
use super::builder::{Builder, Depth};
use super::meter::Meter;
use crate::facts::Facts;
use crate::model::{Notices, Result, TokenizerChoice};
use crate::read::claude;
use crate::read::claude::locate::{self, Glimpse};

/// The facts and vocabularies through which transcripts are read.
#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub(crate) facts: &'a Facts,
    pub(crate) tokenizer: Option<TokenizerChoice>,
    /// The model to count for in a session that has made no call.
    pub(crate) model: &'a str,
    /// Reading stops after this line.
    pub(crate) last_line: Option<usize>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(facts: &'a Facts) -> Self {
        Self { facts, tokenizer: None, model: "default", last_line: None }
    }

    pub(crate) fn load(self, path: &Path, depth: Depth, notices: &mut Notices) -> Result<Timeline> {
        // What precedes the first call is counted in that call's vocabulary.
        let first_model = if depth.has_items() { Glimpse::of_start(path)?.model } else { None };
        let mut builder = Builder::new(path, depth, self, first_model.as_deref().unwrap_or(self.model));
        claude::read(path, self.last_line, &mut builder, notices)?;
        Ok(builder.finish())
    }

    /// For one file among several: one that cannot be read becomes a notice.
    pub(crate) fn load_or_skip(self, path: &Path, depth: Depth, notices: &mut Notices) -> Option<Timeline> {
        self.load(path, depth, notices).inspect_err(|error| notices.push(locate::unreadable(path, error))).ok()
    }

    /// Sizes as the session's latest model sees them.
    pub(crate) fn meter(self, timeline: &Timeline) -> Meter {
        let latest = timeline.calls.last().map(|call| timeline.model_of(call).clone());
        Meter::new(latest.unwrap_or_else(|| self.facts.model(self.model)), self.tokenizer)
    }
}
