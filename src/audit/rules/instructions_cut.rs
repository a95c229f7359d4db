use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::figure::plural;
use crate::model::size::grouped;
use crate::read::workspace::instructions::Instruction;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::InstructionsCut,
    severity: Severity::Error,
    summary: "Instructions past Codex's cap of 32 KiB",
    what: "An AGENTS.md that is cut short or left out, because the project's files from its root down to the working \
           folder come to more than `project_doc_max_bytes`.",
    why: "The cap is spent from the root down, so the most specific file goes first, and the model never sees its end.",
    example: "AGENTS.md       30 KiB\napi/AGENTS.md    6 KiB",
    instead: "AGENTS.md       20 KiB\napi/AGENTS.md    6 KiB",
    find,
};

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let check = |file: &Instruction| {
        let (overflow, document) = (file.overflow.as_ref()?, subject.document(&file.document.path)?);
        let (lines, cap) = (plural(overflow.lost.lines().count(), "line"), grouped(overflow.cap as u64));
        let message = message!(
            "the model never sees {} from here on: the project's files may have {} bytes together",
            lines,
            cap
        );
        let help = message!("shorten this file or those above it, or raise {}", overflow.setting);
        Some(
            FindingPlace::line(document, overflow.first_line)
                .report(message, RemedyKind::Move, help)
                .stake(subject.tokens(&overflow.lost)),
        )
    };
    subject.workspace.instructions.iter().filter_map(check).collect()
}
