//! Reports that are safe to share.
//!
//! Redaction fails closed: it walks the serialised report, and a string survives only when a rule for its key says so.

mod pseudonyms;
mod public;

use std::collections::HashSet;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::model::Category;
use pseudonyms::Pseudonyms;

/// What stands in for text that is left out.
const BLANK: &str = "[redacted]";

pub(crate) fn redact<R: Serialize + DeserializeOwned + JsonSchema>(document: &R) -> Result<R> {
    let mut value = serde_json::to_value(document)?;
    Redactor::for_type::<R>().value("", &mut value);
    serde_json::from_value(value).context("this output cannot be redacted; run the command without --redact")
}

/// The message of an error that ends a command.
pub(crate) fn message(text: &str) -> String {
    Pseudonyms::default().sentence(text)
}

struct Redactor {
    /// The report's own keys and enum values, from its schema.
    own_words: HashSet<String>,
    pseudonyms: Pseudonyms,
}

impl Redactor {
    fn for_type<R: JsonSchema>() -> Self {
        let mut own_words = HashSet::new();
        collect_own_words(schemars::schema_for!((R, Category)).as_value(), &mut own_words);
        Self { own_words, pseudonyms: Pseudonyms::default() }
    }

    fn value(&mut self, key: &str, value: &mut Value) {
        match value {
            Value::String(text) if !text.is_empty() => *text = self.string(key, text),
            Value::Array(elements) => elements.iter_mut().for_each(|element| self.value(key, element)),
            Value::Object(members) => self.object(members),
            _ => {}
        }
    }

    fn object(&mut self, members: &mut Map<String, Value>) {
        // A prompt's label is its first words, which could pass for a well-known command.
        let is_prompt = members.get("category").is_some_and(|category| category == "prompts");
        for (key, mut value) in std::mem::take(members) {
            let is_typed = is_prompt && key == "label" && !value.as_str().is_some_and(public::is_phrase);
            self.value(if is_typed { "prompt" } else { &key }, &mut value);
            let key = if self.own_words.contains(&key) { key } else { self.pseudonyms.name(&key) };
            members.insert(key, value);
        }
    }

    fn string(&mut self, key: &str, text: &str) -> String {
        match key {
            "path" | "project" => self.pseudonyms.path(text),
            _ if key.ends_with("_path") => self.pseudonyms.path(text),
            "name" | "label" => self.pseudonyms.name(text),
            "session" | "id" | "commit" => self.pseudonyms.word(text),
            "model" | "model_name" if public::is_model(text) => text.to_owned(),
            "model" | "model_name" => self.pseudonyms.word(text),
            "message" | "reason" | "fix" | "help" | "verdict" => self.pseudonyms.sentence(text),
            "command" => self.pseudonyms.command(text),
            "compact_instruction" => format!("/compact {BLANK}"),
            // A prompt of one word could be one of ctxplan's own.
            "prompt" | "title" | "text" | "subject" => BLANK.to_owned(),
            "code" if text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') => text.to_owned(),
            "client_version" if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => text.to_owned(),
            _ if self.own_words.contains(text) || is_time(text) => text.to_owned(),
            _ => BLANK.to_owned(),
        }
    }
}

fn is_time(text: &str) -> bool {
    // The parsers also take a suffix in brackets, which could hold anything.
    !text.contains('[') && (text.parse::<jiff::Timestamp>().is_ok() || text.parse::<jiff::civil::Date>().is_ok())
}

fn collect_own_words(schema: &Value, words: &mut HashSet<String>) {
    match schema {
        Value::Array(schemas) => schemas.iter().for_each(|schema| collect_own_words(schema, words)),
        Value::Object(keywords) => {
            let keys = keywords.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
            let listed = keywords.get("enum").and_then(Value::as_array).into_iter().flatten();
            let values = listed.chain(keywords.get("const")).filter_map(Value::as_str);
            words.extend(keys.cloned().chain(values.map(str::to_owned)));
            keywords.values().for_each(|schema| collect_own_words(schema, words));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::report::profile::Profile;

    fn redacted(mut report: Value) -> Value {
        Redactor::for_type::<Profile>().value("", &mut report);
        report
    }

    #[test]
    fn a_new_key_is_left_out_until_it_has_a_rule() {
        let report = json!({"cut": "ship on Friday", "fate": "lost", "line": 7, "acme-server": ["acme"]});
        assert_eq!(redacted(report), json!({"cut": BLANK, "fate": "lost", "line": 7, "name1": [BLANK]}));
    }

    #[test]
    fn a_prompt_goes_even_when_it_reads_like_a_command() {
        let item = |category, label| json!({"category": category, "label": label});
        let items = json!([item("prompts", "git push"), item("shell", "git push")]);
        assert_eq!(redacted(items), json!([item("prompts", BLANK), item("shell", "git push")]));
    }

    #[test]
    fn a_public_model_stays_and_a_private_one_goes() {
        let ids = ["claude-opus-5[1m]", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "gpt-5-codex", "acme-opus"];
        assert_eq!(redacted(json!({"model": ids}))["model"], json!([ids[0], ids[1], ids[2], "name1"]));
    }
}
