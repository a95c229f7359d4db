//! `--redact`: what stays, and the errors. `leaks` tries every command.

use crate::support::session::Session;
use crate::support::{Home, list};

const CANARY: &str = "zebra";

#[test]
fn errors_are_redacted_too() {
    let home = Home::new();
    Session::new(&home).prompt("Fix it").reply("Done.").save(&home);
    home.write("shop/my zebra notes.txt", "zebra\n");
    home.write("old zebra shop/ctxplan.toml", "[budget]\nzebra = 1\n");
    home.write("new zebra shop/ctxplan.toml", "[client]\nfile_slots = \"a zebra\"\n");
    let failures: [&[&str]; 9] = [
        &["profile", "zebra"],
        &["profile", "my zebra notes.txt"],
        &["plan", "--project", "no zebra here"],
        &["count", "zebra.md"],
        &["sessions", "--since", "zebra"],
        &["sessions", "--claude-dir", "a zebra home"],
        &["budget", "../old zebra shop"],
        &["audit", "../new zebra shop"],
        &["report", "-o", "zebra/page.html"],
    ];
    for args in failures {
        assert!(home.run(args).stderr.contains(CANARY), "{args:?} has nothing to redact");
        let run = home.run(&[args, &["--redact"]].concat());
        assert!(run.code == 2 && !run.stderr.contains(CANARY), "{args:?}: {run:?}");
    }
    let error = home.run(&["count", "zebra.md", "--redact"]).stderr;
    assert!(error.starts_with("error: cannot count name1.md"), "{error}");
}

#[test]
fn names_made_of_common_words_go_too() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("git push the long table").shell("git diff --stat long/table.go", "ok").shell("ls long table", "ok");
    session.read("long/table.md", "Notes.").skill("long-table", "Steps.").reply("Done.").save(&home);
    let report = home.json(&["report", "--redact"]).to_string();
    for name in ["long/", "/table", "long table", "long-table", "git push"] {
        assert!(!report.contains(name), "{name}");
    }
}

#[test]
fn a_name_goes_even_when_it_is_made_of_ctxplans_own_words() {
    let run = Home::new().run(&["plan", "--redact", "--project", "cannot open the project"]);
    assert!(run.stderr.starts_with("error: cannot open the project name1: "), "{run:?}");
}

#[test]
fn figures_and_well_known_names_stay() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Fix it").read("src/ledger.rs", "let total = 0;").shell("cargo test ledger", "ok");
    session.rule("src/CLAUDE.md", &[], "Round each line.").reply("Done.").save(&home);
    let (plain, redacted) = (home.json(&["profile"]), home.json(&["profile", "--redact"]));
    for key in ["/model", "/client_version", "/calls/2/categories", "/calls/2/time", "/diagnosis/profile"] {
        assert_eq!(plain.pointer(key).unwrap(), redacted.pointer(key).unwrap(), "{key}");
    }
    let project = format!("{}/", redacted["project"].as_str().unwrap());
    let paths = list(&redacted["files"]).iter().map(|file| file["path"].as_str().unwrap());
    let source = paths.filter_map(|path| path.strip_prefix(&project)).find(|path| path.ends_with(".rs")).unwrap();
    let labels: Vec<&str> = list(&redacted["items"]).iter().filter_map(|item| item["label"].as_str()).collect();
    assert!(labels.contains(&format!("Read {source}").as_str()), "{labels:?}");
    assert!(labels.iter().any(|label| label.starts_with("system prompt")), "{labels:?}");
    assert!(labels.contains(&"rule src/CLAUDE.md"), "{labels:?}");
    assert!(labels.iter().any(|label| label.starts_with("Bash cargo test name")), "{labels:?}");
}
