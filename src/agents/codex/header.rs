//! The first record of a rollout, which says whose session it is.

use std::ops::ControlFlow;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::records::{self, RolloutRecord};
use crate::agents::lines::{self, Line};
use crate::model::Version;
use crate::read::event::SessionKind;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct RolloutHeader {
    pub(super) id: String,
    pub(super) cwd: String,
    cli_version: String,
    model_provider: Option<String>,
    base_instructions: Value,
    source: Value,
    git: Value,
    parent_thread_id: Option<String>,
    pub(super) forked_from_id: Option<String>,
    pub(super) history_base: Option<HistoryBase>,
    history_mode: Option<String>,
}

/// What every event of a rollout has from its header.
#[derive(Default)]
pub(super) struct SessionMarks {
    pub(super) version: Option<Version>,
    pub(super) git_branch: String,
    pub(super) kind: SessionKind,
    pub(super) team: String,
}

/// The part of another rollout that a fork goes on from.
#[derive(Clone, Deserialize)]
pub(super) struct HistoryBase {
    pub(super) thread_id: String,
    pub(super) end_ordinal_exclusive: usize,
}

impl RolloutHeader {
    pub(super) fn read(rollout: &Path) -> Option<Self> {
        Self::read_with_key(rollout, "payload")
    }

    /// Gives `None` for a header that lacks this key, and spares the parsing of its long instructions.
    pub(super) fn read_with_key(rollout: &Path, key: &str) -> Option<Self> {
        let (quoted_key, mut header) = (format!("\"{key}\""), None);
        let take_first = |_, line: Line| {
            if let Line::Whole(bytes) = line
                && memchr::memmem::find(bytes, quoted_key.as_bytes()).is_some()
            {
                let first = records::on_line(bytes.trim_ascii()).next().and_then(RolloutRecord::of);
                header = first.and_then(|first| first.payload());
            }
            ControlFlow::Break(())
        };
        lines::for_each(lines::open(rollout).ok()?, take_first).ok().and(header)
    }

    pub(super) fn marks(&self) -> SessionMarks {
        SessionMarks {
            version: self.cli_version.parse().ok(),
            git_branch: self.git["branch"].as_str().unwrap_or_default().to_owned(),
            kind: self.kind(),
            team: self.parent().unwrap_or(&self.id).to_owned(),
        }
    }

    /// Gives the id of the session whose subagent this is.
    pub(super) fn parent(&self) -> Option<&str> {
        let subagent = self.source.get("subagent")?;
        self.parent_thread_id.as_deref().or_else(|| subagent["thread_spawn"]["parent_thread_id"].as_str())
    }

    /// Gives the type of a subagent, such as `review` or `explorer`.
    pub(super) fn role(&self) -> Option<String> {
        let subagent = &self.source["subagent"];
        subagent.as_str().or_else(|| subagent["thread_spawn"]["agent_role"].as_str()).map(str::to_owned)
    }

    fn kind(&self) -> SessionKind {
        match self.source.as_str() {
            Some("exec" | "mcp") => SessionKind::Headless,
            None if self.source.is_object() => SessionKind::Teammate,
            _ => SessionKind::Interactive,
        }
    }

    pub(super) fn base_instructions(&self) -> &str {
        records::text_of(&self.base_instructions).unwrap_or_default()
    }

    /// With any provider but OpenAI, the client has the model write the summary as plain text.
    pub(super) fn summarises_locally(&self) -> bool {
        self.model_provider.as_deref().is_some_and(|provider| !provider.eq_ignore_ascii_case("openai"))
    }

    pub(super) fn is_paginated(&self) -> bool {
        self.history_mode.as_deref() == Some("paginated")
    }
}
