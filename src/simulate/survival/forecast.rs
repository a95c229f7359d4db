//! What a compaction does to each rule, skill and file: as predicted, and as a transcript corrects that.

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;

use super::skills::SkillFate;
use super::slots::{FileFate, FileLoss};
use crate::facts::compaction::CompactionFacts;
use crate::model::Fate;
use crate::read::event::Rule;
use crate::timeline::effects::Restored;

/// Why a rule's text does not return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RuleLoss {
    NoSlot,
    TooLarge,
    /// Opened with Read, edited or touched since it loaded.
    Touched,
    Deleted,
    Resumed,
    AgentsFile,
}

#[derive(Clone, Debug)]
pub(crate) struct RuleFate {
    pub(crate) rule: Arc<Rule>,
    pub(crate) fate: Fate,
    pub(crate) loss: Option<RuleLoss>,
    pub(crate) is_uncertain: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Forecast {
    pub(crate) rules: Vec<RuleFate>,
    /// Newest first.
    pub(crate) skills: Vec<SkillFate>,
    /// Winners first. A rule is among them only when it returns as a path alone.
    pub(crate) files: Vec<FileFate>,
    pub(crate) plan_file: Option<String>,
    /// The lines that are kept word for word.
    pub(crate) kept: Range<usize>,
    /// How many of the files that compete have no known modification time.
    pub(crate) unknown_times: usize,
    /// All that holds a slot, and whether as a rule.
    pub(super) winners: Vec<(String, bool)>,
    /// When the compaction happens, if in the past.
    pub(super) time: Option<Timestamp>,
}

impl Forecast {
    pub(crate) fn lost_rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.rules.iter().filter(|rule| rule.fate == Fate::Lost).map(|rule| &rule.rule)
    }

    /// Corrects the forecast by the lines that a real compaction kept.
    pub(super) fn keeping(mut self, kept: Range<usize>) -> Self {
        for rule in &mut self.rules {
            if kept.contains(&rule.rule.line) {
                (rule.fate, rule.loss) = (Fate::Kept, None);
            } else if rule.fate == Fate::Kept {
                (rule.fate, rule.loss) = (Fate::Lost, Some(RuleLoss::NoSlot));
            }
        }
        Self { kept, ..self }
    }

    /// Corrects the forecast by what a real compaction brought back.
    pub(crate) fn with_recorded(mut self, restored: &[Restored], facts: &CompactionFacts) -> Self {
        let file_fate = |wanted: &str| {
            restored.iter().find_map(|entry| match entry {
                Restored::File { path, has_content, .. } if path == wanted => {
                    Some(if *has_content { Fate::Restored } else { Fate::Referenced })
                }
                _ => None,
            })
        };
        for rule in self.rules.iter_mut().filter(|rule| rule.fate != Fate::Kept) {
            let is_back =
                restored.iter().any(|entry| matches!(entry, Restored::Rule(back) if back.path == rule.rule.path));
            let loss = match file_fate(&rule.rule.path) {
                _ if is_back => None,
                _ if rule.rule.is_agents_file => Some(RuleLoss::AgentsFile),
                Some(Fate::Restored) => None,
                Some(_) => Some(rule.loss.filter(|&loss| loss == RuleLoss::TooLarge).unwrap_or(RuleLoss::Touched)),
                None => Some(
                    rule.loss
                        .filter(|loss| matches!(loss, RuleLoss::Deleted | RuleLoss::Resumed))
                        .unwrap_or(RuleLoss::NoSlot),
                ),
            };
            (rule.fate, rule.loss, rule.is_uncertain) = (loss.map_or(Fate::Reloaded, |_| Fate::Lost), loss, false);
        }
        for entry in restored {
            match entry {
                Restored::File { path, .. } if !self.files.iter().any(|file| file.path == *path) => {
                    self.files.push(FileFate::unseen(path))
                }
                Restored::Skill { name, text } if !self.skills.iter().any(|skill| skill.name == *name) => {
                    self.skills.push(SkillFate::whole(name, text))
                }
                _ => {}
            }
        }
        for file in &mut self.files {
            let fate = file_fate(&file.path);
            file.loss = if fate.is_some() { None } else { file.loss.or(Some(FileLoss::Outranked)) };
            (file.fate, file.is_uncertain) = (fate.unwrap_or(Fate::Dropped), false);
        }
        self.files.sort_by_key(|file| file.loss.is_some());
        for skill in &mut self.skills {
            skill.correct(restored, facts);
        }
        self
    }
}
