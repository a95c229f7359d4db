//! Checks on instructions, skills and memory.
