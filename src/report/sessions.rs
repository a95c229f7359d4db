//! The result of `ctxplan sessions`.

use jiff::Timestamp;
use jiff::civil::Date;
use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::text::{FilePath, Name, Words};
use crate::model::{Agent, Figure, Message, Tokens, Usage};
use crate::read::event::SessionKind;
use crate::timeline::limits::WindowSource;

/// Sessions with their measured usage. Every figure but `subagent_cost` is that of the main thread.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Sessions {
    /// In the order of `--sort`, and no more than `--limit`.
    pub(crate) sessions: Vec<SessionRow>,
    pub(crate) totals: SessionTotals,
    /// With `--calls`, each call of the listed sessions, once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) calls: Option<Vec<CallRow>>,
}

/// One transcript, with every call that it holds.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct SessionRow {
    pub(crate) id: Name,
    /// The local day of its last call.
    #[schemars(with = "Option<String>")]
    pub(crate) date: Option<Date>,
    /// The name that the user or the client gave it, or else its first prompt.
    pub(crate) title: Option<Words>,
    /// The folder that it started in.
    pub(crate) project: Option<FilePath>,
    /// The model that it last ran; null without a call.
    pub(crate) model: Option<Name>,
    pub(crate) model_name: Option<Name>,
    pub(crate) calls: usize,
    /// Those of its calls that an older session holds too.
    pub(crate) shared_calls: usize,
    pub(crate) peak_tokens: Tokens,
    /// Its auto-compact window, as `profile` gives it.
    pub(crate) window: Tokens,
    /// The window that it ran under, where it shows another than today's settings give.
    pub(crate) earlier_window: Option<Tokens>,
    pub(crate) trigger_tokens: Option<Tokens>,
    pub(crate) window_source: WindowSource,
    /// The evidence for that window.
    pub(crate) reason: Message,
    pub(crate) compactions: usize,
    pub(crate) auto_compactions: usize,
    #[serde(flatten)]
    pub(crate) tokens: RecordedTokens,
    /// US dollars at the API list prices of the time; null when one of its models has no price, or a
    /// call no usage.
    pub(crate) cost: Option<f64>,
    /// The cost without the shared calls, and without those outside the period. This is the figure to add up.
    pub(crate) own_cost: Option<f64>,
    /// What its subagents cost in the period, by the transcripts that they left; null when one of their models has no price.
    pub(crate) subagent_cost: Option<f64>,
    #[schemars(with = "Option<String>")]
    pub(crate) started: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub(crate) ended: Option<Timestamp>,
    pub(crate) path: FilePath,
    /// Those of its own calls that lie outside `--since` and `--until`.
    pub(crate) calls_outside_period: usize,
    /// Claude Code's own total in US dollars, with subagents and with what a fork's parent had spent; null when the
    /// transcript does not end with one.
    pub(crate) client_total: Option<f64>,
    /// The coding agent that ran it.
    pub(crate) agent: Agent,
    #[serde(flatten)]
    pub(crate) state: SessionStatus,
    /// The folder that holds its transcript: Claude Code's, another account's or Cowork's.
    pub(crate) store: FilePath,
}

/// Who drives a session, and how it stands after its last call.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct SessionStatus {
    pub(crate) kind: SessionKind,
    /// For a teammate, the id of its team's lead, if that is listed.
    pub(crate) lead: Option<Name>,
    /// The recorded context of its last call; null when it has compacted since.
    pub(crate) current_tokens: Option<Tokens>,
    /// Up to the trigger, or to the model's limit where it does not compact by itself.
    pub(crate) left_tokens: Option<Tokens>,
    /// Null once its cache has lapsed.
    #[schemars(with = "Option<String>")]
    pub(crate) cache_until: Option<Timestamp>,
    /// That trigger or limit.
    #[serde(skip)]
    pub(crate) end_tokens: Tokens,
    /// `cache_until` on the local clock.
    #[serde(skip)]
    pub(crate) cache_clock: Option<Figure>,
}

/// The sessions that were used in the last day.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct ActiveSessions {
    /// The nearest to compacting first, and teammates after their lead.
    pub(crate) sessions: Vec<ActiveSession>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct ActiveSession {
    pub(crate) id: Name,
    pub(crate) title: Option<Words>,
    /// The folder that it started in, which may be a worktree.
    pub(crate) project: Option<FilePath>,
    #[serde(flatten)]
    pub(crate) state: SessionStatus,
}

impl From<Sessions> for ActiveSessions {
    fn from(listed: Sessions) -> Self {
        let brief = |SessionRow { id, title, project, state, .. }| ActiveSession { id, title, project, state };
        Self { sessions: listed.sessions.into_iter().map(brief).collect() }
    }
}

impl SessionRow {
    /// Its cost with its subagents. Where the period cuts it short, that is the part within.
    pub(crate) fn whole_cost(&self) -> Option<f64> {
        let main = if self.calls_outside_period > 0 { self.own_cost } else { self.cost };
        Some(main? + self.subagent_cost?)
    }
}

/// Claude Code's own total, for the sessions that have one and are billed whole.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "ClientTotal")]
pub(crate) struct TotalComparison {
    pub(crate) sessions: usize,
    /// In US dollars, with subagents.
    pub(crate) total: f64,
    /// The bill of the same sessions; null when a call has no price or no usage.
    pub(crate) billed: Option<f64>,
    /// Whether Claude Code lacked the price of some model, and guessed.
    pub(crate) is_guessed: bool,
}

/// One main-thread API call.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "SessionCall")]
pub(crate) struct CallRow {
    /// The oldest session that holds it.
    pub(crate) session: Name,
    pub(crate) id: Name,
    #[schemars(with = "Option<String>")]
    pub(crate) time: Option<Timestamp>,
    pub(crate) model: Name,
    #[serde(flatten)]
    pub(crate) tokens: RecordedTokens,
    pub(crate) cost: Option<f64>,
    pub(crate) project: Option<FilePath>,
    pub(crate) path: FilePath,
    pub(crate) line: usize,
}

/// Every matching session, whatever `--limit` says. A call counts once, however many files hold it, and
/// only if it lies within the period.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct SessionTotals {
    pub(crate) sessions: usize,
    pub(crate) calls: usize,
    pub(crate) compactions: usize,
    #[serde(flatten)]
    pub(crate) tokens: RecordedTokens,
    /// Null when a call has no price.
    pub(crate) cost: Option<f64>,
    /// The cost of the calls that have a price; null when none has.
    pub(crate) priced_cost: Option<f64>,
    pub(crate) unpriced_calls: usize,
    /// The cost of those calls of subagents that have a price.
    pub(crate) subagent_cost: f64,
    pub(crate) unpriced_subagent_calls: usize,
    pub(crate) client_total: Option<TotalComparison>,
}

/// Recorded usage, summed over calls.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema, Redact!)]
pub(crate) struct RecordedTokens {
    /// The size of the window. The three kinds of input add up to more when a call took several passes.
    pub(crate) context_tokens: Tokens,
    pub(crate) input_tokens: Tokens,
    pub(crate) cache_write_tokens: Tokens,
    pub(crate) cache_read_tokens: Tokens,
    pub(crate) output_tokens: Tokens,
}

impl RecordedTokens {
    pub(crate) fn new(context_tokens: Tokens, billed: &Usage) -> Self {
        Self {
            context_tokens,
            input_tokens: billed.input,
            cache_write_tokens: billed.cache_write,
            cache_read_tokens: billed.cache_read,
            output_tokens: billed.output,
        }
    }
}
