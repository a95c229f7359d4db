//! `plan` on a terminal.
