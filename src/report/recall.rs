//! The result of `recall`.
