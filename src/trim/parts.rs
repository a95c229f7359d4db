//! What can move: each whole file of the user's that loads at startup, and each whole section of one.

use std::collections::HashSet;
use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::model::Message;
use crate::model::message::{named_path, quoted};
use crate::model::text::{FilePath, Name};
use crate::read::workspace::instructions::{Instruction, Kind};
use crate::read::workspace::markdown::{Content, Section, without_comments};
use crate::read::workspace::{Origin, Workspace};

const MOST_WORDS_IN_A_NAME: usize = 5;
/// A file's name has 255 bytes at most, and a character takes up to four.
const MOST_CHARACTERS_IN_A_NAME: usize = 40;
const HEADING_COLUMNS: usize = 50;

/// The groups that an id can start with. Those of [`Group::BY_ID_ALONE`] are never taken whole.
pub(super) struct Group;

impl Group {
    pub(super) const MEANT: &str = "meant";
    pub(super) const UNUSED: &str = "unused";
    pub(super) const MEMORY: &str = "memory";
    pub(super) const REFERENCE: &str = "reference";
    pub(super) const PERSONAL: &str = "personal";
    pub(super) const PATHS: &str = "paths";
    const SECTION: &str = "section";
    const FILE: &str = "file";
    pub(super) const WHOLE: [&str; 6] =
        [Self::MEANT, Self::UNUSED, Self::MEMORY, Self::REFERENCE, Self::PERSONAL, Self::PATHS];
    pub(super) const BY_ID_ALONE: [&str; 2] = [Self::SECTION, Self::FILE];
}

pub(super) struct Part<'a> {
    pub(super) file: &'a Instruction,
    /// `None` for the whole file.
    pub(super) section: Option<&'a Section>,
    /// Whether it has only code blocks and tables, and may be taken unattended.
    pub(super) is_data: bool,
    /// It is unique in its file, and names the file that the text moves to.
    pub(super) slug: String,
    /// The file's path as its owner would write it.
    short_path: String,
}

/// The instruction files that load at startup and that no organisation manages.
pub(super) fn files(workspace: &Workspace) -> impl Iterator<Item = &Instruction> {
    workspace.instructions.iter().filter(|file| file.load.is_startup() && file.origin != Origin::Managed)
}

/// The whole file, and then its sections in order.
pub(super) fn of_file<'a>(workspace: &Workspace, file: &'a Instruction) -> Vec<Part<'a>> {
    let document = &file.document;
    let sections = if document.is_markdown() { document.sections() } else { &[] };
    let title = sections.first().filter(|first| {
        first.range.end == document.raw.len()
            && document.raw[document.front_matter.body_start..first.range.start].trim().is_empty()
    });
    let is_for_people = is_for_people(file);
    let short_path = workspace.short(&document.path);
    let whole = Part {
        file,
        section: None,
        is_data: is_for_people && title.is_some_and(|title| title.content == Content::Data),
        slug: slug(&document.path.file_stem().unwrap_or_default().to_string_lossy()),
        short_path: short_path.clone(),
    };
    let mut used = HashSet::new();
    let parts = sections.iter().map(|section| {
        let name = slug(&section.title);
        // Under a title alone, a link would not say what it leads to.
        let is_title = title == Some(section) && sections.len() > 1;
        Part {
            file,
            section: Some(section),
            is_data: section.content == Content::Data && !is_for_people && !is_title,
            slug: if used.insert(name.clone()) { name } else { format!("{name}_{}", section.line) },
            short_path: short_path.clone(),
        }
    });
    [whole].into_iter().chain(parts).collect()
}

/// An imported document that is also read by people stays whole, unless someone chooses otherwise.
pub(super) fn is_for_people(file: &Instruction) -> bool {
    let path = &file.document.path;
    let is_for_agents = path.ancestors().any(|folder| folder.ends_with(".claude")) || path.ends_with("AGENTS.md");
    file.kind == Kind::Import && !is_for_agents
}

impl<'a> Part<'a> {
    pub(super) fn id(&self) -> Message {
        self.id_in(match self.section {
            _ if self.is_data && self.file.origin == Origin::User => Group::PERSONAL,
            _ if self.is_data => Group::REFERENCE,
            Some(_) => Group::SECTION,
            None => Group::FILE,
        })
    }

    pub(super) fn id_in(&self, group: &'static str) -> Message {
        let section = self.section.map(|_| message!(":{}", Name::new(&self.slug)));
        message!("{}:{}{}", group, FilePath::new(&self.short_path), section)
    }

    /// How a sentence calls it.
    pub(super) fn label(&self) -> Message {
        let heading = self.section.map(|section| message!("{} of ", quoted(&section.title, HEADING_COLUMNS)));
        message!("{}{}", heading, named_path(&self.short_path))
    }

    pub(super) fn line(&self) -> usize {
        self.section.map_or(1, |section| section.line)
    }

    /// The bytes that would move.
    pub(super) fn range(&self) -> Range<usize> {
        let document = &self.file.document;
        let body = document.front_matter.body_start..document.raw.trim_end_matches(['\r', '\n']).len();
        self.section.map_or(body.start..body.end.max(body.start), |section| section.range.start..section.content_end)
    }

    /// Where the heading that stays behind ends. A file that starts without one leaves none.
    pub(super) fn heading_end(&self) -> Option<usize> {
        let document = &self.file.document;
        let is_first = |first: &&Section| first.range.start <= document.front_matter.body_start;
        let opening = || document.sections().first().filter(is_first);
        self.section.or_else(opening).map(|section| section.heading_end)
    }

    pub(super) fn text(&self) -> &'a str {
        &self.file.document.raw[self.range()]
    }

    /// Its text as the client sends it.
    pub(super) fn sent(&self) -> String {
        self.section.map_or_else(|| self.file.sent.clone(), |_| without_comments(self.text()).trim().to_owned())
    }
}

/// The first words of a name, in their own script and without its number.
fn slug(name: &str) -> String {
    let lower = Name::new(name).to_lowercase();
    let words = lower.split(|character: char| !character.is_alphanumeric() && !is_combining_mark(character));
    let is_number = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
    let words: Vec<&str> = words
        .filter(|word| word.contains(char::is_alphanumeric))
        .skip_while(is_number)
        .take(MOST_WORDS_IN_A_NAME)
        .collect();
    let slug: String = words.join("-").chars().take(MOST_CHARACTERS_IN_A_NAME).collect();
    match slug.trim_end_matches('-') {
        // A file of such a name would load by itself where case is ignored.
        "" | "claude" | "agents" => "notes".to_owned(),
        slug => slug.to_owned(),
    }
}
