//! The skills that Codex lists.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::config;
use super::instructions::FileSearch;
use crate::model::paths;
use crate::model::text::one_line;
use crate::read::workspace::skills::{Skill, SkillFile, SkillKind};
use crate::read::workspace::tree::Tree;
use crate::read::workspace::{Load, SkipCause, Supplier};

const FILE: &str = "SKILL.md";
const SHARED_FOLDER: &str = ".agents/skills";
/// The search goes this many folders deep, which also ends a loop of links.
const DEPTH: usize = 6;

pub(super) fn find(search: &mut FileSearch) -> Vec<Skill> {
    let in_project = |name: PathBuf| search.folders.iter().map(move |folder| (Supplier::Project, folder.join(&name)));
    let of_user = search.home.iter().flat_map(|home| [home.join("skills"), search.workspace.home.join(SHARED_FOLDER)]);
    let roots: Vec<(Supplier, PathBuf)> = (of_user.map(|root| (Supplier::User, root)))
        .chain(in_project(Path::new(config::FOLDER).join("skills")))
        .chain(in_project(SHARED_FOLDER.into()))
        .collect();
    let (mut skills, mut seen, mut listed_roots) = (Vec::new(), HashSet::new(), 0);
    for (origin, root) in roots {
        let files = files_below(search.tree, &root, DEPTH, &mut seen);
        for (place, path) in files.iter().enumerate() {
            let below = paths::below(&paths::text(path), &paths::text(&root)).unwrap_or_default();
            let file =
                SkillFile { short: format!("r{listed_roots}/{below}"), new_root: (place == 0).then(|| root.clone()) };
            skills.extend(skill(search, path, origin, file));
        }
        listed_roots += usize::from(!files.is_empty());
    }
    skills
}

/// The client's own skills lie in a hidden folder, and are among its facts.
fn files_below(tree: &dyn Tree, folder: &Path, depth: usize, seen: &mut HashSet<PathBuf>) -> Vec<PathBuf> {
    if depth == 0 || !tree.is_folder(folder) || !tree.real_path(folder).is_some_and(|real| seen.insert(real)) {
        return Vec::new();
    }
    let is_hidden = |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let children = tree.children(folder).into_iter().filter(|path| !is_hidden(path));
    children
        .flat_map(|path| if path.ends_with(FILE) { vec![path] } else { files_below(tree, &path, depth - 1, seen) })
        .collect()
}

fn skill(search: &mut FileSearch, path: &Path, origin: Supplier, file: SkillFile) -> Option<Skill> {
    let document = search.read(path)?;
    let folder_name = || paths::file_name(paths::parent(&paths::text(path))).to_owned();
    let whole = document.front_matter.text("description").map(|text| one_line(&text));
    let cap = search.facts.skill_description_max_characters;
    let entries = search.workspace.settings.get(&["skills", "config"]).and_then(|entries| entries.as_array());
    let is_off =
        entries.into_iter().flatten().any(|entry| entry["enabled"] == false && entry["path"] == paths::text(path));
    let cause = is_off
        .then_some(SkipCause::SwitchedOff("skills.config"))
        .or(whole.is_none().then_some(SkipCause::Lacks("description")));
    let whole = whole.unwrap_or_default();
    Some(Skill {
        kind: SkillKind::Skill,
        origin,
        name: document.front_matter.text("name").unwrap_or_else(folder_name),
        alias: None,
        description: whole.chars().take(cap).collect(),
        is_description_cut: whole.chars().count() > cap,
        load: cause.map_or(Load::Startup, Load::Never),
        is_name_only: false,
        usage: None,
        file: Some(file),
        document,
    })
}
