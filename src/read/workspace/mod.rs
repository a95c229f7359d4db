//! What the client finds around a folder, and why each thing does or does not load.

pub(crate) mod agents;
pub(crate) mod document;
pub(crate) mod front_matter;
pub(crate) mod instructions;
mod load;
pub(crate) mod markdown;
pub(crate) mod memory;
pub(crate) mod mentions;
pub(crate) mod patterns;
pub(crate) mod plugins;
pub(crate) mod repository;
pub(crate) mod revision;
pub(crate) mod services;
pub(crate) mod skills;
pub(crate) mod styles;
pub(crate) mod tree;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use load::{Load, LoadTrigger, SkipCause, Supplier};

use super::settings::{LayerSelection, Settings};
use crate::model::{Environment, Message, paths};
use agents::AgentFile;
use instructions::{FailedImport, Instruction};
use memory::Memory;
use plugins::Plugin;
use repository::Repository;
use services::{ConfiguredHook, McpServer};
use skills::{Skill, SkillUsage};
use styles::OutputStyle;

/// How the client would be started, and how much to look at.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorkspaceRequest {
    /// `--settings` and `--project-only`.
    pub(crate) selection: LayerSelection,
    /// `--add-dir`, as real paths.
    pub(crate) added: Vec<PathBuf>,
    /// Skips what only loads later: the walk for nested files, and the memory notes.
    pub(crate) startup_only: bool,
    /// The files that may hold nested instructions, where they are known without a walk.
    pub(crate) known_files: Option<Vec<PathBuf>>,
}

#[derive(Debug, Default)]
pub(crate) struct Workspace {
    pub(crate) cwd: PathBuf,
    pub(crate) home: PathBuf,
    pub(crate) repository: Option<Repository>,
    pub(crate) settings: Settings,
    /// CLAUDE.md files, rules and imports in load order, each import after its importer.
    pub(crate) instructions: Vec<Instruction>,
    /// Every `@path` that brings nothing, whether or not it was meant as an import.
    pub(crate) failed_imports: Vec<FailedImport>,
    pub(crate) memory: Memory,
    /// Skills and commands, in the order of the listing.
    pub(crate) skills: Vec<Skill>,
    /// For each of the client's bundled skills, in their order.
    pub(crate) bundled_usage: Vec<Option<SkillUsage>>,
    pub(crate) agents: Vec<AgentFile>,
    pub(crate) plugins: Vec<Plugin>,
    pub(crate) output_styles: Vec<OutputStyle>,
    pub(crate) hooks: Vec<ConfiguredHook>,
    pub(crate) mcp_servers: Vec<McpServer>,
    /// The nested instruction files below `cwd`, and all that is in a nested `.claude`; none with `startup_only`.
    pub(crate) nested_files: tree::Walk,
    /// The folders that hold them.
    pub(crate) nested_folders: BTreeSet<PathBuf>,
}

impl Workspace {
    /// Gives a workspace in which nothing has been found yet.
    pub(crate) fn empty(env: &Environment, cwd: &Path, settings: Settings) -> Self {
        Self {
            cwd: cwd.to_owned(),
            home: env.home.clone(),
            repository: Repository::find(cwd),
            settings,
            ..Self::default()
        }
    }

    /// A path as its owner would write it.
    pub(crate) fn short(&self, path: &Path) -> String {
        paths::short(&paths::text(path), &paths::text(&self.cwd), &paths::text(&self.home))
    }

    /// What triggers a thing, or why it never loads; `None` when it loads at startup.
    pub(crate) fn reason(&self, load: &Load) -> Option<Message> {
        load.reason(&|path| self.short(path))
    }
}
