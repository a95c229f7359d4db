//! The sample sessions show what sample-sessions/README.md says they do.

use serde_json::Value;

use crate::support::{Home, list};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-sessions");
const DIAGNOSES: [&str; 5] = ["startup", "reads", "output", "history", "healthy"];

fn report(command: &str, session: &str) -> Value {
    let [session, project, claude_dir] =
        [&format!("{session}.jsonl"), "shop", "home/.claude"].map(|name| format!("{SAMPLES}/{name}"));
    Home::new().json(&[command, &session, "--project", &project, "--claude-dir", &claude_dir])
}

/// The fate of the rule or skill whose path or name ends so.
fn fate<'a>(survival: &'a Value, kind: &str, ending: &str) -> Option<&'a str> {
    let is_named = |row: &Value| {
        ["path", "name"]
            .iter()
            .filter_map(|key| row[key].as_str())
            .any(|name| name.replace('\\', "/").ends_with(ending))
    };
    list(survival).iter().find(|row| row["kind"] == kind && is_named(row))?["fate"].as_str()
}

#[test]
fn each_diagnosis_has_its_session() {
    for name in DIAGNOSES {
        assert_eq!(report("profile", name)["diagnosis"]["profile"], name);
    }
}

#[test]
fn counted_text_explains_nearly_all_of_every_call() {
    for name in DIAGNOSES.into_iter().chain(["about-to-compact", "two-compactions"]) {
        for call in list(&report("profile", name)["calls"]) {
            let unattributed = call["categories"]["unattributed"].as_i64().unwrap_or(0).unsigned_abs();
            assert!(unattributed * 100 <= call["context_tokens"].as_u64().unwrap(), "{name}: {call}");
        }
    }
}

#[test]
fn the_session_about_to_compact_has_something_to_lose() {
    let plan = report("plan", "about-to-compact");
    assert_eq!(plan["trigger_tokens"], 367_000);
    assert_eq!(plan["context_tokens"].as_u64().unwrap() / 1000, 341);
    assert_eq!(fate(&plan["survival"], "rule", "rules/payments.md"), Some("lost"));
    assert_eq!(fate(&plan["survival"], "rule", "src/db/CLAUDE.md"), Some("lost"));
    assert_eq!(fate(&plan["survival"], "skill", "release"), Some("truncated"));
    for kept in ["Keep the v1 endpoint as it is", "Never use floats", "Own line"] {
        assert!(plan["compact_instruction"].as_str().unwrap().contains(kept), "{kept}");
    }
}

#[test]
fn the_session_with_two_compactions_shows_their_price() {
    let profile = report("profile", "two-compactions");
    let [first, second] = list(&profile["compactions"]) else { panic!("not two compactions") };
    assert_eq!([&first["trigger"], &second["trigger"]], ["auto", "manual"]);
    assert_eq!(fate(&first["survival"], "rule", "rules/payments.md"), Some("lost"));
    assert!(first["lost_constraints"].to_string().contains("Never run shopctl against production"));
    assert!(first["reread_tokens"].as_u64().unwrap() > 10_000);
    assert!(list(&profile["cache_rebuilds"]).iter().any(|rebuild| rebuild["idle_seconds"].as_u64() > Some(3600)));
}
