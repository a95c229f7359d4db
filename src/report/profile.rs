//! The result of `profile`.
