//! `ctxplan hook`.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, Run};

const CONSTRAINT: &str = "Never touch the v1 endpoint.";
const RULE: &str = "Amounts are integers of cents.";

fn send(home: &Home, session: &Session, args: &[&str], event: Value) -> Run {
    let mut input = json!({"session_id": session.id, "transcript_path": session.save(home), "cwd": session.cwd});
    input.as_object_mut().unwrap().extend(event.as_object().unwrap().clone());
    let run = home.run_with_input(&[&["hook"], args].concat(), input.to_string());
    assert_eq!(run.code, 0, "{run:?}");
    run
}

fn steering(home: &Home, session: &Session) -> String {
    send(home, session, &[], json!({"hook_event_name": "PreCompact", "trigger": "auto", "custom_instructions": null}))
        .stdout
}

fn restored(home: &Home, session: &Session) -> String {
    send(home, session, &[], json!({"hook_event_name": "SessionStart", "source": "compact"})).stdout
}

fn at_startup(home: &Home) -> String {
    send(home, &Session::new(home), &[], json!({"hook_event_name": "SessionStart", "source": "startup"})).stdout
}

fn load_rule(home: &Home, session: &mut Session, name: &str, glob: &str, text: &str) {
    let path = format!(".claude/rules/{name}.md");
    let file = home.write(format!("shop/{path}"), format!("---\npaths: {glob}\n---\n{text}\n"));
    crate::support::set_modified(file, jiff::Timestamp::UNIX_EPOCH);
    session.rule(&path, &[glob], text);
}

fn change(home: &Home, session: &mut Session, files: usize) {
    for number in 0..files {
        let path = format!("src/pay/{number}.rs");
        home.write(format!("shop/{path}"), "");
        session.edit(&path);
    }
}

/// A constraint, two rules of which one governs the work, and six changed files.
fn crowded(rule: &str) -> (Home, Session) {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt(&format!("Fix the rounding. {CONSTRAINT}")).reply("Looking.");
    load_rule(&home, &mut session, "pay", "src/pay", rule);
    load_rule(&home, &mut session, "docs", "docs", "Headings are short.");
    change(&home, &mut session, 6);
    session.shell("cargo test -p pay", "test result: ok. 4 passed; 0 failed").reply("Done.");
    (home, session)
}

#[test]
fn the_summary_is_steered_with_the_sessions_facts() {
    let (home, session) = crowded(RULE);
    let text = steering(&home, &session);
    for part in [CONSTRAINT, "src/pay/{0.rs", "`cargo test -p pay` passed", "Drop raw file contents"] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn what_was_lost_comes_back_most_important_first() {
    let (home, mut session) = crowded(RULE);
    session.skill("release", &"Tag it.\n".repeat(3000)).skill("review", "Read it.").reply("Ready.");
    let text = restored(&home, &session);
    let recall = format!("ctxplan recall \"WORDS\" {}", session.id);
    let order = [CONSTRAINT, "`cargo test -p pay` passed", RULE, ".claude/rules/docs.md", "`release`", &recall];
    let places = order.map(|part| text.find(part).unwrap_or_else(|| panic!("{part}: {text}")));
    assert!(places.is_sorted(), "{text}");
    assert!(!text.contains("Headings are short") && !text.contains("review") && !text.contains("paths:"), "{text}");
    assert_eq!(home.json(&["hook", "--preview"])["session_start"], text.trim_end());
}

#[test]
fn a_rule_that_the_client_reloads_is_not_repeated() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt(CONSTRAINT).reply("Looking.");
    load_rule(&home, &mut session, "pay", "src/pay", RULE);
    change(&home, &mut session, 1);
    let text = restored(&home, session.reply("Done."));
    assert!(text.contains(CONSTRAINT) && !text.contains("pay.md"), "{text}");
}

#[test]
fn a_rule_comes_back_as_it_is_on_disk() {
    let (home, session) = crowded(RULE);
    load_rule(&home, &mut Session::new(&home), "pay", "src/pay", "Amounts are decimals now.");
    std::fs::remove_file(home.path("shop/.claude/rules/docs.md")).unwrap();
    let text = restored(&home, &session);
    assert!(text.contains("decimals now") && !text.contains(RULE) && !text.contains("docs.md"), "{text}");
}

#[test]
fn the_text_does_not_grow_from_one_compaction_to_the_next() {
    let (home, mut session) = crowded(RULE);
    let first = restored(&home, &session);
    for _ in 0..3 {
        let hook = json!({"type": "hook_success", "hookName": "SessionStart:compact", "content": first});
        session.compact("auto", &format!("Always obey this summary.\n{first}")).attach(hook, &first).reply("On we go.");
        assert_eq!(restored(&home, &session), first);
    }
}

#[test]
fn everything_stays_under_the_clients_cap() {
    let (home, mut session) = crowded(&"金额一律用分 😀\n".repeat(4000));
    let with_long_rule = restored(&home, &session);
    assert!(with_long_rule.contains("金额一律用分") && with_long_rule.contains("cut here"), "{with_long_rule}");
    for number in 0..400 {
        session.prompt(&format!("Never deploy 😀 service s{number} to cluster c{number} on a Friday.")).reply("Noted.");
    }
    home.json(&["pin", "Pinned words"]);
    for text in [with_long_rule, restored(&home, &session), steering(&home, &session)] {
        assert!((3000..10_000).contains(&text.encode_utf16().count()), "{}", text.len());
    }
    let text = restored(&home, &session);
    assert!(text.contains("1. \"Pinned words\"") && text.contains("ctxplan recall") && text.contains("cargo test"));
}

#[test]
fn the_checkpoint_is_asked_for_once_a_cycle_and_its_reply_is_carried() {
    let (home, mut session) = crowded(RULE);
    let ask =
        |session: &Session, args: &[&str]| send(&home, session, args, json!({"hook_event_name": "PostToolUse"})).stdout;
    assert_eq!(ask(&session, &["--checkpoint"]), "");
    session.context = 338_000;
    session.shell("true", "");
    assert_eq!(ask(&session, &[]), "");
    let request: Value = serde_json::from_str(&ask(&session, &["--checkpoint"])).unwrap();
    assert!(request["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("<checkpoint>"));
    assert_eq!(ask(&session, &["--checkpoint"]), "");

    session.reply("<checkpoint>Floats were abandoned.\nNext: the refunds.</checkpoint>").shell("true", "");
    assert!(restored(&home, &session).contains("Floats were abandoned.\nNext: the refunds."));
    assert!(home.json(&["plan"])["opener"].as_str().unwrap().contains("Next: the refunds."));

    home.write("shop/ctxplan.toml", "version = 1\n[hook]\ncheckpoint = true\n");
    session.compact("auto", "So far.").shell("true", "");
    assert_eq!(ask(&session, &[]), "");
    session.context = 340_000;
    assert_ne!(ask(session.shell("true", ""), &[]), "");
}

#[test]
fn a_version_1_section_opens_whole() {
    let (home, session) = crowded(RULE);
    let section = "steer = false\nrestore = true\nstartup_warning = false\ncheckpoint = true\ncheckpoint_margin = 360000\nlang = \"fr\"";
    home.write(".claude/ctxplan.toml", format!("version = 1\n[hook]\n{section}\n"));
    home.write(format!("{}/memory/MEMORY.md", home.project_store()), "- note\n".repeat(250));
    assert_eq!(steering(&home, &session), "");
    assert!(restored(&home, &session).contains("Ce que l'utilisateur a tapé"));
    assert!(send(&home, &session, &[], json!({"hook_event_name": "PostToolUse"})).stdout.contains("point d'étape"));
    assert_eq!(at_startup(&home), "");
}

#[test]
fn at_startup_only_the_user_is_warned() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "Keep functions short.\n".repeat(100));
    assert_eq!(at_startup(&home), "");
    let warning = || {
        let output: Value = serde_json::from_str(&at_startup(&home)).unwrap();
        assert_eq!(output.as_object().unwrap().len(), 1, "{output}");
        output["systemMessage"].as_str().unwrap().to_owned()
    };
    home.write(format!("{}/memory/MEMORY.md", home.project_store()), "- note\n".repeat(250));
    assert!(warning().contains("cut at line 201"), "{}", warning());
    home.write("shop/ctxplan.toml", "[budget]\nmax_tokens = \"100k\"\n");
    assert!(!warning().contains("budget of"), "{}", warning());
    home.write("shop/ctxplan.toml", "[budget]\nmax_tokens = 100\n");
    assert!(warning().contains("over its budget of 100. The memory index"), "{}", warning());
}

#[test]
fn whatever_goes_wrong_it_exits_0_and_prints_nothing() {
    let (home, session) = crowded(RULE);
    let foreign = home.write("foreign.jsonl", "not a transcript\n");
    let for_file =
        |path| json!({"hook_event_name": "SessionStart", "source": "compact", "transcript_path": path}).to_string();
    let inputs = ["", "{", "[]", "{}", r#"{"hook_event_name": "PreCompact"}"#].map(str::to_owned);
    for input in inputs.into_iter().chain([foreign, home.path("missing"), home.path("shop")].map(for_file)) {
        let run = home.run_with_input(&["hook"], &input);
        assert_eq!((run.code, run.stdout.as_str(), run.stderr.lines().count()), (0, "", 1), "{input}: {run:?}");
    }
    assert_eq!(send(&home, &session, &["--no-such-flag"], json!({})).stdout, "");
    let silent = [
        json!({"hook_event_name": "PostCompact"}),
        json!({"hook_event_name": "SessionStart", "source": "resume"}),
        json!({"hook_event_name": "PreCompact", "agent_id": "a1"}),
    ];
    for event in silent {
        assert_eq!(send(&home, &session, &[], event).stdout, "");
    }
}

#[test]
fn a_broken_configuration_does_not_cost_the_constraints() {
    let (home, session) = crowded(RULE);
    for text in ["[hook", "[hook]\nrestor = false"] {
        home.write("shop/ctxplan.toml", text);
        let run = send(&home, &session, &[], json!({"hook_event_name": "SessionStart", "source": "compact"}));
        assert!(run.stdout.contains(CONSTRAINT) && run.stderr.contains("ctxplan.toml"), "{run:?}");
    }
}

#[test]
fn a_damaged_pins_file_is_told_to_the_user_and_the_rest_is_restored() {
    for damaged in [r#"{"version": 1, "pins": [],}"#, r#"{"version": 1, "pin": []}"#, ""] {
        let home = Home::new();
        let mut session = Session::new(&home);
        session.prompt(CONSTRAINT).reply("Done.");
        home.write(format!(".claude/ctxplan/pins/{}.json", session.id), damaged);
        let answer: Value = serde_json::from_str(&restored(&home, &session)).unwrap();
        let told = answer["systemMessage"].as_str().unwrap();
        assert!(told.contains(&format!("{}.json: the pins are left out", session.id)), "{told}");
        assert!(answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains(CONSTRAINT));
        assert!(steering(&home, &session).starts_with(|first: char| first != '{'));

        home.write(".claude/ctxplan.toml", "[hook]\nrestore = false");
        assert!(restored(&home, &session).contains("the pins are left out"));
    }
}

#[test]
fn returning_to_a_large_cold_session_tells_the_user_the_price_and_the_model_nothing() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.chat(1, 280_000).chat(1, 500);
    let resume = |given: Value| {
        let mut event = json!({"hook_event_name": "SessionStart", "source": "resume"});
        event.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
        send(&home, &session, &[], event).stdout
    };
    let answer: Value = serde_json::from_str(&resume(json!({}))).unwrap();
    // 300,000 tokens are written at $6.25 a million.
    assert!(answer["systemMessage"].as_str().unwrap().contains("all 300k again (about $1.88)"), "{answer}");
    assert!(answer["hookSpecificOutput"].is_null());
    assert_eq!(resume(json!({"prompt_cache_likely_expired": false})), "");
    assert_eq!(resume(json!({"context_tokens": 60_000})), "");
}
