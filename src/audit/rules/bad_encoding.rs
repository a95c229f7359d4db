use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::prose::document::ProseDocument;
use crate::read::workspace::SkipCause;
use crate::read::workspace::document::Encoding;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::BadEncoding,
    severity: Severity::Error,
    summary: "A file that is not UTF-8",
    what: "A file saved as UTF-16, or in a legacy encoding such as Windows-1252 or GBK, and front \
        matter whose lines end in CR alone. A UTF-8 byte-order mark and \
        CRLF line ends are fine.",
    why: "Claude Code reads every file as UTF-8. UTF-16 arrives as noise that costs several times the tokens, and in \
        a legacy encoding every accented or Chinese character is lost.",
    example: "PS> \"Use pnpm.\" > CLAUDE.md    # Windows PowerShell writes UTF-16",
    instead: "PS> \"Use pnpm.\" | Set-Content -Encoding utf8 CLAUDE.md",
    find,
};

const HELP: &str = "save the file as UTF-8";

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let check = |document: &ProseDocument| {
        let draft = match document.encoding {
            Encoding::Utf8 if document.source.starts_with("---\r") && !document.source.contains('\n') => {
                let message = "the lines of this file end in CR alone, so its front matter is read as text";
                FindingPlace::file(&document.path).report(
                    message,
                    RemedyKind::Update,
                    "save the file with LF or CRLF line ends",
                )
            }
            Encoding::Utf8 => return None,
            Encoding::Utf16 => FindingPlace::file(&document.path).report(
                "this file is UTF-16, which the model gets as noise",
                RemedyKind::Update,
                HELP,
            ),
            Encoding::Invalid { line } => {
                let at = document.line_range(line).start;
                let first = at + document.source[at..].find(char::REPLACEMENT_CHARACTER)?;
                let count = document.source.matches(char::REPLACEMENT_CHARACTER).count();
                let message = message!("this file is not UTF-8, so the model cannot read {} of its characters", count);
                FindingPlace::at(document, first..first + char::REPLACEMENT_CHARACTER.len_utf8()).report(
                    message,
                    RemedyKind::Update,
                    HELP,
                )
            }
        };
        Some(draft.stake(subject.tokens(&document.source)))
    };
    subject
        .documents
        .iter()
        .filter(|document| matches!(document.load.cause(), None | Some(SkipCause::Lacks(_))))
        .filter_map(check)
        .collect()
}
