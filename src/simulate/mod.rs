//! A session's work, replayed under a [`Scenario`]: its compactions, its cache, and the survival of rules and skills.
//!
//! The scenario that changes nothing gives every call the context that it recorded.

mod aftermath;
mod edits;
mod losses;
mod recount;
mod run;
mod script;
pub(crate) mod survival;

use crate::facts::prices::Spread;
use crate::model::Tokens;
pub(crate) use aftermath::{Aftermath, AftermathOrigin, Experience};
pub(crate) use edits::{Delegation, Edits, Pause, PauseRule, UserMove};
pub(crate) use losses::{Instructions, LossCounts, LossKind, times_lost};
pub(crate) use run::{ApiRequest, ReplayOutcome, ReplayedCompaction};
pub(crate) use script::{CompactionKnowledge, Script};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scenario<'a> {
    /// That of each model, in the order of the timeline's.
    pub(crate) triggers: &'a [ReplayTrigger],
    /// What a simulated compaction adds.
    pub(crate) aftermath: &'a Aftermath,
    pub(crate) case: Case,
    pub(crate) edits: &'a Edits,
}

/// The context at which the client compacts by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReplayTrigger {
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
    /// The recorded work, under these triggers.
    pub(crate) fn unedited(triggers: &'a [ReplayTrigger], aftermath: &'a Aftermath) -> Self {
        static NONE: Edits = Edits::NONE;
        Self { triggers, aftermath, case: Case::Middle, edits: &NONE }
    }
}
