//! Claude Code's settings.
