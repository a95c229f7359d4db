use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::figure::plural;
use crate::model::message::quoted;
use crate::model::size::grouped;
use crate::model::text::{utf16_len, utf16_prefix};
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::prose::orders;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::SkillTruncated,
    severity: Severity::Warning,
    summary: "A skill that a compaction cuts short",
    what: "A skill or command of more than about 20,000 characters. The finding gives the line where the cut falls \
        and the orders below it. A skill that runs in a fork is never sent again, so it is left alone.",
    why: "After a compaction Claude Code sends an invoked skill again, but only its first 5,000 tokens by its own \
        estimate. The model carries on with the start of the procedure and without its end.",
    example: "line 212   <- the cut\nline 260   Never tag from a dirty tree.",
    instead: "line 8     Never tag from a dirty tree.\nline 40    For the changelog's format, read changelog.md.",
    find,
};

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let is_resent = |document: &&ProseDocument| {
        matches!(document.kind, DocumentKind::Skill | DocumentKind::Command)
            && document.load.cause().is_none()
            && document.is_markdown
            && document.front_matter.text("context").is_none_or(|context| context != "fork")
    };
    subject.documents.iter().filter(is_resent).filter_map(|skill| check(subject, skill)).collect()
}

fn check(subject: &AuditSubject, skill: &ProseDocument) -> Option<DraftFinding> {
    // A skill is sent after a line that names its folder.
    let opening = match skill.path.parent().filter(|_| skill.kind == DocumentKind::Skill) {
        Some(folder) => utf16_len(&format!("Base directory for this skill: {}\n\n", folder.display())),
        None => 0,
    };
    let length = utf16_len(skill.body());
    let kept = subject.facts.compaction(None).skill_cut(opening + length)?;
    let cut = skill.front_matter.body_start + utf16_prefix(skill.body(), kept.saturating_sub(opening)).len();
    let lost: Vec<_> =
        skill.sentences().filter(|range| range.end > cut && orders::is_order(&skill.prose(range))).collect();
    let prohibition = lost.iter().find(|range| orders::forbids(&skill.prose(range)));
    let below = prohibition.or(lost.first()).map(|first| {
        let count = plural(lost.len(), "order");
        message!(
            "; that loses {}, such as {} on line {}",
            count,
            quoted(skill.text(first), 70),
            skill.line_of(first.start)
        )
    });
    let message = message!("a compaction cuts this text of {} characters here{}", grouped(length as u64), below);
    let help = "put the decisive lines above the cut, and reference material in files beside the skill";
    Some(
        FindingPlace::line(skill, skill.line_of(cut))
            .report(message, RemedyKind::Move, help)
            .stake(subject.tokens(&skill.source[cut..])),
    )
}
