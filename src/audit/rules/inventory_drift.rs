use std::collections::BTreeSet;
use std::ops::Range;

use super::Check;
use crate::audit::document::{Document, Kind};
use crate::audit::draft::{Draft, Place};
use crate::audit::outline::{Form, range_of};
use crate::audit::subject::Subject;
use crate::audit::wording::{Wording, nearest};
use crate::model::text::named;
use crate::read::workspace::{Load, Trigger};
use crate::report::audit::{Fix, Rule, Severity};

pub(super) const CHECK: Check = Check {
    rule: Rule::InventoryDrift,
    severity: Severity::Warning,
    summary: "A written list of skills, agents or commands that differs from the disk",
    what: "A list or table of skills, agents or commands, at least half of which are the project's, that names one \
        which does not exist or leaves out one which does. A list that calls itself a selection may leave some out.",
    why: "The model is sent the real list anyway. The written one costs tokens, and sends it looking for what is gone.",
    example: "## Skills\n- `release`\n- `deploy`    (removed last month)",
    instead: "(no list: each skill's description already says when to use it)",
    find,
};

const KINDS: [(Kind, &str, &str); 3] = [
    (Kind::Skill, "skill", "skill|skills|competences|技能"),
    (Kind::Agent, "agent", "agent|agents|subagent*|代理|智能体"),
    (Kind::Command, "command", "command|commands|commandes|命令|指令"),
];
const SELECTION: &str =
    "key|main|common|useful|some|including|example*|e g|such as|relevant|related|principa*|utiles|常用|主要|例如";
/// Claude Code's own, which are on no disk.
const BUILT_IN: &str = "clear compact config context doctor explore general-purpose help memory model plan resume";

struct Inventory<'a> {
    /// The words that say what is listed.
    title: Wording,
    names: Vec<&'a str>,
}

fn find(subject: &Subject) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for document in subject.about_project().filter(|document| document.is_instructions() || document.is_memory()) {
        let inventories = inventories(document);
        for (kind, noun, titles) in KINDS {
            let mut is_first = true;
            for inventory in inventories.iter().filter(|inventory| inventory.title.has(titles)) {
                let own = names_on_disk(subject, kind);
                let found = inventory.names.iter().filter(|name| own.contains(&name.to_lowercase())).count();
                if found == 0 || found * 2 < inventory.names.len() {
                    continue;
                }
                drafts.extend(gone(subject, document, inventory, noun, &own));
                if found * 2 >= own.len() && !inventory.title.has(SELECTION) && std::mem::take(&mut is_first) {
                    drafts.extend(left_out(document, inventory, noun, &own));
                }
            }
        }
    }
    drafts
}

fn names_on_disk(subject: &Subject, kind: Kind) -> BTreeSet<String> {
    let own = subject
        .about_project()
        .filter(|document| document.kind == kind && !matches!(document.load, Load::OnDemand(Trigger::Folder(_))));
    own.map(|document| document.name.to_lowercase()).collect()
}

/// Lists, tables, and sentences of the form "Skills: a, b, c".
fn inventories(document: &Document) -> Vec<Inventory<'_>> {
    let mut found = Vec::new();
    for list in document.lists() {
        let lead_in = document.lead_in(list[0].range.start).map_or("", |range| document.text(&range));
        let title = Wording::of(&format!("{} {lead_in}", document.text(&list[0].heading)));
        let entries = list.iter().filter(|entry| matches!(entry.form, Form::Entry { is_nested: false, .. }));
        found.push(Inventory {
            title,
            names: entries.filter_map(|entry| first_name(document.text(&entry.range))).collect(),
        });
    }
    for sentence in document.sentences() {
        if let Some((title, rest)) = document.text(&sentence).split_once([':', '：']) {
            let parts =
                rest.split([',', '、', '，']).flat_map(|part| part.split(" and ")).flat_map(|part| part.split(" et "));
            let names: Option<Vec<&str>> = parts.filter(|part| !part.trim().is_empty()).map(first_name).collect();
            found.extend(names.map(|names| Inventory { title: Wording::of(title), names }));
        }
    }
    found.retain(|inventory| inventory.names.len() > 1);
    found
}

/// The name that opens an entry, unless the entry opens with a sentence or a shell command.
fn first_name(entry: &str) -> Option<&str> {
    let unmarked = entry.trim_start_matches([' ', '*', '`', '[', '|']);
    let start = unmarked.trim_start_matches(['/', '@']);
    let end = start.find(|character: char| !character.is_ascii_alphanumeric() && !"-_:".contains(character));
    let name = start[..end.unwrap_or(start.len())].trim_end_matches(':');
    let rest = &start[name.len()..];
    let goes_on =
        rest.starts_with('/') || rest.starts_with(' ') && rest.trim_start().starts_with(char::is_alphanumeric);
    (name.starts_with(|character: char| character.is_ascii_alphabetic()) && (!goes_on || unmarked.starts_with('/')))
        .then_some(name)
}

fn gone(
    subject: &Subject,
    document: &Document,
    inventory: &Inventory,
    noun: &str,
    own: &BTreeSet<String>,
) -> Vec<Draft> {
    let workspace = subject.workspace;
    let names =
        workspace.skills.iter().map(|skill| &skill.name).chain(workspace.agents.iter().map(|agent| &agent.name));
    let bundled = subject.facts.startup(None).bundled_skills.iter().map(|skill| &skill.name);
    let mut known: BTreeSet<String> = names.chain(bundled).map(|name| name.to_lowercase()).collect();
    known.extend(subject.documents.iter().filter_map(|other| other.field(&["name"])).map(|name| name.to_lowercase()));
    // A command in a folder, or a plugin's, is often written without its prefix.
    let is_known = |name: &str| {
        known.iter().any(|other| other.rsplit(':').next() == name.rsplit(':').next())
            || BUILT_IN.split(' ').any(|word| word == name)
    };
    let is_gone = |name: &&&str| {
        !name.contains(':')
            && !name.starts_with(char::is_uppercase)
            && !is_known(name)
            && !Wording::of(document.text(&document.sentence_at(place_of(name, document).start)))
                .has("plugin*|built in|builtin|global|user level|内置|插件")
    };
    let report = |name: &&str| {
        let help = match nearest(name, own.iter().map(String::as_str)) {
            Some(other) => format!("did you mean {}?", named(other)),
            None => format!("drop the entry, or the whole list: the model is sent every {noun}'s description anyway"),
        };
        Place::at(document, place_of(name, document)).report(
            format!("there is no {noun} {}", named(name)),
            Fix::Update,
            help,
        )
    };
    inventory.names.iter().filter(is_gone).map(report).collect()
}

fn place_of(name: &str, document: &Document) -> Range<usize> {
    range_of(name, &document.source)
}

fn left_out(document: &Document, inventory: &Inventory, noun: &str, own: &BTreeSet<String>) -> Option<Draft> {
    const MOST_NAMED: usize = 5;
    let text = document.source.to_lowercase();
    let words: BTreeSet<&str> =
        text.split(|character: char| !character.is_alphanumeric() && !"-_".contains(character)).collect();
    let missing: Vec<String> = own
        .iter()
        .filter(|name| !words.contains(name.rsplit(':').next().unwrap_or(name)))
        .map(|name| named(name))
        .collect();
    let more = missing.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
    let names = missing[..missing.len().min(MOST_NAMED)].join(", ");
    let message = format!("this list of {noun}s leaves out {names}{}", more.unwrap_or_default());
    let help = format!("complete the list, or drop it: the model is sent every {noun}'s description anyway");
    (!missing.is_empty())
        .then(|| Place::at(document, place_of(inventory.names[0], document)).report(message, Fix::Update, help))
}
