//! `ctxplan statusline`.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, now};

/// The fields that the client documents, with a warm cache.
fn input(session: &Session, path: &str) -> Value {
    json!({
        "session_id": session.id,
        "transcript_path": path,
        "cwd": session.cwd,
        "version": "2.1.358",
        "model": {"id": "claude-opus-5", "display_name": "Opus 5"},
        "workspace": {"current_dir": session.cwd, "project_dir": session.cwd},
        "context_window": {
            "context_window_size": 1_000_000,
            "current_usage": {"input_tokens": 1000, "cache_creation_input_tokens": 40_000, "cache_read_input_tokens": 300_000, "output_tokens": 50},
        },
        "prompt_cache": {"warm": true, "caching_observed": true, "ttl": "5m", "expires_at": 99_999_999_999_i64},
    })
}

fn at_341k() -> (Home, Session, Value) {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.context = 341_000;
    session.prompt("Hello").reply("Hi.").last()["message"]["stop_reason"] = json!("tool_use");
    let path = session.save(&home);
    let input = input(&session, &path);
    (home, session, input)
}

fn line(home: &Home, input: &Value) -> String {
    let run = home.run_with_input(&["statusline"], input.to_string());
    assert_eq!((run.code, run.stdout.lines().count()), (0, 1), "{run:?}");
    anstream::adapter::strip_str(run.stdout.trim_end()).to_string()
}

#[test]
fn it_measures_against_the_real_trigger() {
    let (home, _, mut input) = at_341k();
    assert_eq!(line(&home, &input), "Opus 5 · ███████░ 341k/367k · 26k left before compaction");
    home.write("shop/.claude/settings.json", r#"{"autoCompactWindow": 500000}"#);
    assert!(line(&home, &input).contains("341k/467k · 126k left"));
    home.write("shop/.claude/settings.json", r#"{"autoCompactEnabled": false}"#);
    assert!(line(&home, &input).contains("341k/1M · 659k left to the limit"));
    input["transcript_path"] = json!("gone.jsonl");
    assert!(line(&home, &input).contains("341k/1M"));
}

#[test]
fn after_a_compaction_the_old_size_never_shows() {
    let (home, mut session, mut input) = at_341k();
    let stale = input.clone();
    input["context_window"]["current_usage"] = Value::Null;
    assert_eq!(line(&home, &input), "Opus 5 · size known after the next reply · compacts at 367k");
    input["context_window"]["current_usage"] = json!({"input_tokens": 31_000});
    assert!(line(&home, &input).contains(" 31k/367k"));
    session.compact("manual", "So far.").save(&home);
    assert_eq!(line(&home, &stale), "Opus 5 · compacted: size known after the next reply");
    session.reply("Back.").save(&home);
    assert!(line(&home, &stale).contains(" 30k/367k"));
}

#[test]
fn a_cold_cache_is_told_by_the_client_or_by_the_clock() {
    let (home, mut session, mut input) = at_341k();
    input["prompt_cache"]["warm"] = json!(false);
    assert!(
        line(&home, &input)
            .ends_with("cache cold (about $2.13 to go on), /compact now: about $0.46, repaid in 5 calls")
    );
    input["prompt_cache"]["caching_observed"] = json!(false);
    assert!(!line(&home, &input).contains("cold"));

    input.as_object_mut().unwrap().remove("prompt_cache");
    let mut after = |minutes: i64, for_an_hour: u64| {
        let call = session.records.last_mut().unwrap();
        call["timestamp"] = json!(now() - jiff::SignedDuration::from_mins(minutes));
        call["message"]["usage"]["cache_creation"] = json!({"ephemeral_1h_input_tokens": for_an_hour});
        session.save(&home);
        line(&home, &input).contains("cold")
    };
    assert_eq!([after(1, 0), after(10, 0), after(10, 341_000), after(70, 341_000)], [false, true, false, true]);
}

#[test]
fn it_looks_back_past_a_large_result() {
    let (home, mut session, mut input) = at_341k();
    input["context_window"] = json!({});
    session.context = 350_000;
    session.shell("cat big", &"x".repeat(1 << 20)).save(&home);
    assert!(line(&home, &input).contains("350k/367k"));
}

#[test]
fn bad_input_still_exits_0_and_names_stay_text() {
    let (home, _, mut input) = at_341k();
    for bad in ["", "{", "[]", "{\"model\": 3, \"context_window\": {\"current_usage\": 7}}"] {
        let run = home.run_with_input(&["statusline"], bad);
        assert!(run.code == 0 && !run.stderr.contains("panicked"), "{run:?}");
    }
    input["model"]["display_name"] = json!("a\u{7}\nb");
    assert!(line(&home, &input).starts_with("a b · "));
}

#[test]
fn half_an_emoji_in_the_input_or_the_settings_changes_nothing() {
    let (home, _, mut input) = at_341k();
    home.write(".claude/settings.json", r#"{"autoCompactWindow": 500000, "note": "\ud83d"}"#);
    input["session_name"] = "HALF".into();
    let line = home.run_with_input(&["statusline"], input.to_string().replace("HALF", r"\ud83d")).stdout;
    assert!(line.contains("341k/467k"), "{line}");
}

#[test]
fn a_dear_cold_start_is_announced_with_its_time() {
    let (home, mut session, mut input) = at_341k();
    let expiry = now() + jiff::SignedDuration::from_mins(4);
    input["prompt_cache"]["expires_at"] = json!(expiry.as_second());
    let advice = format!("cache until {}, cheaper to /compact before a break", &expiry.to_string()[11..16]);
    assert!(line(&home, &input).ends_with(&advice), "{}", line(&home, &input));
    session.context = 60_000;
    session.reply("Smaller.").save(&home);
    assert!(!line(&home, &input).contains("cache"));
}

#[test]
fn the_plans_limits_show_when_the_client_gives_them() {
    let (home, _, mut input) = at_341k();
    let limit = |used: f64| json!({"used_percentage": used, "resets_at": 1_798_794_000});
    input["rate_limits"] = json!({"five_hour": limit(23.4), "seven_day": limit(81.0)});
    assert!(line(&home, &input).ends_with(" · 5h 23% · 7d 81% until Fri 09:00"), "{}", line(&home, &input));
}

#[test]
fn a_compaction_is_priced_at_the_end_of_a_turn_only_where_the_rule_applies() {
    let (home, mut session, input) = at_341k();
    let mut at_turn_end = |context: u64| {
        session.context = context;
        session.reply("Done.").save(&home);
        line(&home, &input)
    };
    assert!(at_turn_end(341_000).ends_with("/compact now: about $0.46, repaid in 5 calls"));
    assert!(!at_turn_end(140_000).contains("/compact now"));
}
