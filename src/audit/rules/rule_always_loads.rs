use super::Check;
use crate::audit::document::{Document, Kind};
use crate::audit::draft::{Draft, Place};
use crate::audit::subject::Subject;
use crate::model::Message;
use crate::model::message::{named, named_path};
use crate::read::workspace::Load;
use crate::read::workspace::patterns::PathPatterns;
use crate::report::audit::{Fix, Rule, Severity};

pub(super) const CHECK: Check = Check {
    rule: Rule::RuleAlwaysLoads,
    severity: Severity::Warning,
    summary: "A rule meant for some files that loads in every session",
    what: "A rule that tries to name its files and fails: `globs:` or another key in place of `paths:`, YAML that \
        cannot be read (such as an unquoted `- **/*.ts`), front matter that is not on the first line, or a `paths` \
        with no pattern. Also a path rule that CLAUDE.md imports, and a plain import of a path rule.",
    why: "Claude Code takes a rule without readable `paths` for a general one. It is paid for in every request, and \
        applied to files that it was not written for.",
    example: "---\npaths:\n  - **/*.ts\n---",
    instead: "---\npaths:\n  - \"**/*.ts\"\n---",
    find,
};

const OTHER_KEYS: [&str; 9] =
    ["globs", "glob", "path", "paths", "applyTo", "applies_to", "appliesTo", "files", "patterns"];

fn find(subject: &Subject) -> Vec<Draft> {
    let report = |document: &Document, (line, cause, help): (usize, Message, &'static str)| {
        let message = message!("this rule loads in every session: {}", cause);
        Place::line(document, line).report(message, Fix::Update, help).stake(subject.tokens(&document.sent))
    };
    let rules = subject.instructions().filter(|document| document.kind == Kind::Rule && document.load.is_startup());
    let mut drafts: Vec<Draft> = rules.filter_map(|rule| Some(report(rule, failed_scope(rule)?))).collect();
    for file in subject.workspace.instructions.iter().filter(|file| file.load.is_startup()) {
        let Some(importer) = &file.importer else { continue };
        let Some(parent) = subject.document(&importer.path) else { continue };
        let name = named_path(subject.short(&file.document.path));
        let (message, fix, help) = if parent.is_path_rule() {
            (
                message!("{} loads in every session, although this rule does not", name),
                Fix::Update,
                "give the imported file the same paths, or drop the @",
            )
        } else if PathPatterns::new(file.document.front_matter.strings("paths")).is_scoped() {
            (
                message!("this import makes the path rule {} load in every session", name),
                Fix::Update,
                "drop the @: a file in a rules folder needs no import",
            )
        } else {
            continue;
        };
        drafts.push(Place::line(parent, importer.line).report(message, fix, help).stake(subject.tokens(&file.sent)));
    }
    drafts
}

/// Whether this rule has a finding here that explains its front matter.
pub(super) fn explains(document: &Document) -> bool {
    document.kind == Kind::Rule && document.load == Load::Startup && failed_scope(document).is_some()
}

/// The line, the cause and the remedy.
fn failed_scope(rule: &Document) -> Option<(usize, Message, &'static str)> {
    let front_matter = &rule.front_matter;
    let has_key = |line: &str| {
        line.split_once(':')
            .is_some_and(|(key, _)| OTHER_KEYS.iter().any(|known| key.trim().eq_ignore_ascii_case(known)))
    };
    if let Some(error) = &front_matter.error {
        let help = "put each pattern, and each value with a special character, in double quotes";
        return rule
            .text(&front_matter.range)
            .lines()
            .any(has_key)
            .then(|| (error.line, "its front matter is not valid YAML".into(), help));
    }
    if let Some((line, yaml)) = super::bad_front_matter::unrecognised(rule) {
        let help = "make --- the very first line, and close the front matter with another";
        return yaml.lines().any(has_key).then(|| (line, "its front matter is not recognised".into(), help));
    }
    let key = front_matter.values.keys().find(|key| has_key(&format!("{key}:")))?;
    let line = front_matter.line_of(key, &rule.source).unwrap_or(1);
    let patterns = PathPatterns::new(front_matter.strings(key));
    let means_all = front_matter.is_true("alwaysApply")
        || front_matter.strings(key).any(|pattern| ["**", "**/*", "*"].contains(&pattern.trim()));
    match key.as_str() {
        _ if means_all => None,
        "paths" => Some((line, "its paths holds no pattern".into(), "list the patterns as quoted strings")),
        _ => patterns
            .is_scoped()
            .then(|| (line, message!("Claude Code ignores {}", named(format!("{key}:"))), "rename the key to paths")),
    }
}
