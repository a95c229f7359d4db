//! `ctxplan demo`: the main job on a sample that the binary carries.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use clap::Parser;

use super::context::Context;
use super::options::{Format, Options};
use super::{Cli, output};
use crate::model::text::{FilePath, shell_word};
use crate::model::{Explain, Notices, Result};
use crate::render::terminal::screen::{COMMAND, DIM, Screen, ScreenCell};

const SESSION: &str = "about-to-compact.jsonl";
const PROJECT: &str = "shop";
const CLAUDE_DIR: &str = "home/.claude";
/// From the Unix epoch to some weeks before the session, since a compaction ranks files by their age.
const FILES_WRITTEN: Duration = Duration::from_secs(1_796_000_000);

macro_rules! embed {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_bytes!(concat!("../../sample-sessions/", $path)))),*]
    };
}

const FILES: &[(&str, &[u8])] = embed![
    "about-to-compact.jsonl",
    "home/.claude/CLAUDE.md",
    "home/.claude/projects/-home-dev-shop/memory/MEMORY.md",
    "home/.claude/projects/-home-dev-shop/memory/flaky-tests.md",
    "home/.claude/projects/-home-dev-shop/memory/rounding.md",
    "home/.claude/projects/-home-dev-shop/memory/staging.md",
    "home/.claude/settings.json",
    "shop/.claude/agents/ledger-checker.md",
    "shop/.claude/rules/api.md",
    "shop/.claude/rules/payments.md",
    "shop/.claude/rules/style.md",
    "shop/.claude/skills/incident/SKILL.md",
    "shop/.claude/skills/migrate/SKILL.md",
    "shop/.claude/skills/receipts/SKILL.md",
    "shop/.claude/skills/reconcile/SKILL.md",
    "shop/.claude/skills/release/SKILL.md",
    "shop/.claude/skills/review/SKILL.md",
    "shop/CLAUDE.md",
    "shop/docs/architecture.md",
    "shop/docs/conventions.md",
    "shop/docs/markets.md",
    "shop/docs/openapi.yaml",
    "shop/go.mod",
    "shop/src/api/checkout.go",
    "shop/src/cart/discount.go",
    "shop/src/cart/total.go",
    "shop/src/db/CLAUDE.md",
    "shop/src/db/orders.go",
    "shop/src/db/schema.sql",
    "shop/src/pay/refund.go",
    "shop/src/pay/round.go",
    "shop/src/pay/round_test.go",
    "shop/src/pay/tax.go",
    "shop/testdata/orders/ca.csv",
    "shop/testdata/orders/ch.csv",
    "shop/testdata/orders/de.csv",
    "shop/testdata/orders/fr.csv",
    "shop/testdata/orders/gb.csv",
    "shop/testdata/orders/jp.csv",
    "shop/testdata/orders/nl.csv",
    "shop/testdata/orders/se.csv",
];

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan demo                What filled a sample session, and what a compaction will take
  ctxplan demo --keep sample  The same, and leave the sample to try other commands on")]
pub(super) struct Args {
    /// Unpack the sample into this new folder, and leave it there
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let temporary;
    let folder = match &args.keep {
        Some(folder) => {
            let is_unused = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
            ensure!(is_unused, "{} is in use; name a new or empty folder", folder);
            folder.as_path()
        }
        None => {
            temporary = tempfile::tempdir().context("cannot make a temporary folder; try --keep DIR")?;
            temporary.path()
        }
    };
    unpack(folder).with_context(|| message!("cannot unpack the sample into {}", folder))?;
    let options = Options { claude_dir: vec![folder.join(CLAUDE_DIR)], is_demo: true, ..options };
    if options.format() != Format::Text {
        return run_on_sample("plan", folder, &options);
    }

    let context = Context::open_in(options.clone(), Some(&folder.join(PROJECT)), &mut Notices::default())?;
    output::print(&format!("{DIM}A made-up session in a made-up project, close to compacting.{DIM:#}\n\n"))?;
    for command in ["profile", "plan"] {
        output::print(&format!("{COMMAND}$ ctxplan {command}{COMMAND:#}\n"))?;
        run_on_sample(command, folder, &options)?;
        output::print("\n")?;
    }
    let mut screen = context.screen();
    suggest_next(&mut screen, args.keep.as_deref().filter(|_| !options.redact));
    output::print(&screen.finish())?;
    Ok(ExitCode::SUCCESS)
}

#[expect(clippy::disallowed_methods, reason = "the folder is empty, so there is nothing to lose")]
fn unpack(folder: &Path) -> std::io::Result<()> {
    for (name, content) in FILES {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, content)?;
        File::options().write(true).open(&path)?.set_modified(SystemTime::UNIX_EPOCH + FILES_WRITTEN)?;
    }
    Ok(())
}

/// Goes through the command line, so that the demo shows exactly what the command does.
fn run_on_sample(command: &str, folder: &Path, options: &Options) -> Result<ExitCode> {
    let folder = std::path::absolute(folder)?;
    let words = ["ctxplan".into(), command.into(), folder.join(SESSION), "--project".into(), folder.join(PROJECT)];
    super::dispatch(Cli { options: options.clone(), ..Cli::try_parse_from::<_, PathBuf>(words)? })
}

fn suggest_next(screen: &mut Screen, kept: Option<&Path>) {
    screen.heading("Now in one of your own projects");
    let row =
        |command: &str, answer: &str| vec![ScreenCell::left(command).styled(COMMAND), ScreenCell::wrapped(answer)];
    let rows = [
        row("ctxplan", "its startup load, its latest session and the next step"),
        row("ctxplan review", "the few changes that would have saved most"),
        row("ctxplan budget", "what loads before your first message"),
        row("ctxplan plan", "what the next compaction will take"),
    ];
    screen.table(2, &rows);
    if let Some(folder) = kept {
        screen.heading("Or on the sample");
        screen.verbatim(2, COMMAND, &format!("cd {}", shell_word(&FilePath::of(folder))));
        screen.verbatim(2, COMMAND, &format!("ctxplan plan {SESSION} --project {PROJECT} --claude-dir {CLAUDE_DIR}"));
    }
}
