//! What every call paid for and no session called.

use std::collections::{BTreeMap, BTreeSet};

use super::{Candidate, set};
use crate::advise::whatif::{Bench, Change, Dropped};
use crate::model::figure::plural;
use crate::model::message::joined;
use crate::model::size::short;
use crate::model::text::Name;
use crate::model::{Message, Source, Tokens};
use crate::read::workspace::skills::overridden;
use crate::startup::client_load::{WORKFLOW, idle_tools};
use crate::timeline::catalogue::{Catalogue, ENOUGH_SESSIONS};

/// `used` is what the sessions and their subagents called.
pub(crate) fn unused(bench: &Bench, used: &Catalogue) -> Vec<Candidate> {
    if bench.sessions().filter(|session| session.timeline.catalogue.is_typed).count() < ENOUGH_SESSIONS {
        return Vec::new();
    }
    [added(bench, used), built_in(bench, used)].into_iter().flatten().collect()
}

/// Only what the latest session of some project still loaded.
fn added(bench: &Bench, used: &Catalogue) -> Option<Candidate> {
    let facts = bench.facts.startup(None);
    let with_parts = bench.sessions().filter(|session| !session.timeline.startup.parts.is_empty());
    let latest: BTreeMap<&str, _> = with_parts.map(|session| (session.timeline.project.as_str(), session)).collect();
    let parts =
        || latest.values().flat_map(|session| session.timeline.startup.parts.iter().map(move |part| (session, part)));
    let needed: BTreeSet<&str> =
        parts().filter(|(_, part)| used.has_used(&part.source)).filter_map(|(_, part)| part.plugin()).collect();
    let (mut idle, mut by_project) = (BTreeSet::new(), BTreeMap::<&str, Tokens>::new());
    for (session, part) in parts().filter(|(_, part)| !used.has_used(&part.source)) {
        let (kind, name) = match &part.source {
            Source::Skill(name) if overridden(session.settings, name).is_none() => (Dropped::Skill, name),
            Source::Agent(name) if !facts.is_builtin_agent(name) => (Dropped::Agent, name),
            Source::Server(name) => (Dropped::Mcp, name),
            _ => continue,
        };
        let key = match part.plugin() {
            Some(plugin) if needed.contains(plugin) => continue,
            Some(plugin) => (Dropped::Plugin, plugin),
            // Hiding it would move its text into the Workflow tool.
            None if name.as_str() == "workflow-authoring" => continue,
            None => (kind, name.as_str()),
        };
        idle.insert(key);
        *by_project.entry(&session.timeline.project).or_default() += part.tokens;
    }
    let tokens = by_project.into_values().max()?;
    let counts = [Dropped::Plugin, Dropped::Mcp, Dropped::Skill, Dropped::Agent].map(|kind| {
        let count = idle.iter().filter(|(own, _)| *own == kind).count();
        (count > 0).then(|| plural(count, kind.noun()))
    });
    tokens.is_positive().then(|| Candidate {
        id: "unused".into(),
        message: message!(
            "Turn off what you never called: {}, up to {} in every call.",
            joined(counts.iter().flatten(), ", "),
            short(tokens)
        ),
        drawback: "The model can no longer turn to them. trim leaves on what a hook, a plugin or an instruction needs, and then saves less.".into(),
        command: Some("ctxplan trim --only unused --write".into()),
        changes: idle.iter().map(|(kind, name)| Change::drop(*kind, name)).collect(),
        tokens: Some(tokens),
    })
}

fn built_in(bench: &Bench, used: &Catalogue) -> Option<Candidate> {
    let (latest, facts) = (bench.sessions().next_back()?, bench.facts.startup(None));
    let idle = idle_tools(facts, latest.settings, latest.timeline.evidence.version, used);
    let (workflows, tools): (Vec<&str>, Vec<&str>) =
        idle.iter().map(|tool| tool.name).partition(|tool| *tool == WORKFLOW);
    let mut changes: Vec<Change> = workflows.iter().flat_map(|_| set("enableWorkflows=false")).collect();
    changes.extend(tools.iter().map(|tool| Change::Drop(Dropped::Tool, Name::new(tool).into())));
    let denied = joined(tools.iter().map(|tool| message!("\"{}\"", *tool)), ", ");
    let entries = [
        workflows.first().map(|_| Message::from(r#""enableWorkflows": false"#)),
        tools.first().map(|_| message!("{}{}{}", r#""permissions": {"deny": ["#, denied, "]}")),
    ];
    (!idle.is_empty()).then(|| Candidate {
        id: "built-in".into(),
        message: message!("Turn off {} that you never called.", plural(idle.len(), "built-in tool")),
        drawback: message!("You do without {}.", joined(idle.iter().map(|tool| tool.purpose), ", ")),
        command: Some(message!("{}{}{}", "{", joined(entries.iter().flatten(), ", "), "}")),
        changes,
        tokens: None,
    })
}
