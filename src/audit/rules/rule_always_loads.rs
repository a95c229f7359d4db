use std::cell::LazyCell;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::imports::Imports;
use crate::audit::subject::AuditSubject;
use crate::audit::{scope, yaml};
use crate::model::Message;
use crate::model::message::{joined, named, named_path};
use crate::patch::{FileChange, FileEdit};
use crate::prose::document::ProseDocument;
use crate::read::workspace::Load;
use crate::read::workspace::front_matter::FrontMatter;
use crate::read::workspace::patterns::PathPatterns;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::RuleAlwaysLoads,
    severity: Severity::Warning,
    summary: "A rule meant for some files that loads in every session",
    what: "A rule that tries to name its files and fails: `globs:` or another key in place of `paths:`, YAML that \
        cannot be read (such as an unquoted `- **/*.ts`), front matter that is not on the first line, or a `paths` \
        with no pattern. Also a rule that names its files only in words, a path rule that CLAUDE.md imports, and a \
        plain import of a path rule.",
    why: "Claude Code takes a rule without readable `paths` for a general one. It is paid for in every request, and \
        applied to files that it was not written for.",
    example: "---\npaths:\n  - **/*.ts\n---",
    instead: "---\npaths:\n  - \"**/*.ts\"\n---",
    find,
};

const OTHER_KEYS: [&str; 9] =
    ["globs", "glob", "path", "paths", "applyTo", "applies_to", "appliesTo", "files", "patterns"];

/// Why a rule has no `paths` that the client can read.
struct Failure {
    line: usize,
    cause: Message,
    help: &'static str,
    repair: Vec<FileEdit>,
}

/// The patterns that front matter gives under `paths` or under a key that was meant as that.
pub(crate) fn meant_patterns(front_matter: &FrontMatter) -> PathPatterns {
    PathPatterns::new(OTHER_KEYS.iter().flat_map(|key| front_matter.strings(key)))
}

/// The patterns that the client reads in a rule once it has these edits.
pub(crate) fn patterns_after(rule: &ProseDocument, edits: &[FileEdit]) -> PathPatterns {
    let mut repaired = rule.source.clone();
    for edit in edits.iter().rev().filter(|edit| edit.path == rule.path) {
        if let FileChange::Replace(range, text) = &edit.action {
            repaired.replace_range(range.clone(), text);
        }
    }
    PathPatterns::new(FrontMatter::parse(&repaired).strings("paths"))
}

/// Whether the patterns would work as their author expects. A user's own rule is for any project.
fn would_work(subject: &AuditSubject, rule: &ProseDocument, patterns: &[String]) -> bool {
    let base = subject.prefix_of(&rule.base);
    patterns.iter().any(|pattern| !rule.is_project || subject.project.has_match(&base, pattern))
        && patterns.iter().all(|pattern| scope::with_literal_brackets(subject, rule, pattern).is_none())
}

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let imports = LazyCell::new(|| Imports::of(subject));
    let check = |rule: &ProseDocument| {
        let Failure { line, cause, help, mut repair } = failed_scope(rule).or_else(|| only_in_words(subject, rule))?;
        // A repair can also be the first of two, where the key is both wrong and unreadable.
        let meant = Some(patterns_after(rule, &repair)).filter(PathPatterns::is_scoped);
        if meant.is_some_and(|meant| !would_work(subject, rule, &meant.written)) {
            repair.clear();
        }
        if !repair.is_empty() {
            repair.extend(imports.dropped(subject, rule));
        }
        let message = message!("this rule loads in every session: {}", cause);
        Some(
            FindingPlace::line(rule, line)
                .report(message, RemedyKind::Update, help)
                .stake(subject.tokens(&rule.sent))
                .mend(repair),
        )
    };
    let rules = subject.instructions().filter(|document| document.is_in_rules() && document.load.is_startup());
    let mut drafts: Vec<DraftFinding> = rules.filter_map(check).collect();
    for file in subject.workspace.instructions.iter().filter(|file| file.load.is_startup()) {
        let Some(importer) = &file.importer else { continue };
        let Some(parent) = subject.document(&importer.path) else { continue };
        let name = named_path(subject.short(&file.document.path));
        let place = FindingPlace::line(parent, importer.line);
        let draft = if parent.is_path_rule() {
            let message = message!("{} loads in every session, although this rule does not", name);
            place.report(message, RemedyKind::Update, "give the imported file the same paths, or drop the @")
        } else if PathPatterns::new(file.document.front_matter.strings("paths")).is_scoped() {
            let message = message!("this import makes the path rule {} load in every session", name);
            let rule = subject.document(&file.document.path).filter(|rule| rule.is_in_rules());
            let edits = rule.map(|rule| imports.dropped(subject, rule)).unwrap_or_default();
            let help = "drop the @: a file in a rules folder needs no import";
            place.report(message, RemedyKind::Update, help).mend(edits).related(rule)
        } else {
            continue;
        };
        drafts.push(draft.stake(subject.tokens(&file.sent)));
    }
    drafts
}

fn only_in_words(subject: &AuditSubject, rule: &ProseDocument) -> Option<Failure> {
    let is_decided = rule.front_matter.is_true("alwaysApply") || rule.entry(&OTHER_KEYS).is_some();
    let stated = scope::stated(subject, rule).filter(|_| !is_decided)?;
    let cause = message!("only its text says that it is for {}", joined(stated.patterns.iter().map(named), ", "));
    let help = "give it these as paths, unless it is needed before such a file is opened";
    Some(Failure { line: rule.line_of(stated.range.start), cause, help, repair: Vec::new() })
}

/// Whether this rule has a finding here that explains its front matter.
pub(super) fn explains(document: &ProseDocument) -> bool {
    document.is_in_rules() && document.load == Load::Startup && failed_scope(document).is_some()
}

fn failed_scope(rule: &ProseDocument) -> Option<Failure> {
    let front_matter = &rule.front_matter;
    let has_key = |line: &str| {
        line.split_once(':')
            .is_some_and(|(key, _)| OTHER_KEYS.iter().any(|known| key.trim().eq_ignore_ascii_case(known)))
    };
    if let Some(error) = &front_matter.error {
        return rule.text(&front_matter.range).lines().any(has_key).then(|| Failure {
            line: error.line,
            cause: "its front matter is not valid YAML".into(),
            help: "put each pattern, and each value with a special character, in double quotes",
            repair: yaml::quoted_values(rule),
        });
    }
    if let Some((line, text)) = super::bad_front_matter::unrecognised(rule) {
        return text.lines().any(has_key).then(|| Failure {
            line,
            cause: "its front matter is not recognised".into(),
            help: "make --- the very first line, and close the front matter with another",
            repair: yaml::lifted(rule, line),
        });
    }
    let key = front_matter.values.keys().find(|key| has_key(&format!("{key}:")))?;
    let line = front_matter.line_of(key, &rule.source).unwrap_or(1);
    let means_all = front_matter.is_true("alwaysApply")
        || front_matter.strings(key).any(|pattern| ["**", "**/*", "*"].contains(&pattern.trim()));
    let is_scoped = PathPatterns::new(front_matter.strings(key)).is_scoped();
    let is_read = PathPatterns::new(front_matter.strings("paths")).is_scoped();
    let (cause, help, repair) = match key.as_str() {
        _ if means_all || is_read => return None,
        "paths" => ("its paths holds no pattern".into(), "list the patterns as quoted strings", Vec::new()),
        _ if is_scoped => {
            let start = rule.line_range(line).start;
            let renaming =
                rule.source[start..].starts_with(key).then(|| rule.replace(start..start + key.len(), "paths"));
            let cause = message!("Claude Code ignores {}", named(format!("{key}:")));
            (cause, "rename the key to paths", Vec::from_iter(renaming))
        }
        _ => return None,
    };
    Some(Failure { line, cause, help, repair })
}
