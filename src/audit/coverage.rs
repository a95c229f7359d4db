//! Whether an audit saw the whole project. One that did not must not pass for clean.

use super::subject::Subject;
use super::suppress::Suppressions;
use crate::model::message::joined;
use crate::model::size::grouped;
use crate::model::{Message, Notice, Notices};
use crate::read::project_facts::listing::MOST_ENTRIES;
use crate::report::audit::Rule;

/// These judge by what the project lacks, so they say nothing unless all its files are listed.
const NEED_EVERY_FILE: [Rule; 3] = [Rule::StalePath, Rule::StaleCommand, Rule::RuleMatchesNothing];
/// The notices which say that instruction files were left out.
const LIMITS: [&str; 3] = ["walk-limit", "folder-limit", "import-limit"];

/// What was not checked, once the rules have run.
pub(super) fn gap(subject: &Subject, suppressions: &Suppressions, notices: &mut Notices) -> Option<Message> {
    let skipped: Vec<Rule> = NEED_EVERY_FILE.into_iter().filter(|&rule| !suppressions.is_off(rule)).collect();
    if subject.is_too_large() && !skipped.is_empty() {
        let (most, rules) = (grouped(MOST_ENTRIES as u64), joined(skipped, ", "));
        let gap =
            message!("the project has {} or more files and folders, so these rules were skipped: {}", most, rules);
        let remedy =
            "have git ignore what is generated, or list the skipped rules under [audit] ignore in ctxplan.toml";
        notices.push(Notice::new("project-too-large", remedy));
        return Some(gap);
    }
    let limit = notices.iter().find(|notice| LIMITS.contains(&notice.code))?;
    Some(message!("{}{}", limit.path.as_ref().map(|path| message!("{}: ", path)), limit.message))
}
