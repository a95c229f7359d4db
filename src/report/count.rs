//! The result of `ctxplan count`.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::text::{FilePath, Name};
use crate::model::{Tokenizer, Tokens};

/// The tokens of some text, without message framing.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Count {
    /// The model that the text was counted for.
    pub(crate) model: Name,
    pub(crate) tokenizer: Tokenizer,
    /// The folder that the command ran in.
    pub(crate) project: FilePath,
    /// The sum over `files`.
    pub(crate) total: Tokens,
    /// In the order given. A file that could not be read has a notice instead.
    pub(crate) files: Vec<CountedFile>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct CountedFile {
    /// `-` for standard input.
    pub(crate) path: FilePath,
    pub(crate) tokens: Tokens,
}

impl CountedFile {
    pub(crate) const STANDARD_INPUT: &str = "-";
}
