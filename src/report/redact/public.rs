//! Words that say nothing about a user, and much in a bug report.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
struct Public {
    file_names: HashSet<String>,
    extensions: HashSet<String>,
    model_words: HashSet<String>,
    names: HashSet<String>,
    command_words: HashSet<String>,
}

static PUBLIC: LazyLock<Public> =
    LazyLock::new(|| toml::from_str(include_str!("public.toml")).expect("public.toml is valid"));

/// A date is the longest number in a public model id; an account number is longer.
const LONGEST_NUMBER: usize = 8;

pub(super) fn is_file_name(name: &str) -> bool {
    PUBLIC.file_names.contains(name)
}

pub(super) fn is_extension(extension: &str) -> bool {
    PUBLIC.extensions.contains(extension)
}

pub(super) fn is_name(name: &str) -> bool {
    PUBLIC.names.contains(name)
}

pub(super) fn is_command_word(word: &str) -> bool {
    PUBLIC.command_words.contains(word)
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
