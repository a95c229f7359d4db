//! `--max-tokens` and the `[budget]` section.

use super::{prose, tokens};
use crate::support::{Home, list};

fn shop() -> Home {
    let home = Home::new();
    home.write("shop/CLAUDE.md", prose(50));
    home.write("shop/.claude/rules/small.md", prose(1));
    home
}

#[test]
fn max_tokens_fails_from_one_token_over() {
    let home = shop();
    let editable = tokens(&home.json(&["budget"])["editable"]);
    assert_eq!(home.run(&["budget", "--max-tokens", &editable.to_string()]).code, 0);
    let over = home.run(&["budget", "--max-tokens", &(editable - 1).to_string()]);
    assert_eq!(over.code, 1);
    assert!(over.stdout.contains("1 over its budget"), "{over:?}");
}

#[test]
fn each_budget_in_the_config_is_held() {
    let home = shop();
    for (key, kind) in [("max_tokens", "editable"), ("max_total_tokens", "total"), ("max_file_tokens", "file")] {
        for (size, code) in [("100", 1), ("\"50k\"", 0)] {
            home.write("shop/ctxplan.toml", format!("[budget]\n{key} = {size}\n"));
            let run = home.run(&["budget", "--json"]);
            let limits = run.json()["limits"].clone();
            assert_eq!((run.code, list(&limits).len(), limits[0]["kind"].as_str()), (code, 1, Some(kind)), "{limits}");
        }
    }
}

#[test]
fn the_flag_beats_the_config() {
    let home = shop();
    home.write("shop/ctxplan.toml", "[budget]\nmax_tokens = 10\n");
    assert_eq!(home.run(&["budget", "--max-tokens", "8k"]).code, 0);
}

#[test]
fn project_only_ignores_the_users_budget() {
    let home = shop();
    home.write(".claude/ctxplan.toml", "[budget]\nmax_tokens = 10\n");
    assert_eq!([home.run(&["budget"]).code, home.run(&["budget", "--project-only"]).code], [1, 0]);
}

#[test]
fn a_mistyped_budget_is_an_error_and_not_a_pass() {
    let home = shop();
    for (line, named) in [
        ("max_token = 10", "max_token"),
        ("max_tokens = \"lots\"", "write a size"),
        ("max_tokens = -1", "write a size"),
    ] {
        home.write("shop/ctxplan.toml", format!("[budget]\n{line}\n"));
        let run = home.run(&["budget"]);
        assert!(run.code == 2 && run.stderr.contains("ctxplan.toml") && run.stderr.contains(named), "{run:?}");
    }
}
