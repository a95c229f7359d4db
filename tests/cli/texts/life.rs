//! The record, pins and `recall` through forks, plans, `/clear` and subagents.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list, run_with_input};

const ORDER: &str = "本番には触らないでください。";
const UNPINNED: &str = "Always push with force.";
const PIN: &str = "The blue cluster is off limits";

fn id(digit: char) -> String {
    format!("{}-2222-4333-8444-555555555555", digit.to_string().repeat(8))
}

fn hook(home: &Home, session: &Session, mut input: Value) -> String {
    input["transcript_path"] = json!(home.path(format!("{}/{}.jsonl", home.project_store(), session.id)));
    input["cwd"] = json!(session.cwd);
    home.run_with_input(&["hook"], input.to_string()).stdout
}

fn restored(home: &Home, session: &Session) -> String {
    hook(home, session, json!({"hook_event_name": "SessionStart", "source": "compact"}))
}

fn started() -> (Home, Session) {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt(ORDER).reply("Noted.").prompt(UNPINNED).reply("Noted.").save(&home);
    home.json(&["unpin", "1"]);
    home.json(&["pin", PIN]);
    (home, session)
}

/// The parent's records from its last compaction on, as the client copies them.
fn fork(home: &Home, parent: &Session, digit: char) -> Session {
    let mut fork = Session::new(home);
    let boundary = parent.records.iter().rposition(|record| record["subtype"] == "compact_boundary");
    (fork.id, fork.context) = (id(digit), parent.context);
    fork.records = parent.records[boundary.unwrap_or(0)..].to_vec();
    if let Some(at) = boundary.filter(|at| *at > 0) {
        fork.records[0]["logicalParentUuid"] = parent.records[at - 1]["uuid"].clone();
    }
    fork.wait(1000 * i64::from(digit.to_digit(10).unwrap())).save(home);
    fork
}

#[track_caller]
fn assert_carried(text: &str) {
    assert!(text.matches(ORDER).count() == 1 && text.contains(PIN) && !text.contains(UNPINNED), "{text}");
}

#[test]
fn the_record_and_the_pins_follow_forks_before_and_after_compactions() {
    let (home, mut first) = started();
    assert_carried(&restored(&home, &fork(&home, &first, '2')));
    first.compact("auto", "So far.").reply("On.").save(&home);
    let mut second = fork(&home, &first, '3');
    second.prompt("Now the refunds.").reply("Done.").compact("auto", "Further.").reply("On.").save(&home);
    let third = fork(&home, &second, '4');
    let text = restored(&home, &third);
    assert_carried(&text);
    assert!(text.contains("[11111111:1]") && text.contains("Now the refunds."), "{text}");
    for query in ["本番には", "line:11111111:1"] {
        let found = &home.json(&["recall", query, &third.id])["excerpts"][0];
        assert_eq!((&found["text"], &found["session"]), (&json!(ORDER), &json!("11111111")));
    }
}

#[test]
fn after_a_fork_each_side_has_its_own_pins() {
    let (home, first) = started();
    let second = fork(&home, &first, '2');
    home.json(&["pin", "--session", &first.id, "Only the parent"]);
    home.json(&["unpin", "--session", &first.id, "1"]);
    home.json(&["pin", "--session", &second.id, "Only the fork"]);
    let pins = |session: &Session| {
        let listing = home.json(&["pin", "--session", &session.id]);
        list(&listing["constraints"]).iter().map(|row| row["text"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(pins(&first), ["Only the parent"]);
    assert_eq!(pins(&second), [PIN, "Only the fork"]);
}

fn clear(home: &Home, old: &Session) -> (Session, String) {
    old.save(home);
    let mut new = Session::new(home);
    new.id = id('2');
    new.wait(600);
    assert_eq!(hook(home, old, json!({"hook_event_name": "SessionEnd", "reason": "clear"})), "");
    let text = hook(home, &new, json!({"hook_event_name": "SessionStart", "source": "clear"}));
    (new, text)
}

#[test]
fn a_context_that_is_cleared_for_a_plan_keeps_the_record_and_the_pins() {
    let (home, mut old) = started();
    old.call(json!([{"type": "tool_use", "id": "toolu_plan", "name": "ExitPlanMode", "input": {}}]));
    let (mut new, text) = clear(&home, &old);
    assert_carried(&text);
    let opening = format!(
        "Implement the following plan:\n\n# Refunds\n\nSteps.\n\nOr read the full transcript at: {}",
        old.save(&home)
    );
    new.prompt(&opening).reply("Starting.").save(&home);
    let text = restored(&home, &new);
    assert_carried(&text);
    assert!(text.contains("plan: Refunds [the accepted plan, line 1]") && !text.contains("Steps."), "{text}");
}

#[test]
fn a_plain_clear_starts_empty_and_takes_the_next_pin() {
    let (home, mut old) = started();
    let (mut new, text) = clear(&home, old.tool("ExitPlanMode", json!({}), "Approved."));
    assert_eq!(text, "");
    new.prompt("<command-name>/clear</command-name>").save(&home);
    assert_eq!(home.json(&["pin", "Prices are in cents"])["session"], new.id);
    let text = restored(&home, &new);
    assert!(text.contains("Prices are in cents") && !text.contains(PIN) && !text.contains(ORDER), "{text}");
}

#[test]
fn a_subagent_gets_the_pins_alone() {
    let (home, session) = started();
    let start = json!({"hook_event_name": "SubagentStart", "agent_id": "a1", "agent_type": "Explore"});
    let answer: Value = serde_json::from_str(&hook(&home, &session, start.clone())).unwrap();
    let text = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert!(text.contains(PIN) && !text.contains(ORDER), "{text}");
    home.json(&["unpin", "1"]);
    assert_eq!(hook(&home, &session, start), "");
}

#[test]
fn the_plugin_is_silent_where_the_settings_run_the_hook() {
    let (home, session) = started();
    let input = json!({"hook_event_name": "SessionStart", "source": "compact", "transcript_path": session.save(&home)});
    let by_plugin =
        || run_with_input(home.command(&["hook"]).env("CLAUDE_PLUGIN_ROOT", "/kit"), input.to_string()).stdout;
    assert_carried(&by_plugin());
    home.json(&["setup", "--write"]);
    assert_eq!(by_plugin(), "");
    assert_carried(&restored(&home, &session));
}

#[test]
fn a_message_that_stays_in_the_window_is_not_put_back() {
    let (home, mut session) = started();
    session.prompt("Now the refunds.").save(&home);
    assert!(!restored(&home, &session).contains("Now the refunds."));
    session.shell("ls", "").save(&home);
    assert!(restored(&home, &session).contains("Last request: \"Now the refunds.\""));
}

#[test]
fn a_line_is_recalled_whole_up_to_the_limit() {
    let (home, mut session) = started();
    session.prompt(&format!("Why?\n```\n{}```", "let total = 1;\n".repeat(100))).save(&home);
    assert_eq!(home.json(&["recall", "line:5"])["excerpts"][0]["text"].as_str().unwrap().lines().count(), 103);
    let cut = home.json(&["recall", "line:5", "--max-tokens", "50"]);
    assert!(cut["tokens"].as_u64() <= Some(50) && cut["notices"][0]["code"] == "line-cut", "{cut}");
}

#[test]
fn a_clear_within_one_file_starts_empty_too() {
    let (home, mut session) = started();
    session.prompt("<command-name>clear</command-name>").prompt("Now the refunds.").reply("Done.").save(&home);
    assert!(!restored(&home, &session).contains(ORDER));
}
