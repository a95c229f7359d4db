//! Finding subagents, and wording the line that each has in the listing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::plugins::holds;
use super::scan::{Scan, colon_name, stem};
use crate::read::workspace::agents::AgentFile;
use crate::read::workspace::document::MarkdownFile;
use crate::read::workspace::front_matter::FrontMatter;
use crate::read::workspace::plugins::Plugin;
use crate::read::workspace::{Load, SkipCause, Supplier};

/// What an agent with a `memory` gets on top of its own list.
const MEMORY_TOOLS: [&str; 3] = ["Write", "Edit", "Read"];

/// Strongest first: managed, the nearest project folder, the user's, then plugins.
pub(super) fn find(scan: &Scan, plugins: &[Plugin]) -> Vec<AgentFile> {
    let mut folders = scan.supplying("agents");
    folders.sort_by_key(|(origin, _)| *origin == Supplier::User);
    let (mut agents, mut seen) = (Vec::new(), HashSet::new());
    for (origin, folder) in folders {
        let documents = scan.markdown_below(&folder).into_iter().filter_map(|path| scan.read_once(&path, &mut seen));
        agents.extend(documents.map(|document| own(origin, document)));
    }
    for (plugin, path) in plugins.iter().flat_map(|plugin| plugin.agents.iter().map(move |path| (plugin, path))) {
        let files = if scan.tree.is_folder(path) { scan.markdown_below(path) } else { vec![path.clone()] };
        let documents = files.iter().filter(|file| holds(scan, plugin, file));
        let documents = documents.filter_map(|file| scan.read_once(file, &mut seen));
        agents.extend(documents.map(|document| of_plugin(plugin, path, document)));
    }
    let mut owners: HashMap<String, PathBuf> = HashMap::new();
    for agent in agents.iter_mut().filter(|agent| agent.load.is_startup()) {
        let limit = scan.facts.command_file_max_bytes;
        if agent.document.raw.len() as u64 > limit {
            agent.load = Load::Never(SkipCause::TooLarge(limit));
            continue;
        }
        let owner = owners.entry(agent.name.clone()).or_insert_with(|| agent.document.path.clone());
        if *owner != agent.document.path {
            agent.load = Load::Never(SkipCause::Shadowed(owner.clone()));
        } else {
            let denied = scan.settings.denies_agent(&agent.name).then_some("permissions.deny");
            agent.load = Load::unless(scan.settings.bare_by().or(denied).map(SkipCause::SwitchedOff));
        }
    }
    agents
}

fn own(origin: Supplier, document: MarkdownFile) -> AgentFile {
    let (name, description) = (document.front_matter.string("name"), document.front_matter.string("description"));
    let cause = match (name, description) {
        (None, _) => Some(SkipCause::Lacks("name")),
        (_, None) => Some(SkipCause::Lacks("description")),
        (Some(name), _) => (name.contains(':') || name.starts_with('-'))
            .then_some(SkipCause::Misplaced("agents whose name has no colon and no leading dash")),
    };
    let name = name.map_or_else(|| stem(&document.path), str::to_owned);
    let line = line(&name, description.unwrap_or_default(), &document.front_matter);
    AgentFile { origin, name, document, line, load: Load::unless(cause) }
}

fn of_plugin(plugin: &Plugin, folder: &Path, document: MarkdownFile) -> AgentFile {
    let front_matter = &document.front_matter;
    let inner =
        document.path.parent().filter(|parent| parent.starts_with(folder)).map(|parent| colon_name(parent, folder));
    let own = front_matter.text("name").unwrap_or_else(|| stem(&document.path));
    let parts = [plugin.name.clone(), inner.unwrap_or_default(), own];
    let name = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(":");
    let description = front_matter.text("description").unwrap_or_else(|| format!("Agent from {} plugin", plugin.name));
    let line = line(&name, &description.replace('<', "&lt;"), front_matter);
    AgentFile { origin: Supplier::Plugin, name, document, line, load: Load::Startup }
}

fn line(name: &str, description: &str, front_matter: &FrontMatter) -> String {
    let (mut allowed, refused) = (tool_names(front_matter, "tools"), tool_names(front_matter, "disallowedTools"));
    let has_memory = matches!(front_matter.string("memory"), Some("user" | "project" | "local"));
    if front_matter.values.contains_key("tools") && has_memory {
        allowed.extend(MEMORY_TOOLS.into_iter().filter(|tool| !allowed.contains(tool)).collect::<Vec<_>>());
    }
    let tools = if allowed.is_empty() || allowed.contains(&"*") {
        if refused.is_empty() { "All tools".to_owned() } else { format!("All tools except {}", refused.join(", ")) }
    } else {
        allowed.retain(|tool| !refused.contains(tool));
        if allowed.is_empty() { "None".to_owned() } else { allowed.join(", ") }
    };
    format!("- {name}: {} (Tools: {tools})", description.replace("\\n", "\n"))
}

/// Names are parted by commas or spaces, except in brackets: `Read, Bash(git *)`.
fn tool_names<'a>(front_matter: &'a FrontMatter, key: &'a str) -> Vec<&'a str> {
    let names = front_matter.strings(key).flat_map(|text| {
        let mut is_inside = false;
        text.split(move |character: char| {
            is_inside = character == '(' || (is_inside && character != ')');
            !is_inside && (character == ',' || character.is_whitespace())
        })
    });
    names.filter(|name| !name.is_empty()).collect()
}
