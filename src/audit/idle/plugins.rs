//! Plugins. One goes off only if all that it has is known to wait for a call.

use std::path::Path;

use serde_json::Value;

use super::namings::Author;
use super::servers::{IdleServer, server_source};
use super::{IdleVerdict, Judge, agent_source, skill_source};
use crate::model::message::named;
use crate::model::text::is_among;
use crate::model::{Message, Notices, StartupSource};
use crate::read::settings::{Scope, read_object};
use crate::read::workspace::agents::AgentFile;
use crate::read::workspace::plugins::Plugin;
use crate::read::workspace::services::McpServer;
use crate::read::workspace::skills::Skill;
use crate::read::workspace::{Load, LoadTrigger, Supplier};

/// The keys of a manifest or a marketplace entry that only describe the plugin.
const DESCRIBING_KEYS: &str = "$schema name displayName version description author homepage repository license \
    keywords category tags source strict";
/// The files and folders, in lower case, that the client does nothing with by itself or that only add to a listing.
const PASSIVE_NAMES: &str = ".claude-plugin .mcp.json skills commands agents .git .gitattributes .github .gitignore \
    .ds_store .in_use license licence notice assets docs examples images references scripts templates tests";
const PASSIVE_EXTENSIONS: &str = "md txt png jpg jpeg gif svg";

/// A plugin that loads, with what it adds to the listings.
#[derive(Clone)]
pub(crate) struct Parts<'a> {
    pub(crate) plugin: &'a Plugin,
    pub(crate) skills: Vec<&'a Skill>,
    agents: Vec<&'a AgentFile>,
    servers: Vec<&'a McpServer>,
}

impl Parts<'_> {
    fn listed(&self) -> impl Iterator<Item = StartupSource> {
        let skills = self.skills.iter().filter(|skill| skill.load.is_startup()).map(|skill| skill_source(&skill.name));
        let agents = self.agents.iter().map(|agent| agent_source(&agent.name));
        skills.chain(agents).chain(self.servers.iter().map(|server| server_source(&server.name)))
    }
}

impl<'a> Judge<'a> {
    /// Judges the plugins that have a part which no session called.
    pub(crate) fn plugins(&self) -> Vec<IdleVerdict<Parts<'a>>> {
        let verdict = |parts: Parts<'a>| {
            let is_used = |source: StartupSource| self.usage().used.has_used(&source);
            if parts.skills.iter().any(|skill| self.has_used_skill(skill)) || parts.listed().any(is_used) {
                let reason = "some of it is in use, and a plugin goes off only as a whole".into();
                let has_idle_part = !parts.listed().all(is_used);
                return has_idle_part.then_some(IdleVerdict { thing: parts, idle_sessions: Err(reason) });
            }
            let offers = parts.listed().map(|source| self.usage().offers_of(&source)).min();
            let offers = offers.unwrap_or(self.usage().sessions.len());
            Some(IdleVerdict::new(parts.clone(), offers, || self.objection_to_disabling(&parts)))
        };
        self.enabled_plugins().map(|plugin| self.parts(plugin)).filter_map(verdict).collect()
    }

    pub(crate) fn servers_of_idle_plugins(&self) -> Vec<IdleVerdict<IdleServer<'a>>> {
        let mut verdicts = Vec::new();
        for IdleVerdict { thing: parts, idle_sessions } in self.plugins() {
            let verdict =
                |server| IdleVerdict { thing: IdleServer::declared(server), idle_sessions: idle_sessions.clone() };
            verdicts.extend(parts.servers.into_iter().map(verdict));
        }
        verdicts
    }

    fn enabled_plugins(&self) -> impl Iterator<Item = &'a Plugin> {
        self.subject.workspace.plugins.iter().filter(|plugin| plugin.load.is_startup())
    }

    pub(super) fn parts(&self, plugin: &'a Plugin) -> Parts<'a> {
        let (workspace, prefix) = (self.subject.workspace, format!("{}:", plugin.name));
        let is_its = |origin: Supplier, name: &str| origin == Supplier::Plugin && name.starts_with(&prefix);
        let agents = workspace.agents.iter().filter(|agent| agent.load.is_startup());
        let servers = workspace.mcp_servers.iter().filter(|server| server.load.is_startup());
        Parts {
            plugin,
            skills: workspace.skills.iter().filter(|skill| is_its(skill.origin, &skill.name)).collect(),
            agents: agents.filter(|agent| is_its(agent.origin, &agent.name)).collect(),
            servers: servers.filter(|own| is_its(own.origin, own.name.trim_start_matches("plugin:"))).collect(),
        }
    }

    pub(super) fn objection_to_disabling(&self, parts: &Parts) -> Option<Message> {
        let plugin = parts.plugin;
        let active_part = self.active_file(plugin).or_else(|| active_key(plugin));
        active_part
            .map(|name| message!("it has {}, which may work without being called", named(name)))
            .or_else(|| self.tie_to_other_plugin(plugin))
            .or_else(|| self.unlisted_dependency(plugin))
            .or_else(|| self.chosen_plugin(plugin))
            .or_else(|| parts.skills.iter().find_map(|skill| self.need_of_skill(skill)))
            .or_else(|| parts.servers.iter().find_map(|server| self.stand_in(server)))
            .or_else(|| self.naming_of_plugin(parts))
            .or_else(|| parts.listed().next().is_none().then(|| "it adds nothing to a listing".into()))
    }

    /// The first file or folder at its top that is not known to be passive.
    fn active_file(&self, plugin: &Plugin) -> Option<String> {
        let lower = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
        let is_passive = |path: &Path| {
            is_among(&lower(path.file_name()), PASSIVE_NAMES)
                || is_among(&lower(path.extension()), PASSIVE_EXTENSIONS)
                || plugin.lists_from(path)
                || self.is_empty_hooks_folder(path)
        };
        let active = self.subject.tree.children(plugin.folder.as_ref()?).into_iter().find(|path| !is_passive(path))?;
        Some(active.file_name()?.to_string_lossy().into_owned())
    }

    fn is_empty_hooks_folder(&self, folder: &Path) -> bool {
        let (tree, file) = (self.subject.tree, folder.join("hooks.json"));
        let is_empty = || read_object(tree, &file, &mut Notices::default()).is_some_and(|hooks| hooks.is_empty());
        folder.ends_with("hooks") && tree.children(folder).len() == 1 && is_empty()
    }

    fn tie_to_other_plugin(&self, plugin: &Plugin) -> Option<Message> {
        self.enabled_plugins().filter(|other| other.id != plugin.id).find_map(|other| {
            let as_namesake = (other.name == plugin.name).then_some("has the same name");
            let as_dependent = other.dependencies().any(|name| plugin.goes_by(name)).then_some("depends on it");
            let tie = as_dependent.or(as_namesake)?;
            Some(message!("the plugin {} {}", named(&other.id), tie))
        })
    }

    fn unlisted_dependency(&self, plugin: &Plugin) -> Option<Message> {
        let name = plugin.dependencies().find(|name| !self.enabled_plugins().any(|other| other.goes_by(name)))?;
        Some(message!("its dependency {} may be on only through it", named(name)))
    }

    /// Every install is recorded in the user's or the project's settings, so only a stronger layer shows a choice.
    fn chosen_plugin(&self, plugin: &Plugin) -> Option<Message> {
        let keys = ["enabledPlugins", &plugin.id];
        let (layer, _) = self.subject.workspace.settings.all(&keys).find(|(layer, _)| layer.scope >= Scope::Local)?;
        Some(message!("it is turned on in {}", layer.scope.label()))
    }

    /// `skillOverrides` does not reach a plugin's skills, so none can be typed once the plugin is off.
    fn need_of_skill(&self, skill: &Skill) -> Option<Message> {
        let is_for_typing = skill.load == Load::OnDemand(LoadTrigger::Typed);
        let typed = is_for_typing.then(|| message!("its {} is there to be typed", named(format!("/{}", skill.name))));
        typed.or_else(|| self.recent_use(skill.usage))
    }

    /// The user's own files may name a part without its plugin's prefix.
    fn naming_of_plugin(&self, parts: &Parts) -> Option<Message> {
        let own = parts.plugin.name.as_str();
        let skills = parts.skills.iter().map(|skill| &skill.name);
        let agents = parts.agents.iter().map(|agent| &agent.name);
        let names = skills.chain(agents).chain(parts.servers.iter().map(|server| &server.name));
        let mut short_names = names.filter_map(|name| name.rsplit(':').next());
        let by_full_name = self.namings().of(own, |author| author.plugin != Some(own));
        by_full_name.or_else(|| short_names.find_map(|name| self.namings().of(name, Author::is_users)))
    }
}

/// The first key of its manifest or marketplace entry that is not known to be passive.
fn active_key(plugin: &Plugin) -> Option<String> {
    let is_passive = |key: &str, value: &Value| {
        let mut values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
        match key {
            "skills" | "commands" | "agents" => values.all(Value::is_string),
            // The servers in a bundle cannot be read, so nothing is known of their use.
            "mcpServers" => values.all(|own| own.as_str().is_none_or(|path| path.ends_with(".json"))),
            "dependencies" => true,
            _ => is_among(key, DESCRIBING_KEYS),
        }
    };
    plugin.keys().find(|(key, value)| !is_passive(key, value)).map(|(key, _)| key.to_owned())
}
