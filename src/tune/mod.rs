//! Sessions replayed under other windows.
