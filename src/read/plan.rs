//! The moves that a person or their model wrote for `trim --plan`.

use pulldown_cmark::{Event, Parser, Tag};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::model::{Explain, Result};

/// What a pointer has in the place of the link.
pub(crate) const LINK_SLOT: &str = "{file}";

#[derive(Debug, Deserialize)]
#[serde(expecting = "an object with a list of `moves`")]
pub(crate) struct TrimPlan {
    pub(crate) moves: Vec<PlannedMove>,
}

/// Unknown keys are refused, since a misspelt `heading` would move the whole file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a move with a `path`")]
pub(crate) struct PlannedMove {
    pub(crate) path: String,
    pub(crate) heading: Option<String>,
    pub(crate) line: Option<usize>,
    pub(crate) pointer: Option<String>,
    pub(crate) paths: Option<Vec<String>>,
    /// It is for the person who reads the plan.
    #[serde(rename = "reason")]
    _reason: Option<IgnoredAny>,
}

impl TrimPlan {
    /// Takes the JSON itself, or a model's reply that has it in a block of code.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        ensure!(!is_damaged, "it is not UTF-8; save it as UTF-8");
        let code = Parser::new(&text).into_offset_iter().find_map(|(event, range)| {
            let block = text[range].trim().strip_prefix("```")?.strip_suffix("```")?;
            (matches!(event, Event::Start(Tag::CodeBlock(_))) && block.contains("\"moves\"")).then_some(block)
        });
        let json = code.map_or(&*text, |block| block.trim_start_matches(char::is_alphabetic));
        serde_json::from_str(json).context("it is not the JSON that `ctxplan trim --print prompt` describes")
    }
}
