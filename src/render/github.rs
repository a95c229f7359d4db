//! The audit on GitHub: findings as annotations, and the rules' pages as Markdown.

use crate::model::paths;
use crate::report::audit::{Audit, Explanation, Finding, Severity};

/// One workflow command a line. GitHub places a file by its path from `checkout`.
pub(crate) fn annotations(audit: &Audit, checkout: &str) -> String {
    let gaps =
        audit.summary.incomplete.iter().map(|gap| format!("::error title=The audit is incomplete::{}\n", data(gap)));
    gaps.chain(audit.findings.iter().map(|finding| annotation(finding, checkout))).collect()
}

fn annotation(finding: &Finding, checkout: &str) -> String {
    let level = match finding.severity {
        Severity::Note => "notice",
        other => other.label(),
    };
    let file = paths::below(&finding.path, checkout).unwrap_or_else(|| finding.path.to_string());
    let stake = finding.tokens.map(|tokens| format!(" ({tokens} tokens at stake)")).unwrap_or_default();
    let text = format!("{}{stake}\n{}: {}", finding.message, finding.remedy.label(), finding.help);
    format!("::{level} file={},line={},title={}::{}\n", property(&file), finding.line, finding.rule, data(&text))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// One rule's page, or a table of the rules and then their pages.
pub(crate) fn rule_pages(rules: &[Explanation]) -> String {
    let page = |Explanation { rule, severity, summary, what, why, example, instead }: &Explanation| {
        let level = severity.label();
        format!(
            "## {rule}\n\n{summary} ({level}).\n\n**What it finds.** {what}\n\n**Why it matters.** {why}\n\n\
            ```text\n{example}\n```\n\nInstead:\n\n```text\n{instead}\n```\n"
        )
    };
    let pages = rules.iter().map(page).collect::<Vec<_>>().join("\n");
    if rules.len() == 1 {
        return pages;
    }
    let row =
        |page: &Explanation| format!("| [`{0}`](#{0}) | {1} | {2} |\n", page.rule, page.severity.label(), page.summary);
    let rows: String = rules.iter().map(row).collect();
    format!(
        "# Audit rules\n\nThis page is the output of `ctxplan explain --format markdown`. A rule's level is the highest that it reports.\n\n\
        | Rule | Level | Finds |\n|---|---|---|\n{rows}\n{pages}"
    )
}
