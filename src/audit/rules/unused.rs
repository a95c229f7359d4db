use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::idle::{IdleServer, IdleVerdict, Judge};
use crate::audit::subject::AuditSubject;
use crate::model::message::named;
use crate::read::files;
use crate::read::workspace::services::{McpServer, tool_prefix};
use crate::read::workspace::skills::Skill;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const SKILL: Check = Check {
    rule: AuditRule::UnusedSkill,
    severity: Severity::Note,
    summary: "A skill that every session pays for and no recent one used",
    what: "A skill or command that at least three of the project's last 20 typed sessions listed, and that no session of \
        that time invoked or read, headless runs and subagents included. One is left alone if a setting, an instruction, \
        an agent or another skill names it, or if any project used it in the last 30 days.",
    why: "Its description is in every request, and takes room in the listing from the skills that you do use.",
    example: "---\ndescription: Migrates the old billing tables.\n---",
    instead: "---\ndescription: Migrates the old billing tables.\ndisable-model-invocation: true\n---",
    find: skills,
};

pub(super) const MCP_SERVER: Check = Check {
    rule: AuditRule::UnusedMcpServer,
    severity: Severity::Note,
    summary: "An MCP server that every session pays for and no recent one used",
    what: "A server or claude.ai connector that at least three of the project's last 20 typed sessions had, and that no \
        session of that time used for a tool, a resource, a prompt or a hook. One is left alone if a hook, a setting, an \
        instruction, a skill or an agent names it, or if its plugin has to stay on. The tokens are those of its tools' \
        names, where a transcript records them.",
    why: "Its instructions and the names of its tools are in every request, and so are the tools' whole definitions \
        when they are not deferred.",
    example: "{ \"mcpServers\": { \"tickets\": { \"command\": \"tickets-mcp\" } } }",
    instead: "{ \"deniedMcpServers\": [{ \"serverName\": \"tickets\" }] }\nin .claude/settings.local.json",
    find: servers,
};

fn skills(subject: &AuditSubject) -> Vec<DraftFinding> {
    let check = |verdict: IdleVerdict<&Skill>| {
        let (skill, sessions) = (verdict.thing, verdict.idle_sessions.ok()?);
        let document = subject.document(&skill.document.path)?;
        let message = message!("{} was used in none of the last {} sessions", named(&skill.name), sessions);
        let help = "`ctxplan trim --only unused` keeps it for when you type it; disable-model-invocation: true does so \
            for everyone";
        let place = FindingPlace::line(document, document.line_of_field(&["description"]));
        Some(place.report(message, RemedyKind::Update, help).stake(subject.tokens(&skill.line(true))))
    };
    Judge::new(subject).skills().into_iter().filter_map(check).collect()
}

fn servers(subject: &AuditSubject) -> Vec<DraftFinding> {
    let (judge, sessions) = (Judge::new(subject), &subject.usage().sessions);
    let check = |verdict: IdleVerdict<IdleServer>| {
        let (server, offered) = (verdict.thing, verdict.idle_sessions.ok()?);
        let message =
            message!("no tool of the server {} was called in the last {} sessions", named(&server.name), offered);
        let prefix = tool_prefix(&server.name);
        let listings = sessions.iter().filter_map(|session| session.catalogue.listed_tools.as_ref());
        let mut own = listings.map(|all| Vec::from_iter(all.iter().filter(|tool| tool.starts_with(&prefix)).cloned()));
        let tokens = own.find(|names| !names.is_empty()).map(|names| subject.tokens(&names.join("\n")));
        let place = server.declaration.map_or(FindingPlace::file(&sessions.first()?.path), declaration);
        let help = "turn it off for this project with `ctxplan trim --only unused` or /mcp, or remove it";
        Some(place.report(message, RemedyKind::Delete, help).stake(tokens))
    };
    judge.servers().into_iter().chain(judge.servers_of_idle_plugins()).filter_map(check).collect()
}

/// Only the server's name is shown, since its settings may hold a key.
fn declaration(server: &McpServer) -> FindingPlace {
    let text = files::read_text(&server.path).unwrap_or_default();
    let key = format!("\"{}\"", server.name.rsplit(':').next().unwrap_or_default());
    let from = text.find("\"mcpServers\"").unwrap_or(0);
    let line = text[from..].find(&key).map_or(1, |at| text[..from + at].matches('\n').count() + 1);
    FindingPlace::quoting(&server.path, line, &key, 0..key.len())
}
