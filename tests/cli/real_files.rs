//! Tests of real_files.
