//! `count` on a terminal.
