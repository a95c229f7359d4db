//! The startup load.
