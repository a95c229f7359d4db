//! `ctxplan.toml`: the user's file in an agent's folder, overlaid by the project's.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::files;
use crate::facts::Overrides;
use crate::model::message::{joined, named};
use crate::model::text::Words;
use crate::model::{Explain, Message, Notice, Notices, Result};

pub(crate) const FILE_NAME: &str = "ctxplan.toml";
const FORMAT_VERSION: i64 = 1;
const SECTIONS: [&str; 6] = ["client", "models", "prices", "budget", "audit", "hook"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Config {
    table: toml::Table,
    /// The files that were read, weakest first.
    pub(crate) paths: Vec<PathBuf>,
}

impl Config {
    /// Reads the user's file, if a folder is given, then the nearest one at or above `project`.
    pub(crate) fn load(users_folder: Option<&Path>, project: &Path, notices: &mut Notices) -> Result<Self> {
        let user = users_folder.map(|folder| folder.join(FILE_NAME)).filter(|path| path.exists());
        let nearest = project.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.exists());
        let mut config = Self::default();
        for path in user.into_iter().chain(nearest) {
            let table = parse(&path, notices).with_context(|| message!("cannot use {}", path))?;
            overlay(&mut config.table, table);
            config.paths.push(path);
        }
        Ok(config)
    }

    /// One section as the type that its command defines; the default when it is absent.
    pub(crate) fn section<T: DeserializeOwned + Default>(&self, name: &'static str) -> Result<T> {
        let Some(section) = self.table.get(name) else {
            return Ok(T::default());
        };
        section.clone().try_into().with_context(|| message!("cannot use {}: [{}]", self.origin(), name))
    }

    pub(crate) fn overrides(&self) -> Result<Overrides> {
        Ok(Overrides {
            client: self.section("client")?,
            models: self.section("models")?,
            prices: self.section("prices")?,
        })
    }

    /// The files' names, for an error message.
    pub(crate) fn origin(&self) -> Message {
        joined(&self.paths, " or ")
    }
}

fn parse(path: &Path, notices: &mut Notices) -> Result<toml::Table> {
    let text = files::read_text(path)?;
    let mut table: toml::Table = toml::from_str(&text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        message!("line {}: {}", before.matches('\n').count() + 1, Words::new(error.message()))
    })?;
    match table.remove("version") {
        None | Some(toml::Value::Integer(FORMAT_VERSION)) => {}
        Some(toml::Value::Integer(later)) if later > FORMAT_VERSION => {
            bail!("it has version {}, and this ctxplan reads version {}; upgrade ctxplan", later, FORMAT_VERSION)
        }
        Some(other) => bail!(
            "{} is not a version of this format; write `version = {}`",
            Words::new(other.to_string()),
            FORMAT_VERSION
        ),
    }
    for name in table.keys().filter(|name| !SECTIONS.contains(&name.as_str())) {
        let message = message!("{} is ignored; the sections are {}", named(name), joined(SECTIONS, ", "));
        notices.push(Notice::new("unknown-config-key", message).in_file(path));
    }
    Ok(table)
}

fn overlay(base: &mut toml::Table, stronger: toml::Table) {
    for (key, value) in stronger {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(value)) => overlay(inner, value),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
