//! A session's work, replayed under a [`Scenario`]: its compactions, its cache, and the survival of rules and skills.
//!
//! The scenario that changes nothing gives every call the context that it recorded.

mod edits;
mod losses;
mod run;
mod script;
pub(crate) mod survival;

use crate::facts::prices::{Priors, Spread};
use crate::model::Tokens;
pub(crate) use edits::{Delegation, Edits, Move, PauseRule};
pub(crate) use losses::{Instructions, Losses, times_lost};
pub(crate) use run::{Outcome, Request};
pub(crate) use script::{Script, Sight};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scenario<'a> {
    pub(crate) trigger: Trigger,
    /// What a simulated compaction adds.
    pub(crate) priors: &'a Priors,
    /// Whether the last call's growth stays, on top of what the priors restore.
    pub(crate) keeps_tail: bool,
    pub(crate) case: Case,
    pub(crate) edits: &'a Edits,
}

/// The context at which the client compacts by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    /// The session's own, as far as it is known. Where the record shows what the client did at a size, that holds.
    Recorded(Option<Tokens>),
    Set(Tokens),
}

/// Which end of each assumed figure to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Case {
    Low,
    Middle,
    High,
}

impl Case {
    pub(crate) const ALL: [Self; 3] = [Self::Low, Self::Middle, Self::High];

    pub(crate) fn of<T>(self, spread: Spread<T>) -> T {
        match self {
            Self::Low => spread.low,
            Self::Middle => spread.middle,
            Self::High => spread.high,
        }
    }
}

impl<'a> Scenario<'a> {
    pub(crate) fn unchanged(priors: &'a Priors) -> Self {
        static NONE: Edits = Edits::NONE;
        Self { trigger: Trigger::Recorded(None), priors, keeps_tail: false, case: Case::Middle, edits: &NONE }
    }
}
