//! Subagents, and what they kept out of the main window.

use crate::model::Tokens;
use crate::model::text::FilePath;
use crate::read::claude::family::is_of_agent;
use crate::report::profile::Subagent;
use crate::timeline::{self, Call, Costs, Launch, Timeline, Whole};

pub(super) fn subagents(timeline: &Whole, all: &[timeline::Subagent<Costs>]) -> Vec<Subagent> {
    let describe = |launch: &Launch| {
        let is_own = |agent: &&Timeline| launch.agent_id.as_deref().is_some_and(|id| is_of_agent(&agent.path, id));
        let agents: Vec<&Timeline> = all.iter().map(|agent| agent.timeline.as_ref()).filter(is_own).collect();
        let peak = agents.iter().filter_map(|agent| agent.peak()).map(Call::context).max();
        let gathered = peak.map(|_| agents.iter().copied().map(growth).sum()).or(launch.reported_tokens);
        Subagent {
            line: launch.line,
            label: launch.label.clone(),
            path: agents.first().map(|agent| FilePath::of(&agent.path)),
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
