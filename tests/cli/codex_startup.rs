//! What Codex loads at startup, and what `audit` finds wrong with it.

use serde_json::{Value, json};

use crate::support::{Home, list};

const CONFIG: &str = ".codex/config.toml";

fn home_with(config: &str) -> Home {
    let home = Home::new();
    home.write(CONFIG, config);
    home
}

/// Gives the files that load in this folder of the home, from the home.
fn loaded(home: &Home, folder: &str) -> Vec<String> {
    let budget = home.json(&["budget", home.path(folder).to_str().unwrap()]);
    let at_startup = list(&budget["items"]).iter().filter(|item| item["load"] == "startup");
    let paths = at_startup.filter_map(|item| item["path"].as_str()).map(std::path::Path::new);
    paths.map(|path| path.strip_prefix(home.path("")).unwrap().to_string_lossy().replace('\\', "/")).collect()
}

fn findings(home: &Home, folder: &str) -> Vec<Value> {
    let audit = home.run(&["audit", home.path(folder).to_str().unwrap(), "--json"]).json();
    list(&audit["findings"]).iter().map(|finding| json!([finding["rule"], finding["line"]])).collect()
}

#[test]
fn the_chain_runs_from_the_users_file_down_to_the_folder() {
    let home = home_with("project_doc_fallback_filenames = [\"TEAM.md\"]\n");
    let files = [".codex/AGENTS.md", "shop/AGENTS.override.md", "shop/api/TEAM.md", "shop/api/v2/AGENTS.md"];
    let unloaded = ["AGENTS.md", "shop/AGENTS.md", "shop/CLAUDE.md", "shop/web/AGENTS.md"];
    files.iter().chain(&unloaded).for_each(|path| _ = home.write(path, format!("Rules of {path}.\n")));
    assert_eq!(loaded(&home, "shop/api/v2"), files);
}

#[test]
fn the_cap_cuts_the_most_specific_file_and_names_its_first_lost_line() {
    let home = home_with("project_doc_max_bytes = 40\n");
    home.write("shop/AGENTS.md", "Answer in few words\n");
    home.write("shop/api/AGENTS.md", "Use tabs.\nUse JSON.\nLog well.\nTest all.\n");
    assert_eq!(findings(&home, "shop/api"), [json!(["instructions-cut", 3])]);
    assert!(home.run(&["budget", "api"]).stdout.contains("cut at line 3"));
    assert!(findings(&home, "shop").is_empty());
}

#[test]
fn an_empty_override_and_an_import_are_found() {
    let home = home_with("");
    home.write("shop/AGENTS.md", "Be brief.\nSee @docs/style.md for style.\n");
    home.write("shop/docs/style.md", "Use tabs.\n");
    home.write("shop/web/AGENTS.md", "Use spaces.\n");
    home.write("shop/web/AGENTS.override.md", "");
    assert_eq!(loaded(&home, "shop/web"), ["shop/AGENTS.md"]);
    assert_eq!(findings(&home, "shop/web"), [json!(["import-not-loaded", 2]), json!(["instructions-not-loaded", 1])]);
}

#[test]
fn an_untrusted_project_loads_none_of_its_files() {
    let home = Home::new();
    home.write(CONFIG, format!("[projects.{}]\ntrust_level = \"untrusted\"\n", json!(home.path("shop"))));
    [".codex/AGENTS.md", "shop/AGENTS.md"].iter().for_each(|path| _ = home.write(path, "Be brief.\n"));
    assert_eq!(loaded(&home, "shop"), [".codex/AGENTS.md"]);
}

#[test]
fn the_gate_counts_the_chain() {
    let home = home_with("");
    home.write("shop/AGENTS.md", "word ".repeat(500));
    let code = |limit| home.run(&["budget", "--agent", "codex", "--project-only", "--max-tokens", limit]).code;
    assert_eq!([code("400"), code("600")], [1, 0]);
}

#[test]
fn a_broken_configuration_is_named() {
    let run = home_with("model = \n").run(&["budget"]);
    assert!(run.stderr.contains("config.toml"), "{run:?}");
}

#[test]
fn a_count_is_for_the_model_that_codex_is_set_to() {
    let home = home_with("model = \"gpt-5.2\"\n");
    home.write(".claude/settings.json", r#"{"model": "claude-opus-4-6"}"#);
    let file = home.write("notes.md", "Count these words.");
    let count = home.json(&["count", "--agent", "codex", file.to_str().unwrap()]);
    assert_eq!((&count["model"], &count["tokenizer"]), (&json!("gpt-5.2"), &json!("o200k")));
}
