//! The search that Claude Code makes around a folder when it starts.

mod agents;
mod instructions;
mod memory;
mod plugins;
mod scan;
mod services;
mod skills;
mod styles;

use std::path::Path;

use crate::facts::startup::StartupFacts;
use crate::model::{Environment, Notices};
use crate::read::workspace::tree::Tree;
use crate::read::workspace::{Workspace, WorkspaceRequest};
use scan::Scan;
pub(super) use scan::nested_folder;

/// Gives what Claude Code, started in `cwd`, a real path, would find in `tree`, such as `&tree::Disk`.
pub(super) fn load(
    tree: &dyn Tree,
    env: &Environment,
    cwd: &Path,
    facts: &StartupFacts,
    request: &WorkspaceRequest,
    notices: &mut Notices,
) -> Workspace {
    let scan = Scan::new(tree, env, cwd, facts, request, notices);
    let plugins = plugins::find(&scan);
    let (instructions, failed_imports) = instructions::find(&scan);
    let workspace = Workspace {
        cwd: cwd.to_owned(),
        home: env.home.clone(),
        instructions,
        failed_imports,
        memory: memory::find(&scan),
        skills: skills::find(&scan, &plugins),
        bundled_usage: facts.bundled_skills.iter().map(|skill| skills::usage(&scan, &skill.name)).collect(),
        agents: agents::find(&scan, &plugins),
        output_styles: styles::find(&scan, &plugins),
        hooks: services::hooks(&scan, &plugins),
        mcp_servers: services::mcp_servers(&scan, &plugins),
        plugins,
        repository: scan.repository,
        settings: scan.settings,
        nested_files: scan.walk,
        nested_folders: scan.nested,
    };
    notices.extend(scan.notices.into_inner());
    workspace
}
