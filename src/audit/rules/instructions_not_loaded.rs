use super::Check;
use crate::audit::draft::{Draft, Place};
use crate::audit::subject::Subject;
use crate::prose::document::{Document, Kind};
use crate::read::workspace::Cause;
use crate::report::audit::{Remedy, Rule, Severity};

pub(super) const CHECK: Check = Check {
    rule: Rule::InstructionsNotLoaded,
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

fn find(subject: &Subject) -> Vec<Draft> {
    // Beside real instructions, `agents.md` is a page about agents.
    let is_page = |document: &Document| document.path.ends_with("agents.md") && subject.instructions().next().is_some();
    let check = |document: &Document| {
        let (help, tokens) = match (document.kind, document.load.cause()?) {
            (Kind::Instructions, Cause::Misplaced(_)) => ("rename the file", Some(subject.tokens(&document.source))),
            (Kind::Instructions | Kind::Rule, Cause::TooLarge(_)) => ("keep the orders, and point to the rest", None),
            (Kind::Instructions, Cause::EmptyOverride(_)) => {
                ("delete the empty override", Some(subject.tokens(&document.source)))
            }
            (Kind::Instructions, Cause::Untrusted) => {
                ("mark the project as trusted, if you trust it", Some(subject.tokens(&document.source)))
            }
            _ => return None,
        };
        let message = message!("this file is not loaded: {}", subject.workspace.reason(&document.load)?);
        Some(Place::line(document, 1).report(message, Remedy::Move, help).stake(tokens))
    };
    subject.documents.iter().filter(|document| !is_page(document)).filter_map(check).collect()
}
