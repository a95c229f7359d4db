//! What Claude Code does and costs, as embedded data that users can override.

pub(crate) mod cache;
pub(crate) mod compaction;
pub(crate) mod habits;
pub(crate) mod models;
pub(crate) mod prices;
pub(crate) mod sizes;
pub(crate) mod startup;
pub(crate) mod subagents;
mod versioned;

use crate::model::message::named;
use crate::model::{Notice, Result, Version};
use compaction::CompactionFacts;
use models::{ModelSpec, Models};
use prices::Prices;
use startup::StartupFacts;
use versioned::Versioned;

/// The newest client whose behaviour was observed.
pub(crate) const NEWEST_CLIENT: Version = Version(2, 1, 358);

/// The sections of `ctxplan.toml` that replace embedded facts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub(crate) client: toml::Table,
    pub(crate) models: toml::Table,
    pub(crate) prices: toml::Table,
}

#[derive(Debug)]
pub(crate) struct Facts {
    compaction: Versioned<CompactionFacts>,
    startup: Versioned<StartupFacts>,
    models: Models,
    pub(crate) prices: Prices,
}

impl Facts {
    /// Fails when an override has an unknown name or the wrong type.
    pub(crate) fn new(overrides: &Overrides) -> Result<Self> {
        let compaction = Versioned::parse(compaction::DATA, &overrides.client)?;
        let startup = Versioned::parse(startup::DATA, &overrides.client)?;
        if let Some(name) = overrides.client.keys().find(|name| !compaction.has(name) && !startup.has(name)) {
            bail!("[client] has no fact named {}; docs/configuration.md lists them", named(name));
        }
        Ok(Self {
            compaction,
            startup,
            models: Models::new(&overrides.models)?,
            prices: Prices::new(&overrides.prices)?,
        })
    }

    /// How this client version compacts; the newest without a version.
    pub(crate) fn compaction(&self, version: Option<Version>) -> &CompactionFacts {
        self.compaction.at(version)
    }

    /// What this client version loads; the newest without a version.
    pub(crate) fn startup(&self, version: Option<Version>) -> &StartupFacts {
        self.startup.at(version)
    }

    /// The model behind an id or alias, in any provider's spelling.
    pub(crate) fn model(&self, id: &str) -> ModelSpec {
        self.models.find(id)
    }
}

/// A notice when the client is newer than every fact.
pub(crate) fn version_notice(version: Version) -> Option<Notice> {
    (version > NEWEST_CLIENT).then(|| {
        let message =
            message!("Claude Code {} is newer than ctxplan's facts; those of {} are used", version, NEWEST_CLIENT);
        Notice::new("newer-client", message)
    })
}

#[cfg(test)]
impl Default for Facts {
    fn default() -> Self {
        Self::new(&Overrides::default()).expect("the embedded facts are valid")
    }
}
