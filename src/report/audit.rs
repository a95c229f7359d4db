//! The result of `audit`.
