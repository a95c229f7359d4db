//! The journal.

use super::*;
use crate::support::snapshot;

fn shop() -> Home {
    project(&[(
        "CLAUDE.md",
        &format!("# Shop\n\n## Crates\n\n{}\n## Vats\n\n{}", facts("crate", 20), facts("vat", 12)),
    )])
}

#[test]
fn writes_are_taken_back_latest_first() {
    let home = shop();
    let first = snapshot(&home);
    write(&home, &["--only", "reference:CLAUDE.md:crates"]);
    let second = snapshot(&home);
    write(&home, &["--only", "reference"]);
    assert_eq!(ids(&home.json(&["undo", "--list"])["entries"]), ["2", "1"]);
    assert!(home.run(&["undo", "1"]).stderr.contains("CLAUDE.md has changed"));
    for state in [second, first] {
        assert_eq!(home.json(&["undo"])["undone"], true);
        assert_eq!(snapshot(&home), state);
    }
    let run = home.run(&["undo"]);
    assert!(run.code == 2 && run.stderr.contains("nothing to take back"), "{run:?}");
}

#[test]
fn a_file_that_has_changed_since_stops_all_of_the_undo() {
    let home = shop();
    write(&home, &["--only", "reference"]);
    home.write("shop/.claude/reference/vats.md", "Rewritten.\n");
    let before = snapshot(&home);
    let run = home.run(&["undo"]);
    assert!(run.code == 2 && run.stderr.contains("vats.md has changed since the trim"), "{run:?}");
    assert_eq!(snapshot(&home), before);
}

#[test]
fn another_projects_write_is_left_alone() {
    let home = shop();
    write(&home, &["--only", "reference"]);
    home.write("farm/README.md", "");
    let mut elsewhere = home.command(&["undo"]);
    assert_eq!(elsewhere.current_dir(home.path("farm")).output().unwrap().status.code(), Some(2));
    assert!(home.path("shop/.claude/reference").exists());
}

#[test]
fn an_entry_of_version_1_opens_and_a_later_one_is_not_guessed_at() {
    let home = project(&[("CLAUDE.md", "new\n"), ("made/notes.md", "old\n")]);
    let shop = Value::from(home.path("shop").to_str().unwrap()).to_string();
    let entry = include_str!("../../fixtures/journal-v1.json").replace("/shop", shop.trim_matches('"'));
    home.write(".claude/ctxplan/journal/1.json", &entry);
    let later = home.write(".claude/ctxplan/journal/2.json", entry.replace("\"version\": 1", "\"version\": 2"));
    assert!(home.run(&["undo"]).stderr.contains("it has version 2"));
    std::fs::remove_file(later).unwrap();
    home.json(&["undo"]);
    assert!(home.read("shop/CLAUDE.md") == "old\n" && !home.path("shop/made").exists());
}

#[cfg(unix)]
#[test]
fn the_journal_is_private_and_links_and_modes_are_kept() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    let home = shop();
    std::fs::rename(home.path("shop/CLAUDE.md"), home.path("shop/AGENTS.md")).unwrap();
    symlink("AGENTS.md", home.path("shop/CLAUDE.md")).unwrap();
    std::fs::hard_link(home.path("shop/AGENTS.md"), home.path("shop/GEMINI.md")).unwrap();
    std::fs::set_permissions(home.path("shop/AGENTS.md"), PermissionsExt::from_mode(0o640)).unwrap();
    write(&home, &["--only", "reference"]);
    let mode = |path: &str| home.path(path).metadata().unwrap().mode() & 0o777;
    assert_eq!([mode(".claude/ctxplan/journal/1.json"), mode("shop/AGENTS.md")], [0o600, 0o640]);
    assert!(home.path("shop/CLAUDE.md").is_symlink() && home.read("shop/GEMINI.md").contains("docs/agents"));
}
