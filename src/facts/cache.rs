//! How long the API keeps a prompt in its cache.

use serde::{Deserialize, Serialize};

use crate::model::{Tokens, Usage};

/// With the one-hour cache, the client compacts a session of this size when it has been idle this long.
pub(crate) const IDLE_COMPACTION_TOKENS: Tokens = Tokens(200_000);
pub(crate) const IDLE_COMPACTION_SECONDS: u64 = 54 * 60;
/// A lower size than this acts as this one.
pub(crate) const LEAST_IDLE_COMPACTION_TOKENS: Tokens = Tokens(100_000);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Lifetime {
    #[default]
    FiveMinutes,
    Hour,
}

impl Lifetime {
    /// That of most of what a call wrote; `None` when it wrote nothing.
    pub(crate) fn of(usage: &Usage) -> Option<Self> {
        let is_mostly_hour = usage.cache_write_1h * 2 > usage.cache_write;
        (usage.cache_write.is_positive()).then_some(if is_mostly_hour { Self::Hour } else { Self::FiveMinutes })
    }

    pub(crate) fn seconds(self) -> u64 {
        match self {
            Self::FiveMinutes => 300,
            Self::Hour => 3600,
        }
    }
}
