//! Subagents are billed, profiled and replayed like their session.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list};

const RULES: &str = "Keep each handler small.\n";

fn with_instructions(home: &Home, id: &str) -> Session {
    let (mut thread, text) = (Session::new(home), RULES.repeat(300));
    thread.id = id.to_owned();
    let files = json!([{"path": thread.file("CLAUDE.md"), "content": text}]);
    thread.attach(json!({"type": "instructions", "files": files}), &text);
    thread.attach(json!({"type": "skill_listing", "content": "- ship: Ships it."}), "- ship: Ships it.");
    thread
}

/// A session of three calls, and one subagent that does this work.
fn delegating(home: &Home, details: Value, work: impl Fn(&mut Session)) -> String {
    let (mut session, mut agent) = (with_instructions(home, "lead"), with_instructions(home, "a1"));
    session.prompt("Plan it.").reply("Planned.").prompt("Make the slow tests pass.");
    session.tool("Agent", json!({"description": "Fix tests", "prompt": "Make them pass."}), "They pass.");
    session.last()["toolUseResult"] = json!({"agentId": "a1", "status": "completed"});
    session.reply("Done.");
    work(agent.wait(10));
    agent.save_under(&session, details, home);
    session.save(home)
}

fn general() -> Value {
    json!({"agentType": "general-purpose"})
}

fn change(report: &Value, key: &str) -> f64 {
    report["changed"][key].as_f64().unwrap() - report["baseline"][key].as_f64().unwrap()
}

fn saving(home: &Home, setting: &str) -> f64 {
    home.json(&["whatif", "--set", setting])["saving"].as_f64().unwrap()
}

#[test]
fn a_subagent_stands_under_its_request_with_its_type_and_its_cost() {
    let home = Home::new();
    let path = delegating(&home, general(), |agent| _ = agent.chat(20, 2000));
    let page = home.json(&["report", &path]);
    let (agent, request) = (&page["profile"]["subagents"][0], &page["spending"]["parts"][0]);
    assert_eq!([&agent["agent_type"], &agent["calls"]], [&json!("general-purpose"), &json!(20)]);
    assert_eq!(agent["cost"], home.json(&["sessions"])["totals"]["subagent_cost"]);
    assert!(request["label"].as_str().unwrap().contains("slow tests"), "{request}");
    assert!(request["cost"].as_f64() > agent["cost"].as_f64(), "{request}");
}

#[test]
fn their_cache_follows_their_own_setting_and_the_variable() {
    let home = Home::new();
    delegating(&home, general(), |agent| (0..8).for_each(|_| _ = agent.chat(1, 20_000).pause(420)));
    let settings = ["subagentPromptCacheTtl=1h", "env.ENABLE_PROMPT_CACHING_1H=1", "promptCacheTtl=1h"];
    let [own, variable, main] = settings.map(|setting| saving(&home, setting));
    assert!(own > 0.4 && main < 0.0 && (variable - own - main).abs() < 1e-5, "{own} {variable} {main}");
    let review = home.json(&["review"]);
    let advised = list(&review["changes"]).iter().find(|change| change["id"] == "subagent-cache").unwrap();
    assert_eq!([&advised["saving"], &review["rebuilds"]["calls"]], [&json!(own), &json!(7)]);
}

#[test]
fn another_model_is_for_those_whose_model_nothing_names() {
    let saved = |details: Value| {
        let home = Home::new();
        delegating(&home, details, |agent| _ = agent.chat(20, 2000));
        let report = home.json(&["whatif", "--set", "env.CLAUDE_CODE_SUBAGENT_MODEL=claude-haiku-4-5"]);
        let share = -change(&report, "cost") / home.json(&["sessions"])["totals"]["subagent_cost"].as_f64().unwrap();
        (share * 100.0).round()
    };
    let chosen = json!({"agentType": "general-purpose", "model": "opus"});
    assert_eq!([general(), json!({"agentType": "Explore"}), chosen].map(saved), [80.0, 0.0, 0.0]);

    let home = Home::new();
    delegating(&home, general(), |agent| _ = agent.chat(2, 2000));
    let unpriced = home.run(&["whatif", "--set", "env.CLAUDE_CODE_SUBAGENT_MODEL=hiku"]);
    assert!(unpriced.code == 2 && unpriced.stderr.contains("`hiku` has no known price"), "{unpriced:?}");
}

#[test]
fn what_is_dropped_from_startup_is_dropped_from_theirs_if_they_had_it() {
    let home = Home::new();
    delegating(&home, general(), |agent| _ = agent.chat(21, 2000));
    let per_call = |what: &str| {
        let report = home.json(&["whatif", "--drop", what]);
        [change(&report, "context_tokens") / -3.0, change(&report, "subagent_context_tokens") / -21.0]
    };
    let [file, tool, main_only] = ["file:CLAUDE.md", "tool:Write", "tool:ScheduleWakeup"].map(per_call);
    assert!(file[0] > 1500.0 && file[0] == file[1] && tool[0] > 0.0 && tool[0] == tool[1], "{file:?} {tool:?}");
    assert!(main_only[0] > 0.0 && main_only[1] == 0.0, "{main_only:?}");
}

#[test]
fn they_compact_at_their_models_window() {
    let home = Home::new();
    delegating(&home, general(), |agent| _ = agent.chat(170, 2000));
    let advice = home.json(&["tune"])["recommendation"].clone();
    let report = home.json(&["whatif", "--set", &format!("autoCompactWindow={}", advice["window"])]);
    assert!(change(&report, "subagent_compactions") > 0.0 && change(&report, "compactions") == 0.0, "{report}");
    assert_eq!(report["saving"], advice["saving"]);
}
