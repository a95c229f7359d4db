//! Every command gives one window and one saving.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list};

const DAY: i64 = 24 * 3600;

/// One that starts so many days after 1 December, and adds 2,000 tokens with each call.
fn grown(home: &Home, day: i64, model: &str, calls: usize) -> Session {
    let mut session = Session::new(home);
    (session.id, session.model) = (format!("session{day}"), model.to_owned());
    session.wait(day * DAY).chat(calls, 2000);
    session
}

/// A session with three automatic compactions and a manual one, after which the user chose the largest window.
fn compacted_under_a_smaller_window(home: &Home) -> String {
    let mut session = grown(home, 0, "claude-opus-5", 74);
    (0..3).for_each(|_| _ = session.compact("auto", "So far.").chat(69, 2000));
    let path = session.compact("manual", "So far.").chat(5, 2000).save(home);
    let settings = home.write(".claude/settings.json", r#"{"autoCompactWindow": 1000000}"#);
    crate::support::set_modified(settings, crate::support::now());
    path
}

fn saving(report: &Value) -> [&Value; 3] {
    ["saving_low", "saving", "saving_high"].map(|key| &report[key])
}

fn words(value: &Value) -> Vec<&str> {
    list(value).iter().map(|word| word.as_str().unwrap()).collect()
}

fn lines(entries: &Value) -> Vec<&str> {
    list(entries)
        .iter()
        .filter_map(|entry| entry["command"].as_str())
        .filter(|line| line.starts_with("/auto"))
        .collect()
}

#[test]
fn tune_review_whatif_the_page_and_the_overview_agree() {
    let home = Home::new();
    // The first is too old to count, and would ask for another window.
    grown(&home, -60, "claude-opus-5", 10).chat(40, 20_000).save(&home);
    let paths = [(0, 170), (1, 120), (2, 30)].map(|(day, calls)| grown(&home, day, "claude-opus-5", calls).save(&home));
    let tuning = home.json(&["tune"]);
    let advice = &tuning["recommendation"];
    let line = advice["command"].as_str().unwrap();
    assert_eq!(tuning["sessions"], 3);

    let (review, overview) = (home.json(&["review"]), home.json(&[]));
    for change in [&review["changes"][0], &overview["best_change"]] {
        assert_eq!(
            (&change["command"], saving(change), &change["whatif"]),
            (&advice["command"], saving(advice), &advice["whatif"])
        );
    }
    let replay = home.json(&[&["whatif", "--all"], &words(&advice["whatif"])[..]].concat());
    let point = list(&tuning["curve"]).iter().find(|point| point["window"] == advice["window"]).unwrap();
    assert_eq!(saving(&replay), saving(advice));
    for key in ["cost", "compactions", "wait_seconds", "rules_lost"] {
        assert_eq!([&replay["changed"][key], &replay["baseline"][key]], [&point[key], &tuning["as_run"][key]], "{key}");
    }
    for path in &paths[..2] {
        let page = home.json(&["report", path]);
        assert_eq!(page["tune"]["recommendation"], *advice);
        assert_eq!(
            [lines(&page["changes"]), lines(&home.json(&["profile", path])["diagnosis"]["advice"])],
            [[line]; 2]
        );
    }
}

#[test]
fn each_model_keeps_its_prices_and_gets_its_own_window() {
    let home = Home::new();
    grown(&home, 0, "claude-opus-5", 170).save(&home);
    grown(&home, 1, "claude-fable-5", 170).save(&home);
    let (tuning, review) = (home.json(&["tune"]), home.json(&["review"]));
    assert_eq!([&tuning["model"], &tuning["current"]["cost"]], [&json!("claude-fable-5"), &review["cost"]]);
    assert!((tuning["model_share"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-5);
    let ids: Vec<&Value> = list(&review["changes"]).iter().map(|change| &change["id"]).collect();
    assert_eq!(ids[..2], ["window", "window:claude-opus-5"]);
    assert_eq!(saving(&review["changes"][1]), saving(&tuning["other_models"][0]["recommendation"]));

    let replay = home.json(&["whatif", "--all", "--set", "modelSettings.claude-opus-5.autoCompactWindow=200k"]);
    let is_moved = |session: &Value| session["share"] != session["changed_share"];
    assert_eq!(list(&replay["sessions"]).iter().map(is_moved).collect::<Vec<_>>(), [true, false]);
    let as_opus = home.json(&["tune", "--model", "claude-opus-5"]);
    let [all, bill] = [&as_opus["current"]["cost"], &review["cost"]].map(|cost| cost.as_f64().unwrap());
    assert!((all / bill - 2.0 / 3.0).abs() < 1e-5 && as_opus["premise"].is_string(), "{as_opus}");
}

#[test]
fn a_replayed_baseline_is_not_called_the_record() {
    let home = Home::new();
    let path = compacted_under_a_smaller_window(&home);
    let page = |premise: &[&str]| {
        assert_eq!(home.run(&[&["report", &path, "-o", "page.html"], premise].concat()).code, 0);
        std::fs::read_to_string(home.path("shop/page.html")).unwrap()
    };
    let (recorded, replayed) = (page(&[]), page(&["--model", "claude-fable-5"]));
    for (of_record, of_replay) in
        [(">recorded</li>", ">baseline</li>"), ("against the sessions as they ran", "against the baseline")]
    {
        assert!(recorded.contains(of_record) && !recorded.contains(of_replay), "{of_record}");
        assert!(replayed.contains(of_replay) && !replayed.contains(of_record), "{of_replay}");
    }
}

#[test]
fn a_session_stands_alone_where_no_recent_one_ran_its_model() {
    let home = Home::new();
    let old = grown(&home, -60, "claude-fable-5", 170).save(&home);
    grown(&home, 0, "claude-opus-5", 170).save(&home);
    let (page, alone) = (home.json(&["report", &old]), home.json(&["tune", &old]));
    assert_eq!([&page["tune"]["model"], &page["tune"]["recommendation"]], [&alone["model"], &alone["recommendation"]]);
    assert_eq!(lines(&page["changes"]), [alone["recommendation"]["command"].as_str().unwrap()]);
}

#[test]
fn the_page_says_why_its_two_windows_differ() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.version = "2.1.332".to_owned();
    home.run(&["report", &session.chat(10, 2000).save(&home), "-o", "page.html"]);
    let page = home.read("shop/page.html");
    assert!(page.contains("Its window today is 400k") && page.contains("This session has 1M: the default"));
}

#[test]
fn the_baseline_is_the_record_whatever_the_window_is_today() {
    let home = Home::new();
    compacted_under_a_smaller_window(&home);
    let (tuning, totals) = (home.json(&["tune"]), home.json(&["sessions"])["totals"].clone());
    let as_run = &tuning["as_run"];
    assert_eq!([&tuning["current"]["cost"], &as_run["cost"]], [&totals["cost"]; 2]);
    assert_eq!([&as_run["compactions"], &as_run["manual_compactions"], &totals["compactions"]], [3, 1, 4]);
    let screen = home.run(&["tune"]).stdout;
    assert!(screen.contains("1M  today") && screen.contains("  as run") && !screen.contains(" now "), "{screen}");
    // Today's window is the dearer one, so the advice is to leave it, though that saves little on the record.
    assert_eq!(lines(&home.json(&["review"])["changes"]), [tuning["recommendation"]["command"].as_str().unwrap()]);
}

#[test]
fn no_window_costs_less_than_the_advised_one_with_no_more_compactions() {
    for calls in [130, 170, 260, 400] {
        let home = Home::new();
        grown(&home, 0, "claude-opus-5", calls).save(&home);
        let tuning = home.json(&["tune"]);
        let curve = list(&tuning["curve"]);
        let pick = curve.iter().find(|point| point["window"] == tuning["recommendation"]["window"]).unwrap();
        let is_better = |point: &&Value| {
            point["cost"].as_f64() < pick["cost"].as_f64()
                && point["compactions"].as_u64() <= pick["compactions"].as_u64()
        };
        assert_eq!(curve.iter().find(is_better), None, "{calls} calls");
    }
}

#[test]
fn a_saving_is_counted_against_the_window_that_its_sentence_names() {
    let home = Home::new();
    let path = grown(&home, 0, "claude-opus-5", 400).save(&home);
    let advice = &setting_among(&home.json(&["profile", &path, "--window", "500k"])["diagnosis"]["advice"]);
    assert!(advice["message"].as_str().unwrap().ends_with("not 500k."), "{advice}");
    let cost = |setting: &str| home.json(&["whatif", &path, "--set", setting])["changed"]["cost"].as_f64().unwrap();
    let expected = 1.0 - cost(words(&advice["whatif"])[1]) / cost("autoCompactWindow=500k");
    assert!((advice["saving"].as_f64().unwrap() - expected).abs() < 1e-5, "{advice}");
}

#[test]
fn the_advice_names_what_outranks_the_line() {
    let home = Home::new();
    grown(&home, 0, "claude-opus-5", 400).save(&home);
    home.write(".claude/settings.json", r#"{"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "1000000"}}"#);
    let told = [&home.json(&["review"])["changes"], &home.json(&["profile"])["diagnosis"]["advice"]].map(setting_among);
    for message in told.iter().map(|advice| advice["message"].as_str().unwrap()) {
        assert!(message.contains("CLAUDE_CODE_AUTO_COMPACT_WINDOW outranks"), "{message}");
    }
}

fn setting_among(advice: &Value) -> Value {
    list(advice).iter().find(|entry| entry["way"] == "setting").unwrap_or_else(|| panic!("{advice}")).clone()
}
