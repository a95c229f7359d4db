//! `ctxplan review --by`, and the stores and projects that it tells apart.

use serde_json::{Value, json};

use crate::review::session_on;
use crate::support::session::Session;
use crate::support::{Home, commit, git, list};

const KEYS: [&str; 10] =
    ["project", "day", "model", "session", "request", "subagent", "agent", "source", "category", "store"];

/// Two projects on three days and two models, with a subagent. Each project has a `README.md`.
fn two_projects() -> Home {
    let home = Home::new();
    for (day, project, model) in
        [(0, "shop", "claude-opus-5"), (1, "shop", "claude-haiku-4-5"), (2, "blog", "claude-opus-5")]
    {
        let mut session = session_on(&home, day, 20_000);
        (session.cwd, session.model) = (home.path(project).to_string_lossy().into_owned(), model.to_owned());
        session.prompt("Tidy up.").read("README.md", &"A line.\n".repeat(90)).edit("README.md");
        session.tool("mcp__wiki__put", json!({"page": "word ".repeat(200)}), &"Saved. ".repeat(50));
        session.wait(24 * 3600).chat(3, 500).save(&home);
        let mut agent = session_on(&home, day + 10, 9000);
        agent.prompt("Look.").reply("Found.").save_under(&session, json!({"agentType": "Explore"}), &home);
    }
    home
}

fn groups(home: &Home, keys: &str, more: &[&str]) -> Value {
    home.json(&[&["review", "--since", "2026-01-01", "--by", keys], more].concat())
}

fn keys_of(parent: &Value) -> Vec<&str> {
    let mut keys: Vec<&str> = list(&parent["groups"]).iter().map(|group| group["key"].as_str().unwrap()).collect();
    keys.sort_unstable();
    keys
}

fn assert_sums(parent: &Value, keys: &str) {
    let parts = list(&parent["groups"]);
    let sum: f64 = parts.iter().map(|group| group["cost"].as_f64().unwrap()).sum();
    assert!(parts.is_empty() || (sum - parent["cost"].as_f64().unwrap()).abs() < 1e-4, "{keys}: {parent}");
    parts.iter().for_each(|part| assert_sums(part, keys));
}

#[test]
fn every_grouping_sums_to_its_parent() {
    let home = two_projects();
    let pairs = KEYS.iter().zip(KEYS.iter().cycle().skip(3)).map(|(outer, inner)| format!("{outer},{inner}"));
    for keys in pairs.chain([KEYS.join(",")]) {
        let review = groups(&home, &keys, &[]);
        assert!(!list(&review["groups"][0]["groups"]).is_empty(), "{keys}");
        assert_sums(&review, &keys);
    }
    assert_eq!(keys_of(&groups(&home, "subagent", &[])), ["Explore", "main"]);
    assert_eq!(keys_of(&groups(&home, "day", &[]))[..2], ["2026-12-01", "2026-12-02"]);
}

#[test]
fn a_source_has_one_total_and_equal_paths_of_two_projects_stay_apart() {
    let home = two_projects();
    let review = groups(&home, "source,category", &[]);
    assert_eq!(keys_of(&review).iter().filter(|key| key.ends_with("README.md")).count(), 2);
    let server = list(&review["groups"]).iter().find(|group| group["key"] == "mcp:wiki").unwrap();
    assert!(list(&server["groups"]).len() > 1, "{server}");
    let of_server = |rows: &Value| {
        let own = list(rows).iter().filter(|row| row["label"] == server["label"]);
        own.map(|row| row["cost"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(of_server(&review["sources"]), [server["cost"].clone()]);
    assert_eq!(of_server(&home.json(&["profile", "--all"])["items"]), [server["cost"].clone()]);
}

#[test]
fn a_source_that_is_partly_startup_load_shows_no_cost_of_its_rest() {
    let home = Home::new();
    let listing = json!({"type": "skill_listing", "content": "- ship: Ships it."});
    let mut session = Session::new(&home);
    session.prompt("Go.").attach(listing.clone(), "- ship: Ships it.").reply("Done.");
    session.prompt("Again.").attach(listing, "- ship: Ships it.").reply("Done.").save(&home);
    let all = home.json(&["profile", "--all"]);
    let row = list(&all["items"]).iter().find(|item| item["label"] == "skill listing").unwrap();
    assert_eq!((&row["uses"], &row["cost"]), (&json!(2), &Value::Null));
}

#[test]
fn csv_has_a_row_for_each_innermost_group() {
    let home = two_projects();
    let csv = home.run(&["review", "--since", "2026-01-01", "--by", "project,session", "--format", "csv"]).stdout;
    assert!(csv.starts_with("project,") && csv.lines().count() == 4, "{csv}");
    assert_eq!(home.run(&["review", "--by", "day,day"]).code, 2);
}

#[test]
fn stores_are_read_together_and_coworks_is_found() {
    let home = Home::new();
    session_on(&home, 20, 20_000).chat(2, 500).save(&home);
    let task = ".config/Claude/local-agent-mode-sessions/org/account/local_1";
    home.write(format!("{task}/.claude/projects/-task/a.jsonl"), session_on(&home, 21, 20_000).chat(2, 500).text());
    home.write(format!("{task}/audit.jsonl"), session_on(&home, 22, 20_000).chat(2, 500).text());
    home.write("team/projects/-shop/b.jsonl", session_on(&home, 23, 20_000).chat(2, 500).text());
    let found = groups(&home, "store", &[]);
    assert_eq!(found["sessions"], 2);
    assert!(list(&found["groups"]).iter().any(|store| store["label"] == "Cowork"), "{found}");
    let named = [".claude", "team"].map(|store| home.path(store).to_string_lossy().into_owned());
    let both = groups(&home, "store", &["--claude-dir", &named[0], "--claude-dir", &named[1]]);
    assert_eq!(keys_of(&both), [&named[0], &named[1]]);
}

#[test]
fn a_project_includes_its_worktrees() {
    let home = Home::new();
    home.write("shop/README.md", "The shop.\n");
    commit(&home);
    git(&home, &["worktree", "add", "-q", "../refunds"]);
    for (day, folder) in [(20, "shop"), (21, "refunds"), (22, "shop/.claude/worktrees/gone"), (23, "blog")] {
        let mut session = session_on(&home, day, 20_000);
        session.cwd = home.path(folder).to_string_lossy().into_owned();
        home.write(format!(".claude/projects/{day}/{}.jsonl", session.id), session.chat(2, 500).text());
    }
    assert_eq!(list(&groups(&home, "project", &[])["groups"]).len(), 2);
    assert_eq!(home.json(&["sessions", "--in-project", "."])["totals"]["sessions"], 3);
}

#[cfg(unix)]
#[test]
fn under_wsl_both_spellings_of_a_folder_are_one_project() {
    let home = Home::new();
    for (id, folder) in [("a", r"C:\work\shop"), ("b", "/mnt/c/work/shop")] {
        let mut session = crate::support::session::Session::new(&home);
        (session.id, session.cwd) = (id.to_owned(), folder.to_owned());
        session.chat(2, 500).save(&home);
    }
    let projects = |system: &str| {
        let mut command = home.command(&["review", "--by", "project", "--json"]);
        let run: crate::support::Run = command.env("WSL_DISTRO_NAME", system).output().unwrap().into();
        list(&run.json()["groups"]).len()
    };
    assert_eq!((projects("Debian"), projects("")), (1, 2));
}
