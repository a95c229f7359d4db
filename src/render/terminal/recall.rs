//! `recall` on a terminal.
