//! What the client finds on disk.
