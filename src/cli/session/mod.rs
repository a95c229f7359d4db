//! Finding and analysing the sessions that a command names.

mod selection;

pub(super) use selection::{Selection, read_each};
