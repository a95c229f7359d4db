//! What a compaction keeps.

pub(crate) mod threshold;
