//! Compactions that are no threshold, rewinds, forks, and steps that no text explains.

use serde_json::{Value, json};

use super::{at_each_call, at_last_call, status, turn, words};
use crate::support::session::Session;
use crate::support::{Home, list, notice_codes};

/// Three turns of four lines each, which read 3k, 5k and 9k.
fn three_turns(home: &Home) -> Session {
    let mut session = Session::new(home);
    [("a.rs", 3000), ("b.rs", 5000), ("c.rs", 9000)]
        .into_iter()
        .for_each(|(file, size)| turn(&mut session, file, size));
    session
}

fn uuids(records: &[Value]) -> Vec<Value> {
    records.iter().map(|record| record["uuid"].clone()).collect()
}

fn reads(profile: &Value) -> i64 {
    (at_last_call(profile, "file_reads") + 500) / 1000
}

#[test]
fn an_idle_compaction_says_nothing_of_the_window() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Go.").reply("On it.").context = 210_000;
    session.reply("Done.").wait(54 * 60).compact("auto", "So far.");
    session.push(json!({"type": "system", "subtype": "informational", "tag": "compacted_while_away"}));
    let path = session.prompt("Back.").reply("Welcome.").save(&home);
    let profile = home.json(&["profile"]);
    let past = &profile["compactions"][0];
    assert_eq!(
        [&past["trigger"], &past["cause"], &profile["window"]],
        [&json!("auto"), &json!("idle"), &json!(400_000)]
    );
    assert_eq!(home.json(&["sessions"])["sessions"][0]["window"], 400_000);
    assert!(status(&home, &path, json!({})).contains("/367k"));
    let tuning = home.json(&["tune", "--backtest"]);
    assert_eq!([&tuning["backtest"][0]["compactions"], &tuning["current"]["observed"]], [&json!(0), &Value::Null]);
}

#[test]
fn an_advisor_is_named_as_the_cause_of_an_early_compaction() {
    let home = Home::new();
    let mut session = Session::new(&home);
    let pass = |kind, context| json!({"type": kind, "input_tokens": context});
    let passes = [pass("message", 184_000), pass("advisor_message", 185_000), pass("message", 186_000)];
    session.prompt("Go.").reply("Advised.").records[1]["message"]["usage"] =
        json!({"input_tokens": 370_000, "iterations": passes});
    session.context = 370_000;
    session.compact("auto", "So far.").reply("Back.").save(&home);
    assert_eq!(home.json(&["profile"])["compactions"][0]["cause"], "advisor");
    assert!(home.run(&["profile"]).stdout.contains("Early compaction"));
}

#[test]
fn a_partial_summary_keeps_the_part_that_its_set_names() {
    for (direction, kept, tokens, found) in [("from", 0..4, 3, [false, true]), ("up_to", 4..12, 14, [true, true])] {
        let home = Home::new();
        let mut session = three_turns(&home);
        let kept = uuids(&session.records[kept]);
        session.compact("manual", "In part.").context = 20_000 + tokens as u64 * 1000;
        session.records[12]["compactMetadata"]["preservedMessages"] = json!({"uuids": kept});
        session.records[13]["summarizeMetadata"] = json!({"direction": direction});
        session.prompt("Go on.").reply("Done.").save(&home);
        let profile = home.json(&["profile"]);
        assert_eq!(profile["compactions"][0]["cause"], format!("summarize_{direction}"));
        assert_eq!(reads(&profile), tokens, "{direction}");
        assert!(at_last_call(&profile, "unattributed").abs() < 500, "{direction}");
        let is_found = |file| !list(&home.json(&["recall", file])["excerpts"]).is_empty();
        assert_eq!(["a.rs", "c.rs"].map(is_found), found, "{direction}");
    }
}

#[test]
fn a_rewind_to_the_first_prompt_abandons_everything() {
    for mark in [json!({"parentUuid": null}), json!({"turnPosition": {"turnIndex": 1}})] {
        let home = Home::new();
        let mut session = three_turns(&home);
        session.records[0]["turnPosition"] = json!({"turnIndex": 1});
        session.prompt("Never touch the ledger.").reply("Agreed.").context = 20_000;
        session.prompt("Start over with the cart.").reply("Done.");
        session.records[14].as_object_mut().unwrap().extend(mark.as_object().unwrap().clone());
        session.save(&home);
        let profile = home.json(&["profile"]);
        assert_eq!(reads(&profile), 0, "{mark}");
        assert!(at_last_call(&profile, "unattributed").abs() < 100, "{mark}");
        assert_eq!(home.json(&["plan"])["constraints"], json!([]), "{mark}");
    }
}

#[test]
fn the_status_line_follows_a_rewind_at_once() {
    let home = Home::new();
    let path = three_turns(&home).save(&home);
    let with = |usage: Value| status(&home, &path, json!({"context_window": {"current_usage": usage}}));
    assert!(with(json!({"input_tokens": 37_000})).contains(" 37k/367k"));
    assert!(with(json!({"input_tokens": 28_000})).contains(" 28k/367k"));
    assert!(with(json!({"input_tokens": 0})).contains("size known after the next reply"));
}

/// A file of its own with the session's records from this index on.
fn split_off(session: &mut Session, home: &Home, first: usize) -> String {
    session.id = "99999999-2222-4333-8444-555555555555".to_owned();
    session.records.drain(..first);
    session.save(home)
}

#[test]
fn a_file_that_starts_in_mid_conversation_inherits_its_parents_window() {
    let home = Home::new();
    let mut session = three_turns(&home);
    let parent = session.save(&home);
    turn(&mut session, "d.rs", 2000);
    let child = split_off(&mut session, &home, 12);
    let profile = home.json(&["profile", &child]);
    assert_eq!(profile["parent_session"], "11111111-2222-4333-8444-555555555555");
    assert_eq!(reads(&profile), 19);
    assert!((at_last_call(&profile, "startup") - 20_000).abs() < 500);
    assert!(home.json(&["plan", &child])["after"]["startup"].as_u64() < Some(20_500));

    std::fs::remove_file(parent).unwrap();
    let mut earlier = Session::new(&home);
    earlier.id = "22222222-2222-4333-8444-555555555555".to_owned();
    earlier.context = 22_000;
    earlier.prompt("Another task.").reply("Done.").save(&home);
    let orphan = home.json(&["profile", &child]);
    assert_eq!((&orphan["parent_session"], notice_codes(&orphan).contains(&"history-missing")), (&Value::Null, true));
    assert!((at_last_call(&orphan, "startup") - 22_000).abs() < 100);
}

#[test]
fn the_kept_tail_of_a_fork_is_no_call() {
    for usage in [json!({"input_tokens": 0}), json!({"input_tokens": 37_000})] {
        let home = Home::new();
        let mut session = three_turns(&home);
        let mut tail = session.records[11].clone();
        session.compact("manual", &words(2000)).context = 22_000;
        session.records[12]["logicalParentUuid"] = tail["uuid"].clone();
        session.records[12]["compactMetadata"] =
            json!({"trigger": "manual", "preservedMessages": {"uuids": [tail["uuid"]]}});
        session.save(&home);
        tail["message"]["usage"] = usage;
        session.records.push(tail);
        session.prompt("Go on.").reply("Done.");
        let profile = home.json(&["profile", &split_off(&mut session, &home, 12)]);
        assert_eq!((list(&profile["calls"]).len(), &profile["peak_tokens"]), (1, &json!(22_000)));
        assert!((at_last_call(&profile, "startup") - 20_000).abs() < 100);
    }
}

#[test]
fn a_change_of_vocabulary_counts_the_window_again() {
    let home = Home::new();
    let text = "Refunds are rounded per market, and the ledger keeps every cent. ".repeat(600);
    let file = home.write("text.txt", &text).to_string_lossy().into_owned();
    let count = |model| home.json(&["count", &file, "--model", model])["total"].as_u64().unwrap();
    let (earlier, later) = (count("claude-opus-4-6"), count("claude-opus-5"));
    assert!(later > earlier + 2000);
    let mut session = Session::new(&home);
    session.model = "claude-opus-4-6".to_owned();
    session.prompt("Read it.").read("text.txt", &text).context = 20_100 + earlier;
    session.reply("Done.").model = "claude-opus-5".to_owned();
    session.context = 27_100 + later;
    session.prompt("Go on.").reply("Done.").save(&home);
    let profile = home.json(&["profile"]);
    assert!((at_last_call(&profile, "file_reads") - later as i64).abs() < 50);
    assert!(at_each_call(&profile, "unattributed").iter().all(|gap| gap.abs() < 100));
    assert!((profile["calls"][2]["fitted_tokens"].as_i64().unwrap() - 7000).abs() < 100);
}

#[test]
fn what_is_charged_because_it_fits_is_estimated() {
    let document =
        json!({"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": ""}});
    let loaded = json!({"type": "tool_reference", "tool_name": "WebFetch"});
    for (tool, block, tokens, category) in
        [("Read", document, 25_000, "file_reads"), ("ToolSearch", loaded, 3000, "other_tools")]
    {
        let home = Home::new();
        let mut session = Session::new(&home);
        session.prompt("Go.").tool(tool, json!({"file_path": "a.pdf"}), "").context = 20_000 + tokens;
        session.records[2]["message"]["content"][0]["content"] = json!([block]);
        session.reply("Done.").save(&home);
        let profile = home.json(&["profile"]);
        let item = list(&profile["items"]).iter().find(|item| item["category"] == category).unwrap();
        assert!(item["tokens"].as_u64().unwrap().abs_diff(tokens) < 100, "{item}");
        assert_eq!((&item["basis"], at_last_call(&profile, "unattributed")), (&json!("estimated"), 0));
    }
}

#[test]
fn thinking_that_is_removed_because_it_fits_is_estimated() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Think.").call(json!([{"type": "thinking", "thinking": ""}, {"type": "text", "text": "Done."}]));
    session.records[1]["message"]["usage"]["output_tokens"] = json!(6000);
    session.context = 20_020;
    session.prompt("Go on.").reply("Done.").save(&home);
    let profile = home.json(&["profile"]);
    let thinking = list(&profile["items"]).iter().find(|item| item["category"] == "thinking").unwrap();
    assert_eq!(thinking["basis"], "estimated");
    assert_eq!(profile["calls"][1]["fitted_tokens"].as_i64(), thinking["tokens"].as_i64().map(|tokens| -tokens));
}

#[test]
fn history_that_is_written_again_is_reported_and_counts_once() {
    let home = Home::new();
    let mut session = three_turns(&home);
    session.records.extend(session.records[..4].to_vec());
    session.save(&home);
    let profile = home.json(&["profile"]);
    let notice = list(&profile["notices"]).iter().find(|notice| notice["code"] == "repeated-history").unwrap();
    assert!(notice["message"].as_str().unwrap().contains("4 earlier messages") && notice["line"] == 13, "{notice}");
    assert_eq!(list(&profile["calls"]).len(), 6);
}
