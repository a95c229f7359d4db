//! `ctxplan plan`. The client's own scenarios are in `scenarios`, and the texts in `texts`.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list, notice_codes};

fn row<'a>(plan: &'a Value, kind: &str, name: &str) -> &'a Value {
    let is_named = |row: &Value| row["name"] == name || row["path"].as_str().is_some_and(|path| path.ends_with(name));
    let found = list(&plan["survival"]).iter().find(|row| row["kind"] == kind && is_named(row));
    found.unwrap_or_else(|| panic!("no {kind} {name} in {}", plan["survival"]))
}

/// A rule loads, then `edits` files change, in a project that is not on this disk.
fn rule_then_edits(home: &Home, version: &str, edits: usize) -> Session {
    let mut session = Session::new(home);
    (session.cwd, session.version) = ("/gone/shop".to_owned(), version.to_owned());
    session.prompt("Fix the rounding.").read("src/pay.rs", "code");
    session.rule(".claude/rules/pay.md", &["src"], "Round half to even.");
    for number in 0..edits {
        session.edit(&format!("f{number}.rs"));
    }
    session.reply("Done.");
    session
}

#[test]
fn a_lost_rule_has_its_way_back_and_its_lasting_fix() {
    let home = Home::new();
    let plan = home.json(&["plan", &rule_then_edits(&home, "2.1.358", 6).save(&home)]);
    let rule = row(&plan, "rule", "pay.md");
    assert_eq!([&rule["fate"], &rule["tokens_after"]], [&json!("lost"), &json!(0)]);
    assert!(rule["reason"].as_str().unwrap().contains("src") && rule["fix"].as_str().unwrap().contains("paths:"));
    assert_eq!([&row(&plan, "file", "f0.rs")["fate"], &row(&plan, "file", "f5.rs")["fate"]], ["dropped", "referenced"]);
    assert!(notice_codes(&plan).contains(&"project-missing"));
}

#[test]
fn a_nested_agents_file_is_lost_with_its_imports_though_slots_are_free() {
    let home = Home::new();
    let mut session = Session::new(&home);
    let texts =
        ["tools/AGENTS.md", "docs/more.md"].map(|name| format!("Contents of {}:\n\nUse tabs.", session.file(name)));
    let context = json!({"type": "hook_additional_context", "hookName": "tool.call", "content": texts});
    let path =
        session.prompt("Go.").read("tools/a.ts", "code").attach(context, &texts.concat()).reply("Done.").save(&home);
    let plan = home.json(&["plan", &path]);
    for name in ["AGENTS.md", "more.md"] {
        let rule = row(&plan, "rule", name);
        assert!(rule["fate"] == "lost" && rule["reason"].as_str().unwrap().ends_with("read under `tools/`"), "{rule}");
    }
    assert!(plan["categories"]["rules"].as_u64() > Some(0));
}

#[test]
fn a_session_is_planned_under_its_own_client() {
    let home = Home::new();
    let fate = |version| {
        row(&home.json(&["plan", &rule_then_edits(&home, version, 1).save(&home)]), "file", "f0.rs")["fate"].clone()
    };
    assert_eq!([fate("2.1.220"), fate("2.1.358")], ["restored", "referenced"]);
}

#[test]
fn an_earlier_boundary_outranks_the_table() {
    let home = Home::new();
    let mut session = rule_then_edits(&home, "2.1.358", 1);
    let restored = json!({"type": "file", "filename": session.file("f0.rs"), "content": {"file": {"content": "code"}}});
    session.compact("manual", "Summary.").attach(restored, "code").edit("g.rs").reply("Done.");
    assert_eq!(row(&home.json(&["plan", &session.save(&home)]), "file", "g.rs")["fate"], "restored");
}

#[test]
fn a_stored_configuration_overrides_facts() {
    let home = Home::new();
    home.write("shop/ctxplan.toml", include_str!("../fixtures/ctxplan-v1.toml"));
    let mut session = Session::new(&home);
    (session.cwd, session.model) = ("/gone/shop".to_owned(), "acme-large".to_owned());
    session.prompt("Go.").edit("a.rs").edit("b.rs").edit("c.rs").reply("Done.");
    let plan = home.json(&["plan", &session.save(&home)]);
    assert_eq!([&plan["model_limit"], &plan["trigger_tokens"]], [500_000, 270_000]);
    assert_eq!([&row(&plan, "file", "a.rs")["fate"], &row(&plan, "file", "b.rs")["fate"]], ["dropped", "referenced"]);
    assert!(plan["advice"]["compact"]["cost"].is_number());
    assert_eq!(notice_codes(&plan), ["project-missing"]);
    assert_eq!(home.json(&["budget"])["limits"][0]["max_tokens"], 8000);
    assert_eq!(home.run(&["audit"]).code, 0);
}

#[test]
fn a_configuration_that_cannot_be_used_names_the_cause() {
    let home = Home::new();
    let path = Session::new(&home).prompt("Go.").reply("Done.").save(&home);
    let faults = [
        ("version = 2", "upgrade ctxplan"),
        ("version = \"1\"", "write `version = 1`"),
        ("[client]\nfile_slots = five", "line 2"),
        ("[client]\nfile_slot = 5", "file_slot"),
        ("[client]\nfile_slots = \"five\"", "file_slots"),
    ];
    for (text, cause) in faults {
        home.write("shop/ctxplan.toml", text);
        let run = home.run(&["plan", &path]);
        assert!(run.code == 2 && run.stderr.contains("ctxplan.toml") && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn a_cut_skill_shows_the_orders_below_the_cut() {
    let home = Home::new();
    let body = format!("{}\n- Never tag from a dirty tree.\n", "Some background, line after line.\n".repeat(700));
    let mut session = Session::new(&home);
    session.prompt("Release.").skill("release", &body).reply("Loaded.").reply("Done.");
    let plan = home.json(&["plan", &session.save(&home)]);
    let skill = row(&plan, "skill", "release");
    assert!(skill["fate"] == "truncated" && skill["tokens_after"].as_u64() < skill["tokens_before"].as_u64());
    assert!(skill["cut"]["lost"][0]["text"].as_str().unwrap().contains("Never tag from a dirty tree"), "{skill}");
    let after = ["startup", "reattached", "summary"].map(|part| plan["after"][part].as_u64().unwrap());
    assert_eq!(plan["after"]["total"], after.iter().sum::<u64>());
}

#[test]
fn a_skill_invoked_again_after_a_compaction_keeps_its_text() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Release.").skill("release", &"Tag it. ".repeat(500)).reply("Done.").compact("manual", "Summary.");
    let pointer = json!([{"type": "text", "text": "Skill /release was loaded earlier."}]);
    session.prompt("Again.").skill("release", "").records.last_mut().unwrap()["message"]["content"] = pointer;
    let plan = home.json(&["plan", &session.reply("Done.").save(&home)]);
    assert!(row(&plan, "skill", "release")["tokens_after"].as_u64() > Some(1000));
}

#[test]
fn clearing_is_never_advised_inside_an_unanswered_request() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt(&"Here is the log, and what I make of it. ".repeat(20_000)).context = 300_000;
    session.edit("a.rs").shell("cargo test", "test result: ok. 3 passed; 0 failed");
    session.shell("git commit -m Round", "[main 1a2b3c4] Round");
    let action =
        |session: &Session| home.json(&["plan", &session.save(&home), "--at", "99"])["advice"]["action"].clone();
    assert_eq!(action(&session), "compact");
    assert_eq!(action(session.reply("Done.")), "clear");
    assert_eq!(action(session.prompt("Now the tax.")), "compact");
}

#[test]
fn advice_weighs_the_state_of_the_work() {
    let home = Home::new();
    let advice = |context: u64, finish: &dyn Fn(&mut Session)| {
        let mut session = Session::new(&home);
        session.prompt("Fix the rounding.").edit("a.rs");
        finish(&mut session);
        session.context = context;
        home.json(&["plan", &session.reply("Done.").save(&home), "--at", "99"])["advice"].clone()
    };
    let pass = |session: &mut Session| _ = session.shell("cargo test", "test result: ok. 3 passed; 0 failed");
    assert_eq!(advice(25_000, &pass)["action"], "carry_on");
    assert_eq!(advice(300_000, &pass)["action"], "compact");
    let untested = advice(300_000, &|_| ());
    assert_eq!(untested["action"], "carry_on");
    assert!(untested["reason"].as_str().unwrap().contains("after the next commit or passing test"));
}

#[test]
fn the_window_comes_from_the_flag_then_the_settings() {
    let home = Home::new();
    let path = Session::new(&home).prompt("Go.").reply("Done.").save(&home);
    home.write(".claude/settings.json", r#"{"autoCompactWindow": 300000}"#);
    assert_eq!(home.json(&["plan", &path])["trigger_tokens"], 267_000);
    assert_eq!(home.json(&["plan", &path, "--window", "150"])["trigger_tokens"], 117_000);
}

#[test]
fn print_gives_one_text_alone() {
    let home = Home::new();
    let path = Session::new(&home).prompt("Never use floats.").reply("Noted.").save(&home);
    let plan = home.json(&["plan", &path]);
    for (name, key) in [("compact", "compact_instruction"), ("checkpoint", "checkpoint"), ("opener", "opener")] {
        assert_eq!(
            home.run(&["plan", &path, "--print", name]).stdout.trim_end(),
            plan[key].as_str().unwrap().trim_end()
        );
    }
}
