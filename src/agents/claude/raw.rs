//! A transcript line as it is written. Text is borrowed from the line wherever it has no escapes.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::payload::Payload;
use crate::model::{self, Tokens};
use crate::read::event::SessionKind;

/// No real figure comes near this; the cap keeps every later sum from overflowing.
const LARGEST_COUNT: f64 = 1e9;

/// A string that borrows even inside an `Option`, which a bare `Cow` does not.
#[derive(Deserialize, Default)]
pub(super) struct RawText<'a>(#[serde(borrow)] pub(super) Cow<'a, str>);

pub(super) fn or_empty<'a>(text: Option<RawText<'a>>) -> Cow<'a, str> {
    text.unwrap_or_default().0
}

pub(super) fn as_str<'a>(text: &'a Option<RawText<'_>>) -> &'a str {
    text.as_ref().map_or("", |text| &text.0)
}

/// A value that is left as it is written, to be parsed if it is needed.
pub(super) struct Json<'a>(pub(super) &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|value| Self(value.get()))
    }
}

/// A count that may be absent, null or written as a float.
#[derive(Deserialize, Default, Clone, Copy)]
pub(super) struct RawCount(Option<f64>);

impl RawCount {
    pub(super) fn known(self) -> Option<u64> {
        self.0.map(|count| count.clamp(0.0, LARGEST_COUNT) as u64)
    }

    pub(super) fn tokens(self) -> Option<Tokens> {
        self.known().map(Tokens)
    }

    pub(super) fn get(self) -> Tokens {
        self.tokens().unwrap_or_default()
    }
}

/// Just enough of an object to tell whether it is a record.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Head {
    r#type: Option<String>,
    uuid: Option<IgnoredAny>,
    /// The only id that a title has.
    leaf_uuid: Option<IgnoredAny>,
    session_id: Option<IgnoredAny>,
    message: Option<IgnoredAny>,
}

impl Head {
    pub(super) fn of(json: &str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    pub(super) fn is_record(&self) -> bool {
        let has_id = self.uuid.is_some() || self.leaf_uuid.is_some() || self.session_id.is_some();
        self.r#type.is_some() && (has_id || (self.message.is_some() && self.matters()))
    }

    /// Whether a record of this type can hold context.
    pub(super) fn matters(&self) -> bool {
        matches!(self.r#type.as_deref(), None | Some("user" | "assistant" | "attachment" | "system"))
    }
}

/// Its large, rare parts are boxed, since every line is moved several times.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct RawLine<'a> {
    pub(super) r#type: Option<RawText<'a>>,
    pub(super) subtype: Option<RawText<'a>>,
    pub(super) uuid: Option<RawText<'a>>,
    pub(super) logical_parent_uuid: Option<RawText<'a>>,
    pub(super) parent_uuid: Option<RawText<'a>>,
    pub(super) timestamp: Option<RawText<'a>>,
    pub(super) session_id: Option<RawText<'a>>,
    pub(super) version: Option<RawText<'a>>,
    pub(super) cwd: Option<RawText<'a>>,
    pub(super) git_branch: Option<RawText<'a>>,
    pub(super) is_sidechain: Option<bool>,
    pub(super) agent_id: Option<RawText<'a>>,
    entrypoint: Option<RawText<'a>>,
    pub(super) team_name: Option<RawText<'a>>,
    agent_name: Option<RawText<'a>>,

    pub(super) message: Option<RawMessage<'a>>,
    pub(super) request_id: Option<RawText<'a>>,
    /// The request that a reply answers.
    pub(super) request_ref: Option<RawText<'a>>,
    pub(super) requested_model: Option<RawText<'a>>,
    pub(super) effort: Option<Json<'a>>,
    pub(super) is_meta: Option<bool>,
    pub(super) is_compact_summary: Option<bool>,
    #[serde(rename = "sourceToolUseID")]
    pub(super) source_tool_use_id: Option<RawText<'a>>,
    pub(super) turn_position: Option<TurnPosition>,
    pub(super) summarize_metadata: Option<Box<Value>>,
    pub(super) origin: Option<Box<Value>>,
    pub(super) tool_use_result: Option<Json<'a>>,
    pub(super) tool_denial_kind: Option<RawText<'a>>,

    pub(super) attachment: Option<Box<Payload>>,
    pub(super) rendered: Option<Vec<RawBlock<'a>>>,
    pub(super) rendered_role: Option<RawText<'a>>,

    pub(super) operation: Option<RawText<'a>>,
    pub(super) tag: Option<RawText<'a>>,
    pub(super) content: RawContent<'a>,
    pub(super) compact_metadata: Option<Box<CompactMetadata<'a>>>,
    pub(super) microcompact_metadata: Option<MicrocompactMetadata>,

    pub(super) custom_title: Option<RawText<'a>>,
    pub(super) ai_title: Option<RawText<'a>>,
    pub(super) summary: Option<RawText<'a>>,
    pub(super) pr_url: Option<RawText<'a>>,
    pub(super) agent_setting: Option<RawText<'a>>,

    #[serde(rename = "totalCostUSD")]
    pub(super) total_cost_usd: Option<f64>,
    pub(super) has_unknown_model_cost: Option<bool>,
    pub(super) model_usage: Option<Json<'a>>,
}

impl RawLine<'_> {
    /// Clients that record no entry point are taken to have had a person at them.
    pub(super) fn session_kind(&self) -> SessionKind {
        match as_str(&self.entrypoint) {
            _ if self.team_name.is_some() && !matches!(as_str(&self.agent_name), "" | "team-lead") => {
                SessionKind::Teammate
            }
            "" | "cli" | "claude-desktop" | "claude-vscode" | "local-agent" => SessionKind::Interactive,
            _ => SessionKind::Headless,
        }
    }

    pub(super) fn is_in_terminal(&self) -> bool {
        matches!(as_str(&self.entrypoint), "" | "cli")
    }
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct RawMessage<'a> {
    pub(super) id: Option<RawText<'a>>,
    pub(super) model: Option<RawText<'a>>,
    pub(super) content: RawContent<'a>,
    pub(super) stop_reason: Option<RawText<'a>>,
    pub(super) usage: Option<RawUsage<'a>>,
    pub(super) diagnostics: Option<Box<Value>>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct RawUsage<'a> {
    pub(super) r#type: Option<RawText<'a>>,
    pub(super) input_tokens: RawCount,
    pub(super) cache_creation_input_tokens: RawCount,
    pub(super) cache_read_input_tokens: RawCount,
    pub(super) output_tokens: RawCount,
    pub(super) cache_creation: Option<CacheCreation>,
    pub(super) output_tokens_details: Option<OutputDetails>,
    pub(super) speed: Option<RawText<'a>>,
    inference_geo: Option<RawText<'a>>,
    /// Only an advisor's pass names one.
    model: Option<RawText<'a>>,
    pub(super) iterations: Option<Vec<RawUsage<'a>>>,
}

impl RawUsage<'_> {
    /// What was charged.
    pub(super) fn billed(&self) -> model::Usage {
        let cache_write = self.cache_creation_input_tokens.get();
        let for_an_hour =
            self.cache_creation.as_ref().map_or(Tokens::ZERO, |split| split.ephemeral_1h_input_tokens.get());
        model::Usage {
            input: self.input_tokens.get(),
            cache_write,
            cache_write_1h: for_an_hour.min(cache_write),
            cache_read: self.cache_read_input_tokens.get(),
            output: self.output_tokens.get(),
            is_fast: as_str(&self.speed) == "fast",
            is_in_us: as_str(&self.inference_geo) == "us",
        }
    }

    /// The model's own last pass. An advisor makes it take several, which the other figures add up.
    pub(super) fn last_pass(&self) -> model::Usage {
        let billed = self.billed();
        let passes = self.iterations.as_deref().filter(|passes| passes.len() > 1).unwrap_or_default();
        let own = passes.iter().rfind(|pass| !pass.is_advisors()).map(Self::billed);
        own.filter(|pass| pass.context().is_positive()).map_or(billed, |pass| model::Usage {
            is_fast: billed.is_fast,
            is_in_us: billed.is_in_us,
            ..pass
        })
    }

    /// The passes of an advisor, each with its model. The other figures leave them out.
    pub(super) fn advisor_passes(&self) -> Vec<(String, model::Usage)> {
        let passes = self.iterations.iter().flatten().filter(|pass| pass.is_advisors());
        let is_in_us = self.billed().is_in_us;
        passes.map(|pass| (as_str(&pass.model).to_owned(), model::Usage { is_in_us, ..pass.billed() })).collect()
    }

    fn is_advisors(&self) -> bool {
        as_str(&self.r#type).starts_with("advisor")
    }
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct CacheCreation {
    pub(super) ephemeral_1h_input_tokens: RawCount,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct OutputDetails {
    pub(super) thinking_tokens: RawCount,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct CompactMetadata<'a> {
    pub(super) trigger: Option<RawText<'a>>,
    pub(super) pre_tokens: RawCount,
    pub(super) post_tokens: RawCount,
    pub(super) duration_ms: RawCount,
    pub(super) preserved_segment: Option<PreservedSegment>,
    pub(super) preserved_messages: Option<PreservedMessages>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct PreservedSegment {
    pub(super) head_uuid: Option<String>,
    pub(super) tail_uuid: Option<String>,
    pub(super) anchor_uuid: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TurnPosition {
    pub(super) turn_index: RawCount,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct PreservedMessages {
    pub(super) anchor_uuid: Option<String>,
    pub(super) uuids: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct MicrocompactMetadata {
    pub(super) compacted_tool_ids: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct RawBlock<'a> {
    pub(super) r#type: Option<RawText<'a>>,
    pub(super) text: Option<RawText<'a>>,
    pub(super) thinking: Option<RawText<'a>>,
    pub(super) id: Option<RawText<'a>>,
    pub(super) name: Option<RawText<'a>>,
    pub(super) input: Option<&'a RawValue>,
    pub(super) tool_use_id: Option<RawText<'a>>,
    pub(super) is_error: Option<bool>,
    pub(super) content: RawContent<'a>,
    pub(super) source: Option<&'a RawValue>,
}

/// A string, a block or a list of blocks, always as a list.
#[derive(Default)]
pub(super) struct RawContent<'a>(pub(super) Vec<RawBlock<'a>>);

impl<'a> RawContent<'a> {
    fn of_text(text: Cow<'a, str>) -> Self {
        Self(vec![RawBlock { text: Some(RawText(text)), ..RawBlock::default() }])
    }

    /// The text blocks, a line break between them.
    pub(super) fn into_text(self) -> Cow<'a, str> {
        join(self.0.into_iter().filter_map(|block| Some(block.text?.0)))
    }
}

pub(super) fn join<'a>(texts: impl Iterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    texts.reduce(|whole, next| Cow::Owned(whole.into_owned() + "\n" + &next)).unwrap_or_default()
}

impl<'de: 'a, 'a> Deserialize<'de> for RawContent<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = RawContent<'de>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("text or content blocks")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(RawContent::default())
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(RawContent::of_text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(RawContent::of_text(Cow::Owned(text.to_owned())))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Ok(RawContent(vec![RawBlock::deserialize(MapAccessDeserializer::new(map))?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut blocks = Vec::with_capacity(1);
        while let Some(block) = list.next_element()? {
            blocks.push(block);
        }
        Ok(RawContent(blocks))
    }
}
