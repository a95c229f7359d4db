//! One thing in the window.

use std::ops::Range;

use crate::model::{Basis, Category, Message, Tokens};

/// What an item is about, for grouping.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    #[default]
    None,
    /// An absolute path.
    File(String),
    /// A program with its subcommand, or a tool.
    Command(Message),
    Hook,
    SkillListing,
}

/// What a cap or a habit would go by, in a tool's input or result.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    /// The length of a result's text, as the client measures it.
    pub(crate) characters: u32,
    /// Its length before the client put a preview in its place; 0 if it did not.
    pub(crate) uncut_characters: u32,
    pub(crate) is_error: bool,
    /// A read of some lines only.
    pub(crate) is_range: bool,
    /// A long command, most of whose lines were written out before.
    pub(crate) is_retyped: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) category: Category,
    pub(crate) label: Message,
    pub(crate) subject: Subject,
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

#[derive(Clone, Copy, Debug)]
pub(super) struct Departure {
    pub(super) call: usize,
    pub(super) line: usize,
}

impl Item {
    pub(super) fn new(category: Category, label: impl Into<Message>, tokens: Tokens, line: usize) -> Self {
        Self {
            category,
            label: label.into(),
            subject: Subject::None,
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

    pub(super) fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    pub(super) fn with_basis(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }

    pub(crate) fn is_live(&self) -> bool {
        self.left.is_none()
    }

    /// The indices of the calls that carried it, out of `calls` so far.
    pub(crate) fn span(&self, calls: usize) -> Range<usize> {
        self.first_call..self.left.map_or(calls, |left| left.call)
    }

    pub(crate) fn file(&self) -> Option<&str> {
        if let Subject::File(path) = &self.subject { Some(path) } else { None }
    }
}
