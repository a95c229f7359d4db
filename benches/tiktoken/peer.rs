//! Counts a file with tiktoken-rs alone, as the peer of the benchmarks. ctxplan's own o200k has a memo in front.

#![allow(clippy::disallowed_methods, reason = "it reads one file and prints one number")]

use std::io::{self, Write};

fn main() -> io::Result<()> {
    let path = std::env::args_os().nth(1).ok_or_else(|| io::Error::other("name the file to count"))?;
    let text = std::fs::read_to_string(path)?;
    writeln!(io::stdout(), "{}", tiktoken_rs::o200k_base_singleton().encode_ordinary(&text).len())
}
