//! The shared tables on a terminal.

use super::screen::{BAD, BOLD, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING};
use crate::render::table::{self, CellForm, Column, Table, Tone};

impl Screen {
    /// Several tables with the same columns line up, and only the first has their titles.
    pub(super) fn shared_tables(&mut self, tables: &[Table]) {
        let mut rows: Vec<Vec<ScreenCell>> = Vec::new();
        for table in tables.iter().filter(|table| !table.rows.is_empty()) {
            let titles = table.columns[1..].iter().filter(|_| rows.is_empty()).filter_map(|column| {
                Some(
                    if column.is_numeric {
                        ScreenCell::right(column.brief_title?)
                    } else {
                        ScreenCell::left(column.brief_title?)
                    }
                    .styled(DIM),
                )
            });
            let heading = [ScreenCell::left(table.title).styled(BOLD)].into_iter().chain(titles).collect();
            rows.push(heading);
            for row in &table.rows {
                let shown = row.iter().zip(&table.columns).filter(|(_, column)| column.brief_title.is_some());
                rows.push(shown.enumerate().map(|(place, (own, column))| cell(own, column, place == 0)).collect());
            }
        }
        self.table(0, &rows);
    }
}

fn cell(cell: &table::Cell, column: &Column, is_first: bool) -> ScreenCell {
    let text = format!("{}{}", if is_first { "  " } else { "" }, cell.brief.as_ref().unwrap_or(&cell.text.words));
    match cell.form {
        CellForm::Tag(tone) => ScreenCell::left(text).styled(match tone {
            Tone::Bad => BAD,
            Tone::Warning => WARNING,
            Tone::Neutral => PLAIN,
            Tone::Good => GOOD,
        }),
        CellForm::Swatch(_) => ScreenCell::left(text).styled(DIM),
        CellForm::Path => ScreenCell::path(text),
        _ if column.is_numeric => ScreenCell::right(text),
        _ => ScreenCell::text(text),
    }
}
