//! A session's pins.
