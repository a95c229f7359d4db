//! Which of the things that no session called can be turned off, and why the others stay on.
//!
//! The audit, `trim` and `review` all ask here, so that they give one answer.

mod built_in;
mod namings;
mod plugins;
mod servers;
mod standing;

use std::cell::OnceCell;

use super::subject::AuditSubject;
use super::usage::ProjectUsage;
use crate::model::figure::plural;
use crate::model::text::Name;
use crate::model::{Message, StartupSource};
use crate::read::workspace::agents::AgentFile;
use crate::read::workspace::skills::{Skill, SkillUsage, overridden};
use crate::read::workspace::{Load, Supplier};
use crate::timeline::catalogue::ENOUGH_SESSIONS;
use namings::{Author, Namings};
pub(crate) use plugins::Parts;
pub(crate) use servers::IdleServer;
pub(crate) use standing::Standing;

const RECENT_DAYS: i64 = 30;

/// What is found of a thing that no session called.
pub(crate) struct IdleVerdict<T> {
    pub(crate) thing: T,
    /// The number of typed sessions that did without it, or else why it stays on.
    pub(crate) idle_sessions: Result<usize, Message>,
}

impl<T> IdleVerdict<T> {
    /// Objections are looked for only when enough sessions were offered the thing.
    fn new(thing: T, offers: usize, objection: impl FnOnce() -> Option<Message>) -> Self {
        let reason = if offers < ENOUGH_SESSIONS { Some(too_few(offers)) } else { objection() };
        Self { thing, idle_sessions: reason.map_or(Ok(offers), Err) }
    }
}

fn too_few(offers: usize) -> Message {
    message!("{} had it, and it takes {} to judge", plural(offers, "typed session"), ENOUGH_SESSIONS)
}

pub(crate) struct Judge<'a> {
    subject: &'a AuditSubject<'a>,
    namings: OnceCell<Namings<'a>>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(subject: &'a AuditSubject<'a>) -> Self {
        Self { subject, namings: OnceCell::new() }
    }

    /// The user's and the project's skills and commands whose descriptions are listed.
    pub(crate) fn skills(&self) -> Vec<IdleVerdict<&'a Skill>> {
        let listed = self.subject.workspace.skills.iter().filter(|skill| is_own_and_listed(skill.origin, &skill.load));
        let uncalled = listed.filter(|skill| !skill.is_name_only && !self.has_used_skill(skill));
        let verdict = |skill: &'a Skill| {
            IdleVerdict::new(skill, self.usage().offers_of(&skill_source(&skill.name)), || {
                self.objection_to_hiding(skill)
            })
        };
        uncalled.map(verdict).collect()
    }

    /// The user's and the project's agents.
    pub(crate) fn agents(&self) -> Vec<IdleVerdict<&'a AgentFile>> {
        let listed = self.subject.workspace.agents.iter().filter(|agent| is_own_and_listed(agent.origin, &agent.load));
        let uncalled = listed.filter(|agent| !self.usage().used.has_used(&agent_source(&agent.name)));
        let verdict = |agent: &'a AgentFile| {
            IdleVerdict::new(agent, self.usage().offers_of(&agent_source(&agent.name)), || {
                self.objection_to_denying(agent)
            })
        };
        uncalled.map(verdict).collect()
    }

    fn objection_to_hiding(&self, skill: &Skill) -> Option<Message> {
        let front_matter = &skill.document.front_matter;
        if front_matter.values.contains_key("user-invocable") && !front_matter.is_true("user-invocable") {
            return Some("it cannot be typed, so nothing could call it once it is hidden".into());
        }
        let is_other = |author: Author| author.is_users_apart_from(&skill.document.path);
        let mut names = skill.alias.iter().chain([&skill.name]);
        self.chosen_listing(&skill.name)
            .or_else(|| self.recent_use(skill.usage))
            .or_else(|| names.find_map(|name| self.namings().of(name, is_other)))
    }

    fn objection_to_denying(&self, agent: &AgentFile) -> Option<Message> {
        if self.subject.facts.startup(None).is_builtin_agent(&agent.name) {
            return Some("Claude Code's own agent of that name would go off with it".into());
        }
        self.namings().of(&agent.name, |author| author.is_users_apart_from(&agent.document.path))
    }

    fn has_used_skill(&self, skill: &Skill) -> bool {
        skill.alias.iter().chain([&skill.name]).any(|name| self.usage().used.has_used(&skill_source(name)))
    }

    fn chosen_listing(&self, skill: &str) -> Option<Message> {
        overridden(&self.subject.workspace.settings, skill).map(|_| "your skillOverrides say how it is listed".into())
    }

    /// The client's record does not say in which project that was, so it may have been this one.
    fn recent_use(&self, usage: Option<SkillUsage>) -> Option<Message> {
        let days = self.subject.env.now.duration_since(usage?.last).as_hours() / 24;
        (days < RECENT_DAYS).then(|| message!("Claude Code recorded a use of it in the last {} days", RECENT_DAYS))
    }

    fn usage(&self) -> &'a ProjectUsage {
        self.subject.usage()
    }

    fn namings(&self) -> &Namings<'a> {
        self.namings.get_or_init(|| Namings::read(self.subject))
    }
}

fn is_own_and_listed(origin: Supplier, load: &Load) -> bool {
    load.is_startup() && !matches!(origin, Supplier::Plugin | Supplier::Managed)
}

fn skill_source(name: &str) -> StartupSource {
    StartupSource::Skill(Name::new(name))
}

fn agent_source(name: &str) -> StartupSource {
    StartupSource::Agent(Name::new(name))
}
