//! The result of `tune`.
