//! A finding as a rule writes it.

use std::ops::Range;
use std::path::Path;

use super::document::Document;
use crate::extract::mask_secrets;
use crate::model::paths;
use crate::model::text::is_unprintable;
use crate::report::audit::{Finding, Fix, Rule, Severity, Snippet};

/// How much of a long line is kept on each side of the marked part, and of that part itself.
const CONTEXT_BYTES: usize = 160;

/// Where a finding is.
pub(super) struct Place {
    path: String,
    line: usize,
    snippet: Option<Snippet>,
}

impl Place {
    /// The line on which the range starts.
    pub(super) fn at(document: &Document, range: Range<usize>) -> Self {
        let line = document.line_of(range.start);
        let whole = document.line_range(line);
        let within = |offset: usize| offset.clamp(whole.start, whole.end) - whole.start;
        Self::quoting(&document.path, line, &document.source[whole.clone()], within(range.start)..within(range.end))
    }

    pub(super) fn line(document: &Document, line: usize) -> Self {
        Self::at(document, document.line_range(line))
    }

    /// A line of a file that is not a document, with the part to mark.
    pub(super) fn quoting(path: &Path, line: usize, text: &str, marked: Range<usize>) -> Self {
        let end = text.floor_char_boundary(marked.end.min(marked.start + CONTEXT_BYTES));
        let first = text.ceil_char_boundary(marked.start.saturating_sub(CONTEXT_BYTES));
        let last = text.floor_char_boundary(end + CONTEXT_BYTES);
        let shown = |part: &str| part.replace('\t', " ").replace(is_unprintable, "");
        let (before, inside) = (shown(&text[first..marked.start]), shown(&text[marked.start..end]));
        let plain = format!("{before}{inside}{}", shown(&text[end..last]));
        let masked = mask_secrets(&plain).into_owned();
        let (start, length) = if masked == plain {
            (before.chars().count(), inside.chars().count())
        } else {
            (0, masked.chars().count())
        };
        let snippet = (!masked.trim().is_empty()).then_some(Snippet { text: masked, start, length });
        Self { path: paths::text(path), line, snippet }
    }

    pub(super) fn file(path: &Path) -> Self {
        Self { path: paths::text(path), line: 1, snippet: None }
    }

    pub(super) fn report(self, message: impl Into<String>, fix: Fix, help: impl Into<String>) -> Draft {
        Draft { place: self, message: message.into(), fix, help: help.into(), stake: Stake::Line, severity: None }
    }
}

pub(super) struct Draft {
    place: Place,
    message: String,
    fix: Fix,
    help: String,
    stake: Stake,
    severity: Option<Severity>,
}

enum Stake {
    Line,
    /// `None` when the size is unknown.
    Tokens(Option<u64>),
}

impl Draft {
    /// Without this, the line itself is what is at stake.
    pub(super) fn stake(self, tokens: impl Into<Option<u64>>) -> Self {
        Self { stake: Stake::Tokens(tokens.into()), ..self }
    }

    /// Without this, the finding has the severity of its rule.
    pub(super) fn severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    pub(super) fn finish(self, rule: Rule, usual: Severity, count: impl Fn(&str) -> u64) -> Finding {
        let Self { place: Place { path, line, snippet }, message, fix, help, stake, severity } = self;
        let tokens = match stake {
            Stake::Line => snippet.as_ref().map(|snippet| count(&snippet.text)),
            Stake::Tokens(tokens) => tokens,
        };
        let [message, help] = [message, help].map(|sentence| mask_secrets(&sentence).into_owned());
        Finding { rule, severity: severity.unwrap_or(usual), path, line, message, help, fix, tokens, snippet }
    }
}
