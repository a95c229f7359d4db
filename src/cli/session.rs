//! Finding and analysing the session that a command names.
