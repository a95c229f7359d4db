//! Whether an audit saw the whole project. One that did not must not pass for clean.

use std::path::Path;

use super::subject::AuditSubject;
use crate::model::message::joined;
use crate::model::size::grouped;
use crate::model::{Message, Notice, Notices};
use crate::read::project_facts::listing::MOST_ENTRIES;
use crate::report::audit::AuditRule;

/// These judge by what the project lacks, so they say nothing unless all its files are listed.
const NEED_EVERY_FILE: [AuditRule; 3] = [AuditRule::StalePath, AuditRule::StaleCommand, AuditRule::RuleMatchesNothing];
/// The notices which say that instruction files were left out.
const LIMITS: [&str; 2] = ["folder-limit", "import-limit"];

/// What was not checked, once the rules have run.
pub(super) fn gap(subject: &AuditSubject, is_on: &dyn Fn(AuditRule) -> bool, notices: &mut Notices) -> Option<Message> {
    skipped_rules(subject, is_on, notices).or_else(|| unsearched(subject)).or_else(|| reached_limit(notices))
}

fn skipped_rules(subject: &AuditSubject, is_on: &dyn Fn(AuditRule) -> bool, notices: &mut Notices) -> Option<Message> {
    let skipped: Vec<AuditRule> = NEED_EVERY_FILE.into_iter().filter(|&rule| is_on(rule)).collect();
    if !subject.project.is_too_large() || skipped.is_empty() {
        return None;
    }
    let remedy = "have git ignore what is generated; or else audit a subfolder, and list the skipped rules under \
        [audit] ignore in ctxplan.toml";
    notices.push(Notice::new("project-too-large", remedy));
    let (most, rules) = (grouped(MOST_ENTRIES as u64), joined(skipped, ", "));
    Some(message!("the project has {} or more files and folders, so these rules were skipped: {}", most, rules))
}

/// The search for nested files also enters what git ignores, so it can stop early and yet have missed nothing.
fn unsearched(subject: &AuditSubject) -> Option<Message> {
    let workspace = subject.workspace;
    if !workspace.nested_files.is_cut {
        return None;
    }
    let listing = subject.project.listing();
    if !listing.is_complete {
        return Some("the folder is too large to search for nested instruction files; audit a subfolder".into());
    }
    let mut files = listing.files.iter().map(|file| listing.root.join(file));
    let folder_of = |file: &Path| subject.request.facts.agent.nested_folder(file, &workspace.cwd);
    let missed =
        files.find(|file| folder_of(file).is_some_and(|folder| !workspace.nested_folders.contains(&folder)))?;
    Some(message!("the search for nested files stopped before it reached {}; audit a subfolder", missed))
}

fn reached_limit(notices: &Notices) -> Option<Message> {
    let limit = notices.iter().find(|notice| LIMITS.contains(&&*notice.code))?;
    Some(message!("{}{}", limit.path.as_ref().map(|path| message!("{}: ", path)), limit.message))
}
