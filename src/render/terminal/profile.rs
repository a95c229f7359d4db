//! `profile` on a terminal.
