//! Tables that the page's script can sort and filter.

use std::fmt;

use askama::Template;
use askama::filters::HtmlSafe;
use base64::prelude::{BASE64_STANDARD, Engine};
use miniz_oxide::deflate::compress_to_vec_zlib;

use super::widgets::{Prose, class_of, length};
use crate::model::Category;
use crate::model::size::grouped;
use crate::render::table::{Cell, CellForm, CellText, Column, Table, Tone};

/// Further rows are packed, which keeps the page small however long the session.
const MOST_ROWS: usize = 300;
const COMPRESSION_LEVEL: u8 = 4;

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        TableHtml { table: self, most_rows: self.most_rows.min(MOST_ROWS) }.fmt(out)
    }
}

impl HtmlSafe for Table {}

#[derive(Template)]
#[template(path = "table.html")]
struct TableHtml<'a> {
    table: &'a Table,
    most_rows: usize,
}

impl TableHtml<'_> {
    fn count(&self) -> String {
        grouped(self.table.rows.len() as u64).into()
    }

    fn first_rows(&self) -> Rows<'_> {
        Rows { columns: &self.table.columns, rows: &self.table.rows[..self.most_rows.min(self.table.rows.len())] }
    }

    /// Their HTML, deflated and in Base64. The script unpacks them.
    fn further_rows(&self) -> Option<String> {
        let rows = self.table.rows.get(self.most_rows..).filter(|rows| !rows.is_empty())?;
        let html = Rows { columns: &self.table.columns, rows }.to_string();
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

fn fill(category: &Option<Category>) -> String {
    category.map_or_else(|| "c-any".to_owned(), class_of)
}

impl CellText {
    fn html(&self) -> Prose {
        if self.is_sentence { Prose::sentence(&self.words) } else { Prose::plain(&self.words) }
    }
}

impl Column {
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
