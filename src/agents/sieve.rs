//! Which of some words a transcript may hold, from its bytes alone.

use std::io::{self, Read};
use std::path::Path;

use regex::bytes::{Regex, RegexBuilder};

use super::lines;
use crate::model::Result;

/// This much stays in the processor's cache between the read and the search.
const CHUNK_BYTES: usize = 128 << 10;
/// A needle has at most so many characters, of at most six bytes each.
const NEEDLE_CHARACTERS: usize = 32;
const OVERLAP_BYTES: usize = NEEDLE_CHARACTERS * 6;

pub(crate) struct Sieve(Vec<Regex>);

impl Sieve {
    pub(crate) fn new<'a>(words: impl Iterator<Item = &'a str>) -> Result<Self> {
        let build = |word| RegexBuilder::new(&needle(word)).unicode(false).case_insensitive(true).build().ok();
        words
            .map(build)
            .collect::<Option<_>>()
            .map(Self)
            .ok_or_else(|| crate::model::Message::from("the query is too long").into())
    }

    /// It never counts too few, whatever their case and however JSON escapes them.
    pub(crate) fn words_in(&self, path: &Path) -> io::Result<usize> {
        let mut file = lines::decoded(lines::open(path)?);
        let (mut buffer, mut kept) = (vec![0; CHUNK_BYTES + OVERLAP_BYTES], 0);
        let mut missing: Vec<&Regex> = self.0.iter().collect();
        while !missing.is_empty() {
            let end = kept + file.read(&mut buffer[kept..])?;
            if end == kept {
                break;
            }
            missing.retain(|needle| !needle.is_match(&buffer[..end]));
            kept = end.min(OVERLAP_BYTES);
            buffer.copy_within(end - kept..end, 0);
        }
        Ok(self.0.len() - missing.len())
    }
}

/// The longest run of letters and digits, since JSON may escape what lies between them in several ways.
fn needle(word: &str) -> String {
    let run = word.split(|letter: char| !letter.is_alphanumeric()).max_by_key(|run| run.len()).unwrap_or_default();
    run.chars().take(NEEDLE_CHARACTERS).map(spellings).collect()
}

fn spellings(letter: char) -> String {
    if letter.is_ascii() {
        return letter.to_string();
    }
    let of_case = |case: char| {
        let escaped: String = case.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\u{unit:04x}")).collect();
        format!("(?u-i:{case})|{escaped}")
    };
    let cases: Vec<String> =
        [letter].into_iter().chain(letter.to_uppercase().filter(|upper| *upper != letter)).map(of_case).collect();
    format!("(?:{})", cases.join("|"))
}
