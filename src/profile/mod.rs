//! What fills a window.

pub(crate) mod startup;
