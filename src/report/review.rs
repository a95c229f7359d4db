//! The result of `ctxplan review`.

use jiff::civil::Date;
use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::breakdown::{Dearest, Group, Key};
use super::sessions::TotalComparison;
use super::whatif::Saving;
use crate::model::text::{FilePath, Name, Words};
use crate::model::{Agent, Category, Message, Tokens};

/// Where the usage of some sessions went, what would have saved most, and what changed.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Review {
    pub(crate) period: ReviewedPeriod,
    pub(crate) sessions: usize,
    /// The main thread's calls in the period, each counted once.
    pub(crate) calls: usize,
    /// The whole bill in US dollars at API list prices, with subagents; null when a call has no price or no usage.
    pub(crate) cost: Option<f64>,
    /// The part of it that is known.
    pub(crate) priced_cost: f64,
    /// The agents that ran the sessions, each with its part of the bill.
    pub(crate) agents: Vec<Group>,
    pub(crate) client_total: Option<TotalComparison>,
    /// What each type of subagent cost, dearest first.
    pub(crate) subagents: Vec<AgentType>,
    pub(crate) dearest: Dearest,
    /// The keys of `--by`, and the bill grouped by them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) by: Vec<Key>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) groups: Vec<Group>,
    /// The bill by kind of text, dearest first.
    pub(crate) categories: Vec<CostSource>,
    /// Each file, command and server once, dearest first. They sum to the bill.
    pub(crate) sources: Vec<CostSource>,
    /// The calls that wrote their context to the cache again, those of subagents too. `sources` include their cost.
    pub(crate) rebuilds: Rebuilds,
    /// Present when `--model` or `--window` makes the savings' baseline a replay. The bill stays the record's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) premise: Option<Message>,
    /// Best first. No range reaches zero, except that of a window which mends a worse one that is set today.
    pub(crate) changes: Vec<Proposal>,
    /// All of `changes` at once, in one replay.
    pub(crate) together: Saving,
    /// What to expect of them: a 90% lower bound of their saving on top of today's set-up.
    pub(crate) promised: f64,
    /// Why that is more than their sum, where it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) synergy: Option<Message>,
    /// What writes those of `changes` that can be applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) apply_command: Option<Message>,
    /// The advice of the earlier half of the sessions, replayed on the later half. Under eight sessions it takes `--backtest`.
    pub(crate) backtest: Vec<Tested>,
    pub(crate) backtest_summary: Option<AdviceBacktest>,
    /// Whether `--backtest` asked for those to lead the text.
    #[serde(skip)]
    pub(crate) shows_backtest: bool,
    /// The changes that `review --apply` has written for these sessions, latest first.
    pub(crate) applied: Vec<Applied>,
    /// Present with `--apply`, `--only` or `--diff`.
    #[serde(flatten)]
    pub(crate) application: Option<Application>,
    /// The lasting changes in a project's startup load, latest first.
    pub(crate) shifts: Vec<Shift>,
    /// What each `trim` or `audit --fix` in these projects promised, latest first.
    pub(crate) promises: Vec<Promise>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) split: Option<PeriodSplit>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Period")]
pub(crate) struct ReviewedPeriod {
    /// The local days of the first call and of the last.
    #[schemars(with = "Option<String>")]
    pub(crate) first_day: Option<Date>,
    #[schemars(with = "Option<String>")]
    pub(crate) last_day: Option<Date>,
    /// Whether these are the sessions of the last 30 days, for want of another choice.
    pub(crate) is_last_30_days: bool,
    /// After how many days without use Claude Code deletes a transcript; null without sessions of its own.
    pub(crate) cleanup_days: Option<u64>,
    /// The day before which it has deleted them.
    #[schemars(with = "Option<String>")]
    pub(crate) history_ends: Option<Date>,
    /// A date of another year is shown with it.
    #[serde(skip)]
    pub(crate) this_year: i16,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Source")]
pub(crate) struct CostSource {
    /// That of most of its cost.
    pub(crate) category: Category,
    /// A file, a command, a skill or a server. Among several projects, a file's path starts with its project's name.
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
    /// The agent that it is for. Its savings are shares of that agent's bill.
    pub(crate) agent: Agent,
    /// Such as `window`, `breaks` or `cap:cargo test`. The window of a further model is `window:MODEL`.
    pub(crate) id: Message,
    /// What to do, in a few words.
    pub(crate) title: Message,
    /// What it takes or why it pays, in a few more.
    pub(crate) remark: Option<Message>,
    pub(crate) message: Message,
    pub(crate) drawback: Message,
    /// The arguments with which `ctxplan whatif --all` gives the same saving.
    pub(crate) whatif: Vec<Message>,
    #[serde(flatten)]
    pub(crate) saving: Saving,
    /// What it saved on the later half of the sessions when it was chosen on the earlier; null if it was not tried so.
    pub(crate) delivered: Option<f64>,
    pub(crate) way: Way,
    /// What to type, what to add to the agent's settings, or the line of an `instruction`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<Message>,
    /// Whether `--apply` writes it.
    pub(crate) can_apply: bool,
    /// What outranks the setting that `--apply` would write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) obstacle: Option<Message>,
    /// Such as `skill:deploy` or `mcp:jira`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) turns_off: Vec<Message>,
}

/// How a change is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Way {
    /// In the agent's settings.
    Setting,
    /// By a line in CLAUDE.md or AGENTS.md.
    Instruction,
    /// Once, by the user.
    ByHand,
    /// By the user, each time that a rule's moment comes.
    #[default]
    Habit,
    /// It takes knowing what came afterwards. Only `profile` has these.
    Hindsight,
}

/// A change that the earlier half of the sessions called for.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Tested {
    pub(crate) id: Message,
    pub(crate) title: Message,
    /// What the earlier half promised for it by itself, counted as a review's `promised` is.
    pub(crate) promised: f64,
    /// Its saving by itself on the later half, without what was called there.
    pub(crate) delivered: f64,
    pub(crate) has_held: bool,
    /// How many things it would have turned off, and those of them that the later half called.
    pub(crate) turned_off: usize,
    pub(crate) called_later: Vec<Message>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct AdviceBacktest {
    pub(crate) earlier_sessions: usize,
    pub(crate) later_sessions: usize,
    /// All of `backtest` at once, on either half.
    pub(crate) promised: f64,
    pub(crate) delivered: f64,
    /// Whether there are enough sessions for it to decide what is advised.
    pub(crate) is_decisive: bool,
}

/// A change in the undo journal, beside the sessions that began after it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Applied {
    pub(crate) id: Name,
    pub(crate) title: Words,
    /// For `ctxplan undo ID`.
    pub(crate) entry: Name,
    #[schemars(with = "String")]
    pub(crate) day: Date,
    /// A fraction of the bill.
    pub(crate) promised: f64,
    pub(crate) sessions: usize,
    pub(crate) state: AppliedState,
    /// Its saving on those sessions, estimated by replaying them without it.
    pub(crate) delivered: Option<f64>,
    /// For a change of the startup load: what all such changes of its entry promised for a call, negative for a fall.
    pub(crate) promised_tokens: Option<i64>,
    /// The measured change of that load.
    pub(crate) measured_tokens: Option<i64>,
    /// All this in a sentence.
    pub(crate) message: Message,
    /// A sentence for each thing that it turned off and that has been asked for since, with the way to turn it on.
    pub(crate) asked_for: Vec<Message>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AppliedState {
    TooEarly,
    /// `delivered` or `measured_tokens` says what the sessions show.
    Shown,
    /// No earlier session can be compared with them.
    Unknown,
    /// The settings have been changed again.
    NotInForce,
}

/// What `--apply` wrote, or would write.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Application {
    pub(crate) written: bool,
    /// The ids of the changes in the patch.
    pub(crate) chosen: Vec<Message>,
    /// What they save together.
    pub(crate) chosen_saving: Saving,
    /// The files that the patch changes.
    pub(crate) paths: Vec<FilePath>,
    /// Present with `--diff`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<Words>,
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
    pub(crate) causes: Vec<StartupCause>,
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
pub(crate) struct StartupCause {
    pub(crate) label: Message,
    /// Negative for a fall.
    pub(crate) tokens: i64,
}

/// The sessions that began before a moment, beside those after it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct PeriodSplit {
    /// The local day of the moment.
    #[schemars(with = "String")]
    pub(crate) day: Date,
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
    pub(crate) causes: Vec<StartupCause>,
    pub(crate) verdict: SplitVerdict,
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
#[schemars(rename = "Verdict")]
pub(crate) enum SplitVerdict {
    Better,
    Worse,
    Unclear,
}

impl Way {
    /// Gives the file that a change's line goes into, unless the line is to be typed.
    pub(crate) fn file(self, agent: Agent, line: &str) -> Option<&'static str> {
        match self {
            Self::Instruction => Some(agent.terms().instructions_file),
            Self::Setting if !line.starts_with('/') && !line.starts_with("ctxplan ") => {
                Some(agent.terms().settings_file)
            }
            _ => None,
        }
    }
}
