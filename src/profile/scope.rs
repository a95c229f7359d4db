//! Which files each rule governs.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::Analysis;
use crate::model::figure::plural;
use crate::model::paths;
use crate::model::text::FilePath;
use crate::read::workspace::patterns::PathPatterns;
use crate::read::workspace::{Load, Trigger, Workspace};
use crate::report::profile::UnloadedRule;
use crate::survival::Rule;

/// Imports go no deeper than this, which also ends a loop in a damaged transcript.
const IMPORT_HOPS: usize = 5;

/// The scopes of the rules that a session loaded.
pub(crate) struct Scopes<'a> {
    project: &'a str,
    rules: HashMap<&'a str, (&'a Rule, OnceCell<PathPatterns>)>,
}

impl<'a> Scopes<'a> {
    pub(crate) fn of(analysis: &'a Analysis) -> Self {
        Self::new(&analysis.disk.recorded, analysis.rule_loads.iter().map(|rule| &**rule))
    }

    pub(crate) fn new(project: &'a str, rules: impl Iterator<Item = &'a Rule>) -> Self {
        Self { project, rules: rules.map(|rule| (rule.path.as_str(), (rule, OnceCell::new()))).collect() }
    }

    /// The paths of the rules that apply to `file`.
    pub(crate) fn covering(&self, file: &str) -> Vec<&'a str> {
        self.rules.keys().copied().filter(|rule| self.covers(rule, file)).collect()
    }

    /// Whether the rule at `rule_path` applies to `file`. An import applies wherever its importer does.
    pub(crate) fn covers(&self, rule_path: &str, file: &str) -> bool {
        let chain =
            std::iter::successors(self.rules.get(rule_path), |(rule, _)| self.rules.get(rule.importer.as_deref()?));
        let Some((rule, patterns)) = chain.take(IMPORT_HOPS).last() else { return false };
        let base = if rule.is_users { self.project } else { base_folder(&rule.path) };
        let matches = |relative: String| {
            rule.globs.is_empty() || patterns.get_or_init(|| PathPatterns::new(&rule.globs)).matches(&relative)
        };
        file != rule_path && paths::below(file, base).is_some_and(matches)
    }
}

/// The folder that holds a rule's `.claude`, or else the file itself.
pub(super) fn base_folder(rule: &str) -> &str {
    let marks =
        ["/.claude/rules/", r"\.claude\rules\", "/.claude/CLAUDE.md", r"\.claude\CLAUDE.md", "/.claude/AGENTS.md"];
    marks.iter().find_map(|mark| rule.rfind(mark)).map_or_else(|| paths::parent(rule), |end| &rule[..end])
}

/// The rules on disk that load on demand, and that the session never loaded.
pub(super) fn never_loaded(analysis: &Analysis, workspace: &Workspace) -> Vec<UnloadedRule> {
    let loaded: HashSet<&str> = analysis.rule_loads.iter().map(|rule| rule.path.as_str()).collect();
    let edited: HashSet<&str> = analysis.edits.iter().map(|(_, path)| path.as_str()).collect();
    let unloaded = workspace.instructions.iter().filter_map(|file| {
        let Load::OnDemand(trigger) = &file.load else { return None };
        let path = analysis.disk.as_recorded(&file.document.path);
        if loaded.contains(path.as_str()) {
            return None;
        }
        let (base, patterns) = match trigger {
            Trigger::Paths(globs) => (&file.base, Some(PathPatterns::new(globs))),
            Trigger::Folder(folder) => (folder, None),
            Trigger::Typed => return None,
        };
        let base = analysis.disk.as_recorded(base);
        let relative = edited.iter().filter_map(|file| paths::below(file, &base));
        let edited_files =
            relative.filter(|file| patterns.as_ref().is_none_or(|patterns| patterns.matches(file))).count();
        let reason = match edited_files {
            0 => "nothing called for it".into(),
            count if analysis.client().edits_load_rules && paths::file_name(&path) != "AGENTS.md" => message!(
                "{} under its paths changed without it; it may be newer than the session",
                plural(count, "file")
            ),
            count => message!(
                "{} under its paths changed without it, as this client loads it only on a read",
                plural(count, "file")
            ),
        };
        Some(UnloadedRule { path: FilePath::new(path), edited_files, reason })
    });
    let mut unloaded: Vec<UnloadedRule> = unloaded.collect();
    unloaded.sort_by_key(|rule| std::cmp::Reverse(rule.edited_files));
    unloaded
}
