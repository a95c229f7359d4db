//! Which skills keep their description within the listing's budget.

use std::collections::HashSet;

use jiff::Timestamp;
use unicode_width::UnicodeWidthStr;

use super::conditions::TextConditions;
use crate::facts::startup::{BundledSkill, StartupFacts};
use crate::model::{Tokenizer, Tokens};
use crate::read::workspace::Workspace;
use crate::read::workspace::skills::{Skill, SkillUsage, description_cap};
use crate::report::budget::ListingState;

const SECONDS_PER_DAY: f64 = 86_400.0;

pub(crate) struct SkillListing<'a> {
    /// In display columns.
    pub(crate) budget: usize,
    /// The columns that it would take with every description.
    pub(crate) wanted: usize,
    /// One for each of the workspace's skills, in their order.
    pub(crate) own: Vec<ListingState>,
    pub(crate) bundled: Vec<(&'a BundledSkill, ListingState)>,
    /// The characters that each description keeps, in a listing that shortens all alike.
    pub(super) description_cap: Option<usize>,
}

struct ListingLine {
    state: ListingState,
    name_columns: usize,
    whole_columns: usize,
    /// `None` for a line that never loses its description.
    score: Option<f64>,
}

impl ListingLine {
    fn columns(&self) -> usize {
        match self.state {
            ListingState::Described => self.whole_columns + 1,
            ListingState::NameOnly => self.name_columns + 1,
            ListingState::Hidden => 0,
        }
    }
}

impl<'a> SkillListing<'a> {
    /// `limit` is the model's limit, and `tokenizer` the model's own.
    pub(crate) fn new(
        workspace: &Workspace,
        facts: &'a StartupFacts,
        limit: Tokens,
        tokenizer: Tokenizer,
        now: Timestamp,
    ) -> Self {
        if facts.shortens_descriptions {
            return super::even_listing::listing(workspace, facts, limit, tokenizer);
        }
        let listed = workspace.skills.iter().filter(|skill| skill.load.is_startup());
        let taken: HashSet<&str> = listed.map(|skill| skill.name.as_str()).collect();
        let own = workspace.skills.iter().map(|skill| own_line(skill, score(skill.usage, facts, now)));
        let cap = description_cap(&workspace.settings, facts);
        let conditions = TextConditions::new(facts, &workspace.settings, &[]);
        let bundled = facts.bundled_skills.iter().zip(&workspace.bundled_usage).map(|(skill, &usage)| ListingLine {
            state: if taken.contains(skill.name.as_str()) { ListingState::Hidden } else { conditions.offer(skill) },
            name_columns: "- ".len() + skill.name.len(),
            whole_columns: skill.capped_columns(cap),
            score: skill.competes.then(|| score(usage, facts, now)),
        });
        let mut lines: Vec<ListingLine> = own.chain(bundled).collect();
        if workspace.settings.listing_off_by().is_some() {
            lines.iter_mut().for_each(|line| line.state = ListingState::Hidden);
        }
        let (budget, wanted) = (budget(workspace, facts, limit, tokenizer), columns(&lines));
        if wanted > budget {
            ration(&mut lines, budget);
        }
        let mut states = lines.iter().map(|line| line.state);
        let own = states.by_ref().take(workspace.skills.len()).collect();
        Self { budget, wanted, own, description_cap: None, bundled: facts.bundled_skills.iter().zip(states).collect() }
    }
}

fn budget(workspace: &Workspace, facts: &StartupFacts, limit: Tokens, tokenizer: Tokenizer) -> usize {
    let settings = &workspace.settings;
    let fixed = settings.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET").and_then(|text| text.parse().ok());
    let fraction = settings.get(&["skillListingBudgetFraction"]).and_then(|fraction| fraction.as_f64());
    let characters = limit.float() * facts.skill_listing_characters_per_token.of(tokenizer).float();
    fixed
        .filter(|&columns| columns > 0)
        .unwrap_or((characters * fraction.unwrap_or(facts.skill_listing_fraction)) as usize)
}

/// The line breaks between the lines count too.
fn columns(lines: &[ListingLine]) -> usize {
    lines.iter().map(ListingLine::columns).sum::<usize>().saturating_sub(1)
}

/// Descriptions come back by falling score; one that does not fit is passed over.
fn ration(lines: &mut [ListingLine], budget: usize) {
    let competes = |line: &ListingLine| line.state == ListingState::Described && line.score.is_some();
    let mut ranking: Vec<usize> = (0..lines.len()).filter(|&index| competes(&lines[index])).collect();
    ranking.sort_by(|&one, &other| lines[other].score.unwrap_or(0.0).total_cmp(&lines[one].score.unwrap_or(0.0)));
    ranking.iter().for_each(|&index| lines[index].state = ListingState::NameOnly);
    let mut room = budget.saturating_sub(columns(lines));
    for index in ranking {
        let line = &mut lines[index];
        if let Some(left) = room.checked_sub(line.whole_columns.saturating_sub(line.name_columns)) {
            (room, line.state) = (left, ListingState::Described);
        }
    }
}

fn score(usage: Option<SkillUsage>, facts: &StartupFacts, now: Timestamp) -> f64 {
    usage.map_or(0.0, |usage| {
        let days = now.duration_since(usage.last).as_secs_f64() / SECONDS_PER_DAY;
        usage.count as f64 * 0.5f64.powf(days / facts.skill_usage_half_life_days).max(facts.skill_usage_floor)
    })
}

/// The client gives the Arabic ligature of lam and alef two columns, where Unicode gives it one.
fn width(line: &str) -> usize {
    line.split_inclusive('\u{644}').map(UnicodeWidthStr::width).sum()
}

fn own_line(skill: &Skill, score: f64) -> ListingLine {
    let state = match skill {
        _ if !skill.load.is_startup() => ListingState::Hidden,
        Skill { is_name_only: true, .. } => ListingState::NameOnly,
        _ => ListingState::Described,
    };
    ListingLine {
        state,
        name_columns: width(&skill.line(false)),
        whole_columns: width(&skill.line(true)),
        score: Some(score),
    }
}
