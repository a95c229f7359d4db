//! The rules and skills that simulated compactions take away.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::ReplayOutcome;
use super::survival::{Cuts, Forecast, Walker};
use crate::facts::compaction::CompactionFacts;
use crate::model::Fate;
use crate::read::project::ProjectFiles;
use crate::timeline::Tracked;
use crate::timeline::effects::Effect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LossKind {
    Rule,
    Skill,
}

/// How often each rule, by path, and each skill, by name, met a fate.
pub(crate) type LossCounts = BTreeMap<(LossKind, String, Fate), u64>;

pub(crate) fn times_lost(losses: &LossCounts, kind: LossKind) -> u64 {
    losses.iter().filter(|((lost, ..), _)| *lost == kind).map(|(_, times)| times).sum()
}

/// A session's rules and skills.
pub(crate) struct Instructions<'a> {
    /// A session that loads none has nothing to walk.
    walker: Option<(Walker<'a>, ProjectFiles)>,
    client: &'a CompactionFacts,
}

impl<'a> Instructions<'a> {
    pub(crate) fn of(timeline: &'a Tracked) -> Self {
        let has_any = timeline.effects.iter().any(Effect::is_instruction);
        let walker = has_any.then(|| (Walker::new(timeline), ProjectFiles::unseen(&timeline.project)));
        Self { walker, client: &timeline.client }
    }

    /// What the compactions before the `counted` calls take.
    pub(crate) fn losses(&self, outcome: &ReplayOutcome, counted: &[usize]) -> LossCounts {
        let mut losses = LossCounts::new();
        let (Some((walker, disk)), Some(last)) = (&self.walker, counted.last()) else { return losses };
        let cuts = &outcome.cuts[..outcome.cuts.partition_point(|call| call <= last)];
        let forecasts = cuts.iter().zip(walker.forecasts(Cuts::Before(cuts, self.client), disk));
        for (_, forecast) in forecasts.filter(|(call, _)| counted.binary_search(call).is_ok()) {
            count(&forecast, &mut losses);
        }
        losses
    }
}

fn count(forecast: &Forecast, losses: &mut LossCounts) {
    let rules = forecast.lost_rules().map(|rule| (LossKind::Rule, rule.path.clone(), Fate::Lost));
    let harmed = forecast.skills.iter().filter(|skill| skill.fate != Fate::Kept);
    for key in rules.chain(harmed.map(|skill| (LossKind::Skill, skill.name.clone(), skill.fate))) {
        *losses.entry(key).or_default() += 1;
    }
}
