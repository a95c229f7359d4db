//! `ctxplan setup`.

mod backup;
mod edit;
mod entries;

use std::path::Path;
use std::process::ExitCode;

use macro_rules_attribute::derive;
use serde::{Serialize, Serializer};

use super::context::Context;
use super::hook::Choices;
use super::options::Options;
use crate::model::text::FilePath;
use crate::model::{Environment, Explain, Notice, Notices, Result};
use crate::read::settings::Object;
use crate::render::terminal::Draw;
use crate::render::terminal::screen::{DIM, GOOD, PLAIN, Screen};
use crate::report::redact::{Pseudonyms, Redact};
use edit::Editor;
use entries::Entries;
pub(super) use entries::{is_installed, runs_hook};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan setup                        Print the settings, and change nothing
  ctxplan setup --write                Add the hooks and the status line
  ctxplan setup --write --checkpoint   Also ask for a checkpoint before each compaction
  ctxplan setup --write --portable     For a settings file that several machines share
  ctxplan setup --remove               Take them all out")]
pub(super) struct Args {
    /// Merge the hooks and the status line into your settings, with a backup
    #[arg(long)]
    write: bool,

    /// Take them out again
    #[arg(long, conflicts_with_all = ["write", "checkpoint"])]
    remove: bool,

    /// Include the hook that asks the model for a checkpoint shortly before a compaction
    #[arg(long)]
    checkpoint: bool,
    /// Find ctxplan on PATH through a shell, for a settings file that several machines share
    #[arg(long, conflicts_with = "remove")]
    portable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Redact!)]
#[serde(rename_all = "snake_case")]
enum SetupAction {
    Print,
    Write,
    Remove,
}

#[derive(Serialize, Redact!)]
struct Setup {
    action: SetupAction,
    path: FilePath,
    changed: bool,
    backup_path: Option<FilePath>,
    /// ctxplan's own entries.
    settings: OwnEntries,
}

/// The entries as a settings file of their own. Only the program's path in them is the user's.
struct OwnEntries(Entries);

impl Serialize for OwnEntries {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut settings = Object::new();
        self.0.add(&mut settings).map_err(|error| serde::ser::Error::custom(error.message()))?;
        settings.serialize(serializer)
    }
}

impl Redact for OwnEntries {
    fn redact(&mut self, _: &mut Pseudonyms) {
        entries::ON_PATH.clone_into(&mut self.0.program);
    }
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let action = match args {
        Args { write: true, .. } => SetupAction::Write,
        Args { remove: true, .. } => SetupAction::Remove,
        _ => SetupAction::Print,
    };
    // Whatever is wrong with ctxplan.toml, a user must be able to leave.
    let open = if action == SetupAction::Remove { Context::open_leniently } else { Context::open_in };
    let context = open(options, None, &mut notices)?;
    let is_configured = action != SetupAction::Remove && context.config.section::<Choices>("hook")?.checkpoint;
    let program = if args.portable { entries::ON_PATH.to_owned() } else { program(&context.env)? };
    let entries = Entries { program, is_portable: args.portable, has_checkpoint: args.checkpoint || is_configured };
    let path = context.env.claude_dir.join("settings.json");
    let settings = OwnEntries(entries.clone());
    let mut setup = Setup { action, path: FilePath::of(&path), changed: false, backup_path: None, settings };
    if action == SetupAction::Print {
        let message = message!("nothing was changed; `ctxplan setup --write` merges this into `{}`", setup.path);
        notices.push(Notice::new("not-written", message));
    } else {
        setup.edit(&context.env, &path, &entries, &mut notices)?;
    }
    context.show(&context.seal(setup, notices))?;
    Ok(ExitCode::SUCCESS)
}

impl Setup {
    fn edit(&mut self, env: &Environment, path: &Path, entries: &Entries, notices: &mut Notices) -> Result<()> {
        let editor = Editor::open(env, path)?;
        let mut values = editor.values.clone();
        if self.action == SetupAction::Write {
            entries.add(&mut values).with_context(|| message!("{} was left as it is", path))?;
            notices.extend(conflicts(entries, &values));
        } else {
            values = entries.removed_from(&values);
        }
        self.changed = values != editor.values;
        if !self.changed {
            return Ok(());
        }
        editor.ensure_writable()?;
        let backup = match self.action {
            SetupAction::Write => editor.install(values, entries, notices)?,
            _ => editor.uninstall(values)?,
        };
        self.backup_path = backup.as_deref().map(FilePath::of);
        Ok(())
    }
}

fn conflicts(entries: &Entries, settings: &Object) -> impl Iterator<Item = Notice> {
    let found = [
        (
            entries.has_other_status_line(settings),
            "status-line-kept",
            "your own status line was kept; its script can pass its input to `ctxplan statusline`",
        ),
        (
            settings.get("disableAllHooks").is_some_and(|value| *value == true),
            "hooks-disabled",
            "`disableAllHooks` is set, so none of this runs",
        ),
    ];
    found.into_iter().filter(|(applies, ..)| *applies).map(|(_, code, message)| Notice::new(code, message))
}

/// This program by an absolute path, since a client started from a desktop has a shorter `PATH`.
/// A link on `PATH` is preferred: it outlives an upgrade.
fn program(env: &Environment) -> Result<String> {
    let own = std::env::current_exe().and_then(dunce::canonicalize).context("cannot find ctxplan's own path")?;
    let folders = std::env::split_paths(env.variable("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute());
    let mut links = folders.map(|folder| folder.join(format!("ctxplan{}", std::env::consts::EXE_SUFFIX)));
    let path = links.find(|link| dunce::canonicalize(link).is_ok_and(|target| target == own)).unwrap_or(own);
    let text =
        path.to_str().context("ctxplan's own path is not UTF-8, so settings cannot name it; move the program")?;
    // Forward slashes mean the same to Git Bash and PowerShell, either of which may run the status line.
    Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })
}

impl Draw for Setup {
    fn draw(&self, screen: &mut Screen) {
        let path = screen.short_path(&self.path, "");
        let (style, message) = match (self.action, self.changed) {
            (SetupAction::Print, _) => {
                return screen.verbatim(0, PLAIN, &serde_json::to_string_pretty(&self.settings).unwrap_or_default());
            }
            (SetupAction::Write, true) => {
                (GOOD, format!("ctxplan is set up in {path}, for the sessions that you start from now on."))
            }
            (SetupAction::Write, false) => {
                (PLAIN, format!("ctxplan is already set up in {path}; nothing was changed."))
            }
            (SetupAction::Remove, true) => (GOOD, format!("ctxplan was removed from {path}.")),
            (SetupAction::Remove, false) => (PLAIN, format!("{path} has no entry of ctxplan's; nothing was changed.")),
        };
        screen.paragraph(0, style, &message);
        if let Some(backup) = &self.backup_path {
            screen.paragraph(0, DIM, &format!("Backup: {}", screen.short_path(backup, "")));
        }
        if self.action == SetupAction::Write {
            screen.paragraph(
                0,
                DIM,
                "`ctxplan hook --preview` shows what is carried, and `ctxplan setup --remove` undoes this.",
            );
        }
    }
}
