//! YAML front matter, with the client's leniencies and its failures.

use serde_json::{Map, Value};
use serde_saphyr::options::{DuplicateKeyPolicy, MergeKeyPolicy, NonFiniteFloatPolicy};

use crate::model::Result;
use crate::read::json::one_or_many;

const FENCE: &str = "---";
/// A value with one of these is quoted for the second try.
const SPECIAL: [char; 13] = ['!', '#', '%', '&', '*', '>', '@', '[', ']', '`', '{', '|', '}'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct YamlError {
    /// In the file.
    pub(crate) line: usize,
    pub(crate) message: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FrontMatter {
    /// Empty when the YAML is invalid: the client then loses every key.
    pub(crate) values: Map<String, Value>,
    pub(crate) error: Option<YamlError>,
    /// Where the YAML lies in the text.
    pub(crate) range: std::ops::Range<usize>,
    /// Where the body starts in the text; 0 without front matter.
    pub(crate) body_start: usize,
}

impl FrontMatter {
    /// Front matter runs from a first line of `---` to the next `---`, even in the middle of a line.
    pub(crate) fn parse(text: &str) -> Self {
        let Some(range) = locate(text) else {
            return Self::default();
        };
        let body_start = text.len() - text[range.end + FENCE.len()..].trim_start().len();
        let yaml = &text[range.clone()];
        let retry = |first: YamlError| match repaired(yaml) {
            Some(yaml) => parse_yaml(&yaml).map_err(|second| first.max_by_line(second)),
            None => Err(first),
        };
        match parse_yaml(yaml).or_else(retry) {
            Ok(values) => Self { values, error: None, range, body_start },
            Err(error) => Self { values: Map::new(), error: Some(error), range, body_start },
        }
    }

    pub(crate) fn is_present(&self) -> bool {
        self.body_start > 0
    }

    /// A scalar as trimmed text, unless it is empty.
    pub(crate) fn text(&self, key: &str) -> Option<String> {
        let text = match self.values.get(key)? {
            Value::String(text) => text.trim().to_owned(),
            scalar @ (Value::Number(_) | Value::Bool(_)) => scalar.to_string(),
            _ => return None,
        };
        (!text.is_empty()).then_some(text)
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.text(key).is_some_and(|text| matches!(text.to_ascii_lowercase().as_str(), "true" | "yes" | "on" | "1"))
    }

    /// A value that must be a string, untrimmed.
    pub(crate) fn string(&self, key: &str) -> Option<&str> {
        self.values.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// The strings of a list and of the lists in it, or the one string.
    pub(crate) fn strings(&self, key: &str) -> impl Iterator<Item = &str> {
        self.values.get(key).into_iter().flat_map(one_or_many).flat_map(one_or_many).filter_map(Value::as_str)
    }

    /// The line on which a key stands in `text`, the text that this was parsed from.
    pub(crate) fn line_of(&self, key: &str, text: &str) -> Option<usize> {
        let has_key = |line: &str| line.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
        Some(text[..self.range.end].lines().position(has_key)? + 1)
    }
}

impl YamlError {
    /// The try that got further names what really has to be fixed.
    fn max_by_line(self, other: Self) -> Self {
        if other.line > self.line { other } else { self }
    }
}

fn locate(text: &str) -> Option<std::ops::Range<usize>> {
    let (first, rest) = text.split_once('\n')?;
    let start = first.len() + 1;
    (first.trim_end() == FENCE).then(|| Some(start..start + rest.find(FENCE)?))?
}

pub(crate) fn parse_yaml(yaml: &str) -> Result<Map<String, Value>, YamlError> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        merge_keys: MergeKeyPolicy::AsOrdinary,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        strict_booleans: true,
        strict_indentation: true,
        with_snippet: false,
    };
    // The client lets a closing bracket, and nothing else of a flow collection, stand at the margin.
    let yaml = yaml.replace("\n]", "\n ]").replace("\n}", "\n }");
    match serde_saphyr::from_str_with_options(&yaml, options) {
        Ok(Value::Object(values)) => Ok(values),
        Ok(Value::Null) => Ok(Map::new()),
        Ok(_) => Err(YamlError { line: 2, message: "it is not a list of keys and values".to_owned() }),
        Err(error) => {
            let message = error.to_string();
            let message = message.split(" at line ").next().unwrap_or_default().to_owned();
            Err(YamlError { line: error.location().map_or(1, |place| place.line() as usize) + 1, message })
        }
    }
}

/// The client's second try: special values quoted, and tabs that indent made spaces.
fn repaired(yaml: &str) -> Option<String> {
    let is_crlf = yaml.contains("\r\n");
    let repair = |line: &str| match special_value(line) {
        Some((_, value)) if is_crlf && could_be_syntax(value) => None,
        Some((key, value)) => Some(format!("{key}: {}\n", Value::from(value))),
        None => {
            let rest = line.trim_start_matches('\t');
            Some(format!("{}{rest}\n", "  ".repeat(line.len() - rest.len())))
        }
    };
    yaml.lines().map(repair).collect()
}

/// In a file with CRLF, one such value makes the client give up.
fn could_be_syntax(value: &str) -> bool {
    value.starts_with(['&', '!', '>', '|', '#', '"', '\''])
        || value.contains(" #")
        || value.strip_prefix('*').is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
        || (value.starts_with('[') && !value.ends_with(']'))
        || (value.starts_with('{') && !value.contains('}'))
}

/// The key and value of a line that the second try quotes.
fn special_value(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let value = rest.strip_prefix([' ', '\t'])?.trim();
    let is_plain_key = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
    let is_wrapped = ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    let is_special = value.contains(": ") || value.contains(SPECIAL) || value.starts_with(',');
    let is_list = || value.starts_with('[') && parse_yaml(line).is_ok();
    (is_plain_key && is_special && !is_wrapped && !is_list()).then_some((key, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(yaml: &str) -> FrontMatter {
        FrontMatter::parse(&format!("---\n{yaml}\n---\nBody"))
    }

    #[test]
    fn a_second_try_saves_special_values() {
        assert_eq!(parse("description: Use when: x\npaths: **/*.ts").text("paths").as_deref(), Some("**/*.ts"));
        assert_eq!(parse("paths:\n\t- \"src/**\"").strings("paths").collect::<Vec<_>>(), ["src/**"]);
    }

    #[test]
    fn lists_stay_lists() {
        for yaml in ["paths: [\n  a,\n  b\n]", "description: Use when: x\npaths: [a, b]", "x: .inf\npaths: [[a], b]"] {
            assert_eq!(parse(yaml).strings("paths").collect::<Vec<_>>(), ["a", "b"], "{yaml}");
        }
    }

    #[test]
    fn crlf_saves_fewer_values() {
        assert!(parse("description: Use when: x\r\npaths: **/*.ts\r").error.is_none());
        assert!(parse("argument-hint: [file] <line>").error.is_none());
        assert!(parse("argument-hint: [file] <line>\r").error.is_some());
    }

    #[test]
    fn one_bad_line_loses_every_key() {
        let front_matter = parse("description: Use when: x\npaths:\n  - **/*.ts");
        assert!(front_matter.values.is_empty());
        assert_eq!(front_matter.error.map(|error| error.line), Some(4));
    }

    #[test]
    fn it_ends_at_the_next_fence_anywhere() {
        let text = "---\ntitle: a --- b\n---\nBody";
        assert_eq!(&text[FrontMatter::parse(text).body_start..], "b\n---\nBody");
        assert!(!FrontMatter::parse("\n---\na: b\n---\n").is_present());
    }
}
