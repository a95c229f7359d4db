//! `--against` and `--history`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde_json::json;

use super::{count, prose, skill, tokens};
use crate::support::{Home, git, list, notice_codes};

fn commit(home: &Home, subject: &str, file: &str, content: &str) {
    home.write(format!("shop/{file}"), content);
    git(home, &["add", "--all"]);
    git(home, &["commit", "--quiet", "--message", subject]);
}

fn shop() -> Home {
    let home = Home::new();
    git(&home, &["init", "--quiet"]);
    commit(&home, "Start", "CLAUDE.md", "See @docs/api.md\n");
    commit(&home, "Write code", "src/main.go", "package main\n");
    commit(&home, "Describe the API | for @everyone", "docs/api.md", &prose(40));
    commit(&home, "Add a skill", ".claude/skills/release/SKILL.md", &skill("Cut a release"));
    commit(&home, "Trim", "docs/api.md", &prose(10));
    home
}

#[test]
fn against_compares_the_work_tree_with_a_revision() {
    let home = shop();
    assert_eq!(home.json(&["budget", "--against", "HEAD"])["against"]["changes"], json!([]));
    home.write("shop/.claude/rules/new.md", "Not committed.\n");
    home.write("shop/CLAUDE.local.md", "Not shared.\n");
    let budget = home.json(&["budget", "--against", "HEAD~2"]);
    let changes = list(&budget["against"]["changes"]);
    let sides: Vec<_> = changes.iter().map(|item| (item["before"].as_u64(), item["after"].as_u64())).collect();
    let [long, short, line, rule] = [prose(40).trim(), prose(10).trim(), "- release: Cut a release", "Not committed."]
        .map(|text| Some(count(&home, text)));
    assert_eq!(sides, [(long, short), (None, line), (None, rule)]);
    let change = tokens(&budget["editable"]) as i64 - tokens(&budget["against"]["editable"]) as i64;
    assert_eq!(changes.iter().filter_map(|item| item["change"].as_i64()).sum::<i64>(), change);
    assert!(home.run(&["budget", "--against", "HEAD~2"]).stdout.starts_with("The startup load shrank by"));
}

#[test]
fn markdown_keeps_users_text_in_code_spans() {
    let home = shop();
    let difference = home.run(&["budget", "--against", "HEAD~4", "--format", "markdown"]).stdout;
    let added = count(&home, prose(10).trim());
    assert!(difference.starts_with("### The startup load grew by"), "{difference}");
    assert!(difference.contains(&format!("| `docs/api.md` | - | {added} | +{added} |")), "{difference}");
    let history = home.run(&["budget", "--history", "--format", "markdown"]).stdout;
    assert!(history.contains("`Describe the API \\| for @everyone`"), "{history}");
}

#[test]
fn growth_has_its_own_budget() {
    let home = shop();
    home.write("shop/ctxplan.toml", "[budget]\nmax_growth = 50\n");
    let code = |revision| home.run(&["budget", "--against", revision]).code;
    assert_eq!([code("HEAD~4"), code("HEAD~1"), home.run(&["budget"]).code], [1, 0, 0]);
}

#[test]
fn history_has_the_commits_that_changed_the_load() {
    let home = shop();
    let budget = home.json(&["budget", "--history"]);
    let points = list(&budget["history"]);
    let subjects: Vec<_> = points.iter().filter_map(|point| point["subject"].as_str()).collect();
    assert_eq!(subjects, ["Start", "Describe the API | for @everyone", "Add a skill", "Trim"]);
    assert_eq!(points[1]["change"], count(&home, prose(40).trim()));
    assert_eq!(points[3]["editable"], budget["editable"]);
    let text = home.run(&["budget", "--history"]).stdout;
    let top = text.lines().skip_while(|line| *line != "The commits that added most").nth(1).unwrap();
    assert!(top.contains("Describe the API") && top.contains("docs/api.md"), "{text}");
}

#[test]
fn a_partial_history_blames_no_commit_for_what_came_before() {
    let budget = shop().json(&["budget", "--history", "--commits", "2"]);
    assert_eq!(notice_codes(&budget), ["partial-history"]);
    assert_eq!((list(&budget["history"]).len(), &budget["history"][0]["change"]), (3, &json!(0)));
}

#[cfg(unix)]
#[test]
fn a_revision_follows_its_own_links() {
    let home = Home::new();
    git(&home, &["init", "--quiet"]);
    std::os::unix::fs::symlink("AGENTS.md", home.path("shop/CLAUDE.md")).unwrap();
    commit(&home, "Start", "AGENTS.md", "Old.\n");
    home.write("shop/AGENTS.md", prose(5));
    assert_eq!(home.json(&["budget", "--against", "HEAD"])["against"]["editable"], count(&home, "Old."));
}

#[test]
fn neither_the_work_tree_nor_the_repository_is_touched() {
    let home = shop();
    home.write("shop/CLAUDE.md", "Changed, and not committed.\n");
    let snapshot = || -> BTreeMap<PathBuf, (SystemTime, Option<Vec<u8>>)> {
        let paths = walkdir::WalkDir::new(home.path("")).into_iter().map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.clone(), (path.metadata().unwrap().modified().unwrap(), fs::read(path).ok()))).collect()
    };
    let before = snapshot();
    home.json(&["budget"]);
    home.json(&["budget", "--history", "--against", "HEAD~3"]);
    assert!(before == snapshot());
}

#[test]
fn a_revision_that_cannot_be_read_is_named() {
    let home = shop();
    for revision in ["nowhere", "--output=stolen"] {
        let run = home.run(&["budget", &format!("--against={revision}")]);
        assert!(run.code == 2 && run.stderr.contains(&format!("git cannot read `{revision}`")), "{run:?}");
    }
    let outside = home.run(&["budget", "..", "--history"]);
    assert!(outside.code == 2 && outside.stderr.contains("is not in a git repository"), "{outside:?}");
}
