//! The tables that both a terminal and a page show.

pub(super) mod profile;
pub(super) mod review;
