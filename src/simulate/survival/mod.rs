//! What a compaction keeps.
//!
//! A `Ledger` holds what the client keeps track of, and a [`Forecast`] says what a compaction at one moment does
//! with it. One walk through a timeline's effects drives the ledger, for real compactions and for simulated ones.

mod forecast;
mod ledger;
mod skills;
mod slots;
mod trial;

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::facts::compaction::CompactionFacts;
use crate::read::event::Rule;
use crate::read::project::ProjectFiles;
use crate::timeline::effects::{Effect, FileUse};
use crate::timeline::scope::Scopes;
use crate::timeline::{Compaction, Tracked};
pub(crate) use forecast::{Forecast, RuleFate, RuleLoss};
use ledger::ClientMemory;
pub(crate) use skills::{SkillFate, SkillLoss};
use slots::CompactionMoment;
pub(crate) use slots::{FileFate, FileLoss};
pub(crate) use trial::{Exposure, exposure};

/// The compactions of a session as it was recorded.
pub(crate) struct Forecasts {
    /// One for each of the timeline's compactions.
    pub(crate) past: Vec<Forecast>,
    /// That of a compaction at its last line.
    pub(crate) next: Forecast,
}

impl Forecasts {
    pub(crate) fn of(timeline: &Tracked, disk: &ProjectFiles) -> Self {
        let (past, ledger) = Walker::new(timeline).walk(Cuts::Recorded, disk);
        let horizon = timeline.last_time.filter(|_| timeline.is_past || disk.is_moved());
        Self { past, next: ledger.forecast(CompactionMoment { facts: &timeline.client, disk, horizon }) }
    }
}

/// Where a session compacts.
#[derive(Clone, Copy)]
pub(super) enum Cuts<'a> {
    Recorded,
    /// Before these calls, in order, as this client would.
    Before(&'a [usize], &'a CompactionFacts),
}

/// A timeline, ready to be compacted anywhere.
pub(super) struct Walker<'a> {
    timeline: &'a Tracked,
    /// For each file that the session used, the rules that it loads.
    triggers: OnceLock<HashMap<String, Vec<String>>>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(timeline: &'a Tracked) -> Self {
        Self { timeline, triggers: Default::default() }
    }

    /// What each compaction does.
    pub(super) fn forecasts(&self, cuts: Cuts, disk: &ProjectFiles) -> Vec<Forecast> {
        self.walk(cuts, disk).0
    }

    fn walk(&self, cuts: Cuts, disk: &ProjectFiles) -> (Vec<Forecast>, ClientMemory) {
        let (mut forecasts, mut ledger, mut calls) = (Vec::new(), ClientMemory::default(), 0);
        // The transcript does not show these load again, since the real session still had them.
        let mut absent: Vec<Arc<Rule>> = Vec::new();
        for effect in &self.timeline.effects {
            let next_recorded = self.timeline.compactions.get(forecasts.len());
            let client = match cuts {
                Cuts::Recorded => next_recorded.map_or(&self.timeline.client, |past| &past.client),
                Cuts::Before(due, _) if due.len() == forecasts.len() => break,
                Cuts::Before(_, client) => client,
            };
            match (effect, cuts) {
                (Effect::Compaction, Cuts::Recorded) => {
                    forecasts.extend(next_recorded.map(|past| self.compact_as_recorded(&mut ledger, past, disk)));
                }
                (Effect::Call { .. }, Cuts::Before(due, _)) if due[forecasts.len()] == calls => {
                    let forecast = ledger.forecast(CompactionMoment { facts: client, disk, horizon: None });
                    ledger.compact(&forecast);
                    absent.extend(forecast.lost_rules().cloned());
                    forecasts.push(forecast);
                }
                // What a real compaction restored is news only at the start of a file.
                (Effect::Restored(_), Cuts::Before(..)) if calls > 0 => continue,
                (Effect::Rule(rule), _) => absent.retain(|lost| lost.path != rule.path),
                _ => {}
            }
            ledger.apply(effect, client);
            match effect {
                Effect::Call { .. } => calls += 1,
                Effect::File(used) => {
                    self.reloads(used, &mut absent).iter().for_each(|load| ledger.apply(load, client))
                }
                _ => {}
            }
        }
        (forecasts, ledger)
    }

    fn compact_as_recorded(&self, ledger: &mut ClientMemory, past: &Compaction, disk: &ProjectFiles) -> Forecast {
        let moment = CompactionMoment { facts: &past.client, disk, horizon: past.time.or(self.timeline.last_time) };
        let forecast = ledger.forecast(moment).keeping(past.boundary.kept.clone());
        if past.client.records_restored_files {
            ledger.keep_tail(&forecast);
        } else {
            ledger.compact(&forecast);
        }
        forecast
    }

    /// The loads of those absent rules that this use of a file brings back.
    fn reloads(&self, used: &FileUse, absent: &mut Vec<Arc<Rule>>) -> Vec<Effect> {
        let is_triggered = |lost: &mut Arc<Rule>| self.triggers()[used.path.as_str()].contains(&lost.path);
        let again = |rule: Arc<Rule>| Rule { line: used.line, time: used.time, ..Rule::clone(&rule) };
        absent.extract_if(.., is_triggered).map(|rule| Effect::Rule(Arc::new(again(rule)))).collect()
    }

    fn triggers(&self) -> &HashMap<String, Vec<String>> {
        self.triggers.get_or_init(|| {
            let (scopes, mut files) = (Scopes::of(self.timeline), HashMap::default());
            for used in self.timeline.file_uses() {
                let rules = || scopes.covering(&used.path).into_iter().map(str::to_owned).collect();
                files.entry(used.path.clone()).or_insert_with(rules);
            }
            files
        })
    }
}
