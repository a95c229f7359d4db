//! What the API recorded for one call.

use std::ops::AddAssign;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub(crate) input: u64,
    pub(crate) cache_write: u64,
    /// The part of `cache_write` that lives for an hour; the rest lives five minutes.
    pub(crate) cache_write_1h: u64,
    pub(crate) cache_read: u64,
    pub(crate) output: u64,
    pub(crate) is_fast: bool,
}

impl Usage {
    pub(crate) fn context(&self) -> u64 {
        self.input + self.cache_write + self.cache_read
    }

    /// Whether this call found the cache gone, given the context of the call before it.
    pub(crate) fn is_cold_after(&self, last_context: u64) -> bool {
        self.cache_read * 2 < self.context().min(last_context)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cache_write += other.cache_write;
        self.cache_write_1h += other.cache_write_1h;
        self.cache_read += other.cache_read;
        self.output += other.output;
    }
}
