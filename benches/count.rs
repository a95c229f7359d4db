//! The Claude counter beside tiktoken-rs, as whole processes in one run.
//!
//!     cargo install --locked --path benches/tiktoken --root target/peer
//!     cargo bench --bench count [-- FILE_OR_FOLDER...]
//!
//! It counts the Markdown files below the paths given, or else the sample sessions. Nothing is repeated to make
//! the text longer, since that would flatter the memo.

#![allow(clippy::disallowed_methods, reason = "it makes its own scratch files")]

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use walkdir::WalkDir;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TEXT_BYTES: usize = 10_000_000;
const RUNS: usize = 5;
const LEAST_RATIO: f64 = 4.0;
const BASELINE: Counter = ("o200k (tiktoken-rs)", None);
const OURS: [Counter; 2] = [("Claude v4.7", Some("claude-opus-5")), ("Claude v3", Some("claude-opus-4-5"))];

/// A name, and the model that ctxplan counts for. The peer has none.
type Counter = (&'static str, Option<&'static str>);

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut out = io::stdout().lock();
    let text = gather_text()?;
    assert!(!text.is_empty(), "there is no Markdown below those paths");
    let megabytes = text.len() as f64 / 1e6;

    writeln!(out, "{megabytes:.1} MB of text, best of {RUNS}; throughput leaves out the start-up")?;
    writeln!(
        out,
        "{:<20} {:>9} {:>9} {:>7} {:>11} {:>13}",
        "", "start-up", "whole", "MB/s", "throughput", "whole process"
    )?;
    let mut baseline = None;
    let mut lowest_ratio = f64::MAX;
    for counter in [BASELINE].into_iter().chain(OURS) {
        let (start_up, whole) = (time(folder.path(), counter, "word")?, time(folder.path(), counter, &text)?);
        let speed = megabytes / whole.saturating_sub(start_up).as_secs_f64();
        let (baseline_speed, baseline_whole) = *baseline.get_or_insert((speed, whole));
        let (ratio, whole_ratio) = (speed / baseline_speed, baseline_whole.div_duration_f64(whole));
        writeln!(
            out,
            "{:<20} {start_up:>9.0?} {whole:>9.0?} {speed:>7.0} {ratio:>10.1}x {whole_ratio:>12.1}x",
            counter.0
        )?;
        if counter != BASELINE {
            lowest_ratio = lowest_ratio.min(ratio);
        }
    }
    show_growth(folder.path(), &mut out)?;
    assert!(lowest_ratio >= LEAST_RATIO, "the throughput is under {LEAST_RATIO} times that of tiktoken-rs");
    Ok(())
}

/// The texts that give the memo nothing to hold on to.
fn show_growth(folder: &Path, out: &mut impl Write) -> Result<()> {
    writeln!(out, "\n{:<24} {:>9} {:>9}", "One line of", "1 MB", "10 MB")?;
    for unit in ["a", "=", " ", "\n", "请运行测试"] {
        for counter in OURS {
            let run = |bytes: usize| time(folder, counter, &unit.repeat(bytes / unit.len()));
            let (small, large) = (run(TEXT_BYTES / 10)?, run(TEXT_BYTES)?);
            let name = if unit.is_ascii() { format!("{unit:?}") } else { "Chinese".to_owned() };
            writeln!(out, "{name:<11} {:<12} {small:>9.0?} {large:>9.0?}", counter.0)?;
        }
    }
    Ok(())
}

fn gather_text() -> Result<String> {
    // Cargo adds flags of its own, such as `--bench`.
    let given = std::env::args_os().skip(1).filter(|word| !word.to_string_lossy().starts_with("--"));
    let mut roots: Vec<PathBuf> = given.map(PathBuf::from).collect();
    let extension = if roots.is_empty() { "jsonl" } else { "md" };
    if roots.is_empty() {
        roots.push(Path::new(env!("CARGO_MANIFEST_DIR")).join("sample-sessions"));
    }
    let mut text = String::new();
    for entry in roots.iter().flat_map(|root| WalkDir::new(root).sort_by_file_name()) {
        let entry = entry?;
        let is_wanted = entry.depth() == 0 || entry.path().extension().is_some_and(|found| found == extension);
        if is_wanted && entry.file_type().is_file() && text.len() < TEXT_BYTES {
            text += &String::from_utf8_lossy(&std::fs::read(entry.path())?);
        }
    }
    text.truncate(text.floor_char_boundary(TEXT_BYTES));
    Ok(text)
}

fn time(folder: &Path, (name, model): Counter, text: &str) -> Result<Duration> {
    std::fs::write(folder.join("text"), text)?;
    let (program, words) = match model {
        Some(model) => {
            (env!("CARGO_BIN_EXE_ctxplan").into(), vec!["count", "text", "--claude-dir", ".", "--model", model])
        }
        None => (Path::new(env!("CARGO_MANIFEST_DIR")).join("target/peer/bin/tiktoken"), vec!["text"]),
    };
    let mut command = Command::new(program);
    command.args(words).current_dir(folder);
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        let output = command.output()?;
        best = best.min(start.elapsed());
        assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(best)
}
