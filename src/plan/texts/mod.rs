//! The texts that carry a session across a compaction.
