//! The rules on disk that load on demand, and that a session never loaded.

use foldhash::HashSet;

use super::Analysis;
use crate::model::figure::plural;
use crate::model::message::named_path;
use crate::model::text::FilePath;
use crate::model::{Message, paths};
use crate::read::workspace::patterns::PathPatterns;
use crate::read::workspace::{Load, LoadTrigger, Workspace};
use crate::report::profile::UnloadedRule;
use crate::timeline::Whole;
use crate::timeline::scope::RuleScope;

pub(super) fn never_loaded(analysis: &Analysis, workspace: &Workspace) -> Vec<UnloadedRule> {
    let loaded: HashSet<&str> = analysis.timeline.rule_loads().map(|rule| rule.path.as_str()).collect();
    let edits = analysis.timeline.edits();
    let unloaded = workspace.instructions.iter().filter_map(|file| {
        let Load::OnDemand(trigger) = &file.load else { return None };
        let path = analysis.disk.as_recorded(&file.document.path);
        if loaded.contains(path.as_str()) {
            return None;
        }
        let (base, patterns) = match trigger {
            LoadTrigger::Paths(globs) => (&file.base, PathPatterns::new(globs)),
            LoadTrigger::Folder(folder) => (folder, PathPatterns::default()),
            LoadTrigger::Typed => return None,
        };
        let scope = RuleScope { base: analysis.disk.as_recorded(base), patterns };
        let governed: Vec<_> = edits.iter().copied().filter(|(_, file)| scope.covers(file)).collect();
        let edited_files = governed.iter().map(|(_, file)| file).collect::<HashSet<_>>().len();
        Some(UnloadedRule {
            reason: reason(&analysis.timeline, &path, &governed, edited_files),
            path: FilePath::new(path),
            edited_files,
        })
    });
    let mut unloaded: Vec<UnloadedRule> = unloaded.collect();
    unloaded.sort_by_key(|rule| std::cmp::Reverse(rule.edited_files));
    unloaded
}

fn reason(timeline: &Whole, rule: &str, edits: &[(usize, &str)], files: usize) -> Message {
    let Some((_, first)) = edits.first() else { return "nothing called for it".into() };
    let is_by_shell = |(line, _): &(usize, &str)| timeline.talk.work.shell_edits.iter().any(|(own, _)| own == line);
    let cause = if edits.iter().all(is_by_shell) {
        "as a shell command loads no rule"
    } else if timeline.client.edits_load_rules && paths::file_name(rule) != "AGENTS.md" {
        "so it may be newer than the session"
    } else {
        "as this client loads it only on a read"
    };
    let others = (files > 1).then(|| message!(" and {}", plural(files - 1, "other file")));
    message!("{}{} changed without it, {}", named_path(paths::short(first, &timeline.project, "")), others, cause)
}
