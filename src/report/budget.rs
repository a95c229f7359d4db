//! The result of `budget`.
