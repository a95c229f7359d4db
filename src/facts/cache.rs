//! How long the API keeps a prompt in its cache.

use serde::{Deserialize, Serialize};

use crate::model::Usage;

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
