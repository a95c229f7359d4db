use super::Check;
use crate::audit::document::{Document, Kind};
use crate::audit::draft::{Draft, Place};
use crate::audit::subject::Subject;
use crate::model::paths;
use crate::model::text::named;
use crate::read::workspace::Cause;
use crate::report::audit::{Fix, Rule, Severity};

pub(super) const CHECK: Check = Check {
    rule: Rule::SkillNotDiscovered,
    severity: Severity::Error,
    summary: "A skill in a layout that Claude Code does not read",
    what: "A flat file in `.claude/skills`, a `SKILL.md` one folder too deep, or a `skill.md` in lower case. A file \
        without front matter that another file points to is taken for a plain document. A skill or command that \
        loses its name to another is a note.",
    why: "Claude Code lists exactly `skills/NAME/SKILL.md`. Anything else is passed over without a word.",
    example: ".claude/skills/release.md",
    instead: ".claude/skills/release/SKILL.md",
    find,
};

fn find(subject: &Subject) -> Vec<Draft> {
    let check = |document: &Document| {
        let reason = subject.workspace.reason(&document.load)?;
        let report = |help: String| {
            let message = format!("{} is not listed: {reason}", named(&document.name));
            Place::line(document, 1).report(message, Fix::Move, help).stake(subject.tokens(document.body()))
        };
        match document.load.cause()? {
            Cause::Misplaced(_) if !is_plain_document(subject, document) => {
                let skills = document.path.ancestors().find(|folder| folder.ends_with("skills"))?;
                Some(report(format!(
                    "move it to {}",
                    named(&subject.short(&skills.join(&document.name).join("SKILL.md")))
                )))
            }
            Cause::Shadowed(_) => {
                Some(report("rename one of the two, or delete this one".to_owned()).severity(Severity::Note))
            }
            _ => None,
        }
    };
    subject
        .documents
        .iter()
        .filter(|document| matches!(document.kind, Kind::Skill | Kind::Command))
        .filter_map(check)
        .collect()
}

fn is_plain_document(subject: &Subject, document: &Document) -> bool {
    let path = paths::text(&document.path);
    let name = paths::file_name(&path);
    let is_set_aside = document.path.iter().rev().take_while(|part| *part != "skills").any(|part| {
        let part = part.to_string_lossy().to_lowercase();
        part.starts_with('_')
            || ["archive", "disabled", "deprecated", "template"]
                .iter()
                .any(|word| part.trim_end_matches(['s', 'd']) == word.trim_end_matches('d'))
    });
    let is_pointed_to =
        || subject.documents.iter().any(|other| other.path != document.path && other.source.contains(name));
    let is_flat = !name.eq_ignore_ascii_case("SKILL.md");
    is_set_aside
        || (is_flat
            && !document.front_matter.is_present()
            && (!document.name.contains(char::is_lowercase) || is_pointed_to()))
}
