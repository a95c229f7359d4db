//! What an agent does and costs, as embedded data that users can override.

pub(crate) mod cache;
pub(crate) mod compaction;
pub(crate) mod habits;
pub(crate) mod models;
pub(crate) mod prices;
pub(crate) mod settings;
pub(crate) mod sizes;
pub(crate) mod startup;
pub(crate) mod subagents;
mod versioned;

use crate::model::message::named;
use crate::model::{Agent, Notice, Result, Version};
use compaction::CompactionFacts;
use models::{ModelSpec, Models};
use prices::Prices;
use startup::StartupFacts;
use versioned::Versioned;

/// One agent's facts as the program embeds them. They lie in that agent's folder.
pub(crate) struct FactFiles {
    pub(crate) agent: Agent,
    /// The newest client whose behaviour was observed.
    pub(crate) newest_client: Version,
    /// Whether `[client]` in `ctxplan.toml` is about this agent.
    pub(crate) takes_client_section: bool,
    pub(crate) compaction: &'static str,
    pub(crate) startup: &'static str,
    pub(crate) models: &'static str,
    pub(crate) prices: &'static str,
}

/// The sections of `ctxplan.toml` that replace embedded facts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub(crate) client: toml::Table,
    pub(crate) models: toml::Table,
    pub(crate) prices: toml::Table,
}

impl Overrides {
    /// Leaves out the models and prices that are `like` a model of one of these agents.
    pub(crate) fn without_those_for<'a>(&self, others: impl Iterator<Item = &'a FactFiles>) -> Self {
        let has_model = |data: &str, id: &str| {
            data.parse::<toml::Table>().is_ok_and(|data| data["models"].get(models::canonical_id(id)).is_some())
        };
        let mut own = self.clone();
        for other in others {
            for (entries, data) in [(&mut own.models, other.models), (&mut own.prices, other.prices)] {
                entries.retain(|_, entry| {
                    let like = entry.get("like").and_then(toml::Value::as_str);
                    like.is_none_or(|like| like == models::UNKNOWN || !has_model(data, like))
                });
            }
        }
        own
    }
}

#[derive(Debug)]
pub(crate) struct Facts {
    pub(crate) agent: Agent,
    pub(crate) newest_client: Version,
    compaction: Versioned<CompactionFacts>,
    startup: Versioned<StartupFacts>,
    models: Models,
    pub(crate) prices: Prices,
}

impl Facts {
    /// Fails when an override has an unknown name or the wrong type.
    pub(crate) fn new(files: &FactFiles, overrides: &Overrides) -> Result<Self> {
        let client = if files.takes_client_section { &overrides.client } else { &toml::Table::new() };
        let compaction = Versioned::parse(files.compaction, client)?;
        let startup = Versioned::parse(files.startup, client)?;
        if let Some(name) = client.keys().find(|name| !compaction.has(name) && !startup.has(name)) {
            bail!("[client] has no fact named {}; docs/configuration.md lists them", named(name));
        }
        Ok(Self {
            agent: files.agent,
            newest_client: files.newest_client,
            compaction,
            startup,
            models: Models::new(files, &overrides.models)?,
            prices: Prices::new(files.prices, &overrides.prices)?,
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

    /// Gives a notice when the client is newer than every fact.
    pub(crate) fn version_notice(&self, version: Version) -> Option<Notice> {
        let (name, newest) = (self.agent.name(), self.newest_client);
        let message = || message!("{} {} is newer than ctxplan's facts; those of {} are used", name, version, newest);
        (version > newest).then(|| Notice::new("newer-client", message()))
    }
}

#[cfg(test)]
impl Default for Facts {
    fn default() -> Self {
        Agent::default().facts(&Overrides::default()).expect("the embedded facts are valid")
    }
}
