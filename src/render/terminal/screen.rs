//! A page of terminal output: wrapped sentences and aligned tables.

use anstyle::{AnsiColor, Color, RgbColor, Style};
use unicode_width::UnicodeWidthStr;

use super::wrap::wrap;
use crate::model::text::{Name, cut_label, cut_start, on_one_line};
use crate::model::{Category, Tokens, paths};
use crate::render::table::PathContext;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
/// Something for the user to type.
pub(crate) const COMMAND: Style = AnsiColor::Cyan.on_default();

const GAP: usize = 2;
const NARROWEST_COLUMN: usize = 8;

pub(crate) fn colour_of(category: Category) -> Style {
    let (red, green, blue) = category.rgb();
    Style::new().fg_color(Some(Color::Rgb(RgbColor(red, green, blue))))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Left,
    Right,
    CutEnd,
    CutStart,
    Wrap,
}

/// One cell of a table.
pub(crate) struct ScreenCell {
    text: String,
    style: Style,
    fit: Fit,
}

impl ScreenCell {
    /// Left-aligned and never cut.
    pub(crate) fn left(text: impl AsRef<str>) -> Self {
        Self::new(text.as_ref(), Fit::Left)
    }

    /// Right-aligned, for figures.
    pub(crate) fn right(text: impl AsRef<str>) -> Self {
        Self::new(text.as_ref(), Fit::Right)
    }

    /// Loses its end when the table is too wide, or its folders if it ends in a path.
    pub(crate) fn text(text: impl AsRef<str>) -> Self {
        Self::new(text.as_ref(), Fit::CutEnd)
    }

    /// Loses its start when the table is too wide.
    pub(crate) fn path(text: impl AsRef<str>) -> Self {
        Self::new(text.as_ref(), Fit::CutStart)
    }

    /// Continues on further lines when the table is too wide.
    pub(crate) fn wrapped(text: impl AsRef<str>) -> Self {
        Self::new(text.as_ref(), Fit::Wrap)
    }

    pub(crate) fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    fn new(text: &str, fit: Fit) -> Self {
        Self { text: on_one_line(text.to_owned()), style: PLAIN, fit }
    }

    fn lines(&self, width: usize) -> Vec<String> {
        match self.fit {
            Fit::Wrap => wrap(&self.text, width),
            Fit::CutStart => vec![cut_start(&self.text, width)],
            _ => vec![cut_label(&self.text, width)],
        }
    }
}

pub(crate) struct Screen {
    text: String,
    pub(crate) width: usize,
    /// Whether the user asked for every row (`--verbose`).
    pub(crate) is_verbose: bool,
    home: String,
    /// The arguments that named the session, quoted for a shell.
    pub(crate) session_arguments: Name,
}

impl Screen {
    pub(crate) fn new(width: usize, is_verbose: bool, home: String) -> Self {
        Self { text: String::new(), width, is_verbose, home, session_arguments: Name::default() }
    }

    pub(crate) fn finish(self) -> String {
        self.text
    }

    /// An absolute path as its owner would write it.
    pub(crate) fn short_path(&self, path: &str, project: &str) -> String {
        paths::short(path, project, &self.home)
    }

    pub(super) fn place<'a>(&'a self, project: &'a str) -> PathContext<'a> {
        PathContext { project, home: &self.home }
    }

    /// A suggested `ctxplan plan`, made to act on the session that is shown.
    pub(crate) fn on_this_session(&self, command: &str) -> String {
        command.replacen("ctxplan plan", format!("ctxplan plan {}", self.session_arguments).trim_end(), 1)
    }

    /// How many rows of a list to show: `usual`, or all with `--verbose`.
    pub(crate) fn rows(&self, usual: usize) -> usize {
        if self.is_verbose { usize::MAX } else { usual }
    }

    /// One empty line, never two.
    pub(crate) fn blank(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(crate) fn heading(&mut self, text: &str) {
        self.blank();
        self.paragraph(0, BOLD, text);
    }

    /// Text wrapped to the screen, with every line indented.
    pub(crate) fn paragraph(&mut self, indent: usize, style: Style, text: &str) {
        for line in wrap(text, self.width.saturating_sub(indent)) {
            self.text += &format!("{:indent$}{style}{line}{style:#}\n", "");
        }
    }

    /// Text to copy: never wrapped, so that a pasted line stays one line.
    pub(crate) fn verbatim(&mut self, indent: usize, style: Style, text: &str) {
        for line in text.lines() {
            self.text += &format!("{:indent$}{style}{line}{style:#}\n", "");
        }
    }

    /// Aligned columns. The widest column that may shrink gives way until the table fits.
    pub(crate) fn table(&mut self, indent: usize, rows: &[Vec<ScreenCell>]) {
        let widths = column_widths(rows, self.width.saturating_sub(indent));
        for row in rows {
            let cells: Vec<Vec<String>> = row.iter().zip(&widths).map(|(cell, &width)| cell.lines(width)).collect();
            for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let mut line = " ".repeat(indent);
                for ((cell, lines), &width) in row.iter().zip(&cells).zip(&widths).filter(|(_, width)| **width > 0) {
                    let text = lines.get(index).map_or("", String::as_str);
                    let padding = width.saturating_sub(text.width());
                    let (before, after) = if cell.fit == Fit::Right { (padding, GAP) } else { (0, padding + GAP) };
                    let style = if text.is_empty() { PLAIN } else { cell.style };
                    line += &format!("{:before$}{style}{text}{style:#}{:after$}", "", "");
                }
                self.text += line.trim_end();
                self.text.push('\n');
            }
        }
    }
}

fn column_widths(rows: &[Vec<ScreenCell>], room: usize) -> Vec<usize> {
    let count = rows.iter().map(Vec::len).max().unwrap_or(0);
    let (mut widths, mut floors) = (vec![0; count], vec![0; count]);
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        let width = cell.text.width();
        let is_rigid = matches!(cell.fit, Fit::Left | Fit::Right);
        widths[column] = widths[column].max(if is_rigid { width } else { width.min(room) });
        floors[column] = floors[column].max(if is_rigid { width } else { width.min(NARROWEST_COLUMN) });
    }
    let gaps = GAP * widths.iter().filter(|&&width| width > 0).count().saturating_sub(1);
    while widths.iter().sum::<usize>() + gaps > room {
        let Some(widest) =
            (0..count).filter(|&column| widths[column] > floors[column]).max_by_key(|&column| widths[column])
        else {
            break;
        };
        widths[widest] -= 1;
    }
    widths
}

/// A bar of up to `columns`, in eighths of a column; anything above zero shows.
pub(crate) fn bar(Tokens(part): Tokens, Tokens(whole): Tokens, columns: usize) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let share = part.min(whole) as f64 / whole.max(1) as f64;
    let eighths = ((share * columns as f64 * 8.0).round() as usize).max(usize::from(part > 0));
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

/// The values on a scale from zero to `top`, thinned to `columns` by keeping each column's peak.
pub(crate) fn sparkline(values: &[Tokens], Tokens(top): Tokens, columns: usize) -> String {
    const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let columns = columns.min(values.len());
    let peaks = (0..columns).map(|column| {
        let span = &values[column * values.len() / columns..(column + 1) * values.len() / columns];
        span.iter().copied().max().unwrap_or(Tokens::ZERO)
    });
    peaks.map(|peak| LEVELS[((peak.float() / top.max(1) as f64 * 8.0) as usize).min(7)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_align_wide_characters_and_fit_the_screen() {
        let mut screen = Screen::new(24, false, String::new());
        let row = |path: &str, figure: &str| vec![ScreenCell::path(path), ScreenCell::right(figure)];
        screen.table(2, &[row("src/支付/a.rs", "1.9k"), row("a/very/long/path/to/b.rs", "20")]);
        assert_eq!(screen.finish(), "  src/支付/a.rs     1.9k\n  …ng/path/to/b.rs    20\n");
    }
}
