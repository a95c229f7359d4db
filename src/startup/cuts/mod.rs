//! The changes that would make every session start smaller. No two of them save the same tokens.

mod instructions;
mod listed;
mod memory;

use std::path::Path;

use serde_json::Value;

use super::Startup;
use crate::model::message::Part;
use crate::model::text::{FilePath, Words};
use crate::model::{Message, Tokens};
use crate::report::budget::{Budget, Cut, CutKind};

/// A smaller saving is not worth an edit.
const SMALLEST_SAVING: Tokens = Tokens(100);
const MOST_CUTS: usize = 20;

pub(super) fn find(startup: &Startup, budget: &Budget) -> Vec<Cut> {
    let mut cuts = instructions::cuts(startup, budget);
    cuts.extend(listed::cuts(startup, budget));
    cuts.retain(|cut| cut.tokens >= SMALLEST_SAVING);
    cuts.extend(memory::cut(startup));
    cuts.sort_by_key(|cut| std::cmp::Reverse(cut.tokens));
    cuts.truncate(MOST_CUTS);
    cuts
}

impl Cut {
    fn new(kind: CutKind, tokens: Tokens, message: Message) -> Self {
        Self { kind, tokens, message, snippet: None, path: None, line: None }
    }

    /// One that is made by adding to the project's settings.
    fn by_setting(startup: &Startup, kind: CutKind, tokens: Tokens, advice: impl Part, setting: &Value) -> Self {
        let file = if startup.project_only { ".claude/settings.json" } else { ".claude/settings.local.json" };
        Self::new(kind, tokens, message!("{}, add this to `{}`:", advice, file)).with(setting.to_string())
    }

    fn with(self, snippet: String) -> Self {
        Self { snippet: Some(Words::new(snippet)), ..self }
    }

    fn at(self, path: &Path, line: Option<usize>) -> Self {
        Self { path: Some(FilePath::of(path)), line, ..self }
    }
}
