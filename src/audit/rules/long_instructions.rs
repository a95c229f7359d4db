use std::collections::BTreeMap;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::figure::plural;
use crate::model::message::quoted;
use crate::prose::document::ProseDocument;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::LongInstructions,
    severity: Severity::Warning,
    summary: "An instruction file over 200 lines",
    what: "A CLAUDE.md, AGENTS.md, import or rule without `paths` that sends more than 200 lines (`max_lines` in the \
        configuration). Front matter and the comments that Claude Code strips do not count.",
    why: "Every line is paid for in every request, and the longer the file, the less weight each order has. An import \
        does not make it cheaper, since imports load at startup too. A path rule loads only with the files that it \
        governs, and a skill only when it is used.",
    example: "# CLAUDE.md, 340 lines\n## Releasing\n1. Bump the version in ...",
    instead: "# CLAUDE.md, 90 lines\nTo release, use the `release` skill.",
    find,
};

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let limit = subject.config.max_lines;
    let (places, warning) = match subject.facts.startup(None).import_depth {
        0 => ("a skill", ""),
        _ => ("a path rule or a skill", "; an import would not make it cheaper"),
    };
    let check = |document: &ProseDocument| {
        let lines = document.sent.lines().count();
        let excess = document.sent.split_inclusive('\n').skip(limit).collect::<String>();
        (lines > limit).then(|| {
            let message = message!("this file sends {}; the limit is {}", plural(lines, "line"), limit);
            let start = longest_section(document)
                .map(|(heading, lines)| message!(", starting with {} ({} lines)", quoted(heading, 40), lines));
            let help = message!("put what only some work needs into {}{}{}", places, start, warning);
            FindingPlace::line(
                document,
                document.line_of_sent(limit + 1 + excess.lines().take_while(|line| line.trim().is_empty()).count()),
            )
            .report(message, RemedyKind::Move, help)
            .stake(subject.tokens(&excess))
        })
    };
    subject.instructions().filter(|document| !document.is_path_rule()).filter_map(check).collect()
}

fn longest_section(document: &ProseDocument) -> Option<(&str, usize)> {
    let mut ends = BTreeMap::new();
    for passage in document.outline.passages.iter().filter(|passage| !passage.heading.is_empty()) {
        ends.insert((passage.heading.start, passage.heading.end), passage.range.end);
    }
    let section = |(&(start, end), &last): (&(usize, usize), &usize)| {
        (&document.source[start..end], document.line_of(last) + 1 - document.line_of(start))
    };
    ends.iter().map(section).max_by_key(|(_, lines)| *lines).filter(|_| ends.len() > 1)
}
