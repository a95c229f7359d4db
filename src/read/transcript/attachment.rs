//! What the client adds to a conversation on its own: rules, listings, reminders, hook output.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

use crate::model::Result;

/// Large copies of the system prompt and tools, which nothing needs.
const UNREAD_KINDS: [&str; 2] = ["prompt_snapshot", "deferred_tools_record"];

pub(crate) struct Attachment<'a> {
    /// The `attachment` object; index it freely, since a missing key gives null.
    pub(crate) payload: Value,
    /// The text as it was sent. Only newer clients record it, and then `None` means that nothing was sent.
    pub(crate) rendered: Option<Cow<'a, str>>,
    /// Whether that text went into a `system` message.
    pub(crate) is_system: bool,
}

impl Attachment<'_> {
    /// Such as `nested_memory` or `skill_listing`.
    pub(crate) fn kind(&self) -> &str {
        self.text("type")
    }

    /// A string of the payload; empty when it is missing.
    pub(crate) fn text(&self, key: &str) -> &str {
        self.payload[key].as_str().unwrap_or("")
    }

    /// A list of the payload; empty when it is missing.
    pub(crate) fn list(&self, key: &str) -> &[Value] {
        self.payload[key].as_array().map_or(&[], Vec::as_slice)
    }

    /// The paths and texts of nested AGENTS.md files and their imports, which arrive as a built-in hook's context.
    pub(crate) fn agents_files(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_built_in = self.kind() == "hook_additional_context" && self.text("hookName") == "tool.call";
        let texts = self.list("content").iter().filter(move |_| is_built_in).filter_map(Value::as_str);
        texts.filter_map(|text| text.strip_prefix("Contents of ")?.split_once(":\n\n"))
    }

    /// A value that is a string, or a list of strings or text blocks, as one text.
    pub(crate) fn joined(&self, key: &str) -> Cow<'_, str> {
        let parts = self.payload[key].as_array().map_or(std::slice::from_ref(&self.payload[key]), Vec::as_slice);
        super::raw::join(parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str())).map(Cow::Borrowed))
    }
}

pub(super) struct Payload(pub(super) Value);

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
