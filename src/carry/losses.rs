//! What the next compaction takes besides the conversation, for the texts that make up for it.

use foldhash::HashSet;

use crate::model::Fate;
use crate::read::event::Rule;
use crate::read::project::{FileState, ProjectFiles};
use crate::read::workspace::document::MarkdownFile;
use crate::simulate::survival::Forecast;
use crate::timeline::Tracked;
use crate::timeline::scope::Scopes;
use crate::timeline::work::Work;

/// This many of the latest changed files are "being changed", even across a compaction.
const LATEST_CHANGES: usize = 20;
const MOST_RULES: usize = 200;

#[derive(Clone, Debug, Default)]
pub(crate) struct Losses {
    /// The latest to load comes first.
    pub(crate) rules: Vec<LostRule>,
    /// The names of skills that are cut or dropped.
    pub(crate) skills: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LostRule {
    pub(crate) path: String,
    pub(crate) text: String,
    /// Whether it applies to a file that the session is changing.
    pub(crate) governs_changes: bool,
}

impl Losses {
    /// A rule that may or may not come back counts as lost. So does one that an earlier compaction took, since the
    /// hook may have put it back without the client's knowledge.
    pub(crate) fn of(timeline: &Tracked, work: &Work, forecast: &Forecast, disk: &ProjectFiles) -> Self {
        let returns = |rule: &Rule| {
            forecast.rules.iter().any(|own| own.rule.path == rule.path && own.fate != Fate::Lost && !own.is_uncertain)
        };
        let is_deleted = |rule: &Rule| matches!(disk.state(&rule.path), FileState::Deleted);
        let by_age = work.changed_files.iter().enumerate();
        let changing: Vec<_> = by_age.filter(|(age, file)| file.is_recent || *age < LATEST_CHANGES).collect();
        let (scopes, mut seen) = (Scopes::of(timeline), HashSet::default());
        let loaded = timeline.rule_loads().rev().filter(|rule| seen.insert(&rule.path)).take(MOST_RULES);
        let lost = loaded.filter(|rule| !returns(rule) && !is_deleted(rule)).map(|rule| LostRule {
            path: rule.path.clone(),
            text: text_now(rule, disk),
            governs_changes: changing.iter().any(|(_, file)| scopes.covers(&rule.path, &file.path)),
        });
        let cut = forecast.skills.iter().filter(|skill| skill.fate != Fate::Kept);
        Self { rules: lost.collect(), skills: cut.map(|skill| skill.name.clone()).collect() }
    }
}

/// The rule may have been edited since it loaded.
fn text_now(rule: &Rule, disk: &ProjectFiles) -> String {
    let on_disk = disk.text(&rule.path).map(|text| MarkdownFile::new(Default::default(), text.as_bytes()).stripped());
    on_disk.unwrap_or_else(|| rule.text.clone())
}
