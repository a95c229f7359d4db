//! Where skills and commands are looked for, in the order of the listing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Kind;
use crate::read::workspace::plugins::Plugin;
use crate::read::workspace::scan::{Scan, colon_name, is_markdown, stem};
use crate::read::workspace::{Cause, Load, Origin, Trigger};

const SKILL_FILE: &str = "SKILL.md";
/// The client keeps an account's skills under this name.
const RESERVED: &str = "synced";

pub(super) struct Candidate {
    pub(super) kind: Kind,
    pub(super) origin: Origin,
    pub(super) name: String,
    pub(super) path: PathBuf,
    /// As far as its place decides.
    pub(super) load: Load,
    /// Whether the front matter's `name` replaces `name`.
    pub(super) is_named_by_file: bool,
}

impl Candidate {
    fn new(kind: Kind, origin: Origin, name: String, path: PathBuf) -> Self {
        Self { kind, origin, name, path, load: Load::Startup, is_named_by_file: false }
    }

    fn of(self, plugin: &Plugin) -> Self {
        Self { name: format!("{}:{}", plugin.name, self.name), ..self }
    }
}

pub(super) fn candidates(scan: &Scan, plugins: &[Plugin]) -> Vec<Candidate> {
    let folders = scan.supplying("skills");
    let mut all: Vec<Candidate> = folders.iter().flat_map(|(origin, folder)| skills(scan, *origin, folder)).collect();
    settle_added(scan, &mut all);
    let first_command = all.len();
    all.extend(scan.supplying("commands").iter().flat_map(|(origin, folder)| commands(scan, *origin, folder)));
    all[first_command..].sort_by_cached_key(|command| collation_key(&command.name));
    for plugin in plugins {
        let found = plugin.commands.iter().flat_map(|path| commands(scan, Origin::Plugin, path));
        all.extend(found.filter(|command| plugin.holds(scan, &command.path)).map(|command| command.of(plugin)));
    }
    for plugin in plugins {
        all.extend(plugin.skills.iter().flat_map(|path| plugin_skills(scan, plugin, path)));
    }
    for folder in &scan.nested {
        let load = Load::OnDemand(Trigger::Folder(folder.clone()));
        let found = skills(scan, Origin::Project, &folder.join(".claude").join("skills"));
        all.extend(found.into_iter().map(|skill| Candidate { load: load.clone(), ..skill }));
    }
    if !scan.request.startup_only {
        all.extend(folders.iter().flat_map(|(origin, folder)| misplaced(scan, *origin, folder)));
    }
    all
}

/// An added folder's skill gives way to some bundled ones, and takes its folder's name as a prefix beside any other.
fn settle_added(scan: &Scan, skills: &mut [Candidate]) {
    let mut taken = HashSet::new();
    let is_outside = |folder: &Path| !(scan.cwd.starts_with(folder) && folder.starts_with(scan.root()));
    for skill in skills {
        let is_free = taken.insert(skill.name.clone());
        let holder = skill.path.ancestors().nth(4);
        let Some(folder) = scan.request.added.iter().find(|added| Some(added.as_path()) == holder) else { continue };
        if is_outside(folder) && scan.bundled_skills().any(|own| own.beats_added && own.name == skill.name) {
            skill.load = Load::Never(Cause::Bundled);
        } else if !is_free && !scan.cwd.starts_with(folder) {
            skill.name = format!("{}:{}", stem(folder), skill.name);
        }
    }
}

fn skills(scan: &Scan, origin: Origin, folder: &Path) -> Vec<Candidate> {
    let skill =
        |child: PathBuf| Candidate::new(Kind::Skill, origin, colon_name(&child, folder), child.join(SKILL_FILE));
    let children = scan.node(folder).into_iter().flat_map(|_| scan.tree.children(folder));
    let mut found: Vec<Candidate> = children.filter(|child| scan.node(child).is_some()).map(skill).collect();
    found.retain(|skill| skill.name != RESERVED && scan.node(&skill.path).is_some());
    found.sort_by_cached_key(|skill| collation_key(&skill.name));
    found
}

fn plugin_skills(scan: &Scan, plugin: &Plugin, path: &Path) -> Vec<Candidate> {
    let own = path.join(SKILL_FILE);
    let found = if scan.tree.node(&own).is_some() {
        vec![Candidate { is_named_by_file: true, ..Candidate::new(Kind::Skill, Origin::Plugin, stem(path), own) }]
    } else {
        skills(scan, Origin::Plugin, path)
    };
    let plain = |skill: Candidate| {
        let name = skill.name.replace(|character: char| !character.is_ascii_alphanumeric() && character != '_', "-");
        Candidate { name, ..skill }.of(plugin)
    };
    let mut found: Vec<_> = found.into_iter().filter(|skill| plugin.holds(scan, &skill.path)).map(plain).collect();
    found.sort_by_cached_key(|skill| collation_key(&skill.name));
    found
}

/// `git/push.md` is `git:push`. A folder with a SKILL.md is one command.
fn commands(scan: &Scan, origin: Origin, folder: &Path) -> Vec<Candidate> {
    if is_markdown(folder) && !scan.tree.is_folder(folder) {
        return vec![Candidate::new(Kind::Command, origin, stem(folder), folder.to_owned())];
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
        Some(Candidate::new(Kind::Command, origin, name, path.clone()))
    };
    let mut found: Vec<Candidate> = files.iter().filter_map(command).collect();
    // Of `push.md` and `push/SKILL.md`, the first wins.
    found.sort_by_key(|command| command.path.ends_with(SKILL_FILE) && origin != Origin::Plugin);
    found
}

/// Files that were probably meant as skills: flat, a level too deep, or in the wrong case.
fn misplaced(scan: &Scan, origin: Origin, folder: &Path) -> Vec<Candidate> {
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
        let load = Load::Never(Cause::Misplaced("skills/NAME/SKILL.md"));
        Candidate { load, ..Candidate::new(Kind::Skill, origin, name, path) }
    };
    paths.into_iter().map(candidate).collect()
}

/// Sorts as the client does: without case or accents, punctuation before digits before letters.
fn collation_key(name: &str) -> Vec<(usize, char)> {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let letters = name.nfd().filter(|&character| !is_combining_mark(character)).flat_map(char::to_lowercase);
    letters.map(|character| (PUNCTUATION.find(character).unwrap_or(PUNCTUATION.len()), character)).collect()
}
