//! What to do: now, with a setting, or with a habit. Whatever promises a saving has been through the simulator.

mod candidates;
mod inputs;
pub(crate) mod plan;
pub(crate) mod review;
pub(crate) mod session;
pub(crate) mod tune;
pub(crate) mod whatif;
pub(crate) mod window;

pub(crate) use inputs::Inputs;
