//! `tune` on a terminal.
