//! Holding each move of a plan to what is really there.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::change::Restructuring;
use super::moves::Mover;
use super::parts::MovablePart;
use crate::audit::{AuditSubject, scope};
use crate::model::message::{joined, named, named_path, quoted};
use crate::model::text::Name;
use crate::model::{Explain, Message, Notice, Notices, Result};
use crate::prose::document::ProseDocument;
use crate::read::plan::{LINK_SLOT, PlannedMove};
use crate::read::workspace::mentions;
use crate::read::workspace::patterns::PathPatterns;

const HEADING_COLUMNS: usize = 60;

pub(super) struct Resolver<'a, 'p> {
    subject: &'a AuditSubject<'a>,
    mover: &'p Mover<'a>,
    /// By their real path.
    files: HashMap<PathBuf, PlannedFile<'a, 'p>>,
}

struct PlannedFile<'a, 'p> {
    whole: &'p MovablePart<'a>,
    /// The sections under each spelling of their heading: as the prompt shows it, and with its markup.
    by_heading: HashMap<String, Vec<&'p MovablePart<'a>>>,
}

impl<'a, 'p> PlannedFile<'a, 'p> {
    fn of(parts: &'p [MovablePart<'a>]) -> Self {
        let mut by_heading: HashMap<String, Vec<&MovablePart>> = HashMap::new();
        for (part, section) in parts.iter().filter_map(|part| Some((part, part.section?))) {
            let written = &part.file.document.raw[section.range.start..section.heading_end];
            for spelling in BTreeSet::from([comparable(&section.title), comparable(written)]) {
                by_heading.entry(spelling).or_default().push(part);
            }
        }
        Self { whole: &parts[0], by_heading }
    }
}

/// How a message calls a move of the plan.
pub(super) fn label(number: usize, wanted: &PlannedMove) -> Message {
    let heading = wanted.heading.as_ref().map(|heading| message!("{} of ", quoted(heading, HEADING_COLUMNS)));
    message!("move {}, {}{}", number, heading, named_path(&wanted.path))
}

impl<'a, 'p> Resolver<'a, 'p> {
    pub(super) fn new(subject: &'a AuditSubject<'a>, mover: &'p Mover<'a>, files: &'p [Vec<MovablePart<'a>>]) -> Self {
        let by_path = files
            .iter()
            .filter_map(|parts| Some((subject.tree.real_path(&parts[0].file.document.path)?, PlannedFile::of(parts))));
        Self { subject, mover, files: by_path.collect() }
    }

    pub(super) fn change(&self, wanted: &PlannedMove, notices: &mut Notices) -> Result<Restructuring<'a>> {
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

    fn part(&self, wanted: &PlannedMove) -> Result<&'p MovablePart<'a>> {
        let AuditSubject { root, .. } = self.subject;
        let bases: [&Path; 2] = [&self.subject.workspace.cwd, root];
        let mut readings = bases.iter().map(|base| mentions::target(&wanted.path, base, &self.subject.env.home));
        let real = readings.find_map(|path| self.subject.tree.real_path(&path)).context("there is no such file")?;
        let file = self.files.get(&real).context("it is not one of your instruction files that load at startup")?;
        let Some(heading) = &wanted.heading else {
            ensure!(
                wanted.line.is_none_or(|line| line <= 1),
                "it has a `line` and no `heading`; drop the line to move the whole file"
            );
            return Ok(file.whole);
        };
        let equal = file.by_heading.get(&comparable(heading)).context("the file has no such heading")?;
        let lines = || joined(equal.iter().map(|part| part.line()), ", ");
        let meant = equal.iter().find(|part| equal.len() == 1 || Some(part.line()) == wanted.line);
        meant.copied().with_context(|| message!("the heading is on lines {}; `line` must say which", lines()))
    }

    /// A rule that nothing matches would never load again. A user's own rule is for any project.
    fn check_patterns(&self, document: &ProseDocument, patterns: &[String], notices: &mut Notices) -> Result<()> {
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
    let has_markup = ["<!--", "```", "~~~", "]({file}"].iter().any(|markup| pointer.contains(markup));
    let is_in_code = pointer.split('`').skip(1).step_by(2).any(|code| code.contains(LINK_SLOT));
    ensure!(
        !has_markup && !is_in_code,
        "its pointer must be a plain sentence, since {} becomes a whole link",
        LINK_SLOT
    );
    ensure!(
        !pointer.contains(&format!("@{LINK_SLOT}")),
        "its pointer has an @, and an import would load the text again"
    );
    Ok(())
}

/// A heading without its marks, masked as in the prompt, and in one Unicode form.
fn comparable(heading: &str) -> String {
    let first_line = heading.trim().lines().next().unwrap_or_default();
    let words: Vec<&str> = first_line.split_whitespace().filter(|word| word.contains(|mark| mark != '#')).collect();
    Name::new(words.join(" ")).nfc().collect()
}
