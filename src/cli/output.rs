//! Getting a finished report to the user.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use serde::Serialize;

use super::context::Context;
use super::options::Format;
use crate::model::{Notice, Notices, Result, paths};
use crate::render::chart::Chart;
use crate::render::log;
use crate::render::terminal::Draw;
use crate::render::terminal::screen::Screen;
use crate::report::SealedReport;
use crate::report::redact::{Redact, redacted};

const DEFAULT_WIDTH: usize = 80;
/// Longer lines are hard to read, however wide the terminal.
const WIDEST: usize = 120;

impl Context {
    /// Joins a report with its notices, and redacts both under `--redact`. Render only what this returns.
    pub(crate) fn seal<R: Redact>(&self, report: R, notices: Notices) -> SealedReport<R> {
        self.redacted(SealedReport::new(report, notices))
    }

    /// The report redacted under `--redact`, and otherwise as it is.
    pub(crate) fn redacted<R: Redact>(&self, report: R) -> R {
        if self.options.redact { redacted(report) } else { report }
    }

    /// Seals a report, writes its chart if one is asked for, and prints it.
    pub(crate) fn deliver<R>(&self, report: R, notices: Notices, chart: Option<&Path>) -> Result<()>
    where
        R: Serialize + Redact + Draw + Chart,
    {
        let document = self.seal(report, notices);
        chart.iter().try_for_each(|path| super::chart::write(path, &document.report))?;
        self.show(&document)
    }

    /// Prints a report as text or JSON. A command with further formats handles those first.
    pub(crate) fn show<R: Serialize + Draw>(&self, document: &SealedReport<R>) -> Result<()> {
        match self.options.format() {
            Format::Json => {
                let mut out = io::BufWriter::new(io::stdout().lock());
                serde_json::to_writer(&mut out, document).map_err(io::Error::from)?;
                writeln!(out)?;
                Ok(out.flush()?)
            }
            Format::Text => {
                let mut screen = self.screen();
                document.report.draw(&mut screen);
                self.print_with_notices(&screen.finish(), document)
            }
            other => bail!("this command has no {} output; use --format text or json", other.name()),
        }
    }

    /// Prints rendered text, with the document's notices on standard error.
    pub(crate) fn print_with_notices<R>(&self, text: &str, document: &SealedReport<R>) -> Result<()> {
        print(text)?;
        self.print_notices(&document.notices)
    }

    pub(crate) fn print_notices(&self, notices: &[Notice]) -> Result<()> {
        let mut screen = self.screen();
        notices.draw(&mut screen);
        print_aside(&screen.finish())
    }

    pub(crate) fn screen(&self) -> Screen {
        let configured = self.env.variable("COLUMNS").and_then(|columns| columns.parse().ok());
        let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        let width = configured.or_else(measured).unwrap_or(DEFAULT_WIDTH).clamp(40, WIDEST);
        let mut screen = Screen::new(width, self.options.verbose, paths::text(&self.env.home));
        screen.session_arguments.clone_from(&self.session_arguments);
        screen
    }
}

/// Writes text for people to standard output; colour is dropped for pipes and under `NO_COLOR`.
pub(crate) fn print(text: &str) -> Result<()> {
    print_for_program(&log::inert(text))
}

/// Clears a terminal, and leaves an empty line in a pipe.
pub(super) fn start_afresh() -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(if out.is_terminal() { b"\x1b[H\x1b[2J" } else { b"\n" })?;
    Ok(out.flush()?)
}

/// Writes text for people to standard error.
pub(crate) fn print_aside(text: &str) -> Result<()> {
    Ok(anstream::stderr().write_all(log::inert(text).as_bytes())?)
}

/// Writes what another program is meant to act on, or to take word for word.
pub(crate) fn print_for_program(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes())?;
    Ok(out.flush()?)
}
