//! The result of `page`.
