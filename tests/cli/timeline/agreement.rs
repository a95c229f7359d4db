//! Every command gives the same model, window, trigger and size after a compaction.

use serde_json::{Value, json};

use super::status;
use crate::support::session::Session;
use crate::support::{Home, list};

/// Holds every command to this model, window and trigger.
fn assert_agree(home: &Home, path: &str, model: &str, window: u64, trigger: u64) {
    let page = home.json(&["report", path]);
    let listed = home.json(&["sessions", path]);
    let tuned = json!({
        "model": page["tune"]["model"],
        "window": page["tune"]["current"]["window"],
        "trigger_tokens": page["tune"]["current"]["trigger_tokens"],
    });
    let own = [["profile", path], ["plan", path]].map(|args| home.json(&args));
    let hook = home.json(&["hook", "--preview", path]);
    for answer in own.iter().chain([&listed["sessions"][0], &hook, &page["profile"], &page["plan"], &tuned]) {
        let given = [&answer["model"], &answer["window"], &answer["trigger_tokens"]];
        assert_eq!(given, [&json!(model), &json!(window), &json!(trigger)]);
    }
    assert_eq!((&page["budget"]["model"], &page["budget"]["window"]), (&json!(model), &json!(window)));
    let line = status(home, path, json!({}));
    assert!(line.contains(&format!("/{}k ", trigger / 1000)), "{line}");
    let after = &own[1]["after"]["total"];
    assert_eq!([&own[1]["advice"]["compact"]["context_after"], &page["plan"]["after"]["total"]], [after; 2]);
}

/// Compacts by itself at 167k, then grows to `context`, with the boundary far from the end of the file.
fn compacted_at_167k(home: &Home, context: u64) -> Session {
    let mut session = Session::new(home);
    session.prompt("Go.").reply("On it.").context = 166_000;
    session.reply("Nearly full.").context = 167_200;
    session.compact("auto", "So far.").shell("cat log", &"x".repeat(2 << 20)).context = context;
    session.reply("Still here.");
    session
}

#[test]
fn an_early_compaction_counts_for_every_command() {
    let home = Home::new();
    let mut session = compacted_at_167k(&home, 158_000);
    let path = session.save(&home);
    assert_agree(&home, &path, "claude-opus-5", 200_000, 167_000);
    let event = json!({"hook_event_name": "PostToolUse", "transcript_path": path, "cwd": session.cwd});
    assert!(home.run_with_input(&["hook", "--checkpoint"], event.to_string()).stdout.contains("checkpoint"));

    session.prompt("<command-name>/autocompact</command-name>\n<command-args>250k</command-args>").reply("Set.");
    assert_agree(&home, &session.save(&home), "claude-opus-5", 250_000, 217_000);
}

#[test]
fn settings_outrank_the_past_and_the_list_keeps_both() {
    let home = Home::new();
    let path = compacted_at_167k(&home, 90_000).save(&home);
    home.write(".claude/settings.json", r#"{"autoCompactWindow": 300000, "model": "sonnet"}"#);
    assert_agree(&home, &path, "claude-opus-5", 300_000, 267_000);
    assert_eq!(home.json(&["sessions"])["sessions"][0]["earlier_window"], 200_000);
}

#[test]
fn a_declared_limit_counts_for_every_command() {
    let home = Home::new();
    home.write(".claude/settings.json", r#"{"env": {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}}"#);
    let mut session = Session::new(&home);
    session.model = "glm-5".to_owned();
    assert_agree(&home, &session.prompt("Go.").reply("Done.").save(&home), "glm-5", 128_000, 95_000);
}

#[test]
fn a_deployment_or_a_suffix_is_the_model_behind_it() {
    let arn = "arn:aws:bedrock:us-east-1:000000000000:application-inference-profile/shop";
    let cases = [
        ("claude-sonnet-4-6-thinking", Value::Null, json!({})),
        (arn, json!("claude-sonnet-4-6"), json!({})),
        (arn, Value::Null, json!({"modelOverrides": {"claude-sonnet-4-6": arn}})),
    ];
    for (answering, requested, settings) in cases {
        let home = Home::new();
        home.write(".claude/settings.json", settings.to_string());
        let mut session = Session::new(&home);
        session.model = answering.to_owned();
        session.prompt("Go.").reply("Done.").records[1]["requestedModel"] = requested;
        assert_agree(&home, &session.save(&home), "claude-sonnet-4-6", 200_000, 167_000);
    }
}

#[test]
fn the_saved_progress_holds_no_text_and_is_never_believed_over_the_file() {
    let home = Home::new();
    let mut session = compacted_at_167k(&home, 90_000);
    let path = session.prompt("A private remark.").reply("Noted.").save(&home);
    let first = status(&home, &path, json!({}));
    let saved = std::fs::read_dir(home.path(".claude/ctxplan/progress")).unwrap().next().unwrap().unwrap().path();
    let progress = std::fs::read_to_string(&saved).unwrap();
    assert!(progress.len() < 1000 && !progress.contains("private") && !progress.contains("shop"), "{progress}");
    assert_eq!(status(&home, &path, json!({})), first);

    session.context = 120_000;
    assert!(status(&home, &session.reply("More.").save(&home), json!({})).contains("120k/167k"));
    session.wait(600).context = 130_000;
    session.reply("Later.");
    home.write(&saved, "{");
    assert!(status(&home, &session.save(&home), json!({})).contains("130k/167k"));
    session.records.extend(session.records[..3].to_vec());
    assert!(status(&home, &session.save(&home), json!({})).contains("130k/167k"), "history was written again");

    let mut other = Session::new(&home);
    other.shell("cat log", &"y".repeat(3 << 20));
    assert!(status(&home, &other.save(&home), json!({})).contains("20k/367k"), "the file was replaced");
}

#[test]
fn with_nothing_changed_the_simulator_gives_every_recorded_context() {
    let home = Home::new();
    let mut session = compacted_at_167k(&home, 90_000);
    session.read("a.rs", "fn a() {}").compact("manual", "Again.").context = 15_000;
    session.read("a.rs", "fn a() {}").context = 12_000;
    session.reply("Below the startup load.").context = 166_900;
    session.reply("Full.").compact("auto", "The file ends here.").save(&home);
    let row = &home.json(&["tune", "--backtest", "--window", "200k"])["backtest"][0];
    assert_eq!([&row["calls"], &row["reproduced_calls"]], [8, 8]);
    assert_eq!(row["compactions"], 1, "the last one is not scored");
    assert_eq!(list(&home.json(&["profile"])["compactions"]).len(), 3);
}

#[test]
fn a_startup_item_has_one_name_on_disk_and_in_a_transcript() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "Round per market.\n");
    home.write("shop/.claude/skills/tidy/SKILL.md", "---\ndescription: Tidies.\n---\nTidy up.\n");
    home.write("shop/.claude/agents/checker.md", "---\nname: checker\ndescription: Checks.\n---\nCheck.\n");
    home.write(".claude.json", r#"{"mcpServers": {"the desk": {"command": "desk"}}}"#);
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "git status"}]}]}});
    home.write(".claude/settings.json", hooks.to_string());
    let mut session = Session::new(&home);
    let attachments = [
        json!({"type": "instructions", "files": [{"path": session.file("CLAUDE.md"), "content": "Round per market."}]}),
        json!({"type": "skill_listing", "content": "- tidy: Tidies."}),
        json!({"type": "agent_listing_delta", "addedLines": ["- checker: Checks. (Tools: All tools)"]}),
        json!({"type": "hook_success", "hookEvent": "SessionStart", "command": "git status", "content": "clean"}),
        json!({"type": "deferred_tools_delta", "addedNames": ["mcp__the_desk__ask"]}),
    ];
    session.prompt("Go.");
    attachments.into_iter().for_each(|attachment| _ = session.attach(attachment, "As sent."));
    session.reply("Done.").save(&home);
    let sources = |parts: &Value| list(parts).iter().map(|part| part["source"].clone()).collect::<Vec<_>>();
    let recorded = sources(&home.json(&["profile"])["startup"]);
    assert_eq!(recorded, ["file:CLAUDE.md", "skill:tidy", "agent:checker", "hook:git status", "mcp:the_desk"]);
    let on_disk = sources(&home.json(&["budget"])["items"]);
    assert!(recorded.iter().all(|source| on_disk.contains(source)), "{on_disk:?}");
}
