//! A session's work, replayed under a [`Scenario`]: its compactions, its cache, and the survival of rules and skills.
//!
//! The scenario that changes nothing gives every call the context that it recorded.

mod losses;
mod run;
mod script;
pub(crate) mod survival;

use crate::facts::prices::{Priors, Spread};
use crate::model::Tokens;
pub(crate) use losses::{Instructions, Losses};
pub(crate) use run::{Outcome, Request};
pub(crate) use script::{Script, Sight};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scenario<'a> {
    /// The context at which the client compacts by itself; `None` leaves the compactions where they were.
    pub(crate) trigger: Option<Tokens>,
    /// What a simulated compaction adds.
    pub(crate) priors: &'a Priors,
    pub(crate) case: Case,
}

/// Which of a compaction's typical sizes to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Case {
    Low,
    Middle,
    High,
}

impl<'a> Scenario<'a> {
    pub(crate) fn unchanged(priors: &'a Priors) -> Self {
        Self { trigger: None, priors, case: Case::Middle }
    }

    fn size(&self, spread: Spread) -> Tokens {
        match self.case {
            Case::Low => spread.low,
            Case::Middle => spread.middle,
            Case::High => spread.high,
        }
    }
}
