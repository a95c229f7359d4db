//! Tests of statusline.
