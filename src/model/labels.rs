//! Small closed sets of values that appear in flags and JSON.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a figure comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Basis {
    /// Usage that the API recorded.
    Measured,
    /// Text that was tokenized.
    Counted,
    /// Neither: a typical value or a derivation.
    Estimated,
}

impl Basis {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Measured => "measured",
            Self::Counted => "counted",
            Self::Estimated => "estimated",
        }
    }
}

/// What a compaction does to one thing in the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fate {
    /// A rule whose text leaves the window.
    Lost,
    /// A skill that comes back cut short.
    Truncated,
    /// Gone, with nothing in its place.
    Dropped,
    /// Only what the summary says of it remains.
    Summarised,
    /// A file of which only the path comes back.
    Referenced,
    /// A file whose content comes back.
    Restored,
    /// Sent again in full.
    Reloaded,
    /// Stays as it is.
    Kept,
}

impl Fate {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Truncated => "truncated",
            Self::Dropped => "dropped",
            Self::Summarised => "summarised",
            Self::Referenced => "referenced",
            Self::Restored => "restored",
            Self::Reloaded => "reloaded",
            Self::Kept => "kept",
        }
    }
}

/// The language of generated prompts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Language {
    #[default]
    En,
    Fr,
    Zh,
}

/// A vocabulary to count with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub(crate) enum Tokenizer {
    /// Claude models before 4.7.
    #[serde(rename = "claude-v3")]
    ClaudeV3,
    /// Claude models from 4.7 on.
    #[serde(rename = "claude-v4.7")]
    ClaudeV47,
    #[serde(rename = "o200k")]
    O200k,
    #[serde(rename = "cl100k")]
    Cl100k,
}

/// The values of `--tokenizer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum TokenizerChoice {
    Claude,
    O200k,
    Cl100k,
}

impl Tokenizer {
    /// This vocabulary, unless the user chose another.
    pub(crate) fn unless(self, choice: Option<TokenizerChoice>) -> Self {
        match choice {
            Some(TokenizerChoice::Claude) if self != Self::ClaudeV3 => Self::ClaudeV47,
            Some(TokenizerChoice::O200k) => Self::O200k,
            Some(TokenizerChoice::Cl100k) => Self::Cl100k,
            _ => self,
        }
    }
}
