//! Claude Code's settings whose effect is modelled.

use crate::facts::settings::SettingKind;

pub(in crate::agents::claude) const MODEL_WINDOW: &str = "modelSettings.*.autoCompactWindow";

/// `*` stands for a name.
pub(in crate::agents::claude) const MODELLED: &[(&str, SettingKind)] = &[
    ("autoCompactWindow", SettingKind::Window),
    (MODEL_WINDOW, SettingKind::Window),
    ("env.CLAUDE_CODE_AUTO_COMPACT_WINDOW", SettingKind::Window),
    ("env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", SettingKind::WindowPercent),
    ("autoCompactEnabled", SettingKind::AutoCompaction),
    ("env.DISABLE_AUTO_COMPACT", SettingKind::AutoCompaction),
    ("bashOutputMaxChars", SettingKind::ShellCharacters),
    ("env.BASH_MAX_OUTPUT_LENGTH", SettingKind::ShellCharactersVariable),
    ("env.CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", SettingKind::ReadTokens),
    ("env.MAX_MCP_OUTPUT_TOKENS", SettingKind::ServerTokens),
    ("promptCacheTtl", SettingKind::CacheLifetime),
    ("subagentPromptCacheTtl", SettingKind::SubagentCacheLifetime),
    ("env.ENABLE_PROMPT_CACHING_1H", SettingKind::HourCache),
    ("env.CLAUDE_CODE_SUBAGENT_MODEL", SettingKind::SubagentModel),
    ("idleCompaction", SettingKind::IdleCompaction),
    ("env.CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS", SettingKind::IdleTokens),
    ("env.CLAUDE_CODE_EFFORT_LEVEL", SettingKind::Effort),
    ("modelSettings.*.effortLevel", SettingKind::Effort),
    ("enableWorkflows", SettingKind::Feature),
    ("disableWorkflows", SettingKind::Feature),
    ("env.CLAUDE_CODE_DISABLE_WORKFLOWS", SettingKind::Feature),
    ("includeGitInstructions", SettingKind::Feature),
    ("env.CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS", SettingKind::Feature),
    ("autoMemoryEnabled", SettingKind::Feature),
    ("env.CLAUDE_CODE_DISABLE_AUTO_MEMORY", SettingKind::Feature),
    ("disableBundledSkills", SettingKind::Feature),
    ("attribution", SettingKind::Feature),
    ("env.CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT", SettingKind::Feature),
    ("env.ENABLE_TOOL_SEARCH", SettingKind::Feature),
    ("env.CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS", SettingKind::Feature),
    ("env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", SettingKind::Feature),
    ("env.CLAUDE_CODE_DISABLE_CRON", SettingKind::Feature),
    ("permissions.deny", SettingKind::Denials),
    ("skillOverrides.*", SettingKind::Skill),
];
