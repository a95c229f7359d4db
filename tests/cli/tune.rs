//! `ctxplan tune`.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list, notice_codes};

/// Sets what the API recorded for the session's last call. Writes are cached for an hour.
fn record(session: &mut Session, context: u64, read: u64) {
    let call = session.records.iter_mut().rfind(|record| record["type"] == "assistant").unwrap();
    call["message"]["usage"] = json!({
        "input_tokens": 0,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": context - read,
        "cache_creation": {"ephemeral_1h_input_tokens": context - read},
        "output_tokens": 500,
    });
    session.context = context + 2000;
}

/// Calls that each read the last context and add 2,000 tokens, until the next would have `end`.
fn grow(session: &mut Session, end: u64) -> &mut Session {
    while session.context < end {
        let context = session.context;
        record(session.reply("Step."), context, context - 2000);
    }
    session
}

fn started(home: &Home) -> Session {
    let mut session = Session::new(home);
    record(session.prompt("Build it.").reply("Yes."), 40_000, 0);
    session
}

/// The worked example of docs/tuning.md: 401 calls, from 40,000 tokens to 840,000.
fn steady(home: &Home) -> Session {
    let mut session = started(home);
    grow(&mut session, 840_001);
    session
}

/// A real automatic compaction, which leaves this context.
fn compact(session: &mut Session, after: u64) -> &mut Session {
    record(session.compact("auto", "So far.").reply("On."), after, 28_000);
    session
}

fn point(report: &Value, thousands: u64) -> &Value {
    list(&report["curve"]).iter().find(|point| point["window"] == thousands * 1000).unwrap()
}

fn costs(report: &Value) -> [f64; 4] {
    [200, 300, 500, 1000].map(|window| point(report, window)["cost"].as_f64().unwrap())
}

#[test]
fn the_worked_example_holds_to_the_cent() {
    let home = Home::new();
    steady(&home).save(&home);
    let report = home.json(&["tune"]);
    assert_eq!(costs(&report), [40.8235, 47.5755, 64.8325, 101.2125]);
    assert_eq!([200, 300, 500, 1000].map(|window| &point(&report, window)["compactions"]), [7, 3, 1, 0]);
    assert_eq!([100, 130, 140].map(|window| &point(&report, window)["thrashes"]), [true, true, false]);
    assert_eq!([180, 250].map(|window| &point(&report, window)["cost"]), [40.2285, 44.0725]);
    assert_eq!([240, 250].map(|window| &point(&report, window)["compactions"]), [5, 5]);
    assert_eq!([&point(&report, 200)["wait_seconds"], &point(&report, 200)["reread_tokens"]], [7 * 156, 77_000]);
    let advice = &report["recommendation"];
    assert_eq!([&advice["cheapest_window"], &advice["window"]], [180_000, 240_000]);
    assert_eq!(advice["command"], "/autocompact 240k");
    assert_eq!(report["current"]["cost"], point(&report, 1000)["cost"]);
    assert_eq!(list(&report["curve"]).len(), 91);
}

#[test]
fn the_screen_gives_the_answer_then_the_line_to_type() {
    let home = Home::new();
    steady(&home).save(&home);
    insta::assert_snapshot!(home.run(&["tune"]).stdout, @"
    Opus 5 · last 30 days, 1 session, 401 calls · window 1M, from your latest
    sessions

    Set the window to 240k: that saves about 58% (52% to 60%).
    240k is within 10% of the cheapest window for Opus 5; that margin buys less
    waiting and fewer lost instructions. This is provisional: it rests on 1
    independent session.
    The trigger would be 367k (from the model's default), but since 2026-12-01 your
    Opus 5 sessions have gone on past it, the latest to 840k. --window can name the
    window in force.

       $101                                 ▁▂▃▄▅▆▇▇▇▇▇▇▇▇
                           ▁▁▂▃▄▄▄▄▄▅▅▅▆▆▇████████████████
              ▅▄▄▄▅▅▆▆▇▇▇█████████████████████████████████
            ××████████████████████████████████████████████
            └100k  └240k        └500k                    └1M

    Window              Cost  Change  Compactions  Minutes  Re-read  Rules  Skills
      100k  thrashes    $273   +169%          387    1,006     4.3M      0       0
      180k  cheapest  $40.23    -60%            9       23      99k      0       0
      200k            $40.82    -60%            7       18      77k      0       0
      240k  advised   $42.97    -58%            5       13      55k      0       0
      300k            $47.58    -53%            3        8      33k      0       0
      500k            $64.83    -36%            1        3      11k      0       0
        1M  now         $101                    0        0        0      0       0
    Estimated by replay, at API list prices, not subscription quota. Minutes are
    spent waiting; rules and skills are those lost or cut, over all compactions.

    In Claude Code, with Opus 5 selected, type:
      /autocompact 240k
    ");
}

#[test]
fn a_cold_call_writes_whatever_the_context_is_by_then() {
    let home = Home::new();
    let mut session = started(&home);
    record(grow(&mut session, 640_001), 640_000, 0);
    grow(&mut session, 840_001).save(&home);
    assert_eq!(costs(&home.json(&["tune"])), [42.2295, 49.8745, 67.1125, 107.2735]);
}

#[test]
fn forked_copies_change_nothing() {
    let home = Home::new();
    let mut session = steady(&home);
    session.save(&home);
    let alone = home.json(&["tune"]);
    let whole = session.records.clone();
    for (id, part) in [("0-all", &whole[..]), ("0-start", &whole[..200]), ("0-end", &whole[250..])] {
        (session.id, session.records) = (id.to_owned(), part.to_vec());
        session.save(&home);
    }
    let forked = home.json(&["tune"]);
    assert_eq!([&forked["sessions"], &forked["families"], &forked["calls"]], [4, 1, 401]);
    assert_eq!([&forked["curve"], &forked["recommendation"]], [&alone["curve"], &alone["recommendation"]]);
}

#[test]
fn short_sessions_change_nothing() {
    let home = Home::new();
    grow(&mut started(&home), 120_000).save(&home);
    let advice = &home.json(&["tune"])["recommendation"];
    assert!(advice["window"].is_null() && advice["command"].is_null(), "{advice}");
    assert!(home.run(&["tune"]).stdout.contains("Change nothing."));
}

#[test]
fn a_window_that_thrashes_is_left_and_never_advised() {
    let home = Home::new();
    let mut session = Session::new(&home);
    record(session.reply("A heavy start."), 150_000, 0);
    grow(&mut session, 600_000).save(&home);
    let report = home.json(&["tune", "--window", "220k"]);
    assert_eq!(point(&report, 220)["thrashes"], true);
    assert_eq!(point(&report, report["recommendation"]["window"].as_u64().unwrap() / 1000)["thrashes"], false);
    let small = home.json(&["tune", "--model", "claude-haiku-4-5"]);
    assert!(small["recommendation"]["window"].is_null() && small["recommendation"]["smallest_safe_window"].is_null());
}

#[test]
fn the_current_window_comes_from_the_strongest_setting() {
    let home = Home::new();
    steady(&home).save(&home);
    let user =
        json!({"autoCompactWindow": 300_000, "modelSettings": {"claude-opus-5": {"autoCompactWindow": 255_500}}});
    home.write(".claude/settings.json", user.to_string());
    let report = home.json(&["tune"]);
    assert_eq!(report["current"]["window"], 255_500);
    assert!(report["recommendation"]["window"].is_null());
    home.write("shop/.claude/settings.json", r#"{"autoCompactWindow": 900000}"#);
    let report = home.json(&["tune"]);
    assert_eq!([&report["current"]["window"], &report["recommendation"]["window"]], [900_000, 240_000]);
    assert!(report["recommendation"]["fix"].as_str().unwrap().contains("project settings"));
}

#[test]
fn the_model_whose_window_saves_most_leads_and_each_other_has_its_line() {
    let home = Home::new();
    steady(&home).save(&home);
    home.write(".claude/settings.json", r#"{"model": "claude-haiku-4-5"}"#);
    for (day, model, end) in [(1, "claude-fable-5", 500_000), (2, "claude-haiku-4-5", 60_000)] {
        let mut session = Session::new(&home);
        (session.id, session.model) = (format!("day-{day}"), model.to_owned());
        grow(session.wait(day * 86_400), end).save(&home);
    }
    let report = home.json(&["tune"]);
    let others = &report["other_models"];
    assert_eq!([&report["model"], &others[0]["command"]], ["claude-opus-5", "ctxplan tune --for claude-fable-5"]);
    assert_eq!(others[0]["recommendation"], home.json(&["tune", "--for", "claude-fable-5"])["recommendation"]);
    assert!(others[1]["recommendation"]["window"].is_null());
    let unused = home.run(&["tune", "--for", "claude-sonnet-5"]);
    assert!(unused.code == 2 && unused.stderr.contains("there are claude-opus-5"), "{unused:?}");
}

#[test]
fn now_is_the_window_that_the_sessions_ran_under_unless_a_setting_is_newer() {
    let home = Home::new();
    compact(grow(&mut started(&home), 167_000), 70_000).save(&home);
    let now = || home.json(&["tune"])["current"]["window"].clone();
    assert_eq!(now(), 200_000);
    let settings =
        std::fs::File::open(home.write(".claude/settings.json", r#"{"autoCompactWindow": 300000}"#)).unwrap();
    // After the session, and before it.
    for (written, window) in [(1_796_300_000, 300_000), (1_790_000_000, 200_000)] {
        settings.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(written)).unwrap();
        assert_eq!(now(), window);
    }
}

#[test]
fn a_model_without_a_price_is_compared_in_tokens() {
    let home = Home::new();
    steady(&home).save(&home);
    let report = home.json(&["tune", "--model", "claude-opus-9"]);
    assert!(list(&report["curve"]).iter().all(|point| point["cost"].is_null()));
    assert_eq!(point(&report, 1000)["weighted_tokens"], 20_242_500);
    assert_eq!(report["recommendation"]["window"], 240_000);
    assert!(notice_codes(&report).contains(&"no-price"));
    assert!(!home.run(&["tune", "--model", "claude-opus-9"]).stdout.contains('$'));
}

#[test]
fn a_trigger_that_the_settings_do_not_explain_is_reported_with_its_date() {
    let home = Home::new();
    for (day, trigger) in [(0, 367_000), (2, 167_000), (4, 167_000)] {
        let mut session = Session::new(&home);
        session.id = format!("day-{day}");
        record(session.wait(day * 86_400).reply("Yes."), 40_000, 0);
        compact(grow(&mut session, trigger), 70_000).save(&home);
    }
    let report = home.json(&["tune"]);
    assert_eq!(report["current"]["observed"]["trigger_tokens"], 167_000);
    assert_eq!(notice_codes(&report), ["trigger-differs"]);
    assert!(home.run(&["tune"]).stdout.replace('\n', " ").contains("since 2026-12-03"));
    assert!(home.json(&["tune", "--window", "200k"])["current"]["observed"].is_null());
}

#[test]
fn a_compaction_after_an_advisor_is_neither_a_trigger_nor_growth() {
    let home = Home::new();
    let mut session = started(&home);
    let usage = &mut grow(&mut session, 102_001).records.last_mut().unwrap()["message"]["usage"];
    let pass = |kind: &str, read: u64| json!({"type": kind, "cache_read_input_tokens": read});
    usage["iterations"] = json!([pass("message", 100_000), pass("advisor_message", 0), pass("message", 102_000)]);
    usage["cache_read_input_tokens"] = json!(200_000);
    session.context = 202_000;
    compact(&mut session, 70_000).save(&home);
    let report = home.json(&["tune"]);
    assert!(report["current"]["observed"].is_null());
    assert_eq!(point(&report, 150)["compactions"], 0);
}

#[test]
fn a_real_compaction_and_its_rereads_are_taken_out() {
    let home = Home::new();
    let mut session = started(&home);
    record(session.read("a.rs", "fn a() {}"), 42_000, 40_000);
    compact(grow(&mut session, 168_000), 70_000);
    record(session.read("a.rs", &"x".repeat(24_000)), 72_000, 70_000);
    record(session.reply("Read again."), 84_000, 72_000);
    session.save(&home);
    // Without the compaction and the 10,000 tokens read again, the calls end at 168k, 170k and 172k.
    let report = home.json(&["tune"]);
    let other = Home::new();
    grow(&mut started(&other), 172_001).save(&other);
    // The summary's request is saved too, though this transcript does not bill it: a read of 166k and a write of 2k.
    let cost = |report: &Value| point(report, 1000)["cost"].as_f64().unwrap();
    assert!((cost(&other.json(&["tune"])) - cost(&report) - 0.103).abs() < 1e-6, "{report}");
}

#[test]
fn a_manual_compaction_stays_where_it_was() {
    let home = Home::new();
    let mut session = started(&home);
    record(grow(&mut session, 200_000).compact("manual", "So far.").reply("On."), 60_000, 28_000);
    grow(&mut session, 200_000).save(&home);
    let report = home.json(&["tune"]);
    assert_eq!([200, 240].map(|window| &point(&report, window)["compactions"]), [2, 0]);
}

#[test]
fn twenty_compactions_replace_the_typical_sizes() {
    let home = Home::new();
    let mut session = started(&home);
    let mut restored_after = |compactions| {
        for _ in 0..compactions {
            compact(grow(&mut session, 90_000), 52_000);
        }
        session.save(&home);
        home.json(&["tune"])["assumptions"]["restored_tokens"].clone()
    };
    assert_eq!([restored_after(19), restored_after(1)], [19_000, 12_000]);
}

#[test]
fn each_simulated_compaction_loses_its_rules_and_cuts_its_skills() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Go.").skill("release", &"Tag it. ".repeat(4000));
    session.read("src/pay/a.rs", "a").rule(".claude/rules/pay.md", &["src/pay"], "Round half up.");
    for round in 0..3 {
        // The rule is needed again in the last round only.
        session.read(if round == 2 { "src/pay/b.rs" } else { "README.md" }, "b");
        for file in 0..5 {
            session.edit(&format!("src/{round}-{file}.rs"));
        }
        session.context += 140_000;
        session.reply("Large.").reply("On.");
    }
    session.save(&home);
    let report = home.json(&["tune", "--window", "200k"]);
    let lost = |window| ["compactions", "rules_lost", "skills_lost"].map(|key| point(&report, window)[key].clone());
    assert_eq!([lost(200), lost(1000)], [[3, 2, 3], [0, 0, 0]]);
    let rule = list(&report["losses"]).iter().find(|loss| loss["kind"] == "rule").unwrap();
    assert!(rule["path"].as_str().unwrap().ends_with("pay.md") && rule["current"] == 2, "{rule}");
}

#[test]
fn the_backtest_finds_compactions_from_the_window_alone() {
    let home = Home::new();
    let mut session = started(&home);
    grow(compact(grow(&mut session, 367_000), 70_000), 100_000).save(&home);
    let row = |args: &[&str]| home.json(&[&["tune", "--backtest"], args].concat())["backtest"][0].clone();
    let own = row(&[]);
    assert_eq!([&own["compactions"], &own["simulated_compactions"]], [1, 1]);
    assert_eq!(own["cost"], own["simulated_cost"]);
    assert_eq!(
        [row(&["--window", "1M"]), row(&["--window", "200k"])].map(|row| row["simulated_compactions"].clone()),
        [0, 3]
    );

    compact(grow(&mut started(&home), 120_000), 70_000).save(&home);
    let early = row(&[]);
    assert_eq!([&early["compactions"], &early["simulated_compactions"]], [1, 0]);
}

#[test]
fn a_boundary_before_the_first_call_is_not_scored() {
    let home = Home::new();
    grow(compact(&mut Session::new(&home), 70_000), 90_000).save(&home);
    let row = &home.json(&["tune", "--backtest"])["backtest"][0];
    assert_eq!([&row["compactions"], &row["simulated_compactions"]], [0, 0]);
}

#[test]
fn the_same_sessions_give_the_same_output_on_any_number_of_cores() {
    let home = Home::new();
    for index in 0..12 {
        let mut session = Session::new(&home);
        session.id = format!("session-{index}");
        record(session.reply("Yes."), 40_000, 0);
        grow(&mut session, 100_000 + 60_000 * index).save(&home);
    }
    let output = |threads| home.command(&["tune", "--json"]).env("RAYON_NUM_THREADS", threads).output().unwrap().stdout;
    assert_eq!(output("1"), output("4"));
    let advice = &serde_json::from_slice::<Value>(&output("2")).unwrap()["recommendation"];
    let [low, saving, high] = ["saving_low", "saving", "saving_high"].map(|key| advice[key].as_f64().unwrap());
    assert!(low < saving && saving < high && advice["is_provisional"] == false, "{advice}");
}

#[test]
fn the_curve_goes_to_a_chart_or_a_spreadsheet() {
    let home = Home::new();
    steady(&home).save(&home);
    let run = home.run(&["tune", "--chart", "curve.svg", "--format", "csv"]);
    assert!(run.stdout.starts_with("window,cost,") && run.stdout.contains("\n250000,44.0725,"), "{run:?}");
    assert!(std::fs::read_to_string(home.path("shop/curve.svg")).unwrap().contains("240k"));
}
