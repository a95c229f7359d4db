//! JSON as JavaScript writes it, in which a string may end in half an emoji.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json)))
}

/// Replaces each `\uD83D` that lacks its other half, as a string cut in mid-emoji leaves it.
pub(crate) fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(json);
    let mut position = 0;
    while let Some(at) =
        json.as_bytes().get(position..).and_then(|rest| memchr::memchr(b'\\', rest)).map(|offset| position + offset)
    {
        position = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => position = at + 12,
            (Some(0xd800..0xe000), _) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

/// The members of a JSON object; none for any other value.
pub(crate) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flat_map(Map::iter)
}

/// The elements of a JSON list, or else the value itself.
pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(values) => values,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_halves_are_replaced() {
        assert_eq!(
            without_lone_surrogates(r"\ud83d\ude00 \ud83d \\ud83d \ude00"),
            r"\ud83d\ude00 \ufffd \\ud83d \ufffd"
        );
    }
}
