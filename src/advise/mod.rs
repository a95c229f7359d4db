//! What to do: now, with a setting, or with a habit. Whatever promises a saving has been through the simulator.

mod candidates;
mod choice;
mod halves;
mod inputs;
pub(crate) mod plan;
mod precedence;
pub(crate) mod review;
pub(crate) mod session;
pub(crate) mod tune;
pub(crate) mod whatif;
pub(crate) mod window;

pub(crate) use candidates::{Remedy, offered_extras};
pub(crate) use inputs::{AdviceInputs, Projects, SetUp};
