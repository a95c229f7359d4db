//! `ctxplan recall`.

use serde_json::Value;

use crate::support::session::Session;
use crate::support::{Home, list};

fn compacted_session(home: &Home) {
    let mut session = Session::new(home);
    session.prompt("The ticket is SHOP-4821; its total is off by a cent.").reply("退款金额不能为负数。");
    let log =
        format!("{}error: ECONNRESET from the ledger, key=sk-ant-api03-{}\n", "fine\n".repeat(500), "a1B2".repeat(20));
    session.shell("cargo test", &log).reply("The café's total is wrong.").compact("auto", "Summary.");
    session.prompt("The ticket after this one is SHOP-9999.").reply("Noted.").save(home);
}

fn texts(recall: &Value) -> Vec<&str> {
    list(&recall["excerpts"]).iter().map(|excerpt| excerpt["text"].as_str().unwrap()).collect()
}

#[test]
fn it_finds_what_was_compacted_away_with_its_date() {
    let home = Home::new();
    compacted_session(&home);
    let recall = home.json(&["recall", "ticket number"]);
    assert_eq!(texts(&recall), ["The ticket is SHOP-4821; its total is off by a cent."]);
    assert_eq!([&recall["excerpts"][0]["time"], &recall["excerpts"][0]["source"]], ["2026-12-01T09:00:01Z", "user"]);
    assert_eq!(texts(&home.json(&["recall", "ticket", "--whole"])).len(), 2);
}

#[test]
fn an_excerpt_is_short_and_masks_secrets() {
    let home = Home::new();
    compacted_session(&home);
    let recall = home.json(&["recall", "econnreset"]);
    let [text] = texts(&recall)[..] else { panic!("{recall}") };
    assert!(text.contains("ECONNRESET from the ledger") && text.len() < 600 && !text.contains("a1B2a1B2"), "{text}");
}

#[test]
fn it_reads_chinese_and_accents() {
    let home = Home::new();
    compacted_session(&home);
    assert_eq!(texts(&home.json(&["recall", "退款金额"])), ["退款金额不能为负数。"]);
    assert_eq!(texts(&home.json(&["recall", "CAFÉ"])), ["The café's total is wrong."]);
}

#[test]
fn the_excerpts_stay_within_the_budget() {
    let home = Home::new();
    compacted_session(&home);
    let (all, few) = (home.json(&["recall", "total"]), home.json(&["recall", "total", "--max-tokens", "60"]));
    assert_eq!([texts(&all).len(), texts(&few).len()], [2, 1]);
    assert!(few["tokens"].as_u64() <= Some(60));
}

#[test]
fn no_match_is_an_answer() {
    let home = Home::new();
    compacted_session(&home);
    let run = home.run(&["recall", "zeppelin"]);
    assert!(run.code == 0 && run.stdout.contains("zeppelin"), "{run:?}");
}
