//! A listing of skills whose descriptions shrink alike when it is full. Then they go, and then whole skills do.

use super::listing::SkillListing;
use crate::facts::startup::{BundledSkill, StartupFacts};
use crate::model::{Tokenizer, Tokens};
use crate::read::workspace::Workspace;
use crate::read::workspace::skills::line_with_file;
use crate::report::budget::ListingState;

const OMISSION: [&str; 2] = ["features", "omit_skill_descriptions"];

pub(super) fn listing<'a>(
    workspace: &Workspace,
    facts: &'a StartupFacts,
    limit: Tokens,
    tokenizer: Tokenizer,
) -> SkillListing<'a> {
    let rate = facts.skill_listing_characters_per_token.of(tokenizer).0.max(1) as usize;
    let budget = (limit.float() * facts.skill_listing_fraction) as usize * rate;
    let listed = || workspace.skills.iter().filter(|skill| skill.load.is_startup());
    // Each line, with its line break, is rounded up to whole tokens.
    let sizes = |cap: usize| {
        let described = move |skill: &BundledSkill| {
            bare_line(skill).len() + Some(skill.columns.min(cap)).filter(|own| *own > 0).map_or(0, |own| own + 1)
        };
        let lines =
            facts.bundled_skills.iter().map(described).chain(listed().map(move |skill| skill.line_within(cap).len()));
        lines.map(move |bytes| (bytes + 1).next_multiple_of(rate))
    };
    let omits =
        workspace.settings.get(&OMISSION).and_then(|switch| switch.as_bool()).unwrap_or(facts.omits_skill_descriptions);
    let longest = if omits { 0 } else { facts.skill_description_max_characters };
    let caps: Vec<usize> = (1..=longest).collect();
    let cap = caps.partition_point(|cap| sizes(*cap).sum::<usize>() <= budget);
    let mut room = Some(budget);
    let mut states = sizes(cap).map(|bytes| {
        room = room.and_then(|room| room.checked_sub(bytes));
        room.map_or(ListingState::Hidden, |_| if cap > 0 { ListingState::Described } else { ListingState::NameOnly })
    });
    let bundled = facts.bundled_skills.iter().zip(&mut states).collect();
    let own = workspace
        .skills
        .iter()
        .map(|skill| skill.load.is_startup().then(|| states.next()).flatten().unwrap_or(ListingState::Hidden));
    SkillListing { budget, wanted: sizes(longest).sum(), own: own.collect(), bundled, description_cap: Some(cap) }
}

/// Gives the line of one of the client's own skills, without its description.
pub(super) fn bare_line(skill: &BundledSkill) -> String {
    line_with_file(&skill.name, "", &format!("r0/{}/SKILL.md", skill.name))
}
