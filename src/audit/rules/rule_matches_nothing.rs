use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::message::named;
use crate::model::{Message, paths};
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::read::workspace::patterns::PathPatterns;
use crate::read::workspace::{Load, LoadTrigger, SkipCause};
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::RuleMatchesNothing,
    severity: Severity::Warning,
    summary: "A rule whose patterns match no file",
    what: "A project's rule or skill whose `paths` match no file, a pattern that never can (`./src/**`, or an \
        absolute path), and a rule file that is not named `.md`. One dead pattern among live ones is a note, and only \
        when its folder is missing.",
    why: "The rule never loads, and nothing says so. The model breaks it without ever having seen it.",
    example: "---\npaths: [\"./src/api/**\"]\n---",
    instead: "---\npaths: [\"src/api/**\"]\n---",
    find,
};

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let mut drafts = Vec::new();
    for document in &subject.documents {
        match &document.load {
            Load::OnDemand(LoadTrigger::Paths(patterns)) => drafts.extend(dead_patterns(subject, document, patterns)),
            Load::Never(SkipCause::Misplaced(_))
                if document.kind == DocumentKind::Rule && document.front_matter.is_present() =>
            {
                let draft = FindingPlace::line(document, 1).report(
                    "this rule never loads: its name does not end in .md",
                    RemedyKind::Move,
                    "rename the file",
                );
                drafts.push(draft.stake(subject.tokens(&document.sent)));
            }
            _ => {}
        }
    }
    drafts
}

fn dead_patterns(subject: &AuditSubject, document: &ProseDocument, written: &[String]) -> Vec<DraftFinding> {
    let wanted: Vec<&String> = written.iter().filter(|pattern| !pattern.starts_with('!')).collect();
    let is_impossible = |pattern: &str| pattern.starts_with("./") || pattern.starts_with(&paths::text(&subject.root));
    let is_dead =
        |pattern: &str| is_impossible(pattern) || (document.is_project && !could_match(subject, document, pattern));
    let dead: Vec<&String> = wanted.iter().copied().filter(|pattern| is_dead(pattern)).collect();
    let report = |pattern: &str, message: Message| {
        let front_matter = document.front_matter.range.clone();
        let at = document.text(&front_matter).find(pattern).map(|at| front_matter.start + at);
        let place = at.map_or_else(
            || FindingPlace::line(document, document.line_of_field(&["paths"])),
            |at| FindingPlace::at(document, at..at + pattern.len()),
        );
        let help = if is_impossible(pattern) {
            "write the pattern from the project's folder, without ./ before it"
        } else {
            "point it at the files' present place, or delete it if they are gone"
        };
        place.report(message, RemedyKind::Update, help).stake(subject.tokens(document.body()))
    };
    if dead.len() == wanted.len() {
        let first = dead.first().copied().unwrap_or(&written[0]);
        let others = if dead.len() > 1 { " or its other patterns" } else { "" };
        return vec![report(first, message!("this file never loads: nothing matches {}{}", named(first), others))];
    }
    let report_one = |pattern: &&String| {
        let draft = report(pattern, message!("no file matches {}", named(pattern)));
        if is_impossible(pattern) {
            Some(draft)
        } else {
            (!subject.exists(&document.base.join(fixed_start(pattern)))).then(|| draft.severity(Severity::Note))
        }
    };
    dead.iter().filter_map(report_one).collect()
}

/// The folders before the first wildcard.
fn fixed_start(pattern: &str) -> &str {
    let end = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
    paths::parent(&pattern[..end]).trim_start_matches('/')
}

fn could_match(subject: &AuditSubject, document: &ProseDocument, pattern: &str) -> bool {
    let listing = subject.project.listing();
    let base = subject.prefix_of(&document.base);
    // The listing leaves out what git ignores and does not follow links.
    let sample = format!("{base}{}", pattern.trim_start_matches('/').replace("**/", "").replace('*', "x"));
    let start = document.base.join(fixed_start(pattern));
    !PathPatterns::new([pattern]).is_scoped()
        || !listing.is_complete
        || subject.project.has_match(&base, pattern)
        || subject
            .within_project(&subject.root, &sample)
            .is_none_or(|sample| listing.ignores(&sample) || listing.is_in_empty_folder(&sample))
        || listing
            .relative(&start)
            .is_some_and(|folder| subject.exists(&start) && listing.folders.binary_search(&folder).is_err())
}
