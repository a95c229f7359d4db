//! `ctxplan sessions`.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list, notice_codes};

fn session(home: &Home, id: &str, days_later: i64, calls: usize) -> Session {
    let mut session = Session::new(home);
    session.id = id.to_owned();
    session.wait(days_later * 86_400).prompt(&format!("Work on {id}"));
    for _ in 0..calls {
        session.reply("Done.");
    }
    session
}

fn column(report: &Value, key: &str) -> Value {
    list(&report["sessions"]).iter().map(|row| row[key].clone()).collect()
}

fn csv(home: &Home, args: &[&str]) -> Vec<std::collections::HashMap<String, String>> {
    let run = home.run(&[args, &["--format", "csv"]].concat());
    csv::Reader::from_reader(run.stdout.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn a_row_has_the_sessions_figures() {
    let home = Home::new();
    let mut only = session(&home, "only", 0, 2);
    let path = only.compact("manual", "So far.").reply("On.").save(&home);
    let report = home.json(&["sessions"]);
    let row = &report["sessions"][0];
    assert_eq!([&row["path"], &row["project"], &row["model"]], [&path, &only.cwd, "claude-opus-5"]);
    assert_eq!([&row["calls"], &row["peak_tokens"], &row["window"], &row["compactions"]], [3, 30_000, 400_000, 1]);
    // 50,500 written at $6.25, 20,000 read at $0.50 and 150 put out at $25.
    assert_eq!(row["cost"], 0.329375);
    assert_eq!(report["totals"]["context_tokens"], 70_500);
}

#[test]
fn the_screen_starts_with_the_totals() {
    let home = Home::new();
    session(&home, "a1b2c3d4-older", 0, 2).save(&home);
    session(&home, "e5f6a7b8-newer", 1, 3)
        .push(json!({"type": "ai-title", "aiTitle": "修复结账的舍入错误"}))
        .save(&home);
    insta::assert_snapshot!(home.run(&["sessions"]).stdout, @"
    2 sessions · 5 calls · 0 compactions · $0.30 at API list prices

    Last call   Session                 Calls  Peak/window  Compactions   Cost
    2026-12-02  修复结账的舍入错误          3     21k/400k            0  $0.16
    e5f6a7b8    Opus 5 · shop
    2026-12-01  Work on a1b2c3d4-older      2     21k/400k            0  $0.14
    a1b2c3d4    Opus 5 · shop

    Measured, subagents in the cost; windows are inferred. Next: ctxplan profile ID
    ");
}

#[test]
fn rows_are_sorted_and_filtered() {
    let home = Home::new();
    session(&home, "long", 0, 5).save(&home);
    session(&home, "new", 9, 1).save(&home);
    let mut elsewhere = Session::new(&home);
    (elsewhere.id, elsewhere.cwd) = ("blog".to_owned(), home.path("blog").to_string_lossy().into_owned());
    home.write(".claude/projects/blog/blog.jsonl", elsewhere.wait(86_400).reply("a").reply("b").text());
    let ids = |args: &[&str]| column(&home.json(&[&["sessions"], args].concat()), "id");
    assert_eq!(ids(&[]), json!(["new", "blog", "long"]));
    assert_eq!(ids(&["--sort", "cost"]), json!(["long", "blog", "new"]));
    assert_eq!(ids(&["--sort", "calls", "--reverse", "--limit", "2"]), json!(["new", "blog"]));
    assert_eq!(ids(&["--since", "2026-12-02"]), json!(["new", "blog"]));
    assert_eq!(ids(&["--in-project", "."]), json!(["new", "long"]));
    assert_eq!(home.json(&["sessions", "--limit", "1"])["totals"]["calls"], 8);
}

#[test]
fn the_users_own_title_wins_and_a_prompt_loses_its_secrets() {
    let home = Home::new();
    let mut named = session(&home, "named", 1, 1);
    named.push(json!({"type": "custom-title", "customTitle": "Mine"}));
    named.push(json!({"type": "ai-title", "aiTitle": "Generated"})).save(&home);
    Session::new(&home).prompt("Deploy with\npassword=hunter2hunter2").reply("Done.").prompt("Later").save(&home);
    assert_eq!(column(&home.json(&["sessions"]), "title"), json!(["Mine", "Deploy with password=[secret]"]));
}

#[test]
fn a_call_in_several_files_counts_once() {
    let home = Home::new();
    let mut original = session(&home, "original", 0, 3);
    original.save(&home);
    let alone = home.json(&["sessions"])["totals"]["cost"].clone();
    original.id = "copy".to_owned();
    original.save(&home);
    assert_eq!(home.json(&["sessions"])["totals"]["cost"], alone);
    original.reply("The fork goes on.").save(&home);
    let report = home.json(&["sessions"]);
    assert_eq!(column(&report, "calls"), json!([4, 3]));
    assert_eq!([&report["totals"]["calls"], &report["totals"]["context_tokens"]], [4, 83_000]);
    assert_eq!(csv(&home, &["sessions", "--calls"]).len(), 4);
    let own: f64 = csv(&home, &["sessions"]).iter().map(|row| row["own_cost"].parse::<f64>().unwrap()).sum();
    assert!((own - report["totals"]["cost"].as_f64().unwrap()).abs() < 1e-9);
}

#[test]
fn repeated_history_and_the_lines_of_one_response_count_once() {
    let home = Home::new();
    let mut session = session(&home, "again", 0, 2);
    for output in [3, 160] {
        let mut line = session.records[2].clone();
        (line["uuid"], line["message"]["usage"]["output_tokens"]) = (json!(format!("line-{output}")), json!(output));
        session.records.push(line);
    }
    session.records.extend(session.records.clone());
    session.save(&home);
    let totals = &home.json(&["sessions"])["totals"];
    assert_eq!([&totals["calls"], &totals["output_tokens"]], [2, 210]);
}

#[test]
fn one_model_can_run_under_two_windows() {
    let home = Home::new();
    let (mut narrow, mut wide) = (session(&home, "narrow", 0, 1), session(&home, "wide", 1, 1));
    (narrow.context, wide.context) = (166_600, 450_000);
    narrow.reply("Full.").compact("auto", "So far.").reply("On.").save(&home);
    wide.reply("Large.").reply("Larger.").save(&home);
    let report = home.json(&["sessions"]);
    assert_eq!(column(&report, "window"), json!([1_000_000, 200_000]));
    assert_eq!(column(&report, "window_source"), json!(["peak", "compaction"]));
}

#[test]
fn a_model_without_a_price_has_no_cost_until_the_user_gives_one() {
    let home = Home::new();
    let mut unpriced = Session::new(&home);
    unpriced.model = "claude-opus-9".to_owned();
    unpriced.reply("Done.").save(&home);
    let report = home.json(&["sessions"]);
    assert!(report["sessions"][0]["cost"].is_null() && report["totals"]["cost"].is_null());
    assert_eq!(notice_codes(&report), ["no-price"]);
    assert!(!home.run(&["sessions"]).stdout.contains('$'));
    home.write(
        ".claude/ctxplan.toml",
        "version = 1\n[prices.claude-opus-9]\ninput = 4\noutput = 20\ncache_write = 5\n",
    );
    assert_eq!(home.json(&["sessions"])["totals"]["cost"], 0.101);
}

#[test]
fn a_title_never_becomes_a_formula() {
    let home = Home::new();
    Session::new(&home).prompt("=HYPERLINK(\"x\", \"y\")\u{1b}[2J").reply("No.").save(&home);
    assert_eq!(csv(&home, &["sessions"])[0]["title"], "'=HYPERLINK(\"x\", \"y\")");
}

#[test]
fn bad_files_among_many_get_a_notice_and_the_rest_a_result() {
    let home = Home::new();
    let good = session(&home, "good", 0, 1).prompt("One").prompt("Two").reply("Done.").text();
    let mut lines: Vec<&str> = good.lines().collect();
    let torn = format!("{}{}", &lines[2][..60], lines[3]);
    lines.splice(2..4, [torn.as_str()]);
    home.write(".claude/projects/p/good.jsonl", lines.join("\n"));
    home.write(".claude/projects/p/foreign.jsonl", "{\"city\": \"Lyon\"}\n");
    let report = home.json(&["sessions"]);
    assert_eq!(column(&report, "calls"), json!([2]));
    assert_eq!(notice_codes(&report), ["unreadable-file", "damaged-line"]);
    assert_eq!(report["notices"][1]["line"], 3);
}

#[test]
fn without_sessions_it_says_what_to_try() {
    let run = Home::new().run(&["sessions"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("--claude-dir"), "{run:?}");
}
