//! `overview` on a terminal.
