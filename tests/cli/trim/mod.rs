//! `trim` and `undo`. Each change is written, and the budget must then give what was promised.

mod audience;
mod choice;
mod generated;
mod memory;
mod moves;
mod settings;
mod undo;

use serde_json::Value;

use crate::support::{Home, list};

fn project(files: &[(&str, &str)]) -> Home {
    let home = Home::new();
    files.iter().for_each(|(path, text)| drop(home.write(format!("shop/{path}"), text)));
    home
}

/// List items of about twenty tokens each.
fn facts(topic: &str, count: usize) -> String {
    (1..=count)
        .map(|number| format!("- The {topic} of shelf {number} is weighed at dawn and logged by the clerk.\n"))
        .collect()
}

/// Rows of about fifteen tokens each.
fn table(topic: &str, count: usize) -> String {
    let rows: String = (1..=count).map(|number| format!("| {topic} {number} | oak, weighed at dawn |\n")).collect();
    format!("| Thing | Kind |\n|---|---|\n{rows}")
}

fn tokens(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("not a count: {value}"))
}

fn ids(changes: &Value) -> Vec<&str> {
    list(changes).iter().map(|change| change["id"].as_str().unwrap()).collect()
}

/// Writes the changes that these flags choose, and holds the budget to the recount.
#[track_caller]
fn write(home: &Home, flags: &[&str]) -> Value {
    let trim = home.json(&[&["trim", "--write"], flags].concat());
    let budget = home.json(&["budget"]);
    assert_eq!(trim["written"], true, "{trim:#}");
    assert_eq!([&trim["after"]["total"], &trim["after"]["editable"]], [&budget["total"], &budget["editable"]]);
    trim
}

#[track_caller]
fn carry_out(home: &Home, moves: Value) -> Value {
    let plan = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&plan, &serde_json::json!({"moves": moves})).unwrap();
    write(home, &["--plan", plan.path().to_str().unwrap()])
}

/// The lowest target that can be met.
fn least(home: &Home) -> String {
    home.run(&["trim", "--target", "0", "--json"]).json()["after"]["editable"].to_string()
}

/// The text of the files that load in this way.
fn loading(home: &Home, load: &str) -> String {
    let budget = home.json(&["budget"]);
    let is_file =
        |item: &&Value| ["instructions", "import", "rule", "memory_index"].iter().any(|kind| item["kind"] == *kind);
    let files = list(&budget["items"]).iter().filter(is_file).filter(|item| item["load"] == load);
    files.map(|item| home.read(item["path"].as_str().unwrap()) + "\n").collect()
}
