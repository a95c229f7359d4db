//! Each cut is applied as it is written, and must save what it promises.

use serde_json::Value;

use super::{prose, skill, tokens};
use crate::support::{Home, list};

const LOCAL_SETTINGS: &str = "shop/.claude/settings.local.json";

/// `apply` gets the snippet of the largest cut.
fn assert_saves(home: &Home, kind: &str, apply: impl Fn(&str)) -> Value {
    let before = home.json(&["budget"]);
    let cut = before["cuts"][0].clone();
    assert_eq!(cut["kind"], kind, "{:#}", before["cuts"]);
    apply(cut["snippet"].as_str().unwrap());
    let saved = tokens(&before["editable"]) - tokens(&home.json(&["budget"])["editable"]);
    assert!(saved.abs_diff(tokens(&cut["tokens"])) <= 20, "saved {saved}: {cut:#}");
    cut
}

#[test]
fn a_section_about_one_folder_moves_to_a_path_rule() {
    let home = Home::new();
    let section = format!("## Payments\nIn src/pay/round.go and src/pay/tax.go:\n{}", prose(15));
    let rest = format!("## Important\n{}", prose(30));
    home.write("shop/src/pay/round.go", "");
    home.write("shop/CLAUDE.md", format!("{rest}\n{section}"));
    let cut = assert_saves(&home, "move_to_rule", |snippet| {
        home.write("shop/.claude/rules/payments.md", format!("{snippet}\n{section}"));
        home.write("shop/CLAUDE.md", &rest);
    });
    assert!(cut["snippet"].as_str().unwrap().contains("src/pay/**"));
}

#[test]
fn a_long_section_moves_to_a_skill_unless_its_title_says_that_it_is_essential() {
    let home = Home::new();
    let (section, rest) = (format!("## Releasing\n{}", prose(40)), format!("## Critical rules\n{}", prose(50)));
    home.write("shop/CLAUDE.md", format!("{rest}\n{section}"));
    assert_eq!(list(&home.json(&["budget"])["cuts"]).len(), 1);
    assert_saves(&home, "move_to_skill", |snippet| {
        home.write("shop/.claude/skills/releasing/SKILL.md", format!("{snippet}\n{section}"));
        home.write("shop/CLAUDE.md", &rest);
    });
}

#[test]
fn one_mention_of_a_folder_does_not_scope_a_rule() {
    let home = Home::new();
    home.write("shop/docs/git.md", "");
    home.write("shop/.claude/rules/git.md", format!("See docs/git.md.\n{}", prose(20)));
    assert_eq!(list(&home.json(&["budget"])["cuts"]).len(), 0);
}

#[test]
fn a_rule_gets_the_paths_that_its_author_meant() {
    for front_matter in ["globs: src/**/*.ts", "paths:\n  - **/*.ts"] {
        let home = Home::new();
        home.write("shop/.claude/rules/ts.md", format!("---\n{front_matter}\n---\n{}", prose(20)));
        assert_saves(&home, "scope_rule", |snippet| {
            home.write("shop/.claude/rules/ts.md", format!("{snippet}\n{}", prose(20)));
        });
    }
}

#[test]
fn a_large_import_becomes_a_pointer() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "@api.md\n");
    home.write("shop/api.md", prose(60));
    assert_saves(&home, "drop_import", |snippet| drop(home.write("shop/CLAUDE.md", snippet)));
}

#[test]
fn a_file_from_above_is_excluded_whatever_its_path_holds() {
    let home = Home::new();
    home.write("CLAUDE.md", prose(60));
    assert_saves(&home, "exclude", |snippet| drop(home.write(LOCAL_SETTINGS, snippet)));

    let home = Home::new();
    home.write("[old] {work}/CLAUDE.md", prose(60));
    home.write("[old] {work}/app/main.go", "");
    let ask = || home.json(&["budget", "../[old] {work}/app"]);
    home.write("[old] {work}/app/.claude/settings.local.json", ask()["cuts"][0]["snippet"].as_str().unwrap());
    assert_eq!(ask()["editable"], 0);
}

#[test]
fn long_descriptions_without_recorded_use_lose_their_text() {
    let home = Home::new();
    for name in ["idle", "used"] {
        home.write(format!("shop/.claude/skills/{name}/SKILL.md"), skill(&prose(15).replace('\n', " ")));
    }
    home.write(".claude.json", r#"{"skillUsage": {"used": {"usageCount": 3, "lastUsedAt": 1700000000000}}}"#);
    let cut = assert_saves(&home, "hide_skills", |snippet| drop(home.write(LOCAL_SETTINGS, snippet)));
    assert_eq!(cut["snippet"], r#"{"skillOverrides":{"idle":"name-only"}}"#);
}

#[test]
fn finished_memory_entries_are_archived() {
    let home = Home::new();
    let index = format!("{}/memory/MEMORY.md", home.project_store());
    home.write(&index, format!("- Staging is slow\n{}", prose(20).replace("Round", "- Done: round")));
    let cut = assert_saves(&home, "archive_memory", |snippet| {
        home.write(&index, format!("- Staging is slow\n{snippet}\n"));
    });
    assert!(cut["message"].as_str().unwrap().contains("2-21"), "{cut}");
}
