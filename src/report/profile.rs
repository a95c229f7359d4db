//! The result of `profile`. Times are RFC 3339, in UTC.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::review::Way;
use super::sessions::TotalComparison;
use super::whatif::Saving;
use crate::model::Agent;
use crate::model::text::{CommandLine, FilePath, Name, Words};
use crate::model::{Basis, Category, Fate, Figure, Message, Split, Tokens};
pub(crate) use crate::read::event::{CompactionCause, Trigger};

/// What filled one session's window.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Profile {
    #[serde(flatten)]
    pub(crate) about: About,
    /// The session that this file goes on from, where it starts in mid-conversation and that one is beside it.
    pub(crate) parent_session: Option<Name>,
    pub(crate) peak_tokens: Tokens,
    /// The main thread's bill in US dollars at API list prices; null when a call has no price or no usage.
    pub(crate) cost: Option<f64>,
    /// That of the subagents whose transcripts were found.
    pub(crate) subagent_cost: Option<f64>,
    pub(crate) client_total: Option<TotalComparison>,
    /// The parts of the first call's startup load whose text the transcript holds.
    pub(crate) startup: Vec<StartupPart>,
    /// One for each API call of the main thread, in file order.
    pub(crate) calls: Vec<CallProfile>,
    /// One for each message that the user typed.
    pub(crate) turns: Vec<TurnProfile>,
    pub(crate) compactions: Vec<CompactionProfile>,
    pub(crate) cache_rebuilds: Vec<CacheRebuild>,
    /// What the window held at any time, largest first; at most 20,000.
    pub(crate) items: Vec<ItemProfile>,
    /// The items added up by the file that was read or edited, largest first.
    pub(crate) files: Vec<FileGroup>,
    /// The items added up by shell command or tool, largest first.
    pub(crate) commands: Vec<CommandGroup>,
    /// The client's reminders added up by their kind, largest first.
    pub(crate) reminders: Vec<CommandGroup>,
    /// In the order in which they were started.
    pub(crate) subagents: Vec<SubagentProfile>,
    /// Path rules and nested instruction files on disk that this session never loaded.
    pub(crate) rules_never_loaded: Vec<UnloadedRule>,
    pub(crate) diagnosis: Diagnosis,
}

/// Which session this is, and the window that it runs under.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct About {
    pub(crate) agent: Agent,
    /// The session's id.
    pub(crate) session: Name,
    /// The transcript.
    pub(crate) path: FilePath,
    /// Its own title, else the start of its first prompt.
    pub(crate) title: Message,
    /// The folder that the session was started in, as the transcript gives it.
    pub(crate) project: FilePath,
    pub(crate) client_version: Option<Figure>,
    pub(crate) model: Name,
    /// Such as `Opus 5`.
    pub(crate) model_name: Name,
    pub(crate) model_limit: Tokens,
    /// The auto-compact window.
    pub(crate) window: Tokens,
    pub(crate) window_evidence: WindowEvidence,
    /// The context at which the client compacts; null when there is no threshold.
    pub(crate) trigger_tokens: Option<Tokens>,
    /// The context at the end of the transcript.
    pub(crate) context_tokens: Tokens,
    pub(crate) context_basis: Basis,
    /// What can still be added before the trigger, or else before the model's limit.
    pub(crate) tokens_left: Tokens,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct StartupPart {
    /// As in `budget`, such as `skill:review` or `file:docs/style.md`.
    pub(crate) source: Message,
    /// Counted, without the client's wrapper.
    pub(crate) tokens: Tokens,
}

/// Why the window is taken to have its size.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Evidence")]
pub(crate) struct WindowEvidence {
    pub(crate) source: crate::timeline::limits::WindowSource,
    pub(crate) reason: Message,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Call")]
pub(crate) struct CallProfile {
    pub(crate) id: Name,
    pub(crate) line: usize,
    pub(crate) time: Option<Figure>,
    pub(crate) context_tokens: Tokens,
    /// `estimated` where a gateway reported no usage.
    pub(crate) basis: Basis,
    pub(crate) output_tokens: Tokens,
    /// The part of its growth that no text shows, and that `categories` charges to a cause because that fits.
    pub(crate) fitted_tokens: i64,
    /// Sums to `context_tokens`. `unattributed` is what no text or named cause explains, and can be negative.
    pub(crate) categories: Split,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Turn")]
pub(crate) struct TurnProfile {
    pub(crate) line: usize,
    pub(crate) time: Option<Figure>,
    /// The start of the message, with secrets masked.
    pub(crate) prompt: Message,
    /// The message and all that followed it, up to the next one.
    pub(crate) tokens_added: Tokens,
    /// The calls made to answer it.
    pub(crate) calls: usize,
    /// The calls that had the message in their window.
    pub(crate) calls_carried: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Item")]
pub(crate) struct ItemProfile {
    pub(crate) category: Category,
    pub(crate) label: Message,
    /// The whole shell command on one line, where the label has only its start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<CommandLine>,
    pub(crate) tokens: Tokens,
    pub(crate) basis: Basis,
    pub(crate) line: usize,
    /// The index in `calls` of the first call that carried it, or would have.
    pub(crate) first_call: usize,
    pub(crate) calls_carried: usize,
    /// Whether it is still in the window at the end.
    pub(crate) in_window: bool,
}

/// Several items together.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Totals")]
pub(crate) struct ProfileTotals {
    pub(crate) tokens: Tokens,
    /// How many times the tool was used.
    pub(crate) uses: usize,
    /// The calls that carried at least one of the items.
    pub(crate) calls_carried: usize,
    /// The line of the first.
    pub(crate) line: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct FileGroup {
    pub(crate) path: FilePath,
    pub(crate) reads: usize,
    #[serde(flatten)]
    pub(crate) totals: ProfileTotals,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct CommandGroup {
    /// A program with its subcommand, such as `cargo test`, a tool, or a kind of reminder.
    pub(crate) name: Message,
    #[serde(flatten)]
    pub(crate) totals: ProfileTotals,
}

/// A past compaction, and what came of it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Compaction")]
pub(crate) struct CompactionProfile {
    pub(crate) line: usize,
    pub(crate) time: Option<Figure>,
    pub(crate) trigger: Trigger,
    pub(crate) cause: CompactionCause,
    /// How many of `calls` came before it.
    pub(crate) calls_before: usize,
    /// The last call's context; the client's own figure when no call precedes it.
    pub(crate) context_before: Tokens,
    /// The next call's context; null when no call follows.
    pub(crate) context_after: Option<Tokens>,
    pub(crate) wait_seconds: Option<u64>,
    /// Whether `survival` is what the transcript records; otherwise it is simulated.
    pub(crate) is_recorded: bool,
    pub(crate) survival: Vec<Survival>,
    /// The user's constraints that the summary does not mention.
    pub(crate) lost_constraints: Vec<Constraint>,
    /// Edits under a rule's paths while that rule was out of the window.
    pub(crate) edits_without_rule: Vec<EditWithoutRule>,
    /// Files from before the compaction that were read again, up to the next one.
    pub(crate) rereads: Vec<Reread>,
    pub(crate) reread_tokens: Tokens,
    /// What writing those tokens to the cache and carrying them cost, at list prices.
    pub(crate) reread_cost: Option<f64>,
    /// Whether the client had to compact again within three calls.
    pub(crate) is_thrashing: bool,
    /// When it did, the largest items that refilled the window.
    pub(crate) refilled_by: Vec<ItemProfile>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SurvivalKind {
    /// A path rule, a nested CLAUDE.md or an import of one.
    Rule,
    Skill,
    /// The listing of skills, where the client does not send it again.
    Listing,
    File,
    /// The system prompt, tools, instructions and listings.
    Startup,
    /// What hooks printed at startup.
    Hook,
    /// The plan file of plan mode.
    Plan,
    /// What stays word for word: as a rule the last reply and all that follows it.
    Tail,
    /// Earlier prompts, replies and thinking.
    History,
    ToolOutput,
}

/// What a compaction does to one thing.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Survival {
    pub(crate) kind: SurvivalKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<FilePath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<Message>,
    pub(crate) fate: Fate,
    pub(crate) tokens_before: Tokens,
    pub(crate) tokens_after: Tokens,
    pub(crate) reason: Message,
    /// The lasting fix, with its price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fix: Option<Message>,
    /// Whether the fate rests on a modification time that is unknown, or on a tie.
    pub(crate) is_uncertain: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cut: Option<SkillCut>,
}

impl Survival {
    /// Whether this is a rule, a skill or their listing that does not come back whole.
    pub(crate) fn is_loss(&self) -> bool {
        matches!(self.kind, SurvivalKind::Rule | SurvivalKind::Skill | SurvivalKind::Listing)
            && matches!(self.fate, Fate::Lost | Fate::Truncated | Fate::Dropped)
    }
}

/// Where a skill is cut. Lines are those of its file when that is on disk, else of the text as sent.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Cut")]
pub(crate) struct SkillCut {
    pub(crate) line: usize,
    pub(crate) lines_lost: usize,
    /// The orders and headings below the cut.
    pub(crate) lost: Vec<Constraint>,
}

/// Someone's words, and the line that holds them.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Constraint {
    pub(crate) text: Words,
    pub(crate) line: usize,
    /// The start of the id of the earlier session that the line is in, as after a fork.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) session: Option<Name>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct EditWithoutRule {
    pub(crate) rule_path: FilePath,
    pub(crate) path: FilePath,
    pub(crate) line: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Reread {
    pub(crate) path: FilePath,
    pub(crate) tokens: Tokens,
    pub(crate) line: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct UnloadedRule {
    pub(crate) path: FilePath,
    /// The files under its paths that the session changed all the same.
    pub(crate) edited_files: usize,
    pub(crate) reason: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RebuildCause {
    /// The pause outlasted the cache.
    Idle,
    ModelSwitch,
    EffortChanged,
    Compaction,
    ToolsChanged,
    SystemChanged,
    MessagesChanged,
    Restart,
    Unknown,
}

/// A call that found the cache gone and wrote the context again.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct CacheRebuild {
    pub(crate) line: usize,
    pub(crate) tokens: Tokens,
    /// The time since the call before.
    pub(crate) idle_seconds: Option<u64>,
    pub(crate) cause: RebuildCause,
    /// The list price of that write.
    pub(crate) cost: Option<f64>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Subagent")]
pub(crate) struct SubagentProfile {
    pub(crate) line: usize,
    /// Its task, as the model described it.
    pub(crate) label: Words,
    /// Its own transcript, which `profile` also takes; for a workflow, that of its first agent.
    pub(crate) path: Option<FilePath>,
    /// Its own window at its fullest; null when nothing records it.
    pub(crate) peak_tokens: Option<Tokens>,
    /// What its prompt and report added to the main window.
    pub(crate) returned_tokens: Tokens,
    /// What it gathered, less that; its own startup load is left out where its transcript shows it.
    pub(crate) kept_out_tokens: Option<Tokens>,
    /// The line of the request that started it.
    pub(crate) request_line: Option<usize>,
    /// Such as `Explore`.
    pub(crate) agent_type: Option<Name>,
    /// This and all that follows is null without its transcript.
    pub(crate) model_name: Option<Name>,
    pub(crate) calls: Option<usize>,
    /// In US dollars at API list prices.
    pub(crate) cost: Option<f64>,
    /// What filled its window at its fullest.
    pub(crate) categories: Option<Split>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Shape")]
pub(crate) enum WindowShape {
    Startup,
    Reads,
    Output,
    History,
    Healthy,
}

/// What dominates the window at its fullest, and what to do about it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Diagnosis {
    pub(crate) profile: WindowShape,
    pub(crate) verdict: Message,
    /// By saving, largest first, after any fault.
    pub(crate) advice: Vec<Advice>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema, Redact!)]
pub(crate) struct Advice {
    /// For a priced change, the start of the message that says what to do.
    #[serde(skip)]
    pub(crate) title: Message,
    pub(crate) message: Message,
    /// Present for a change that has a price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) way: Option<Way>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<Message>,
    /// The tokens at stake.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tokens: Option<Tokens>,
    /// The line of the request that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<usize>,
    /// The arguments with which `ctxplan whatif` gives the same saving.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) whatif: Vec<Message>,
    #[serde(flatten)]
    pub(crate) saving: Option<Saving>,
    /// The saving in US dollars at API list prices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cost_saved: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) drawback: Option<Message>,
}

/// `profile --all`: what filled every session, with a call that several files hold counted once.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct AllProfiles {
    pub(crate) sessions: usize,
    pub(crate) calls: usize,
    /// The tokens added to windows.
    pub(crate) categories: Split,
    /// Files, commands and other items, largest first; at most 1,000.
    pub(crate) items: Vec<SharedItem>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct SharedItem {
    /// That of most of its tokens.
    pub(crate) category: Category,
    pub(crate) label: Message,
    pub(crate) tokens: Tokens,
    /// The line on which it first appears, in the first session that has it.
    pub(crate) line: usize,
    pub(crate) calls_carried: usize,
    pub(crate) uses: usize,
    pub(crate) sessions: usize,
    /// Its total in `review`, with what subagents paid for it; null when that is unknown, and for the startup load.
    pub(crate) cost: Option<f64>,
}
