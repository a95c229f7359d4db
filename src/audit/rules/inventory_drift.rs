use std::collections::BTreeSet;
use std::ops::Range;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::Message;
use crate::model::message::{joined, named};
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::prose::outline::{PassageForm, range_of};
use crate::prose::wording::{Wording, slip_of};
use crate::read::workspace::{Load, LoadTrigger};
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::InventoryDrift,
    severity: Severity::Warning,
    summary: "A written list of skills, agents or commands that differs from the disk",
    what: "A list or table of skills, agents or commands, at least half of which are the project's, that names one \
        which does not exist or leaves out one which does. A list that calls itself a selection may leave some out.",
    why: "The model is sent the real list anyway. The written one costs tokens, and sends it looking for what is gone.",
    example: "## Skills\n- `release`\n- `deploy`    (removed last month)",
    instead: "(no list: each skill's description already says when to use it)",
    find,
};

const KINDS: [(DocumentKind, &str, &str); 3] = [
    (DocumentKind::Skill, "skill", "skill|skills|competences|技能"),
    (DocumentKind::Agent, "agent", "agent|agents|subagent*|代理|智能体"),
    (DocumentKind::Command, "command", "command|commands|commandes|命令|指令"),
];
const SELECTION: &str =
    "key|main|common|useful|some|including|example*|e g|such as|relevant|related|principa*|utiles|常用|主要|例如";
/// A list with such a title is of this project's, even when few of its names are left.
const OURS: &str = "available|project|claude|disponibles|projet|可用|项目";
/// Claude Code's own, which are on no disk.
const BUILT_IN: &str = "clear compact config context doctor explore general-purpose help memory model plan resume";

struct Inventory<'a> {
    /// The words that say what is listed.
    title: Wording,
    names: Vec<&'a str>,
    /// The names are written as they are typed: `/release`.
    has_slashes: bool,
}

impl<'a> Inventory<'a> {
    fn new(document: &'a ProseDocument, title: &str, names: Vec<&'a str>) -> Self {
        let has_slashes = names.iter().all(|name| document.source[..place_of(name, document).start].ends_with('/'));
        Self { title: Wording::of(title), names, has_slashes }
    }
}

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let known = known_names(subject);
    let [skills, agents, commands] = KINDS.map(|(kind, ..)| names_on_disk(subject, kind));
    let mut drafts = Vec::new();
    for document in subject.about_project().filter(|document| document.is_instructions() || document.is_memory()) {
        let inventories = inventories(document);
        for ((kind, noun, titles), own) in KINDS.into_iter().zip([&skills, &agents, &commands]) {
            let mut is_first = true;
            for inventory in inventories.iter().filter(|inventory| inventory.title.has(titles)) {
                let among = |names: &BTreeSet<String>| {
                    inventory.names.iter().filter(|name| names.contains(&name.to_lowercase())).count()
                };
                // Skills are typed as commands too, and listed with them.
                let found = among(own)
                    + if kind == DocumentKind::Command && inventory.has_slashes { among(&skills) } else { 0 };
                if found == 0 || found * if inventory.title.has(OURS) { 4 } else { 2 } < inventory.names.len() {
                    continue;
                }
                drafts.extend(gone(document, inventory, noun, own, &known));
                if among(own) * 2 >= own.len() && !inventory.title.has(SELECTION) && std::mem::take(&mut is_first) {
                    drafts.extend(left_out(document, inventory, noun, own));
                }
            }
        }
    }
    drafts
}

/// Of every kind and origin. A command in a folder, or a plugin's, is often written without its prefix.
fn known_names(subject: &AuditSubject) -> BTreeSet<String> {
    let workspace = subject.workspace;
    let names =
        workspace.skills.iter().map(|skill| &skill.name).chain(workspace.agents.iter().map(|agent| &agent.name));
    let bundled = subject.facts.startup(None).bundled_skills.iter().map(|skill| &skill.name);
    let own_names = subject.documents.iter().filter(|document| !document.is_memory()).flat_map(|document| {
        document.field(&["name"]).into_iter().chain(document.path.file_stem().map(|stem| stem.display().to_string()))
    });
    let all = names.chain(bundled).cloned().chain(own_names).chain(BUILT_IN.split(' ').map(str::to_owned));
    all.map(|name| name.rsplit(':').next().unwrap_or_default().to_lowercase()).collect()
}

fn names_on_disk(subject: &AuditSubject, kind: DocumentKind) -> BTreeSet<String> {
    let own = subject.about_project().filter(|document| {
        document.kind == kind
            && !document.name.starts_with('_')
            && !matches!(document.load, Load::OnDemand(LoadTrigger::Folder(_)))
    });
    own.map(|document| document.name.to_lowercase()).collect()
}

/// Lists, tables, and sentences of the form "Skills: a, b, c".
fn inventories(document: &ProseDocument) -> Vec<Inventory<'_>> {
    let mut found = Vec::new();
    for list in document.lists() {
        let lead_in = document.lead_in(list[0].range.start).map_or("", |range| document.text(&range));
        let head =
            document.outline.before(list[0].range.start).filter(|passage| passage.form == PassageForm::TableHead);
        let column = head.and_then(|head| document.text(&head.range).split('|').next()).unwrap_or_default();
        let title = format!("{} {lead_in} {column}", document.text(&list[0].heading));
        let entries = list.iter().filter(|entry| matches!(entry.form, PassageForm::Entry { is_nested: false, .. }));
        let names = entries.filter_map(|entry| first_name(document.text(&entry.range))).collect();
        found.push(Inventory::new(document, &title, names));
    }
    for sentence in document.sentences() {
        if let Some((title, rest)) = document.text(&sentence).split_once([':', '：']) {
            let parts =
                rest.split([',', '、', '，']).flat_map(|part| part.split(" and ")).flat_map(|part| part.split(" et "));
            let names: Option<Vec<&str>> = parts.filter(|part| !part.trim().is_empty()).map(only_name).collect();
            found.extend(names.map(|names| Inventory::new(document, title, names)));
        }
    }
    found.retain(|inventory| inventory.names.len() > 1);
    found
}

/// The name that a part of a sentence consists of, apart from a remark in brackets.
fn only_name(part: &str) -> Option<&str> {
    first_name(part).filter(|_| part.split(['(', '（']).next().is_some_and(|bare| !bare.trim().contains(' ')))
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
    document: &ProseDocument,
    inventory: &Inventory,
    noun: &'static str,
    own: &BTreeSet<String>,
    known: &BTreeSet<String>,
) -> Vec<DraftFinding> {
    let is_gone = |name: &&&str| {
        !name.contains(':')
            && !name.starts_with(char::is_uppercase)
            && !known.contains(**name)
            && !Wording::of(document.text(&document.sentence_at(place_of(name, document).start)))
                .has("plugin*|built in|builtin|global|user level|内置|插件")
    };
    let report = |name: &&str| {
        let help = match slip_of(name, own.iter().map(String::as_str)) {
            Some(other) => message!("did you mean {}?", named(other)),
            None => {
                message!("drop the entry, or the whole list: the model is sent every {}'s description anyway", noun)
            }
        };
        FindingPlace::at(document, place_of(name, document)).report(
            message!("there is no {} {}", noun, named(name)),
            RemedyKind::Update,
            help,
        )
    };
    inventory.names.iter().filter(is_gone).map(report).collect()
}

fn place_of(name: &str, document: &ProseDocument) -> Range<usize> {
    range_of(name, &document.source)
}

fn left_out(
    document: &ProseDocument,
    inventory: &Inventory,
    noun: &'static str,
    own: &BTreeSet<String>,
) -> Option<DraftFinding> {
    const MOST_NAMED: usize = 5;
    let text = document.source.to_lowercase();
    let words: BTreeSet<&str> =
        text.split(|character: char| !character.is_alphanumeric() && !"-_".contains(character)).collect();
    let missing: Vec<Message> =
        own.iter().filter(|name| !words.contains(name.rsplit(':').next().unwrap_or(name))).map(named).collect();
    let more =
        missing.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| message!(" and {} more", more));
    let names = joined(missing.iter().take(MOST_NAMED), ", ");
    let message = message!("this list of {}s leaves out {}{}", noun, names, more);
    let help = message!("complete the list, or drop it: the model is sent every {}'s description anyway", noun);
    (!missing.is_empty()).then(|| {
        FindingPlace::at(document, place_of(inventory.names[0], document)).report(message, RemedyKind::Update, help)
    })
}
