//! `sessions` on a terminal.
