//! The rules on disk that load on demand, and that a session never loaded.

use foldhash::HashSet;

use super::Analysis;
use crate::model::figure::plural;
use crate::model::paths;
use crate::model::text::FilePath;
use crate::read::workspace::patterns::PathPatterns;
use crate::read::workspace::{Load, Trigger, Workspace};
use crate::report::profile::UnloadedRule;
use crate::timeline::scope::Scope;

pub(super) fn never_loaded(analysis: &Analysis, workspace: &Workspace) -> Vec<UnloadedRule> {
    let loaded: HashSet<&str> = analysis.timeline.rule_loads().map(|rule| rule.path.as_str()).collect();
    let edited: HashSet<&str> = analysis.timeline.edits().map(|edit| edit.path.as_str()).collect();
    let unloaded = workspace.instructions.iter().filter_map(|file| {
        let Load::OnDemand(trigger) = &file.load else { return None };
        let path = analysis.disk.as_recorded(&file.document.path);
        if loaded.contains(path.as_str()) {
            return None;
        }
        let (base, patterns) = match trigger {
            Trigger::Paths(globs) => (&file.base, PathPatterns::new(globs)),
            Trigger::Folder(folder) => (folder, PathPatterns::default()),
            Trigger::Typed => return None,
        };
        let scope = Scope { base: analysis.disk.as_recorded(base), patterns };
        let edited_files = edited.iter().filter(|file| scope.covers(file)).count();
        let reason = match edited_files {
            0 => "nothing called for it".into(),
            count if analysis.timeline.client.edits_load_rules && paths::file_name(&path) != "AGENTS.md" => message!(
                "{} under its paths changed without it; it may be newer than the session",
                plural(count, "file")
            ),
            count => message!(
                "{} under its paths changed without it, as this client loads it only on a read",
                plural(count, "file")
            ),
        };
        Some(UnloadedRule { path: FilePath::new(path), edited_files, reason })
    });
    let mut unloaded: Vec<UnloadedRule> = unloaded.collect();
    unloaded.sort_by_key(|rule| std::cmp::Reverse(rule.edited_files));
    unloaded
}
