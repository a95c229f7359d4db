//! Subagents, and what they kept out of the main window.

use crate::model::Notices;
use crate::model::text::FilePath;
use crate::read::claude::locate;
use crate::report::profile::Subagent;
use crate::timeline::{Call, Depth, Launch, Loader, Timeline};

pub(super) fn subagents(timeline: &Timeline, loader: Loader, notices: &mut Notices) -> Vec<Subagent> {
    let describe = |launch: &Launch| {
        let file = launch.agent_id.as_deref().and_then(|id| locate::subagent(&timeline.path, id));
        let own = file.as_deref().and_then(|file| loader.load_or_skip(file, Depth::Calls, notices));
        let own = own.filter(|own| !own.calls.is_empty());
        let gathered = own.as_ref().map(growth).or(launch.reported_tokens);
        Subagent {
            line: launch.line,
            label: launch.label.clone(),
            path: file.as_deref().map(FilePath::of),
            peak_tokens: own.as_ref().and_then(Timeline::peak).map(Call::context).or(launch.reported_tokens),
            returned_tokens: launch.returned_tokens,
            kept_out_tokens: gathered.map(|tokens| tokens.saturating_sub(launch.returned_tokens)),
        }
    };
    timeline.launches.iter().map(describe).collect()
}

/// What a window took in after its first call.
fn growth(timeline: &Timeline) -> u64 {
    timeline.calls.array_windows().map(|[last, call]| call.context().saturating_sub(last.context())).sum()
}
