use std::ops::Range;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::{Message, Tokens};
use crate::prose::document::ProseDocument;
use crate::prose::likeness::{Fingerprint, SeenText};
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::FragileRule,
    severity: Severity::Note,
    summary: "A hard prohibition in a place that a compaction takes away",
    what: "\"Never\", \"must not\" and the like in a path rule or a nested CLAUDE.md, unless a file that always loads \
        says the same. Each file is reported once, at its first prohibition.",
    why: "Such a file comes back after a compaction only if it is among the five newest files of the session. \
        Otherwise it is gone until a matching file is opened again, and a shell command can break the rule meanwhile.",
    example: "---\npaths: [\"db/**\"]\n---\nNever run a migration against production.",
    instead: "# CLAUDE.md\nNever run a migration against production.",
    find,
};

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let mut lasting = SeenText::default();
    for document in subject.instructions().filter(|document| document.is_always_loaded()) {
        document.prohibitions().for_each(|range| lasting.add(Fingerprint::of(document.text(&range)), ()));
    }
    let check = |document: &ProseDocument| {
        let is_fragile = |range: &Range<usize>| lasting.like(&Fingerprint::of(document.text(range))).is_none();
        let fragile: Vec<Range<usize>> = document.prohibitions().filter(is_fragile).collect();
        let place = FindingPlace::at(document, fragile.first()?.clone());
        let home = if document.is_path_rule() { "a path rule" } else { "a file that loads on demand" };
        let others = if fragile.len() > 1 { message!(" and {} more", fragile.len() - 1) } else { Message::default() };
        let message = message!("a compaction can take away this prohibition{} in {}", others, home);
        let help = "if it must never be broken, put it in the root CLAUDE.md, or enforce it with a deny rule or a hook";
        Some(
            place
                .report(message, RemedyKind::Move, help)
                .stake(fragile.iter().map(|range| subject.tokens(document.text(range))).sum::<Tokens>()),
        )
    };
    subject
        .instructions()
        .filter(|document| !document.is_always_loaded() && document.is_markdown)
        .filter_map(check)
        .collect()
}
