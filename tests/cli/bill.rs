//! The bill is whole, or says what it lacks.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list, notice_codes};

/// One call of Opus 5 that writes 20,000 tokens to the cache and puts out 50.
const ONE_CALL: f64 = 0.12625;

/// The bill, on which every command that gives one must agree.
fn bill(home: &Home, flags: &[&str]) -> f64 {
    let of = |command: &[&str]| home.json(&[command, flags].concat());
    let totals = of(&["sessions"])["totals"].clone();
    let sum = totals["cost"].as_f64().unwrap() + totals["subagent_cost"].as_f64().unwrap_or(0.0);
    let others =
        [&of(&["review"])["cost"], &of(&["tune"])["current"]["cost"], &of(&["whatif", "--all"])["baseline"]["cost"]];
    assert!(others.iter().all(|cost| (cost.as_f64().unwrap() - sum).abs() < 1e-5), "{sum} {others:?}");
    (sum * 1e5).round() / 1e5
}

fn one_call(home: &Home) -> Session {
    let mut session = Session::new(home);
    session.chat(1, 500);
    session
}

fn total(session: &mut Session, dollars: f64, is_guessed: bool) -> &mut Session {
    let usage = json!({"cacheCreationInputTokens": 20_000, "outputTokens": 50, "costUSD": dollars});
    let models = json!({session.model.clone(): usage});
    session.push(
        json!({"type": "cost-state", "totalCostUSD": dollars, "hasUnknownModelCost": is_guessed, "modelUsage": models}),
    )
}

fn has_notice(home: &Home, code: &str) -> bool {
    let told = ["sessions", "review", "profile"].map(|command| notice_codes(&home.json(&[command])).contains(&code));
    assert!(told == [told[0]; 3], "{code}: {told:?}");
    told[0]
}

#[test]
fn inference_in_the_us_costs_a_tenth_more() {
    let cost = |region: &str| {
        let home = Home::new();
        let mut session = one_call(&home);
        session.last()["message"]["usage"]["inference_geo"] = json!(region);
        session.save(&home);
        (bill(&home, &[]) / ONE_CALL * 100.0).round()
    };
    assert_eq!(["global", "us"].map(cost), [100.0, 110.0]);
}

#[test]
fn an_advisors_pass_is_billed_under_its_own_model() {
    let home = Home::new();
    let mut session = one_call(&home);
    let own = json!({"type": "message", "cache_creation_input_tokens": 20_000, "output_tokens": 50});
    let advice =
        json!({"type": "advisor_message", "model": "claude-fable-5", "input_tokens": 20_000, "output_tokens": 1000});
    session.last()["message"]["usage"]["iterations"] = json!([own, advice]);
    session.save(&home);
    assert_eq!(bill(&home, &[]), 0.37625);
}

#[test]
fn the_clients_own_requests_are_billed() {
    let home = Home::new();
    let session = one_call(&home);
    session.save(&home);
    let record = |side: &str, message: Value| json!({"timestamp": "2026-12-01T09:00:05Z", "attachment": {"source": "compact", side: message}});
    let sent = record("sent", json!({"model": "claude-opus-5"}));
    let came = record("came", json!({"usage": {"cache_read_input_tokens": 20_000, "output_tokens": 4000}}));
    let file = format!("{}/{}/subagents/model-calls/calls.jsonl.record", home.project_store(), session.id);
    home.write(file, format!("{sent}\n{came}\n"));
    assert_eq!(bill(&home, &[]), 0.23625);
}

#[test]
fn the_clients_total_is_shown_and_a_difference_is_told() {
    for (dollars, differs) in [(ONE_CALL, false), (0.8, true)] {
        let home = Home::new();
        total(&mut one_call(&home), dollars, false).save(&home);
        assert_eq!(home.json(&["review"])["client_total"]["total"], dollars);
        assert_eq!((has_notice(&home, "client-total-differs"), bill(&home, &[])), (differs, ONE_CALL));
    }
}

#[test]
fn the_clients_total_prices_a_new_model_unless_the_client_guessed() {
    for is_guessed in [false, true] {
        let home = Home::new();
        let mut session = Session::new(&home);
        session.model = "claude-opus-9".to_owned();
        total(session.chat(1, 500), 0.3, is_guessed).save(&home);
        assert_eq!(home.json(&["review"])["cost"], json!((!is_guessed).then_some(0.3)));
        assert_eq!([has_notice(&home, "no-price"), has_notice(&home, "fitted-price")], [is_guessed, !is_guessed]);
    }
}

#[test]
fn a_period_holds_its_own_calls() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.wait(-90 * 86_400).chat(50, 2000).pause(90 * 86_400).context = 20_000;
    session.chat(1, 500).save(&home);
    assert_eq!(bill(&home, &["--since", "2026-11-01"]), ONE_CALL);
    let review = home.json(&["review"]);
    assert_eq!(
        [&review["cost"], &review["calls"], &review["period"]["is_last_30_days"]],
        [&json!(ONE_CALL), &json!(1), &json!(true)]
    );
}

#[test]
fn a_missing_subagent_and_one_without_final_usage_are_told() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session
        .prompt("Look.")
        .tool("Agent", json!({"description": "Look", "prompt": "Look."}), "Seen.")
        .reply("Done.")
        .save(&home);
    let gaps = || ["subagents-missing", "output-missing"].map(|code| has_notice(&home, code));
    assert_eq!(gaps(), [true, false]);

    let mut agent = Session::new(&home);
    agent.id = "a1".to_owned();
    agent.chat(1, 500).save_under(&session, json!({}), &home);
    assert_eq!(gaps(), [false, false]);

    agent.last()["message"]["stop_reason"] = Value::Null;
    agent.save_under(&session, json!({}), &home);
    assert_eq!(gaps(), [false, true]);
}

#[test]
fn an_audit_log_is_no_session() {
    let home = Home::new();
    let mut session = one_call(&home);
    home.write("task/.claude/projects/calm-owl/a.jsonl", session.text());
    session.records.iter_mut().for_each(|record| record["_audit_hmac"] = json!("00"));
    home.write("task/audit.jsonl", session.text());
    assert_eq!(home.json(&["sessions", "../task"])["totals"]["sessions"], 1);
}

#[test]
fn a_change_of_effort_loses_the_cache_whatever_its_lifetime() {
    let with_hour_cache = |effort: &str| {
        let home = Home::new();
        let mut session = Session::new(&home);
        session.chat(1, 500).last()["effort"] = json!("high");
        session.pause(600).chat(1, 500).last()["effort"] = json!(effort);
        home.json(&["whatif", &session.save(&home), "--set", "promptCacheTtl=1h"])["saving"].as_f64().unwrap()
    };
    assert!(with_hour_cache("high") > 0.0 && with_hour_cache("medium") < 0.0);
}

#[test]
fn a_goal_is_a_request_and_reminders_are_itemised() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session
        .prompt("<command-name>/goal</command-name>\n<command-args>simplify this repository</command-args>")
        .reply("On it.");
    let changed = "12\tlet total = net;\n".repeat(400);
    session.attach(json!({"type": "edited_text_file", "filename": session.file("a.rs"), "snippet": changed}), &changed);
    session.context += 4000;
    let profile = home.json(&["profile", &session.reply("Seen.").save(&home)]);
    assert!(profile["title"].as_str().unwrap().starts_with("/goal simplify"), "{}", profile["title"]);
    assert_eq!(list(&profile["reminders"])[0]["name"], "changes to files");
}
