//! The result of `ctxplan count`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::Tokenizer;

/// The tokens of some text, without message framing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Count {
    /// The model that the text was counted for.
    pub(crate) model: String,
    pub(crate) tokenizer: Tokenizer,
    /// The folder that the command ran in.
    pub(crate) project: String,
    /// The sum over `files`.
    pub(crate) total: u64,
    /// In the order given. A file that could not be read has a notice instead.
    pub(crate) files: Vec<CountedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CountedFile {
    /// `-` for standard input.
    pub(crate) path: String,
    pub(crate) tokens: u64,
}

impl CountedFile {
    pub(crate) const STANDARD_INPUT: &str = "-";
}
