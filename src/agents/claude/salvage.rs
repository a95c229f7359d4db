//! Getting the whole records out of a line that does not parse.

use serde::de::IgnoredAny;

use super::raw;
use crate::read::json::without_lone_surrogates;

const SKIPPED: &str = "the line is damaged and was skipped";
const CUT: &str = "the line is cut short and was skipped";
const PARTLY_READ: &str = "the line is damaged; the whole records on it were read";
const MISSHAPEN: &str = "the record has a shape that ctxplan does not know and was skipped";
/// The search gives up after reading a line this many times over, so that it stays linear.
const PASSES: usize = 32;

/// Delivers what can be read, and describes the damage if anything was lost.
pub(super) fn recover(bytes: &[u8], mut deliver: impl FnMut(&mut raw::RawLine<'_>)) -> Option<&'static str> {
    let lossy = String::from_utf8_lossy(bytes);
    let text = without_lone_surrogates(&lossy);
    match serde_json::from_str(&text) {
        Ok(mut record) => {
            deliver(&mut record);
            return None;
        }
        Err(_) if serde_json::from_str::<IgnoredAny>(&text).is_ok() => {
            return raw::Head::of(&text).is_none_or(|head| head.matters()).then_some(MISSHAPEN);
        }
        Err(_) => {}
    }
    let records = whole_records(&text);
    if records.is_empty() {
        let is_cut = serde_json::from_str::<IgnoredAny>(&text).is_err_and(|error| error.is_eof());
        return Some(if is_cut { CUT } else { SKIPPED });
    }
    records
        .into_iter()
        .filter_map(|record| serde_json::from_str(record).ok())
        .for_each(|mut record| deliver(&mut record));
    Some(PARTLY_READ)
}

fn whole_records(text: &str) -> Vec<&str> {
    let mut records = Vec::new();
    let mut allowance = text.len() * PASSES;
    let mut position = 0;
    while let Some(start) = text[position..].find("{\"").map(|offset| position + offset) {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<raw::Head>();
        position = start + 1;
        let read = match values.next() {
            Some(Ok(head)) => {
                let (candidate, rest) = text[start..].split_at(values.byte_offset());
                // An object inside a broken record is followed by more of that record.
                let is_inner = start > 0 && rest.starts_with([',', '}', ']']);
                if head.is_record() && !is_inner {
                    records.push(candidate);
                    position = start + candidate.len();
                }
                candidate.len()
            }
            Some(Err(error)) => error.column(),
            None => break,
        };
        let Some(left) = allowance.checked_sub(read) else { break };
        allowance = left;
    }
    records
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_embedded_in_a_broken_record_is_not_a_record() {
        let line = r#"{"type":"progress","data":{"type":"user","uuid":"inner"},"x":"cu{"type":"user","uuid":"whole"}"#;
        assert_eq!(whole_records(line), [r#"{"type":"user","uuid":"whole"}"#]);
    }
}
