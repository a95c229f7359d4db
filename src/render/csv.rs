//! Rows for spreadsheets and warehouses.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::model::text::on_one_line;
use crate::model::{Explain, Result};
use crate::report::breakdown::{Group, Key};

/// A header of the rows' JSON keys, then a line for each. Null is an empty cell.
pub(crate) fn table<R: Serialize>(rows: &[R]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (index, row) in rows.iter().enumerate() {
        let row = serde_json::to_value(row)?;
        let cells = row.as_object().context("a row must have named fields")?;
        if index == 0 {
            writer.write_record(cells.keys())?;
        }
        writer.write_record(cells.values().map(cell))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A row for each innermost group, with the key and the label of each group around it.
pub(crate) fn groups(keys: &[Key], groups: &[Group]) -> Result<String> {
    table(&leaves(keys, groups, &Map::new()))
}

fn leaves(keys: &[Key], groups: &[Group], outer: &Map<String, Value>) -> Vec<Map<String, Value>> {
    let Some((key, inner)) = keys.split_first() else { return Vec::new() };
    let rows = |group: &Group| {
        let mut row = outer.clone();
        row.extend([(key.name().to_owned(), json!(group.key)), (format!("{}_label", key.name()), json!(group.label))]);
        if !inner.is_empty() {
            return leaves(inner, &group.groups, &row);
        }
        let figures = [("tokens", json!(group.tokens)), ("cost", json!(group.cost)), ("share", json!(group.share))];
        row.extend(figures.map(|(name, value)| (name.to_owned(), value)));
        vec![row]
    };
    groups.iter().flat_map(rows).collect()
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => inert(text),
        other => other.to_string(),
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn inert(text: &str) -> String {
    let text = on_one_line(text.to_owned());
    if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{text}")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_numbers_stay_numbers() -> Result<()> {
        let rows = [json!({"title": "=SUM(A1,\"x\")", "cost": -0.5}), json!({"title": "\t@a\nb", "cost": null})];
        assert_eq!(table(&rows)?, "title,cost\n\"'=SUM(A1,\"\"x\"\")\",-0.5\n' @a b,\n");
        Ok(())
    }
}
