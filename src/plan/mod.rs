//! What to do about a full window.

pub(crate) mod economics;
pub(crate) mod texts;
