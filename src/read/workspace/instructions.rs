//! Instruction files, rules and their imports.

use std::path::PathBuf;

use super::document::MarkdownFile;
use super::patterns::PathPatterns;
use super::{Load, SkipCause, Supplier};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InstructionKind {
    /// `CLAUDE.md` or `CLAUDE.local.md`.
    ClaudeMd,
    AgentsMd,
    Rule,
    Import,
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub(crate) kind: InstructionKind,
    pub(crate) origin: Supplier,
    pub(crate) document: MarkdownFile,
    /// The text as it is sent, or would be.
    pub(crate) sent: String,
    pub(crate) load: Load,
    pub(crate) importer: Option<Importer>,
    /// The `paths` that the client obeys: only those of a rule or of a rule's import.
    pub(crate) patterns: PathPatterns,
    /// The folder that the patterns start from, and that the file belongs to.
    pub(crate) base: PathBuf,
    pub(crate) overflow: Option<Overflow>,
}

/// The end of a file that a cap on all instruction files together cuts off.
#[derive(Clone, Debug)]
pub(crate) struct Overflow {
    /// The first line that does not arrive whole.
    pub(crate) first_line: usize,
    pub(crate) lost: String,
    /// The cap in bytes, and the setting that raises it.
    pub(crate) cap: usize,
    pub(crate) setting: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Importer {
    pub(crate) path: PathBuf,
    pub(crate) line: usize,
    /// The hops from the file that started the chain, from 1.
    pub(crate) depth: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct FailedImport {
    pub(crate) importer: Importer,
    pub(crate) origin: Supplier,
    /// What follows the `@`.
    pub(crate) written: String,
    /// The file that was meant.
    pub(crate) target: PathBuf,
    pub(crate) cause: SkipCause,
    /// In a code span or comment of a list item, so probably not meant as an import.
    pub(crate) is_in_code: bool,
}
