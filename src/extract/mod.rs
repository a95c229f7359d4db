//! What a session knows.
