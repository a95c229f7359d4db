//! What the files of one project say of something that only a transcript has named.

use std::collections::BTreeSet;

use super::{IdleServer, Judge, is_own_and_listed};
use crate::model::Message;
use crate::read::settings::extras::{Extra, ExtraKind};
use crate::read::workspace::services::{CONNECTOR, in_tool_names};
use crate::read::workspace::{Load, Supplier};

/// Of the standings in several projects, the greatest holds for all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    /// No file here declares it.
    Undeclared,
    /// It loads no longer.
    Off,
    /// It can go off, under this name.
    Free(String),
    /// A hook, a plugin, an instruction or a setting needs it.
    Needed,
}

impl Standing {
    fn unless(objection: Option<Message>, name: &str) -> Self {
        objection.map_or_else(|| Self::Free(name.to_owned()), |_| Self::Needed)
    }
}

impl Judge<'_> {
    /// `server_names` are those of the servers that sent instructions, which spell a connector in full.
    pub(crate) fn standing(&self, extra: &Extra, server_names: &BTreeSet<String>) -> Standing {
        let name = extra.name.as_str();
        let standing = match extra.kind {
            ExtraKind::Plugin => self.standing_of_plugin(name),
            ExtraKind::Server => self.standing_of_server(name, server_names),
            ExtraKind::Skill => self.standing_of_skill(name),
            ExtraKind::Agent => self.standing_of_agent(name),
            ExtraKind::Tool => Some(Standing::unless(self.objection_to_removing(name), name)),
            ExtraKind::BundledSkill => self.standing_of_bundled_skill(name),
        };
        let is_named = || self.namings().of(name, |_| true).is_some();
        standing.unwrap_or_else(|| if is_named() { Standing::Needed } else { Standing::Undeclared })
    }

    fn standing_of_plugin(&self, name: &str) -> Option<Standing> {
        let namesakes = self.subject.workspace.plugins.iter().filter(|plugin| plugin.name == name);
        let standings = namesakes.map(|plugin| match plugin.load {
            Load::Startup => Standing::unless(self.objection_to_disabling(&self.parts(plugin)), &plugin.id),
            _ => Standing::Off,
        });
        standings.max()
    }

    fn standing_of_server(&self, spelling: &str, server_names: &BTreeSet<String>) -> Option<Standing> {
        let of_running = |server: IdleServer| Standing::unless(self.objection_to_stopping(&server), &server.name);
        let all = self.subject.workspace.mcp_servers.iter();
        let declared = all.filter(|own| own.origin != Supplier::Plugin && in_tool_names(&own.name) == spelling);
        let standings = declared.map(|server| match server.load {
            Load::Startup => of_running(IdleServer::declared(server)),
            _ => Standing::Off,
        });
        let undeclared = IdleServer::undeclared(spelling, server_names.iter());
        let is_known_connector = undeclared.name.starts_with(CONNECTOR) && !undeclared.is_name_inferred;
        standings.max().or_else(|| is_known_connector.then(|| of_running(undeclared)))
    }

    fn standing_of_skill(&self, name: &str) -> Option<Standing> {
        let namesakes = self.subject.workspace.skills.iter().filter(|skill| skill.name == name);
        let standings = namesakes.map(|skill| match skill.load {
            _ if is_own_and_listed(skill.origin, &skill.load) => {
                Standing::unless(self.objection_to_hiding(skill), name)
            }
            Load::Startup => Standing::Needed,
            _ => Standing::Off,
        });
        standings.max()
    }

    fn standing_of_agent(&self, name: &str) -> Option<Standing> {
        let namesakes = self.subject.workspace.agents.iter().filter(|agent| agent.name == name);
        let standings = namesakes.map(|agent| match agent.load {
            _ if is_own_and_listed(agent.origin, &agent.load) => {
                Standing::unless(self.objection_to_denying(agent), name)
            }
            Load::Startup => Standing::Needed,
            _ => Standing::Off,
        });
        standings.max()
    }

    /// A skill of the user's takes the place of its bundled namesake.
    fn standing_of_bundled_skill(&self, name: &str) -> Option<Standing> {
        let (bundled, workspace) = (&self.subject.facts.startup(None).bundled_skills, self.subject.workspace);
        let (_, usage) = bundled.iter().zip(&workspace.bundled_usage).find(|(skill, _)| skill.name == name)?;
        let is_replaced = workspace.skills.iter().any(|own| own.name == name);
        Some(if is_replaced {
            Standing::Needed
        } else {
            Standing::unless(self.objection_to_shortening(name, *usage), name)
        })
    }
}
