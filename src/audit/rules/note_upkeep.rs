use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::memory;
use crate::audit::subject::AuditSubject;
use crate::model::size::grouped;
use crate::model::text::utf16_len;
use crate::prose::document::ProseDocument;
use crate::read::project_facts;
use crate::report::audit::{AuditRule, Finding, RemedyKind, Severity};

pub(super) const OVERSIZE: Check = Check {
    rule: AuditRule::OversizeNote,
    severity: Severity::Note,
    summary: "A memory note that is too large",
    what: "A note of more than 10,000 characters or 200 lines (`max_note_characters` and `max_lines` in the \
        configuration).",
    why: "The model reads a note whole to get one fact from it, and one line of the index cannot say all that is in it.",
    example: "project_history.md    14 topics, 31,000 characters",
    instead: "billing_rounding.md, deploy_freeze.md, ...    one topic each",
    find: oversize,
};

pub(super) const DUE_FOR_REVIEW: Check = Check {
    rule: AuditRule::NoteDueForReview,
    severity: Severity::Note,
    summary: "A memory note that nobody has looked at for long",
    what: "A note last dated more than 90 days ago (`review_after_days` in the configuration). The date is the latest \
        of `reviewed`, `updated`, `modified`, `date` and the like in its front matter, or else the file's own. \
        All such notes are one finding.",
    why: "The model takes an old note for the present truth. Age asks for a review and never for deletion: the oldest \
        notes are often the ones that matter most.",
    example: "---\nupdated: 2024-03-02\n---",
    instead: "---\nupdated: 2024-03-02\nreviewed: 2026-12-01\n---",
    find: due_for_review,
};

const DATES: &str = "reviewed last_reviewed last-reviewed verified last_verified updated last_updated last-updated updated_at \
    modified date created revu maj mis_a_jour mise_a_jour cree 更新 日期";

fn oversize(subject: &AuditSubject) -> Vec<DraftFinding> {
    let check = |note: &ProseDocument| {
        let sizes = [
            (utf16_len(note.body()), subject.config.max_note_characters, "characters"),
            (note.body().lines().count(), subject.config.max_lines, "lines"),
        ];
        let (size, limit, unit) = sizes.into_iter().find(|(size, limit, _)| size > limit)?;
        let message =
            message!("this note has {} {}; the limit is {}", grouped(size as u64), unit, grouped(limit as u64));
        let place = FindingPlace::line(note, note.line_of(note.front_matter.body_start));
        Some(
            place
                .report(message, RemedyKind::Move, "split it by topic, or move the detail into the project's documents")
                .stake(subject.tokens(&note.source)),
        )
    };
    let is_index = |note: &ProseDocument| memory::type_of(note).as_deref() == Some(memory::INDEX_TYPE);
    subject.notes().filter(|note| !memory::is_retired(subject, note) && !is_index(note)).filter_map(check).collect()
}

fn due_for_review(subject: &AuditSubject) -> Vec<DraftFinding> {
    let today = subject.env.now.to_zoned_datetime(TimeZone::UTC).date();
    let check = |note: &ProseDocument| {
        let dated = |key| Some((note.field(&[key])?.get(..10)?.parse::<Date>().ok()?, note.line_of_field(&[key])));
        let by_file = || {
            Some((
                project_facts::modified(&note.path)?.to_zoned_datetime(TimeZone::UTC).date(),
                note.line_of(note.front_matter.body_start),
            ))
        };
        let (date, line) = DATES.split(' ').filter_map(dated).max().or_else(by_file)?;
        let days = today.duration_since(date).as_hours() / 24;
        (days > i64::from(subject.config.review_after_days)).then(|| {
            let message = message!("this note was last touched {} days ago, on {}", grouped(days.unsigned_abs()), date);
            let help = message!("check that it still holds, then add reviewed: {} to its front matter", today);
            FindingPlace::line(note, line).report(message, RemedyKind::Keep, help).stake(subject.tokens(&note.source))
        })
    };
    subject.notes().filter(|note| !memory::is_retired(subject, note)).filter_map(check).collect()
}

/// Old notes are many and none is at fault, so the first stands for all. It comes after findings are turned off.
pub(crate) fn fold_ages(findings: &mut Vec<Finding>) {
    let Some(first) = findings.iter().position(|finding| finding.rule == AuditRule::NoteDueForReview) else { return };
    let others: Vec<Finding> =
        findings.extract_if(first + 1.., |other| other.rule == AuditRule::NoteDueForReview).collect();
    let finding = &mut findings[first];
    if !others.is_empty() {
        finding.message = message!("{} notes are due for review; {}", others.len() + 1, finding.message);
        finding.tokens = others.iter().map(|other| other.tokens).chain([finding.tokens]).sum();
        finding.related = others.into_iter().map(|other| other.path).collect();
    }
}
