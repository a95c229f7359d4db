//! The records of a rollout, as far as ctxplan needs them. A record of any other type is skipped.

use std::borrow::Cow;
use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::{self, Finder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::{Tokens, Usage};
use crate::read::json;

/// The client writes a record's time and its two types within this many bytes.
const HEAD_BYTES: usize = 200;
const OPENING: &str = r#"{"timestamp":""#;
static OPENINGS: LazyLock<Finder> = LazyLock::new(|| Finder::new(OPENING));
const COUNT: &str = r#""payload":{"type":"token_count","info":"#;
static COUNTS: LazyLock<Finder> = LazyLock::new(|| Finder::new(COUNT));
const TYPE: &str = r#","type":""#;
const PAYLOAD: &str = r#","payload":{"#;

/// Says whether a file starts as a rollout does. A tool that sorts the keys puts the payload first.
pub(super) fn opens_rollout(start: &[u8]) -> bool {
    let first_line = start.trim_ascii_start().split(|byte| *byte == b'\n').next().unwrap_or_default();
    let key = |name: &str| memmem::find(first_line, format!("\"{name}\"").as_bytes());
    key("payload").is_some_and(|payload| key("session_meta").is_some() || payload < r#"{"ordinal": 1000000, "#.len())
}

/// Splits a line in which a record starts without a line break before it.
pub(super) fn on_line(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_inner = |start: &usize| *start == 0 || matches!(line[start - 1], b':' | b'[' | b',');
    let ends = OPENINGS.find_iter(line).filter(move |start| !is_inner(start)).chain([line.len()]);
    ends.scan(0, |start, end| Some(&line[std::mem::replace(start, end)..end]))
}

/// What a record is. The text is parsed only when more is asked of it.
pub(super) struct RolloutRecord<'a> {
    pub(super) kind: Cow<'a, str>,
    /// The type of its payload, which is empty where that has none.
    pub(super) subkind: Cow<'a, str>,
    /// The role of a message, where the head shows it.
    role: Option<&'a str>,
    timestamp: Cow<'a, str>,
    bytes: &'a [u8],
}

impl<'a> RolloutRecord<'a> {
    /// Gives `None` for what is no whole JSON object.
    pub(super) fn of(bytes: &'a [u8]) -> Option<Self> {
        Self::as_the_client_writes(bytes).or_else(|| {
            let record: Value = json::parse(&String::from_utf8_lossy(bytes)).ok().filter(Value::is_object)?;
            let text = |value: &Value| value.as_str().unwrap_or_default().to_owned().into();
            let (kind, subkind) = (text(&record["type"]), text(&record["payload"]["type"]));
            Some(Self { kind, subkind, role: None, timestamp: text(&record["timestamp"]), bytes })
        })
    }

    fn as_the_client_writes(bytes: &'a [u8]) -> Option<Self> {
        let head = &bytes[..bytes.len().min(HEAD_BYTES)];
        let (timestamp, rest) = quoted_after(OPENING, head).filter(|_| bytes.ends_with(b"}}"))?;
        let (kind, rest) = quoted_after(TYPE, without_ordinal(rest))?;
        let payload = rest.strip_prefix(PAYLOAD.as_bytes())?;
        let (subkind, rest) = match quoted_after(&TYPE[1..], payload) {
            Some(found) => found,
            None if matches!(kind, "event_msg" | "response_item") => return None,
            None => ("", payload),
        };
        let after_id = quoted_after(r#","id":""#, rest).map_or(rest, |(_, rest)| rest);
        let role = quoted_after(r#","role":""#, after_id).map(|(role, _)| role);
        Some(Self { kind: kind.into(), subkind: subkind.into(), role, timestamp: timestamp.into(), bytes })
    }

    /// Gives the item without its texts, unless it may hold words of the user's.
    pub(super) fn bare_item(&self) -> Option<HistoryItem> {
        let may_be_typed = self.subkind == "message" && self.role.is_none_or(|role| role == "user");
        (!may_be_typed)
            .then(|| HistoryItem { role: self.role.map(str::to_owned), ..HistoryItem::unread(&self.subkind) })
    }

    pub(super) fn time(&self) -> Option<Timestamp> {
        self.timestamp.parse().ok()
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn payload<P: DeserializeOwned>(&self) -> Option<P> {
        Some(self.parsed::<P>()?.payload)
    }

    /// Reads only the usage of a count, where that comes first. The quota after it is the larger part.
    pub(super) fn token_count(&self) -> Option<TokenCount> {
        let leading = || {
            let info = simdutf8::basic::from_utf8(&self.bytes[COUNTS.find(self.bytes)? + COUNT.len()..]).ok()?;
            Deserialize::deserialize(&mut serde_json::Deserializer::from_str(info)).ok()
        };
        leading().map(|info| TokenCount { info }).or_else(|| self.payload())
    }

    pub(super) fn item(&self) -> Option<HistoryItem> {
        let Envelope { payload, metadata } = self.parsed::<HistoryItem>()?;
        Some(HistoryItem { result_limit: metadata["fallback_token_limit_override"].as_u64(), ..payload })
    }

    fn parsed<P: DeserializeOwned>(&self) -> Option<Envelope<P>> {
        let text =
            simdutf8::basic::from_utf8(self.bytes).map_or_else(|_| String::from_utf8_lossy(self.bytes), Cow::Borrowed);
        json::parse(&text).ok()
    }
}

/// Gives the string that starts right after `opening`, and the bytes after its closing quote.
fn quoted_after<'a>(opening: &str, bytes: &'a [u8]) -> Option<(&'a str, &'a [u8])> {
    let rest = bytes.strip_prefix(opening.as_bytes())?;
    let end = memchr::memchr(b'"', rest)?;
    Some((str::from_utf8(&rest[..end]).ok()?, &rest[end + 1..]))
}

fn without_ordinal(bytes: &[u8]) -> &[u8] {
    let Some(number) = bytes.strip_prefix(br#","ordinal":"#) else { return bytes };
    &number[number.iter().take_while(|byte| byte.is_ascii_digit()).count()..]
}

#[derive(Deserialize)]
struct Envelope<P> {
    payload: P,
    #[serde(default)]
    metadata: Value,
}

/// One item of the history that the model sees.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct HistoryItem {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) role: Option<String>,
    pub(super) content: Value,
    pub(super) name: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) call_id: Option<String>,
    #[serde(alias = "input", alias = "action")]
    pub(super) arguments: Value,
    #[serde(alias = "tools")]
    pub(super) output: Value,
    #[serde(rename = "internal_chat_message_metadata_passthrough")]
    labels: Value,
    /// The tokens at which the client cut this result before it sent it.
    #[serde(skip)]
    pub(super) result_limit: Option<u64>,
}

/// Who made an item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Maker {
    Model,
    Tool,
    /// The user, another agent or the client.
    Sender,
}

impl HistoryItem {
    /// Stands for an item whose text is not needed.
    pub(super) fn unread(kind: &str) -> Self {
        Self { kind: kind.to_owned(), ..Self::default() }
    }

    pub(super) fn maker(&self) -> Maker {
        match &*self.kind {
            kind if kind.ends_with("_output") => Maker::Tool,
            kind if kind.ends_with("_call") || kind == "reasoning" || self.role.as_deref() == Some("assistant") => {
                Maker::Model
            }
            _ => Maker::Sender,
        }
    }

    /// Says whether the model has to wait for a result of it.
    pub(super) fn is_tool_call(&self) -> bool {
        self.kind.ends_with("_call") && self.kind != "web_search_call"
    }

    /// Gives the client's label for the block at this place, where it records one.
    pub(super) fn label(&self, block: usize) -> Option<&str> {
        self.labels["content_item_kinds"][block].as_str().filter(|label| *label != "unknown")
    }
}

/// Gives the blocks of a content or an output, which can also be one string.
pub(super) fn blocks(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub(super) fn text_of(block: &Value) -> Option<&str> {
    block.as_str().or_else(|| block["text"].as_str())
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub(super) struct RecordedUsage {
    /// The whole context, of which the next two are parts.
    pub(super) input_tokens: u64,
    cached_input_tokens: u64,
    cache_write_input_tokens: u64,
    output_tokens: u64,
    pub(super) reasoning_output_tokens: u64,
}

impl RecordedUsage {
    /// No real call comes near this, and sums of such figures cannot overflow.
    const LARGEST: u64 = u32::MAX as u64;

    pub(super) fn usage(&self, is_fast: bool) -> Usage {
        let context = Tokens(self.input_tokens.min(Self::LARGEST));
        let cache_read = Tokens(self.cached_input_tokens).min(context);
        let cache_write = Tokens(self.cache_write_input_tokens).min(context - cache_read);
        let output = Tokens(self.output_tokens.min(Self::LARGEST));
        Usage {
            input: context - cache_read - cache_write,
            cache_read,
            cache_write,
            output,
            is_fast,
            ..Usage::default()
        }
    }
}

#[derive(Deserialize)]
pub(super) struct UsageRecord {
    pub(super) model: Option<String>,
    pub(super) usage: RecordedUsage,
}

#[derive(Deserialize)]
pub(super) struct TokenCount {
    pub(super) info: Option<TokenInfo>,
}

#[derive(Deserialize)]
pub(super) struct TokenInfo {
    pub(super) last_token_usage: RecordedUsage,
    pub(super) last_usage_includes_reasoning: Option<bool>,
    pub(super) total_token_usage: Option<RecordedUsage>,
}

/// What any record at the start of a turn may say of how it runs.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TurnSettings {
    pub(super) turn_id: Option<String>,
    pub(super) cwd: Option<String>,
    pub(super) model: Option<String>,
    pub(super) service_tier: Option<String>,
    /// This is 95% of the model's limit.
    pub(super) model_context_window: Option<u32>,
    pub(super) thread_settings: Option<Box<Self>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CompactionRecord {
    /// The summary, which is empty when the server wrote and encrypted it.
    pub(super) message: String,
    pub(super) replacement_history: Option<Vec<HistoryItem>>,
}
