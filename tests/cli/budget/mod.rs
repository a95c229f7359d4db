//! `ctxplan budget`. What the client loads is checked in `scenarios`; this is the rest of the command.

mod bad_input;
mod budgets;
mod items;
mod losses;
mod past;
mod session;
mod settings;

use serde_json::Value;

use crate::support::{Home, list};

/// Text of about ten tokens a line.
fn prose(lines: usize) -> String {
    (1..=lines).map(|number| format!("Round the amount of order {number} half to even.\n")).collect()
}

fn skill(description: &str) -> String {
    format!("---\ndescription: {description}\n---\nSteps go here.\n")
}

fn tokens(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("not a count: {value}"))
}

fn count(home: &Home, text: &str) -> u64 {
    tokens(&home.run_with_input(&["count", "--json"], text).json()["total"])
}

/// The item with this name, or whose path ends so.
fn item<'a>(budget: &'a Value, name: &str) -> &'a Value {
    let has_path = |item: &Value| item["path"].as_str().is_some_and(|path| std::path::Path::new(path).ends_with(name));
    let found = list(&budget["items"]).iter().find(|item| item["name"] == name || has_path(item));
    found.unwrap_or_else(|| panic!("no item {name} in {budget:#}"))
}

/// The files that load at startup, from the home folder.
fn loaded(home: &Home, budget: &Value) -> Vec<String> {
    let files = list(&budget["items"]).iter().filter(|item| item["load"] == "startup" && item["name"].is_null());
    let short = |item: &Value| {
        let path = std::path::Path::new(item["path"].as_str().unwrap());
        path.strip_prefix(home.path("")).unwrap().to_string_lossy().replace('\\', "/")
    };
    files.map(short).collect()
}

fn reason<'a>(budget: &'a Value, name: &str) -> &'a str {
    item(budget, name)["reason"].as_str().unwrap_or_default()
}
