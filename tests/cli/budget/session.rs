//! What only a running client shows comes from the latest session, or is marked as not measured.

use serde_json::{Value, json};

use super::{count, item, prose, tokens};
use crate::support::session::Session;
use crate::support::{Home, notice_codes};

const HOOK: &str = "touch ran-hook";

fn shop() -> Home {
    let home = Home::new();
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": HOOK}]}]}});
    home.write("shop/.claude/settings.json", hooks.to_string());
    let servers = json!({"mcpServers": {"tickets": {"command": "touch", "args": ["ran-server"]}}});
    home.write("shop/.mcp.json", servers.to_string());
    home
}

fn save_session(home: &Home) {
    let mut session = Session::new(home);
    session.context = 31_000;
    let hook = json!({"type": "hook_success", "hookEvent": "SessionStart", "command": HOOK, "content": prose(8)});
    session.attach(hook, &prose(8)).prompt("Fix the rounding.");
    session.attach(json!({"type": "deferred_tools_delta", "addedNames": ["mcp__tickets__find"]}), "mcp__tickets__find");
    session.reply("Done.").prompt("Thanks.").reply("Welcome.").save(home);
}

fn overhead(budget: &Value) -> &Value {
    item(budget, "system prompt and tools")
}

#[test]
fn hooks_and_servers_are_never_run() {
    let home = shop();
    let budget = home.json(&["budget"]);
    assert!([HOOK, "tickets"].iter().all(|name| item(&budget, name)["not_measured"] == true));
    assert_eq!(notice_codes(&budget), ["not-measured", "not-measured"]);
    assert!(!home.path("shop/ran-hook").exists() && !home.path("shop/ran-server").exists());
    assert_eq!(item(&budget, "system prompt")["basis"], "estimated");
}

#[test]
fn the_latest_session_gives_their_cost_and_the_overhead() {
    let home = shop();
    save_session(&home);
    let budget = home.json(&["budget"]);
    assert_eq!(item(&budget, HOOK)["tokens"], count(&home, &prose(8)));
    assert_eq!(item(&budget, "tickets")["tokens"], count(&home, "mcp__tickets__find"));
    assert_eq!((&overhead(&budget)["basis"], &budget["model"]), (&json!("measured"), &json!("claude-opus-5")));
    assert_eq!(budget["latest_session"]["first_request_tokens"], 31_000);
    assert_eq!(tokens(&budget["total"]), 31_000 - count(&home, "Fix the rounding."));
    assert!(home.run(&["budget"]).stdout.contains("The latest session's first request was 31k"));
}

#[test]
fn a_file_added_since_then_adds_to_the_total() {
    let home = shop();
    save_session(&home);
    let before = home.json(&["budget"]);
    home.write("shop/CLAUDE.md", prose(100));
    let after = home.json(&["budget"]);
    assert_eq!(overhead(&before)["tokens"], overhead(&after)["tokens"]);
    assert!(tokens(&after["total"]) > tokens(&before["total"]) + count(&home, &prose(100)));
}

#[test]
fn a_session_abandoned_before_its_first_call_is_passed_over() {
    let home = shop();
    save_session(&home);
    let mut abandoned = Session::new(&home);
    abandoned.id = "22222222-2222-4333-8444-555555555555".to_owned();
    abandoned.wait(3600).prompt("Never mind.").save(&home);
    assert_eq!(home.json(&["budget"])["latest_session"]["first_request_tokens"], 31_000);
}

#[test]
fn a_session_in_another_vocabulary_gives_no_overhead() {
    let home = shop();
    save_session(&home);
    let budget = home.json(&["budget", "--model", "claude-sonnet-4-6"]);
    assert_eq!(item(&budget, "system prompt")["basis"], "estimated");
    assert!(notice_codes(&budget).contains(&"estimated-overhead"));
}

#[test]
fn a_session_from_before_the_bundled_skills_were_removed_gives_no_overhead() {
    let home = Home::new();
    let (mut session, listing) = (Session::new(&home), "- workflow-authoring: Writes workflows");
    session.context = 20_000;
    session.attach(json!({"type": "skill_listing", "content": listing}), listing);
    session.prompt("Hello.").reply("Done.").save(&home);
    assert_eq!(overhead(&home.json(&["budget"]))["basis"], "measured");
    let budget = home.json(&["budget", "--settings", r#"{"disableBundledSkills": true}"#]);
    assert_eq!(notice_codes(&budget), ["estimated-overhead"]);
    assert!(tokens(&budget["total"]) > 23_000);
}

#[test]
fn project_only_reads_no_session() {
    let home = shop();
    save_session(&home);
    assert!(home.json(&["budget", "--project-only"])["latest_session"].is_null());
}
