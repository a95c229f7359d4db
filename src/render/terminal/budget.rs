//! `budget` on a terminal.
