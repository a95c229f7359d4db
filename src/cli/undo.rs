//! `ctxplan undo`.

use std::process::ExitCode;

use super::context::Context;
use super::journal::Journal;
use super::options::{Format, Options};
use crate::model::message::named;
use crate::model::text::{FilePath, Name};
use crate::model::{Explain, Notices, Result};
use crate::read::journal::{self, DONE, Entry};
use crate::report::undo::{self, Undo};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan undo          Take back the last trim or fix here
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
        journal::entries(&context.env.claude_dir, &mut notices)
    } else {
        take_back(&context, args.id.as_deref())?
    };
    let report = Undo { undone: !args.list, entries: entries.iter().map(described).collect() };
    context.show(&context.seal(report, notices))?;
    Ok(ExitCode::SUCCESS)
}

/// A write that was cut short is the last one, so putting it back is all that was asked.
fn take_back(context: &Context, id: Option<&str>) -> Result<Vec<Entry>> {
    let mut undone = Journal::recover(&context.env)?;
    if id.is_none() && undone.iter().any(|entry| is_meant(context, entry, None)) {
        return Ok(undone);
    }
    let mut entries = journal::paths(&context.env.claude_dir, DONE).into_iter();
    let wanted = |path: &std::path::PathBuf| id.is_none_or(|id| id.parse() == Ok(journal::number(path)));
    // An entry that cannot be read may be the one that is meant, so none before it is taken in its place.
    let found = entries
        .by_ref()
        .filter(wanted)
        .map(|path| Entry::open(&path))
        .find(|entry| entry.as_ref().ok().is_none_or(|it| is_meant(context, it, id)));
    let entry = found.with_context(|| match id {
        Some(id) => message!("there is no entry {}; `ctxplan undo --list` shows them", named(id)),
        None => "there is nothing to take back in this project; `ctxplan undo --list` shows every project".into(),
    })??;
    Journal::open(&context.env)?.undo(&entry)?;
    undone.push(entry);
    Ok(undone)
}

fn is_meant(context: &Context, entry: &Entry, id: Option<&str>) -> bool {
    let here = &context.env.cwd;
    id.is_some() || here.starts_with(&entry.project) || *here == entry.typed_in
}

fn described(entry: &Entry) -> undo::Entry {
    undo::Entry {
        id: Name::new(&entry.id),
        command: entry.command.label(),
        time: entry.time,
        project: FilePath::of(&entry.project),
        paths: entry.files.iter().map(|file| FilePath::of(&file.path)).collect(),
        before: entry.before,
        after: entry.after,
    }
}
