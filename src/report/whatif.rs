//! The result of `ctxplan whatif`.

use jiff::Timestamp;
use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Agent;
use crate::model::text::{Name, Words};
use crate::model::{Basis, Message, Tokens};

/// Sessions as they were, and as they would have been.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct WhatIf {
    pub(crate) agent: Agent,
    /// Each change in words.
    pub(crate) changes: Vec<Message>,
    /// Always `estimated`, as is all of `changed`.
    pub(crate) basis: Basis,
    /// Present when `--model` or `--window` makes the baseline a replay too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) premise: Option<Message>,
    /// Without a premise, its tokens, cost and compactions are the record's.
    pub(crate) baseline: RunTotals,
    pub(crate) changed: RunTotals,
    #[serde(flatten)]
    pub(crate) saving: Saving,
    /// Whether a session could then compact over and over, until the client gives up.
    pub(crate) thrashes: bool,
    /// What the replay takes on trust.
    pub(crate) assumptions: Vec<Message>,
    /// Each call, when there is one session.
    pub(crate) calls: Vec<CallPair>,
    /// Oldest first.
    pub(crate) sessions: Vec<SessionPair>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Run")]
pub(crate) struct RunTotals {
    /// Summed over the main thread's calls.
    pub(crate) context_tokens: Tokens,
    /// Summed over the calls of subagents that have a transcript.
    pub(crate) subagent_context_tokens: Tokens,
    /// US dollars at API list prices, with subagents; null when a call has no price or no usage.
    pub(crate) cost: Option<f64>,
    /// Those of the main thread.
    pub(crate) compactions: u64,
    pub(crate) subagent_compactions: u64,
    /// The times that `--clear-after-breaks` started from the opener.
    pub(crate) fresh_starts: u64,
    /// The time that the main thread waited for its compactions.
    pub(crate) wait_seconds: u64,
    /// Path rules and nested instruction files lost, summed over the compactions.
    pub(crate) rules_lost: u64,
    /// Invoked skills cut or dropped, summed over the compactions.
    pub(crate) skills_lost: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema, Redact!)]
pub(crate) struct Saving {
    /// A fraction of the recorded cost; negative for a change that costs more.
    pub(crate) saving: f64,
    /// The least over the ends of the assumptions.
    pub(crate) saving_low: f64,
    /// The most.
    pub(crate) saving_high: f64,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct CallPair {
    pub(crate) line: usize,
    pub(crate) baseline_tokens: Tokens,
    /// Null for a call that a subagent makes instead.
    pub(crate) changed_tokens: Option<Tokens>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct SessionPair {
    pub(crate) id: Name,
    pub(crate) title: Option<Words>,
    #[schemars(with = "Option<String>")]
    pub(crate) started: Option<Timestamp>,
    /// Its cost, as a fraction of the recorded cost of all.
    pub(crate) share: f64,
    /// Its cost with the changes, as a fraction of the same.
    pub(crate) changed_share: f64,
}

impl Saving {
    /// Adds a saving on a part of the bill that has this share of it.
    pub(crate) fn plus(self, other: Self, share: f64) -> Self {
        let sum = |own: f64, other: f64| crate::facts::prices::rounded(own + other * share);
        Self {
            saving: sum(self.saving, other.saving),
            saving_low: sum(self.saving_low, other.saving_low),
            saving_high: sum(self.saving_high, other.saving_high),
        }
    }
}
