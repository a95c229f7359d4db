//! What the client finds around a folder.

pub(crate) mod repository;
pub(crate) mod tree;
