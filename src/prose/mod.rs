//! What instructions say: their passages, links and orders, in English, French and Chinese.

pub(crate) mod document;
pub(crate) mod generated;
pub(crate) mod likeness;
pub(crate) mod links;
pub(crate) mod orders;
pub(crate) mod outline;
pub(crate) mod tree;
pub(crate) mod wording;
