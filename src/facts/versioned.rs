//! Facts that change with the client's version.
//!
//! A data file maps each name to rows of `{ since, value, source }`, oldest first. A row holds until the
//! next one; the first also stands in for older clients.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::model::{Explain, Result, Version};

#[derive(Deserialize)]
struct FactRow {
    since: Version,
    value: toml::Value,
    /// Required, so that no fact goes without one.
    #[serde(rename = "source")]
    _source: String,
}

/// One `T` for each version at which any fact changed.
#[derive(Debug)]
pub(super) struct Versioned<T> {
    names: BTreeSet<String>,
    oldest: T,
    later: Vec<(Version, T)>,
}

impl<T: DeserializeOwned> Versioned<T> {
    pub(super) fn parse(data: &str, overrides: &toml::Table) -> Result<Self> {
        let facts: BTreeMap<String, Vec<FactRow>> = toml::from_str(data).context("the embedded facts do not parse")?;
        let at = |version: Version| -> Result<T> {
            let values = facts.iter().filter_map(|(name, rows)| {
                let row = rows.iter().rfind(|row| row.since <= version).or(rows.first())?;
                Some((name.clone(), overrides.get(name).unwrap_or(&row.value).clone()))
            });
            values.collect::<toml::Table>().try_into().with_context(|| message!("[client]"))
        };
        let changes: BTreeSet<Version> =
            facts.values().flat_map(|rows| rows.iter().skip(1)).map(|row| row.since).collect();
        Ok(Self {
            oldest: at(Version(0, 0, 0))?,
            later: changes.into_iter().map(|since| Ok((since, at(since)?))).collect::<Result<_>>()?,
            names: facts.keys().cloned().collect(),
        })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(super) fn at(&self, version: Option<Version>) -> &T {
        let current = self.later.iter().rfind(|(since, _)| version.is_none_or(|version| *since <= version));
        current.map_or(&self.oldest, |(_, facts)| facts)
    }
}
