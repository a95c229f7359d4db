//! The result of `plan`.
