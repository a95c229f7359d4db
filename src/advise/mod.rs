//! What to do: about this window now, and about the window to set.

pub(crate) mod plan;
pub(crate) mod tune;
