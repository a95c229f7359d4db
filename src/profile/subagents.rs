//! Subagents, and what they kept out of the main window.

use std::path::PathBuf;

use crate::model::text::FilePath;
use crate::model::{Notices, Tokens};
use crate::read::claude::family::{Subagents, is_of_agent};
use crate::report::profile::Subagent;
use crate::timeline::{Call, Depth, Launch, Loader, Timeline};

pub(super) fn subagents(timeline: &Timeline, loader: Loader, notices: &mut Notices) -> Vec<Subagent> {
    if timeline.launches.is_empty() {
        return Vec::new();
    }
    let all_files = Subagents::of(std::slice::from_ref(&timeline.path)).files(&timeline.path);
    let describe = |launch: &Launch| {
        let is_own = |file: &&PathBuf| launch.agent_id.as_deref().is_some_and(|id| is_of_agent(file, id));
        let files: Vec<&PathBuf> = all_files.iter().filter(is_own).collect();
        let agents: Vec<Timeline> =
            files.iter().filter_map(|file| loader.load_or_skip(file, Depth::Calls, notices)).collect();
        let peak = agents.iter().filter_map(Timeline::peak).map(Call::context).max();
        let gathered = peak.map(|_| agents.iter().map(growth).sum()).or(launch.reported_tokens);
        Subagent {
            line: launch.line,
            label: launch.label.clone(),
            path: files.first().map(|file| FilePath::of(file)),
            peak_tokens: peak.or(launch.reported_tokens),
            returned_tokens: launch.returned_tokens,
            kept_out_tokens: gathered.map(|tokens| tokens - launch.returned_tokens),
        }
    };
    timeline.launches.iter().map(describe).collect()
}

/// What a window took in after its first call.
fn growth(timeline: &Timeline) -> Tokens {
    timeline.calls.array_windows().map(|[last, call]| call.context() - last.context()).sum()
}
