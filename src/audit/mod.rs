//! Checks instructions, skills and memory for what is broken, stale or wasted.
//!
//! A false alarm costs more than a miss, so every rule prefers silence to a guess.

mod coverage;
mod document;
mod draft;
mod likeness;
mod memory;
mod mentions;
mod outline;
pub(crate) mod rules;
mod subject;
mod suppress;
mod usage;
mod wording;

use std::cmp::Reverse;

use crate::model::text::FilePath;
use crate::model::{Notices, Result, paths};
use crate::report::audit::{Audit, Finding, Severity, Summary};
pub(crate) use subject::Request;
use subject::Subject;
use suppress::Suppressions;
use usage::Usage;

/// Fails only on a pattern in the configuration that cannot be used.
pub(crate) fn run(request: Request, notices: &mut Notices) -> Result<Audit> {
    let usage = if request.is_project_only {
        Usage::default()
    } else {
        Usage::read(request.env, crate::timeline::Loader::new(request.facts), &request.workspace.cwd, notices)
    };
    let subject = Subject::new(request, usage);
    let suppressions = Suppressions::new(subject.config, &subject.documents, notices)?;
    let mut found: Vec<(Finding, bool)> = Vec::new();
    for check in &rules::ALL {
        for draft in (check.find)(&subject) {
            let path = draft.path().to_owned();
            let finding = draft.finish(check.rule, check.severity, |text| subject.tokens(text));
            let is_off = suppressions.cover(finding.rule, &path, finding.line, &spellings(&subject, &path));
            found.push((finding, is_off));
        }
    }
    found.sort_by(|(a, _), (b, _)| {
        (Reverse(a.severity), &a.path, a.line, a.rule).cmp(&(Reverse(b.severity), &b.path, b.line, b.rule))
    });
    found.dedup_by(|(a, _), (b, _)| (a.rule, &a.path, a.line, &a.message) == (b.rule, &b.path, b.line, &b.message));
    let ignored = found.extract_if(.., |(_, is_off)| *is_off).count();
    let findings: Vec<Finding> = found.into_iter().map(|(finding, _)| finding).collect();
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let summary = Summary {
        files: subject.documents.len(),
        sessions: subject.usage.sessions.len(),
        errors: count(Severity::Error),
        warnings: count(Severity::Warning),
        notes: count(Severity::Note),
        ignored,
        incomplete: coverage::gap(&subject, &suppressions, notices),
    };
    Ok(Audit {
        project: FilePath::of(&subject.workspace.cwd),
        findings,
        summary,
        memory: memory::summary(&subject),
        quiz: subject.wants_quiz.then(|| memory::quiz(&subject)),
    })
}

/// The names by which a pattern may know a file: from the project, from the memory folder's parent, or from `~`.
fn spellings(subject: &Subject, path: &str) -> Vec<String> {
    let below = |folder: &std::path::Path| paths::below(path, &paths::text(folder));
    let in_memory = below(&subject.workspace.memory.folder).map(|rest| format!("memory/{rest}"));
    let in_project = [below(&subject.root), below(&subject.workspace.cwd), in_memory];
    let own: Vec<String> = in_project.into_iter().flatten().collect();
    let elsewhere =
        || below(&subject.env.home).map_or_else(|| paths::file_name(path).to_owned(), |rest| format!("~/{rest}"));
    if own.is_empty() { vec![elsewhere()] } else { own }
}
