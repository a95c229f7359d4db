//! Which invoked skills return after a compaction, and how much of each.

use crate::facts::compaction::CompactionFacts;
use crate::model::Fate;
use crate::model::text::utf16_prefix;
use crate::timeline::effects::{Restored, SkillText};

#[derive(Clone, Debug)]
struct InvokedSkill {
    name: String,
    text: SkillText,
    line: usize,
    /// Whether the latest compaction brought it back: a restart remembers no other.
    is_attached: bool,
    is_forgotten: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct SkillFate {
    pub(crate) name: String,
    /// The text as it was sent.
    pub(crate) text: SkillText,
    pub(crate) fate: Fate,
    /// How many bytes of `text` return.
    pub(crate) kept_bytes: usize,
    /// Why it is dropped, if it is.
    pub(crate) loss: SkillLoss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SkillLoss {
    NoRoom,
    Resumed,
    /// It should have returned, and a real compaction shows that it did not.
    Unexplained,
}

impl SkillFate {
    pub(super) fn whole(name: &str, text: &SkillText) -> Self {
        Self {
            name: name.to_owned(),
            text: text.clone(),
            fate: Fate::Kept,
            kept_bytes: text.len(),
            loss: SkillLoss::Unexplained,
        }
    }

    /// Takes the fate that a real compaction shows.
    pub(super) fn correct(&mut self, restored: &[Restored], facts: &CompactionFacts) {
        let sent = restored.iter().find_map(|entry| match entry {
            Restored::Skill { name, text } if *name == self.name => Some(text.units),
            _ => None,
        });
        (self.fate, self.kept_bytes) = match sent {
            None => (Fate::Dropped, 0),
            Some(units) if units >= self.text.units || facts.skill_cost(units) < facts.skill_cap / 2 => {
                (Fate::Kept, self.text.len())
            }
            Some(units) => {
                (Fate::Truncated, utf16_prefix(&self.text, units.saturating_sub(facts.skill_cut_mark_characters)).len())
            }
        };
    }
}

/// Every skill invoked so far, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Skills(Vec<InvokedSkill>);

impl Skills {
    pub(super) fn invoke(&mut self, name: &str, text: Option<&SkillText>, line: usize) {
        let earlier = self.0.iter().position(|skill| skill.name == name).map(|index| self.0.remove(index));
        let Some(text) = text.or(earlier.as_ref().map(|skill| &skill.text)).cloned() else { return };
        let is_attached = earlier.is_some_and(|skill| skill.is_attached);
        self.0.push(InvokedSkill { name: name.to_owned(), text, line, is_attached, is_forgotten: false });
    }

    /// A compaction lists the newest first, so each one that is new to this file is older than the last.
    pub(super) fn attach(&mut self, name: &str, text: &SkillText) {
        if let Some(skill) = self.0.iter_mut().find(|skill| skill.name == name) {
            skill.is_attached = true;
        } else {
            self.0.insert(
                0,
                InvokedSkill {
                    name: name.to_owned(),
                    text: text.clone(),
                    line: 0,
                    is_attached: true,
                    is_forgotten: false,
                },
            );
        }
    }

    pub(super) fn rewind(&mut self, line: usize) {
        self.0.retain(|skill| skill.line <= line || skill.is_attached);
    }

    pub(super) fn restart(&mut self) {
        self.0.iter_mut().for_each(|skill| skill.is_forgotten = !skill.is_attached);
    }

    pub(super) fn compacted(&mut self) {
        self.0.retain(|skill| !skill.is_forgotten);
        self.0.iter_mut().for_each(|skill| skill.is_attached = false);
    }

    /// Newest first. One that does not fit is skipped, so a small old skill can outlive a large newer one.
    pub(super) fn pack(&self, facts: &CompactionFacts) -> Vec<SkillFate> {
        let mut room = facts.skills_budget;
        let fate_of = |skill: &InvokedSkill| {
            let cost = facts.skill_cost(skill.text.units).min(facts.skill_cap);
            let (fate, kept_bytes) = match room.checked_sub(cost).filter(|_| !skill.is_forgotten) {
                None => (Fate::Dropped, 0),
                Some(left) => {
                    room = left;
                    let cut = facts.skill_cut(skill.text.units).map(|units| utf16_prefix(&skill.text, units).len());
                    cut.map_or((Fate::Kept, skill.text.len()), |bytes| (Fate::Truncated, bytes))
                }
            };
            SkillFate {
                name: skill.name.clone(),
                text: skill.text.clone(),
                fate,
                kept_bytes,
                loss: match fate {
                    _ if skill.is_forgotten => SkillLoss::Resumed,
                    Fate::Dropped => SkillLoss::NoRoom,
                    _ => SkillLoss::Unexplained,
                },
            }
        };
        self.0.iter().rev().map(fate_of).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::facts::Facts;
    use crate::model::text::utf16_len;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_caps_hold_and_nothing_that_fits_is_dropped(sizes in prop::collection::vec((1..30_000usize, "[a語😀]"), 1..14)) {
            let mut skills = Skills::default();
            for (index, (count, character)) in sizes.iter().enumerate() {
                skills.invoke(&index.to_string(), Some(&SkillText::new(character.repeat(*count).into())), index);
            }
            let mut spent = 0;
            for skill in skills.pack(Facts::default().compaction(None)) {
                let cost = ((utf16_len(&skill.text) + 2) / 4).min(5000);
                prop_assert_eq!(skill.fate == Fate::Dropped, spent + cost > 25_000);
                prop_assert!(utf16_len(&skill.text[..skill.kept_bytes]) <= 20_001);
                spent += if skill.fate == Fate::Dropped { 0 } else { cost };
            }
        }
    }
}
