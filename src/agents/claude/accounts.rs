//! What the client records of its spending, besides the replies: its own total, and the requests that leave no reply.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;

use super::raw::{self, RawCount};
use crate::agents::family::OwnRequest;
use crate::agents::lines::{self, Line};
use crate::model::Usage;
use crate::read::event::{ClientTotal, ModelTotal};
use crate::read::files;

/// A search of the web is charged by the piece, and says nothing of a model's prices.
const SEARCH_DOLLARS: f64 = 0.01;
/// No real total comes near this.
const LARGEST_TOTAL: f64 = 1e9;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ModelUsage {
    input_tokens: RawCount,
    output_tokens: RawCount,
    cache_read_input_tokens: RawCount,
    cache_creation_input_tokens: RawCount,
    #[serde(rename = "cacheCreationEphemeral1hInputTokens")]
    written_for_an_hour: RawCount,
    web_search_requests: RawCount,
    #[serde(rename = "costUSD")]
    cost_usd: f64,
}

/// The total in a `cost-state` record.
pub(super) fn client_total(record: &raw::RawLine) -> Option<ClientTotal> {
    let by_model = record.model_usage.as_ref().and_then(|json| serde_json::from_str(json.0).ok());
    let by_model: BTreeMap<String, ModelUsage> = by_model.unwrap_or_default();
    let model_total = |(model, used): (String, ModelUsage)| ModelTotal {
        model,
        usage: Usage {
            input: used.input_tokens.get(),
            cache_write: used.cache_creation_input_tokens.get(),
            cache_write_1h: used.written_for_an_hour.get(),
            cache_read: used.cache_read_input_tokens.get(),
            output: used.output_tokens.get(),
            ..Usage::default()
        },
        dollars: used.cost_usd - used.web_search_requests.known().unwrap_or(0) as f64 * SEARCH_DOLLARS,
    };
    Some(ClientTotal {
        dollars: record.total_cost_usd.filter(|dollars| (0.0..LARGEST_TOTAL).contains(dollars))?,
        is_guessed: record.has_unknown_model_cost == Some(true),
        models: by_model.into_iter().map(model_total).collect(),
    })
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct ExchangeRecord<'a> {
    timestamp: Option<Timestamp>,
    attachment: Exchange<'a>,
}

/// A request has one record for what was sent, and a later one for what came.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Exchange<'a> {
    source: String,
    sent: Option<raw::RawMessage<'a>>,
    came: Option<raw::RawMessage<'a>>,
}

pub(crate) fn file_of_own_requests(session: &Path) -> PathBuf {
    session.with_extension("").join("subagents/model-calls/calls.jsonl.record")
}

/// Reads the requests of a session and its subagents that newer clients record in a file of their own.
pub(crate) fn own_requests(session: &Path) -> Vec<OwnRequest> {
    let Ok(file) = files::open(&file_of_own_requests(session)) else {
        return Vec::new();
    };
    let (mut requests, mut models) = (Vec::new(), BTreeMap::new());
    let _ = lines::for_each(file, |_, line| {
        let record =
            if let Line::Whole(bytes) = line { serde_json::from_slice::<ExchangeRecord>(bytes).ok() } else { None };
        let Some(ExchangeRecord { timestamp, attachment }) = record else { return ControlFlow::Continue(()) };
        if let Some(sent) = attachment.sent {
            models.insert(attachment.source.clone(), raw::as_str(&sent.model).to_owned());
        }
        let usage = attachment.came.and_then(|came| came.usage).map(|usage| usage.billed());
        requests.extend(usage.filter(|usage| usage.context().is_positive()).map(|usage| OwnRequest {
            time: timestamp,
            model: models.get(&attachment.source).cloned().unwrap_or_default(),
            usage,
            is_summary: attachment.source == "compact",
        }));
        ControlFlow::Continue(())
    });
    requests
}
