//! Reading skills and commands as the listing has them.

mod sources;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;

use super::scan::Scan;
use crate::model::text::{utf16_len, utf16_prefix};
use crate::read::workspace::document::MarkdownFile;
use crate::read::workspace::patterns::PathPatterns;
use crate::read::workspace::plugins::Plugin;
use crate::read::workspace::skills::{Skill, SkillKind, SkillUsage, description_cap, overridden};
use crate::read::workspace::{Load, LoadTrigger, SkipCause, Supplier};
use sources::SkillCandidate;

/// A body line that stands in for a description is cut to this length.
const LONGEST_STAND_IN: usize = 100;

pub(super) fn find(scan: &Scan, plugins: &[Plugin]) -> Vec<Skill> {
    let mut seen = HashSet::new();
    let mut read =
        |candidate: SkillCandidate| Some(skill(scan, scan.read_once(&candidate.path, &mut seen)?, candidate));
    let mut skills: Vec<Skill> = sources::candidates(scan, plugins).into_iter().filter_map(&mut read).collect();
    settle_names(scan, &mut skills);
    skills
}

fn skill(scan: &Scan, document: MarkdownFile, candidate: SkillCandidate) -> Skill {
    let SkillCandidate { kind, origin, mut name, load, is_named_by_file, .. } = candidate;
    let front_matter = &document.front_matter;
    let own_name = front_matter.text("name").filter(|own| !own.contains(char::is_whitespace));
    let prefix = name.rfind(':').filter(|_| origin == Supplier::Plugin).map_or("", |colon| &name[..=colon]);
    let mut alias =
        own_name.filter(|_| kind == SkillKind::Skill || origin == Supplier::Plugin).map(|own| format!("{prefix}{own}"));
    if let Some(own) = alias.take_if(|_| is_named_by_file) {
        name = own;
    }
    let overridden = overridden(&scan.settings, &name).filter(|_| origin != Supplier::Plugin);
    let limit =
        if kind == SkillKind::Skill { scan.facts.skill_file_max_bytes } else { scan.facts.command_file_max_bytes };
    let load = match load {
        _ if document.raw.len() as u64 > limit => Load::Never(SkipCause::TooLarge(limit)),
        Load::Startup => own_load(&document, kind, origin, overridden),
        by_place => by_place,
    };
    let cap = description_cap(&scan.settings, scan.facts);
    let whole = description(&document, kind);
    Skill {
        kind,
        origin,
        alias,
        is_description_cut: utf16_len(&whole) > cap,
        description: capped(&whole, cap, "…"),
        load,
        is_name_only: overridden == Some("name-only"),
        usage: usage(scan, &name),
        file: None,
        name,
        document,
    }
}

pub(super) fn usage(scan: &Scan, name: &str) -> Option<SkillUsage> {
    let recorded = &scan.state["skillUsage"][name];
    let last = Timestamp::from_millisecond(recorded["lastUsedAt"].as_i64()?).ok()?;
    Some(SkillUsage { count: recorded["usageCount"].as_u64()?, last })
}

fn own_load(document: &MarkdownFile, kind: SkillKind, origin: Supplier, overridden: Option<&str>) -> Load {
    let front_matter = &document.front_matter;
    let is_plugin = origin == Supplier::Plugin;
    let is_bare = ["description", "when_to_use"].iter().all(|key| front_matter.text(key).is_none());
    let patterns = PathPatterns::new(front_matter.strings("paths"));
    match overridden {
        Some("off") => Load::Never(SkipCause::SwitchedOff("skillOverrides")),
        Some("user-invocable-only") => Load::OnDemand(LoadTrigger::Typed),
        _ if front_matter.is_true("disable-model-invocation") || (is_plugin && is_bare) => {
            Load::OnDemand(LoadTrigger::Typed)
        }
        _ if kind == SkillKind::Skill && !is_plugin && patterns.is_scoped() => {
            Load::OnDemand(LoadTrigger::Paths(patterns.written))
        }
        _ => Load::Startup,
    }
}

fn description(document: &MarkdownFile, kind: SkillKind) -> String {
    let mut text = document.front_matter.text("description").unwrap_or_else(|| stand_in(document.body(), kind));
    // A list is joined as JavaScript would join it.
    let when = document.front_matter.strings("when_to_use").collect::<Vec<_>>().join(",");
    if let Some(when) = Some(when).filter(|when| !when.is_empty()).or(document.front_matter.text("when_to_use")) {
        text += &format!(" - {when}");
    }
    let is_break = |character: char| character.is_control() || matches!(character, '\u{2028}' | '\u{2029}');
    let pieces: Vec<&str> = text.split(is_break).filter(|piece| !piece.is_empty()).collect();
    (pieces.join(" ") + if text.ends_with(is_break) { " " } else { "" }).replace('<', "&lt;").replace('>', "&gt;")
}

/// The first line of the body, without the marks of a heading.
fn stand_in(body: &str, kind: SkillKind) -> String {
    let Some(line) = body.lines().map(str::trim).find(|line| !line.is_empty()) else {
        return if kind == SkillKind::Skill { "Skill" } else { "Custom command" }.to_owned();
    };
    let title = Some(line.trim_start_matches('#')).filter(|rest| rest.starts_with(char::is_whitespace));
    capped(title.map_or(line, str::trim_start), LONGEST_STAND_IN, "...")
}

fn capped(text: &str, units: usize, mark: &str) -> String {
    if utf16_len(text) <= units {
        return text.to_owned();
    }
    format!("{}{mark}", utf16_prefix(text, units.saturating_sub(utf16_len(mark))))
}

/// The first listed entry of a name wins, and an alias must be free.
fn settle_names(scan: &Scan, skills: &mut [Skill]) {
    let mut owners: HashMap<String, PathBuf> = HashMap::new();
    for skill in skills.iter_mut().filter(|skill| skill.load.is_startup()) {
        let owner = owners.entry(skill.name.clone()).or_insert_with(|| skill.document.path.clone());
        if *owner != skill.document.path {
            skill.load = Load::Never(SkipCause::Shadowed(owner.clone()));
        }
    }
    let of_client = scan.bundled_skills().map(|skill| skill.name.as_str()).chain(scan.facts.builtin_commands());
    let mut taken: HashSet<String> = skills.iter().map(|skill| &*skill.name).chain(of_client).map(Into::into).collect();
    for skill in skills {
        skill.alias.take_if(|alias| !skill.load.is_startup() || !taken.insert(alias.clone()));
    }
}
