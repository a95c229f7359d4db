//! `ctxplan report`. What needs a browser is in tests/browser.

use std::fs;

use crate::support::session::Session;
use crate::support::{Home, list};

fn session(home: &Home) -> Session {
    let mut session = Session::new(home);
    session.prompt("Fix the rounding. Never change the v1 endpoint.").read("src/pay.rs", "let total = 0;");
    session.compact("manual", "The work so far.").edit("src/pay.rs").reply("Done.");
    session
}

fn page(home: &Home, args: &[&str]) -> String {
    let run = home.run(&[&["report", "-o", "page.html"], args].concat());
    assert!(run.code == 0 && run.stdout.ends_with("Wrote page.html\n"), "{run:?}");
    fs::read_to_string(home.path("shop/page.html")).unwrap()
}

#[test]
fn the_page_has_every_part_and_refers_to_nothing() {
    let home = Home::new();
    let rounding = "Round each line, then add them.\n".repeat(200);
    home.write("shop/CLAUDE.md", format!("# Rounding\n\n{rounding}\n# Releases\n\nSee @docs/gone.md\n"));
    session(&home).save(&home);
    let page = page(&home, &[]);
    let parts = ["Next step", "1 compaction", ">Rounding<", "Never change the v1", "current 400k", "import-not-loaded"];
    parts.iter().for_each(|part| assert!(page.contains(part), "no {part}"));
    assert!(page.contains("default-src 'none'"));
    ["Not available", "http:", "https:", " src="].iter().for_each(|text| assert!(!page.contains(text), "{text}"));
}

#[test]
fn json_holds_what_each_command_says() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "Round each line.\n");
    session(&home).save(&home);
    let report = home.json(&["report"]);
    for (part, key) in [("profile", "calls"), ("plan", "survival"), ("budget", "items"), ("tune", "curve")] {
        assert_eq!(report[part][key], home.json(&[part])[key], "{part}");
    }
    assert!(!home.path("shop/ctxplan-report.html").exists());
}

#[test]
fn a_project_that_is_gone_leaves_the_rest() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.cwd = r"D:\work\gone".to_owned();
    let transcript = home.write("copy.jsonl", session.prompt("Fix the rounding").reply("Done.").text());
    let transcript = transcript.to_str().unwrap();
    let page = page(&home, &[transcript]);
    assert_eq!(page.matches("Not available").count(), 2);
    assert!(page.contains("is not on this disk") && page.contains("Context peaked at 20k"));
    assert!(page.contains("What this session started with"));
    assert!(list(&home.json(&["report", transcript, "--project", "."])["missing"]).is_empty());
}

#[test]
fn a_session_without_calls_has_nothing_to_tune() {
    let home = Home::new();
    Session::new(&home).prompt("Hello").save(&home);
    let page = page(&home, &[]);
    assert!(page.contains("no call yet") && page.contains("nothing to add up or replay"));
}

#[test]
fn the_page_never_replaces_a_transcript() {
    let home = Home::new();
    let transcript = session(&home).save(&home);
    let run = home.run(&["report", "-o", &transcript]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("must end in .html"), "{}", run.stderr);
    assert_eq!(fs::read_to_string(&transcript).unwrap(), session(&home).text());
}

#[test]
fn the_page_never_replaces_an_imported_file() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "See @guide.html\n");
    let guide = home.write("shop/guide.html", "<p>Round each line.</p>");
    session(&home).save(&home);
    let run = home.run(&["report", "-o", "./guide.html"]);
    assert!(run.code == 2 && run.stderr.contains("that this command reads"), "{run:?}");
    assert_eq!(fs::read_to_string(guide).unwrap(), "<p>Round each line.</p>");
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_an_output_into_a_transcript() {
    let home = Home::new();
    let transcript = session(&home).save(&home);
    for args in [["report", "-o", "link.html"], ["profile", "--chart", "link.svg"]] {
        std::os::unix::fs::symlink(&transcript, home.path("shop").join(args[2])).unwrap();
        assert_eq!(home.run(&args).code, 2);
    }
    assert_eq!(fs::read_to_string(&transcript).unwrap(), session(&home).text());
}

#[cfg(target_os = "linux")]
#[test]
fn open_hands_the_page_to_the_desktop() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    session(&home).save(&home);
    let opener = home.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" > \"$HOME/opened\"\n");
    fs::set_permissions(opener, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(home.command(&["report", "--open"]).env("PATH", home.path("bin")).output().unwrap().status.success());
    let expected = format!("{}\n", home.path("shop/ctxplan-report.html").display());
    let has_opened = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        fs::read_to_string(home.path("opened")).is_ok_and(|opened| opened == expected)
    };
    assert!((0..200).any(has_opened));
}

#[test]
fn the_bill_goes_from_request_to_tool_to_file_and_adds_up() {
    fn check_sums(frame: &serde_json::Value) {
        let parts = list(&frame["parts"]);
        let sum: f64 = parts.iter().map(|part| part["share"].as_f64().unwrap()).sum();
        assert!(parts.is_empty() || (sum - frame["share"].as_f64().unwrap()).abs() < 0.005, "{}", frame["label"]);
        parts.iter().for_each(check_sums);
    }
    let (home, sample) = (Home::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/sample-sessions/reads.jsonl"));
    let (bill, review) = (&home.json(&["report", sample])["spending"], home.json(&["review", sample]));
    check_sums(bill);
    assert_eq!(bill["cost"], review["cost"]);
    let (request, tool) = (&bill["parts"][0], &bill["parts"][0]["parts"][0]);
    assert!(request["label"].as_str().unwrap().starts_with("Which markets") && request["call"] == 0, "{request}");
    assert!(tool["label"] == "Read" && tool["parts"][0]["label"].as_str().unwrap().ends_with(".csv"), "{tool}");
}

#[test]
fn a_review_writes_a_page_only_when_asked_and_says_the_same() {
    let home = Home::new();
    session(&home).save(&home);
    let plain = home.json(&["review"]);
    assert!(!home.path("shop/ctxplan-review.html").exists());
    assert_eq!(home.json(&["review", "-o", "week.html"]), plain);
    assert!(home.read("shop/week.html").contains("Every source"));
    assert_eq!(home.run(&["review", "-o", "week.txt"]).code, 2);
}
