//! `ctxplan sessions --active`, and which session is "this one".

use std::fs;
use std::io::{BufReader, Write};
use std::process::Stdio;

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list, now, set_modified};

/// One whose only call had this context, so many minutes ago.
fn live(home: &Home, id: &str, context: u64, minutes_ago: i64) -> Session {
    let mut session = Session::new(home);
    (session.id, session.context) = (id.to_owned(), context);
    session.wait(27 * 24 * 3600 + (180 - minutes_ago) * 60 - 2).prompt("Go on.").reply("Done.");
    session
}

fn marked(mut session: Session, marks: Value) -> Session {
    for record in &mut session.records {
        record.as_object_mut().unwrap().extend(marks.as_object().unwrap().clone());
    }
    session
}

fn column(report: &Value, key: &str) -> Value {
    list(&report["sessions"]).iter().map(|session| session[key].clone()).collect()
}

#[test]
fn the_nearest_to_compacting_comes_first_with_what_is_left_and_its_cache() {
    let home = Home::new();
    live(&home, "roomy", 120_000, 2).save(&home);
    live(&home, "full", 349_000, 30).save(&home);
    live(&home, "old", 360_000, 25 * 60).save(&home);
    let report = home.json(&["sessions", "--active"]);
    assert_eq!(column(&report, "current_tokens"), json!([349_000, 120_000]));
    assert_eq!(column(&report, "left_tokens"), json!([18_000, 247_000]));
    assert!(report["sessions"][0]["cache_until"].is_null());
    assert!(report["sessions"][1]["cache_until"].as_str().unwrap().starts_with("2026-12-28T12:0"));
    assert_eq!(home.json(&[])["latest_session"]["session"], "full");
}

#[test]
fn a_file_that_was_not_written_in_the_last_day_is_not_opened() {
    let home = Home::new();
    live(&home, "fresh", 50_000, 2).save(&home);
    set_modified(live(&home, "untouched", 50_000, 2).save(&home), now() - SignedDuration::from_hours(25));
    assert_eq!(column(&home.json(&["sessions", "--active"]), "id"), json!(["fresh"]));
}

#[test]
fn this_session_is_one_that_was_typed_in_and_teammates_follow_their_lead() {
    let home = Home::new();
    marked(live(&home, "lead", 50_000, 40), json!({"teamName": "refunds"})).save(&home);
    marked(live(&home, "mate", 300_000, 20), json!({"teamName": "refunds", "agentName": "tester"})).save(&home);
    marked(live(&home, "script", 100_000, 1), json!({"entrypoint": "sdk-cli"})).save(&home);
    let report = home.json(&["sessions", "--active"]);
    assert_eq!(column(&report, "kind"), json!(["headless", "interactive", "teammate"]));
    assert_eq!(column(&report, "lead"), json!([null, null, "lead"]));
    assert_eq!(home.json(&["plan"])["session"], "lead");
}

#[test]
fn watching_shows_what_is_added() {
    let home = Home::new();
    let mut session = live(&home, "growing", 50_000, 2);
    let (path, written) = (session.save(&home), session.text().len());
    let mut watcher = home.command(&["sessions", "--watch", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let views = serde_json::Deserializer::from_reader(BufReader::new(watcher.stdout.take().unwrap())).into_iter();
    let mut sizes = views.map(|view| column(&view.unwrap(), "current_tokens"));
    let first = sizes.next();
    let added = session.prompt("More.").reply("Done.").text().split_off(written);
    fs::File::options().append(true).open(&path).unwrap().write_all(added.as_bytes()).unwrap();
    set_modified(&path, now());
    let second = sizes.find(|size| Some(size) != first.as_ref() && *size != json!([]));
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert_eq!((first, second), (Some(json!([50_000])), Some(json!([50_500]))));
}
