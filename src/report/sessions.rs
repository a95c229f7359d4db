//! The result of `sessions`.
