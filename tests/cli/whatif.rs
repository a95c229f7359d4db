//! `ctxplan whatif`. The pairs in `tests/conformance` hold it to the real client; these hold it to arithmetic.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list};

const READ: f64 = 0.5e-6;
const WRITE: f64 = 6.25e-6;

fn figure(report: &Value, side: &str, key: &str) -> f64 {
    report[side][key].as_f64().unwrap_or_else(|| panic!("{report}"))
}

fn change(report: &Value, key: &str) -> f64 {
    figure(report, "changed", key) - figure(report, "baseline", key)
}

fn assumes(report: &Value, words: &str) -> bool {
    list(&report["assumptions"]).iter().any(|assumed| assumed.as_str().unwrap().contains(words))
}

/// Requests of four calls, each of which adds `step` tokens.
fn work(session: &mut Session, requests: usize, step: u64) {
    for number in 0..requests {
        session.prompt(&format!("Check batch {number}."));
        for _ in 0..3 {
            session.shell("make check", "ok").context += step - 500;
        }
        session.reply("Done.").context += step - 500;
    }
}

/// 200 calls that grow to 518k.
fn long_session(home: &Home) -> String {
    let mut session = Session::new(home);
    work(&mut session, 50, 2500);
    session.save(home)
}

#[test]
fn without_a_change_every_sample_is_its_record() {
    let home = Home::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sample-sessions")).unwrap() {
        let path = entry.unwrap().path().to_string_lossy().into_owned();
        if !path.ends_with(".jsonl") {
            continue;
        }
        let (report, totals) = (home.json(&["whatif", &path]), home.json(&["sessions", &path])["totals"].clone());
        assert_eq!(report["baseline"], report["changed"], "{path}");
        for key in ["context_tokens", "compactions"] {
            assert_eq!(report["baseline"][key], totals[key], "{path}");
        }
        assert_eq!([&report["saving_low"], &report["saving_high"]], [0.0, 0.0]);
    }
}

#[test]
fn a_dropped_file_saves_one_write_and_a_read_in_each_later_call() {
    let home = Home::new();
    let mut session = Session::new(&home);
    let text = "Keep each handler small.\n".repeat(300);
    let files = json!([{"path": session.file("CLAUDE.md"), "content": text}]);
    session.attach(json!({"type": "instructions", "files": files}), &text);
    work(&mut session, 5, 500);
    let path = session.save(&home);
    let size = home.json(&["profile", &path])["startup"][0]["tokens"].as_f64().unwrap();
    let report = home.json(&["whatif", &path, "--drop", "file:./CLAUDE.md"]);
    assert_eq!(change(&report, "context_tokens"), -size * 20.0);
    assert!((change(&report, "cost") + size * (WRITE + 19.0 * READ)).abs() < 1e-5, "{report}");
}

#[test]
fn todays_file_stands_in_where_the_transcript_records_none() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "@guide.md\n");
    home.write("shop/guide.md", "Keep each handler small.\n".repeat(300));
    let report = home.json(&["whatif", &long_session(&home), "--drop", "file:CLAUDE.md"]);
    assert!(change(&report, "context_tokens") < -200.0 * 1500.0 && assumes(&report, "today's stand in"), "{report}");
}

#[test]
fn a_smaller_window_costs_compactions_waiting_and_rules() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Start.").read("src/pay/a.rs", "a").rule(".claude/rules/pay.md", &["src/pay/**"], "Round down.");
    (0..6).for_each(|number| _ = session.read(&format!("src/other{number}.rs"), "b"));
    work(&mut session, 30, 2500);
    let report = home.json(&["whatif", &session.save(&home), "--set", "autoCompactWindow=200k"]);
    assert_eq!(["compactions", "wait_seconds", "rules_lost"].map(|key| change(&report, key)), [2.0, 312.0, 1.0]);
    assert!(report["saving_low"].as_f64() < report["saving"].as_f64() && assumes(&report, "a typical one"));
}

#[test]
fn a_session_compacts_to_its_own_size_and_a_wider_window_takes_that_away() {
    let home = Home::new();
    let mut session = Session::new(&home);
    work(&mut session, 15, 2500);
    work(session.compact("auto", "So far."), 10, 2500);
    let path = session.save(&home);
    let narrow = home.json(&["whatif", &path, "--set", "autoCompactWindow=120000"]);
    let sizes: Vec<u64> = list(&narrow["calls"]).iter().map(|call| call["changed_tokens"].as_u64().unwrap()).collect();
    assert!(sizes.windows(2).filter(|pair| pair[1] < pair[0]).all(|pair| pair[1] == 30_000), "{sizes:?}");
    assert!(change(&narrow, "compactions") > 0.0 && assumes(&narrow, "the session's own"));
    assert_eq!(home.json(&["whatif", &path, "--set", "autoCompactWindow=1M"])["changed"]["compactions"], 0);
}

#[test]
fn a_cap_pays_for_what_is_fetched_after_all() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Test it.").shell("cargo test --all", &"test pay::rounds ... ok\n".repeat(1000)).context += 12_000;
    work(&mut session, 10, 500);
    let path = session.save(&home);
    let report = home.json(&["whatif", &path, "--cap", "cargo test=1k"]);
    let cut = -change(&report, "context_tokens") / 40.0;
    let at_most = cut * (WRITE + 39.0 * READ);
    assert!(cut > 5000.0 && (0.6 * at_most..0.75 * at_most).contains(&-change(&report, "cost")), "{report}");
    for same in ["cargo=1000", "cd x && cargo test --all=1k"] {
        assert_eq!(home.json(&["whatif", &path, "--cap", same])["saving"], report["saving"]);
    }
}

#[test]
fn the_hour_cache_pays_only_across_pauses() {
    let saving = |pause: i64| {
        let home = Home::new();
        let mut session = Session::new(&home);
        for _ in 0..5 {
            work(&mut session, 2, 2500);
            session.pause(pause);
        }
        home.json(&["whatif", &session.save(&home), "--set", "promptCacheTtl=1h"])["saving"].as_f64().unwrap()
    };
    let savings = [60, 1200, 7200].map(saving);
    assert!(savings[0] < 0.0 && savings[1] > 0.2 && savings[2] < 0.0, "{savings:?}");
}

#[test]
fn a_compaction_comes_before_a_break_only_where_it_pays() {
    let home = Home::new();
    let mut session = Session::new(&home);
    work(&mut session, 1, 500);
    work(session.pause(7200), 25, 2500);
    work(session.pause(7200), 1, 500);
    let path = session.save(&home);
    for flags in [&["--compact-before-breaks"][..], &["--set", "promptCacheTtl=1h"]] {
        let report = home.json(&[&["whatif", &path], flags].concat());
        assert_eq!(["compactions", "wait_seconds"].map(|key| change(&report, key)), [1.0, 0.0], "{flags:?}");
    }
    let awake = home.json(&["whatif", &path, "--set", "promptCacheTtl=1h", "--set", "idleCompaction=false"]);
    assert_eq!(change(&awake, "compactions"), 0.0);
}

#[test]
fn an_idle_compaction_comes_only_where_the_client_can_make_one() {
    let compactions = |entrypoint: &str, settings: &str| {
        let home = Home::new();
        home.write(".claude/settings.json", settings);
        let mut session = Session::new(&home);
        session.chat(12, 25_000).pause(7200).chat(1, 500);
        session.records.iter_mut().for_each(|record| record["entrypoint"] = json!(entrypoint));
        change(&home.json(&["whatif", &session.save(&home), "--set", "promptCacheTtl=1h"]), "compactions")
    };
    let off = r#"{"env": {"DISABLE_AUTO_COMPACT": "1"}}"#;
    assert_eq!([compactions("cli", "{}"), compactions("sdk-cli", "{}"), compactions("cli", off)], [1.0, 0.0, 0.0]);
}

#[test]
fn a_value_outside_the_clients_bounds_acts_as_the_bound() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Test it.");
    for lines in [140, 190, 1000] {
        session.shell("cargo test", &"test pay::rounds ... ok\n".repeat(lines)).context += 12 * lines as u64;
    }
    let path = session.chat(10, 500).save(&home);
    let under = |setting: &str| home.json(&["whatif", &path, "--set", setting]);
    let [low, bound, variable] =
        ["bashOutputMaxChars=2500", "bashOutputMaxChars=4000", "env.BASH_MAX_OUTPUT_LENGTH=2500"].map(under);
    assert!(low["changed"] == bound["changed"] && variable["saving"].as_f64() > bound["saving"].as_f64());
    assert_eq!(low["changes"][0], "with bashOutputMaxChars=2500, which Claude Code takes as 4000");
}

#[test]
fn clearing_compacting_and_delegating_each_have_a_price() {
    let home = Home::new();
    let path = long_session(&home);
    // Each request takes eight lines.
    let (second, middle, last) = ("9", "201", "393");
    let saving = |flag, line| home.json(&["whatif", &path, flag, line])["saving"].as_f64().unwrap();
    assert!(saving("--clear", middle) > saving("--compact", middle) && saving("--compact", middle) > 0.2);
    assert!(saving("--clear", second) < 0.0 && saving("--compact", second) < 0.0);
    assert_eq!(saving("--clear", "203"), saving("--clear", middle));
    assert!(saving("--delegate", second) > 0.0);
    let delegated = home.json(&["whatif", &path, "--delegate", last]);
    assert_eq!(list(&delegated["calls"]).iter().filter(|call| call["changed_tokens"].is_null()).count(), 2);
    assert!(assumes(&delegated, "pays the startup load"));
}

#[test]
fn a_model_without_a_price_has_a_saving_and_no_cost() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.model = "claude-opus-9".to_owned();
    work(&mut session, 30, 2500);
    let arguments = ["whatif", &session.save(&home), "--set", "autoCompactWindow=200k"];
    let report = home.json(&arguments);
    assert!(report["changed"]["cost"].is_null() && report["saving"].as_f64() > Some(0.1), "{report}");
    assert!(!home.run(&arguments).stdout.contains('$'));
}

#[test]
fn an_old_client_did_not_pay_for_a_tool_that_it_lacked() {
    let saved = |version: &str| {
        let home = Home::new();
        let mut session = Session::new(&home);
        session.version = version.to_owned();
        work(&mut session, 1, 500);
        -change(&home.json(&["whatif", &session.save(&home), "--drop", "tool:ScheduleWakeup"]), "context_tokens")
    };
    assert_eq!(["2.1.358", "2.1.100"].map(saved), [4.0 * 1792.0, 0.0]);
}

#[test]
fn a_change_that_cannot_be_tried_is_an_error_that_helps() {
    let home = Home::new();
    let path = long_session(&home);
    let mistakes: [(&[&str], &str); 10] = [
        (&["--set", "theme=dark"], "bashOutputMaxChars"),
        (&["--set", "autoCompactWindow=5"], "from 100k"),
        (&["--set", "promptCacheTtl=2h"], "5m, 1h"),
        (&["--set", "modelSettings.haiku.autoCompactWindow=150k"], "there are claude-opus-5"),
        (&["--drop", "guide.md"], "a colon"),
        (&["--drop", "skill:ship"], "no skill `ship`"),
        (&["--drop", "tool:Hammer"], "there are Agent"),
        (&["--cap", "pytest=1k"], "there are make check"),
        (&["--clear", "9999"], "ends on line 400"),
        (&["--since", "1w"], "add --all"),
    ];
    for (flags, hint) in mistakes {
        let run = home.run(&[&["whatif", &path], flags].concat());
        assert!(run.code == 2 && run.stderr.contains(hint), "{flags:?}: {run:?}");
    }
}
