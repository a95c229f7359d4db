//! Bare `ctxplan`.

use serde_json::Value;

use crate::support::session::Session;
use crate::support::{Home, notice_codes};

fn full_session(home: &Home) -> Session {
    let mut session = Session::new(home);
    session.prompt("Fix the rounding. Never use floats for money.").skill("release", &"Tag it.\n".repeat(3000));
    session.context = 350_000;
    session.reply("Done.");
    session
}

#[test]
fn a_project_without_sessions_shows_its_startup_load() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "Run the tests before each commit.\n");
    let (overview, budget) = (home.json(&[]), home.json(&["budget"]));
    assert_eq!((&overview["startup"]["total"], &overview["latest_session"]), (&budget["total"], &Value::Null));
    assert_eq!(overview["next_step"]["command"], "ctxplan audit");
    assert!(home.run(&[]).stdout.contains("CLAUDE.md"));
}

#[test]
fn a_full_session_is_the_next_step_on_one_screen() {
    let home = Home::new();
    full_session(&home).save(&home);
    let overview = home.json(&[]);
    assert_eq!(overview["latest_session"]["tokens_left"], home.json(&["plan"])["tokens_left"]);
    assert_eq!(overview["latest_session"]["losses"][0]["name"], "release");
    assert_eq!(overview["next_step"]["command"], "ctxplan plan");
    let screen = home.run(&[]).stdout;
    assert!(screen.lines().count() <= 20 && screen.lines().all(|line| line.chars().count() <= 80), "{screen}");
    assert!(screen.contains("350k in context") && screen.contains("1 thing you said, skill release"), "{screen}");
}

#[test]
fn a_large_cut_outranks_a_session_that_was_left() {
    let home = Home::new();
    let steps: String =
        (1..400).map(|step| format!("{step}. Run step {step} of the release and check it.\n")).collect();
    home.write("shop/CLAUDE.md", format!("# Shop\n\n## Style\n\nBe brief.\n\n## How to release\n\n{steps}"));
    full_session(&home).save(&home);
    let step = &home.json(&[])["next_step"];
    assert_eq!(step["command"], "ctxplan trim");
    assert!(step["message"].as_str().unwrap().contains("How to release"), "{step}");
}

#[test]
fn a_session_that_cannot_be_read_is_a_notice() {
    let home = Home::new();
    home.write(format!("{}/broken.jsonl", home.project_store()), "not JSON\n");
    let overview = home.json(&[]);
    assert_eq!((&overview["latest_session"], notice_codes(&overview)), (&Value::Null, vec!["unreadable-file"]));
}

#[test]
fn setup_is_named_while_sessions_compact_without_a_hook() {
    let home = Home::new();
    let mut session = Session::new(&home);
    let is_named = || home.run(&[]).stdout.contains("ctxplan setup");
    session.chat(2, 1000).save(&home);
    assert!(!is_named());
    session.compact("auto", "So far.").chat(1, 1000).save(&home);
    assert!(is_named());
    home.write(".claude/settings.json", r#"{"enabledPlugins": {"ctxplan@ctxplan": true}}"#);
    assert!(!is_named());
    home.write(".claude/settings.json", "{}");
    home.run(&["setup", "--write"]);
    assert!(!is_named());
}
