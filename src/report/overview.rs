//! The result of bare `ctxplan`.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::budget::BudgetItem;
use super::profile::{About, Advice, Survival};
use super::review::Proposal;
use super::sessions::ActiveSession;
use crate::model::text::{FilePath, Name};
use crate::model::{Agent, Split, Tokens};

/// A project at a glance.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Overview {
    /// The agent whose startup load this is.
    pub(crate) agent: Agent,
    pub(crate) project: FilePath,
    pub(crate) startup: StartupLoad,
    /// The one that is about to compact, or else the newest that a person typed in; null when the project has none.
    pub(crate) latest_session: Option<SessionState>,
    /// Those that a person typed in during the last day, in the project and its worktrees; the nearest to compacting first.
    pub(crate) active: Vec<ActiveSession>,
    /// The one thing to do now.
    pub(crate) next_step: Advice,
    /// The first change that `review` advises, from the recent sessions of every project; null when it has none.
    pub(crate) best_change: Option<Proposal>,
    /// Present when sessions compact and ctxplan's hook is not installed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) missing_hook: Option<Advice>,
}

/// The sums of `budget`.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct StartupLoad {
    pub(crate) model: Name,
    pub(crate) model_name: Name,
    pub(crate) window: Tokens,
    pub(crate) total: Tokens,
    pub(crate) editable: Tokens,
    /// The largest of the user's own items.
    pub(crate) items: Vec<BudgetItem>,
}

/// The heart of `plan`.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct SessionState {
    #[serde(flatten)]
    pub(crate) about: About,
    /// The time since its last line.
    pub(crate) idle_seconds: Option<u64>,
    /// Sums to `context_tokens`.
    pub(crate) categories: Split,
    /// How many it has had.
    pub(crate) compactions: usize,
    /// The rules and skills that a compaction now would not bring back whole.
    pub(crate) losses: Vec<Survival>,
    /// How many of the user's constraints exist only in the chat.
    pub(crate) constraints: usize,
}
