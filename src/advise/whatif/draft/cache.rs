//! What changes do to the cache's lifetime, and to what happens in a pause.

use super::Draft;
use crate::advise::whatif::assumption::Assumption;
use crate::advise::whatif::change::Change;
use crate::advise::whatif::setting::{Setting, Topic};
use crate::facts::cache::{IDLE_COMPACTION_TOKENS, Lifetime};
use crate::simulate::{Pause, PauseRule};
use crate::timeline::threshold::is_switched_off;

impl Draft<'_> {
    /// A setting beats the variable, which holds for main threads and subagents alike.
    fn lifetime_by(&self, topic: Topic) -> Option<Lifetime> {
        self.setting(topic).or(self.setting(Topic::HourCache)).map(Setting::lifetime)
    }

    pub(super) fn change_cache(&mut self) {
        let thread = &self.replay.thread;
        let differs = |asked: &Lifetime| {
            thread.timeline.calls.iter().filter_map(|call| Lifetime::of(&call.usage)).any(|own| own != *asked)
        };
        // The request for a summary follows the subagents' setting.
        let of_subagents = self.lifetime_by(Topic::SubagentCacheLifetime).filter(differs);
        let of_main = self.lifetime_by(Topic::CacheLifetime).filter(differs);
        self.edits.summary_lifetime = of_subagents;
        self.edits.lifetime = if thread.is_main() { of_main } else { of_subagents };
        self.assumptions.extend(self.edits.lifetime.map(|_| Assumption::HourCache));
    }

    pub(super) fn change_pauses(&mut self) {
        let recorded = self.replay.thread.timeline.evidence.cache_lifetime;
        let lifetime = self.lifetime_by(Topic::CacheLifetime).unwrap_or(recorded);
        let least = self.setting(Topic::IdleTokens);
        let is_asked_about = self.setting(Topic::IdleCompaction).or(least).is_some() || lifetime != recorded;
        if is_asked_about || self.setting(Topic::AutoCompaction).is_some() {
            let settings = self.changed_settings();
            let is_allowed = settings.switch("idleCompaction") != Some(false) && !is_switched_off(&settings);
            let compacts_when_idle = is_allowed && lifetime == Lifetime::Hour;
            self.edits.drops_idle_compactions = !compacts_when_idle || least.is_some();
            let has_terminal = self.replay.thread.timeline.calls.iter().any(|call| call.is_in_terminal);
            if compacts_when_idle && is_asked_about && has_terminal {
                let least_context = least.and_then(Setting::tokens).unwrap_or(IDLE_COMPACTION_TOKENS);
                self.edits.pause_rules.push(PauseRule { pause: Pause::Idle, least_context });
                self.assumptions.insert(Assumption::IdleCompaction);
            }
        }
        if self.changes.contains(&Change::CompactBeforeBreaks) {
            let least_context = self.replay.worth_compacting_before_a_break(lifetime);
            self.edits
                .pause_rules
                .extend(least_context.map(|least_context| PauseRule { pause: Pause::Break, least_context }));
            self.assumptions.insert(Assumption::Foresight);
        }
    }
}
