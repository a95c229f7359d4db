//! `ctxplan profile`.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list, notice_codes};

fn count(home: &Home, text: &str) -> i64 {
    home.run_with_input(&["count", "--json"], text).json()["total"].as_i64().unwrap()
}

fn last_split(profile: &Value, category: &str) -> i64 {
    list(&profile["calls"]).last().unwrap()["categories"][category].as_i64().unwrap()
}

#[test]
fn each_result_goes_to_its_category_and_the_rest_is_unattributed() {
    let home = Home::new();
    let text = "The total is rounded once, at the end. ".repeat(100);
    let mut session = Session::new(&home);
    session.prompt("Look around.").read("a.rs", &text).shell("cargo test", &text);
    session.tool("mcp__tracker__list", json!({}), &text).tool("WebFetch", json!({}), &text);
    session.tool("Agent", json!({"description": "Survey"}), &text).tool("Grep", json!({}), &text);
    session.context = 60_000;
    session.reply("Done.");
    let (profile, tokens) = (home.json(&["profile", &session.save(&home)]), count(&home, &text));
    for category in ["file_reads", "shell", "mcp", "web", "subagents", "other_tools"] {
        assert!((0..100).contains(&(last_split(&profile, category) - tokens)), "{category}");
    }
    assert!(last_split(&profile, "unattributed") > 39_000 - 6 * (tokens + 200));
}

#[test]
fn items_are_grouped_by_file_command_and_request() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Read it.").read("a.rs", &"word ".repeat(500)).read("a.rs", &"word ".repeat(500));
    session.prompt("Test it.").shell("cd x && cargo test --lib", "ok").shell("cargo test", "ok").reply("Done.");
    let profile = home.json(&["profile", &session.save(&home)]);
    let (file, command) = (&profile["files"][0], &profile["commands"][0]);
    assert_eq!(
        [&file["path"], &file["reads"], &file["calls_carried"]],
        [&json!(session.file("a.rs")), &json!(2), &json!(4)]
    );
    assert_eq!([&command["name"], &command["uses"]], [&json!("cargo test"), &json!(2)]);
    let added: Vec<u64> = list(&profile["turns"]).iter().map(|turn| turn["tokens_added"].as_u64().unwrap()).collect();
    assert!(added.len() == 2 && added[0] > 1000 && added[1] < 400, "{added:?}");
}

#[test]
fn a_past_compaction_shows_its_losses_and_what_came_of_them() {
    let home = Home::new();
    home.write("shop/.claude/rules/web.md", "---\npaths: [\"web/**\"]\n---\nUse tabs.\n");
    let mut session = Session::new(&home);
    session.prompt("Never touch the v1 endpoint.").read("src/pay.rs", &"code ".repeat(300));
    session.rule(".claude/rules/pay.md", &["src"], "Round half to even.").reply("Read.");
    session.compact("auto", "The user wants payments fixed.");
    session.edit("src/pay.rs").edit("README.md").read("src/pay.rs", &"code ".repeat(300));
    session.rule(".claude/rules/pay.md", &["src"], "Round half to even.").edit("src/pay.rs").reply("Done.");
    let profile = home.json(&["profile", &session.save(&home)]);
    let past = &profile["compactions"][0];
    assert_eq!([&past["context_before"], &past["context_after"], &past["wait_seconds"]], [20_500, 30_000, 90]);
    assert_eq!([&past["survival"][0]["kind"], &past["survival"][0]["fate"]], ["rule", "lost"]);
    assert_eq!(past["lost_constraints"], json!([{"text": "Never touch the v1 endpoint.", "line": 1}]));
    let blind =
        json!({"rule_path": session.file(".claude/rules/pay.md"), "path": session.file("src/pay.rs"), "line": 9});
    assert_eq!(past["edits_without_rule"], json!([blind]));
    assert!(past["reread_tokens"].as_u64() > Some(300));
    assert_eq!(profile["rules_never_loaded"][0]["path"], session.file(".claude/rules/web.md"));
}

#[test]
fn a_restored_file_has_the_size_that_was_attached() {
    let home = Home::new();
    let mut session = Session::new(&home);
    let (path, text) = (session.file("big.rs"), "let amount = round(total);\n".repeat(200));
    session.prompt("Fix it.").edit("big.rs").compact("auto", "Fixed.");
    session.attach(json!({"type": "file", "filename": path}), &text).reply("Done.");
    let profile = home.json(&["profile", &session.save(&home)]);
    let row = &profile["compactions"][0]["survival"][0];
    assert_eq!((&row["path"], &row["fate"]), (&json!(path), &json!("restored")));
    assert!((row["tokens_after"].as_i64().unwrap() - count(&home, &text)).abs() < 20, "{row}");
}

#[test]
fn thrashing_is_traced_to_what_refills_the_window() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Go.").reply("Going.").compact("auto", "Summary.");
    session.read("dump.sql", &"INSERT 1; ".repeat(5000)).compact("auto", "Summary.").reply("Done.");
    let past = &home.json(&["profile", &session.save(&home)])["compactions"];
    assert_eq!([&past[0]["is_thrashing"], &past[1]["is_thrashing"]], [true, false]);
    assert!(past[0]["refilled_by"][0]["label"].as_str().unwrap().contains("dump.sql"));
}

#[test]
fn a_subagent_shows_what_it_kept_out_and_can_be_profiled() {
    let home = Home::new();
    let (mut main, mut agent) = (Session::new(&home), Session::new(&home));
    main.prompt("Survey the code.").tool("Agent", json!({"description": "Survey"}), "All is well.");
    main.records[2]["toolUseResult"] = json!({"agentId": "a1"});
    agent.prompt("Survey.").read("a.rs", "code");
    agent.context = 70_000;
    agent.reply("All is well.").records.iter_mut().for_each(|record| record["isSidechain"] = json!(true));
    let file = home.write(format!("{}/{}/subagents/agent-a1.jsonl", home.project_store(), main.id), agent.text());
    let subagent = &home.json(&["profile", &main.reply("Done.").save(&home)])["subagents"][0];
    assert_eq!(subagent["kept_out_tokens"].as_u64().unwrap() + subagent["returned_tokens"].as_u64().unwrap(), 50_000);
    assert_eq!(home.json(&["profile", file.to_str().unwrap()])["peak_tokens"], 70_000);
}

#[test]
fn a_cache_rebuild_has_its_pause_and_its_price() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("One.").reply("One.").wait(7200).prompt("Two.").reply("Two.");
    session.records[3]["message"]["usage"] = json!({"cache_creation_input_tokens": 20_500, "output_tokens": 5});
    let rebuilds = &home.json(&["profile", &session.save(&home)])["cache_rebuilds"];
    let [rebuild] = list(rebuilds) else { panic!("{rebuilds}") };
    assert_eq!([&rebuild["line"], &rebuild["tokens"], &rebuild["idle_seconds"]], [4, 20_500, 7202]);
    assert!(rebuild["cause"] == "idle" && rebuild["cost"].as_f64() > Some(0.0));
}

#[test]
fn an_abandoned_branch_leaves_the_window() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("One.").reply("One.").prompt("Read it.").read("a.rs", &"word ".repeat(500)).reply("Read.");
    let fork = session.records[1]["uuid"].clone();
    session.push(json!({"type": "user", "parentUuid": fork, "message": {"role": "user", "content": "Rather not."}}));
    let profile = home.json(&["profile", &session.reply("Fine.").save(&home)]);
    assert!(profile["calls"][2]["categories"]["file_reads"].as_u64() > Some(500));
    assert_eq!(last_split(&profile, "file_reads"), 0);
}

#[test]
fn at_shows_an_earlier_moment() {
    let home = Home::new();
    let path = Session::new(&home).prompt("One.").reply("One.").prompt("Two.").reply("Two.").save(&home);
    assert_eq!(list(&home.json(&["profile", &path, "--at", "2"])["calls"]).len(), 1);
    assert_eq!(home.json(&["plan", &path, "--at", "2"])["context_tokens"], 20_000);
}

#[test]
fn a_session_is_found_by_prefix_or_as_the_newest() {
    let home = Home::new();
    for (id, wait) in [("aaaa-1", 60), ("aaab-2", 0)] {
        let mut session = Session::new(&home);
        session.id = id.to_owned();
        session.wait(wait).prompt("Hello.").reply("Hello.").save(&home);
    }
    let newest = home.json(&["profile"]);
    assert_eq!((&newest["session"], notice_codes(&newest)), (&json!("aaaa-1"), vec!["several-sessions"]));
    assert_eq!(home.json(&["profile", "aaab"])["session"], "aaab-2");
    assert!(home.run(&["profile", "aaa"]).stderr.contains("give more of the id"));
}

#[test]
fn all_counts_a_forked_call_once() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Read it.").read("a.rs", &"word ".repeat(500)).reply("Read.").save(&home);
    let alone = home.json(&["profile", "--all"]);
    home.write(format!("{}/fork.jsonl", home.project_store()), session.text());
    let forked = home.json(&["profile", "--all"]);
    assert_eq!([&forked["sessions"], &forked["calls"]], [2, 2]);
    assert_eq!(forked["categories"], alone["categories"]);
}

#[test]
fn a_newer_client_and_an_unknown_model_get_one_notice_each() {
    let home = Home::new();
    let mut session = Session::new(&home);
    (session.version, session.model) = ("9.0.0".to_owned(), "claude-opus-99".to_owned());
    let profile = home.json(&["profile", &session.prompt("Hello.").reply("One.").reply("Two.").save(&home)]);
    assert_eq!(notice_codes(&profile), ["unknown-model", "newer-client", "no-price"]);
}

#[test]
fn users_text_cannot_steer_the_terminal() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Never \u{1b}]0;title\u{7}use \u{9b}31m floats.").read("a\u{1b}[2J.rs", "code").reply("Done.");
    let path = session.save(&home);
    for command in ["profile", "plan"] {
        let run = home.run(&[command, &path, "--verbose"]);
        assert!(run.stdout.contains("floats") && !run.stdout.contains(['\u{1b}', '\u{7}', '\u{9b}']), "{run:?}");
    }
}

/// A turn that thinks for 8,000 tokens, then one turn for each model and context. Gives the thinking at each.
fn thinking_after(first_model: &str, turns: &[(&str, u64)]) -> Vec<i64> {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.model = first_model.to_owned();
    session.prompt("Plan it.").call(json!([{"type": "thinking", "thinking": ""}, {"type": "text", "text": "Done."}]));
    session.records.last_mut().unwrap()["message"]["usage"]["output_tokens"] = json!(8000);
    for (model, context) in turns {
        (session.model, session.context) = ((*model).to_owned(), *context);
        session.prompt("Go on.").reply("Done.");
    }
    let profile = home.json(&["profile", &session.save(&home)]);
    let thousands = |call: &Value| (call["categories"]["thinking"].as_i64().unwrap() + 500) / 1000;
    list(&profile["calls"]).iter().skip(1).map(thousands).collect()
}

#[test]
fn earlier_thinking_is_in_the_window_of_the_models_that_read_it() {
    let (opus, haiku) = ("claude-opus-4-6", "claude-haiku-4-5");
    assert_eq!(thinking_after(opus, &[(opus, 28_020), (opus, 28_040)]), [8, 8]);
    assert_eq!(thinking_after(haiku, &[(haiku, 20_020), (haiku, 20_040)]), [0, 0]);
    assert_eq!(thinking_after(opus, &[(haiku, 20_020), (haiku, 20_040), (opus, 28_060)]), [0, 0, 8]);
}

#[test]
fn a_fall_by_the_size_of_the_thinking_shows_that_it_was_cleared() {
    let opus = "claude-opus-4-6";
    assert_eq!(thinking_after(opus, &[(opus, 20_020), (opus, 20_040)]), [0, 0]);
    assert_eq!(thinking_after(opus, &[(opus, 25_000)]), [8]);
}
