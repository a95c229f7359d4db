//! Subagents: what each cost, what filled it, and what it kept out of the main window.

use super::spend::Spend;
use crate::model::Tokens;
use crate::model::text::{FilePath, Words};
use crate::report::profile::SubagentProfile;
use crate::timeline::{self, Costs, Launch, Timeline, Whole};

const TASK_COLUMNS: usize = 100;

type CostedSubagent = timeline::Subagent<Costs>;

/// Gives a row for each use of a tool that started subagents, and for each that a skill or a command started.
pub(super) fn subagents(timeline: &Whole, all: &[CostedSubagent]) -> Vec<SubagentProfile> {
    let launched = |launch: &Launch| {
        let agents: Vec<&CostedSubagent> = all.iter().filter(|agent| launch.started(&agent.timeline.path)).collect();
        let own = describe(timeline, launch.line, &agents);
        let gathered = own.kept_out_tokens.or(launch.reported_tokens);
        SubagentProfile {
            label: launch.label.clone(),
            agent_type: own.agent_type.clone().or(launch.agent_type.clone()),
            peak_tokens: own.peak_tokens.or(launch.reported_tokens),
            returned_tokens: launch.returned_tokens,
            kept_out_tokens: gathered.map(|tokens| tokens - launch.returned_tokens),
            ..own
        }
    };
    let others =
        all.iter().filter(|agent| !timeline.launches.iter().any(|launch| launch.started(&agent.timeline.path)));
    let others = others.map(|agent| describe(timeline, timeline.start_of(&agent.timeline), &[agent]));
    let mut rows: Vec<SubagentProfile> = timeline.launches.iter().map(launched).chain(others).collect();
    rows.sort_by_key(|row| row.line);
    rows
}

/// Its task as its caller described it, or else the start of its brief.
pub(super) fn task_of(agent: &CostedSubagent) -> Words {
    let described = agent.details.description.as_ref().map(|text| Words::excerpt(text, TASK_COLUMNS));
    described.or(agent.timeline.title.clone()).unwrap_or_default()
}

/// What their own transcripts show of the agents that were started on this line.
fn describe(session: &Whole, line: usize, agents: &[&CostedSubagent]) -> SubagentProfile {
    let first = agents.first();
    let spend =
        first.map(|_| agents.iter().map(|agent| Spend::of(&agent.timeline, agent.counted_calls())).sum::<Spend>());
    let fullest = agents.iter().flat_map(|agent| &agent.timeline.contents.splits).max_by_key(|split| split.total());
    SubagentProfile {
        line,
        label: first.map(|agent| task_of(agent)).unwrap_or_default(),
        path: first.map(|agent| FilePath::of(&agent.timeline.path)),
        peak_tokens: fullest.map(|split| split.size()),
        returned_tokens: Tokens::ZERO,
        kept_out_tokens: first.map(|_| agents.iter().map(|agent| growth(&agent.timeline)).sum()),
        request_line: session.contents.request_on(line).map(|request| request.line),
        agent_type: first.and_then(|agent| agent.agent_type()),
        model_name: first.map(|agent| agent.timeline.model_of(&agent.timeline.calls[0]).name()),
        calls: spend.map(|spend| spend.calls),
        cost: spend.and_then(|spend| spend.cost()),
        categories: fullest.copied(),
    }
}

/// What a window took in after its first call.
fn growth(timeline: &Timeline) -> Tokens {
    timeline.calls.array_windows().map(|[last, call]| call.context() - last.context()).sum()
}
