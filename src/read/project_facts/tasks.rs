//! The tasks that a project's npm, make, just and mise files define. Nothing is run.

use std::collections::BTreeSet;

use super::listing::ProjectListing;
use crate::model::paths;
use crate::read::files;

const MISE_TASK_FOLDERS: [&str; 5] =
    ["mise-tasks/", ".mise-tasks/", "mise/tasks/", ".mise/tasks/", ".config/mise/tasks/"];
const DEPENDENCY_KEYS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runner {
    Npm,
    Make,
    Just,
    Mise,
}

impl Runner {
    pub(crate) fn owns(self, path: &str) -> bool {
        let name = paths::file_name(path).to_ascii_lowercase();
        match self {
            Self::Npm => name == "package.json",
            Self::Make => name.starts_with("makefile") || name == "gnumakefile" || name.ends_with(".mk"),
            Self::Just => name == "justfile" || name == ".justfile" || name.ends_with(".just"),
            Self::Mise => name.ends_with(".toml") && path.split(['/', '.']).any(|part| part == "mise"),
        }
    }
}

/// The tasks of every file of one runner: instructions seldom say in which package a command runs.
#[derive(Debug, Default)]
pub(crate) struct ProjectTasks {
    pub(crate) names: BTreeSet<String>,
    /// Packages, whose programs pnpm, yarn and bun run as they do scripts.
    pub(crate) packages: BTreeSet<String>,
    /// Make's pattern rules, as the text before and after the wildcard.
    patterns: Vec<(String, String)>,
    pub(crate) has_file: bool,
    /// Some tasks cannot be known without running something.
    pub(crate) is_partial: bool,
}

impl ProjectTasks {
    pub(crate) fn read(runner: Runner, listing: &ProjectListing) -> Self {
        let mut tasks = Self { is_partial: !listing.is_complete, ..Self::default() };
        for path in listing.files.iter().filter(|path| runner.owns(path)) {
            tasks.has_file = true;
            let text = files::read_text(&listing.root.join(path));
            let added = text.ok().and_then(|text| match runner {
                Runner::Npm => tasks.add_scripts(&text),
                Runner::Make => tasks.add_targets(&text, listing),
                Runner::Just => tasks.add_recipes(&text),
                Runner::Mise => tasks.add_mise_tables(&text),
            });
            tasks.is_partial |= added.is_none();
        }
        if runner == Runner::Mise {
            listing.files.iter().for_each(|path| tasks.add_mise_script(path));
        }
        tasks
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.contains(name)
            || self.patterns.iter().any(|(head, end)| name.starts_with(head) && name.ends_with(end))
    }

    fn add_scripts(&mut self, text: &str) -> Option<()> {
        let package: serde_json::Value = serde_json::from_str(text).ok()?;
        let keys = |key: &str| package[key].as_object().into_iter().flat_map(|table| table.keys().cloned());
        self.names.extend(keys("scripts"));
        self.packages.extend(DEPENDENCY_KEYS.into_iter().flat_map(keys).chain(keys("bin")));
        Some(())
    }

    /// Gives `None` when the file includes one that is not in the project.
    fn add_targets(&mut self, text: &str, listing: &ProjectListing) -> Option<()> {
        let mut is_whole = true;
        for line in text.replace("\\\r\n", " ").replace("\\\n", " ").lines() {
            let line = line.split('#').next().filter(|line| !line.starts_with('\t')).unwrap_or_default().trim();
            if let Some(included) = line.trim_start_matches(['-', 's']).strip_prefix("include ") {
                let name = paths::file_name(included.trim());
                let is_read = |path: &String| Runner::Make.owns(path) && paths::file_name(path) == name;
                is_whole &= name.contains("env") || listing.files.iter().any(is_read);
            } else if let Some((targets, rest)) = line.split_once(':')
                && !targets.contains('=')
                && !rest.trim_start_matches(':').starts_with('=')
            {
                // A target that a variable names is often spelled out after `.PHONY`.
                let listed = if targets.trim() == ".PHONY" { rest } else { targets };
                is_whole &= !(targets.trim() == ".PHONY" && rest.contains('$'));
                listed.split_whitespace().for_each(|target| self.add_target(target));
            }
        }
        is_whole.then_some(())
    }

    fn add_target(&mut self, target: &str) {
        match target.find(['%', '$']) {
            Some(at) if target[at..].starts_with('%') => {
                self.patterns.push((target[..at].to_owned(), target[at + 1..].to_owned()));
            }
            Some(0) => {}
            Some(at) => self.patterns.push((target[..at].to_owned(), String::new())),
            None => drop(self.names.insert(target.to_owned())),
        }
    }

    fn add_recipes(&mut self, text: &str) -> Option<()> {
        for line in text.lines().filter(|line| !line.starts_with(char::is_whitespace)) {
            let mut words = line.trim_start_matches('@').split([' ', '\t', ':']).filter(|word| !word.is_empty());
            let name = match words.next() {
                Some("alias" | "mod" | "mod?") => words.next(),
                first if line.contains(':') && !line.contains(":=") && !line.starts_with(['#', '[']) => first,
                _ => None,
            };
            self.names.extend(name.map(str::to_owned));
        }
        Some(())
    }

    fn add_mise_tables(&mut self, text: &str) -> Option<()> {
        let table: toml::Table = toml::from_str(text).ok()?;
        for (name, task) in table.get("tasks").and_then(toml::Value::as_table).into_iter().flatten() {
            let aliases = task
                .get("alias")
                .map_or(&[][..], |alias| alias.as_array().map_or(std::slice::from_ref(alias), Vec::as_slice));
            self.names.extend(aliases.iter().filter_map(toml::Value::as_str).chain([&**name]).map(str::to_owned));
        }
        table.get("task_config").is_none_or(|config| config.get("includes").is_none()).then_some(())
    }

    /// `mise-tasks/db/reset.sh` is the task `db:reset`.
    fn add_mise_script(&mut self, path: &str) {
        if let Some((_, script)) = MISE_TASK_FOLDERS.iter().find_map(|folder| path.split_once(folder)) {
            let stem = script.rsplit_once('.').map_or(script, |(stem, _)| stem);
            self.has_file = true;
            self.names.insert(stem.trim_end_matches("/_default").replace('/', ":"));
        }
    }
}

/// The words of the project's manifests, among which are the names of its dependencies.
pub(crate) fn manifest_words(listing: &ProjectListing) -> BTreeSet<String> {
    const MANIFESTS: [&str; 8] = [
        "package.json",
        "Cargo.toml",
        "pyproject.toml",
        "requirements.txt",
        "go.mod",
        "Gemfile",
        "composer.json",
        "pubspec.yaml",
    ];
    let mut words = BTreeSet::new();
    for path in listing.files.iter().filter(|path| MANIFESTS.contains(&paths::file_name(path))) {
        let text = files::read_text(&listing.root.join(path)).unwrap_or_default().to_lowercase();
        let is_break = |character: char| !character.is_alphanumeric() && !"@/._-".contains(character);
        words.extend(text.split(is_break).filter(|word| !word.is_empty()).map(str::to_owned));
    }
    words
}
