//! What can move: each whole file of the user's that loads at startup, and each whole section of one.

use std::collections::HashSet;
use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::model::Message;
use crate::model::message::{named_path, quoted};
use crate::model::text::{FilePath, Name};
use crate::prose::document::ProseDocument;
use crate::read::workspace::instructions::{Instruction, InstructionKind};
use crate::read::workspace::markdown::{MarkdownContent, Section, without_comments};
use crate::read::workspace::{Supplier, Workspace};

/// A file's name has 255 bytes at most, and a character takes up to four.
const MOST_CHARACTERS_IN_A_NAME: usize = 60;
const MOST_WORDS_OF_A_TOPIC: usize = 3;
const HEADING_COLUMNS: usize = 50;

/// The groups that an id can start with. Those of [`Group::BY_ID_ALONE`] are never taken whole.
pub(super) struct PartGroup;

impl PartGroup {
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

pub(super) struct MovablePart<'a> {
    pub(super) file: &'a Instruction,
    /// `None` for the whole file.
    pub(super) section: Option<&'a Section>,
    /// Whether it has only code blocks and tables, and may be taken unattended.
    pub(super) is_data: bool,
    /// It is unique in its file.
    slug: String,
    /// The file's path as its owner would write it.
    short_path: String,
}

/// The instruction files that load at startup and that no organisation manages.
pub(super) fn files(workspace: &Workspace) -> impl Iterator<Item = &Instruction> {
    workspace.instructions.iter().filter(|file| file.load.is_startup() && file.origin != Supplier::Managed)
}

/// The whole file, and then its sections in order.
pub(super) fn of_file<'a>(workspace: &Workspace, file: &'a Instruction) -> Vec<MovablePart<'a>> {
    let document = &file.document;
    let sections = if document.is_markdown() { document.sections() } else { &[] };
    let title = sections.first().filter(|first| {
        first.range.end == document.raw.len()
            && document.raw[document.front_matter.body_start..first.range.start].trim().is_empty()
    });
    let is_for_people = is_for_people(file);
    let short_path = workspace.short(&document.path);
    let whole = MovablePart {
        file,
        section: None,
        is_data: is_for_people && title.is_some_and(|title| title.content == MarkdownContent::Data),
        slug: slug(&document.path.file_stem().unwrap_or_default().to_string_lossy()),
        short_path: short_path.clone(),
    };
    let mut used = HashSet::new();
    let parts = sections.iter().map(|section| {
        let name = slug(&section.title);
        // Under a title alone, a link would not say what it leads to.
        let is_title = title == Some(section) && sections.len() > 1;
        MovablePart {
            file,
            section: Some(section),
            is_data: section.content == MarkdownContent::Data && !is_for_people && !is_title,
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
    file.kind == InstructionKind::Import && !is_for_agents
}

impl<'a> MovablePart<'a> {
    pub(super) fn id(&self) -> Message {
        self.id_in(match self.section {
            _ if self.is_data && self.file.origin == Supplier::User => PartGroup::PERSONAL,
            _ if self.is_data => PartGroup::REFERENCE,
            Some(_) => PartGroup::SECTION,
            None => PartGroup::FILE,
        })
    }

    pub(super) fn id_in(&self, group: &'static str) -> Message {
        let section = self.section.map(|_| message!(":{}", Name::new(&self.slug)));
        message!("{}:{}{}", group, FilePath::new(&self.short_path), section)
    }

    /// The name of the file that it moves to. A heading such as "Examples" means little without what it is under.
    pub(super) fn file_stem(&self, source: &ProseDocument) -> String {
        let Some(section) = self.section else { return self.slug.clone() };
        let parent = section.parent.map(|parent| &self.file.document.sections()[parent]);
        let topic = match parent.filter(|parent| parent.level > 1) {
            _ if source.is_in_rules() && section.level > 1 => words(&source.stem()),
            Some(parent) => words(&parent.title),
            None => Vec::new(),
        };
        let own = words(&section.title);
        name_of(topic.into_iter().filter(|word| !own.contains(word)).take(MOST_WORDS_OF_A_TOPIC).chain(own.clone()))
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

fn slug(name: &str) -> String {
    name_of(words(name))
}

/// The words of a heading in their own script, each once, without its number or an aside in brackets at its end.
fn words(heading: &str) -> Vec<String> {
    let lower = Name::new(heading).to_lowercase();
    let aside = lower.rfind(['(', '（']).filter(|start| *start > 0 && lower.ends_with([')', '）']));
    let is_gap = |character: char| !character.is_alphanumeric() && !is_combining_mark(character);
    let words = lower[..aside.unwrap_or(lower.len())].split(is_gap).filter(|word| word.contains(char::is_alphanumeric));
    let mut seen = HashSet::new();
    let words = words.skip_while(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
    words.filter(|word| seen.insert(*word)).map(str::to_owned).collect()
}

/// A long name ends after a whole word, unless its first is too long by itself.
fn name_of(words: impl IntoIterator<Item = String>) -> String {
    let whole = words.into_iter().collect::<Vec<_>>().join("-");
    let name = match whole.char_indices().nth(MOST_CHARACTERS_IN_A_NAME) {
        Some((end, _)) => whole[..end].rsplit_once('-').map_or(&whole[..end], |(start, _)| start),
        None => &whole,
    };
    match name {
        // A file of such a name would load by itself where case is ignored.
        "" | "claude" | "agents" => "notes".to_owned(),
        name => name.to_owned(),
    }
}
