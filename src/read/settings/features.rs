//! What the settings take away from the client: tools, agents, skills and memory.

use super::{DENIED_SERVERS, Settings};

const BARE: &str = "CLAUDE_CODE_SIMPLE";
const NO_ATTACHMENTS: &str = "CLAUDE_CODE_DISABLE_ATTACHMENTS";
const NO_MEMORY: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
const NO_CONNECTORS: &str = "disableClaudeAiConnectors";
const CONNECTORS: &str = "ENABLE_CLAUDEAI_MCP_SERVERS";
/// The variables that the client does not take from a project's shared or local settings.
pub(super) const NOT_FOR_PROJECTS: [&str; 3] = [BARE, NO_ATTACHMENTS, "CLAUDE_CODE_DISABLE_CLAUDE_API_SKILL"];

/// A rule may spell out a tool's former name. A pattern matches today's name only.
const FORMER_NAMES: [(&str, &str); 4] =
    [("Task", "Agent"), ("KillShell", "TaskStop"), ("KillBash", "TaskStop"), ("ListPeers", "ListAgents")];

impl Settings {
    /// Whether `permissions.deny` takes the whole tool away.
    pub(crate) fn denies(&self, tool: &str) -> bool {
        self.denials().any(|(pattern, subject)| matches!(subject, None | Some("*")) && fits(pattern, tool))
    }

    /// Whether requests go elsewhere than to Anthropic's API.
    pub(crate) fn has_gateway(&self) -> bool {
        self.variable("ANTHROPIC_BASE_URL").is_some_and(|url| !url.contains("//api.anthropic.com"))
    }

    pub(crate) fn denies_agent(&self, name: &str) -> bool {
        self.denies("Agent") || self.denials().any(|denial| denial == ("Agent", Some(name)))
    }

    /// The names in `deniedMcpServers`.
    pub(crate) fn denied_servers(&self) -> impl Iterator<Item = &str> {
        let entries = self.all(&[DENIED_SERVERS]).filter_map(|(_, list)| list.as_array()).flatten();
        entries.filter_map(|entry| entry["serverName"].as_str())
    }

    /// What turns off every connector of the claude.ai account.
    pub(crate) fn connectors_off_by(&self) -> Option<&'static str> {
        let by_setting = self.all(&[NO_CONNECTORS]).any(|(_, value)| *value == true);
        let by_variable = self.variable_switch(CONNECTORS) == Some(false);
        by_setting.then_some(NO_CONNECTORS).or(by_variable.then_some(CONNECTORS))
    }

    /// Each rule's tool, and what it has in brackets.
    fn denials(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let rules = self.all(&["permissions", "deny"]).filter_map(|(_, rules)| rules.as_array()).flatten();
        rules.filter_map(|rule| rule.as_str()).map(|rule| {
            let bracketed = rule.strip_suffix(')').and_then(|rule| rule.split_once('('));
            let (tool, subject) = bracketed.map_or((rule, None), |(tool, subject)| (tool, Some(subject)));
            let renamed = FORMER_NAMES.iter().find(|(former, _)| *former == tool);
            (renamed.map_or(tool, |(_, today)| today), subject)
        })
    }

    pub(crate) fn has_bundled_skills_off(&self) -> bool {
        self.switch("disableBundledSkills") == Some(true) || self.is_on("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS")
    }

    /// What makes the client load nothing of the user's.
    pub(crate) fn bare_by(&self) -> Option<&'static str> {
        self.is_on(BARE).then_some(BARE)
    }

    /// What removes the whole listing of skills.
    pub(crate) fn listing_off_by(&self) -> Option<&'static str> {
        let variable = [BARE, NO_ATTACHMENTS].into_iter().find(|variable| self.is_on(variable));
        variable.or(self.denies("Skill").then_some("permissions.deny"))
    }

    pub(crate) fn memory_off_by(&self) -> Option<&'static str> {
        self.bare_by().or(match self.variable_switch(NO_MEMORY) {
            Some(is_off) => is_off.then_some(NO_MEMORY),
            None => (self.switch("autoMemoryEnabled") == Some(false)).then_some("autoMemoryEnabled"),
        })
    }
}

/// A `*` stands for any characters.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}
