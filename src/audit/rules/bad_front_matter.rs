use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::audit::yaml;
use crate::model::Message;
use crate::model::text::Words;
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::prose::outline::range_of;
use crate::read::workspace::{Load, SkipCause};
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::BadFrontMatter,
    severity: Severity::Error,
    summary: "Front matter that Claude Code silently misreads",
    what: "YAML that is still invalid after Claude Code's second try; front matter that is not on the first line, is \
        never closed, or is ended early by `---` in a value; a description cut short by ` #`; an agent without `name` \
        or `description`; and instructions that open with a `---` rule, which are dropped down to the next one.",
    why: "One bad line loses every key. A skill is then listed by the first line of its text, an agent is not listed \
        at all, and `disable-model-invocation` no longer protects anything.",
    example: "---\nname: release\ndescription: Ships a version.\n  Use when: the user says ship\n---",
    instead: "---\nname: release\ndescription: \"Ships a version. Use when: the user says ship\"\n---",
    find,
};

/// Front matter that starts below this line was not meant as such.
const LATEST_START: usize = 6;

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let is_read = |document: &&ProseDocument| {
        document.is_markdown && matches!(document.load.cause(), None | Some(SkipCause::Lacks(_) | SkipCause::Empty))
    };
    let check = |document: &ProseDocument| {
        let draft = misread(subject, document)?;
        // The model reads a note as it is written.
        Some(if document.is_note() { draft.severity(Severity::Warning) } else { draft })
    };
    subject
        .documents
        .iter()
        .filter(is_read)
        .filter(|document| !super::rule_always_loads::explains(document))
        .filter_map(check)
        .collect()
}

fn misread(subject: &AuditSubject, document: &ProseDocument) -> Option<DraftFinding> {
    let front_matter = &document.front_matter;
    let yaml = document.text(&front_matter.range);
    let has_keys = !matches!(document.kind, DocumentKind::Instructions | DocumentKind::Import | DocumentKind::Index);
    let report = |line, message: Message, help: &'static str| {
        FindingPlace::line(document, line).report(message, RemedyKind::Update, help)
    };
    if !front_matter.is_present() {
        let Some((line, yaml)) = unrecognised(document).filter(|_| has_keys) else { return unlisted_agent(document) };
        let cause = if line == 1 { "it is never closed" } else { "it does not start on the first line" };
        let help = "make --- the very first line, and close the front matter with another";
        let draft = report(line, message!("this front matter is read as text: {}", cause), help);
        return Some(draft.stake(subject.tokens(yaml)).mend(yaml::lifted(document, line)).safe_if(document.is_note()));
    }
    let draft = if !yaml.is_empty() && !yaml.ends_with('\n') {
        let message = "the front matter ends at this ---, in the middle of a line".into();
        report(
            document.line_of(front_matter.range.end),
            message,
            "write the value without three dashes in a row, or close the front matter above",
        )
    } else if document.is_instructions() && front_matter.values.is_empty() && is_prose(yaml) {
        let message = message!(
            "the text down to line {} is taken for front matter and dropped",
            document.line_of(front_matter.range.end)
        );
        report(1, message, "remove the --- on the first line")
    } else if let Some(error) = front_matter.error.as_ref().filter(|_| has_keys) {
        let loss = if document.kind == DocumentKind::Agent { "the agent is not listed" } else { "every key is lost" };
        let help = "put the value in double quotes, or make it a block with |";
        report(
            error.line.min(document.line_of(front_matter.range.end)),
            message!("this is not valid YAML (`{}`), so {}", Words::new(&error.message), loss),
            help,
        )
        .mend(yaml::quoted_values(document))
        .safe_if(document.is_note() || only_describes(document))
    } else {
        return cut_description(document).or_else(|| unlisted_agent(document));
    };
    Some(draft.stake(subject.tokens(yaml)))
}

/// Any further key of a skill's could change when it loads or what it may do, once it can be read.
fn only_describes(document: &ProseDocument) -> bool {
    let mut keys = document.text(&document.front_matter.range).lines().filter(|line| yaml::starts_entry(line));
    matches!(document.kind, DocumentKind::Skill | DocumentKind::Command)
        && keys.all(|line| ["name:", "description:", "argument-hint:"].iter().any(|key| line.starts_with(key)))
}

fn is_key(line: &str) -> bool {
    let is_name =
        |key: &str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
    line.split_once(':').is_some_and(|(key, _)| is_name(key))
}

fn is_prose(yaml: &str) -> bool {
    yaml.lines()
        .find(|line| !line.trim().is_empty())
        .is_some_and(|first| !is_key(first) && (!first.starts_with('#') || !yaml.lines().any(is_key)))
}

/// The line and text of what was meant as front matter, and is not taken for it.
pub(super) fn unrecognised(document: &ProseDocument) -> Option<(usize, &str)> {
    if document.front_matter.is_present() {
        return None;
    }
    let is_before = |line: &str| line.trim().is_empty() || line.starts_with(['#', '<']);
    let (index, fence) = document.source.lines().enumerate().take(LATEST_START).find(|(_, line)| !is_before(line))?;
    let rest = &document.source[document.line_range(index + 2).start..];
    let is_meant = fence.trim() == "---" && is_key(rest.lines().next()?) && rest.starts_with(char::is_lowercase);
    is_meant.then(|| (index + 1, rest.split("---").next().unwrap_or(rest)))
}

/// In valid YAML, ` #` starts a comment.
fn cut_description(document: &ProseDocument) -> Option<DraftFinding> {
    let read =
        document.front_matter.text("description").filter(|_| !document.is_instructions() && !document.is_memory())?;
    let line = document.line_range(document.line_of_field(&["description"]));
    let value = document.text(&line).split_once(':')?.1.trim();
    let lost = value.strip_prefix(&read)?.trim_start().strip_prefix('#').filter(|rest| !rest.starts_with(' '))?;
    let place = FindingPlace::at(document, range_of(lost, &document.source));
    let draft = place.report(
        "the description ends at the #, which starts a YAML comment",
        RemedyKind::Update,
        "put the value in double quotes",
    );
    let quoting = document.replace(range_of(value, &document.source), yaml::quoted(value));
    Some(draft.severity(Severity::Warning).mend([quoting]))
}

fn unlisted_agent(document: &ProseDocument) -> Option<DraftFinding> {
    let Load::Never(SkipCause::Lacks(key)) = &document.load else { return None };
    // Shared notes often lie beside the agents.
    let is_agent =
        document.front_matter.is_present() && document.entry(&["name", "description", "tools", "model"]).is_some();
    let is_beside = document.path.parent().is_some_and(|folder| folder.ends_with("agents"));
    let is_note = !is_beside || document.name.starts_with('_') || !document.name.contains(char::is_lowercase);
    let message = message!("this agent is not listed: its front matter has no `{}`", key);
    let draft = FindingPlace::line(document, 1).report(
        message,
        RemedyKind::Update,
        "give it front matter with both name and description",
    );
    if is_agent { Some(draft) } else { (!is_note).then(|| draft.severity(Severity::Warning)) }
}
