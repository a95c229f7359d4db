//! What a compaction keeps.

pub(crate) mod evidence;
pub(crate) mod threshold;
