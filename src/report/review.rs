//! The result of `ctxplan review`.

use jiff::civil::Date;
use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::sessions::ClientTotal;
use super::whatif::Saving;
use crate::model::text::{FilePath, Name};
use crate::model::{Category, Message, Tokens};

/// Where the usage of some sessions went, what would have saved most, and what changed.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Review {
    pub(crate) period: Period,
    pub(crate) sessions: usize,
    /// The main thread's calls in the period, each counted once.
    pub(crate) calls: usize,
    /// The whole bill in US dollars at API list prices, with subagents; null when a call has no price or no usage.
    pub(crate) cost: Option<f64>,
    /// The part of it that is known.
    pub(crate) priced_cost: f64,
    pub(crate) client_total: Option<ClientTotal>,
    /// What each type of subagent cost, dearest first.
    pub(crate) subagents: Vec<AgentType>,
    /// The sums of `sources` by category, dearest first.
    pub(crate) categories: Vec<Source>,
    /// Dearest first. They sum to the bill.
    pub(crate) sources: Vec<Source>,
    /// The calls that wrote their context to the cache again, those of subagents too. `sources` include their cost.
    pub(crate) rebuilds: Rebuilds,
    /// Present when `--model` or `--window` makes the savings' baseline a replay. The bill stays the record's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) premise: Option<Message>,
    /// Best first. No range reaches zero, except that of a window which mends a worse one that is set today.
    pub(crate) changes: Vec<Proposal>,
    /// All of `changes` at once, in one replay.
    pub(crate) together: Saving,
    /// The lasting changes in a project's startup load, latest first.
    pub(crate) shifts: Vec<Shift>,
    /// What each `trim` or `audit --fix` in these projects promised, latest first.
    pub(crate) promises: Vec<Promise>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) split: Option<Split>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Period {
    /// The local days of the first call and of the last.
    #[schemars(with = "Option<String>")]
    pub(crate) first_day: Option<Date>,
    #[schemars(with = "Option<String>")]
    pub(crate) last_day: Option<Date>,
    /// Whether these are the sessions of the last 30 days, for want of another choice.
    pub(crate) is_last_30_days: bool,
    /// After how many days without use Claude Code deletes a transcript.
    pub(crate) cleanup_days: u64,
    /// The day before which it has deleted them.
    #[schemars(with = "Option<String>")]
    pub(crate) history_ends: Option<Date>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Source {
    pub(crate) category: Category,
    /// A file, a command, a skill or a server. Under `subagents`, it is what they used.
    pub(crate) label: Message,
    /// Summed over the calls that carried it. Only what is `unattributed` can be negative.
    pub(crate) tokens: i64,
    pub(crate) cost: Option<f64>,
    /// Its fraction of the bill.
    pub(crate) share: f64,
    /// Whether it stands for all in its category that have no row.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_rest: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct AgentType {
    /// Null where the client did not note it.
    pub(crate) agent_type: Option<Name>,
    pub(crate) runs: usize,
    pub(crate) calls: usize,
    pub(crate) cost: Option<f64>,
    /// Its fraction of the bill.
    pub(crate) share: f64,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Rebuilds {
    pub(crate) calls: usize,
    pub(crate) cost: Option<f64>,
    pub(crate) share: f64,
}

/// A change that was tried on the sessions.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Proposal {
    /// Such as `window`, `breaks` or `cap:cargo test`. The window of a further model is `window:MODEL`.
    pub(crate) id: Message,
    pub(crate) message: Message,
    pub(crate) drawback: Message,
    /// The arguments with which `ctxplan whatif --all` gives the same saving.
    pub(crate) whatif: Vec<Message>,
    #[serde(flatten)]
    pub(crate) saving: Saving,
    /// What to type, or to add to Claude Code's settings if it is JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<Message>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Shift {
    pub(crate) project: FilePath,
    /// The day of the last session before it, and that of the first after it.
    #[schemars(with = "String")]
    pub(crate) last_before: Date,
    #[schemars(with = "String")]
    pub(crate) first_after: Date,
    /// The median startup load on either side.
    pub(crate) before_tokens: Tokens,
    pub(crate) after_tokens: Tokens,
    /// Largest first.
    pub(crate) causes: Vec<Cause>,
}

/// An entry of the undo journal, beside the sessions around it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Promise {
    pub(crate) project: FilePath,
    /// `trim` or `audit --fix`.
    pub(crate) command: &'static str,
    #[schemars(with = "String")]
    pub(crate) day: Date,
    /// The change in every call, negative for a fall.
    pub(crate) promised_tokens: i64,
    /// That of the median startup load; null without a session of one model on each side.
    pub(crate) measured_tokens: Option<i64>,
    /// Those that began after it and before the project's next entry.
    pub(crate) sessions: usize,
}

/// What changed a startup load.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "StartupCause")]
pub(crate) struct Cause {
    pub(crate) label: Message,
    /// Negative for a fall.
    pub(crate) tokens: i64,
}

/// The sessions that began before a moment, beside those after it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "PeriodSplit")]
pub(crate) struct Split {
    pub(crate) before: Side,
    pub(crate) after: Side,
    /// The model at whose prices both sides are counted.
    pub(crate) model_name: Name,
    /// The change in the cost of a call, as a fraction of that before.
    pub(crate) change: f64,
    /// Its 98% interval; null with fewer than two independent sessions on a side.
    pub(crate) change_low: Option<f64>,
    pub(crate) change_high: Option<f64>,
    /// What changed the startup load, largest first.
    pub(crate) causes: Vec<Cause>,
    pub(crate) verdict: Verdict,
    pub(crate) reason: Message,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Side {
    pub(crate) sessions: usize,
    /// The median.
    pub(crate) startup_tokens: Tokens,
    /// In US dollars; null when the model has no price.
    pub(crate) cost_per_call: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Better,
    Worse,
    Unclear,
}
