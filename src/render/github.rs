//! GitHub annotations.
