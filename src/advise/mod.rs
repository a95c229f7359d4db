//! What to do: now, with a setting, or with a habit. Whatever promises a saving has been through the simulator.

mod candidates;
pub(crate) mod plan;
pub(crate) mod review;
pub(crate) mod session;
pub(crate) mod tune;
pub(crate) mod whatif;
