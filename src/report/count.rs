//! The result of `count`.
