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
    /// Nothing is asked for, and no write is recorded: what the cache lacks is plain input.
    Automatic,
}

impl Lifetime {
    /// Gives the lifetime of most of what a call wrote, or `None` when it wrote nothing.
    pub(crate) fn of(usage: &Usage) -> Option<Self> {
        let is_mostly_hour = usage.cache_write_1h * 2 > usage.cache_write;
        (usage.cache_write.is_positive()).then_some(if is_mostly_hour { Self::Hour } else { Self::FiveMinutes })
    }

    /// Gives the lifetime that holds once a call with this usage has been made.
    pub(crate) fn after(self, usage: &Usage) -> Self {
        if self == Self::Automatic { self } else { Self::of(usage).unwrap_or(self) }
    }

    /// Gives the part of a call's input that goes into the cache.
    pub(crate) fn written(self, usage: &Usage) -> Tokens {
        if self == Self::Automatic { usage.input + usage.cache_write } else { usage.cache_write }
    }

    pub(crate) fn seconds(self) -> u64 {
        match self {
            Self::FiveMinutes => 300,
            Self::Hour => 3600,
            // Public sessions mostly found it up to here, and mostly did not after it.
            Self::Automatic => 1800,
        }
    }
}
