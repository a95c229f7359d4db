//! What an agent's subagents start without.

pub(crate) struct SubagentFacts {
    /// The built-in types that only look. They get no instruction files, and keep their model whatever a variable says.
    pub(crate) looking_types: &'static [&'static str],
    pub(crate) tools_not_for_looking: &'static [&'static str],
    pub(crate) tools_not_for_any: &'static [&'static str],
}

impl SubagentFacts {
    pub(crate) fn only_looks(&self, agent_type: Option<&str>) -> bool {
        agent_type.is_some_and(|name| self.looking_types.contains(&name))
    }

    /// Says whether a subagent that has no list of tools of its own is offered this built-in one.
    pub(crate) fn is_offered(&self, tool: &str, agent_type: Option<&str>) -> bool {
        let is_withheld = self.only_looks(agent_type) && self.tools_not_for_looking.contains(&tool);
        !is_withheld && !self.tools_not_for_any.contains(&tool)
    }
}
