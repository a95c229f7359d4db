//! The chain of AGENTS.md files that Codex loads, and what its cap cuts off.

use std::path::{Path, PathBuf};

use super::config;
use crate::agents::locate::unreadable;
use crate::facts::startup::StartupFacts;
use crate::model::{Error, Notices};
use crate::read::settings::whole;
use crate::read::workspace::document::MarkdownFile;
use crate::read::workspace::instructions::{FailedImport, Importer, Instruction, InstructionKind, Overflow};
use crate::read::workspace::tree::{Node, Tree};
use crate::read::workspace::{Load, SkipCause, Supplier, Workspace, mentions};

pub(super) const FILE: &str = "AGENTS.md";
const OVERRIDE: &str = "AGENTS.override.md";
/// The cap on all of a project's files together, which is spent from its root down.
const CAP_KEY: &str = "project_doc_max_bytes";
const USUAL_CAP: usize = 32_768;

/// A search for the files that Codex loads.
pub(super) struct FileSearch<'a> {
    pub(super) tree: &'a dyn Tree,
    pub(super) facts: &'a StartupFacts,
    /// Codex's folder, which `--project-only` leaves out.
    pub(super) home: Option<PathBuf>,
    pub(super) workspace: &'a Workspace,
    /// From the project's root down to the working folder.
    pub(super) folders: Vec<PathBuf>,
    notices: &'a mut Notices,
}

impl<'a> FileSearch<'a> {
    pub(super) fn new(
        tree: &'a dyn Tree,
        facts: &'a StartupFacts,
        home: Option<PathBuf>,
        workspace: &'a Workspace,
        notices: &'a mut Notices,
    ) -> Self {
        Self { tree, facts, home, folders: config::folders(&workspace.settings, &workspace.cwd), workspace, notices }
    }

    /// Gives `None` where there is no file, and with a notice where it cannot be read.
    pub(super) fn read(&mut self, path: &Path) -> Option<MarkdownFile> {
        let Node::File { bytes } = self.tree.node(path)? else { return None };
        let most = self.facts.instruction_file_max_bytes;
        let read = match bytes > most {
            true => Err(Error::from(message!("it is larger than {} bytes", most))),
            false => self.tree.read(path).map_err(Error::from),
        };
        Some(MarkdownFile::new(
            path.to_owned(),
            &read.map_err(|error| self.notices.push(unreadable(path, &error))).ok()?,
        ))
    }

    /// Gives them in load order, with those that give way to another.
    pub(super) fn instructions(&mut self, startup_only: bool) -> Vec<Instruction> {
        let (settings, cwd) = (&self.workspace.settings, &self.workspace.cwd);
        let mut found =
            self.home.clone().map_or_else(Vec::new, |home| self.in_folder(&home, &[OVERRIDE, FILE], Supplier::User));
        let fallbacks = config::strings(settings, "project_doc_fallback_filenames").unwrap_or_default();
        let names = [&[OVERRIDE, FILE], &fallbacks[..]].concat();
        let cap = settings.get(&[CAP_KEY]).and_then(whole).map_or(USUAL_CAP, |bytes| bytes as usize);
        let (mut room, is_untrusted) = (cap, config::is_untrusted(settings, cwd));
        for folder in self.folders.clone() {
            let mut own = self.in_folder(&folder, &names, Supplier::Project);
            for file in own.iter_mut().filter(|file| file.load.is_startup()) {
                if is_untrusted {
                    file.load = Load::Never(SkipCause::Untrusted);
                } else {
                    room -= fit(file, room, cap);
                }
            }
            found.extend(own);
        }
        let below = if startup_only { Vec::new() } else { self.tree.walk(cwd).paths };
        for path in below.iter().filter(|path| path.ends_with(FILE) && path.parent() != Some(cwd)) {
            found.extend(
                self.read(path)
                    .map(|document| instruction(document, Supplier::Project, Load::Never(SkipCause::BelowStart))),
            );
        }
        found
    }

    /// The first of these names counts. In a project, it does so even when its file is empty.
    fn in_folder(&mut self, folder: &Path, names: &[&str], origin: Supplier) -> Vec<Instruction> {
        let (mut found, mut winner) = (Vec::new(), None::<SkipCause>);
        for (place, name) in names.iter().enumerate() {
            let Some(document) = (!names[..place].contains(name)).then(|| self.read(&folder.join(name))).flatten()
            else {
                continue;
            };
            let (path, is_empty) = (document.path.clone(), document.raw.trim().is_empty());
            let load = winner.clone().or(is_empty.then_some(SkipCause::Empty)).map_or(Load::Startup, Load::Never);
            found.push(instruction(document, origin, load));
            let hiding = if is_empty {
                (origin == Supplier::Project).then_some(SkipCause::EmptyOverride(path))
            } else {
                Some(SkipCause::Overridden(path))
            };
            winner = winner.or(hiding);
        }
        found
    }
}

/// Comments and front matter are sent as they stand.
fn instruction(document: MarkdownFile, origin: Supplier, load: Load) -> Instruction {
    let base = document.path.parent().unwrap_or(&document.path).to_owned();
    let sent = document.raw.clone();
    Instruction {
        kind: InstructionKind::AgentsMd,
        origin,
        sent,
        load,
        importer: None,
        patterns: Default::default(),
        base,
        overflow: None,
        document,
    }
}

/// Cuts the file to the room that is left, and gives the bytes that it takes.
fn fit(file: &mut Instruction, room: usize, cap: usize) -> usize {
    let bytes = file.sent.len();
    let lost = file.sent.split_off(file.sent.floor_char_boundary(room));
    if !lost.trim().is_empty() {
        let first_line =
            file.sent.matches('\n').count() + 1 + lost.chars().take_while(|letter| *letter == '\n').count();
        file.overflow = Some(Overflow { first_line, lost: lost.trim().to_owned(), cap, setting: CAP_KEY });
    }
    if room == 0 {
        file.load = Load::Never(SkipCause::PastCap(cap));
    }
    bytes.min(room)
}

/// Gives each `@path` that names a Markdown file, and so was meant as an import. Codex follows none.
pub(super) fn unfollowed_imports(tree: &dyn Tree, files: &[Instruction], home: &Path) -> Vec<FailedImport> {
    let mut found = Vec::new();
    for file in files.iter().filter(|file| file.load.is_startup()) {
        let (mut line, mut counted) = (1, 0);
        let mut meant = mentions::find(&file.sent);
        meant.sort_by_key(|mention| mention.offset);
        for mention in meant.into_iter().filter(|mention| !mention.is_in_code && mention.path.ends_with(".md")) {
            line += file.sent[std::mem::replace(&mut counted, mention.offset)..mention.offset].matches('\n').count();
            let target = mentions::target(&mention.path, &file.base, home);
            let is_loaded = files.iter().any(|other| other.load.is_startup() && other.document.path == target);
            if !is_loaded && tree.node(&target).is_some() {
                let importer = Importer { path: file.document.path.clone(), line, depth: 1 };
                found.push(FailedImport {
                    importer,
                    origin: file.origin,
                    written: mention.path,
                    target,
                    cause: SkipCause::NoImports,
                    is_in_code: false,
                });
            }
        }
    }
    found
}
