//! The `attachment` object of a line, whose keys differ from kind to kind.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

/// Large copies of the system prompt and tools, which nothing needs.
const UNREAD_KINDS: [&str; 2] = ["prompt_snapshot", "deferred_tools_record"];

/// Index it freely, since a missing key gives null.
pub(super) struct Payload(pub(super) Value);

impl Payload {
    /// Such as `nested_memory` or `skill_listing`.
    pub(super) fn kind(&self) -> &str {
        self.text("type")
    }

    /// Empty when it is missing.
    pub(super) fn text(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap_or("")
    }

    pub(super) fn list(&self, key: &str) -> &[Value] {
        self.0[key].as_array().map_or(&[], Vec::as_slice)
    }

    /// A value that is a string, or a list of strings or text blocks.
    pub(super) fn texts(&self, key: &str) -> Vec<&str> {
        let value = &self.0[key];
        let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str())).collect()
    }

    pub(super) fn joined(&self, key: &str) -> Cow<'_, str> {
        super::raw::join(self.texts(key).into_iter().map(Cow::Borrowed))
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(PayloadVisitor)
    }
}

struct PayloadVisitor;

impl<'de> Visitor<'de> for PayloadVisitor {
    type Value = Payload;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an attachment")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Payload, A::Error> {
        let mut payload = Map::new();
        while let Some((key, value)) = entries.next_entry::<String, Value>()? {
            let is_unread = key == "type" && value.as_str().is_some_and(|kind| UNREAD_KINDS.contains(&kind));
            payload.insert(key, value);
            if is_unread {
                while entries.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
                break;
            }
        }
        Ok(Payload(Value::Object(payload)))
    }
}
