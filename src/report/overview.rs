//! The result of `overview`.
