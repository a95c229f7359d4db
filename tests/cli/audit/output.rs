//! What `audit` and `explain` print, and how they exit.

use unicode_width::UnicodeWidthStr;

use super::*;

const ERROR: &str = "@docs/gone.md\n";
const WARNING: &str = "舍入逻辑在 `src/money.ts` 里。\n";
const NOTE: &str = "Always squash commits. Never squash commits.\n";

#[test]
fn the_exit_code_follows_the_failing_level() {
    for (text, codes) in [(ERROR, [1, 1, 1, 0]), (WARNING, [0, 1, 1, 0]), (NOTE, [0, 0, 1, 0])] {
        let home = project(&[("CLAUDE.md", text)]);
        assert_eq!(
            ["error", "warning", "note", "never"].map(|level| home.run(&["audit", "--fail-on", level]).code),
            codes
        );
        assert_eq!(
            ["text", "json", "github"].map(|format| home.run(&["audit", "--format", format]).code),
            [codes[1]; 3]
        );
    }
    assert_eq!(Home::new().run(&["audit", "nowhere"]).code, 2);
}

#[test]
fn a_finding_shows_its_line_its_stake_and_its_fix() {
    let home = project(&[("CLAUDE.md", &[NOTE, WARNING, ERROR].join("\n"))]);
    insta::assert_snapshot!(home.run(&["audit"]).stdout, @"
    1 error, 1 warning, 1 note in 1 file

    error[import-not-loaded]: `@docs/gone.md` is not loaded: there is no such file
     --> CLAUDE.md:5
    5 | @docs/gone.md
      | ^^^^^^^^^^^^^ 8 tokens
      update:  correct the path, or delete the import

    warning[stale-path]: `src/money.ts` does not exist
     --> CLAUDE.md:3
    3 | 舍入逻辑在 `src/money.ts` 里。
      |             ^^^^^^^^^^^^ 20 tokens
      update:  did you mean `src/pay/money.ts`?

    note[conflicting-rules]: this contradicts “Always squash commits.” in
    `CLAUDE.md:1`
     --> CLAUDE.md:1
    1 | Always squash commits. Never squash commits.
      |                        ^^^^^^^^^^^^^^^^^^^^^ 14 tokens
      merge:  keep one, or say when each applies

    What a rule means, and how to turn it off:
      ctxplan explain import-not-loaded
    ");
}

#[test]
fn many_findings_are_counted_first_and_then_listed() {
    let home = project(&[("CLAUDE.md", &lines(30, |number| format!("- `src/part{number}.ts`")))]);
    let text = home.run(&["audit"]).stdout;
    assert!(text.lines().nth(2).unwrap().starts_with("  30  warning  stale-path"), "{text}");
    assert!(text.contains("  CLAUDE.md:22: `src/part22.ts` does not exist\n  and 8 others\n"), "{text}");
    assert_eq!(home.run(&["audit", "--verbose"]).stdout.matches("-->").count(), 30);
}

#[test]
fn annotations_are_placed_from_the_checkout_and_escaped() {
    let home = project(&[("src/.claude/rules/a,b%.md", WARNING)]);
    let run = home.run(&["audit", "src", "--format", "github"]);
    assert!(
        run.stdout.starts_with("::warning file=src/.claude/rules/a%2Cb%25.md,line=1,title=stale-path::"),
        "{run:?}"
    );
    assert_eq!(run.stdout.lines().count(), 1);
}

#[test]
fn project_only_leaves_out_the_home_and_memory() {
    let home = project(&[("../.claude/CLAUDE.md", ERROR), ("CLAUDE.local.md", ERROR), ("memory/a.md", "Lost.")]);
    assert_eq!(list(&audit(&home, &[])["findings"]).len(), 3);
    assert_eq!(list(&audit(&home, &["--project-only"])["findings"]).len(), 0);
}

#[test]
fn a_secret_on_a_reported_line_is_masked() {
    let key = format!("ghp_{}", "a1B2c3".repeat(6));
    let finding = fires("stale-path", &[("CLAUDE.md", &format!("Put {key} in `src/keys.ts`."))], ":1", "src/keys.ts");
    assert!(!finding.to_string().contains(&key), "{finding}");
}

#[test]
fn every_rule_has_a_page_that_fits_the_screen() {
    let home = Home::new();
    for page in list(&home.json(&["explain"])["rules"]) {
        let run = home.run(&["explain", page["rule"].as_str().unwrap()]);
        assert!(["What it finds", "Why it matters", "Example"].iter().all(|part| run.stdout.contains(part)), "{run:?}");
        assert!(run.stdout.lines().all(|line| line.width() <= 80), "{}", run.stdout);
    }
    let run = home.run(&["explain", "stale-paths"]);
    assert!(run.code == 2 && run.stderr.contains("did you mean `stale-path`?"), "{run:?}");
}

#[test]
fn the_rules_page_is_what_explain_prints() {
    assert!(
        Home::new()
            .run(&["explain", "--format", "markdown"])
            .stdout
            .lines()
            .eq(include_str!("../../../docs/rules.md").lines()),
        "run: cargo run -- explain --format markdown > docs/rules.md"
    );
}
