//! The settings that turn off, in this project, what `audit::idle` finds to have no effect but its listing.

use crate::audit::AuditSubject;
use crate::audit::idle::{IdleServer, IdleVerdict, Judge, Parts};
use crate::model::Message;
use crate::model::figure::plural;
use crate::model::message::{joined, named};
use crate::model::text::Name;
use crate::patch::{FileChange, FileEdit};
use crate::read::settings::LOCAL_FILE;
use crate::read::settings::extras::{Extra, ExtraKind, turning_off};
use crate::report::budget::{CutKind, ItemKind};
use crate::report::unused::Spared;
use crate::timeline::catalogue::ENOUGH_SESSIONS;

const MOST_NAMED: usize = 4;

pub(super) struct OffSwitch {
    /// Its id, after `unused:`.
    pub(super) place: Message,
    pub(super) kind: CutKind,
    pub(super) message: Message,
    pub(super) edit: FileEdit,
}

/// What can be turned off, and what stays on although no session called it.
pub(super) fn find(subject: &AuditSubject) -> (Vec<OffSwitch>, Vec<Spared>) {
    let mut found = UnusedFind { subject, switches: Vec::new(), spared: Vec::new() };
    if lack_of_evidence(subject).is_none() {
        let judge = Judge::new(subject);
        found.plugins(&judge);
        found.servers(&judge);
        found.skills(&judge);
        found.agents(&judge);
        found.built_in(&judge);
    }
    (found.switches, found.spared)
}

/// Why nothing can be called unused, if that is so.
pub(super) fn lack_of_evidence(subject: &AuditSubject) -> Option<Message> {
    if subject.is_project_only {
        return Some("--project-only reads no sessions, so nothing is known to be unused".into());
    }
    let typed = subject.usage().sessions.len();
    (typed < ENOUGH_SESSIONS).then(|| {
        let sessions = plural(typed, "session");
        message!(
            "this project has {} that a person typed in, and it takes {} to call anything unused",
            sessions,
            ENOUGH_SESSIONS
        )
    })
}

struct UnusedFind<'a> {
    subject: &'a AuditSubject<'a>,
    switches: Vec<OffSwitch>,
    spared: Vec<Spared>,
}

impl UnusedFind<'_> {
    /// Notes what stays on, and gives the rest, each with the number of sessions that did without it.
    fn sift<T>(&mut self, kind: ItemKind, verdicts: Vec<IdleVerdict<T>>, name: impl Fn(&T) -> &str) -> Vec<(T, usize)> {
        let mut idle = Vec::new();
        for IdleVerdict { thing, idle_sessions } in verdicts {
            match idle_sessions {
                Ok(sessions) => idle.push((thing, sessions)),
                Err(reason) => self.spared.push(Spared { kind, name: Name::new(name(&thing)), reason }),
            }
        }
        idle
    }

    fn offer(&mut self, place: Message, kind: CutKind, message: Message, extras: &[Extra]) {
        let edit =
            FileEdit::new(self.subject.workspace.cwd.join(LOCAL_FILE), FileChange::Merge(turning_off(extras).into()));
        self.switches.push(OffSwitch { place, kind, message, edit });
    }

    fn plugins(&mut self, judge: &Judge) {
        for (Parts { plugin, skills, .. }, sessions) in self.sift(ItemKind::Plugin, judge.plugins(), |it| &it.plugin.id)
        {
            let commands: Vec<String> = skills.iter().map(|skill| format!("/{}", skill.name)).collect();
            let loss = (!commands.is_empty()).then(|| message!(" You can no longer type {}.", listed(&commands)));
            let id = named(&plugin.id);
            let message =
                message!("Turn off the plugin {} here: none of the last {} sessions used it.{}", id, sessions, loss);
            let extras = [ExtraKind::Plugin.named(&plugin.id)];
            self.offer(message!("plugin:{}", Name::new(&plugin.name)), CutKind::DisablePlugin, message, &extras);
        }
    }

    fn servers(&mut self, judge: &Judge) {
        for (IdleServer { name, is_name_inferred, .. }, sessions) in
            self.sift(ItemKind::Mcp, judge.servers(), |it| &it.name)
        {
            let doubt = is_name_inferred.then_some(" Its name is inferred from its tools, so compare it with /mcp.");
            let message = message!(
                "Turn off the MCP server {} here: none of the last {} sessions used it.{}",
                named(&name),
                sessions,
                doubt
            );
            let extras = [ExtraKind::Server.named(&name)];
            self.offer(message!("mcp:{}", Name::new(&name)), CutKind::DisableServer, message, &extras);
        }
    }

    fn skills(&mut self, judge: &Judge) {
        let idle = self.sift(ItemKind::Skill, judge.skills(), |skill| &skill.name);
        let names: Vec<&str> = idle.iter().map(|(skill, _)| &*skill.name).collect();
        if !names.is_empty() {
            let (count, shown) = (plural(names.len(), "skill"), listed(&names));
            let message =
                message!("Stop listing {} that no recent session used ({}). You can still type them.", count, shown);
            self.offer("skills".into(), CutKind::HideSkills, message, &of_kind(ExtraKind::Skill, &names));
        }
    }

    fn agents(&mut self, judge: &Judge) {
        let idle = self.sift(ItemKind::Agent, judge.agents(), |agent| &agent.name);
        let names: Vec<&str> = idle.iter().map(|(agent, _)| &*agent.name).collect();
        if !names.is_empty() {
            let message = message!(
                "Turn off {} that no recent session called ({}).",
                plural(names.len(), "agent"),
                listed(&names)
            );
            self.offer("agents".into(), CutKind::HideAgents, message, &of_kind(ExtraKind::Agent, &names));
        }
    }

    fn built_in(&mut self, judge: &Judge) {
        let tools = self.sift(ItemKind::Client, judge.tools(), |tool| tool.name);
        let skills = self.sift(ItemKind::Skill, judge.bundled_skills(), |name| name);
        let skills: Vec<&str> = skills.into_iter().map(|(name, _)| name).collect();
        let tool_names: Vec<&str> = tools.iter().map(|(tool, _)| tool.name).collect();
        let extras = [of_kind(ExtraKind::Tool, &tool_names), of_kind(ExtraKind::BundledSkill, &skills)].concat();
        let mut actions = Vec::new();
        if !tools.is_empty() {
            actions.push(message!("do without {}", joined(tools.iter().map(|(tool, _)| tool.purpose), ", ")));
        }
        if !skills.is_empty() {
            actions.push(message!("list {} by name only", plural(skills.len(), "bundled skill")));
        }
        if !actions.is_empty() {
            let message =
                message!("Turn off what no recent session used of Claude Code's own: {}.", joined(actions, "; "));
            self.offer("built-in".into(), CutKind::DisableBuiltIn, message, &extras);
        }
    }
}

fn of_kind(kind: ExtraKind, names: &[&str]) -> Vec<Extra> {
    names.iter().map(|name| kind.named(name)).collect()
}

fn listed(names: &[impl AsRef<str>]) -> Message {
    let more = (names.len() > MOST_NAMED).then_some(", …");
    message!("{}{}", joined(names.iter().take(MOST_NAMED).map(named), ", "), more)
}
