//! Whether the time of an audit grows with its input, and not with the square of it.
//!
//!     cargo bench --bench growth

#![allow(clippy::disallowed_methods, reason = "it makes its own scratch files")]

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RUNS: usize = 3;
/// For ten times the input. The square would give 100, and the margin above 10 is for a busy machine.
const HIGHEST_RATIO: f64 = 15.0;
/// Each makes the search for secrets look at the text around it.
const SECRET_OPENINGS: [&str; 8] =
    ["password is ", "token: '", "a://b:", "mysql -", "Ab3dE9xQz1/", "key|\n", "-----BEGIN ", "密码"];

fn main() -> Result<()> {
    let mut highest = growth("rules and notes", 100, crowd)?;
    for opening in SECRET_OPENINGS {
        let repeat = |home: &Path, size: usize| write(&home.join("shop/CLAUDE.md"), &opening.repeat(size));
        highest = highest.max(growth(&format!("{opening:?}"), 2000, repeat)?);
    }
    assert!(highest < HIGHEST_RATIO, "ten times the input took {highest:.1} times as long");
    Ok(())
}

/// Prints and gives how many times as long ten times the size takes.
fn growth(name: &str, size: usize, fill: impl Fn(&Path, usize) -> Result<()>) -> Result<f64> {
    let time_at = |size| {
        let home = tempfile::tempdir()?;
        write(&home.path().join("shop/.git/HEAD"), "ref: refs/heads/main\n")?;
        fill(home.path(), size)?;
        time_audit(home.path())
    };
    let (small, large) = (time_at(size)?, time_at(size * 10)?);
    let ratio = large.div_duration_f64(small);
    writeln!(io::stdout(), "{name:<18} {small:>9.0?} {large:>9.0?} {ratio:>6.1}x")?;
    Ok(ratio)
}

/// A careless rule would hold each of these parts against every other.
fn crowd(home: &Path, size: usize) -> Result<()> {
    let (shop, memory) = (home.join("shop"), home.join("memory"));
    let settings = serde_json::json!({"autoMemoryDirectory": memory});
    write(&home.join(".claude/settings.json"), &settings.to_string())?;
    let entry = |at| format!("- Never mix part {at} with any of the older parts in `src/gone{at}/index.ts`.\n");
    write(&shop.join("CLAUDE.md"), &(0..size).map(entry).collect::<String>())?;
    for at in 0..size {
        let rule = format!("---\npaths: src/part{at}/*.py\n---\n{}", entry(at));
        let note = format!("{} [[n{}]]", entry(at), (at + 1) % size);
        write(&shop.join(format!("src/part{at}/index.ts")), "")?;
        write(&shop.join(format!(".claude/rules/{at}.md")), &rule)?;
        write(&memory.join(format!("n{at}.md")), &note)?;
    }
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().ok_or("a file has no folder")?)?;
    Ok(fs::write(path, text)?)
}

fn time_audit(home: &Path) -> Result<Duration> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ctxplan"));
    command.args(["audit", "--json", "--claude-dir"]).arg(home.join(".claude")).current_dir(home.join("shop"));
    command.env("HOME", home).env("USERPROFILE", home);
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        let output = command.output()?;
        best = best.min(start.elapsed());
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(best)
}
