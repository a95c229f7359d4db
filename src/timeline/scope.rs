//! Which files each rule governs.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::Tracked;
use crate::model::paths;
use crate::read::event::Rule;
use crate::read::workspace::patterns::PathPatterns;

/// Imports go no deeper than this, which also ends a loop in a damaged transcript.
const IMPORT_HOPS: usize = 5;

/// The files below a folder that match some patterns, or all of them without any.
pub(crate) struct RuleScope {
    pub(crate) base: String,
    pub(crate) patterns: PathPatterns,
}

impl RuleScope {
    pub(crate) fn covers(&self, file: &str) -> bool {
        let matches = |relative: String| !self.patterns.is_scoped() || self.patterns.matches(&relative);
        paths::below(file, &self.base).is_some_and(matches)
    }
}

/// The scopes of the rules that a session loaded.
pub(crate) struct Scopes<'a> {
    project: &'a str,
    rules: HashMap<&'a str, (&'a Rule, OnceCell<RuleScope>)>,
}

impl<'a> Scopes<'a> {
    pub(crate) fn of(timeline: &'a Tracked) -> Self {
        let rules = timeline.rule_loads().map(|rule| (rule.path.as_str(), (rule, OnceCell::new())));
        Self { project: &timeline.project, rules: rules.collect() }
    }

    /// The paths of the rules that apply to `file`.
    pub(crate) fn covering(&self, file: &str) -> Vec<&'a str> {
        self.rules.keys().copied().filter(|rule| self.covers(rule, file)).collect()
    }

    /// Whether the rule at `rule_path` applies to `file`.
    pub(crate) fn covers(&self, rule_path: &str, file: &str) -> bool {
        file != rule_path && self.scope(rule_path).is_some_and(|scope| scope.covers(file))
    }

    /// An import applies wherever its importer does, unless it has patterns of its own.
    pub(crate) fn scope(&self, rule_path: &str) -> Option<&RuleScope> {
        let (rule, scope) = self.rules.get(rule_path)?;
        Some(scope.get_or_init(|| {
            let importer = |rule: &&Rule| Some(self.rules.get(rule.importer.as_deref()?)?.0);
            let chain: Vec<&Rule> = std::iter::successors(Some(*rule), importer).take(IMPORT_HOPS).collect();
            let root = chain.last().unwrap_or(rule);
            let scoped = chain.iter().find(|rule| !rule.globs.is_empty()).unwrap_or(root);
            let base = if root.is_users { self.project } else { base_folder(&root.path) };
            RuleScope { base: base.to_owned(), patterns: PathPatterns::new(&scoped.globs) }
        }))
    }
}

/// The folder that holds a rule's `.claude`, or else the file itself.
pub(crate) fn base_folder(rule: &str) -> &str {
    let marks =
        ["/.claude/rules/", r"\.claude\rules\", "/.claude/CLAUDE.md", r"\.claude\CLAUDE.md", "/.claude/AGENTS.md"];
    marks.iter().find_map(|mark| rule.rfind(mark)).map_or_else(|| paths::parent(rule), |end| &rule[..end])
}
