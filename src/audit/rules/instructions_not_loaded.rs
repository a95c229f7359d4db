use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::read::workspace::SkipCause;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::InstructionsNotLoaded,
    severity: Severity::Warning,
    summary: "An instruction file that the agent passes over",
    what: "A CLAUDE.md or AGENTS.md whose name is in another case, a CLAUDE.local.md inside `.claude`, and an \
        instruction file or rule of more than 4 MiB. For Codex, an AGENTS.md beside an empty override, and the \
           files of a project that is marked as untrusted.",
    why: "The agent starts without the file and says nothing. A name in the wrong case may work on your disk and fail \
        on a colleague's or in CI.",
    example: "claude.md",
    instead: "CLAUDE.md",
    find,
};

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    // Beside real instructions, `agents.md` is a page about agents.
    let is_page =
        |document: &ProseDocument| document.path.ends_with("agents.md") && subject.instructions().next().is_some();
    let check = |document: &ProseDocument| {
        let (help, tokens) = match (document.kind, document.load.cause()?) {
            (DocumentKind::Instructions, SkipCause::Misplaced(_)) => {
                ("rename the file", Some(subject.tokens(&document.source)))
            }
            (DocumentKind::Instructions | DocumentKind::Rule, SkipCause::TooLarge(_)) => {
                ("keep the orders, and point to the rest", None)
            }
            (DocumentKind::Instructions, SkipCause::EmptyOverride(_)) => {
                ("delete the empty override", Some(subject.tokens(&document.source)))
            }
            (DocumentKind::Instructions, SkipCause::Untrusted) => {
                ("mark the project as trusted, if you trust it", Some(subject.tokens(&document.source)))
            }
            _ => return None,
        };
        let message = message!("this file is not loaded: {}", subject.workspace.reason(&document.load)?);
        Some(FindingPlace::line(document, 1).report(message, RemedyKind::Move, help).stake(tokens))
    };
    subject.documents.iter().filter(|document| !is_page(document)).filter_map(check).collect()
}
