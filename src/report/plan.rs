//! The result of `plan`.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::profile::{About, Constraint, Survival};
use crate::model::text::{Carried, Words};
use crate::model::{Language, Message, Split, Tokens};

/// The client wraps a long paste in a tag, and then no longer sees a command at its start.
pub(crate) const HOW_TO_PASTE: &str =
    "Type /compact and a space yourself, and then paste it: Claude Code sends a long paste by itself as a message.";

/// What a compaction would take now, and what to type.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Plan {
    #[serde(flatten)]
    pub(crate) about: About,
    /// What the window holds now; sums to `context_tokens`.
    pub(crate) categories: Split,
    pub(crate) after: After,
    /// Losses first.
    pub(crate) survival: Vec<Survival>,
    /// What the user asked for that exists only in the chat.
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) language: Language,
    /// One line that starts with `/compact `; null for an agent that would not send its words.
    pub(crate) compact_instruction: Option<Message>,
    /// The prompt to send before compacting.
    pub(crate) checkpoint: Carried,
    /// The first message for a fresh session after `/clear`.
    pub(crate) opener: Carried,
    /// A `# Compact instructions` section for CLAUDE.md. It is weaker than the line or the hook, and null
    /// where the line is.
    pub(crate) claude_md_section: Option<Words>,
    /// Further prompts that this session calls for.
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) advice: NextStep,
}

/// The estimated window after a compaction.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct After {
    pub(crate) startup: Tokens,
    /// The sum of `skills`, `rules`, `files` and `tail`.
    pub(crate) reattached: Tokens,
    pub(crate) summary: Tokens,
    pub(crate) total: Tokens,
    pub(crate) skills: Tokens,
    pub(crate) rules: Tokens,
    /// Restored files, notes that name files, and the plan file.
    pub(crate) files: Tokens,
    /// What stays word for word: the last reply and all that follows it, or in Codex the user's messages.
    pub(crate) tail: Tokens,
    /// The same total by category.
    pub(crate) categories: Split,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PromptKind {
    /// Asks the model to list what is no longer needed.
    Prune,
    AvoidRereads,
    Delegate,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Prompt {
    pub(crate) kind: PromptKind,
    pub(crate) text: Words,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Action")]
pub(crate) enum AdvisedAction {
    Compact,
    Clear,
    CarryOn,
}

/// Compact, clear or carry on. Dollars are API list prices, and null without a price.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct NextStep {
    pub(crate) action: AdvisedAction,
    pub(crate) reason: Message,
    /// The call by which the action has paid back; for `carry_on`, by which compacting would have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) break_even_calls: Option<u64>,
    pub(crate) compact: RestartOption,
    pub(crate) clear: RestartOption,
    pub(crate) before_break: BeforeBreak,
}

/// Compacting or clearing, against carrying on.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Choice")]
pub(crate) struct RestartOption {
    /// For a compaction, `after.total`.
    pub(crate) context_after: Tokens,
    /// The files that are typically read again soon after. The costs include them.
    pub(crate) reread_tokens: Tokens,
    /// Null when it never pays back.
    pub(crate) break_even_calls: Option<u64>,
    /// The extra cost up front.
    pub(crate) cost: Option<f64>,
    pub(crate) cost_saved_per_call: Option<f64>,
}

/// The two ways into a break that outlasts the cache.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct BeforeBreak {
    pub(crate) cache_seconds: u64,
    pub(crate) compact_first_cost: Option<f64>,
    pub(crate) carry_on_cost: Option<f64>,
    /// The fraction that compacting first saves; negative when it costs more.
    pub(crate) saving: f64,
}

/// A moment at which to shed a live session's context. The dollars are estimates, and unknown without a price.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SheddingMoment {
    /// The input of the next request, as things are.
    pub(crate) going_on: Option<f64>,
    /// What a compaction adds to that, and the call by which it has paid back.
    pub(crate) compaction: Option<f64>,
    pub(crate) break_even_calls: u64,
    /// The input of the first request of a new session from the opener.
    pub(crate) fresh_start: Option<f64>,
}
