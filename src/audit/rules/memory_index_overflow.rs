use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::further_indexes;
use crate::audit::subject::AuditSubject;
use crate::model::figure::plural;
use crate::model::size::grouped;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::MemoryIndexOverflow,
    severity: Severity::Error,
    summary: "A memory index near or past its cap",
    what: "A MEMORY.md of more than 200 lines or 25,000 characters, with the first line that is lost. From nine tenths \
        of either cap it is a warning.",
    why: "Claude Code cuts the index at the cap. New entries go at the end, so the newest memories are the ones that \
        the model never sees.",
    example: "line 201   - [Deploy freeze](freeze.md): no releases in December",
    instead: "line 12    - [Releases](releases.md): freezes, checklist, who signs off",
    find,
};

const HELP: &str = "move entries to further indexes, as `ctxplan trim --only memory` can, or shorten and merge them";

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let Some((index, document)) = subject.workspace.memory.index.as_ref().zip(subject.index()) else {
        return Vec::new();
    };
    let facts = subject.facts.startup(None);
    let sizes = [
        (index.lines, facts.memory_index_max_lines, "lines"),
        (index.characters, facts.memory_index_max_characters, "characters"),
    ];
    let describe = |&(size, cap, unit): &(usize, usize, &'static str)| {
        (grouped(size as u64), message!("{} {}", grouped(cap as u64), unit))
    };
    let draft = match (index.first_lost_line, sizes.iter().find(|(size, cap, _)| size > cap)) {
        (Some(line), Some(over)) => {
            let ((size, cap), lost) = (describe(over), plural(index.lost.lines().count(), "line"));
            let message = message!(
                "the index is past its cap ({} of {}): this is the first of {} that the model never sees",
                size,
                cap,
                lost
            );
            Some(
                FindingPlace::line(document, line)
                    .report(message, RemedyKind::Move, HELP)
                    .stake(subject.tokens(&index.lost)),
            )
        }
        _ => sizes.iter().find(|(size, cap, _)| size * 10 >= cap * 9).map(describe).map(|(size, cap)| {
            let last = document.line_of(document.source.trim_end().len());
            let message = message!("the index is near its cap ({} of {}); entries beyond it will be lost", size, cap);
            FindingPlace::line(document, last)
                .report(message, RemedyKind::Merge, HELP)
                .severity(Severity::Warning)
                .stake(subject.tokens(&index.sent))
        }),
    };
    let mended = |draft: DraftFinding| draft.mend(further_indexes::edits(subject, document).unwrap_or_default());
    draft.map(mended).into_iter().collect()
}
