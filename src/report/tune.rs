//! The result of `ctxplan tune`.

use jiff::Timestamp;
use jiff::civil::Date;
use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::whatif::Saving;
use crate::model::Agent;
use crate::model::text::{FilePath, Name};
use crate::model::{Basis, Fate, Message, Tokens};
use crate::simulate::LossKind;

/// The user's sessions replayed under every auto-compact window of one model. Costs are those of the whole bill.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Tuning {
    pub(crate) agent: Agent,
    /// The model whose window is varied, and that the recommendation is for.
    pub(crate) model: Name,
    /// The same model as people call it, such as `Opus 5`.
    pub(crate) model_name: Name,
    pub(crate) model_limit: Tokens,
    /// The fraction of the bill that this model made.
    pub(crate) model_share: f64,
    /// The sessions that have at least one call.
    pub(crate) sessions: usize,
    /// Whether they are those of the last 30 days, for want of another choice.
    pub(crate) is_last_30_days: bool,
    /// Independent sessions: a session and its forks are one family.
    pub(crate) families: usize,
    /// Main-thread calls, each counted once.
    pub(crate) calls: usize,
    /// Always `estimated`: every figure of a window comes from a replay.
    pub(crate) basis: Basis,
    /// Present when `--model` or `--window` makes `as_run` a replay too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) premise: Option<Message>,
    /// The day on which the built-in prices were checked.
    #[schemars(with = "String")]
    pub(crate) prices_checked: Date,
    pub(crate) current: Current,
    /// The baseline: the sessions as they ran. Its window is the one that most of this model's work ran under.
    pub(crate) as_run: CurvePoint,
    /// A point for each window from 100k to the model's limit, smallest first. The current window is among them.
    pub(crate) curve: Vec<CurvePoint>,
    pub(crate) recommendation: Recommendation,
    /// What the replay takes a compaction to add, in a session that has none of its own to go by.
    pub(crate) assumptions: Assumptions,
    /// The rules and skills lost most often, as the sessions ran and under the recommended window.
    pub(crate) losses: Vec<WindowLoss>,
    /// The other models in these sessions, most calls first. The client keeps a window for each.
    pub(crate) other_models: Vec<OtherModel>,
    /// With `--backtest`, a row for each session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) backtest: Option<Vec<BacktestRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) backtest_summary: Option<ReplayBacktest>,
}

impl Tuning {
    pub(crate) fn point(&self, window: Tokens) -> Option<&CurvePoint> {
        self.curve.iter().find(|point| point.window == window)
    }

    /// Whether the current window gives just what the sessions had.
    pub(crate) fn is_current_as_run(&self) -> bool {
        let is_same = |point: &CurvePoint| point.saving == 0.0 && point.compactions == self.as_run.compactions;
        self.point(self.current.window).is_some_and(is_same)
    }
}

/// The window in force today.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Current {
    pub(crate) window: Tokens,
    /// What the sessions cost as they ran, in US dollars; null when a call has no price or no usage.
    pub(crate) cost: Option<f64>,
    /// The context at which it compacts; null when only the model's limit stops a session.
    pub(crate) trigger_tokens: Option<Tokens>,
    /// Where the window comes from.
    pub(crate) reason: Message,
    /// Present when this model's latest sessions compacted elsewhere than the settings say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) observed: Option<Observed>,
}

/// A trigger that recorded sessions show, and the settings do not.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Observed {
    pub(crate) trigger_tokens: Tokens,
    /// Whether sessions only reached this size without compacting, so that the real trigger is higher.
    pub(crate) is_lower_bound: bool,
    /// The first session in the unbroken run of those that disagree with the settings.
    #[schemars(with = "Option<String>")]
    pub(crate) since: Option<Timestamp>,
    pub(crate) message: Message,
}

/// The replay of every session under one window.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Point")]
pub(crate) struct CurvePoint {
    pub(crate) window: Tokens,
    /// US dollars at API list prices, with subagents; null when a call has no price or no usage.
    pub(crate) cost: Option<f64>,
    /// The cost as a number of this model's uncached input tokens. It compares windows when there is no price.
    pub(crate) weighted_tokens: Tokens,
    /// The fraction saved against the sessions as they ran; negative when this one costs more.
    pub(crate) saving: f64,
    /// The automatic compactions of main threads.
    pub(crate) compactions: u64,
    pub(crate) sessions_affected: usize,
    pub(crate) wait_seconds: u64,
    pub(crate) reread_tokens: Tokens,
    /// Path rules and nested instruction files lost, summed over the compactions.
    pub(crate) rules_lost: u64,
    /// Invoked skills cut or dropped, summed over the compactions.
    pub(crate) skills_lost: u64,
    /// Whether more than 2% of families would compact over and over when compactions leave much behind.
    pub(crate) thrashes: bool,
    /// Whether the window is larger than those that most of the sessions ran under.
    pub(crate) is_extrapolation: bool,
    /// Manual and idle compactions, which stay where they were. The waiting and the losses include theirs.
    pub(crate) manual_compactions: u64,
    pub(crate) subagent_compactions: u64,
}

impl CurvePoint {
    /// Counts the compactions of main threads, as `sessions` and `whatif` do.
    pub(crate) fn all_compactions(&self) -> u64 {
        self.compactions + self.manual_compactions
    }
}

/// One window, or none.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Recommendation {
    /// Null means: change nothing.
    pub(crate) window: Option<Tokens>,
    /// The line to type in Claude Code.
    pub(crate) command: Option<Message>,
    /// What `candidate_window` saves against the sessions as they ran.
    #[serde(flatten)]
    pub(crate) saving: Saving,
    /// The arguments with which `ctxplan whatif --all` gives the same saving.
    pub(crate) whatif: Vec<Message>,
    /// The 5th percentile of `saving_low` over resampled families.
    pub(crate) resampled_saving_low: Option<f64>,
    /// The 95th percentile of `saving_high`.
    pub(crate) resampled_saving_high: Option<f64>,
    pub(crate) reason: Message,
    /// The pick among the safe windows within 10% of the cheapest, recommended or not; null when every window thrashes.
    pub(crate) candidate_window: Option<Tokens>,
    /// The 5th percentile of that window over resampled families.
    pub(crate) window_low: Option<Tokens>,
    /// Its 95th percentile.
    pub(crate) window_high: Option<Tokens>,
    /// The cheapest window that does not thrash.
    pub(crate) cheapest_window: Option<Tokens>,
    pub(crate) smallest_safe_window: Option<Tokens>,
    /// Whether fewer than ten families are behind it.
    pub(crate) is_provisional: bool,
    /// Whether the candidate is larger than the windows that most of the sessions ran under.
    pub(crate) is_extrapolation: bool,
    /// What must change first, when a setting outranks `/autocompact`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fix: Option<Message>,
}

/// The middle case for one compaction.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Assumptions {
    /// The summary and all else that it leaves above the startup load.
    pub(crate) restored_tokens: Tokens,
    pub(crate) reread_tokens: Tokens,
    pub(crate) summary_tokens: Tokens,
    pub(crate) seconds: u64,
    /// How many of the user's compactions these come from; 0 means built-in typical values.
    pub(crate) own_compactions: usize,
}

/// A rule or skill that simulated compactions take away.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Loss")]
pub(crate) struct WindowLoss {
    pub(crate) kind: LossKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<FilePath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<Name>,
    pub(crate) fate: Fate,
    /// How often as the sessions ran.
    pub(crate) current: u64,
    /// How often under the recommended window; null without one.
    pub(crate) recommended: Option<u64>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct OtherModel {
    pub(crate) model: Name,
    pub(crate) model_name: Name,
    pub(crate) calls: usize,
    /// The shell command that tunes it.
    pub(crate) command: Message,
    /// What that command advises, for a model that made some of the recent calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) recommendation: Option<Recommendation>,
}

/// One session as recorded, and as replayed at its own window. Costs are input-side, at the prices of its own models.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct BacktestRow {
    pub(crate) path: FilePath,
    pub(crate) trigger_tokens: Tokens,
    /// Compactions at the threshold, between the file's first call and its last.
    pub(crate) compactions: u64,
    pub(crate) simulated_compactions: u64,
    pub(crate) cost: Option<f64>,
    pub(crate) simulated_cost: Option<f64>,
    /// The simulated cost against the recorded one, as a signed fraction; in token weights without a price.
    pub(crate) error: f64,
    pub(crate) calls: usize,
    /// Those to which a replay with nothing changed gives exactly the recorded context.
    pub(crate) reproduced_calls: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "BacktestSummary")]
pub(crate) struct ReplayBacktest {
    /// Sessions with a recorded automatic compaction.
    pub(crate) compacted_sessions: usize,
    /// Those of them whose number of compactions the replay gets right.
    pub(crate) exact_sessions: usize,
    /// The median size of their cost errors; null without such a session.
    pub(crate) median_error: Option<f64>,
    pub(crate) p90_error: Option<f64>,
    pub(crate) other_sessions: usize,
    /// Those of the others in which the replay compacts.
    pub(crate) invented_sessions: usize,
}
