//! Flags that every command takes.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::model::{Agent, Language, TokenizerChoice, Tokens, size};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Options {
    /// Print one JSON object
    #[arg(long, global = true)]
    pub(crate) json: bool,

    /// The form of the output
    #[arg(long, global = true, value_enum)]
    pub(crate) format: Option<Format>,

    /// This coding agent alone [default: each that you use, or the first where only one can be meant]
    #[arg(long, global = true, value_enum)]
    pub(crate) agent: Option<Agent>,
    /// Claude Code's folder; repeat it to read several [default: CLAUDE_CONFIG_DIR, else ~/.claude]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) claude_dir: Vec<PathBuf>,

    /// A model id or alias, as the agent takes it
    #[arg(long, global = true, value_name = "ID")]
    pub(crate) model: Option<String>,

    /// The auto-compact window, such as 250k
    #[arg(long, global = true, value_name = "SIZE", value_parser = size::parse_window)]
    pub(crate) window: Option<Tokens>,

    /// The vocabulary to count with [default: the model's]
    #[arg(long, global = true, value_enum)]
    pub(crate) tokenizer: Option<TokenizerChoice>,

    /// The language of generated prompts [default: that of your messages]
    #[arg(long, global = true, value_enum)]
    pub(crate) lang: Option<Language>,

    /// Leave out prompts and file contents, and replace paths and names
    #[arg(long, global = true)]
    pub(crate) redact: bool,

    /// Show every row, not only the largest
    #[arg(long, short, global = true)]
    pub(crate) verbose: bool,

    /// Neither read nor write ctxplan's cache of sessions
    #[arg(long, global = true)]
    pub(crate) no_cache: bool,

    /// Set by `demo`, whose files are gone before a suggested command could name them.
    #[arg(skip)]
    pub(crate) is_demo: bool,
}

impl Options {
    pub(crate) fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format.unwrap_or(Format::Text) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
    Markdown,
    Github,
}

impl Format {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Markdown => "markdown",
            Self::Github => "github",
        }
    }
}
