//! The cache of timelines changes no output, and keeps nothing that it should not.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;

use crate::properties::{session_of, steps};
use crate::support::session::Session;
use crate::support::{Home, now, seeded, set_modified};

const COMMANDS: [&[&str]; 5] = [
    &["sessions", "--calls"],
    &["review", "--by", "session,request,source"],
    &["review", "--redact"],
    &["tune"],
    &["profile", "--all"],
];

fn assert_same_as_without(home: &Home, flags: &[&str]) {
    for command in COMMANDS {
        let run = |more: &[&str]| home.run(&[command, flags, &["--json"], more].concat());
        let (cached, plain) = (run(&[]), run(&["--no-cache"]));
        assert_eq!(
            (cached.code, cached.stdout, cached.stderr),
            (plain.code, plain.stdout, plain.stderr),
            "{command:?}"
        );
    }
}

fn saved(home: &Home) -> PathBuf {
    Session::new(home).prompt("Start.").read("a.rs", "fn a() {}").chat(3, 4000).save(home).into()
}

/// Writes other bytes, and leaves the file's time as it was.
fn rewrite(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::write(path, bytes).unwrap();
    set_modified(path, now());
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn no_change_of_the_inputs_shows_a_stale_timeline(
        own in steps(),
        other in steps(),
        changes in prop::collection::vec((0..7u8, any::<Index>()), 4),
    ) {
        let home = Home::new();
        let session = session_of(&home, &own);
        let (path, mut flags) = (PathBuf::from(session.save(&home)), &[][..]);
        let mut agent = session_of(&home, &other);
        agent.id = "helper".into();
        assert_same_as_without(&home, flags);
        for (change, place) in changes {
            let text = fs::read(&path).unwrap();
            match change {
                0 => rewrite(&path, [text, agent.text().into_bytes()].concat()),
                1 => rewrite(&path, &text[..place.index(text.len() + 1)]),
                2 => rewrite(&path, agent.text()),
                3 => agent.save_under(&session, json!({"agentType": "Explore"}), &home),
                4 => {
                    let price = format!("[prices.claude-opus-5]\ninput = {}\n", place.index(9) + 1);
                    home.write("shop/ctxplan.toml", price + "[models.claude-opus-5]\nkeeps_thinking = false\n");
                }
                5 => _ = home.write(".claude/settings.json", json!({"autoCompactWindow": 150_000}).to_string()),
                _ => flags = &["--tokenizer", "cl100k"],
            }
            assert_same_as_without(&home, flags);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_change_that_keeps_the_size_and_the_time_is_seen() {
    let home = Home::new();
    let path = saved(&home);
    set_modified(&path, now());
    let title = || home.json(&["sessions"])["sessions"][0]["title"].clone();
    assert_eq!(title(), "Start.");
    rewrite(&path, fs::read_to_string(&path).unwrap().replace("Start.", "Begin."));
    assert_eq!(title(), "Begin.");
}

#[test]
fn an_entry_is_written_once_and_again_when_it_is_damaged() {
    let home = Home::new();
    saved(&home);
    let first = home.run(&["review"]);
    let [entry] = &home.cached()[..] else { panic!("{:?}", home.cached()) };
    let whole = fs::read(entry).unwrap();
    set_modified(entry, now());
    let written = || entry.metadata().unwrap().modified().unwrap();
    let before = written();
    assert_eq!(home.run(&["review"]).stdout, first.stdout);
    assert_eq!(written(), before);

    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [flipped, whole[..whole.len() - 1].to_vec(), Vec::new()] {
        fs::write(entry, damaged).unwrap();
        let run = home.run(&["review"]);
        assert_eq!((&run.stdout, &run.stderr), (&first.stdout, &first.stderr));
        assert_eq!(fs::read(entry).unwrap().len(), whole.len());
    }
}

#[test]
fn an_entry_goes_with_its_transcript() {
    let home = Home::new();
    let path = saved(&home);
    let mut other = Session::new(&home);
    other.id = "other".into();
    let other = other.prompt("Hello.").reply("Hi.").save(&home);
    home.run(&["review"]);
    home.run(&["sessions"]);
    home.run(&["sessions", &other]);
    assert_eq!(home.cached().len(), 4);
    fs::remove_file(path).unwrap();
    home.run(&["sessions", &other]);
    assert_eq!(home.cached().len(), 2);
}

#[test]
fn it_holds_no_text_that_a_report_would_not_print() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt(&format!("{} afterword", "Opening words. ".repeat(20))).reply("replied").read("a.rs", "returned");
    session.rule(".claude/rules/a.md", &["*.rs"], "ruled").skill("deploy", "skilful").compact("auto", "summarised");
    session.reply("Done.").save(&home);
    home.run(&["review"]);
    let stored = String::from_utf8_lossy(&fs::read(&home.cached()[0]).unwrap()).into_owned();
    assert!(stored.contains("Opening words.") && stored.contains("deploy"));
    for word in ["afterword", "replied", "returned", "ruled", "skilful", "summarised"] {
        assert!(!stored.contains(word), "{word}");
    }
    session.read("ghp_A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8.txt", "Hello.").reply("Done.").save(&home);
    home.run(&["review"]);
    assert_eq!(home.cached(), [] as [PathBuf; 0]);
}

#[test]
fn it_is_left_alone_when_asked_and_only_missed_when_it_cannot_be_written() {
    let home = Home::new();
    saved(&home);
    let plain = home.run(&["review", "--no-cache"]);
    assert!(!home.cache().exists());
    home.write(home.cache(), "A file is in the way.");
    let blocked = home.run(&["review"]);
    assert_eq!((blocked.code, blocked.stdout, blocked.stderr), (0, plain.stdout, plain.stderr));
}

#[test]
fn runs_at_the_same_time_agree() {
    let home = Home::new();
    saved(&home);
    let plain = home.run(&["review", "--no-cache"]).stdout;
    std::thread::scope(|scope| {
        (0..6).for_each(|_| _ = scope.spawn(|| assert_eq!(home.run(&["review"]).stdout, plain)))
    });
    assert_eq!(home.run(&["review"]).stdout, plain);
}

#[cfg(unix)]
#[test]
fn it_is_private() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    saved(&home);
    home.run(&["sessions"]);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&home.cache()), mode(&home.cached()[0])), (0o700, 0o600));
}
