//! `ctxplan recall --all` and `--timeline`.

use serde_json::{Value, json};

use crate::review::session_on;
use crate::support::session::Session;
use crate::support::{Home, list};

fn column(report: &Value, key: &str) -> Value {
    list(&report["excerpts"]).iter().map(|excerpt| excerpt[key].clone()).collect()
}

#[test]
fn every_session_is_searched_and_what_was_said_comes_before_tool_output() {
    let home = Home::new();
    session_on(&home, 1, 20_000).prompt("Set the Rétry limit to three.").reply("Done.").save(&home);
    session_on(&home, 2, 20_000).prompt("Run it.").shell("make", "rétry limit reached").save(&home);
    session_on(&home, 3, 20_000).prompt("Something else.").reply("Done.").save(&home);
    let found = home.json(&["recall", "--all", "rétry limit"]);
    assert_eq!(column(&found, "session"), json!(["session-01", "session-02"]));
    assert!(home.run(&["recall", "--all", "rétry limit"]).stdout.contains("claude --resume session-01"));
    assert_eq!(
        column(&home.json(&["recall", "--all", "rétry", "--since", "2026-12-03"]), "source"),
        json!(["tool_result"])
    );
    assert!(home.run(&["recall", "--all", "walrus"]).stdout.contains("not found in 3 sessions"));
}

#[test]
fn a_word_is_found_however_json_spells_it() {
    let home = Home::new();
    let text = Session::new(&home).prompt("Ask the café.").reply("Done.").text().replace('é', "\\u00E9");
    home.write(format!("{}/escaped.jsonl", home.project_store()), text);
    assert_eq!(column(&home.json(&["recall", "--all", "café"]), "session"), json!(["escaped"]));
}

#[test]
fn a_transcript_in_utf16_hides_no_match_and_keeps_its_own() {
    let home = Home::new();
    session_on(&home, 1, 20_000).prompt("Set the retry limit to three.").reply("Done.").save(&home);
    let text = format!("\u{feff}{}", Session::new(&home).prompt("Ask the walrus.").reply("Done.").text());
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    home.write(format!("{}/wide.jsonl", home.project_store()), bytes);
    assert_eq!(column(&home.json(&["recall", "--all", "walrus"]), "session"), json!(["wide"]));
    assert_eq!(column(&home.json(&["recall", "--all", "retry limit budget"]), "session"), json!(["session-01"]));
}

fn timeline(write: impl FnOnce(&mut Session) -> &mut Session) -> Value {
    let home = Home::new();
    write(&mut Session::new(&home)).shell("git commit TODO.md", "Done.").save(&home);
    home.json(&["recall", "--timeline", "commit TODO"])
}

#[test]
fn words_that_were_in_the_window_are_not_blamed_on_a_compaction() {
    let found = timeline(|session| {
        session.chat(1, 500).compact("auto", "Pending: commit the TODO.md file").prompt("do not commit the TODO.md")
    });
    assert_eq!(column(&found, "source"), json!(["summary", "user", "tool_input"]));
    assert_eq!(found["in_window"], true);
    assert!(found["verdict"].as_str().unwrap().contains("No compaction took them"));
}

#[test]
fn the_compaction_that_took_the_words_is_named() {
    let found = timeline(|session| {
        session.prompt("do not commit the TODO.md").reply("Fine.").chat(1, 500).compact("auto", "So far.")
    });
    assert_eq!(column(&found, "in_window"), json!([false, true]));
    assert!(found["verdict"].as_str().unwrap().starts_with("The compaction on line 5 took your words on line 1"));
}

#[test]
fn an_instruction_file_outlasts_a_compaction_and_silence_proves_nothing() {
    let found = timeline(|session| {
        let files = json!([{"path": session.file("CLAUDE.md"), "content": "Never commit TODO.md."}]);
        session.attach(json!({"type": "instructions", "files": files}), "Sent.").chat(1, 500).compact("auto", "So far.")
    });
    assert!(found["verdict"].as_str().unwrap().contains("in CLAUDE.md on line 1"), "{found}");
    let untold = timeline(|session| session.chat(1, 500));
    assert!(untold["in_window"].is_null());
    assert!(untold["verdict"].as_str().unwrap().contains("not found"));
}
