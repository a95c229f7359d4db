//! `audit` on a terminal.
