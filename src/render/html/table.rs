//! Tables that the page's script can sort and filter.

use askama::Template;
use askama::filters::HtmlSafe;
use base64::prelude::{BASE64_STANDARD, Engine};
use miniz_oxide::deflate::compress_to_vec_zlib;

use super::widgets::{Prose, class_of, length};
use crate::model::size::grouped;
use crate::model::text::{cut_label, excerpt, one_line};
use crate::model::{Category, Fate, Tokens};
use crate::render::chart::tune::dollars;

/// Further rows are packed, which keeps the page small however long the session.
const MOST_ROWS: usize = 300;
const COMPRESSION_LEVEL: u8 = 4;
const LONGEST_TEXT: usize = 240;

#[derive(Template)]
#[template(path = "table.html")]
pub(super) struct Table {
    title: &'static str,
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
    most_rows: usize,
    is_open: bool,
}

impl HtmlSafe for Table {}

impl Table {
    pub(super) fn new(title: &'static str, columns: impl Into<Vec<Column>>) -> Self {
        Self { title, columns: columns.into(), rows: Vec::new(), most_rows: MOST_ROWS, is_open: true }
    }

    /// Folded until the reader opens it.
    pub(super) fn closed(self) -> Self {
        Self { is_open: false, ..self }
    }

    pub(super) fn at_most(self, most_rows: usize) -> Self {
        Self { most_rows: most_rows.min(MOST_ROWS), ..self }
    }

    /// A row for each entry, the most important first.
    pub(super) fn rows<T, const COLUMNS: usize>(
        mut self,
        entries: impl IntoIterator<Item = T>,
        cells: impl Fn(T) -> [Cell; COLUMNS],
    ) -> Self {
        debug_assert_eq!(COLUMNS, self.columns.len());
        self.rows = entries.into_iter().map(|entry| cells(entry).into()).collect();
        for (index, column) in self.columns.iter_mut().enumerate() {
            column.largest = self.rows.iter().filter_map(|row| row[index].order).fold(1.0, f64::max);
        }
        self
    }

    fn count(&self) -> String {
        grouped(self.rows.len() as u64).into()
    }

    fn first_rows(&self) -> Rows<'_> {
        Rows { columns: &self.columns, rows: &self.rows[..self.most_rows.min(self.rows.len())] }
    }

    /// Their HTML, deflated and in Base64. The script unpacks them.
    fn further_rows(&self) -> Option<String> {
        let rows = self.rows.get(self.most_rows..).filter(|rows| !rows.is_empty())?;
        let html = Rows { columns: &self.columns, rows }.to_string();
        Some(BASE64_STANDARD.encode(compress_to_vec_zlib(html.as_bytes(), COMPRESSION_LEVEL)))
    }
}

#[derive(Template)]
#[template(path = "rows.html")]
struct Rows<'a> {
    columns: &'a [Column],
    rows: &'a [Vec<Cell>],
}

impl HtmlSafe for Rows<'_> {}

fn is_marked(row: &[Cell]) -> bool {
    row.iter().any(|cell| cell.is_marked)
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    title: &'static str,
    is_numeric: bool,
    /// A phone leaves it out.
    is_minor: bool,
    /// What a full bar stands for.
    largest: f64,
}

impl Column {
    pub(super) fn text(title: &'static str) -> Self {
        Self { title, is_numeric: false, is_minor: false, largest: 1.0 }
    }

    pub(super) fn number(title: &'static str) -> Self {
        Self { is_numeric: true, ..Self::text(title) }
    }

    pub(super) fn minor(self) -> Self {
        Self { is_minor: true, ..self }
    }

    fn bar_width(self, cell: &Cell) -> String {
        length(cell.order.unwrap_or(0.0) / self.largest)
    }

    fn class(self) -> &'static str {
        match (self.is_numeric, self.is_minor) {
            (true, true) => "n wide",
            (true, false) => "n",
            (false, true) => "wide",
            (false, false) => "t",
        }
    }
}

/// How a tag reads at a glance.
#[derive(Clone, Copy)]
pub(super) enum Tone {
    Bad,
    Warning,
    Neutral,
    Good,
}

impl Tone {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Bad => "bad",
            Self::Warning => "warning",
            Self::Neutral => "neutral",
            Self::Good => "good",
        }
    }
}

#[derive(Default)]
enum Form {
    #[default]
    Text,
    Tag(Tone),
    /// With a swatch of this class.
    Swatch(String),
    /// With a bar of this class.
    Bar(String),
    /// A link to the call of this index.
    Call(usize),
}

#[derive(Default)]
pub(super) struct Cell {
    text: Prose,
    form: Form,
    /// What it sorts by, when not by its text.
    order: Option<f64>,
    /// Smaller lines below the text.
    notes: Vec<Prose>,
    /// Its row stands out, and is never folded away.
    is_marked: bool,
}

impl Cell {
    /// Users' text, or a label.
    pub(super) fn text(text: &str) -> Self {
        Self { text: Prose::plain(&cut_label(&one_line(text), LONGEST_TEXT)), ..Self::default() }
    }

    pub(super) fn sentence(text: &str) -> Self {
        Self { text: Prose::sentence(text), ..Self::default() }
    }

    pub(super) fn figure(text: &str, order: f64) -> Self {
        Self { order: Some(order), ..Self::text(text) }
    }

    pub(super) fn number(number: impl Into<u64>) -> Self {
        let number = number.into();
        Self::figure(&grouped(number), number as f64)
    }

    pub(super) fn count(count: usize) -> Self {
        Self::number(count as u64)
    }

    /// A figure that may be unknown.
    pub(super) fn known<T>(value: Option<T>, cell: impl Fn(T) -> Self) -> Self {
        value.map_or_else(|| Self::text("unknown"), cell)
    }

    pub(super) fn cost(cost: Option<f64>) -> Self {
        Self::known(cost, |cost| Self::figure(&dollars(cost), cost))
    }

    pub(super) fn bar(Tokens(tokens): Tokens, category: Option<Category>) -> Self {
        Self { form: Form::Bar(category.map_or_else(|| "c-any".to_owned(), class_of)), ..Self::number(tokens) }
    }

    pub(super) fn category(category: Category) -> Self {
        Self { form: Form::Swatch(class_of(category)), ..Self::text(category.label()) }
    }

    pub(super) fn call(index: usize) -> Self {
        Self { form: Form::Call(index), ..Self::count(index + 1) }
    }

    pub(super) fn tag(text: &str, tone: Tone) -> Self {
        Self { form: Form::Tag(tone), ..Self::figure(text, f64::from(tone as u8)) }
    }

    pub(super) fn fate(fate: Fate) -> Self {
        let tone = match fate {
            Fate::Lost => Tone::Bad,
            Fate::Truncated | Fate::Dropped => Tone::Warning,
            Fate::Summarised | Fate::Referenced => Tone::Neutral,
            Fate::Restored | Fate::Reloaded | Fate::Kept => Tone::Good,
        };
        Self::tag(fate.label(), tone)
    }

    pub(super) fn marked_if(self, is_marked: bool) -> Self {
        Self { is_marked, ..self }
    }

    /// Adds one of ctxplan's sentences.
    pub(super) fn note(mut self, sentence: &str) -> Self {
        self.notes.extend((!sentence.is_empty()).then(|| Prose::sentence(sentence)));
        self
    }

    /// Adds users' text.
    pub(super) fn plain_note(mut self, text: &str) -> Self {
        self.notes.extend((!text.is_empty()).then(|| Prose::plain(&excerpt(text, LONGEST_TEXT))));
        self
    }
}
