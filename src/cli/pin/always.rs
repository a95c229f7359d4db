//! `ctxplan pin --always`: a line in a rule that every later session of the project loads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use macro_rules_attribute::derive;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::journal::{Journal, JournalledWrite};
use crate::cli::options::Format;
use crate::cli::trim;
use crate::model::message::quoted;
use crate::model::text::{Carried, FilePath};
use crate::model::{Explain, Notices, Result};
use crate::patch::{FileChange, FileEdit, Patch};
use crate::read::audience::Audiences;
use crate::read::workspace::WorkspaceRequest;
use crate::read::workspace::instructions::Instruction;
use crate::read::workspace::repository::{Repository, checkouts};
use crate::render::terminal::Draw;
use crate::render::terminal::screen::{DIM, GOOD, PLAIN, Screen};

const PRIVATE_RULE: &str = ".claude/rules/local/pins.md";
const SHARED_RULE: &str = ".claude/rules/pins.md";
const HEADING: &str = "# Standing instructions from the user\n\n";

#[derive(Serialize, Redact!)]
struct Kept {
    text: Carried,
    /// False when every session loads it already.
    written: bool,
    is_private: bool,
    /// The rule of each checkout that lacked it.
    paths: Vec<FilePath>,
}

pub(super) fn write(text: &str, is_shared: bool, context: &Context, mut notices: Notices) -> Result<ExitCode> {
    ensure!(matches!(context.options.format(), Format::Text | Format::Json), "use --format text or json with `pin`");
    ensure!(!is_shared || *Carried::new(text) == *text, "the text holds a credential, so it is not for --shared");
    trim::recover(context, &mut notices)?;
    let here = &context.env.cwd;
    let own = Repository::find(here).map(|repository| repository.root).filter(|root| *root != context.env.home);
    let own = own.unwrap_or_else(|| here.clone());
    ensure!(own != context.env.home, "this is your home folder; run it in the project that the text is for");
    // Git takes a shared rule to the other worktrees.
    let folders = if is_shared { vec![own.clone()] } else { checkouts(&own) };
    let (mut patch, mut paths) = (Patch::default(), Vec::new());
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        let rule = PinFile {
            file: folder.join(if is_shared { SHARED_RULE } else { PRIVATE_RULE }),
            folder,
            is_shared,
            context,
        };
        if let Some(grown) = rule.with_line(text, &patch).context("nothing was written")? {
            paths.push(FilePath::of(&rule.file));
            patch = grown;
        }
    }
    if !patch.is_empty() {
        Journal::open(&context.env)?.write(JournalledWrite::Pin { project: own }, &patch)?;
    }
    let kept = Kept { text: Carried::new(text), written: !patch.is_empty(), is_private: !is_shared, paths };
    context.show(&context.seal(kept, notices)).map(|()| ExitCode::SUCCESS)
}

struct PinFile<'a> {
    file: PathBuf,
    folder: &'a Path,
    is_shared: bool,
    context: &'a Context,
}

impl PinFile<'_> {
    /// Gives `None` where sessions load the line already, and fails where they would get anything but that line.
    fn with_line(&self, text: &str, patch: &Patch) -> Result<Option<Patch>> {
        let (line, before) = (format!("- {text}"), self.loaded(patch));
        let has_line = |file: &Instruction| file.sent.lines().any(|own| own == line);
        let is_as_wide = |file: &&Instruction| !self.is_shared || file.document.path == self.file;
        if before.iter().filter(is_as_wide).any(has_line) {
            return Ok(None);
        }
        let heading = if self.file.exists() { "" } else { HEADING };
        let mut edits = vec![FileEdit::new(&self.file, FileChange::Append(format!("{heading}{line}\n")))];
        if !self.is_shared {
            edits.extend(self.hiding_from_git(patch)?);
        }
        let grown = patch.with_edits(&edits)?;
        let after = self.loaded(&grown);
        ensure!(
            after.iter().any(has_line),
            "Claude Code would not load the text whole from {}; it drops HTML comments, and `ctxplan budget` lists the \
             rules that it skips",
            self.file
        );
        let known: BTreeSet<&PathBuf> = before.iter().map(|file| &file.document.path).chain([&self.file]).collect();
        match after.iter().find(|file| !known.contains(&file.document.path)) {
            Some(file) => bail!("the text would import {}; leave out its `@`", file.document.path),
            None => Ok(Some(grown)),
        }
    }

    fn hiding_from_git(&self, patch: &Patch) -> Result<Option<FileEdit>> {
        let (real, audiences) = (patch.place_of(&self.file)?, Audiences::default());
        ensure!(audiences.is_tracked(&real) != Some(true), "git tracks {}, so it is not private", self.file);
        let ignore_file = self.file.with_file_name(".gitignore");
        let is_hidden = crate::read::files::read_text(&ignore_file).is_ok_and(|text| text.lines().last() == Some("*"));
        Ok((!is_hidden).then(|| FileEdit::new(ignore_file, FileChange::Append("*\n".to_owned()))))
    }

    fn loaded(&self, patch: &Patch) -> Vec<Instruction> {
        let (Context { env, facts, .. }, request) =
            (self.context, WorkspaceRequest { startup_only: true, ..WorkspaceRequest::default() });
        let workspace =
            facts.agent.workspace(patch, env, self.folder, facts.startup(None), &request, &mut Notices::default());
        workspace.instructions.into_iter().filter(|file| file.load.is_startup()).collect()
    }
}

impl Draw for Kept {
    fn draw(&self, screen: &mut Screen) {
        let text = quoted(&self.text, 200);
        if !self.written {
            return screen.paragraph(0, GOOD, &format!("Every session of this project loads {text} already."));
        }
        screen.paragraph(0, GOOD, &format!("Later sessions of this project load {text} from:"));
        self.paths.iter().for_each(|path| screen.verbatim(2, PLAIN, &screen.short_path(path, "")));
        let reach = match self.is_private {
            true => "Git ignores that folder, so run this again after you add a worktree.",
            false => "Commit that file to share it.",
        };
        screen.paragraph(0, DIM, &format!("{reach} `ctxplan undo` takes it back."));
    }
}
