//! A finding as a rule writes it.

use std::ops::Range;
use std::path::Path;

use super::MendableFinding;
use crate::model::text::{FilePath, Words, on_one_line};
use crate::model::{Message, Tokens, paths};
use crate::patch::FileEdit;
use crate::prose::document::ProseDocument;
use crate::report::audit::{AuditRule, Finding, FixSafety, RemedyKind, Severity, Snippet};

/// How much of a long line is kept on each side of the marked part, and of that part itself.
const CONTEXT_BYTES: usize = 160;

/// Where a finding is.
pub(super) struct FindingPlace {
    path: String,
    line: usize,
    snippet: Option<Snippet>,
}

impl FindingPlace {
    /// The line on which the range starts.
    pub(super) fn at(document: &ProseDocument, range: Range<usize>) -> Self {
        let line = document.line_of(range.start);
        let whole = document.line_range(line);
        let within = |offset: usize| offset.clamp(whole.start, whole.end) - whole.start;
        Self::quoting(&document.path, line, &document.source[whole.clone()], within(range.start)..within(range.end))
    }

    pub(super) fn line(document: &ProseDocument, line: usize) -> Self {
        Self::at(document, document.line_range(line))
    }

    /// A line of a file that is not a document, with the part to mark.
    pub(super) fn quoting(path: &Path, line: usize, text: &str, marked: Range<usize>) -> Self {
        let end = text.floor_char_boundary(marked.end.min(marked.start + CONTEXT_BYTES));
        let first = text.ceil_char_boundary(marked.start.saturating_sub(CONTEXT_BYTES));
        let last = text.floor_char_boundary(end + CONTEXT_BYTES);
        let [before, inside, after] =
            [first..marked.start, marked.start..end, end..last].map(|part| Words::part_of(text, part));
        let shown = Words::new(on_one_line(format!("{before}{inside}{after}")));
        let (start, length) = (before.chars().count(), inside.chars().count());
        let snippet = (!shown.trim().is_empty()).then_some(Snippet { text: shown, start, length });
        Self { path: paths::text(path), line, snippet }
    }

    pub(super) fn file(path: &Path) -> Self {
        Self { path: paths::text(path), line: 1, snippet: None }
    }

    pub(super) fn report(
        self,
        message: impl Into<Message>,
        remedy: RemedyKind,
        help: impl Into<Message>,
    ) -> DraftFinding {
        DraftFinding {
            place: self,
            message: message.into(),
            remedy,
            help: help.into(),
            stake: Stake::Line,
            severity: None,
            related: Vec::new(),
            edits: Vec::new(),
            safety: FixSafety::Unsafe,
        }
    }
}

pub(super) struct DraftFinding {
    place: FindingPlace,
    message: Message,
    remedy: RemedyKind,
    help: Message,
    stake: Stake,
    severity: Option<Severity>,
    related: Vec<FilePath>,
    edits: Vec<FileEdit>,
    safety: FixSafety,
}

enum Stake {
    Line,
    /// `None` when the size is unknown.
    Tokens(Option<Tokens>),
}

impl DraftFinding {
    /// A finding that names no stake has its own line at stake.
    pub(super) fn stake(self, tokens: impl Into<Option<Tokens>>) -> Self {
        Self { stake: Stake::Tokens(tokens.into()), ..self }
    }

    /// A finding that names no severity has that of its rule.
    pub(super) fn severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    /// Gives the edits that mend it. They may change what a text means or when it loads.
    pub(super) fn mend(self, edits: impl IntoIterator<Item = FileEdit>) -> Self {
        Self { edits: edits.into_iter().collect(), ..self }
    }

    /// Says whether, after the edits, every text loads at the same moments for everyone who had it.
    pub(super) fn safe_if(self, is_safe: bool) -> Self {
        Self { safety: if is_safe { FixSafety::Safe } else { FixSafety::Unsafe }, ..self }
    }

    pub(super) fn related<'a>(self, others: impl IntoIterator<Item = &'a ProseDocument>) -> Self {
        Self { related: others.into_iter().map(|other| FilePath::of(&other.path)).collect(), ..self }
    }

    pub(super) fn path(&self) -> &str {
        &self.place.path
    }

    pub(super) fn finish(self, rule: AuditRule, usual: Severity, count: impl Fn(&str) -> Tokens) -> MendableFinding {
        let Self {
            place: FindingPlace { path, line, snippet },
            message,
            remedy,
            help,
            stake,
            severity,
            related,
            edits,
            safety,
        } = self;
        let tokens = match stake {
            Stake::Line => snippet.as_ref().map(|snippet| count(&snippet.text)),
            Stake::Tokens(tokens) => tokens,
        };
        let finding = Finding {
            rule,
            severity: severity.unwrap_or(usual),
            path: FilePath::new(path),
            line,
            message,
            help,
            remedy,
            fix: None,
            tokens,
            snippet,
            fixable: false,
            related,
        };
        MendableFinding { finding, edits, safety }
    }
}
