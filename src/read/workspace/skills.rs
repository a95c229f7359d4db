//! Skills and commands, which share one listing.

use std::path::PathBuf;

use jiff::Timestamp;

use super::document::MarkdownFile;
use super::{Load, Supplier};
use crate::facts::startup::StartupFacts;
use crate::read::settings::{Settings, whole};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SkillKind {
    Skill,
    Command,
}

#[derive(Clone, Debug)]
pub(crate) struct Skill {
    pub(crate) kind: SkillKind,
    pub(crate) origin: Supplier,
    /// As it is invoked: `deploy`, `git:push`, `kit:lint`.
    pub(crate) name: String,
    /// The front matter's `name`, where the listing shows it too.
    pub(crate) alias: Option<String>,
    pub(crate) document: MarkdownFile,
    /// As the listing has it: with `when_to_use`, on one line, escaped and capped.
    pub(crate) description: String,
    pub(crate) is_description_cut: bool,
    /// Of its line in the listing; the body always waits for an invocation.
    pub(crate) load: Load,
    /// Whether `skillOverrides` takes its description away.
    pub(crate) is_name_only: bool,
    pub(crate) usage: Option<SkillUsage>,
    /// It is present where the listing names each skill's file.
    pub(crate) file: Option<SkillFile>,
}

#[derive(Clone, Debug)]
pub(crate) struct SkillFile {
    /// Its path from one of the folders that the listing names at its top.
    pub(crate) short: String,
    /// That folder, for the first skill in it.
    pub(crate) new_root: Option<PathBuf>,
}

/// What `.claude.json` records of a skill's use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SkillUsage {
    pub(crate) count: u64,
    pub(crate) last: Timestamp,
}

/// Gives a line of a listing that names each skill's file.
pub(crate) fn line_with_file(name: &str, description: &str, file: &str) -> String {
    format!("- {name}: {description}{}(file: {file})", if description.is_empty() { "" } else { " " })
}

impl Skill {
    /// Gives its line in such a listing, with at most so many characters of its description.
    pub(crate) fn line_within(&self, characters: usize) -> String {
        let description: String = self.description.chars().take(characters).collect();
        line_with_file(&self.name, &description, self.file.as_ref().map_or("", |file| &file.short))
    }

    /// Its line in the listing.
    pub(crate) fn line(&self, is_described: bool) -> String {
        let alias = self.alias.as_ref().map(|alias| format!(" ({alias})")).unwrap_or_default();
        let description = if is_described { format!(": {}", self.description) } else { String::new() };
        format!("- {}{alias}{description}", self.name)
    }
}

/// What `skillOverrides` says of a name.
pub(crate) fn overridden<'a>(settings: &'a Settings, name: &str) -> Option<&'a str> {
    settings.get(&["skillOverrides", name])?.as_str()
}

/// The most characters that the listing shows of a description.
pub(crate) fn description_cap(settings: &Settings, facts: &StartupFacts) -> usize {
    let cap = settings.get(&["skillListingMaxDescChars"]).and_then(whole);
    cap.map_or(facts.skill_description_max_characters, |cap| cap as usize)
}
