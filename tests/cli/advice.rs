//! How `ctxplan review` tests its advice, writes it, and follows it up.

use serde_json::{Value, json};

use crate::review::{list_skills, session_on};
use crate::support::session::Session;
use crate::support::{Home, list, run_with_input, snapshot};

const USER_SETTINGS: &str = ".claude/settings.json";
const LOCAL_SETTINGS: &str = "shop/.claude/settings.local.json";
/// As some editors save it.
const UNTIDY: &str = "\u{feff}{\r\n\t\"theme\" : \"dark\"\r\n}";

/// A session whose pauses outlast the five-minute cache.
fn pausing(home: &Home, day: i64) -> Session {
    let mut session = session_on(home, day, 60_000);
    (0..12).for_each(|_| _ = session.pause(900).chat(1, 500));
    session
}

fn with_pauses(days: std::ops::Range<i64>) -> Home {
    let home = Home::new();
    days.for_each(|day| _ = pausing(&home, day).save(&home));
    home
}

/// A session that is offered the project's skill `draw`.
fn with_skill(home: &Home, day: i64) -> Session {
    home.write("shop/.claude/skills/draw/SKILL.md", "---\ndescription: Draws.\n---\nDraw it.\n");
    home.write("shop/.claude/skills/paint/SKILL.md", "---\ndescription: Paints.\n---\nPaint it.\n");
    let mut session = session_on(home, day, 26_000);
    list_skills(&mut session, &["draw", "paint"]);
    session.chat(20, 500);
    session
}

fn ids(rows: &Value) -> Vec<&str> {
    list(rows).iter().map(|row| row["id"].as_str().unwrap()).collect()
}

fn row<'a>(rows: &'a Value, id: &str) -> &'a Value {
    list(rows).iter().find(|row| row["id"] == id).unwrap_or_else(|| panic!("no {id} in {rows}"))
}

/// Applies a change at noon on 5 December.
fn apply_on_day_4(home: &Home, id: &str) {
    let mut command = home.command(&["review", "--apply", "--only", id, "--json"]);
    assert_eq!(run_with_input(command.env("CTXPLAN_NOW", "2026-12-05T12:00:00Z"), "").json()["written"], true);
}

#[test]
fn no_advice_needs_foresight() {
    let home = Home::new();
    for day in 0..4 {
        session_on(&home, day, 20_000).chat(5, 20_000).pause(7200).chat(40, 500).save(&home);
    }
    assert!(home.json(&["whatif", "--all", "--compact-before-breaks"])["saving"].as_f64() > Some(0.1));
    for report in [home.json(&["review"])["changes"].take(), home.json(&["profile"])["diagnosis"]["advice"].take()] {
        assert!(!list(&report).is_empty() && !report.to_string().contains("before-breaks"), "{report}");
    }
}

#[test]
fn a_rule_pays_for_its_false_alarms() {
    let saving = |flag: &str, calls_after: usize| {
        let home = Home::new();
        session_on(&home, 0, 20_000).chat(2, 200_000).pause(7200).chat(calls_after, 500).save(&home);
        home.json(&["whatif", flag])["saving"].as_f64().unwrap()
    };
    assert!(saving("--compact-after-breaks", 1) < 0.0 && saving("--compact-after-breaks", 40) > 0.2);
    assert!(saving("--compact-at-turn-ends", 0) < 0.0 && saving("--compact-at-turn-ends", 40) > 0.2);
}

#[test]
fn what_did_not_hold_on_the_later_half_is_not_advised() {
    let home = with_pauses(0..8);
    let review = home.json(&["review"]);
    assert!(row(&review["changes"], "cache")["delivered"].as_f64() > Some(0.3));
    assert!(home.run(&["review"]).stdout.contains("Chosen on the first 4 sessions"));

    (4..8).for_each(|day| _ = session_on(&home, day, 60_000).chat(12, 500).save(&home));
    let review = home.json(&["review", "--backtest"]);
    let tested = row(&review["backtest"], "cache");
    assert!(tested["promised"].as_f64() > Some(0.3) && tested["delivered"].as_f64() < Some(0.0), "{tested}");
    let later = home.json(&["whatif", "--all", "--since", "2026-12-05", "--set", "promptCacheTtl=1h"]);
    assert_eq!(tested["delivered"], later["saving"]);
    assert!(!ids(&review["changes"]).contains(&"cache"));
    assert!(home.run(&["review", "--backtest"]).stdout.contains("did not hold"));
}

#[test]
fn a_saving_that_hangs_on_one_session_is_not_advised() {
    let home = with_pauses(0..1);
    (1..5).for_each(|day| _ = session_on(&home, day, 20_000).chat(3, 500).save(&home));
    assert!(home.json(&["whatif", "--all", "--set", "promptCacheTtl=1h"])["saving"].as_f64() > Some(0.3));
    assert!(!ids(&home.json(&["review"])["changes"]).contains(&"cache"));
}

#[test]
fn the_backtest_names_what_was_called_after_all() {
    let home = Home::new();
    (0..7).for_each(|day| _ = with_skill(&home, day).save(&home));
    with_skill(&home, 7).skill("paint", "Paint it.").reply("Painted.").save(&home);
    let review = home.json(&["review", "--backtest"]);
    assert_eq!(row(&review["backtest"], "unused")["called_later"], json!(["skill:paint"]));
    assert_eq!(row(&review["changes"], "unused")["turns_off"], json!(["skill:draw"]));
}

#[test]
fn a_setting_is_written_once_and_undo_restores_every_byte() {
    let home = with_pauses(0..4);
    home.write(USER_SETTINGS, UNTIDY);
    let before = snapshot(&home);
    assert!(home.run(&["review", "--apply", "--diff"]).stdout.contains("\"promptCacheTtl\": \"1h\""));
    assert!(snapshot(&home) == before);

    assert!(home.run(&["review", "--apply", "--only", "cache"]).stdout.starts_with("Wrote 1 change to ~/.claude/"));
    assert!(home.read(USER_SETTINGS).contains("promptCacheTtl"));
    assert!(!ids(&home.json(&["review"])["changes"]).contains(&"cache"));
    assert_eq!(home.run(&["review", "--apply", "--only", "cache"]).code, 2);

    assert_eq!(home.run(&["undo"]).code, 0);
    assert_eq!(home.read(USER_SETTINGS), UNTIDY);
    assert!(ids(&home.json(&["review"])["changes"]).contains(&"cache"));
}

#[test]
fn undo_keeps_what_the_client_has_written_since() {
    let home = with_pauses(0..4);
    home.run(&["review", "--apply", "--only", "cache"]);
    home.write(USER_SETTINGS, r#"{"promptCacheTtl": "1h", "theme": "dark"}"#);
    assert_eq!(home.run(&["undo"]).code, 0);
    assert_eq!(serde_json::from_str::<Value>(&home.read(USER_SETTINGS)).unwrap(), json!({"theme": "dark"}));
}

#[test]
fn the_advice_for_one_project_goes_to_its_local_settings() {
    let home = with_pauses(0..4);
    assert_eq!(home.json(&["review", "--in-project", ".", "--apply", "--only", "cache"])["written"], true);
    assert!(home.read(LOCAL_SETTINGS).contains("promptCacheTtl") && !home.path(USER_SETTINGS).exists());
    home.run(&["undo"]);
    assert!(!home.path(LOCAL_SETTINGS).exists());
}

#[test]
fn a_setting_that_is_outranked_or_cannot_be_merged_is_not_written() {
    for (file, text, cause) in [
        (LOCAL_SETTINGS, r#"{"promptCacheTtl": "5m"}"#, "settings.local.json"),
        (USER_SETTINGS, "{ // Mine.", "settings.json"),
    ] {
        let home = with_pauses(0..4);
        home.write(file, text);
        let before = snapshot(&home);
        let run = home.run(&["review", "--apply", "--only", "cache"]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
        assert!(snapshot(&home) == before);
    }
}

#[test]
fn a_line_that_the_instructions_have_is_not_advised_again() {
    let home = Home::new();
    for day in 0..4 {
        let mut session = session_on(&home, day, 20_000);
        session.prompt("Look.");
        (0..6).for_each(|_| session.read("src/pay.rs", &"let total = round(net);\n".repeat(900)).context += 9000);
        session.chat(20, 500).save(&home);
    }
    let change = row(&home.json(&["review"])["changes"], "rereads").clone();
    assert_eq!((&change["way"], &change["can_apply"]), (&json!("instruction"), &json!(false)));
    home.write("shop/CLAUDE.md", format!("# Shop\n\n- {}\n", change["command"].as_str().unwrap()));
    assert!(!ids(&home.json(&["review"])["changes"]).contains(&"rereads"));
}

#[test]
fn later_reviews_hold_a_change_to_its_promise() {
    let home = with_pauses(0..4);
    apply_on_day_4(&home, "cache");
    assert!(home.run(&["review"]).stdout.replace('\n', " ").contains("too early to tell"));
    for day in 5..8 {
        let mut session = session_on(&home, day, 60_000);
        for _ in 0..12 {
            let usage = &mut session.wait(900).chat(1, 500).last()["message"]["usage"];
            usage["cache_creation"] = json!({"ephemeral_1h_input_tokens": usage["cache_creation_input_tokens"]});
        }
        session.save(&home);
    }
    let applied = home.json(&["review"])["applied"][0].take();
    let miss = applied["delivered"].as_f64().unwrap() - applied["promised"].as_f64().unwrap();
    assert!(applied["state"] == "shown" && applied["sessions"] == 3 && miss.abs() < 0.02, "{applied}");
    home.write(USER_SETTINGS, "{}");
    assert_eq!(home.json(&["review"])["applied"][0]["state"], "not_in_force");
}

#[test]
fn what_was_turned_off_and_is_asked_for_comes_with_the_way_back() {
    let home = Home::new();
    (0..4).for_each(|day| _ = with_skill(&home, day).save(&home));
    apply_on_day_4(&home, "unused");
    session_on(&home, 6, 24_000).prompt("Use /paint on the logo.").reply("I cannot.").save(&home);
    let applied = home.json(&["review"])["applied"][0].take();
    let [sentence] = list(&applied["asked_for"]) else { panic!("{applied}") };
    assert!(["paint", "skillOverrides", "settings.json"].iter().all(|word| sentence.to_string().contains(word)));
}

#[test]
fn what_subagents_load_at_startup_counts_towards_a_saving() {
    let dollars_saved = |is_listed_to_subagents: bool| {
        let home = Home::new();
        for day in 0..4 {
            let (session, mut agent) = (with_skill(&home, day), session_on(&home, day, 26_000));
            agent.id = format!("helper-{day}");
            if is_listed_to_subagents {
                list_skills(&mut agent, &["draw", "paint"]);
            }
            session.save(&home);
            agent.chat(20, 500).save_under(&session, json!({"agentType": "general-purpose"}), &home);
        }
        let review = home.json(&["review"]);
        row(&review["changes"], "unused")["saving"].as_f64().unwrap() * review["cost"].as_f64().unwrap()
    };
    assert!(dollars_saved(true) > 1.8 * dollars_saved(false));
}

#[test]
fn flaws_of_the_record_take_one_line() {
    let home = with_pauses(0..4);
    for day in 0..4 {
        let session = pausing(&home, day);
        home.write(session.save(&home), format!("not JSON\n{}", session.text()));
    }
    for command in ["review", "sessions", "tune"] {
        assert_eq!(home.run(&[command]).stderr, "note: the record has damaged lines; --verbose says more\n");
        assert_eq!(home.run(&[command, "--verbose"]).stderr.matches("line 1:").count(), 4);
    }
    assert!(home.run(&["review"]).stdout.lines().count() <= 15);
}
