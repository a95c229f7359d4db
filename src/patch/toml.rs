//! Changing the top-level values of a TOML file without touching the rest of its text.

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use crate::model::{Explain, Result};

/// The library's own message quotes the line, which may hold a key.
const INVALID: &str = "it is not valid TOML";

pub(super) fn parsed(text: &str) -> Result<Value> {
    toml::from_str(text).ok().context(INVALID)
}

pub(super) fn merged(text: &str, values: &Value) -> Result<String> {
    let mut document: DocumentMut = text.parse().ok().context(INVALID)?;
    for (key, value) in values.as_object().into_iter().flatten() {
        // A number, a string and a switch are written as in JSON.
        let mut new: toml_edit::Value = value.to_string().parse().ok().context("only a plain value can be set")?;
        match document.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                new.decor_mut().clone_from(old.decor());
                *old = new;
            }
            None => drop(document.insert(key, new.into())),
        }
    }
    Ok(document.to_string())
}

pub(super) fn assigned(text: &str, new: &Value) -> Result<String> {
    let (old, mut document): (_, DocumentMut) = (parsed(text)?, text.parse().ok().context(INVALID)?);
    document.retain(|key, _| new.get(key).is_some());
    let changed = new.as_object().into_iter().flatten().filter(|(key, value)| old.get(key) != Some(value));
    merged(&document.to_string(), &changed.map(|(key, value)| (key.clone(), value.clone())).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_new_key_goes_above_the_tables_and_comments_stay() {
        let text = "# Mine.\nlimit = 1 # why\n\n[projects.\"/a\"]\ntrust_level = \"trusted\"\n";
        let new = merged(text, &json!({"limit": 2, "cap": 3})).unwrap();
        assert_eq!(new, text.replace("limit = 1 # why\n", "limit = 2 # why\ncap = 3\n"));
        assert_eq!(assigned(&new, &parsed(text).unwrap()).unwrap(), text);
    }
}
