//! From changes to the edits that they make in one session's work.

mod requests;
mod results;
mod startup;

use std::collections::BTreeSet;

use super::assumption::Assumption;
use super::change::{Change, Dropped};
use super::replay::Replay;
use super::setting::{Setting, Topic};
use crate::facts::cache::{IDLE_COMPACTION_SECONDS, IDLE_COMPACTION_TOKENS, Lifetime};
use crate::model::text::Name;
use crate::read::settings::{Object, Settings};
use crate::simulate::{Case, Edits, PauseRule, Trigger};
use crate::timeline::contents::Item;
use crate::timeline::threshold::Threshold;
pub(crate) use results::rereads;

/// How the model takes a change.
#[derive(Clone, Copy)]
pub(super) struct Reaction {
    pub(super) case: Case,
    pub(super) fetches_cut_output: bool,
}

pub(super) struct Draft<'a> {
    replay: &'a Replay<'a>,
    changes: &'a [Change],
    reaction: Reaction,
    pub(super) edits: Edits,
    pub(super) trigger: Trigger,
    pub(super) assumptions: BTreeSet<Assumption>,
    /// The places, among the changes, of those that name something in this session.
    pub(super) found: BTreeSet<usize>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(replay: &'a Replay<'a>, changes: &'a [Change], reaction: Reaction) -> Self {
        let trigger = Trigger::Recorded(replay.subject.limits.recorded_trigger());
        let (assumptions, found) = Default::default();
        let mut draft = Self { replay, changes, reaction, edits: Edits::NONE, trigger, assumptions, found };
        draft.move_trigger();
        draft.change_cache();
        draft.change_startup();
        draft.change_results();
        draft.change_requests();
        draft
    }

    /// The last one counts, as on a command line.
    fn setting(&self, topic: Topic) -> Option<&'a Setting> {
        self.settings().rfind(|setting| setting.topic == topic)
    }

    fn settings(&self) -> impl DoubleEndedIterator<Item = &'a Setting> + use<'a> {
        self.changes.iter().filter_map(|change| if let Change::Set(setting) = change { Some(setting) } else { None })
    }

    /// Today's settings with the changes over them.
    fn changed_settings(&self) -> Settings {
        let mut values = Object::new();
        self.settings().for_each(|setting| setting.write_into(&mut values));
        for change in self.changes {
            if let Change::Drop(Dropped::Tool, tool) = change {
                Setting::denying(Name::new(tool)).write_into(&mut values);
            }
        }
        self.replay.subject.settings.under(values)
    }

    fn move_trigger(&mut self) {
        if [Topic::Window, Topic::WindowPercent, Topic::AutoCompaction]
            .iter()
            .all(|&topic| self.setting(topic).is_none())
        {
            return;
        }
        let (limits, client) = (self.replay.subject.limits, &self.replay.subject.timeline.client);
        let settings = self.changed_settings();
        let under = |window| Threshold::new(&limits.model, client, &settings, window);
        let is_off = self.setting(Topic::AutoCompaction).is_some() && under(None).is_switched_off;
        let threshold = under(self.setting(Topic::Window).and_then(Setting::tokens));
        let trigger = threshold.trigger.filter(|_| !is_off);
        if trigger != limits.recorded_trigger() {
            // Without a threshold, a session is compacted when a request no longer fits.
            self.trigger = Trigger::Set(trigger.unwrap_or(threshold.limit));
        }
    }

    fn change_cache(&mut self) {
        let wants_hour = |setting: &Setting| match setting.topic {
            Topic::CacheLifetime => Some(setting.word() == "1h"),
            Topic::HourCache => Some(setting.is_on()),
            _ => None,
        };
        let asked = self.settings().rev().find_map(wants_hour);
        let asked = asked.map(|is_hour| if is_hour { Lifetime::Hour } else { Lifetime::FiveMinutes });
        let calls = &self.replay.subject.timeline.calls;
        let differs =
            |asked: &Lifetime| calls.iter().filter_map(|call| Lifetime::of(&call.usage)).any(|own| own != *asked);
        self.edits.lifetime = asked.filter(differs);
        self.assumptions.extend(self.edits.lifetime.map(|_| Assumption::HourCache));

        let recorded = self.replay.subject.timeline.evidence.cache_lifetime;
        let (switch, least) = (self.setting(Topic::IdleCompaction), self.setting(Topic::IdleTokens));
        let is_allowed =
            switch.map(Setting::is_on).or(self.replay.subject.settings.switch("idleCompaction")) != Some(false);
        let compacts_when_idle = is_allowed && asked.unwrap_or(recorded) == Lifetime::Hour;
        if switch.or(least).is_some() || asked.is_some_and(|asked| asked != recorded) {
            self.edits.drops_idle_compactions = !compacts_when_idle || least.is_some();
            if compacts_when_idle {
                let least_context = least.and_then(Setting::tokens).unwrap_or(IDLE_COMPACTION_TOKENS);
                self.edits.pause_rules.push(PauseRule { seconds: Some(IDLE_COMPACTION_SECONDS), least_context });
                self.assumptions.insert(Assumption::IdleCompaction);
            }
        }
        if self.changes.contains(&Change::CompactBeforeBreaks) {
            let least_context = self.replay.worth_compacting_before_a_break(asked.unwrap_or(recorded));
            self.edits
                .pause_rules
                .extend(least_context.map(|least_context| PauseRule { seconds: None, least_context }));
            self.assumptions.insert(Assumption::Foresight);
        }
    }

    /// Gives an item another size for as long as the window holds it.
    fn resize(&mut self, item: &Item, change: i64) {
        let timeline = self.replay.subject.timeline;
        let span = timeline.contents.span(item);
        self.edits.at(span.start).growth += change;
        // It left without a compaction, and so the record shrank by its whole size.
        if span.end < timeline.calls.len() && timeline.compaction_before(span.end).is_none() {
            self.edits.at(span.end).growth -= change;
        }
    }
}
