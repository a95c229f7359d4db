//! `ctxplan review`, and the priced advice of `profile`.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list, run_with_input};

const DAY: i64 = 24 * 3600;
const SERVER: &str = "3f2a9c1e-7b4d-4e8a-9c55-0d1e2f3a4b5c";

/// One that starts so many days after 1 December.
pub(crate) fn session_on(home: &Home, day: i64, startup: u64) -> Session {
    let mut session = Session::new(home);
    (session.id, session.context) = (format!("session-{day:02}"), startup);
    session.wait(day * DAY);
    session
}

pub(crate) fn list_skills(session: &mut Session, names: &[&str]) {
    let lines: Vec<String> =
        names.iter().map(|name| format!("- {name}: {}", "Does one more thing. ".repeat(200))).collect();
    session.attach(json!({"type": "skill_listing", "content": lines.join("\n")}), &lines.join("\n"));
}

fn chat(session: &mut Session, calls: usize) -> &mut Session {
    (0..calls).for_each(|_| _ = session.prompt("Go on.").reply("Done."));
    session
}

/// Four sessions with a noisy test run and an unused plugin.
fn wasteful(home: &Home) {
    for day in 0..4 {
        let mut session = session_on(home, day, 26_000);
        list_skills(&mut session, &["kit:draw", "kit:paint", "ship"]);
        session.prompt("Ship it.").skill("ship", "Tag and push.");
        session.tool(&format!("mcp__{SERVER}__list_issues"), json!({}), "None.");
        for _ in 0..3 {
            session.shell("cargo test", &"test pay::rounds ... ok\n".repeat(1000)).context += 10_000;
        }
        chat(&mut session, 20).save(home);
    }
}

fn strings(value: &Value) -> Vec<&str> {
    list(value).iter().map(|text| text.as_str().unwrap()).collect()
}

fn labels(rows: &Value) -> Vec<&str> {
    list(rows).iter().map(|row| row["label"].as_str().unwrap()).collect()
}

#[test]
fn the_sources_sum_to_the_bill_with_its_subagents() {
    let home = Home::new();
    wasteful(&home);
    let mut agent = Session::new(&home);
    agent.prompt("Look.").read("src/big.rs", &"let a = 1;\n".repeat(100)).reply("Found.");
    home.write(format!("{}/session-00/subagents/agent-a.jsonl", home.project_store()), agent.text());
    let (review, totals) =
        (home.json(&["review", "--since", "2026-01-01"]), home.json(&["sessions"])["totals"].clone());
    let sum: f64 = list(&review["sources"]).iter().map(|source| source["cost"].as_f64().unwrap()).sum();
    let bill = totals["cost"].as_f64().unwrap() + totals["subagent_cost"].as_f64().unwrap();
    assert!(totals["subagent_cost"].as_f64() > Some(0.1));
    assert!((sum - bill).abs() < 1e-4 && (review["cost"].as_f64().unwrap() - bill).abs() < 1e-5, "{sum} {bill}");
    for label in [
        "cargo test",
        "skill ship",
        "the description of the skill `kit:draw`",
        "the server with list_issues",
        "src/big.rs",
    ] {
        assert!(labels(&review["sources"]).contains(&label), "{label}: {:?}", labels(&review["sources"]));
    }
}

#[test]
fn each_change_is_repeated_by_whatif_and_so_is_their_joint_saving() {
    let home = Home::new();
    wasteful(&home);
    let review = home.json(&["review", "--since", "2026-12-02"]);
    let (mut sum, mut all) = (0.0, vec!["whatif", "--all"]);
    for change in list(&review["changes"]) {
        let replay = home.json(&[&["whatif", "--all"], &strings(&change["whatif"])[..]].concat());
        assert!(replay["saving"] == change["saving"] && change["saving_low"].as_f64() > Some(0.0), "{change}");
        sum += change["saving"].as_f64().unwrap();
        all.extend(strings(&change["whatif"]));
    }
    let of = |id: &str| {
        list(&review["changes"]).iter().find(|change| change["id"] == id).unwrap_or_else(|| panic!("{review}"))
    };
    assert_eq!(strings(&of("unused-by-hand")["whatif"])[..3], ["--drop", "plugin:kit", "--since"]);
    assert!(of("shell-output")["message"].as_str().unwrap().contains("`cargo test`"));
    home.write(".claude/settings.json", r#"{"bashOutputMaxChars": 8000}"#);
    assert!(!home.json(&["review"])["changes"].to_string().contains("cargo test"));
    assert_eq!(home.json(&all)["saving"], review["together"]["saving"]);
    assert!((review["together"]["saving"].as_f64().unwrap() - sum).abs() > 0.001);
}

#[test]
fn what_is_set_already_is_not_advised_and_lean_sessions_get_no_advice() {
    let home = Home::new();
    (0..4).for_each(|day| _ = chat(&mut session_on(&home, day, 20_000), 10).save(&home));
    assert_eq!(home.json(&["review", "--apply"])["written"], true);
    assert_eq!(home.json(&["review"])["changes"], json!([]));
    assert!(home.run(&["review"]).stdout.contains("nothing to change"));
}

#[test]
fn a_lasting_shift_is_put_down_to_its_cause_and_a_model_is_told_apart() {
    let home = Home::new();
    for day in 0..12 {
        let startup = match day {
            2 => 60_000,
            0..5 => 30_000,
            _ => 32_800,
        };
        let mut session = session_on(&home, day, startup + if day < 9 { 0 } else { 9000 });
        session.model = if day < 9 { "claude-opus-5" } else { "claude-sonnet-5" }.to_owned();
        list_skills(&mut session, if day < 5 { &["ship"] } else { &["ship", "kit:draw", "kit:paint"] });
        chat(&mut session, 2).save(&home);
    }
    let shifts = home.json(&["review", "--since", "2026-01-01"])["shifts"].clone();
    let told: Vec<_> = list(&shifts)
        .iter()
        .map(|shift| (shift["first_after"].as_str().unwrap(), labels(&shift["causes"])[0]))
        .collect();
    assert_eq!(
        told,
        [("2026-12-10", "the change of model, from Opus 5 to Sonnet 5"), ("2026-12-06", "the plugin `kit`")]
    );
}

#[test]
fn a_split_finds_a_planted_rise_and_no_other() {
    let verdicts = |rise: u64| {
        let home = Home::new();
        for day in 0..12 {
            let startup = 30_000 + (day as u64 * 7 % 5) * 400 + if day < 6 { 0 } else { rise };
            chat(&mut session_on(&home, day, startup), 10 + day as usize * 5 % 7).save(&home);
        }
        ["2026-12-07", "2026-12-02"].map(|day| home.json(&["review", "--split", day])["split"]["verdict"].clone())
    };
    assert_eq!(verdicts(15_000), ["worse", "unclear"]);
    assert_eq!(verdicts(0), ["unclear", "unclear"]);
}

#[test]
fn until_takes_in_the_whole_of_its_day() {
    let home = Home::new();
    (0..4).for_each(|day| _ = chat(&mut session_on(&home, day, 20_000), 1).save(&home));
    let count =
        |until| home.json(&["sessions", "--since", "2026-12-02", "--until", until])["totals"]["sessions"].clone();
    assert_eq!(["2026-12-03", "2026-12-03T08:00"].map(count), [2, 1]);
    assert!(home.run(&["report", "--json", "--until", "soon"]).stderr.contains("--until cannot read"));
}

/// The commands that `profile` advises when this request follows some committed work.
fn advice_after_a_commit(request: &str, file: &str) -> Vec<Value> {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Fix the rounding.").read("src/pay.rs", &"let total = round(net);\n".repeat(9000)).context += 90_000;
    session
        .edit("src/pay.rs")
        .shell("git commit -m Round", "[main 1a2b3c4] Round")
        .reply("Rounding is fixed. Shall I go on?");
    session.prompt(request);
    (0..40).for_each(|_| _ = session.edit(file));
    let path = session.reply("Done.").save(&home);
    let advice = list(&home.json(&["profile", &path])["diagnosis"]["advice"]).to_vec();
    for entry in &advice {
        let replay = home.json(&[&["whatif", &path], &strings(&entry["whatif"])[..]].concat());
        assert_eq!(replay["saving"], entry["saving"]);
    }
    assert!(advice.is_sorted_by_key(|entry| -entry["saving"].as_f64().unwrap()));
    advice.iter().map(|entry| entry["command"].clone()).collect()
}

#[test]
fn a_clear_is_advised_only_before_work_that_stands_alone() {
    let new_task = "Create a benchmark that clones popular repositories and measures the indexer.";
    let clears = |request, file| advice_after_a_commit(request, file).contains(&json!("/clear"));
    assert!(clears(new_task, "bench/run.rs"));
    assert!(clears("新しいベンチマークを作成して、人気のリポジトリで索引の速度を測定してください。", "bench/run.rs"));
    assert!(!clears(new_task, "src/pay.rs"));
    for follow_up in [
        "yes implement",
        "Back from lunch. Fix both, and have someone check that the ledger still balances.",
        "Apply this everywhere across the remaining billing modules today.",
        "Why does checkout reject larger foreign orders?",
    ] {
        assert!(!clears(follow_up, "bench/run.rs"), "{follow_up}");
    }
}

#[test]
fn a_lower_effort_is_advised_only_below_the_recorded_one() {
    let advised = |effort: Value| {
        let home = Home::new();
        let mut session = Session::new(&home);
        for _ in 0..20 {
            session
                .prompt("Think.")
                .call(json!([{"type": "thinking", "thinking": ""}, {"type": "text", "text": "Done."}]));
            let reply = session.records.last_mut().unwrap();
            (reply["effort"], reply["message"]["usage"]["output_tokens"]) = (effort.clone(), json!(4000));
            session.context += 3500;
        }
        let advice = home.json(&["profile", &session.save(&home)])["diagnosis"]["advice"].clone();
        list(&advice).iter().find_map(|entry| Some(entry["command"].as_str()?.strip_prefix("/effort ")?.to_owned()))
    };
    assert_eq!([json!("xhigh"), json!("medium"), json!(7)].map(advised), [Some("high".to_owned()), None, None]);
}

#[test]
fn a_saved_script_is_advised_only_for_commands_that_repeat() {
    let is_advised = |varies: bool| {
        let home = Home::new();
        let mut session = Session::new(&home);
        session.prompt("Probe it.");
        for run in 0..20 {
            let lines: String =
                (0..200).map(|line| format!("check({line}, {})\n", if varies { run } else { 0 })).collect();
            session.shell(&format!("python3 - <<'END'\n{lines}END"), "ok").context += 2500;
        }
        home.json(&["profile", &session.save(&home)]).to_string().contains("--save-scripts")
    };
    assert_eq!([false, true].map(is_advised), [true, false]);
}

#[test]
fn the_overview_points_to_the_best_change() {
    let home = Home::new();
    wasteful(&home);
    assert_eq!(home.json(&[])["best_change"]["id"], home.json(&["review"])["changes"][0]["id"]);
    let text = home.run(&[]).stdout;
    assert!(text.lines().take(6).any(|line| line.ends_with("ctxplan review")), "{text}");
}

#[test]
fn the_last_30_days_end_at_the_clock_that_is_set() {
    let home = Home::new();
    chat(&mut session_on(&home, 0, 20_000), 2).save(&home);
    let at = |time: &str| run_with_input(home.command(&["review", "--json"]).env("CTXPLAN_NOW", time), "");
    assert_eq!(at("2026-12-20T00:00:00Z").json()["period"]["is_last_30_days"], true);
    assert_eq!(at("2027-02-01T00:00:00+01:00").json()["period"]["is_last_30_days"], false);
    for bad in ["yesterday", "2026-12-20", "-009999-01-03T00:00:00Z"] {
        let run = at(bad);
        assert!(run.code == 2 && run.stderr.contains("CTXPLAN_NOW must be a time"), "{run:?}");
    }
}
