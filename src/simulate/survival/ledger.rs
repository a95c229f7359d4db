//! What the client keeps track of, and what a compaction makes of it.

use std::sync::Arc;

use super::forecast::{Forecast, RuleFate, RuleLoss};
use super::skills::Skills;
use super::slots::{CompactionMoment, FileFate, FileLoss, Slots};
use crate::facts::compaction::CompactionFacts;
use crate::model::Fate;
use crate::read::event::Rule;
use crate::timeline::effects::{Effect, FileAccess, Restored};

#[derive(Clone, Debug, Default)]
pub(super) struct ClientMemory {
    slots: Slots,
    skills: Skills,
    /// The rules in the window, each with whether it predates a restart.
    rules: Vec<(Arc<Rule>, bool)>,
    plan_file: Option<String>,
    /// The first line of the latest call, and the calls since the last compaction.
    last_call: usize,
    calls: usize,
}

impl ClientMemory {
    pub(super) fn apply(&mut self, effect: &Effect, facts: &CompactionFacts) {
        match effect {
            Effect::Call { line } => {
                self.slots.gather_attachments();
                (self.last_call, self.calls) = (*line, self.calls + 1);
            }
            Effect::Input => self.slots.input_arrived(),
            Effect::File(_) if facts.file_slots == 0 => {}
            Effect::File(used) if used.access == FileAccess::Shell && !facts.shell_reads_count => {}
            Effect::File(used) => self.slots.use_file(used),
            Effect::FileChanged { path, time } => self.slots.file_changed(path, *time),
            Effect::Rule(rule) if rule.is_agents_file => self.hold(rule),
            Effect::Rule(rule) => {
                self.slots.load_rule(&rule.path, rule.bytes, rule.time, rule.line);
                self.hold(rule);
            }
            Effect::Skill { name, text, line } => {
                self.skills.invoke(name, text.as_ref(), *line);
                self.slots.input_arrived();
            }
            Effect::PlanFile(path) => self.plan_file = Some(path.clone()),
            Effect::Rewind(line) => {
                self.rules.retain(|(rule, _)| rule.line <= *line);
                self.skills.rewind(*line);
            }
            Effect::Compaction => {}
            Effect::Restart => {
                self.slots.restart();
                self.skills.restart();
                self.rules.iter_mut().for_each(|(_, is_resumed)| *is_resumed = true);
            }
            Effect::Restored(Restored::File { path, .. }) => self.slots.carry_over(path, false, self.last_call),
            Effect::Restored(Restored::Rule(rule)) => {
                self.slots.carry_over(&rule.path, true, rule.line);
                self.hold(rule);
            }
            Effect::Restored(Restored::Skill { name, text }) => self.skills.attach(name, text),
        }
    }

    fn hold(&mut self, rule: &Arc<Rule>) {
        self.rules.retain(|(held, _)| held.path != rule.path);
        self.rules.push((Arc::clone(rule), false));
    }

    /// What a compaction at this moment would do.
    pub(super) fn forecast(&self, moment: CompactionMoment) -> Forecast {
        let tail_from = (moment.facts.keeps_tail && self.calls > 1).then_some(self.last_call);
        let mut files = self.slots.rank(moment, tail_from, self.plan_file.as_deref());
        let rules: Vec<RuleFate> = self
            .rules
            .iter()
            .map(|(rule, is_resumed)| {
                let file = files.iter().find(|file| file.path == rule.path);
                let is_in_tail = tail_from.is_some_and(|line| rule.line >= line);
                let loss = if is_in_tail { None } else { rule_loss(rule, *is_resumed, file, moment.facts) };
                let fate = if is_in_tail { Fate::Kept } else { loss.map_or(Fate::Reloaded, |_| Fate::Lost) };
                RuleFate {
                    rule: Arc::clone(rule),
                    fate,
                    loss,
                    is_uncertain: !is_in_tail && file.is_some_and(|file| file.is_uncertain),
                }
            })
            .collect();
        let rule_of = |file: &FileFate| rules.iter().find(|rule| rule.rule.path == file.path);
        let returns_as_rule = |file: &FileFate| rule_of(file).is_some_and(|rule| rule.loss.is_none());
        let winners = files
            .iter()
            .filter(|file| file.loss.is_none())
            .map(|file| (file.path.clone(), returns_as_rule(file)))
            .collect();
        let unknown_times = files
            .iter()
            .filter(|file| !file.has_time && (file.is_uncertain || file.loss == Some(FileLoss::Outranked)))
            .count();
        files.retain(|file| rule_of(file).is_none_or(|rule| rule.loss.is_some() && file.loss.is_none()));
        let skills = self.skills.pack(moment.facts);
        Forecast {
            rules,
            skills,
            files,
            plan_file: self.plan_file.clone(),
            kept: tail_from.map_or(0..0, |line| line..usize::MAX),
            unknown_times,
            winners,
            time: moment.horizon,
        }
    }

    /// Carries out a compaction as forecast.
    pub(super) fn compact(&mut self, forecast: &Forecast) {
        self.keep_tail(forecast);
        for (path, is_rule) in &forecast.winners {
            if !self.rules.iter().any(|(rule, _)| rule.path == *path) {
                self.slots.carry_over(path, *is_rule, self.last_call);
            }
        }
        for rule in forecast.rules.iter().filter(|rule| rule.fate == Fate::Reloaded) {
            self.hold(&rule.rule);
        }
        for skill in forecast.skills.iter().filter(|skill| skill.fate != Fate::Dropped) {
            self.skills.attach(&skill.name, &skill.text);
        }
    }

    /// Carries out a compaction whose [`Effect::Restored`] will follow: only the tail stays.
    pub(super) fn keep_tail(&mut self, forecast: &Forecast) {
        self.slots.compacted(forecast.time);
        self.skills.compacted();
        self.rules = forecast
            .rules
            .iter()
            .filter(|rule| rule.fate == Fate::Kept)
            .map(|rule| (Arc::clone(&rule.rule), false))
            .collect();
        for (rule, _) in
            self.rules.iter().filter(|(rule, _)| forecast.winners.iter().any(|(path, _)| *path == rule.path))
        {
            self.slots.carry_over(&rule.path, true, rule.line);
        }
        self.calls = usize::from(!forecast.kept.is_empty());
    }
}

fn rule_loss(rule: &Rule, is_resumed: bool, file: Option<&FileFate>, facts: &CompactionFacts) -> Option<RuleLoss> {
    if rule.is_agents_file {
        return Some(RuleLoss::AgentsFile);
    }
    let Some(file) = file.filter(|file| file.loss.is_none()) else {
        return Some(match file.and_then(|file| file.loss) {
            _ if is_resumed => RuleLoss::Resumed,
            Some(FileLoss::Deleted) => RuleLoss::Deleted,
            Some(FileLoss::InTail) => RuleLoss::Touched,
            _ => RuleLoss::NoSlot,
        });
    };
    if !facts.reloads_rules {
        return (file.fate != Fate::Restored).then_some(RuleLoss::TooLarge);
    }
    if rule.bytes > facts.reloaded_rule_max_bytes {
        return Some(RuleLoss::TooLarge);
    }
    (!file.is_intact_rule).then_some(RuleLoss::Touched)
}
