//! Gateways that repeat one id or report no usage.

use serde_json::{Value, json};

use super::{at_each_call, status, turn};
use crate::support::session::Session;
use crate::support::{Home, list, notice_codes};

fn through_gateway(home: &Home, change: impl Fn(&mut Value)) -> String {
    let mut session = Session::new(home);
    turn(&mut session, "a.rs", 30_000);
    session.context += 20;
    session.prompt("Fix it.").edit("a.rs").shell("cargo test", "test result: ok. 3 passed; 0 failed").reply("Fixed.");
    let replies = session.records.iter_mut().filter(|record| record["type"] == "assistant");
    replies.for_each(|reply| change(&mut reply["message"]));
    session.save(home)
}

#[test]
fn calls_that_share_one_id_are_told_apart() {
    let (plain, relayed) = (Home::new(), Home::new());
    through_gateway(&plain, |_| {});
    through_gateway(&relayed, |message| message["id"] = json!("relay"));
    let reads = |home: &Home| at_each_call(&home.json(&["profile"]), "file_reads");
    assert_eq!((reads(&relayed).len(), reads(&relayed)), (5, reads(&plain)));
    assert_eq!(relayed.json(&["sessions"])["totals"], plain.json(&["sessions"])["totals"]);
    assert_eq!(relayed.json(&["profile", "--all"])["calls"], 5);
}

#[test]
fn without_usage_the_sizes_are_estimated_and_the_work_is_still_carried() {
    for id in [None, Some("relay")] {
        let home = Home::new();
        let path = through_gateway(&home, |message| {
            message["usage"] = json!({"input_tokens": 0, "output_tokens": 0});
            id.iter().for_each(|id| message["id"] = json!(id));
        });
        let plan = home.json(&["plan"]);
        let context = plan["context_tokens"].as_u64().unwrap();
        assert!((42_000..55_000).contains(&context) && plan["context_basis"] == "estimated", "{context}");
        assert!(notice_codes(&plan).contains(&"usage-missing"));
        let line = plan["compact_instruction"].as_str().unwrap();
        assert!(line.contains("a.rs") && line.contains("cargo test"), "{line}");

        let profile = home.json(&["profile"]);
        assert!(list(&profile["calls"]).iter().all(|call| call["basis"] == "estimated"));
        let row = &home.json(&["sessions"])["sessions"][0];
        assert_eq!(
            [&row["calls"], &row["peak_tokens"], &row["cost"]],
            [&json!(5), &profile["peak_tokens"], &Value::Null]
        );
        let shown = status(&home, &path, json!({"context_window": {"current_usage": {"input_tokens": 0}}}));
        assert!(
            shown.contains(&format!(" {}k/367k", (context + 500) / 1000)) && shown.contains("estimated"),
            "{shown}"
        );
    }
}

#[test]
fn usage_that_comes_only_with_the_last_part_is_measured() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Go.").reply("First part.");
    let whole = session.records[1]["message"].clone();
    session.records[1]["message"]["usage"] = json!({"input_tokens": 0});
    session.records[1]["message"]["stop_reason"] = Value::Null;
    session.push(json!({"type": "assistant", "message": whole})).save(&home);
    let profile = home.json(&["profile"]);
    assert_eq!((&profile["context_tokens"], &profile["context_basis"]), (&json!(20_000), &json!("measured")));
    assert_eq!((at_each_call(&profile, "unattributed"), notice_codes(&profile)), (vec![0], vec![]));
}

#[test]
fn one_reply_without_usage_among_measured_ones_is_no_call() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Go.").reply("On it.").edit("a.rs").records[2]["message"]["usage"] = json!({"input_tokens": 0});
    session.reply("Done.").save(&home);
    let row = &home.json(&["sessions"])["sessions"][0];
    assert!(row["calls"] == 2 && row["cost"].is_number(), "{row}");
    assert!(home.json(&["plan"])["compact_instruction"].as_str().unwrap().contains("a.rs"));
}
