//! Transcripts as clients, crashes and editors really leave them.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list, notice_codes};

fn working_session(home: &Home) -> Session {
    let mut session = Session::new(home);
    session.prompt("Fix the café's total. Never use floats.").read("src/总计.rs", "fn total() {} // 合计 😀");
    session.edit("src/总计.rs").reply("Done.");
    session
}

fn profile_of(home: &Home, bytes: impl AsRef<[u8]>) -> Value {
    home.json(&["profile", home.write("t.jsonl", bytes).to_str().unwrap()])
}

fn contexts(profile: &Value) -> Vec<u64> {
    list(&profile["calls"]).iter().map(|call| call["context_tokens"].as_u64().unwrap()).collect()
}

fn damaged_lines(report: &Value) -> Vec<u64> {
    let damage = list(&report["notices"]).iter().filter(|notice| notice["code"] == "damaged-line");
    damage.map(|notice| notice["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_response_over_three_lines_is_one_call_with_its_last_output() {
    for request_id in [json!("req_1"), Value::Null] {
        let home = Home::new();
        let mut session = Session::new(&home);
        session.prompt("Hello.");
        for output in [3, 3, 160] {
            let usage = json!({"input_tokens": 20_000, "output_tokens": output});
            let content = json!([{"type": "text", "text": "Part."}]);
            let message = json!({"id": "msg_1", "model": "claude-opus-5", "content": content, "usage": usage});
            session.push(json!({"type": "assistant", "requestId": request_id, "message": message}));
        }
        let path = session.save(&home);
        let profile = home.json(&["profile", &path]);
        assert_eq!((list(&profile["calls"]).len(), &profile["calls"][0]["output_tokens"]), (1, &json!(160)));
        assert_eq!(home.json(&["sessions", &path])["totals"]["calls"], 1);
    }
}

#[test]
fn an_advisor_pass_neither_doubles_the_context_nor_moves_the_threshold() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Ask the advisor.").reply("Asked.");
    let pass = |kind: &str, tokens: u64| json!({"type": kind, "input_tokens": tokens, "output_tokens": 10});
    let passes = [pass("message", 100_000), pass("advisor_message", 90_000), pass("message", 102_000)];
    session.records[1]["message"]["usage"] =
        json!({"input_tokens": 202_000, "output_tokens": 20, "iterations": passes});
    session.context = 202_000;
    session.compact("auto", "Summary.").reply("Going on.");
    let profile = home.json(&["profile", &session.save(&home)]);
    assert_eq!(contexts(&profile), [102_000, 30_000]);
    assert_eq!((&profile["window"], &profile["trigger_tokens"]), (&json!(400_000), &json!(367_000)));
}

#[test]
fn history_written_again_counts_once() {
    let home = Home::new();
    let session = working_session(&home);
    let (once, twice) = (profile_of(&home, session.text()), profile_of(&home, session.text().repeat(2)));
    assert_eq!(list(&once["calls"]).len(), 3);
    for key in ["calls", "turns", "items"] {
        assert_eq!(twice[key], once[key], "{key}");
    }
}

#[test]
fn a_response_that_ends_after_the_next_began_loses_nothing() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Go").reply("First.").reply("Second.").edit("src/late.rs");
    let first = session.records[1]["message"].clone();
    let late = &mut session.records[3]["message"];
    (late["id"], late["usage"]) = (first["id"].clone(), first["usage"].clone());
    late["usage"]["output_tokens"] = json!(500);
    // The same line under another uuid is history written again.
    let again = json!({"type": "assistant", "message": late.clone()});
    let path = session.push(again).save(&home);
    let profile = home.json(&["profile", &path]);
    assert_eq!(contexts(&profile), [20_000, 20_500]);
    assert_eq!(list(&profile["items"]).iter().filter(|item| item["category"] == "tool_inputs").count(), 1);
    assert_eq!(home.json(&["sessions"])["totals"]["output_tokens"], 550);
    assert!(home.json(&["plan", &path])["checkpoint"].as_str().unwrap().contains("Changed: src/late.rs"));
}

#[test]
fn parent_links_that_loop_or_dangle_lose_no_call() {
    let home = Home::new();
    let mut session = working_session(&home);
    session.records[0]["parentUuid"] = session.records[5]["uuid"].clone();
    session.records[2]["parentUuid"] = session.records[2]["uuid"].clone();
    session.records[3]["parentUuid"] = json!("nowhere");
    assert_eq!(contexts(&profile_of(&home, session.text())), [20_000, 20_500, 21_000]);
}

#[test]
fn a_file_that_ends_at_a_boundary_gets_an_estimate_with_the_startup_load() {
    let home = Home::new();
    let mut session = working_session(&home);
    session.context = 180_000;
    session.reply("Nearly full.").compact("manual", "Summary.");
    for _with_and_without_the_summary in 0..2 {
        let plan = home.json(&["plan", &session.save(&home)]);
        assert_eq!(plan["context_basis"], "estimated");
        assert!((28_000..30_000).contains(&plan["context_tokens"].as_u64().unwrap()), "{}", plan["context_tokens"]);
        session.records.pop();
    }
}

#[test]
fn one_model_id_can_have_two_windows_each_with_its_evidence() {
    let home = Home::new();
    let window_of = |context: u64, compacts: bool| {
        let mut session = working_session(&home);
        session.context = context;
        session.reply("Large.");
        if compacts {
            session.compact("auto", "Summary.");
        }
        session.reply("Going on.");
        let profile = profile_of(&home, session.text());
        (profile["window"].clone(), profile["window_evidence"]["source"].clone())
    };
    assert_eq!(window_of(167_000, true), (json!(200_000), json!("compaction")));
    assert_eq!(window_of(450_000, false), (json!(1_000_000), json!("peak")));
}

#[test]
fn every_whole_record_is_read_from_a_damaged_file() {
    let home = Home::new();
    let text = working_session(&home).text();
    let lines: Vec<&str> = text.lines().collect();
    let half = &lines[1][..lines[1].len() / 2];
    let damaged = [
        lines[0].to_owned(),
        format!("{half}{}", lines[1]),
        lines[2].to_owned(),
        format!("{}{}", "\0".repeat(4096), lines[3]),
        format!("{}{}", lines[4], lines[5]),
        half.to_owned(),
    ];
    let profile = profile_of(&home, damaged.join("\n"));
    assert_eq!(contexts(&profile), [20_000, 20_500, 21_000]);
    assert_eq!(damaged_lines(&profile), [2, 4, 5, 6]);
    // The commands that skip lines unparsed must find the same records.
    let path = home.path("t.jsonl");
    assert_eq!(home.json(&["sessions", path.to_str().unwrap()])["totals"]["calls"], 3);
}

#[test]
fn a_title_on_the_line_of_a_progress_report_is_listed() {
    let home = Home::new();
    let progress = r#"{"parentUuid":null,"type":"progress","data":{"usage":{}},"uuid":"p"}"#;
    let title = r#"{"type":"summary","summary":"Totals","leafUuid":"p"}"#;
    home.write(".claude/projects/shop/one.jsonl", format!("{}{progress}{title}\n", working_session(&home).text()));
    let listing = home.json(&["sessions"]);
    assert_eq!(listing["sessions"][0]["title"], "Totals");
    assert_eq!(damaged_lines(&listing).len(), 1);
}

#[test]
fn a_record_with_a_lone_surrogate_or_invalid_bytes_is_kept() {
    let home = Home::new();
    let text = working_session(&home).text();
    let (before, after) = text.split_once("Done.").unwrap();
    for flaw in [&br"\ud83d"[..], b"\xff\xfe", b"\xe4\xb8"] {
        let profile = profile_of(&home, [before.as_bytes(), flaw, after.as_bytes()].concat());
        assert_eq!((contexts(&profile).len(), damaged_lines(&profile).len()), (3, 0));
    }
}

#[test]
fn a_transcript_saved_again_gives_the_same_result() {
    let home = Home::new();
    let text = working_session(&home).text();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 5] = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        format!("{text}\n \n\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let results = |bytes: &[u8]| {
        let path = home.write("t.jsonl", bytes);
        ["profile", "plan", "sessions"].map(|command| home.json(&[command, path.to_str().unwrap()]))
    };
    let original = results(text.as_bytes());
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(results(form), original, "form {index}");
    }
    let spaced = profile_of(&home, text.replace('\n', "\n\n"));
    assert_eq!((contexts(&spaced), notice_codes(&spaced)), (contexts(&original[0]), vec![]));
}

#[test]
fn a_transcript_that_keeps_growing_gives_a_result() {
    let home = Home::new();
    let mut session = working_session(&home);
    let path = session.save(&home);
    let mut file = fs::OpenOptions::new().append(true).open(&path).unwrap();
    let profile = std::thread::scope(|scope| {
        let reader = scope.spawn(|| home.json(&["profile", &path]));
        while !reader.is_finished() {
            let line = format!("{}\n", session.reply("More.").records.last().unwrap());
            line.as_bytes().chunks(100).for_each(|piece| file.write_all(piece).unwrap());
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        reader.join().unwrap()
    });
    let seen = contexts(&profile);
    assert!(seen.len() >= 3 && seen.iter().zip(0..).all(|(context, call)| *context == 20_000 + 500 * call));
}

#[cfg(unix)]
#[test]
fn a_pipe_a_loop_and_a_broken_file_do_not_stop_the_rest() {
    let home = Home::new();
    working_session(&home).save(&home);
    let store = home.path(home.project_store());
    assert!(std::process::Command::new("mkfifo").arg(store.join("pipe.jsonl")).status().unwrap().success());
    std::os::unix::fs::symlink("loop.jsonl", store.join("loop.jsonl")).unwrap();
    std::os::unix::fs::symlink("..", store.join("up")).unwrap();
    fs::write(store.join("photo.jsonl"), b"\x89PNG\r\n").unwrap();
    for command in [&["sessions"][..], &["profile", "--all"], &["tune"]] {
        let report = home.json(command);
        assert_eq!(report.get("calls").unwrap_or(&report["totals"]["calls"]), 3, "{command:?}");
        for name in ["pipe.jsonl", "loop.jsonl", "photo.jsonl"] {
            assert!(report["notices"].to_string().contains(name), "{command:?} does not name {name}");
        }
    }
    assert_eq!(list(&home.json(&["profile"])["calls"]).len(), 3);
    let run = home.run(&["profile", store.join("pipe.jsonl").to_str().unwrap()]);
    assert!(run.code == 2 && run.stderr.contains("pipe or device"), "{run:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn any_file_name_works() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let home = Home::new();
    let text = working_session(&home).text();
    for name in ["my $HOME’s 会话.jsonl".as_bytes(), b"caf\xe9.jsonl"] {
        let path = home.write(OsStr::from_bytes(name), &text);
        for command in ["profile", "plan", "sessions", "count"] {
            let run = crate::support::Run::from(home.command(&[command, "--json"]).arg(&path).output().unwrap());
            assert_eq!((run.code, &run.json()["schema"]), (0, &json!(1)), "{command}: {run:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_printed_command_names_its_session_and_runs_in_a_shell() {
    let home = Home::new();
    let path = home.write("my $HOME’s 'odd' 会话.jsonl", working_session(&home).text());
    let screen = home.run(&["profile", path.to_str().unwrap()]).stdout;
    let line = screen.lines().last().unwrap().trim_start_matches("Next: ");
    let words = shlex::split(line).unwrap();
    assert_eq!(words, ["ctxplan", "plan", path.to_str().unwrap()]);
}

#[test]
fn unusable_input_gets_one_line_that_names_the_cause() {
    let home = Home::new();
    home.write("shop/empty.jsonl", "\n");
    home.write("shop/orders.jsonl", "{\"order\": 1}\n{\"order\": 2}\n");
    home.write("shop/notes/todo.md", "Buy milk.\n");
    let causes = [
        ("missing.jsonl", "does not exist"),
        ("empty.jsonl", "is empty"),
        ("orders.jsonl", "is not a Claude Code transcript"),
        ("notes/todo.md", "is not a Claude Code transcript"),
        ("notes", "has no sessions"),
        ("3b64", "no file or session is named"),
    ];
    for (name, cause) in causes {
        for command in ["profile", "plan"] {
            let run = home.run(&[command, name]);
            assert_eq!((run.code, run.stdout.as_str(), run.stderr.lines().count()), (2, "", 1), "{run:?}");
            assert!(run.stderr.contains(cause) && run.stderr.contains("ctxplan sessions"), "{run:?}");
        }
    }
}

#[test]
fn nesting_past_the_limit_costs_only_that_line() {
    let home = Home::new();
    let deep =
        format!("{{\"type\":\"attachment\",\"attachment\":{{\"a\":{}{}}}}}\n", "[".repeat(9999), "]".repeat(9999));
    let profile = profile_of(&home, working_session(&home).text() + &deep);
    assert_eq!((contexts(&profile).len(), damaged_lines(&profile)), (3, vec![7]));
}

#[test]
fn a_windows_session_keeps_its_paths() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.cwd = r"C:\Users\dev\shop".to_owned();
    let input = json!({"file_path": r"C:\Users\dev\shop\src\pay.rs", "old_string": "a", "new_string": "b"});
    session.prompt("Fix it.").tool("Edit", input, "Updated.").reply("Done.");
    let plan = home.json(&["plan", &session.save(&home)]);
    assert!(list(&plan["survival"]).iter().any(|row| row["path"] == r"C:\Users\dev\shop\src\pay.rs"));
    assert!(!plan["compact_instruction"].as_str().unwrap().contains(r"C:\Users\dev\shop\src"));
    assert_eq!(notice_codes(&plan), ["project-missing"]);
}
