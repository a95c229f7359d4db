//! Targets, ids, the patch and the question on a terminal.

use std::process::Command;

use super::*;
use crate::support::{notice_codes, run_with_input, snapshot};

fn shop() -> Home {
    let main = format!(
        "# Shop\n\n## Crates\n\n{}\n## Vats\n\n{}\n## Ladders\n\n{}",
        facts("crate", 30),
        facts("vat", 20),
        facts("rung", 12).replace("- The", "- Use care: the")
    );
    let rule = format!("---\nglobs: src/**\n---\n{}", facts("coin", 5));
    project(&[("CLAUDE.md", &main), (".claude/rules/pay.md", &rule), ("src/a.ts", "")])
}

#[test]
fn without_flags_only_safe_changes_are_chosen_and_nothing_is_written() {
    let home = shop();
    let before = snapshot(&home);
    let (trim, budget) = (home.json(&["trim"]), home.json(&["budget"]));
    assert_eq!(ids(&trim["changes"]), ["meant:.claude/rules/pay.md"]);
    assert_eq!(ids(&trim["further"]), ["reference:CLAUDE.md:crates", "reference:CLAUDE.md:vats"]);
    assert_eq!(ids(&budget["cuts"]), [ids(&trim["further"]), ids(&trim["changes"])].concat());
    assert!(trim["written"] == false && snapshot(&home) == before && !home.path(".claude").exists());
}

#[test]
fn a_target_takes_the_least_risky_changes_and_no_more() {
    let home = shop();
    let own = tokens(&home.json(&["budget"])["editable"]);
    let trim = write(&home, &["--target", &(own - 300).to_string()]);
    assert_eq!(ids(&trim["changes"]), ["meant:.claude/rules/pay.md", "reference:CLAUDE.md:crates"]);
    let saved: u64 = list(&trim["changes"]).iter().map(|change| tokens(&change["tokens"])).sum();
    assert_eq!(saved, own - tokens(&trim["after"]["editable"]));
    let last = write(&home, &["--target", &least(&home)]);
    assert_eq!(ids(&last["changes"]), ["reference:CLAUDE.md:vats", "advice:CLAUDE.md:ladders"]);
}

#[test]
fn a_target_that_cannot_be_met_writes_nothing() {
    let home = shop();
    let before = snapshot(&home);
    let run = home.run(&["trim", "--target", "10", "--write"]);
    assert!(run.code == 1 && run.stdout.starts_with("10 is out of reach") && snapshot(&home) == before, "{run:?}");
}

#[test]
fn an_id_takes_its_change_alone_and_a_wrong_one_is_an_error() {
    let home = shop();
    let run = home.run(&["trim", "--only", "reference:CLAUDE.md:vat"]);
    assert!(run.code == 2 && run.stderr.contains("no change here has the id"), "{run:?}");
    assert_eq!(ids(&home.json(&["trim", "--only", "unused"])["changes"]), [""; 0]);
    assert_eq!(ids(&write(&home, &["--only", "reference:CLAUDE.md:vats"])["changes"]), ["reference:CLAUDE.md:vats"]);
}

#[test]
fn many_small_changes_are_recounted_together() {
    let home = project(&[("src/a.ts", "")]);
    for number in 0..60 {
        home.write(
            format!("shop/.claude/rules/r{number}.md"),
            format!("---\nglobs: src/**\n---\nShelf {number} is oak.\n"),
        );
    }
    let trim = write(&home, &[]);
    assert_eq!((list(&trim["changes"]).len(), tokens(&trim["after"]["editable"])), (41, 0));
}

#[test]
fn the_patch_applies_with_git_and_gives_what_write_gives() {
    let [patched, written] = [shop(), shop()].map(|home| {
        home.write(
            "shop/CLAUDE.md",
            format!("\u{feff}{}", home.read("shop/CLAUDE.md").replace('\n', "\r\n").trim_end()),
        );
        home
    });
    let target = least(&patched);
    let diff = patched.run(&["trim", "--target", &target, "--diff"]).stdout;
    let applied = run_with_input(Command::new("git").current_dir(patched.path("shop")).args(["apply", "-"]), &diff);
    assert_eq!(applied.code, 0, "{applied:?}");
    write(&written, &["--target", &target]);
    assert!(snapshot(&patched).into_values().eq(snapshot(&written).into_values()));
}

#[test]
fn a_patch_masks_a_secret_and_the_files_keep_it() {
    let home = project(&[(
        "CLAUDE.md",
        &format!("# Shop\n\n## Crates\n\nDB_PASSWORD=swordfish\n\n{}\n## Git\n", facts("crate", 12)),
    )]);
    let trim = write(&home, &["--only", "reference", "--diff"]);
    assert!(!trim.to_string().contains("swordfish") && notice_codes(&trim) == ["masked-patch"]);
    assert!(home.read("shop/.claude/reference/crates.md").contains("swordfish"));
}

/// util-linux's `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_the_user_chooses() {
    for (typed, has_paths, has_vats) in [("\n", true, true), ("9\n3\n", false, false), ("q\n", false, true)] {
        let home = shop();
        let inner = home.command(&[]);
        let mut script = Command::new("script");
        script
            .env_clear()
            .envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .current_dir(home.path("shop"));
        script.args(["-qec", &format!("'{}' trim --write", inner.get_program().display()), "/dev/null"]);
        let run = run_with_input(&mut script, typed);
        assert!(run.code == 0 && run.stdout.contains("Press Enter"), "{run:?}");
        assert_eq!(home.read("shop/.claude/rules/pay.md").contains("paths"), has_paths, "{typed}");
        assert_eq!(home.read("shop/CLAUDE.md").contains("The vat"), has_vats, "{typed}");
    }
}
