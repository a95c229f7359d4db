//! How hard a model is asked to think.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Effort(u8);

impl Effort {
    /// As the client spells them, lowest first.
    pub(crate) const NAMES: &[&str] = &["low", "medium", "high", "xhigh", "max"];
    pub(crate) const MEDIUM: Self = Self(1);

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|level| Self(level as u8))
    }

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[usize::from(self.0)]
    }

    pub(crate) fn lower(self) -> Option<Self> {
        self.0.checked_sub(1).map(Self)
    }

    /// Negative when it is the lower one.
    pub(crate) fn levels_above(self, other: Self) -> i32 {
        i32::from(self.0) - i32::from(other.0)
    }
}
