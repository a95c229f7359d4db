//! What an installed binary offers with no file beside it: the demo, help, completions, the manual and schemas.
//!
//! After a deliberate change, `INSTA_UPDATE=always cargo test --test cli install::` rewrites the snapshot and schemas/.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::support::{Home, list};

fn files_below(folder: &Path) -> BTreeSet<String> {
    let files = WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files.map(|entry| entry.path().strip_prefix(folder).unwrap().display().to_string()).collect()
}

#[test]
fn the_demo_goes_from_a_profile_to_a_compact_line_and_leaves_nothing() {
    let home = Home::new();
    fs::create_dir(home.path("tmp")).unwrap();
    let before = files_below(&home.path(""));
    let mut command = home.command(&["demo"]);
    let run = crate::support::Run::from(
        command.envs(["TMPDIR", "TMP"].map(|name| (name, home.path("tmp")))).output().unwrap(),
    );
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    for expected in ["$ ctxplan profile", "payments.md", "/compact "] {
        assert!(run.stdout.contains(expected), "{expected} is not in {}", run.stdout);
    }
    assert!(!run.stdout.contains(home.path("tmp").to_str().unwrap()));
    assert_eq!(files_below(&home.path("")), before);
}

#[test]
fn the_demo_can_keep_the_whole_sample_but_overwrites_nothing() {
    let home = Home::new();
    let plan = home.json(&["demo", "--keep", "my sample"]);
    assert!(list(&plan["survival"]).iter().any(|row| row["fate"] == "truncated"));
    for part in ["home", "shop"] {
        let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample-sessions").join(part);
        assert_eq!(files_below(&home.path("shop/my sample").join(part)), files_below(&original));
    }
    let again = home.run(&["demo", "--keep", "my sample"]);
    assert_eq!((again.code, again.stderr.as_str()), (2, "error: my sample is in use; name a new or empty folder\n"));
}

#[test]
fn every_command_has_help_with_examples() {
    let home = Home::new();
    let mut all = home.run(&["--help"]).stdout;
    for command in home.commands() {
        let help = home.run(&[&command, "--help"]).stdout;
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("{command} has no examples"));
        assert!(examples.contains("ctxplan "), "{command}");
        all += &format!("\n$ ctxplan {command} --help\n{help}");
    }
    insta::assert_snapshot!("help", all.lines().map(str::trim_end).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_flag_that_help_leaves_out_is_accepted_and_changes_nothing() {
    let home = Home::new();
    home.run(&["demo", "--keep", "sample"]);
    let session = "sample/about-to-compact.jsonl";
    let lines: [&[&str]; 11] = [
        &["budget", "sample/shop"],
        &["trim", "sample/shop"],
        &["audit", "sample/shop", "--fail-on", "never"],
        &["profile", session],
        &["sessions", session],
        &["count", "sample/shop/CLAUDE.md"],
        &["recall", "rounding", session],
        &["review", session],
        &["whatif", session, "--skip-rereads"],
        &["tune", session],
        &["explain", "stale-path"],
    ];
    for line in lines {
        let (help, plain) = (home.run(&[line[0], "--help"]).stdout, home.json(line));
        let flags = [["--model", "haiku"], ["--window", "120k"], ["--tokenizer", "o200k"], ["--lang", "zh"]];
        let hidden: Vec<&str> =
            flags.into_iter().filter(|[flag, _]| !help.contains(&format!("{flag} <"))).flatten().collect();
        assert!(hidden.contains(&"--lang"), "{help}");
        assert!(home.json(&[line, &hidden].concat()) == plain, "{line:?} is changed by {hidden:?}");
    }
}

#[test]
fn completions_and_the_manual_cover_every_command() {
    let home = Home::new();
    let manual = home.run(&["man"]).stdout;
    assert!(manual.contains(".TH ctxplan 1") && manual.contains(r"\-\-claude\-dir") && manual.contains(r"\-\-keep"));
    let scripts = ["bash", "zsh", "fish", "powershell"].map(|shell| home.run(&["completions", shell]).stdout);
    for command in home.commands() {
        assert!(manual.contains(&format!("CTXPLAN {}", command.to_uppercase())), "{command}");
        assert!(scripts.iter().all(|script| script.contains(&command)), "{command}");
    }
}

#[test]
fn the_published_schemas_match_the_report_types() {
    let home = Home::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas");
    let help = home.run(&["schema", "-h"]).stdout;
    let names = help.split_once("[possible values:").and_then(|(_, rest)| rest.split_once(']')).unwrap().0;
    let mut expected = BTreeSet::new();
    for name in names.split(',').map(str::trim) {
        let (file, schema) = (format!("{name}.json"), home.run(&["schema", name]).stdout);
        if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
            fs::write(folder.join(&file), &schema).unwrap();
        }
        let published = fs::read_to_string(folder.join(&file)).unwrap_or_default();
        assert!(published == schema, "schemas/{file} is out of date; run this test with INSTA_UPDATE=always");
        expected.insert(file);
    }
    assert_eq!(files_below(&folder), expected);
}
