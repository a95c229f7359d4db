//! Claude Code's own tools and skills.

use super::namings::Author;
use super::{IdleVerdict, Judge, skill_source};
use crate::model::Message;
use crate::read::settings::extras::WORKFLOW;
use crate::read::workspace::skills::SkillUsage;
use crate::report::budget::ListingState;
use crate::startup::client_load::{OptionalTool, bundled_skills, idle_tools};

impl<'a> Judge<'a> {
    pub(crate) fn tools(&self) -> Vec<IdleVerdict<OptionalTool>> {
        let (facts, settings) = (self.subject.facts.startup(None), &self.subject.workspace.settings);
        let idle_in = |version| idle_tools(facts, settings, version, &self.usage().used);
        let offered: Vec<OptionalTool> =
            self.usage().sessions.iter().flat_map(|session| idle_in(session.version)).collect();
        let verdict = |tool: OptionalTool| {
            let offers = offered.iter().filter(|own| own.name == tool.name).count();
            IdleVerdict::new(tool, offers, || self.objection_to_removing(tool.name))
        };
        idle_in(Some(self.subject.facts.newest_client)).into_iter().map(verdict).collect()
    }

    /// These are to be listed by name, so an instruction that names one can still be followed.
    pub(crate) fn bundled_skills(&self) -> Vec<IdleVerdict<&'a str>> {
        let (facts, workspace) = (self.subject.facts.startup(None), self.subject.workspace);
        let listings = bundled_skills(facts, &workspace.settings);
        let mut verdicts = Vec::new();
        for ((skill, listing), usage) in facts.bundled_skills.iter().zip(listings).zip(&workspace.bundled_usage) {
            let (name, source) = (skill.name.as_str(), skill_source(&skill.name));
            let is_replaced = workspace.skills.iter().any(|own| own.name == name);
            if listing == ListingState::Described && !is_replaced && !self.usage().used.has_used(&source) {
                let objection = || self.objection_to_shortening(name, *usage);
                verdicts.push(IdleVerdict::new(name, self.usage().offers_of(&source), objection));
            }
        }
        verdicts
    }

    pub(super) fn objection_to_shortening(&self, skill: &str, usage: Option<SkillUsage>) -> Option<Message> {
        let allowed = || self.namings().of(skill, Author::is_rule);
        self.chosen_listing(skill).or_else(|| self.recent_use(usage)).or_else(allowed)
    }

    pub(super) fn objection_to_removing(&self, tool: &str) -> Option<Message> {
        if tool != WORKFLOW {
            return self.namings().of(tool, |_| true);
        }
        // The word alone is in most instructions, where it seldom means the tool.
        let in_prose = || ["Workflow tool", "`Workflow`"].iter().find_map(|name| self.namings().of(name, |_| true));
        self.chosen_workflows()
            .or_else(|| self.namings().saved_workflow())
            .or_else(|| self.namings().of(tool, Author::is_rule))
            .or_else(in_prose)
    }

    fn chosen_workflows(&self) -> Option<Message> {
        let settings = &self.subject.workspace.settings;
        let key = ["enableWorkflows", "disableWorkflows"].into_iter().find(|key| settings.get(&[key]).is_some());
        let variables = ["CLAUDE_CODE_WORKFLOWS", "CLAUDE_CODE_DISABLE_WORKFLOWS"];
        let variable = variables.into_iter().find(|name| settings.variable(name).is_some());
        key.or(variable).map(|switch| message!("you set {}", switch))
    }
}
