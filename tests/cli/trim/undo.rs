//! The journal.

use std::fs;

use jiff::SignedDuration;
use serde_json::Value;

use crate::support::session::Session;
use crate::support::{Home, Run, commit, git, list, notice_codes, now, run_with_input, snapshot};

const JOURNAL: &str = ".claude/ctxplan/journal";

/// A section that holds only a large table.
fn section(topic: &str) -> String {
    let row = |shelf| format!("| The {topic} of shelf {shelf} | {} kilos | weighed at dawn |\n", 3 * shelf);
    format!("\n## The {topic}s\n\n| Item | Weight | When |\n|---|---|---|\n{}", (1..=30).map(row).collect::<String>())
}

fn instructions() -> String {
    format!("# Shop\n{}", section("crate"))
}

fn shop() -> Home {
    let home = Home::new();
    home.write("shop/CLAUDE.md", instructions());
    commit(&home);
    home
}

fn run_in(home: &Home, folder: &str, args: &[&str]) -> Run {
    run_with_input(home.command(args).current_dir(home.path(folder)), "")
}

#[track_caller]
fn trim_in(home: &Home, folder: &str) {
    let run = run_in(home, folder, &["trim", "--only", "reference", "--write", "--json"]);
    assert_eq!(run.json()["written"], true, "{run:?}");
}

/// Entry 1 is a trim of `farm`, and entry 2 one of `shop`.
fn two_trimmed_projects() -> Home {
    let home = shop();
    home.write("farm/CLAUDE.md", instructions());
    git(&home, &["init", "-q", "../farm"]);
    trim_in(&home, "farm");
    trim_in(&home, "shop");
    home
}

fn entry_ids(home: &Home) -> Vec<u64> {
    let report = home.json(&["undo", "--list"]);
    list(&report["entries"]).iter().map(|entry| entry["id"].as_str().unwrap().parse().unwrap()).collect()
}

/// Leaves an entry as a kill just before its last step would.
fn interrupt(home: &Home, id: u64) {
    let entry = home.path(format!("{JOURNAL}/{id}.json"));
    fs::rename(&entry, entry.with_extension("pending")).unwrap();
}

#[track_caller]
fn assert_refused(run: Run, cause: &str) {
    assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
}

#[test]
fn writes_are_taken_back_latest_first() {
    let home = shop();
    let first = snapshot(&home);
    trim_in(&home, "shop");
    let trimmed = home.read("shop/CLAUDE.md");
    home.write("shop/CLAUDE.md", trimmed.clone() + &section("vat"));
    let second = snapshot(&home);
    trim_in(&home, "shop");
    assert_eq!(entry_ids(&home), [2, 1]);
    assert_refused(home.run(&["undo", "1"]), "CLAUDE.md has changed");
    assert_eq!(home.json(&["undo"])["undone"], true);
    assert_eq!(snapshot(&home), second);
    home.write("shop/CLAUDE.md", trimmed);
    home.json(&["undo"]);
    assert_eq!(snapshot(&home), first);
    assert_refused(home.run(&["undo"]), "nothing to take back");
}

#[test]
fn a_file_that_has_changed_since_stops_all_of_the_undo() {
    let home = shop();
    trim_in(&home, "shop");
    let written = home.json(&["undo", "--list"])["entries"][0]["paths"][0].clone();
    home.write(written.as_str().unwrap(), "Rewritten.\n");
    let before = snapshot(&home);
    assert_refused(home.run(&["undo"]), ".md has changed since the trim");
    assert_eq!(snapshot(&home), before);
}

#[test]
fn only_the_projects_own_folders_take_back_its_write() {
    let home = shop();
    git(&home, &["worktree", "add", "-q", "trees/feature"]);
    git(&home, &["init", "-q", "vendor/scales"]);
    for folder in ["farm", "shop/src", "shop/trees/feature/src"] {
        fs::create_dir(home.path(folder)).unwrap();
    }
    trim_in(&home, "shop");
    for other in ["farm", "shop/trees/feature", "shop/trees/feature/src", "shop/vendor/scales"] {
        assert_refused(run_in(&home, other, &["undo"]), "nothing to take back");
    }
    assert_eq!(run_in(&home, "shop/src", &["undo"]).code, 0);
    assert_eq!(home.read("shop/CLAUDE.md"), instructions());
}

#[test]
fn a_write_from_a_subfolder_is_taken_back_at_the_root() {
    let home = shop();
    home.write("shop/web/a.ts", "");
    trim_in(&home, "shop/web");
    home.json(&["undo"]);
    assert_eq!(home.read("shop/CLAUDE.md"), instructions());
}

#[test]
fn a_project_that_has_moved_is_named_as_the_cause() {
    let home = two_trimmed_projects();
    fs::rename(home.path("farm"), home.path("ranch")).unwrap();
    assert_refused(run_in(&home, "ranch", &["undo", "1"]), "farm is no longer there");
    assert_refused(run_in(&home, "ranch", &["undo"]), "moved from");
    assert_refused(run_in(&home, "", &["undo"]), "nothing to take back");
    fs::rename(home.path("ranch"), home.path("farm")).unwrap();
    home.json(&["undo", "1"]);
    assert_eq!(home.read("farm/CLAUDE.md"), instructions());
}

#[test]
fn a_write_that_was_cut_short_is_put_back() {
    for (folder, args) in [("shop", &["undo"][..]), ("farm", &["undo", "2"]), ("farm", &["audit", "--fix"])] {
        let home = two_trimmed_projects();
        interrupt(&home, 2);
        assert!(home.run(&["undo", "--list"]).stderr.contains("ctxplan undo 2"));
        run_in(&home, folder, args);
        assert_eq!((home.read("shop/CLAUDE.md"), entry_ids(&home)), (instructions(), vec![1]), "{args:?}");
    }
}

#[test]
fn the_draft_of_a_killed_write_is_removed_and_the_users_own_copies_stay() {
    let home = shop();
    let older = home.write("shop/.CLAUDE.md.backup", instructions());
    trim_in(&home, "shop");
    home.write(format!("{JOURNAL}/1.json"), home.read(format!("{JOURNAL}/1.json")));
    interrupt(&home, 1);
    let draft = home.write("shop/.CLAUDE.md.x7Qk2b", home.read("shop/CLAUDE.md"));
    let other = home.write("shop/.CLAUDE.md.second", "Use tabs.\n");
    home.json(&["undo"]);
    assert_eq!([older, draft, other].map(|path| path.exists()), [true, false, true]);
}

#[test]
fn a_pending_entry_that_cannot_be_put_back_blocks_only_its_own_project() {
    let home = two_trimmed_projects();
    interrupt(&home, 2);
    home.write("shop/CLAUDE.md", "Use tabs.\n");
    for args in [&["undo"][..], &["trim", "--write"], &["audit", "--fix"]] {
        assert_refused(home.run(args), "2.pending");
    }
    assert_eq!(run_in(&home, "farm", &["undo"]).code, 0);
    trim_in(&home, "farm");
    assert_eq!(home.read("shop/CLAUDE.md"), "Use tabs.\n");
}

#[test]
fn a_damaged_entry_blocks_only_the_project_that_it_names() {
    for (state, names_project) in [("json", true), ("pending", true), ("json", false), ("pending", false)] {
        let home = two_trimmed_projects();
        let whole = home.read(format!("{JOURNAL}/2.json"));
        let kept = if names_project { whole.len() / 2 } else { 10 };
        home.write(format!("{JOURNAL}/3.{state}"), &whole[..kept]);
        let elsewhere = run_in(&home, "farm", &["undo", "--json"]).json();
        assert_eq!(notice_codes(&elsewhere).contains(&"unusable-journal"), !names_project);
        assert_eq!(home.read("farm/CLAUDE.md"), instructions());
        trim_in(&home, "farm");
        assert_eq!(home.run(&["undo"]).code, if names_project { 2 } else { 0 }, "{state}");
    }
}

#[test]
fn old_entries_are_pruned_but_no_projects_last_and_none_that_is_pending_or_unknown() {
    let home = shop();
    let save = |name: &str, project: &str, days: i64| {
        let mut entry: Value = serde_json::from_str(include_str!("../../fixtures/journal-v1.json")).unwrap();
        entry["project"] = home.path(project).to_str().into();
        entry["time"] = (now() - SignedDuration::from_hours(24 * days)).to_string().into();
        home.write(format!("{JOURNAL}/{name}"), entry.to_string())
    };
    let spared = [save("1.pending", "mill", 500), home.write(format!("{JOURNAL}/2.json"), r#"{"version": 2}"#)];
    for (id, project, days) in [(3, "farm", 400), (4, "farm", 300), (5, "shop", 91), (6, "shop", 89)] {
        save(&format!("{id}.json"), project, days);
    }
    (7..=58).for_each(|id| _ = save(&format!("{id}.json"), "dairy", 1));
    trim_in(&home, "shop");
    assert_eq!(entry_ids(&home), (9..=59).rev().chain([6, 4]).collect::<Vec<_>>());
    assert!(spared.iter().all(|path| path.exists()));
}

#[test]
fn git_takes_nothing_from_ctxplans_folder_even_if_an_earlier_release_made_it() {
    let writers = [&["trim", "--only", "reference", "--write"][..], &["pin", "Use cents."], &["setup", "--write"]];
    for (args, own_rules) in writers.into_iter().zip([None, Some("progress/\n"), None]) {
        let home = shop();
        Session::new(&home).prompt("Fix it").reply("Done.").save(&home);
        home.write(".claude/settings.json", "{}");
        home.write(".claude/ctxplan/pins/earlier.json", "{}");
        if let Some(rules) = own_rules {
            home.write(".claude/ctxplan/.gitignore", rules);
        }
        git(&home, &["init", "-q", "../.claude"]);
        let offered = || git(&home, &["-C", "../.claude", "ls-files", "--others", "--exclude-standard", "*ctxplan*"]);
        assert!(offered().contains("earlier.json"));
        home.json(args);
        assert_eq!(offered(), "", "{args:?}");
        assert!(home.read(".claude/ctxplan/.gitignore").ends_with(own_rules.unwrap_or_default()));
    }
}

#[test]
fn an_entry_of_version_1_opens_and_a_later_one_is_not_guessed_at() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "new\n");
    home.write("shop/made/notes.md", "old\n");
    let shop = Value::from(home.path("shop").to_str().unwrap()).to_string();
    let entry = include_str!("../../fixtures/journal-v1.json").replace("/shop", shop.trim_matches('"'));
    home.write(".claude/ctxplan/journal/1.json", &entry);
    let later = home.write(".claude/ctxplan/journal/2.json", entry.replace("\"version\": 1", "\"version\": 2"));
    assert!(home.run(&["undo"]).stderr.contains("it has version 2"));
    fs::remove_file(later).unwrap();
    home.json(&["undo"]);
    assert!(home.read("shop/CLAUDE.md") == "old\n" && !home.path("shop/made").exists());
}

#[cfg(unix)]
#[test]
fn the_journal_is_private_and_links_and_modes_are_kept() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    let home = shop();
    fs::rename(home.path("shop/CLAUDE.md"), home.path("shop/AGENTS.md")).unwrap();
    symlink("AGENTS.md", home.path("shop/CLAUDE.md")).unwrap();
    fs::hard_link(home.path("shop/AGENTS.md"), home.path("shop/GEMINI.md")).unwrap();
    fs::set_permissions(home.path("shop/AGENTS.md"), PermissionsExt::from_mode(0o640)).unwrap();
    trim_in(&home, "shop");
    let mode = |path: &str| home.path(path).metadata().unwrap().mode() & 0o777;
    assert_eq!([mode(".claude/ctxplan/journal/1.json"), mode("shop/AGENTS.md")], [0o600, 0o640]);
    assert!(home.path("shop/CLAUDE.md").is_symlink() && !home.read("shop/GEMINI.md").contains("shelf 30"));
}
