//! `ctxplan undo`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::context::Context;
use super::journal::Journal;
use super::options::{Format, Options};
use super::write;
use crate::model::message::named;
use crate::model::text::{FilePath, Name};
use crate::model::{Environment, Explain, Message, Notices, Result};
use crate::read::journal::{self, DONE, JournalEntry, PENDING};
use crate::report::undo::{self, Undo};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan undo          Take back the last trim, fix or applied review here
  ctxplan undo --list   All that can be taken back, in every project
  ctxplan undo 3        One of those")]
pub(super) struct Args {
    /// The entry to take back, from --list [default: the last one in this project]
    #[arg(value_name = "ID")]
    id: Option<String>,

    /// Show what can be taken back, and change nothing
    #[arg(long, conflicts_with = "id")]
    list: bool,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    // Whatever is wrong with ctxplan.toml, a user must be able to go back.
    let context = Context::open_leniently(options, None, &mut notices)?;
    ensure!(
        matches!(context.options.format(), Format::Text | Format::Json),
        "undo has no such output; use --format text or json"
    );
    let entries = if args.list {
        journal::entries(&context.env, &mut notices)
    } else {
        vec![take_back(&context.env, args.id.as_deref(), &mut notices)?]
    };
    let report = Undo { undone: !args.list, entries: entries.iter().map(described).collect() };
    context.show(&context.seal(report, notices))?;
    Ok(ExitCode::SUCCESS)
}

fn take_back(env: &Environment, id: Option<&str>, notices: &mut Notices) -> Result<JournalEntry> {
    // The lock comes before the search, so that a write in progress is not taken for one that crashed.
    let has_journal = journal::folder(env).exists();
    let journal = has_journal.then(|| Journal::open(env)).transpose()?;
    // A write that was cut short is the last one of its project.
    let mut paths = [PENDING, DONE].into_iter().flat_map(|state| journal::paths(env, state));
    let found = match id {
        Some(id) => paths.find(|path| id.parse() == Ok(journal::number(path))),
        None => paths.find(|path| is_of_this_project(env, path, notices)),
    };
    let (journal, path) = journal.zip(found).with_context(|| match id {
        Some(id) => message!("there is no entry {}; `ctxplan undo --list` shows them", named(id)),
        None => nothing_here(env),
    })?;
    journal.undo(&path)
}

/// An entry that names no project is passed over, with the reason as a notice.
fn is_of_this_project(env: &Environment, path: &Path, notices: &mut Notices) -> bool {
    let is_own = journal::is_of_project(path, env);
    if is_own.is_none() {
        JournalEntry::open_or_skip(path, notices);
    }
    is_own == Some(true)
}

fn nothing_here(env: &Environment) -> Message {
    let entries = journal::entries(env, &mut Notices::default());
    match entries.iter().find(|entry| has_moved_to(entry, &env.cwd)) {
        Some(entry) => message!(
            "this project seems to have been moved from {}; put it back there to take back its {}",
            entry.project,
            entry.command.label()
        ),
        None => "there is nothing to take back in this project; `ctxplan undo --list` shows every project".into(),
    }
}

/// Whether the entry's project is gone, and a file that it wrote is in this folder or one above.
fn has_moved_to(entry: &JournalEntry, here: &Path) -> bool {
    let is_here = |file: &journal::JournalFile| {
        let (Ok(name), Some(written)) = (file.path.strip_prefix(&entry.project), &file.after) else { return false };
        let holds_it = |path: PathBuf| write::ensure_unchanged(&path, Some(written)).is_ok();
        here.ancestors().map(|folder| folder.join(name)).any(holds_it)
    };
    entry.has_lost_its_project() && entry.files.iter().any(is_here)
}

fn described(entry: &JournalEntry) -> undo::UndoEntry {
    undo::UndoEntry {
        id: Name::new(&entry.id),
        command: entry.command.label(),
        time: entry.time,
        project: FilePath::of(&entry.project),
        paths: entry.files.iter().map(|file| FilePath::of(&file.path)).collect(),
        before: entry.before,
        after: entry.after,
        keeps_later_edits: entry.keeps_later_edits,
    }
}
