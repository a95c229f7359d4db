//! The rules and skills that simulated compactions take away.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::history::Session;
use super::script::Script;
use crate::facts::compaction::CompactionFacts;
use crate::model::{Fate, paths};
use crate::profile::Scopes;
use crate::read::project::ProjectFiles;
use crate::report::tune::LossKind;
use crate::survival::{Event, Forecast, Ledger, Moment, Restored, Rule};

/// How often each rule, by path, and each skill, by name, met a fate.
pub(super) type Losses = BTreeMap<(LossKind, String, Fate), u64>;

/// A session's events, ready to be compacted anywhere.
pub(super) struct Instructions<'a> {
    session: &'a Session,
    script: &'a Script,
    client: &'a CompactionFacts,
    /// No file is looked up: today's disk says little about past sessions, and would make results drift.
    disk: ProjectFiles,
    /// For each file that the session used, the rules that it loads.
    triggers: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Instructions<'a> {
    pub(super) fn new(session: &'a Session, script: &'a Script, client: &'a CompactionFacts) -> Self {
        let mut disk = ProjectFiles::default();
        disk.recorded = paths::resolve(&session.recording.project, "");
        let triggers = triggers(&session.recording.events, &session.recording.project);
        Self { session, script, client, disk, triggers }
    }

    /// What is lost when the session compacts by itself before these steps.
    pub(super) fn losses(&self, compactions: &[usize]) -> Losses {
        let (mut losses, mut ledger) = (Losses::new(), Ledger::default());
        let mut pending = compactions.iter().peekable();
        // The transcript does not show these load again, since the real session still had them.
        let mut absent: Vec<Arc<Rule>> = Vec::new();
        let mut calls = 0;
        for event in &self.session.recording.events {
            if pending.peek().is_none() {
                break;
            }
            match event {
                Event::Call { .. } => {
                    let step = &self.script.steps[calls];
                    let is_due = pending.next_if_eq(&&calls).is_some();
                    if is_due || step.after_manual.is_some() {
                        let forecast = ledger.forecast(Moment { facts: self.client, disk: &self.disk, horizon: None });
                        ledger.compact(&forecast);
                        absent.extend(lost_rules(&forecast).cloned());
                        if is_due && step.is_charged {
                            count(&forecast, &mut losses);
                        }
                    }
                    calls += 1;
                }
                // What a real compaction restored is news only at the start of a file.
                Event::Restored(_) if calls > 0 => continue,
                Event::Rule(rule) => absent.retain(|lost| lost.path != rule.path),
                _ => {}
            }
            ledger.apply(event, self.client);
            if let Event::File(used) = event {
                let loaded = self.triggers.get(used.path.as_str()).map_or(&[][..], Vec::as_slice);
                for rule in absent.extract_if(.., |lost| loaded.contains(&lost.path.as_str())) {
                    let again = Rule { line: used.line, time: used.time, ..Rule::clone(&rule) };
                    ledger.apply(&Event::Rule(Arc::new(again)), self.client);
                }
            }
        }
        losses
    }
}

fn triggers<'a>(events: &'a [Event], project: &'a str) -> HashMap<&'a str, Vec<&'a str>> {
    let rules = events.iter().filter_map(|event| match event {
        Event::Rule(rule) | Event::Restored(Restored::Rule(rule)) => Some(&**rule),
        _ => None,
    });
    let (scopes, mut files) = (Scopes::new(project, rules), HashMap::default());
    for event in events {
        if let Event::File(used) = event {
            files.entry(used.path.as_str()).or_insert_with(|| scopes.covering(&used.path));
        }
    }
    files
}

fn lost_rules(forecast: &Forecast) -> impl Iterator<Item = &Arc<Rule>> {
    forecast.rules.iter().filter(|rule| rule.fate == Fate::Lost).map(|rule| &rule.rule)
}

fn count(forecast: &Forecast, losses: &mut Losses) {
    let rules = lost_rules(forecast).map(|rule| (LossKind::Rule, rule.path.clone(), Fate::Lost));
    let harmed = forecast.skills.iter().filter(|skill| skill.fate != Fate::Kept);
    for key in rules.chain(harmed.map(|skill| (LossKind::Skill, skill.name.clone(), skill.fate))) {
        *losses.entry(key).or_default() += 1;
    }
}
