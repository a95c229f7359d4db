//! One piece of advice as it is replayed, as it is written, and as it is taken back.

use crate::advise::precedence;
use crate::advise::whatif::{Change, Dropped, Setting};
use crate::facts::cache::Lifetime;
use crate::facts::settings::SettingKind;
use crate::read::settings::extras::{Extra, ExtraKind, WORKFLOW, turning_off};
use crate::read::settings::{Object, Settings};

#[derive(Clone, Debug, Default)]
pub(crate) struct Remedy {
    pub(crate) changes: Vec<Change>,
    /// What to merge into a settings file. It is empty for what no setting can do.
    pub(crate) values: Object,
    /// The setting under which later sessions would have run as the earlier ones did.
    pub(crate) reversal: Option<Setting>,
    /// What it turns off.
    pub(crate) extras: Vec<Extra>,
}

impl Remedy {
    pub(in crate::advise) fn of_change(change: Change) -> Self {
        Self { changes: vec![change], ..Self::default() }
    }

    pub(in crate::advise) fn of_setting(setting: Setting, reversal: Option<Setting>) -> Self {
        Self { values: setting.values(), reversal, ..Self::of_change(Change::Set(setting)) }
    }

    pub(in crate::advise) fn of_extras(extras: Vec<Extra>) -> Self {
        Self {
            changes: extras.iter().filter_map(without).collect(),
            values: turning_off(&extras),
            reversal: None,
            extras,
        }
    }

    pub(crate) fn is_in_force(&self, settings: &Settings) -> bool {
        match &self.changes[..] {
            _ if self.values.is_empty() => false,
            [Change::Set(setting)] => precedence::is_in_force(setting, settings),
            _ => precedence::has_values(settings, &self.values),
        }
    }

    /// Whether a user could not sensibly do both.
    pub(in crate::advise) fn contradicts(&self, other: &Self) -> bool {
        let excludes = |one: &Self, other: &Self| match (&one.changes[..], &other.changes[..]) {
            ([Change::CompactAfterBreaks(_)], [Change::ClearAfterBreaks(_)]) => true,
            // The short cache is for those who seldom pause, and would set such a rule off at every turn.
            ([Change::CompactAfterBreaks(_) | Change::ClearAfterBreaks(_)], _) => other.shortens_cache(),
            ([Change::CompactAtTurnEnds(_)], _) => other.shortens_cache() || other.widens_window(),
            _ => false,
        };
        excludes(self, other) || excludes(other, self)
    }

    fn setting(&self, topic: SettingKind) -> Option<&Setting> {
        self.changes.iter().filter_map(Change::setting).find(|setting| setting.kind == topic)
    }

    fn shortens_cache(&self) -> bool {
        self.setting(SettingKind::CacheLifetime).is_some_and(|setting| setting.lifetime() == Lifetime::FiveMinutes)
    }

    fn widens_window(&self) -> bool {
        self.setting(SettingKind::Window)
            .is_some_and(|window| window.tokens() > self.reversal.as_ref().and_then(Setting::tokens))
    }
}

fn without(extra: &Extra) -> Option<Change> {
    let set = |text: &str| Setting::parse(text).ok().map(Change::Set);
    let kind = match extra.kind {
        ExtraKind::BundledSkill => return set(&format!("skillOverrides.{}=name-only", extra.name)),
        ExtraKind::Tool if extra.name == WORKFLOW => return set("enableWorkflows=false"),
        ExtraKind::Tool => Dropped::Tool,
        ExtraKind::Plugin => Dropped::Plugin,
        ExtraKind::Server => Dropped::Mcp,
        ExtraKind::Skill => Dropped::Skill,
        ExtraKind::Agent => Dropped::Agent,
    };
    Some(Change::drop(kind, &extra.name))
}
