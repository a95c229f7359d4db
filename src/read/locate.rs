//! Finding transcripts.
