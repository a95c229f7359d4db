use std::collections::HashSet;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::mentions::is_said_absent;
use crate::audit::subject::AuditSubject;
use crate::model::message::named;
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::prose::outline::range_of;
use crate::prose::wording::{Wording, slip_of};
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::MissingSkill,
    severity: Severity::Warning,
    summary: "A skill that is asked for and does not exist",
    what: "A name under `skills` in an agent's front matter that no skill has, and a skill or command that the text \
        names although git saw it removed. A plugin's skill is left alone, since each user installs their own.",
    why: "The agent starts without the skill, and nothing says so. The model looks for a procedure that is gone, and \
        then makes one up.",
    example: "---\nname: releaser\nskills: release, changelog\n---    (there is no skill changelog)",
    instead: "---\nname: releaser\nskills: release\n---",
    find,
};

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let own = subject.workspace.skills.iter().flat_map(|skill| [&skill.name].into_iter().chain(&skill.alias));
    let bundled = subject.facts.startup(None).bundled_skills.iter().map(|skill| &skill.name);
    let known: HashSet<&str> =
        own.chain(bundled).flat_map(|name| [&**name].into_iter().chain(name.rsplit(':').next())).collect();
    let mut drafts = Vec::new();
    for document in subject.documents.iter().filter(|document| !document.is_memory() && document.load.cause().is_none())
    {
        let mut reported = HashSet::new();
        let names = preloaded(document).chain(removed(subject, document, &known));
        for name in names.filter(|name| !known.contains(name) && !name.contains(':') && reported.insert(*name)) {
            let help = match slip_of(name, known.iter().copied()) {
                Some(other) => message!("did you mean {}?", named(other)),
                None => "add the skill, or drop its name".into(),
            };
            let place = FindingPlace::at(document, range_of(name, &document.source));
            drafts.push(place.report(message!("there is no skill {}", named(name)), RemedyKind::Update, help));
        }
    }
    drafts
}

/// As they stand in the file.
fn preloaded(document: &ProseDocument) -> impl Iterator<Item = &str> {
    let lists = document.front_matter.strings("skills").filter(|_| document.kind == DocumentKind::Agent);
    let yaml = document.text(&document.front_matter.range);
    let entry = &yaml[yaml.find("skills:").unwrap_or(0)..];
    let names = lists.flat_map(|list| list.split([',', ' '])).filter(|name| !name.is_empty());
    names.filter_map(|name| entry.matches(name).next())
}

/// `/name`, or `name` in a sentence about skills.
fn removed<'a>(
    subject: &AuditSubject,
    document: &'a ProseDocument,
    known: &HashSet<&str>,
) -> impl Iterator<Item = &'a str> {
    let check = move |span: &std::ops::Range<usize>| {
        let text = document.text(span).split(' ').next()?;
        let name = text.strip_prefix('/').unwrap_or(text);
        let is_name = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
        let is_meant =
            || name != text || Wording::of(&document.prose(&document.sentence_at(span.start))).has("skill|技能");
        let places = [format!(".claude/skills/{name}/SKILL.md"), format!(".claude/commands/{name}.md")];
        let was_removed = || places.iter().any(|place| subject.project.was_removed(place));
        let is_agent = || subject.workspace.agents.iter().any(|agent| agent.name == name);
        let is_builtin = || subject.facts.startup(None).builtin_commands().any(|own| own == name);
        let is_gone = is_name && !known.contains(name) && is_meant() && was_removed() && !is_agent() && !is_builtin();
        (is_gone && !is_said_absent(document, span)).then_some(name)
    };
    document.outline.spans.iter().filter(|_| document.is_project).filter_map(check)
}
