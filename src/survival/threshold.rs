//! The window and threshold that the settings give.
