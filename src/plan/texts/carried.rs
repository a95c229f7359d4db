//! What the hooks carry across a compaction, from one pass over a transcript that counts no tokens.

use std::path::Path;
use std::sync::Arc;

use super::{Losses, LostRule};
use crate::extract::{Extractor, Knowledge};
use crate::facts::Facts;
use crate::model::{Fate, Version, paths};
use crate::read::project::{FileState, ProjectFiles};
use crate::read::transcript::{Body, Observer, Record};
use crate::read::workspace::document::Document;
use crate::read::workspace::patterns::PathPatterns;
use crate::survival::{Event, Events, Ledger, Moment, Restored, Rule};

/// This many of the latest changed files are "being changed", even across a compaction.
const LATEST_CHANGES: usize = 20;
const MOST_RULES: usize = 200;
const IMPORT_DEPTH: usize = 5;

pub(crate) struct Carried<'a> {
    pub(crate) extractor: Extractor,
    pub(crate) version: Option<Version>,
    facts: &'a Facts,
    claude_dir: &'a Path,
    disk: ProjectFiles,
    events: Events,
    ledger: Ledger,
    /// Every rule that ever loaded. One that the hook put back is in no ledger, and would be lost the next time.
    rules: Vec<Arc<Rule>>,
}

impl Observer for Carried<'_> {
    fn observe(&mut self, record: &Record) {
        self.extractor.observe(record);
        self.version = record.version.or(self.version);
        if self.disk.recorded.is_empty() && !record.cwd.is_empty() {
            self.disk = ProjectFiles::new(&record.cwd, None, self.claude_dir);
        }
        let facts = self.facts.compaction(self.version);
        if matches!(record.body, Body::Boundary(_)) {
            let forecast = self.ledger.forecast(Moment { facts, disk: &self.disk, horizon: record.time });
            self.ledger.compact(&forecast);
        }
        for event in self.events.of(record) {
            if let Event::Rule(rule) | Event::Restored(Restored::Rule(rule)) = &event {
                self.rules.retain(|known| known.path != rule.path);
                self.rules.insert(0, Arc::clone(rule));
                self.rules.truncate(MOST_RULES);
            }
            self.ledger.apply(&event, facts);
        }
    }
}

impl<'a> Carried<'a> {
    pub(crate) fn new(facts: &'a Facts, claude_dir: &'a Path) -> Self {
        Self {
            extractor: Extractor::default(),
            version: None,
            facts,
            claude_dir,
            disk: ProjectFiles::default(),
            events: Events::default(),
            ledger: Ledger::default(),
            rules: Vec::new(),
        }
    }

    /// What a compaction now would take. A rule that may or may not come back counts as lost.
    pub(crate) fn losses(&self, knowledge: &Knowledge) -> Losses {
        let forecast = self.ledger.forecast(Moment {
            facts: self.facts.compaction(self.version),
            disk: &self.disk,
            horizon: None,
        });
        let returns = |rule: &Rule| {
            forecast.rules.iter().any(|own| own.rule.path == rule.path && own.fate != Fate::Lost && !own.is_uncertain)
        };
        let is_deleted = |rule: &Rule| matches!(self.disk.state(&rule.path), FileState::Deleted);
        let latest =
            knowledge.changed_files.iter().enumerate().filter(|(age, file)| file.is_recent || *age < LATEST_CHANGES);
        let changed: Vec<&str> = latest.map(|(_, file)| file.path.as_str()).collect();
        let lost = self.rules.iter().filter(|rule| !returns(rule) && !is_deleted(rule)).map(|rule| LostRule {
            path: rule.path.clone(),
            text: self.text_now(rule),
            governs_changes: self.governs(rule, &changed),
        });
        let cut = forecast.skills.iter().filter(|skill| skill.fate != Fate::Kept);
        Losses { rules: lost.collect(), skills: cut.map(|skill| skill.name.clone()).collect() }
    }

    /// The rule may have been edited since it loaded.
    fn text_now(&self, rule: &Rule) -> String {
        let on_disk =
            self.disk.text(&rule.path).map(|text| Document::new(Default::default(), text.as_bytes()).stripped());
        on_disk.unwrap_or_else(|| rule.text.clone())
    }

    fn governs(&self, rule: &Rule, files: &[&str]) -> bool {
        let importer = |rule: &&Rule| {
            let path = rule.importer.as_ref().filter(|_| rule.globs.is_empty())?;
            self.rules.iter().find(|other| other.path == *path).map(Arc::as_ref)
        };
        let rule = std::iter::successors(Some(rule), importer).take(IMPORT_DEPTH + 1).last().unwrap_or(rule);
        let in_rules_folder =
            ["/.claude/rules/", r"\.claude\rules\"].iter().find_map(|folder| rule.path.rsplit_once(folder));
        let folder = paths::parent(&rule.path);
        let base = match in_rules_folder {
            _ if rule.is_users => &self.disk.recorded,
            Some((base, _)) => base,
            None if !rule.globs.is_empty() => &self.disk.recorded,
            None if paths::file_name(folder) == ".claude" => paths::parent(folder),
            None => folder,
        };
        let patterns = PathPatterns::new(&rule.globs);
        files
            .iter()
            .filter_map(|file| paths::below(file, base))
            .any(|file| !patterns.is_scoped() || patterns.matches(&file))
    }
}
