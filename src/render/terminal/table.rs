//! The shared tables on a terminal.

use super::screen::{BAD, BOLD, Cell, DIM, GOOD, PLAIN, Screen, WARNING};
use crate::render::table::{self, Column, Form, Table, Tone};

impl Screen {
    /// Several tables with the same columns line up, and only the first has their titles.
    pub(super) fn shared_tables(&mut self, tables: &[Table]) {
        let mut rows: Vec<Vec<Cell>> = Vec::new();
        for table in tables.iter().filter(|table| !table.rows.is_empty()) {
            let titles = table.columns[1..].iter().filter(|_| rows.is_empty()).filter_map(|column| {
                Some(
                    if column.is_numeric { Cell::right(column.brief_title?) } else { Cell::left(column.brief_title?) }
                        .styled(DIM),
                )
            });
            let heading = [Cell::left(table.title).styled(BOLD)].into_iter().chain(titles).collect();
            rows.push(heading);
            for row in &table.rows {
                let shown = row.iter().zip(&table.columns).filter(|(_, column)| column.brief_title.is_some());
                rows.push(shown.enumerate().map(|(place, (own, column))| cell(own, column, place == 0)).collect());
            }
        }
        self.table(0, &rows);
    }
}

fn cell(cell: &table::Cell, column: &Column, is_first: bool) -> Cell {
    let text = format!("{}{}", if is_first { "  " } else { "" }, cell.brief.as_ref().unwrap_or(&cell.text.words));
    match cell.form {
        Form::Tag(tone) => Cell::left(text).styled(match tone {
            Tone::Bad => BAD,
            Tone::Warning => WARNING,
            Tone::Neutral => PLAIN,
            Tone::Good => GOOD,
        }),
        Form::Swatch(_) => Cell::left(text).styled(DIM),
        Form::Path => Cell::path(text),
        _ if column.is_numeric => Cell::right(text),
        _ => Cell::text(text),
    }
}
