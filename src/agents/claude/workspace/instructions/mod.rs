//! CLAUDE.md files, AGENTS.md files, rules and their imports, in the client's order.

mod agents_md;
mod loader;

use std::path::Path;

use super::scan::Scan;
use crate::read::settings::Scope;
use crate::read::workspace::document::MarkdownFile;
use crate::read::workspace::instructions::{FailedImport, Instruction, InstructionKind};
use crate::read::workspace::{Load, LoadTrigger, SkipCause, Supplier};
use agents_md::Mode;
use loader::{InstructionLoader, LoadPlace};

pub(super) fn find(scan: &Scan) -> (Vec<Instruction>, Vec<FailedImport>) {
    let mode = Mode::of(&scan.settings);
    let off = switched_off(scan);
    let own_off = off.clone().or((mode == Mode::ManagedOnly).then_some(SkipCause::SwitchedOff(agents_md::OPTION)));
    let mut loader = InstructionLoader::new(scan);
    managed(scan, &mut loader, Load::unless(off));
    if let Some(folder) = scan.user_dir() {
        let place = LoadPlace { origin: Supplier::User, base: scan.cwd, load: Load::unless(own_off.clone()) };
        loader.file(&folder.join("CLAUDE.md"), InstructionKind::ClaudeMd, &place);
        loader.rules(&folder.join("rules"), &place);
    }
    let mut folders: Vec<&Path> = scan.cwd.ancestors().filter(|folder| scan.covers(folder)).collect();
    folders.reverse();
    let shared = |folder: &Path| own_off.clone().or(is_main_checkout(scan, folder).then_some(SkipCause::MainCheckout));
    for &folder in &folders {
        in_folder(scan, &mut loader, folder, Load::unless(shared(folder)), Load::unless(own_off.clone()));
    }
    let hidden = mode.hiding_cause(&loader.found, scan.cwd);
    let is_asked_for = scan.settings.is_on("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD");
    for folder in &scan.request.added {
        let load = Load::unless(own_off.clone().or((!is_asked_for).then_some(SkipCause::AddedFolder)));
        in_folder(scan, &mut loader, folder, load.clone(), load);
    }
    let with_load = folders.iter().map(|&folder| (folder, Load::unless(shared(folder).or(hidden.clone()))));
    agents_md::insert(scan, &mut loader, with_load);
    for folder in &scan.nested {
        let later =
            |cause: Option<SkipCause>| cause.map_or(Load::OnDemand(LoadTrigger::Folder(folder.clone())), Load::Never);
        let first = loader.found.len();
        in_folder(scan, &mut loader, folder, later(own_off.clone()), later(own_off.clone()));
        let hidden = own_off.clone().or(hidden.clone()).or(mode.hiding_cause(&loader.found[first..], scan.cwd));
        agents_md::append(scan, &mut loader, folder, later(hidden));
    }
    misnamed(scan, &mut loader);
    loader.finish()
}

/// What removes every instruction file, and the memory index too.
pub(super) fn switched_off(scan: &Scan) -> Option<SkipCause> {
    const VARIABLE: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
    scan.settings.bare_by().or(scan.settings.is_on(VARIABLE).then_some(VARIABLE)).map(SkipCause::SwitchedOff)
}

fn managed(scan: &Scan, loader: &mut InstructionLoader, load: Load) {
    let Some(folder) = scan.managed_dir() else { return };
    let place = LoadPlace { origin: Supplier::Managed, base: scan.cwd, load };
    loader.file(&folder.join("CLAUDE.md"), InstructionKind::ClaudeMd, &place);
    let inline = scan.settings.all(&["claudeMd"]).find(|(layer, _)| layer.scope == Scope::Managed);
    if let Some((path, text)) = inline.and_then(|(layer, text)| Some((layer.path.clone()?, text.as_str()?))) {
        loader.found.push(place.instruction(InstructionKind::ClaudeMd, MarkdownFile::new(path, text.as_bytes())));
    }
    loader.rules(&folder.join(".claude").join("rules"), &place);
}

fn in_folder(scan: &Scan, loader: &mut InstructionLoader, folder: &Path, shared: Load, local: Load) {
    let place = LoadPlace { origin: Supplier::Project, base: folder, load: shared };
    loader.file(&folder.join("CLAUDE.md"), InstructionKind::ClaudeMd, &place);
    if !is_home_above(scan, folder) {
        loader.file(&folder.join(".claude").join("CLAUDE.md"), InstructionKind::ClaudeMd, &place);
        loader.rules(&folder.join(".claude").join("rules"), &place);
    }
    if !scan.is_project_only() {
        let place = LoadPlace { origin: Supplier::Local, base: folder, load: local };
        loader.file(&folder.join("CLAUDE.local.md"), InstructionKind::ClaudeMd, &place);
    }
}

/// Above the project, `~/.claude` is the user's folder even when another one is in use.
fn is_home_above(scan: &Scan, folder: &Path) -> bool {
    !folder.starts_with(scan.root()) && scan.tree.real_path(&scan.env.home).as_deref() == Some(folder)
}

/// Whether a folder is part of the checkout that holds the worktree, and not of the worktree.
fn is_main_checkout(scan: &Scan, folder: &Path) -> bool {
    scan.root().starts_with(scan.project()) && folder.starts_with(scan.project()) && !folder.starts_with(scan.root())
}

/// Files in the working directory that look like instructions, and that the client passes over.
fn misnamed(scan: &Scan, loader: &mut InstructionLoader) {
    if scan.request.startup_only {
        return;
    }
    let dot_folder = scan.cwd.join(".claude");
    for path in scan.tree.children(scan.cwd).into_iter().chain(scan.tree.children(&dot_folder)) {
        let name = path.file_name().unwrap_or_default();
        let like =
            ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"].into_iter().find(|like| name.eq_ignore_ascii_case(like));
        let expected = match like {
            Some("CLAUDE.local.md") if path.starts_with(&dot_folder) => "a CLAUDE.local.md outside .claude",
            Some(like) if name != like => like,
            _ => continue,
        };
        let load = Load::Never(SkipCause::Misplaced(expected));
        loader.file(&path, InstructionKind::ClaudeMd, &LoadPlace { origin: Supplier::Project, base: scan.cwd, load });
    }
}
