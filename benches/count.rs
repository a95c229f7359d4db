//! Counting speed.

fn main() {}
