//! Turning off, in this project's settings, what every call pays for and no session called.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Map, Value, json};

use super::{Candidate, Stage};
use crate::audit::Subject;
use crate::audit::rules::unused::{idle_server, idle_skill};
use crate::facts::NEWEST_CLIENT;
use crate::model::figure::plural;
use crate::model::message::{joined, named};
use crate::model::text::Name;
use crate::model::{Message, Source, Tokens};
use crate::patch::{Action, Edit};
use crate::read::settings::{LOCAL_FILE, SHARED_FILE};
use crate::read::workspace::Origin;
use crate::read::workspace::plugins::Plugin;
use crate::read::workspace::services::{DENIED, McpServer, UNAPPROVED};
use crate::read::workspace::skills::overridden;
use crate::report::budget::{CutKind, Listing};
use crate::startup::client_load::{bundled_skills, idle_tools};
use crate::timeline::catalogue::ENOUGH_SESSIONS;

const MOST_NAMED: usize = 4;
/// Settings are few, so each is recounted by itself.
const SIZE: Tokens = Tokens(u64::MAX);

pub(super) fn all(subject: &Subject) -> Vec<Candidate> {
    let mut all = Vec::from_iter(deferred_tools(subject));
    if subject.usage().sessions.len() >= ENOUGH_SESSIONS {
        let (workspace, named) = (subject.workspace, named_in_instructions(subject));
        all.extend(workspace.plugins.iter().filter_map(|own| plugin(subject, own)));
        all.extend(workspace.mcp_servers.iter().filter_map(|own| server(subject, own)));
        all.extend([skills(subject, &named), agents(subject, &named), built_in(subject)].into_iter().flatten());
    }
    all
}

fn setting(subject: &Subject, kind: CutKind, place: Message, message: Message, values: Value) -> Candidate {
    let path = subject.workspace.cwd.join(if subject.is_project_only { SHARED_FILE } else { LOCAL_FILE });
    Candidate {
        message,
        snippet: Some(values.to_string()),
        edits: vec![Edit::new(&path, Action::Merge(values))],
        size: SIZE,
        ..Candidate::new(Stage::Unused, kind, place, &path)
    }
}

/// A skill or agent that the instructions ask for is needed, however seldom.
fn named_in_instructions<'a>(subject: &'a Subject) -> HashSet<&'a str> {
    let is_break = |character: char| !character.is_alphanumeric() && !"-_:".contains(character);
    let spans = subject.instructions().flat_map(|own| own.outline.spans.iter().map(|span| own.text(span)));
    let preloaded = subject.workspace.agents.iter().flat_map(|agent| agent.document.front_matter.strings("skills"));
    spans.chain(preloaded).flat_map(|text| text.split(is_break)).collect()
}

fn listed(names: &[&str]) -> Message {
    message!(
        "{}{}",
        joined(names.iter().take(MOST_NAMED).map(named), ", "),
        (names.len() > MOST_NAMED).then_some(", …")
    )
}

fn is_editable(origin: Origin) -> bool {
    !matches!(origin, Origin::Plugin | Origin::Managed)
}

fn skills(subject: &Subject, named: &HashSet<&str>) -> Option<Candidate> {
    let listed_now =
        subject.workspace.skills.iter().filter(|skill| skill.load.is_startup() && is_editable(skill.origin));
    let idle = listed_now
        .filter(|skill| !skill.is_name_only && !named.contains(&*skill.name) && idle_skill(subject, skill).is_some());
    let names: Vec<&str> = idle.map(|skill| &*skill.name).collect();
    let overrides: Map<_, _> = names.iter().map(|name| (name.to_string(), "user-invocable-only".into())).collect();
    let message = message!(
        "Stop listing {} that no recent session used ({}). You can still type them.",
        plural(names.len(), "skill"),
        listed(&names)
    );
    (!names.is_empty())
        .then(|| setting(subject, CutKind::HideSkills, "skills".into(), message, json!({"skillOverrides": overrides})))
}

fn is_idle_agent(subject: &Subject, name: &str) -> bool {
    subject.usage().idle_for(&Source::Agent(Name::new(name))).is_some()
}

fn agents(subject: &Subject, named: &HashSet<&str>) -> Option<Candidate> {
    let listed_now =
        subject.workspace.agents.iter().filter(|agent| agent.load.is_startup() && is_editable(agent.origin));
    let mut names: Vec<&str> = listed_now.map(|agent| &*agent.name).collect();
    // Commands and skills hand work to agents by name.
    let is_called_for = |name: &str| {
        subject.documents.iter().any(|own| own.name != name && !own.is_memory() && own.source.contains(name))
    };
    names.retain(|name| !named.contains(name) && is_idle_agent(subject, name) && !is_called_for(name));
    let denials: Vec<String> = names.iter().map(|name| format!("Agent({name})")).collect();
    let message =
        message!("Turn off {} that no recent session called ({}).", plural(names.len(), "agent"), listed(&names));
    (!names.is_empty()).then(|| {
        setting(subject, CutKind::HideAgents, "agents".into(), message, json!({"permissions": {"deny": denials}}))
    })
}

fn server(subject: &Subject, server: &McpServer) -> Option<Candidate> {
    let sessions = idle_server(subject, server).filter(|_| server.load.is_startup() && is_editable(server.origin))?;
    let values = if server.origin == Origin::Project {
        json!({UNAPPROVED: [server.name]})
    } else {
        json!({DENIED: [{"serverName": server.name}]})
    };
    let message = message!(
        "Turn off the MCP server {} here: none of the last {} sessions called it.",
        named(&server.name),
        sessions
    );
    Some(setting(subject, CutKind::DisableServer, message!("mcp:{}", Name::new(&server.name)), message, values))
}

/// Hooks, styles and language servers work without being called, so a plugin that may have one is left on.
fn plugin(subject: &Subject, plugin: &Plugin) -> Option<Candidate> {
    let (workspace, folder, prefix) = (subject.workspace, plugin.folder.as_ref()?, format!("{}:", plugin.name));
    let has_hook = workspace.hooks.iter().any(|hook| hook.path.as_ref().is_some_and(|path| path.starts_with(folder)));
    let has_style =
        workspace.output_styles.iter().any(|style| style.load.is_startup() && style.name.starts_with(&prefix));
    let is_used =
        |name: &str| subject.usage().sessions.iter().any(|own| own.catalogue.has_used(&Source::Skill(Name::new(name))));
    let mut skills =
        workspace.skills.iter().filter(|skill| skill.origin == Origin::Plugin && skill.name.starts_with(&prefix));
    let mut agents = workspace.agents.iter().filter(|agent| agent.name.starts_with(&prefix));
    let mut servers =
        workspace.mcp_servers.iter().filter(|server| server.name.starts_with(&format!("plugin:{prefix}")));
    let is_idle =
        skills.all(
            |skill| if skill.load.is_startup() { idle_skill(subject, skill).is_some() } else { !is_used(&skill.name) },
        ) && agents.all(|agent| is_idle_agent(subject, &agent.name))
            && servers.all(|server| idle_server(subject, server).is_some());
    let works_unasked = has_hook || has_style || subject.exists(&folder.join(".lsp.json"));
    let message = message!("Turn off the plugin {} here: no recent session used any part of it.", named(&plugin.id));
    let (place, values) =
        (message!("plugin:{}", Name::new(&plugin.name)), json!({"enabledPlugins": {&plugin.id: false}}));
    (is_idle && !works_unasked).then(|| setting(subject, CutKind::DisablePlugin, place, message, values))
}

fn built_in(subject: &Subject) -> Option<Candidate> {
    let (facts, settings, sessions) =
        (subject.facts.startup(None), &subject.workspace.settings, &subject.usage().sessions);
    let called: BTreeSet<String> =
        sessions.iter().flat_map(|session| session.catalogue.tools.iter().cloned()).collect();
    let tools = idle_tools(facts, settings, Some(NEWEST_CLIENT), &called);
    let (workflows, denied): (Vec<&str>, Vec<&str>) =
        tools.iter().map(|(tool, _)| *tool).partition(|tool| *tool == "Workflow");
    let offered = facts
        .bundled_skills
        .iter()
        .zip(bundled_skills(facts, settings))
        .filter(|(_, state)| *state == Listing::Described);
    let is_own = |name: &str| subject.workspace.skills.iter().any(|skill| skill.name == name);
    let is_idle = |name: &&String| {
        overridden(settings, name).is_none()
            && !is_own(name)
            && subject.usage().idle_for(&Source::Skill(Name::new(name))).is_some()
    };
    let skills: Map<_, _> =
        offered.map(|(skill, _)| &skill.name).filter(is_idle).map(|name| (name.clone(), "name-only".into())).collect();
    let actions = [
        (!tools.is_empty()).then(|| message!("do without {}", joined(tools.iter().map(|(_, purpose)| *purpose), ", "))),
        (!skills.is_empty()).then(|| message!("list {} by name only", plural(skills.len(), "bundled skill"))),
    ];
    let values = [
        ("enableWorkflows", (!workflows.is_empty()).then_some(json!(false))),
        ("permissions", (!denied.is_empty()).then(|| json!({"deny": denied}))),
        ("skillOverrides", (!skills.is_empty()).then_some(Value::Object(skills))),
    ];
    let values: Map<_, _> = values.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
    let message = message!(
        "Turn off what no recent session used of Claude Code's own: {}.",
        joined(actions.into_iter().flatten(), "; ")
    );
    (!values.is_empty()).then(|| setting(subject, CutKind::DisableBuiltIn, "built-in".into(), message, values.into()))
}

/// Tools are deferred unless one of these variables says otherwise.
fn deferred_tools(subject: &Subject) -> Option<Candidate> {
    ["ENABLE_TOOL_SEARCH", "ANTHROPIC_BASE_URL"].iter().find_map(|name| subject.workspace.settings.variable(name))?;
    let message =
        "Let tools load when they are needed, and not in full at startup. A gateway must support that.".into();
    Some(setting(subject, CutKind::DeferTools, "tools".into(), message, json!({"env": {"ENABLE_TOOL_SEARCH": "true"}})))
}
