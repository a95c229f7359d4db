//! Transcripts as a stream of records.
