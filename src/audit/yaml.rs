//! Repairs to front matter that change how it is written and not what it says.

use serde_json::Value;

use crate::patch::FileEdit;
use crate::prose::document::ProseDocument;
use crate::prose::outline::range_of;
use crate::read::workspace::front_matter::parse_yaml;

/// Quotes each value that is not valid YAML as it stands.
pub(super) fn quoted_values(document: &ProseDocument) -> Vec<FileEdit> {
    let yaml = document.text(&document.front_matter.range);
    let lines: Vec<&str> = yaml.split_inclusive('\n').collect();
    let repair = |entry: &[&str]| {
        let range = range_of(entry[0], &document.source).start..range_of(entry[entry.len() - 1], &document.source).end;
        parse_yaml(document.text(&range)).err()?;
        Some(requoted(entry).filter(|text| parse_yaml(text).is_ok()).map(|text| document.replace(range, text)))
    };
    let repairs: Option<Vec<FileEdit>> = lines.chunk_by(|_, next| !starts_entry(next)).filter_map(repair).collect();
    repairs.unwrap_or_default()
}

/// The dialogue in an agent's examples looks like keys.
pub(super) fn starts_entry(line: &str) -> bool {
    let is_name = |key: &str| key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
    let is_key = |key: &str| is_name(key) && !matches!(key, "user" | "assistant" | "http" | "https");
    line.starts_with(char::is_lowercase) && line.split_once(':').is_some_and(|(key, _)| is_key(key))
}

fn requoted(entry: &[&str]) -> Option<String> {
    let (key, first) = entry[0].split_once(':').filter(|_| starts_entry(entry[0]))?;
    let (first, rest) = (first.trim(), &entry[1..]);
    let filled = || rest.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
    if first.is_empty() && filled().all(|line| line.starts_with("- ")) {
        let items = filled().map(|line| format!("  - {}\n", quoted(&line[2..])));
        return Some(format!("{key}:\n{}", items.collect::<String>()));
    }
    if filled().next().is_none() {
        let list =
            first.strip_prefix('[').and_then(|list| list.strip_suffix(']')).filter(|list| !list.contains(['[', '{']));
        let items = list.map(|list| list.split(',').map(quoted).collect::<Vec<_>>().join(", "));
        return Some(format!("{key}: {}\n", items.map_or_else(|| quoted(first), |items| format!("[{items}]"))));
    }
    let opening = Some(first).filter(|first| !matches!(*first, "" | "|" | ">" | "|-" | ">-"));
    let lines = opening.into_iter().chain(filled()).map(|line| format!("  {line}\n"));
    Some(format!("{key}: >-\n{}", lines.collect::<String>()))
}

pub(super) fn quoted(value: &str) -> String {
    let value = value.trim();
    let inside = ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Value::from(inside.unwrap_or(value)).to_string()
}

/// Brings front matter that starts on this line to the top, with what stood above it after it.
pub(super) fn lifted(document: &ProseDocument, line: usize) -> Vec<FileEdit> {
    let start = document.line_range(line).start;
    let closing = document.source[start..].split_inclusive('\n').skip(1).find(|own| own.trim() == "---");
    let Some(end) = closing.filter(|_| line > 1).map(|own| range_of(own, &document.source).end) else {
        return Vec::new();
    };
    let above = document.source[..start].trim_start();
    vec![document.replace(0..end, format!("{}\n{above}", document.source[start..end].trim()))]
}
