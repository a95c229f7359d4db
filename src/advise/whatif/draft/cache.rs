//! What changes do to the cache's lifetime.

use super::DraftEdits;
use crate::advise::whatif::assumption::Assumption;
use crate::advise::whatif::setting::Setting;
use crate::facts::cache::Lifetime;
use crate::facts::settings::SettingKind;

impl DraftEdits<'_> {
    /// A setting beats the variable, which holds for main threads and subagents alike.
    pub(super) fn lifetime_by(&self, topic: SettingKind) -> Option<Lifetime> {
        self.setting(topic).or(self.setting(SettingKind::HourCache)).map(Setting::lifetime)
    }

    pub(super) fn change_cache(&mut self) {
        let thread = &self.replay.thread;
        let differs = |asked: &Lifetime| {
            thread.timeline.calls.iter().filter_map(|call| Lifetime::of(&call.usage)).any(|own| own != *asked)
        };
        // The request for a summary follows the subagents' setting.
        let of_subagents = self.lifetime_by(SettingKind::SubagentCacheLifetime).filter(differs);
        let of_main = self.lifetime_by(SettingKind::CacheLifetime).filter(differs);
        self.edits.summary_lifetime = of_subagents;
        self.edits.lifetime = if thread.is_main() { of_main } else { of_subagents };
        self.assumptions.extend(self.edits.lifetime.map(|_| Assumption::HourCache));
    }
}
