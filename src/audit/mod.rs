//! Checks instructions, skills and memory for what is broken, stale or wasted.
//!
//! A false alarm costs more than a miss, so every rule prefers silence to a guess.

mod coverage;
mod draft;
mod further_indexes;
pub(crate) mod idle;
pub(crate) mod imports;
pub(crate) mod memory;
pub(crate) mod mentions;
mod project;
pub(crate) mod rules;
pub(crate) mod scope;
mod subject;
mod suppress;
mod usage;
mod yaml;

use std::cmp::Reverse;

use crate::model::text::{FilePath, is_among};
use crate::model::{Agent, Message, Notices, Result, paths};
use crate::patch::FileEdit;
use crate::report::audit::{Audit, AuditRule, AuditSummary, Finding, FixSafety, Severity};
pub(crate) use project::Project;
pub(crate) use subject::{AuditRequest, AuditSubject};
pub(crate) use suppress::AuditConfig;
use suppress::Suppressions;

#[derive(Clone)]
pub(crate) struct MendableFinding {
    pub(crate) finding: Finding,
    /// Empty when mending it takes judgement. They have not been tried yet.
    pub(crate) edits: Vec<FileEdit>,
    pub(crate) safety: FixSafety,
}

pub(crate) struct Checked {
    /// The most severe first, then by file and line.
    pub(crate) found: Vec<MendableFinding>,
    ignored: usize,
    incomplete: Option<Message>,
}

/// Fails only on a pattern in the configuration that cannot be used.
pub(crate) fn check(
    subject: &AuditSubject,
    is_wanted: &dyn Fn(AuditRule) -> bool,
    notices: &mut Notices,
) -> Result<Checked> {
    let agent = subject.facts.agent;
    let is_wanted = &|rule| is_wanted(rule) && holds_for(rule, agent);
    let mut checked = run(subject, rules::ALL.iter().filter(|check| is_wanted(check.rule)), is_wanted, notices)?;
    checked.found.iter_mut().filter(|_| !agent.abilities().can_be_trimmed).for_each(|found| found.edits.clear());
    Ok(checked)
}

pub(crate) fn holds_for(rule: AuditRule, agent: Agent) -> bool {
    agent.abilities().audit_rules.is_none_or(|names| is_among(&rule.to_string(), names))
}

/// What `duplicate-content` finds among the files that load at startup.
pub(crate) fn repeats_at_startup(subject: &AuditSubject) -> Result<Checked> {
    run(subject, [&rules::duplicate_content::AT_STARTUP].into_iter(), &|_| false, &mut Notices::default())
}

fn run<'a>(
    subject: &AuditSubject,
    checks: impl Iterator<Item = &'a rules::Check>,
    is_wanted: &dyn Fn(AuditRule) -> bool,
    notices: &mut Notices,
) -> Result<Checked> {
    let suppressions = Suppressions::new(subject.config, &subject.documents, notices)?;
    let mut all: Vec<(MendableFinding, bool)> = Vec::new();
    for check in checks {
        for draft in (check.find)(subject) {
            let path = draft.path().to_owned();
            let found = draft.finish(check.rule, check.severity, |text| subject.tokens(text));
            let is_off = suppressions.cover(check.rule, &path, found.finding.line, &spellings(subject, &path));
            all.push((found, is_off));
        }
    }
    let place = |Finding { severity, path, line, rule, .. }: &Finding| (Reverse(*severity), path.clone(), *line, *rule);
    all.sort_by_cached_key(|(found, _)| place(&found.finding));
    all.dedup_by_key(|(found, _)| (place(&found.finding), found.finding.message.clone()));
    let ignored = all.extract_if(.., |(_, is_off)| *is_off).count();
    let is_on = |rule| is_wanted(rule) && !suppressions.is_off(rule);
    let incomplete = coverage::gap(subject, &is_on, notices);
    Ok(Checked { found: all.into_iter().map(|(found, _)| found).collect(), ignored, incomplete })
}

pub(crate) fn report(subject: &AuditSubject, checked: Checked, wants_quiz: bool, notices: &mut Notices) -> Audit {
    let mut findings: Vec<Finding> = checked.found.into_iter().map(|found| found.finding).collect();
    rules::fold_ages(&mut findings);
    notices.extend(subject.usage().notices.iter().cloned());
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let summary = AuditSummary {
        files: subject.documents.len(),
        sessions: subject.usage().sessions.len(),
        errors: count(Severity::Error),
        warnings: count(Severity::Warning),
        notes: count(Severity::Note),
        ignored: checked.ignored,
        incomplete: checked.incomplete,
    };
    Audit {
        agent: subject.facts.agent,
        project: FilePath::of(&subject.workspace.cwd),
        findings,
        summary,
        memory: memory::summary(subject),
        quiz: wants_quiz.then(|| memory::quiz(subject)),
        fixed: None,
        diff: None,
    }
}

/// The names by which a pattern may know a file: from the project, from the memory folder's parent, or from `~`.
fn spellings(subject: &AuditSubject, path: &str) -> Vec<String> {
    let below = |folder: &std::path::Path| paths::below(path, &paths::text(folder));
    let in_memory = below(&subject.workspace.memory.folder).map(|rest| format!("memory/{rest}"));
    let in_project = [below(&subject.root), below(&subject.workspace.cwd), in_memory];
    let own: Vec<String> = in_project.into_iter().flatten().collect();
    let elsewhere =
        || below(&subject.env.home).map_or_else(|| paths::file_name(path).to_owned(), |rest| format!("~/{rest}"));
    if own.is_empty() { vec![elsewhere()] } else { own }
}
