//! Taking one change out of a settings file that has been edited since.

use std::path::Path;

use serde_json::{Map, Value};

use super::{FileChange, text, toml};
use crate::model::Result;

/// `now` without what led from `before` to `after`. A value that has been changed again stays.
pub(crate) fn without_change(path: &Path, now: &[u8], before: Option<&[u8]>, after: &[u8]) -> Result<Vec<u8>> {
    let parsed = |bytes| parsed(path, bytes);
    let (before, after) = (before.map(parsed).transpose()?, parsed(after)?);
    let value = reverted(parsed(now)?, before.as_ref(), &after).unwrap_or(Map::new().into());
    text::edited(path, Some(now.to_vec()), &[&FileChange::Assign(value)])
}

fn parsed(path: &Path, bytes: &[u8]) -> Result<Value> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text::is_toml(path) {
        return toml::parsed(&text);
    }
    Ok(if text.trim().is_empty() { Map::new().into() } else { serde_json::from_str(&text)? })
}

/// Gives `None` where there was no value, and nothing has come since.
fn reverted(now: Value, before: Option<&Value>, after: &Value) -> Option<Value> {
    let (value, is_empty) = match (now, after) {
        (now, _) if before == Some(after) => return Some(now),
        (Value::Object(now), Value::Object(after)) => {
            let member = |(key, value): (String, Value)| {
                let Some(written) = after.get(&key) else { return Some((key, value)) };
                let value = reverted(value, before.and_then(|before| before.get(&key)), written)?;
                Some((key, value))
            };
            let members: Map<String, Value> = now.into_iter().filter_map(member).collect();
            let is_empty = members.is_empty();
            (members.into(), is_empty)
        }
        (Value::Array(mut now), Value::Array(after)) => {
            let was_there = |entry: &Value| before.and_then(Value::as_array).is_some_and(|list| list.contains(entry));
            now.retain(|entry| was_there(entry) || !after.contains(entry));
            let is_empty = now.is_empty();
            (now.into(), is_empty)
        }
        (now, _) if now == *after => return before.cloned(),
        (now, _) => (now, false),
    };
    (before.is_some() || !is_empty).then_some(value)
}
