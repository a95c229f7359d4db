//! From changes to the edits that they make in one thread's work.

mod cache;
mod pauses;
mod requests;
mod results;
mod startup;

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::assumption::Assumption;
use super::change::{Change, Dropped};
use super::replay::Replay;
use super::setting::Setting;
use crate::agents::threshold::Threshold;
use crate::facts::settings::SettingKind;
use crate::model::text::Name;
use crate::read::settings::{Object, Settings};
use crate::simulate::{Case, Edits, ReplayTrigger};
use crate::timeline::contents::Item;
pub(super) use requests::needed_again;
pub(crate) use results::rereads;

/// How the model takes a change.
#[derive(Clone, Copy)]
pub(super) struct Reaction {
    pub(super) case: Case,
    pub(super) fetches_cut_output: bool,
}

impl Reaction {
    /// The work stays as recorded, so that tokens and compactions can be compared.
    pub(super) const SAME_WORK: Self = Self { case: Case::Middle, fetches_cut_output: false };
}

pub(super) struct DraftEdits<'a> {
    replay: &'a Replay<'a>,
    changes: &'a [Change],
    reaction: Reaction,
    pub(super) edits: Edits,
    /// That of each model of the thread.
    pub(super) triggers: Vec<ReplayTrigger>,
    pub(super) assumptions: BTreeSet<Assumption>,
    /// The places, among the changes, of those that name something in this thread.
    pub(super) found: BTreeSet<usize>,
}

impl<'a> DraftEdits<'a> {
    pub(super) fn new(replay: &'a Replay<'a>, changes: &'a [Change], reaction: Reaction) -> Self {
        let changes = if replay.thread.takes_changes { changes } else { &[] };
        let triggers = vec![replay.recorded_trigger(); replay.models.len()];
        let (assumptions, found) = Default::default();
        let mut draft = Self { replay, changes, reaction, edits: Edits::NONE, triggers, assumptions, found };
        draft.move_triggers();
        draft.change_cache();
        draft.change_startup();
        draft.change_results();
        if replay.thread.is_main() {
            draft.change_pauses();
            draft.change_requests();
        }
        if replay.thread.follows_subagent_model() && draft.setting(SettingKind::SubagentModel).is_some() {
            draft.assumptions.insert(Assumption::SubagentModel);
        }
        draft
    }

    /// Whether it leaves the thread as it was.
    pub(super) fn is_record(&self) -> bool {
        self.edits.is_empty() && self.triggers.iter().all(|trigger| matches!(trigger, ReplayTrigger::Recorded(_)))
    }

    /// The last one counts, as on a command line.
    fn setting(&self, topic: SettingKind) -> Option<&'a Setting> {
        self.settings().rfind(|setting| setting.kind == topic)
    }

    fn settings(&self) -> impl DoubleEndedIterator<Item = &'a Setting> + use<'a> {
        self.changes.iter().filter_map(Change::setting)
    }

    /// Today's settings with the changes over them.
    fn changed_settings(&self) -> Settings {
        self.replay.thread.settings.under(self.changed_values())
    }

    /// The changes as the contents of a settings file.
    fn changed_values(&self) -> Object {
        let mut values = Object::new();
        self.settings().for_each(|setting| setting.write_into(&mut values));
        for change in self.changes {
            if let Change::Drop(Dropped::Tool, tool) = change {
                Setting::denying(Name::new(tool)).write_into(&mut values);
            }
        }
        values
    }

    fn move_triggers(&mut self) {
        let replay = self.replay;
        let has_switch = self.setting(SettingKind::AutoCompaction).is_some();
        let moves_all = has_switch || self.setting(SettingKind::WindowPercent).is_some();
        let settings =
            if moves_all { Cow::Owned(self.changed_settings()) } else { Cow::Borrowed(replay.thread.settings) };
        for (place, (model, _)) in replay.models.iter().enumerate() {
            let is_its_window =
                |setting: &&Setting| setting.kind == SettingKind::Window && setting.is_for(model, replay.facts);
            let window = self.settings().rfind(is_its_window).and_then(Setting::tokens).or(replay.window);
            if window.is_none() && !moves_all {
                continue;
            }
            let under = |window| Threshold::new(model, &replay.thread.timeline.client, &settings, window);
            let is_off = has_switch && under(None).is_switched_off;
            let threshold = under(window);
            let trigger = threshold.trigger.filter(|_| !is_off);
            let is_as_recorded = model.id == replay.latest_model().id && trigger == replay.limits.recorded_trigger();
            if !is_as_recorded {
                // Without a threshold, a session is compacted when a request no longer fits.
                self.triggers[place] = ReplayTrigger::Set(trigger.unwrap_or(threshold.limit));
            }
        }
    }

    /// Gives an item another size for as long as the window holds it.
    fn resize(&mut self, item: &Item, change: i64) {
        let timeline = self.replay.thread.timeline;
        let span = timeline.contents.span(item);
        self.edits.at(span.start).growth += change;
        // It left without a compaction, and so the record shrank by its whole size.
        if span.end < timeline.calls.len() && timeline.compaction_before(span.end).is_none() {
            self.edits.at(span.end).growth -= change;
        }
    }
}
