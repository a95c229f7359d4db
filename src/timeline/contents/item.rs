//! One thing in the window.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::model::message::WithRoles;
use crate::model::text::{CommandLine, Name};
use crate::model::{Basis, Category, Message, Tokens};
use crate::read::event::ResultSize;

/// The group of the user's messages.
static ALL_PROMPTS: LazyLock<Message> = LazyLock::new(|| "your messages".into());

/// What an item is called, and what it is. A tool's input and its result have the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Topic {
    #[serde(with = "WithRoles")]
    pub(crate) label: Message,
    /// The whole of a command that the label cuts short.
    pub(crate) command: Option<CommandLine>,
    pub(crate) tool: Option<Tool>,
    pub(crate) subject: ItemSubject,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Tool {
    #[serde(with = "WithRoles")]
    pub(crate) name: Message,
    /// The MCP server that has it.
    pub(crate) server: Option<Name>,
}

/// What an item is about, for grouping.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ItemSubject {
    #[default]
    None,
    /// A file by its absolute path, and as it is shown.
    File {
        path: String,
        #[serde(with = "WithRoles")]
        short: Message,
    },
    /// A program of the shell, with its subcommand.
    Program(#[serde(with = "WithRoles")] Message),
    /// A hook, by its event and matcher.
    Hook(Name),
    SkillListing,
    /// Thinking of earlier turns that the API sent again.
    ReturnedThinking,
}

/// What carries a part of the startup load. The first two are not always sent again after a compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Carrier {
    Hook,
    SkillListing,
    Other,
}

/// What a cap or a habit would go by, in a tool's input or result.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Traits {
    /// The length of a result's text, as the client measures it.
    pub(crate) characters: u32,
    /// Its length before the client put a preview in its place; 0 if it did not.
    pub(crate) uncut_characters: u32,
    /// The size of the whole output that it is part of.
    pub(crate) size: ResultSize,
    /// The bytes of a message that the user typed.
    pub(crate) typed_bytes: u32,
    pub(crate) is_error: bool,
    /// A read of some lines only.
    pub(crate) is_range: bool,
    /// A long command, most of whose lines were written out before.
    pub(crate) is_retyped: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Item {
    pub(crate) category: Category,
    #[serde(skip, default = "super::packing::no_topic")]
    pub(crate) topic: Arc<Topic>,
    pub(crate) tokens: Tokens,
    pub(crate) basis: Basis,
    /// What the other Claude vocabulary adds to `tokens`, in a session that uses both.
    pub(super) drift: i32,
    pub(crate) line: usize,
    /// Whether a tool returned it.
    pub(crate) is_result: bool,
    pub(crate) traits: Traits,
    /// Whether the client sends it again after a compaction.
    pub(crate) is_resent: bool,
    /// The calls that carried it are `first_call..` up to where it left.
    pub(crate) first_call: usize,
    pub(super) left: Option<Departure>,
}

/// Every item has room for one, so its numbers are narrow.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Departure {
    call: u32,
    line: u32,
}

impl Departure {
    pub(super) fn new(call: usize, line: usize) -> Self {
        let narrow = |number| u32::try_from(number).unwrap_or(u32::MAX);
        Self { call: narrow(call), line: narrow(line) }
    }

    pub(super) fn is_after(self, line: usize) -> bool {
        self.line as usize > line
    }
}

impl Item {
    pub(super) fn new(category: Category, label: impl Into<Message>, tokens: Tokens, line: usize) -> Self {
        Self::on(category, Arc::new(Topic { label: label.into(), ..Topic::default() }), tokens, line)
    }

    pub(super) fn on(category: Category, topic: Arc<Topic>, tokens: Tokens, line: usize) -> Self {
        Self {
            category,
            topic,
            tokens,
            basis: Basis::Counted,
            drift: 0,
            line,
            is_result: false,
            traits: Traits::default(),
            is_resent: false,
            first_call: 0,
            left: None,
        }
    }

    pub(super) fn about(mut self, subject: ItemSubject) -> Self {
        Arc::make_mut(&mut self.topic).subject = subject;
        self
    }

    pub(super) fn called(mut self, label: impl Into<Message>) -> Self {
        Arc::make_mut(&mut self.topic).label = label.into();
        self
    }

    pub(super) fn with_basis(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }

    pub(crate) fn is_live(&self) -> bool {
        self.left.is_none()
    }

    /// The indices of the calls that carried it, out of `calls` so far.
    pub(crate) fn span(&self, calls: usize) -> Range<usize> {
        self.first_call..self.left.map_or(calls, |left| left.call as usize).max(self.first_call)
    }

    pub(crate) fn label(&self) -> &Message {
        &self.topic.label
    }

    pub(crate) fn file(&self) -> Option<&str> {
        if let ItemSubject::File { path, .. } = &self.topic.subject { Some(path) } else { None }
    }

    /// The program that a shell ran, or else a tool that was used on no file.
    pub(crate) fn command(&self) -> Option<&Message> {
        match &self.topic.subject {
            ItemSubject::Program(program) => Some(program),
            ItemSubject::None => self.topic.tool.as_ref().map(|tool| &tool.name),
            _ => None,
        }
    }

    /// The name that all items about the same file, command or skill share.
    pub(crate) fn group(&self) -> &Message {
        match &self.topic.subject {
            ItemSubject::File { short, .. } => short,
            _ if self.category == Category::Prompts => &ALL_PROMPTS,
            _ => self.command().unwrap_or(self.label()),
        }
    }

    pub(crate) fn carrier(&self) -> Carrier {
        match self.topic.subject {
            ItemSubject::Hook(_) => Carrier::Hook,
            ItemSubject::SkillListing => Carrier::SkillListing,
            _ => Carrier::Other,
        }
    }

    /// The file that a tool has read, if this is the result.
    pub(crate) fn read_file(&self) -> Option<&str> {
        self.file().filter(|_| self.is_result && self.category == Category::FileReads && !self.traits.is_error)
    }

    /// The file that a tool has changed, if this is the result.
    pub(crate) fn edited_file(&self) -> Option<&str> {
        self.file().filter(|_| self.is_result && self.category != Category::FileReads)
    }
}
