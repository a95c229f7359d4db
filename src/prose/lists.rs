//! The lists of words in `lists.toml`.

use std::sync::LazyLock;

use foldhash::HashSet;
use serde::Deserialize;

pub(super) static LISTS: LazyLock<Lists> =
    LazyLock::new(|| toml::from_str(include_str!("lists.toml")).expect("the embedded lists of words parse"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lists {
    pub(super) english: WordSet,
    pub(super) french: WordSet,
    pub(super) joints: WordSet,
    pub(super) lead_ins: WordSet,
    pub(super) hollow: WordSet,
    pub(super) negations: WordSet,
    pub(super) addresses: WordSet,
    pub(super) commanding_openers: WordSet,
    pub(super) abbreviations: WordSet,
}

#[derive(Deserialize)]
#[serde(from = "String")]
pub(super) struct WordSet(HashSet<String>);

impl WordSet {
    pub(super) fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

impl From<String> for WordSet {
    fn from(words: String) -> Self {
        Self(words.split_whitespace().map(str::to_owned).collect())
    }
}
