//! Holding each move of a plan to what is really there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::change::Change;
use super::moves::Mover;
use super::parts::Part;
use crate::audit::{Subject, scope};
use crate::model::message::{joined, named, named_path, quoted};
use crate::model::text::{Name, one_line};
use crate::model::{Explain, Message, Notice, Notices, Result};
use crate::prose::document::Document;
use crate::read::plan::{LINK_SLOT, Move};
use crate::read::workspace::mentions;
use crate::read::workspace::patterns::PathPatterns;

const HEADING_COLUMNS: usize = 60;

pub(super) struct Resolver<'a, 'p> {
    subject: &'a Subject<'a>,
    mover: &'p Mover<'a>,
    /// The parts of each file, by its real path.
    files: HashMap<PathBuf, &'p [Part<'a>]>,
}

/// How a message calls a move of the plan.
pub(super) fn label(number: usize, wanted: &Move) -> Message {
    let heading = wanted.heading.as_ref().map(|heading| message!("{} of ", quoted(heading, HEADING_COLUMNS)));
    message!("move {}, {}{}", number, heading, named_path(&wanted.path))
}

impl<'a, 'p> Resolver<'a, 'p> {
    pub(super) fn new(subject: &'a Subject<'a>, mover: &'p Mover<'a>, files: &'p [Vec<Part<'a>>]) -> Self {
        let by_path =
            files.iter().filter_map(|parts| Some((subject.tree.real_path(&parts[0].file.document.path)?, &parts[..])));
        Self { subject, mover, files: by_path.collect() }
    }

    pub(super) fn change(&self, wanted: &Move, notices: &mut Notices) -> Result<Change<'a>> {
        let part = self.part(wanted)?;
        match (&wanted.pointer, &wanted.paths) {
            (Some(pointer), None) => {
                check_pointer(pointer)?;
                self.mover.behind_pointer(part, pointer.trim())
            }
            (None, Some(patterns)) => {
                let document = self.subject.document(&part.file.document.path).context("the file loads twice")?;
                self.check_patterns(document, patterns, notices)?;
                self.mover.with_paths(part, patterns)
            }
            _ => bail!("a move needs either a `pointer` or `paths`, and not both"),
        }
    }

    fn part(&self, wanted: &Move) -> Result<&'p Part<'a>> {
        let Subject { root, .. } = self.subject;
        let bases: [&Path; 2] = [&self.subject.workspace.cwd, root];
        let mut readings = bases.iter().map(|base| mentions::target(&wanted.path, base, &self.subject.env.home));
        let real = readings.find_map(|path| self.subject.tree.real_path(&path)).context("there is no such file")?;
        let parts = self.files.get(&real).context("it is not one of your instruction files that load at startup")?;
        let Some(heading) = &wanted.heading else {
            ensure!(
                wanted.line.is_none_or(|line| line <= 1),
                "it has a `line` and no `heading`; drop the line to move the whole file"
            );
            return Ok(&parts[0]);
        };
        let (heading, raw) = (comparable(heading), &parts[0].file.document.raw);
        let has_heading = |part: &&Part| {
            let spellings =
                part.section.map(|section| [&section.title, &raw[section.range.start..section.heading_end]]);
            spellings.is_some_and(|spellings| spellings.iter().any(|spelling| comparable(spelling) == heading))
        };
        let is_on_line = |part: &&Part| Some(part.line()) == wanted.line;
        if let Some(part) = parts[1..].iter().find(is_on_line).filter(has_heading) {
            return Ok(part);
        }
        match parts.iter().filter(has_heading).collect::<Vec<_>>()[..] {
            [] => bail!("the file has no such heading"),
            [only] => Ok(only),
            ref equal => bail!(
                "the heading is on lines {}; `line` must say which",
                joined(equal.iter().map(|part| part.line()), ", ")
            ),
        }
    }

    /// A rule that nothing matches would never load again. A user's own rule is for any project.
    fn check_patterns(&self, document: &Document, patterns: &[String], notices: &mut Notices) -> Result<()> {
        let read = PathPatterns::new(patterns);
        ensure!(read.is_scoped(), "its `paths` name no files or all of them, so it would still load at startup");
        for pattern in &read.written {
            ensure!(!pattern.contains("---"), "the pattern {} would end the front matter", named(pattern));
            if let Some(escaped) = scope::with_literal_brackets(self.subject, document, pattern) {
                let spelling = named(serde_json::Value::from(escaped).to_string());
                bail!("the brackets of {} stand for one of their characters; write {}", named(pattern), spelling);
            }
        }
        let base = self.subject.prefix_of(&document.base);
        let wanted = read.written.iter().filter(|pattern| !pattern.starts_with('!'));
        let (alive, dead): (Vec<_>, Vec<_>) =
            wanted.partition(|pattern| !document.is_project || self.subject.project.has_match(&base, pattern));
        let unmatched = joined(dead.iter().map(named), ", ");
        ensure!(!alive.is_empty(), "no file matches {}, so the text would never load", unmatched);
        if !dead.is_empty() {
            notices.push(Notice::new("unmatched-pattern", message!("no file matches {} yet", unmatched)));
        }
        Ok(())
    }
}

fn check_pointer(pointer: &str) -> Result<()> {
    ensure!(pointer.contains(LINK_SLOT), "its pointer lacks {}, so nothing would lead to the text", LINK_SLOT);
    ensure!(!pointer.trim().contains(['\n', '\r']), "its pointer has more than one line");
    let is_hidden = ["<!--", "```", "~~~"].iter().any(|opening| pointer.contains(opening));
    let is_in_code = pointer.split('`').skip(1).step_by(2).any(|code| code.contains(LINK_SLOT));
    ensure!(
        !is_hidden && !is_in_code,
        "its pointer must be a plain sentence, with {} outside any backticks",
        LINK_SLOT
    );
    ensure!(
        !pointer.contains(&format!("@{LINK_SLOT}")),
        "its pointer has an @, and an import would load the text again"
    );
    Ok(())
}

/// A heading as the prompt shows it or as the file has it, in either Unicode form.
fn comparable(heading: &str) -> String {
    let first_line = heading.trim().lines().next().unwrap_or_default();
    one_line(&Name::new(first_line.trim_matches(['#', ' ']))).nfc().collect()
}
