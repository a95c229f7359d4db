//! A session's items without their own labels, small enough to hold for thousands of sessions.
//!
//! The bill and the changes that `whatif` tries are worked out from it.

use std::ops::Range;

use foldhash::HashMap;

use super::contents::{ALL_PROMPTS, Item, Subject, Traits};
use super::meter::Meter;
use super::{Timeline, opening};
use crate::model::text::{FilePath, utf16_len};
use crate::model::{Category, Message, Source, Tokens, paths};
use crate::read::workspace::mentions::imported_paths;

#[derive(Debug, Default)]
pub(crate) struct Digest {
    /// In the order in which they came.
    pub(crate) pieces: Vec<Piece>,
    labels: Vec<Message>,
    /// The startup load of the first call, without the first message.
    pub(crate) startup: Tokens,
    /// What the transcript records of that load.
    pub(crate) parts: Vec<Part>,
    pub(crate) records_files: bool,
    pub(crate) requests: Vec<Request>,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) category: Category,
    pub(crate) kind: Kind,
    /// Pieces about the same file, command or skill have the same.
    pub(crate) label: u32,
    tokens: u32,
    span: Range<u32>,
    pub(crate) is_result: bool,
    pub(crate) traits: Traits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    File,
    Command,
    Hook,
    SkillListing,
    Other,
}

/// A part of the startup load.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) source: Source,
    pub(crate) tokens: Tokens,
    /// The same in every vocabulary.
    pub(crate) characters: usize,
    /// The file that imports it, as an index into the parts.
    pub(crate) importer: Option<usize>,
}

/// A message that the user typed, and the calls that answered it.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) line: usize,
    pub(crate) calls: Range<usize>,
}

impl Piece {
    pub(crate) fn tokens(&self) -> Tokens {
        Tokens(self.tokens.into())
    }

    /// The indices of the calls that carried it.
    pub(crate) fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end.max(self.span.start) as usize
    }

    pub(crate) fn first_call(&self) -> usize {
        self.span.start as usize
    }

    pub(crate) fn is_read(&self) -> bool {
        self.is_result && self.category == Category::FileReads && self.kind == Kind::File && !self.traits.is_error
    }

    pub(crate) fn is_edit(&self) -> bool {
        self.is_result && self.category != Category::FileReads && self.kind == Kind::File
    }
}

impl Part {
    /// The plugin that brings it, which its name tells.
    pub(crate) fn plugin(&self) -> Option<&str> {
        match &self.source {
            Source::Skill(name) | Source::Agent(name) => Some(name.split_once(':')?.0),
            Source::Server(name) => Some(name.strip_prefix("plugin_")?.split_once('_')?.0),
            Source::File(_) | Source::Hook(_) => None,
        }
    }

    pub(crate) fn is_of_plugin(&self, plugin: &str) -> bool {
        // A look at the start spares most parts the search.
        let is_other = matches!(&self.source, Source::Skill(name) | Source::Agent(name) if !name.starts_with(plugin));
        !is_other && self.plugin() == Some(plugin)
    }

    /// Whether it is a skill's line without a description.
    pub(crate) fn is_name_only(&self) -> bool {
        matches!(&self.source, Source::Skill(name) if self.characters <= utf16_len(name) + "- \n".len())
    }

    /// The kind of the pieces that hold it. These two are not always sent again after a compaction.
    pub(crate) fn holder(&self) -> Kind {
        match self.source {
            Source::Hook(_) => Kind::Hook,
            Source::Skill(_) => Kind::SkillListing,
            _ => Kind::Other,
        }
    }
}

impl Digest {
    /// `meter` is that of the first call's model.
    pub(super) fn of(timeline: &Timeline, meter: &mut Meter) -> Self {
        let (contents, calls) = (&timeline.contents, timeline.calls.len());
        let mut labels = Labels { project: &timeline.project, all: Vec::new(), numbers: HashMap::default() };
        let piece = |item: &Item| Piece {
            category: item.category,
            kind: kind(&item.subject),
            label: labels.number(item),
            tokens: u32::try_from(item.tokens.0).unwrap_or(u32::MAX),
            span: item.first_call as u32..item.span(calls).end as u32,
            is_result: item.is_result,
            traits: item.traits,
        };
        let pieces = contents.items.iter().map(piece).collect();
        let starts = || contents.turns.iter().map(|turn| contents.items[turn.item].first_call);
        let spans = starts().zip(starts().skip(1).chain([calls]));
        let requests = contents.turns.iter().zip(spans);
        labels.all.shrink_to_fit();
        Self {
            pieces,
            labels: labels.all,
            startup: contents.splits.first().map_or(Tokens::ZERO, |split| split.sum_of(&[Category::Startup])),
            parts: parts(timeline.opening.parts(), meter),
            records_files: timeline.opening.instructions.is_some(),
            requests: requests.map(|(turn, (start, end))| Request { line: turn.line, calls: start..end }).collect(),
        }
    }

    pub(crate) fn label(&self, piece: &Piece) -> &Message {
        &self.labels[piece.label as usize]
    }

    /// The request that this line of the transcript is, or belongs to.
    pub(crate) fn request_on(&self, line: usize) -> Option<&Request> {
        self.requests.iter().rfind(|request| request.line <= line)
    }
}

fn kind(subject: &Subject) -> Kind {
    match subject {
        Subject::File(_) => Kind::File,
        Subject::Command(_) => Kind::Command,
        Subject::Hook => Kind::Hook,
        Subject::SkillListing => Kind::SkillListing,
        Subject::None => Kind::Other,
    }
}

struct Labels<'a> {
    project: &'a str,
    all: Vec<Message>,
    numbers: HashMap<String, u32>,
}

impl Labels<'_> {
    fn number(&mut self, item: &Item) -> u32 {
        let key = match &item.subject {
            Subject::File(path) => path,
            Subject::Command(group) => group.as_str(),
            _ if item.category == Category::Prompts => ALL_PROMPTS,
            _ => item.label.as_str(),
        };
        if let Some(&number) = self.numbers.get(key) {
            return number;
        }
        self.numbers.insert(key.to_owned(), self.all.len() as u32);
        self.all.push(match &item.subject {
            Subject::File(path) => FilePath::new(paths::short(path, self.project, "")).into(),
            Subject::Command(group) => group.clone(),
            _ if item.category == Category::Prompts => ALL_PROMPTS.into(),
            _ => item.label.clone(),
        });
        self.all.len() as u32 - 1
    }
}

pub(crate) fn parts(all: impl Iterator<Item = opening::Part>, meter: &mut Meter) -> Vec<Part> {
    let (mut parts, mut importers) = (Vec::new(), HashMap::default());
    for sent in all {
        let mut importer = None;
        if let Source::File(path) = &sent.source {
            importer = importers.get(&paths::resolve(path, "")).copied();
            let imports = imported_paths(&sent.text).map(|import| paths::resolve(&import, paths::parent(path)));
            importers.extend(imports.map(|import| (import, parts.len())));
        }
        let (tokens, characters) = (meter.text(&sent.text), utf16_len(&sent.text));
        parts.push(Part { source: sent.source, tokens, characters, importer });
    }
    parts
}
