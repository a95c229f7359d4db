//! What the client or the user does around a pause.

use super::DraftEdits;
use crate::advise::whatif::assumption::{Assumption, FINDING_CALLS};
use crate::advise::whatif::change::Change;
use crate::advise::whatif::setting::Setting;
use crate::agents::threshold::Threshold;
use crate::facts::cache::{IDLE_COMPACTION_TOKENS, Lifetime};
use crate::facts::settings::SettingKind;
use crate::model::Tokens;
use crate::simulate::{Case, Pause, PauseRule};

impl DraftEdits<'_> {
    /// The rules are added in the order in which their moments come.
    pub(super) fn change_pauses(&mut self) {
        let timeline = self.replay.thread.timeline;
        let lifetime = self.lifetime_by(SettingKind::CacheLifetime).unwrap_or(timeline.evidence.cache_lifetime);
        if self.changes.contains(&Change::CompactBeforeBreaks) {
            let least_context = self.replay.worth_compacting_before_a_break(lifetime);
            self.add_rule(Pause::Foreseen, least_context, Assumption::Foresight);
        }
        let at_turn_ends =
            self.habit(|change| if let Change::CompactAtTurnEnds(size) = change { Some(*size) } else { None });
        self.add_rule(Pause::TurnEnd, at_turn_ends, Assumption::Rule);
        self.change_idling(lifetime);
        self.start_sittings_afresh();
        let when_cold =
            self.habit(|change| if let Change::CompactAfterBreaks(size) = change { Some(*size) } else { None });
        self.add_rule(Pause::Lapsed, when_cold, Assumption::Rule);
    }

    /// The size of a rule that a person has to follow. Nobody is there to do that in a headless run.
    fn habit(&self, size: impl Fn(&Change) -> Option<Tokens>) -> Option<Tokens> {
        self.changes.iter().rev().find_map(size).filter(|_| self.replay.thread.timeline.catalogue.is_typed)
    }

    fn add_rule(&mut self, pause: Pause, least_context: Option<Tokens>, assumption: Assumption) {
        let Some(least_context) = least_context else { return };
        self.edits.pause_rules.push(PauseRule { pause, least_context });
        self.assumptions.insert(assumption);
    }

    fn change_idling(&mut self, lifetime: Lifetime) {
        let (timeline, least) = (self.replay.thread.timeline, self.setting(SettingKind::IdleTokens));
        let has_setting = self.setting(SettingKind::IdleCompaction).or(least).is_some();
        let is_asked_about = has_setting || lifetime != timeline.evidence.cache_lifetime;
        if !is_asked_about && self.setting(SettingKind::AutoCompaction).is_none() {
            return;
        }
        let settings = self.changed_settings();
        let threshold =
            Threshold::new(self.replay.latest_model(), &self.replay.thread.timeline.client, &settings, None);
        let is_allowed = settings.switch("idleCompaction") != Some(false) && !threshold.is_switched_off;
        let compacts_when_idle = is_allowed && lifetime == Lifetime::Hour;
        // It needs a machine that is awake and a flag of the server's, and no transcript shows either.
        let runs = self.reaction.case != Case::High;
        self.edits.drops_idle_compactions = !compacts_when_idle || (least.is_some() && runs);
        let has_terminal = timeline.calls.iter().any(|call| call.is_in_terminal);
        if compacts_when_idle && is_asked_about && has_terminal && runs {
            let least_context = least.and_then(Setting::tokens).unwrap_or(IDLE_COMPACTION_TOKENS);
            let pause = Pause::Idle { is_left_open: !timeline.has_ended };
            self.add_rule(pause, Some(least_context), Assumption::IdleCompaction);
        }
    }

    fn start_sittings_afresh(&mut self) {
        let size = self.habit(|change| if let Change::ClearAfterBreaks(size) = change { Some(*size) } else { None });
        if size.is_none() {
            return;
        }
        let (replay, case) = (self.replay, self.reaction.case);
        // The opener holds less than a summary, so a fresh start is never taken to need less than a compaction.
        let least = case.of(replay.aftermath.priors.restored) + case.of(replay.aftermath.priors.reread);
        for &(call, needed) in replay.needs_of_sittings() {
            self.edits.at(call).fresh_reread = needed.max(least);
        }
        self.add_rule(Pause::NewSitting { calls: case.of(FINDING_CALLS) }, size, Assumption::Rule);
        self.assumptions.insert(Assumption::FreshStart);
    }
}
