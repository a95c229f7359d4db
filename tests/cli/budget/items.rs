//! The items: their order, their sums and their reasons.

use super::{count, item, loaded, prose, reason, skill, tokens};
use crate::support::{Home, list};

fn shop() -> Home {
    let home = Home::new();
    home.write(".claude/CLAUDE.md", "Answer briefly.\n");
    home.write("shop/CLAUDE.md", "<!-- for people -->\nSee @docs/a.md and @docs/gone.md, not @alice.\n");
    home.write("shop/docs/a.md", "Then @b.md\n");
    home.write("shop/docs/b.md", prose(3));
    home.write("shop/CLAUDE.local.md", "My port is 8080.\n");
    home.write("shop/AGENTS.md", "For other tools.\n");
    home.write("shop/.claude/rules/style.md", "Use tabs.\n");
    home.write("shop/.claude/rules/pay.md", "---\npaths: src/pay/**\n---\nNever use floats.\n");
    home.write("shop/src/db/CLAUDE.md", "Add an index.\n");
    home.write("shop/.claude/skills/release/SKILL.md", skill("Cut a release"));
    home.write(format!("{}/memory/MEMORY.md", home.project_store()), "- Staging is slow\n");
    home
}

#[test]
fn files_come_in_load_order_and_the_sums_hold() {
    let home = shop();
    let budget = home.json(&["budget"]);
    let index = format!("{}/memory/MEMORY.md", home.project_store());
    let project = ["CLAUDE.md", "docs/a.md", "docs/b.md", ".claude/rules/style.md", "CLAUDE.local.md"];
    let project = project.map(|name| format!("shop/{name}"));
    assert_eq!(loaded(&home, &budget), [&[".claude/CLAUDE.md".to_owned()], &project[..], &[index]].concat());

    let startup = || list(&budget["items"]).iter().filter(|item| item["load"] == "startup");
    assert_eq!(tokens(&budget["total"]), startup().map(|item| tokens(&item["tokens"])).sum::<u64>());
    let own = startup().filter(|item| item["path"].is_string());
    assert_eq!(tokens(&budget["editable"]), own.map(|item| tokens(&item["tokens"])).sum::<u64>());
    let sent = "See @docs/a.md and @docs/gone.md, not @alice.";
    assert_eq!(item(&budget, "shop/CLAUDE.md")["tokens"], count(&home, sent));
    assert_eq!(item(&budget, "release")["tokens"], count(&home, "- release: Cut a release"));
}

#[test]
fn what_stays_out_has_a_reason() {
    let budget = shop().json(&["budget"]);
    let cases = [
        ("pay.md", "on_demand", "with a file that matches `src/pay/**`"),
        ("src/db/CLAUDE.md", "on_demand", "with a file under its folder"),
        ("AGENTS.md", "never", "AGENTS.md gives way to `CLAUDE.local.md`"),
        ("docs/gone.md", "never", "there is no such file"),
    ];
    for (name, load, why) in cases {
        assert_eq!((item(&budget, name)["load"].as_str(), reason(&budget, name)), (Some(load), why), "{name}");
    }
    assert!(!budget.to_string().contains("alice"));
}

#[test]
fn the_terminal_shows_imports_as_a_tree_within_80_columns() {
    let run = shop().run(&["budget"]);
    for part in ["\n  ~/.claude/CLAUDE.md ", "\n  └ docs/a.md ", "\n    └ docs/b.md ", "On demand", "Never loaded"]
    {
        assert!(run.stdout.contains(part), "no {part:?} in\n{}", run.stdout);
    }
    assert!(run.stdout.lines().all(|line| line.chars().count() <= 80), "{}", run.stdout);
}

#[test]
fn a_large_file_is_broken_down_below_its_title() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", format!("# Shop\n\n## Money\n{}\n## Tax\n{}", prose(30), prose(25)));
    let budget = home.json(&["budget"]);
    let sections = list(&item(&budget, "CLAUDE.md")["sections"]);
    let outline: Vec<_> = sections.iter().map(|part| (part["name"].as_str().unwrap(), tokens(&part["line"]))).collect();
    assert_eq!(outline, [("Money", 3), ("Tax", 35)]);
    assert_eq!(sections[1]["tokens"], count(&home, format!("## Tax\n{}", prose(25)).trim()));
    assert!(home.run(&["budget"]).stdout.contains("CLAUDE.md by heading"));
}

#[test]
fn a_cut_memory_index_names_its_first_lost_line() {
    let home = Home::new();
    home.write(format!("{}/memory/MEMORY.md", home.project_store()), prose(230));
    assert!(reason(&home.json(&["budget"]), "MEMORY.md").starts_with("cut at line 201, losing 30 lines"));
}

#[test]
fn managed_files_load_first_and_are_not_editable() {
    let home = Home::new();
    home.write("policy/CLAUDE.md", "Follow the policy.\n");
    home.write("shop/.claude/settings.json", r#"{"claudeMdExcludes": ["**/policy/*"]}"#);
    home.write("shop/CLAUDE.md", "Use tabs.\n");
    let output = home.command(&["budget", "--json"]).env("CTXPLAN_MANAGED_DIR", home.path("policy")).output();
    let budget = crate::support::Run::from(output.unwrap()).json();
    assert_eq!(loaded(&home, &budget), ["policy/CLAUDE.md", "shop/CLAUDE.md"]);
    assert_eq!(budget["editable"], count(&home, "Use tabs."));
}

#[test]
fn project_only_gives_one_figure_on_every_machine() {
    let (home, other) = (shop(), Home::new());
    other.write(".claude/settings.json", r#"{"model": "claude-haiku-4-5", "claudeMdExcludes": ["**/docs/*"]}"#);
    other.write("elsewhere/CLAUDE.md", "From above.\n");
    let shared = ["CLAUDE.md", "docs/a.md", "docs/b.md", ".claude/rules/style.md"];
    for name in shared.into_iter().chain([".git/HEAD", ".claude/skills/release/SKILL.md"]) {
        other.write(format!("elsewhere/a copy/{name}"), std::fs::read(home.path("shop").join(name)).unwrap());
    }
    let here = home.json(&["budget", "--project-only"]);
    let there = other.json(&["budget", "../elsewhere/a copy", "--project-only"]);
    assert_eq!(loaded(&home, &here), shared.map(|name| format!("shop/{name}")));
    assert_eq!([&here["total"], &here["editable"]], [&there["total"], &there["editable"]]);
}

#[test]
fn the_settings_flag_takes_json_or_a_file() {
    let home = shop();
    let json = r#"{"claudeMdExcludes": ["**/shop/CLAUDE.md"]}"#;
    home.write("shop/more.json", json);
    for argument in [json, "more.json"] {
        assert_eq!(item(&home.json(&["budget", "--settings", argument]), "shop/CLAUDE.md")["load"], "never");
    }
}

#[test]
fn dependency_and_build_folders_are_not_searched() {
    let home = Home::new();
    for folder in ["node_modules/left-pad", "web/node_modules/x", "target/package", "env", "web"] {
        home.write(format!("shop/{folder}/CLAUDE.md"), "Nested.\n");
    }
    home.write("shop/env/pyvenv.cfg", "");
    let budget = home.json(&["budget"]);
    let found: Vec<_> = list(&budget["items"]).iter().filter(|item| item["load"] == "on_demand").collect();
    assert_eq!(found, [item(&budget, "web/CLAUDE.md")]);
}

#[test]
fn a_chart_names_the_items() {
    let home = shop();
    assert_eq!(home.run(&["budget", "--chart", "../load.svg"]).code, 0);
    assert!(std::fs::read_to_string(home.path("load.svg")).unwrap().contains("CLAUDE.md"));
}
