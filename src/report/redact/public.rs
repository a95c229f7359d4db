//! Words that say nothing about a user, and much in a bug report.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
struct Public {
    file_names: HashSet<String>,
    extensions: HashSet<String>,
    model_words: HashSet<String>,
    own_commands: HashSet<String>,
    terms: HashSet<String>,
    phrases: HashSet<String>,
    prefixes: Vec<String>,
    library_words: HashSet<String>,
}

static PUBLIC: LazyLock<Public> =
    LazyLock::new(|| toml::from_str(include_str!("public.toml")).expect("public.toml is valid"));

/// Every word of the source, from build.rs.
static OWN_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!(concat!(env!("OUT_DIR"), "/words.txt")).lines().collect());

/// A date is the longest number in a public model id; an account number is longer.
const LONGEST_NUMBER: usize = 8;

pub(super) fn is_file_name(name: &str) -> bool {
    PUBLIC.file_names.contains(name)
}

pub(super) fn is_extension(extension: &str) -> bool {
    PUBLIC.extensions.contains(extension)
}

pub(super) fn is_own_command(word: &str) -> bool {
    PUBLIC.own_commands.contains(word)
}

pub(super) fn is_term(word: &str) -> bool {
    PUBLIC.terms.contains(word) || is_own_command(word)
}

pub(super) fn is_phrase(text: &str) -> bool {
    PUBLIC.phrases.contains(text)
}

/// What follows a well-known word or one of ctxplan's prefixes, and the space after it.
pub(super) fn after_known_start(label: &str) -> Option<&str> {
    let after_term = label.split_once(' ').filter(|(first, _)| is_term(first)).map(|(_, rest)| rest);
    after_term.or_else(|| PUBLIC.prefixes.iter().find_map(|prefix| label.strip_prefix(prefix)?.strip_prefix(' ')))
}

/// Such as `notes.md`, whose words could all be common ones.
pub(super) fn is_other_file_name(word: &str) -> bool {
    !is_file_name(word) && word.rsplit_once('.').is_some_and(|(_, extension)| is_extension(extension))
}

pub(super) fn is_own_flag(word: &str) -> bool {
    word.starts_with("--") && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') && is_own_wording(word)
}

/// Whether the text has only figures and words that ctxplan itself could have written.
pub(super) fn is_own_wording(text: &str) -> bool {
    let is_known = |word: &str| OWN_WORDS.contains(word) || PUBLIC.library_words.contains(word);
    let is_figure = |word: &str| is_number(word.strip_suffix(['k', 'm']).unwrap_or(word));
    let text = text.to_lowercase();
    let mut words = text.split(|character: char| !character.is_alphanumeric());
    words.all(|word| is_figure(word) || is_known(word) || word.strip_suffix('s').is_some_and(is_known))
}

fn is_number(word: &str) -> bool {
    word.len() <= LONGEST_NUMBER && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether an id is made of well-known words and version numbers, unlike a gateway's alias or an ARN.
pub(super) fn is_model(id: &str) -> bool {
    let id = id.to_ascii_lowercase();
    let words = || id.split(|character| "-._:/@[] ".contains(character));
    let is_known = |word: &str| PUBLIC.model_words.contains(word);
    words().any(is_known) && words().all(|word| is_known(word) || is_number(word))
}
