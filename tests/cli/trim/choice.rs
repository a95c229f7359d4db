//! Targets, ids, the patch and the question on a terminal.

use std::process::Command;

use super::*;
use crate::support::{notice_codes, run_with_input, snapshot};

fn shop() -> Home {
    let repeat = "- Run the whole suite before each commit, and fix what fails.\n";
    let [crates, vats, taps] = [("crate", 40), ("vat", 25), ("tap", 12)].map(|(topic, count)| table(topic, count));
    let ladders = facts("rung", 12);
    let main = format!(
        "# Shop\n\n{repeat}{repeat}\n## Crates\n\n{crates}\n## Vats\n\n{vats}\n## Taps\n\n{taps}\n## Ladders\n\n{ladders}"
    );
    let rule = format!("---\nglobs: src/**\n---\n{}", facts("coin", 10));
    project(&[("CLAUDE.md", &main), (".claude/rules/pay.md", &rule), ("src/a.ts", "")])
}

#[test]
fn without_flags_only_safe_changes_are_chosen_and_nothing_is_written() {
    let home = shop();
    let before = snapshot(&home);
    let trim = home.json(&["trim"]);
    assert_eq!(ids(&trim["changes"]), ["meant:repeats:CLAUDE.md"]);
    let data = ["reference:CLAUDE.md:crates", "reference:CLAUDE.md:vats", "reference:CLAUDE.md:taps"];
    assert_eq!(ids(&trim["further"]), [&["meant:.claude/rules/pay.md"][..], &data].concat());
    assert!(
        trim["unloaded"] == Value::Array(Vec::new()) && snapshot(&home) == before && !home.path(".claude").exists()
    );
}

#[test]
fn trim_takes_each_cut_of_the_budget_and_saves_about_what_that_says() {
    let home = shop();
    let budget = home.json(&["budget"]);
    assert!(
        ["section:CLAUDE.md:ladders", "meant:.claude/rules/pay.md"].iter().all(|id| ids(&budget["cuts"]).contains(id))
    );
    for cut in list(&budget["cuts"]) {
        let trim = home.json(&["trim", "--only", cut["id"].as_str().unwrap()]);
        let saved = tokens(&trim["before"]["editable"]) - tokens(&trim["after"]["editable"]);
        assert!(
            saved.abs_diff(tokens(&cut["tokens"])) < 15 && saved.abs_diff(tokens(&trim["changes"][0]["tokens"])) < 3,
            "{cut}"
        );
    }
}

#[test]
fn a_target_takes_as_few_sections_of_data_as_meet_it_and_never_any_other() {
    let home = shop();
    let own = tokens(&home.json(&["budget"])["editable"]);
    let taken = |less: u64| ids(&home.json(&["trim", "--target", &(own - less).to_string()])["changes"])[1..].join(" ");
    assert_eq!(taken(5), "");
    assert_eq!(taken(300), "reference:CLAUDE.md:vats");
    assert_eq!(taken(850), "reference:CLAUDE.md:crates reference:CLAUDE.md:taps");
    write(&home, &["--target", &least(&home)]);
    let startup = loading(&home, "startup");
    assert!(startup.contains("rung") && startup.contains("coin") && !startup.contains('|'), "{startup}");
    assert!(startup.contains("## Vats\n\n[vats.md](.claude/reference/vats.md)\n"));
}

#[test]
fn only_code_and_tables_without_a_sign_of_an_order_move_unattended() {
    let data = table("vat", 12);
    let bodies = [
        (format!("{data}\n```\nlid\n```\n\n### Lids\n\n{data}\n<!-- sorted -->\n"), true),
        (format!("蓋を開けてはいけません。\n\n{data}"), false),
        (format!("{data}\n- Lids are tin.\n"), false),
        (format!("{data}Lids are tin.\n"), false),
        (format!("{data}\n```\nlid\n\n## Lids\n\n- They are tin.\n"), false),
        (format!("{data}\n> Lids are tin.\n"), false),
        (format!("{data}| lid | Never open it |\n"), false),
        (format!("{data}| lid | @docs/lids.md |\n"), false),
    ];
    for (body, moves) in bodies {
        let home = project(&[("CLAUDE.md", &format!("# Shop\n\n## Vats\n\n{body}")), ("docs/lids.md", "Tin.\n")]);
        let trim = home.json(&["trim", "--only", "reference"]);
        assert_eq!(ids(&trim["changes"]), Vec::from_iter(moves.then_some("reference:CLAUDE.md:vats")), "{body}");
        write(&home, &["--only", trim["sections"][1]["id"].as_str().unwrap()]);
    }
}

#[test]
fn a_document_that_people_read_is_left_whole() {
    let (mixed, plain) =
        (format!("# Guide\n\nWelcome.\n\n## Vats\n\n{}", table("vat", 12)), format!("# Taps\n\n{}", table("tap", 12)));
    let home =
        project(&[("CLAUDE.md", "@README.md\n@docs/taps.md\n"), ("README.md", &mixed), ("docs/taps.md", &plain)]);
    write(&home, &["--only", "reference"]);
    assert_eq!(home.read("shop/CLAUDE.md"), "@README.md\n[taps.md](docs/taps.md)\n");
    assert_eq!((home.read("shop/README.md"), home.read("shop/docs/taps.md")), (mixed, plain));
}

#[test]
fn a_target_that_cannot_be_met_writes_nothing() {
    let home = shop();
    let before = snapshot(&home);
    let run = home.run(&["trim", "--target", "10", "--write"]);
    assert!(run.code == 1 && run.stdout.starts_with("10 is out of reach") && snapshot(&home) == before, "{run:?}");
    assert!(run.stdout.contains("--print prompt"), "{run:?}");
}

#[test]
fn an_id_takes_its_change_alone_and_a_wrong_one_is_an_error() {
    let home = shop();
    for id in ["reference:CLAUDE.md:vat", "section", "section:CLAUDE.md", "advice"] {
        let run = home.run(&["trim", "--only", id]);
        assert!(run.code == 2 && run.stderr.contains("no change here has the id"), "{run:?}");
    }
    let unused = home.json(&["trim", "--only", "unused"]);
    assert!(list(&unused["changes"]).is_empty() && unused["notices"].to_string().contains("a person typed in"));
    assert_eq!(ids(&write(&home, &["--only", "reference:CLAUDE.md:vats"])["changes"]), ["reference:CLAUDE.md:vats"]);
}

#[test]
fn a_rule_gets_the_paths_that_its_author_meant_only_by_choice_and_only_if_they_work() {
    let openings = [
        ("---\nglobs: src/**/*.ts\n---\n", true),
        ("---\npaths:\n  - **/*.ts\n---\n", true),
        ("\n---\npaths: [\"src/**\"]\n---\n", true),
        ("---\nglobs: lib/**\n---\n", false),
        ("---\nglobs: src/*.ts, src/[id]/**\n---\n", false),
        ("# Money\n\nApplies to: `src/`\n\n", false),
    ];
    for (opening, is_offered) in openings {
        let rule = format!("{opening}{}", facts("coin", 3));
        let files = [
            ("src/a.ts", ""),
            ("src/[id]/b.ts", ""),
            (".claude/rules/pay.md", &rule),
            ("CLAUDE.md", "@.claude/rules/pay.md\n"),
        ];
        let home = project(&files);
        assert_eq!(home.json(&["trim", "--write"])["written"], false, "{opening}");
        home.json(&["trim", "--only", "meant", "--write"]);
        assert_eq!(loading(&home, "on_demand").contains("coin"), is_offered, "{opening}");
    }
}

#[test]
fn a_patch_starts_from_the_root_and_says_so_elsewhere() {
    let home = shop();
    let diff =
        run_with_input(home.command(&["trim", "--only", "reference", "--diff"]).current_dir(home.path("shop/src")), "");
    assert!(diff.stdout.contains("--- a/CLAUDE.md\n") && diff.stderr.contains("the paths start from"), "{diff:?}");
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
    let trim = write(&home, &["--only", "section:CLAUDE.md:crates", "--diff"]);
    assert!(!trim.to_string().contains("swordfish") && notice_codes(&trim) == ["masked-patch"]);
    assert!(home.read("shop/.claude/reference/crates.md").contains("swordfish"));
}

/// util-linux's `script` gives the command a terminal.
#[cfg(target_os = "linux")]
fn on_a_terminal(home: &Home) -> Command {
    let inner = home.command(&[]);
    let mut script = Command::new("script");
    script.env_clear().envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    script.current_dir(home.path("shop"));
    script.args(["-qec", &format!("'{}' trim --write", inner.get_program().display()), "/dev/null"]);
    script
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_the_user_sees_each_section_and_then_chooses() {
    let cases =
        [("\n", [false, true, true]), ("9\n4 6\nn\ny\n", [true, true, false]), ("1 4\nq\n", [true, true, true])];
    for (typed, expected) in cases {
        let home = shop();
        let run = run_with_input(&mut on_a_terminal(&home), typed);
        assert!(run.code == 0 && run.stdout.contains("vat 25") == typed.contains('4'), "{run:?}");
        let main = home.read("shop/CLAUDE.md");
        assert_eq!(
            [main.matches("whole suite").count() == 2, main.contains("vat 25"), main.contains("rung")],
            expected,
            "{typed}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_that_is_saved_while_the_question_waits_is_kept() {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::process::Stdio;
    let home = shop();
    let mut child = on_a_terminal(&home).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut screen = BufReader::new(child.stdout.take().unwrap());
    screen.read_until(b'*', &mut Vec::new()).unwrap();
    let edited = format!("Never open tap 7.\n\n{}", home.read("shop/CLAUDE.md"));
    home.write("shop/CLAUDE.md", &edited);
    child.stdin.as_mut().unwrap().write_all(b"3\ny\n").unwrap();
    let mut said = String::new();
    screen.read_to_string(&mut said).unwrap();
    assert!(child.wait().unwrap().code() == Some(2) && said.contains("has changed since it was read"), "{said}");
    assert_eq!(home.read("shop/CLAUDE.md"), edited);
}
