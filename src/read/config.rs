//! `ctxplan.toml`: the user's file in Claude Code's folder, overlaid by the project's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;

use super::files;
use crate::facts::Overrides;
use crate::model::{Notice, Notices};

const FILE_NAME: &str = "ctxplan.toml";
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
    pub(crate) fn load(claude_dir: Option<&Path>, project: &Path, notices: &mut Notices) -> Result<Self> {
        let user = claude_dir.map(|folder| folder.join(FILE_NAME)).filter(|path| path.exists());
        let nearest = project.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.exists());
        let mut config = Self::default();
        for path in user.into_iter().chain(nearest) {
            let table = parse(&path, notices).with_context(|| format!("cannot use {}", path.display()))?;
            overlay(&mut config.table, table);
            config.paths.push(path);
        }
        Ok(config)
    }

    /// One section as the type that its command defines; the default when it is absent.
    pub(crate) fn section<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let Some(section) = self.table.get(name) else {
            return Ok(T::default());
        };
        section.clone().try_into().map_err(|error| anyhow!("cannot use {}: [{name}]: {error}", self.origin()))
    }

    pub(crate) fn overrides(&self) -> Result<Overrides> {
        Ok(Overrides {
            client: self.section("client")?,
            models: self.section("models")?,
            prices: self.section("prices")?,
        })
    }

    /// The files' names, for an error message.
    pub(crate) fn origin(&self) -> String {
        self.paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" or ")
    }
}

fn parse(path: &Path, notices: &mut Notices) -> Result<toml::Table> {
    let text = files::read_text(path)?;
    let mut table: toml::Table = toml::from_str(&text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
    })?;
    match table.remove("version") {
        None | Some(toml::Value::Integer(FORMAT_VERSION)) => {}
        Some(toml::Value::Integer(later)) if later > FORMAT_VERSION => {
            bail!("it has version {later}, and this ctxplan reads version {FORMAT_VERSION}; upgrade ctxplan")
        }
        Some(other) => bail!("{other} is not a version of this format; write `version = {FORMAT_VERSION}`"),
    }
    for name in table.keys().filter(|name| !SECTIONS.contains(&name.as_str())) {
        let message = format!("`{name}` is ignored; the sections are {}", SECTIONS.join(", "));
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
