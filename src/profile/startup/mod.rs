//! What the window holds before the first message.

pub(crate) mod listing;
