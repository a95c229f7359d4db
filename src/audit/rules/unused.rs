use super::Check;
use crate::audit::draft::{Draft, Place};
use crate::audit::subject::Subject;
use crate::model::Source;
use crate::model::message::named;
use crate::model::text::Name;
use crate::read::files;
use crate::read::workspace::Origin;
use crate::read::workspace::services::{McpServer, in_tool_names};
use crate::read::workspace::skills::Skill;
use crate::report::audit::{Fix, Rule, Severity};

pub(super) const SKILL: Check = Check {
    rule: Rule::UnusedSkill,
    severity: Severity::Note,
    summary: "A skill that every session pays for and no recent one used",
    what: "A skill or command that was neither invoked nor read in the project's last 20 sessions, subagents included, \
        although at least three of them listed it. One that another project used in the last 30 days is left alone.",
    why: "Its description is in every request, and takes room in the listing from the skills that you do use.",
    example: "---\ndescription: Migrates the old billing tables.\n---",
    instead: "---\ndescription: Migrates the old billing tables.\ndisable-model-invocation: true\n---",
    find: skills,
};

pub(super) const MCP_SERVER: Check = Check {
    rule: Rule::UnusedMcpServer,
    severity: Severity::Note,
    summary: "An MCP server that every session pays for and no recent one used",
    what: "A configured server whose tools were not called in the project's last 20 sessions, subagents included, of \
        which there are at least three. The tokens are those of its tools' names, where a transcript records them.",
    why: "Its instructions and the names of its tools are in every request, and so are the tools' whole definitions \
        when they are not deferred.",
    example: "{ \"mcpServers\": { \"tickets\": { \"command\": \"tickets-mcp\" } } }",
    instead: "{ \"disabledMcpjsonServers\": [\"tickets\"] }    in .claude/settings.local.json",
    find: servers,
};

const RECENT_USE: jiff::SignedDuration = jiff::SignedDuration::from_hours(30 * 24);

/// The number of sessions that listed the skill, if it is unused.
pub(crate) fn idle_skill(subject: &Subject, skill: &Skill) -> Option<usize> {
    let (usage, source) = (subject.usage(), |name: &str| Source::Skill(Name::new(name)));
    let is_used_as = |alias: &String| usage.sessions.iter().any(|session| session.catalogue.has_used(&source(alias)));
    let is_used_elsewhere = skill.usage.is_some_and(|usage| subject.env.now.duration_since(usage.last) < RECENT_USE);
    usage.idle_for(&source(&skill.name)).filter(|_| !is_used_elsewhere && !skill.alias.iter().any(is_used_as))
}

pub(crate) fn idle_server(subject: &Subject, server: &McpServer) -> Option<usize> {
    subject.usage().idle_for(&Source::Server(Name::new(in_tool_names(&server.name))))
}

fn skills(subject: &Subject) -> Vec<Draft> {
    let check = |skill: &Skill| {
        let document =
            subject.document(&skill.document.path).filter(|_| skill.load.is_startup() && !skill.is_name_only)?;
        let offered = idle_skill(subject, skill)?;
        let message = message!("{} was used in none of the last {} sessions", named(&skill.name), offered);
        let help = "set disable-model-invocation: true, which keeps it for when you type it, or delete it";
        let place = Place::line(document, document.line_of_field(&["description"]));
        Some(place.report(message, Fix::Update, help).stake(subject.tokens(&skill.line(true))))
    };
    subject.workspace.skills.iter().filter_map(check).collect()
}

fn servers(subject: &Subject) -> Vec<Draft> {
    let check = |server: &McpServer| {
        let (offered, prefix) = (idle_server(subject, server)?, server.tool_prefix());
        let message =
            message!("no tool of the server {} was called in the last {} sessions", named(&server.name), offered);
        let listings = subject.usage().sessions.iter().filter_map(|session| session.catalogue.listed_tools.as_ref());
        let mut own = listings.map(|all| Vec::from_iter(all.iter().filter(|tool| tool.starts_with(&prefix)).cloned()));
        let tokens = own.find(|names| !names.is_empty()).map(|names| subject.tokens(&names.join("\n")));
        let help = "remove the server, or switch it off for this project with /mcp";
        Some(declaration(server).report(message, Fix::Delete, help).stake(tokens))
    };
    let own = subject
        .workspace
        .mcp_servers
        .iter()
        .filter(|server| server.load.is_startup() && server.origin != Origin::Managed);
    own.filter_map(check).collect()
}

/// Only the server's name is shown, since its settings may hold a key.
fn declaration(server: &McpServer) -> Place {
    let text = files::read_text(&server.path).unwrap_or_default();
    let key = format!("\"{}\"", server.name.rsplit(':').next().unwrap_or_default());
    let from = text.find("\"mcpServers\"").unwrap_or(0);
    let line = text[from..].find(&key).map_or(1, |at| text[..from + at].matches('\n').count() + 1);
    Place::quoting(&server.path, line, &key, 0..key.len())
}
