//! The kinds of setting whose effect is modelled. Each agent has its own names for them.

/// What a setting governs. It also decides which values it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SettingKind {
    Window,
    WindowPercent,
    AutoCompaction,
    ShellCharacters,
    ShellCharactersVariable,
    /// The most tokens of any result, at four bytes each.
    ResultTokens,
    ReadTokens,
    ServerTokens,
    CacheLifetime,
    SubagentCacheLifetime,
    HourCache,
    SubagentModel,
    IdleCompaction,
    IdleTokens,
    Effort,
    /// These three change the client's own text.
    Feature,
    Denials,
    Skill,
}
