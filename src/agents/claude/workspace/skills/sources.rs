//! Where skills and commands are looked for, in the order of the listing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::agents::claude::workspace::plugins::holds;
use crate::agents::claude::workspace::scan::{Scan, colon_name, is_markdown, stem};
use crate::read::workspace::plugins::Plugin;
use crate::read::workspace::skills::SkillKind;
use crate::read::workspace::{Load, LoadTrigger, SkipCause, Supplier};

const SKILL_FILE: &str = "SKILL.md";
/// The client keeps an account's skills under this name.
const RESERVED: &str = "synced";

pub(super) struct SkillCandidate {
    pub(super) kind: SkillKind,
    pub(super) origin: Supplier,
    pub(super) name: String,
    pub(super) path: PathBuf,
    /// As far as its place decides.
    pub(super) load: Load,
    /// Whether the front matter's `name` replaces `name`.
    pub(super) is_named_by_file: bool,
}

impl SkillCandidate {
    fn new(kind: SkillKind, origin: Supplier, name: String, path: PathBuf) -> Self {
        Self { kind, origin, name, path, load: Load::Startup, is_named_by_file: false }
    }

    fn of(self, plugin: &Plugin) -> Self {
        Self { name: format!("{}:{}", plugin.name, self.name), ..self }
    }
}

pub(super) fn candidates(scan: &Scan, plugins: &[Plugin]) -> Vec<SkillCandidate> {
    let folders = scan.supplying("skills");
    let mut all: Vec<SkillCandidate> =
        folders.iter().flat_map(|(origin, folder)| skills(scan, *origin, folder)).collect();
    settle_added(scan, &mut all);
    let first_command = all.len();
    all.extend(scan.supplying("commands").iter().flat_map(|(origin, folder)| commands(scan, *origin, folder)));
    all[first_command..].sort_by_cached_key(|command| collation_key(&command.name));
    for plugin in plugins {
        let found = plugin.commands.iter().flat_map(|path| commands(scan, Supplier::Plugin, path));
        all.extend(found.filter(|command| holds(scan, plugin, &command.path)).map(|command| command.of(plugin)));
    }
    for plugin in plugins {
        all.extend(plugin.skills.iter().flat_map(|path| plugin_skills(scan, plugin, path)));
    }
    for folder in &scan.nested {
        let load = Load::OnDemand(LoadTrigger::Folder(folder.clone()));
        let found = skills(scan, Supplier::Project, &folder.join(".claude").join("skills"));
        all.extend(found.into_iter().map(|skill| SkillCandidate { load: load.clone(), ..skill }));
    }
    if !scan.request.startup_only {
        all.extend(folders.iter().flat_map(|(origin, folder)| misplaced(scan, *origin, folder)));
    }
    all
}

/// An added folder's skill gives way to some bundled ones, and takes its folder's name as a prefix beside any other.
fn settle_added(scan: &Scan, skills: &mut [SkillCandidate]) {
    let mut taken = HashSet::new();
    let is_outside = |folder: &Path| !(scan.cwd.starts_with(folder) && folder.starts_with(scan.root()));
    for skill in skills {
        let is_free = taken.insert(skill.name.clone());
        let holder = skill.path.ancestors().nth(4);
        let Some(folder) = scan.request.added.iter().find(|added| Some(added.as_path()) == holder) else { continue };
        if is_outside(folder) && scan.bundled_skills().any(|own| own.beats_added && own.name == skill.name) {
            skill.load = Load::Never(SkipCause::Bundled);
        } else if !is_free && !scan.cwd.starts_with(folder) {
            skill.name = format!("{}:{}", stem(folder), skill.name);
        }
    }
}

fn skills(scan: &Scan, origin: Supplier, folder: &Path) -> Vec<SkillCandidate> {
    let skill = |child: PathBuf| {
        SkillCandidate::new(SkillKind::Skill, origin, colon_name(&child, folder), child.join(SKILL_FILE))
    };
    let children = scan.node(folder).into_iter().flat_map(|_| scan.tree.children(folder));
    let mut found: Vec<SkillCandidate> = children.filter(|child| scan.node(child).is_some()).map(skill).collect();
    found.retain(|skill| skill.name != RESERVED && scan.node(&skill.path).is_some());
    found.sort_by_cached_key(|skill| collation_key(&skill.name));
    found
}

fn plugin_skills(scan: &Scan, plugin: &Plugin, path: &Path) -> Vec<SkillCandidate> {
    let own = path.join(SKILL_FILE);
    let found = if scan.tree.node(&own).is_some() {
        vec![SkillCandidate {
            is_named_by_file: true,
            ..SkillCandidate::new(SkillKind::Skill, Supplier::Plugin, stem(path), own)
        }]
    } else {
        skills(scan, Supplier::Plugin, path)
    };
    let plain = |skill: SkillCandidate| {
        let name = skill.name.replace(|character: char| !character.is_ascii_alphanumeric() && character != '_', "-");
        SkillCandidate { name, ..skill }.of(plugin)
    };
    let mut found: Vec<_> = found.into_iter().filter(|skill| holds(scan, plugin, &skill.path)).map(plain).collect();
    found.sort_by_cached_key(|skill| collation_key(&skill.name));
    found
}

/// `git/push.md` is `git:push`. A folder with a SKILL.md is one command.
fn commands(scan: &Scan, origin: Supplier, folder: &Path) -> Vec<SkillCandidate> {
    if is_markdown(folder) && !scan.tree.is_folder(folder) {
        return vec![SkillCandidate::new(SkillKind::Command, origin, stem(folder), folder.to_owned())];
    }
    let files = scan.markdown_below(folder);
    let whole: HashSet<&Path> =
        files.iter().filter(|path| path.ends_with(SKILL_FILE)).filter_map(|path| path.parent()).collect();
    let command = |path: &PathBuf| {
        let name = match path.parent().filter(|parent| whole.contains(parent)) {
            Some(parent) if path.ends_with(SKILL_FILE) && parent == folder => stem(parent),
            Some(parent) if path.ends_with(SKILL_FILE) => colon_name(parent, folder),
            Some(_) => return None,
            None => colon_name(&path.with_extension(""), folder),
        };
        Some(SkillCandidate::new(SkillKind::Command, origin, name, path.clone()))
    };
    let mut found: Vec<SkillCandidate> = files.iter().filter_map(command).collect();
    // Of `push.md` and `push/SKILL.md`, the first wins.
    found.sort_by_key(|command| command.path.ends_with(SKILL_FILE) && origin != Supplier::Plugin);
    found
}

/// Files that were probably meant as skills: flat, a level too deep, or in the wrong case.
fn misplaced(scan: &Scan, origin: Supplier, folder: &Path) -> Vec<SkillCandidate> {
    let is_skill_file = |path: &PathBuf| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE));
    let mut paths = Vec::new();
    for child in scan.tree.children(folder) {
        let is_elsewhere =
            [SKILL_FILE, ".claude-plugin"].iter().any(|name| scan.tree.node(&child.join(name)).is_some());
        if is_markdown(&child) && !stem(&child).eq_ignore_ascii_case("README") {
            paths.push(child);
        } else if !is_elsewhere && !child.ends_with(RESERVED) && !stem(&child).starts_with('.') {
            let inner = scan.tree.children(&child);
            let deeper: Vec<PathBuf> = inner.iter().flat_map(|path| scan.tree.children(path)).collect();
            paths.extend(inner.into_iter().chain(deeper).filter(is_skill_file));
        }
    }
    let candidate = |path: PathBuf| {
        let name = stem(path.parent().filter(|_| is_skill_file(&path)).unwrap_or(&path));
        let load = Load::Never(SkipCause::Misplaced("skills/NAME/SKILL.md"));
        SkillCandidate { load, ..SkillCandidate::new(SkillKind::Skill, origin, name, path) }
    };
    paths.into_iter().map(candidate).collect()
}

/// Sorts as the client does: without case or accents, punctuation before digits before letters.
fn collation_key(name: &str) -> Vec<(usize, char)> {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let letters = name.nfd().filter(|&character| !is_combining_mark(character)).flat_map(char::to_lowercase);
    letters.map(|character| (PUNCTUATION.find(character).unwrap_or(PUNCTUATION.len()), character)).collect()
}
