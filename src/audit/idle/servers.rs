//! MCP servers: those that a file declares, and those that only the sessions show.

use std::collections::BTreeSet;

use super::{IdleVerdict, Judge};
use crate::model::message::named;
use crate::model::{Message, StartupSource};
use crate::read::event::server_of;
use crate::read::workspace::Supplier;
use crate::read::workspace::services::{CONNECTOR, McpServer, in_tool_names, undeclared_off_by};
use crate::timeline::opening::server_name;

#[derive(Clone)]
pub(crate) struct IdleServer<'a> {
    /// As `deniedMcpServers` takes it.
    pub(crate) name: String,
    pub(crate) declaration: Option<&'a McpServer>,
    /// The names of tools spell a space and a dot alike, so a connector's name cannot always be told from them.
    pub(crate) is_name_inferred: bool,
}

impl<'a> IdleServer<'a> {
    pub(super) fn declared(declaration: &'a McpServer) -> Self {
        Self { name: declaration.name.clone(), declaration: Some(declaration), is_name_inferred: false }
    }

    /// `recorded` are the names of the servers that sent instructions.
    pub(super) fn undeclared<'b>(spelling: &str, mut recorded: impl Iterator<Item = &'b String>) -> Self {
        let recorded = recorded.find(|name| in_tool_names(name) == spelling);
        let (name, is_name_inferred) = match (recorded, spelling.strip_prefix(&in_tool_names(CONNECTOR))) {
            (Some(name), _) => (name.clone(), false),
            (None, Some(service)) => (format!("{CONNECTOR}{}", service.replace('_', " ")), service.contains('_')),
            (None, None) => (spelling.to_owned(), false),
        };
        Self { name, declaration: None, is_name_inferred }
    }
}

impl<'a> Judge<'a> {
    /// All but those of plugins, which go off with their plugin or not at all.
    pub(crate) fn servers(&self) -> Vec<IdleVerdict<IdleServer<'a>>> {
        let running = self.subject.workspace.mcp_servers.iter().filter(|server| server.load.is_startup());
        let declared = running.filter(|server| server.origin != Supplier::Plugin).map(IdleServer::declared);
        let all = declared.chain(self.undeclared());
        let uncalled = all.filter(|server| !self.usage().used.has_used(&server_source(&server.name)));
        let verdict = |server: IdleServer<'a>| {
            let offers = self.usage().offers_of(&server_source(&server.name));
            IdleVerdict::new(server.clone(), offers, || self.objection_to_stopping(&server))
        };
        uncalled.map(verdict).collect()
    }

    pub(super) fn objection_to_stopping(&self, server: &IdleServer) -> Option<Message> {
        let connector = server.name.strip_prefix(CONNECTOR);
        match server.declaration {
            Some(declared) if declared.origin == Supplier::Managed => Some("your organisation provides it".into()),
            None if connector.is_none() => Some("no file here declares it, so what else it does is unknown".into()),
            Some(declared) => self.stand_in(declared).or_else(|| self.namings().of(&server.name, |_| true)),
            None => self.namings().of(connector?, |_| true),
        }
    }

    pub(super) fn stand_in(&self, server: &McpServer) -> Option<Message> {
        let copy = self.subject.workspace.mcp_servers.iter().find(|other| other.stands_in_for(server))?;
        Some(message!("{} is the same server, and would start in its place", named(&copy.name)))
    }

    /// The servers of the latest typed session that no file declares and no setting turns off.
    fn undeclared(&self) -> Vec<IdleServer<'a>> {
        let Some(latest) = self.usage().sessions.first().map(|session| &session.catalogue) else { return Vec::new() };
        let workspace = self.subject.workspace;
        let with_tools = latest.listed_tools.iter().flatten().filter_map(|tool| server_of(tool));
        let names = with_tools.chain(latest.instructing_servers.iter().map(String::as_str));
        let mut spellings: BTreeSet<String> = names.map(in_tool_names).collect();
        for declared in &workspace.mcp_servers {
            spellings.remove(&in_tool_names(&declared.name));
        }
        spellings.retain(|own| !own.starts_with("plugin_") && undeclared_off_by(&workspace.settings, own).is_none());
        spellings.iter().map(|spelling| self.spelt(spelling)).collect()
    }

    fn spelt(&self, spelling: &str) -> IdleServer<'a> {
        let recorded = self.usage().sessions.iter().flat_map(|session| &session.catalogue.instructing_servers);
        IdleServer::undeclared(spelling, recorded)
    }
}

pub(super) fn server_source(name: &str) -> StartupSource {
    StartupSource::Server(server_name(name))
}
