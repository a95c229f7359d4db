//! The audit's findings.

use askama::Template;
use askama::filters::HtmlSafe;

use super::{PathContext, counted};
use crate::model::figure::plural;
use crate::render::table::{Cell, Column, Table, Tone};
use crate::report::audit::{Audit, Finding, Severity};

#[derive(Template)]
#[template(ext = "html", source = r#"<h2>{{ finding }}</h2><p class="lead">{{ basis }}</p>{{ table }}"#)]
pub(super) struct Findings {
    finding: String,
    basis: String,
    table: Table,
}

impl HtmlSafe for Findings {}

impl Findings {
    pub(super) fn new(audit: &Audit, home: &str) -> Self {
        let (summary, place) = (&audit.summary, PathContext { project: &audit.project, home });
        let found = counted(&[(summary.errors, "error"), (summary.warnings, "warning"), (summary.notes, "note")]);
        let finding = match (found, &summary.incomplete) {
            (Some(found), None) => format!("The audit found {found}"),
            (None, None) => "The audit found nothing broken, stale or wasted".to_owned(),
            (Some(found), Some(_)) => format!("The audit is incomplete, and found {found}"),
            (None, Some(_)) => "The audit is incomplete".to_owned(),
        };
        let gap = summary.incomplete.as_ref().map(|gap| format!(" But {gap}.")).unwrap_or_default();
        let columns = [
            Column::text("Level"),
            Column::text("Finding"),
            Column::text("Rule").minor(),
            Column::number("Tokens").minor(),
        ];
        Self {
            finding,
            basis: format!(
                "Checked {} of instructions, skills and memory, as they are now.{gap}",
                plural(summary.files, "file")
            ),
            table: Table::new("Findings", columns).rows(&audit.findings, |finding| row(finding, place)),
        }
    }
}

fn row(finding: &Finding, place: PathContext) -> [Cell; 4] {
    let tone = match finding.severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warning,
        Severity::Note => Tone::Neutral,
    };
    let origin = format!("{}, line {}", place.path(&finding.path), finding.line);
    [
        Cell::tag(finding.severity.label(), tone),
        Cell::sentence(&finding.message).plain_note(&origin).note(&finding.help),
        Cell::text(&finding.rule.to_string()),
        finding.tokens.map(Cell::number).unwrap_or_default(),
    ]
}
