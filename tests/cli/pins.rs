//! `ctxplan pin` and `ctxplan unpin`.

use std::fs;

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, commit, git, list, notice_codes, snapshot};

const FOUND: &str = "Never touch the v1 endpoint.";

fn started() -> (Home, Session) {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt(&format!("Fix the rounding. {FOUND}")).reply("Done.").save(&home);
    (home, session)
}

fn texts(report: &Value) -> Vec<&str> {
    list(&report["constraints"]).iter().map(|constraint| constraint["text"].as_str().unwrap()).collect()
}

fn pins_file(session: &Session) -> String {
    format!(".claude/ctxplan/pins/{}.json", session.id)
}

#[test]
fn a_pin_comes_first_once_and_reaches_every_text() {
    let (home, _) = started();
    home.json(&["pin", "Prices are in cents"]);
    assert_eq!(texts(&home.json(&["pin", "Prices", "are", "in", "cents"])), ["Prices are in cents", FOUND]);
    let (plan, preview) = (home.json(&["plan"]), home.json(&["hook", "--preview"]));
    assert_eq!(texts(&plan), ["Prices are in cents", FOUND]);
    for text in [
        &plan["compact_instruction"],
        &plan["checkpoint"],
        &plan["opener"],
        &preview["pre_compact"],
        &preview["session_start"],
    ] {
        assert!(text.as_str().unwrap().contains("Prices are in cents"), "{text}");
    }
    assert_eq!(texts(&home.json(&["unpin", "1"])), [FOUND]);
}

#[test]
fn an_unpinned_constraint_is_gone_until_it_is_said_again() {
    let (home, mut session) = started();
    assert!(texts(&home.json(&["unpin", "1"])).is_empty());
    for command in [&["plan"][..], &["hook", "--preview"]] {
        let report = home.json(command);
        for key in ["compact_instruction", "checkpoint", "opener", "constraints", "pre_compact", "session_start"] {
            assert!(!report[key].to_string().contains("v1 endpoint"), "{key}: {}", report[key]);
        }
    }
    session.prompt(FOUND).reply("Understood.").save(&home);
    assert_eq!(texts(&home.json(&["pin"])), [FOUND]);
}

#[test]
fn pins_belong_to_one_session() {
    let (home, first) = started();
    let mut second = Session::new(&home);
    second.id = "22222222-2222-4333-8444-555555555555".to_owned();
    second.wait(3600).prompt("Hello").reply("Hi.").save(&home);
    home.json(&["pin", "--session", "1111", "Only here"]);
    assert!(texts(&home.json(&["pin"])).is_empty());
    assert_eq!(texts(&home.json(&["unpin", "--session", &first.id])), ["Only here", FOUND]);
}

#[test]
fn wrong_input_changes_nothing() {
    let (home, session) = started();
    for args in [
        &["unpin", "1", "9"][..],
        &["unpin", "0"],
        &["pin", " "],
        &["pin", &"x".repeat(1001)],
        &["pin", "--session", "ffff", "x"],
    ] {
        let run = home.run(args);
        assert_eq!((run.code, run.stderr.lines().count()), (2, 1), "{run:?}");
    }
    assert!(!home.path(pins_file(&session)).exists());
}

#[test]
fn a_pin_reaches_the_model_as_it_was_typed_and_a_screen_without_its_credential() {
    let (home, session) = started();
    let (sheet, login) =
        ("Write only to the sheet 1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms", "Use PASSWORD=swordfish");
    home.json(&["pin", sheet]);
    assert_eq!(texts(&home.json(&["pin", login]))[..2], [sheet, "Use PASSWORD=[secret]"]);
    let input = json!({"hook_event_name": "SessionStart", "source": "compact", "transcript_path": session.save(&home)});
    let restored = home.run_with_input(&["hook"], input.to_string()).stdout;
    assert!(restored.contains(sheet) && restored.contains(login), "{restored}");
}

#[test]
fn words_are_said_to_be_carried_only_where_a_hook_is_installed() {
    let (home, _) = started();
    assert!(home.run(&["pin", "Use cents"]).stdout.contains("No hook is installed"));
    home.json(&["setup", "--write"]);
    assert!(home.run(&["pin"]).stdout.contains("The hook carries these"));
}

#[test]
fn a_lasting_pin_loads_in_every_worktree_stays_out_of_git_and_can_be_undone() {
    let (home, _) = started();
    home.write("shop/README.md", "The shop.\n");
    commit(&home);
    git(&home, &["worktree", "add", "-q", "../refunds"]);
    let before = snapshot(&home);
    assert_eq!(list(&home.json(&["pin", "--always", "1"])["paths"]).len(), 2);
    assert_eq!(home.json(&["pin", "--always", FOUND])["written"], false);
    for checkout in ["shop", "refunds"] {
        assert!(home.read(format!("{checkout}/.claude/rules/local/pins.md")).ends_with(&format!("- {FOUND}\n")));
        let budget = home.json(&["budget", home.path(checkout).to_str().unwrap()]);
        assert!(budget.to_string().contains("pins.md"), "{budget}");
    }
    assert_eq!(git(&home, &["status", "--porcelain"]), "");
    home.json(&["undo"]);
    assert_eq!(snapshot(&home), before);
}

#[test]
fn a_lasting_pin_is_refused_where_the_model_would_get_something_else() {
    let (home, _) = started();
    home.write("shop/notes.md", "Long notes.\n");
    let before = snapshot(&home);
    for (args, cause) in [
        (&["See @../../../notes.md first"][..], "would import"),
        (&["--shared", "Use PASSWORD=swordfish"], "credential"),
        (&["9"], "nothing has the number 9"),
    ] {
        let run = home.run(&[&["pin", "--always"], args].concat());
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(snapshot(&home), before);
}

#[test]
fn a_version_1_file_opens_whole() {
    let (home, session) = started();
    let text = include_str!("../hooks/fixtures/pins-v1.json");
    let path = home.write(pins_file(&session), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(texts(&home.json(&["pin"])), ["金额用分", "Ne pousse jamais sur main"]);
    // Pinning what is there saves the file again.
    home.json(&["pin", "金额用分"]);
    assert_eq!(fs::read_to_string(path).unwrap(), text);
}

#[test]
fn a_file_from_a_later_version_is_never_overwritten() {
    let (home, session) = started();
    let path = home.write(pins_file(&session), r#"{"version": 2}"#);
    let run = home.run(&["pin", "x"]);
    assert!(run.code == 2 && run.stderr.contains("version 2"), "{run:?}");
    assert_eq!(fs::read_to_string(path).unwrap(), r#"{"version": 2}"#);
    assert!(notice_codes(&home.json(&["hook", "--preview"])).contains(&"unusable-pins"));
}

#[cfg(unix)]
#[test]
fn pins_made_at_once_are_all_kept() {
    let (home, _) = started();
    let spawn =
        |number| home.command(&["pin", &format!("Rule {number}")]).stdout(std::process::Stdio::null()).spawn().unwrap();
    for mut child in (0..6).map(spawn).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(texts(&home.json(&["pin"])).len(), 7);
}

#[test]
fn a_sentence_stays_dropped_when_the_mask_has_changed() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Always use SORT_KEY=created_at here. Never share pw: hunter22 with anyone.").reply("Done.");
    session.save(&home);
    assert_eq!(texts(&home.json(&["pin"])).len(), 2);
    let stored = ["Always use SORT_KEY=[secret] here.", "Never share pw: hunter22 with anyone."];
    let dropped = stored.map(|text| json!({"text": text, "line": 2}));
    home.write(pins_file(&session), json!({"version": 1, "pins": [], "dropped": dropped}).to_string());
    assert_eq!(texts(&home.json(&["pin"])), [] as [&str; 0]);
}
