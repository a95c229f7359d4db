//! One file's edits, with its byte-order mark and line ends kept.

use std::path::Path;

use super::{FileChange, json, toml};
use crate::model::{Explain, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) fn edited(path: &Path, bytes: Option<Vec<u8>>, actions: &[&FileChange]) -> Result<Vec<u8>> {
    let whole = String::from_utf8(bytes.unwrap_or_default()).ok().context("it is not UTF-8")?;
    let (mark, old) = whole.strip_prefix(BYTE_ORDER_MARK).map_or(("", &*whole), |rest| (BYTE_ORDER_MARK, rest));
    let mut text = replaced(old, actions)?;
    for action in actions {
        match action {
            FileChange::Append(lines) => {
                let break_first = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                let model = if text.contains('\n') { &text } else { lines };
                text += &with_line_ends_of(model, &format!("{break_first}{lines}"));
            }
            FileChange::Merge(values) if is_toml(path) => text = with_line_ends_of(old, &toml::merged(&text, values)?),
            FileChange::Assign(value) if is_toml(path) => text = with_line_ends_of(old, &toml::assigned(&text, value)?),
            FileChange::Merge(values) => text = json::merged(&text, values)?,
            FileChange::Assign(value) => text = json::assigned(&text, value)?,
            FileChange::Replace(..) | FileChange::Create { .. } | FileChange::Move(_) => {}
        }
    }
    Ok(format!("{mark}{text}").into_bytes())
}

pub(super) fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

fn replaced(old: &str, actions: &[&FileChange]) -> Result<String> {
    let mut replacements: Vec<_> = actions
        .iter()
        .filter_map(|action| if let FileChange::Replace(range, text) = action { Some((range, text)) } else { None })
        .collect();
    replacements.sort_by_key(|(range, _)| (range.start, range.end));
    replacements.dedup();
    let (mut new, mut done) = (String::new(), 0);
    for (range, text) in replacements {
        new += old.get(done..range.start).context("two edits overlap")?;
        new += &with_line_ends_of(old, text);
        done = range.end;
    }
    Ok(new + old.get(done..).context("it has changed since it was read")?)
}

fn with_line_ends_of(model: &str, text: &str) -> String {
    let is_crlf = model.split_inclusive('\n').take(3).any(|line| line.ends_with("\r\n"));
    if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_and_the_line_ends_are_kept() {
        let actions = [&FileChange::Append("c\n".into()), &FileChange::Replace(0..1, "x\ny".into())];
        assert_eq!(
            edited(Path::new("a.md"), Some("\u{feff}a\r\nb".into()), &actions).unwrap(),
            "\u{feff}x\r\ny\r\nb\r\nc\r\n".as_bytes()
        );
    }

    #[test]
    fn edits_that_overlap_are_refused() {
        let actions = [&FileChange::Replace(0..2, String::new()), &FileChange::Replace(1..3, String::new())];
        assert!(edited(Path::new("a.md"), Some("abc".into()), &actions).is_err());
    }
}
