//! The sentences that the terminal, the pages and the charts share.

pub(crate) mod review;
pub(crate) mod session;
