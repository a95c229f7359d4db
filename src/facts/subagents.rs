//! What Claude Code's subagents start without, as observed in 2.1.358.

/// The built-in agents that only look. They get no instruction files, and keep their model whatever a variable says.
const LOOKING_AGENTS: [&str; 2] = ["Explore", "Plan"];
const NOT_FOR_LOOKING_AGENTS: [&str; 3] = ["Agent", "Edit", "Write"];
const NOT_FOR_ANY_AGENT: [&str; 2] = ["Workflow", "ScheduleWakeup"];

pub(crate) fn only_looks(agent_type: Option<&str>) -> bool {
    agent_type.is_some_and(|name| LOOKING_AGENTS.contains(&name))
}

/// Whether an agent that has no list of tools of its own is offered this built-in one.
pub(crate) fn is_offered(tool: &str, agent_type: Option<&str>) -> bool {
    let is_withheld = only_looks(agent_type) && NOT_FOR_LOOKING_AGENTS.contains(&tool);
    !is_withheld && !NOT_FOR_ANY_AGENT.contains(&tool)
}
