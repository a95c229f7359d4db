//! What the API recorded for one call.

use serde::{Deserialize, Serialize};

use super::Tokens;
use std::ops::AddAssign;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub(crate) input: Tokens,
    pub(crate) cache_write: Tokens,
    /// The part of `cache_write` that lives for an hour; the rest lives five minutes.
    pub(crate) cache_write_1h: Tokens,
    pub(crate) cache_read: Tokens,
    pub(crate) output: Tokens,
    pub(crate) is_fast: bool,
    /// Whether inference was held to the US, which costs more.
    pub(crate) is_in_us: bool,
}

impl Usage {
    pub(crate) fn context(&self) -> Tokens {
        self.input + self.cache_write + self.cache_read
    }

    /// Whether this call found the cache gone, given the context of the call before it.
    pub(crate) fn is_cold_after(&self, last_context: Tokens) -> bool {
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
