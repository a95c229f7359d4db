//! `audit --fix`, `--diff` and `--rule`.

use super::*;
use crate::support::snapshot;

/// The rule's findings are fixable, one run mends them, a second changes nothing, and `undo` takes it back.
#[track_caller]
fn mends(home: &Home, rule: &str, expected: Files) {
    let (before, found) = (snapshot(home), findings(home, rule));
    assert!(!found.is_empty() && found.iter().all(|finding| finding["fixable"] == true), "{found:#?}");
    let diff = home.run(&["audit", "--diff"]).stdout;
    assert!(diff.starts_with("--- ") && snapshot(home) == before, "{diff}");
    let report = audit(home, &["--fix"]);
    assert!(!list(&report["findings"]).iter().any(|finding| finding["rule"] == rule), "{report:#}");
    expected.iter().for_each(|(path, text)| assert_eq!(home.read(place(home, path)), *text));
    let after = snapshot(home);
    assert!(list(&audit(home, &["--fix"])["fixed"]).is_empty() && snapshot(home) == after);
    home.json(&["undo"]);
    assert_eq!(snapshot(home), before);
}

#[test]
fn a_path_that_git_saw_renamed() {
    let main = "See `./lib/tax.ts:12`, [lib/tax.ts](lib/tax.ts) and `lib/`.\n";
    let home = project(&[("CLAUDE.md", main), ("lib/tax.ts", &lines(9, |number| format!("const rate{number} = 1;")))]);
    for (from, to) in [("lib", "core"), ("core", "src/core")] {
        commit(&home);
        std::fs::rename(home.path("shop").join(from), home.path("shop").join(to)).unwrap();
    }
    commit(&home);
    mends(&home, "stale-path", &[("CLAUDE.md", &main.replace("lib/", "src/core/"))]);
}

#[test]
fn globs_with_the_import_that_would_defeat_them() {
    let home = project(&[
        ("CLAUDE.md", "Also @.claude/rules/pay.md\n"),
        (".claude/rules/pay.md", "\u{feff}---\r\nglobs: src/**\r\n---\r\nRound.\r\n"),
    ]);
    let expected = [
        ("CLAUDE.md", "Also `.claude/rules/pay.md`\n"),
        (".claude/rules/pay.md", "\u{feff}---\r\npaths: src/**\r\n---\r\nRound.\r\n"),
    ];
    mends(&home, "rule-always-loads", &expected);
}

#[test]
fn one_fix_can_need_another() {
    let home = project(&[(".claude/rules/pay.md", "\n---\nglobs:\n  - **/*.ts\n---\nRound.\n")]);
    mends(&home, "rule-always-loads", &[(".claude/rules/pay.md", "---\npaths:\n  - \"**/*.ts\"\n---\nRound.\n")]);
}

#[test]
fn front_matter() {
    let agent = |description: &str| format!("---\nname: a\ndescription: {description}\nmodel: opus\n---\nCheck.\n");
    let home = project(&[
        (".claude/agents/a.md", &agent("Checks. Examples:\nContext: a sum\nuser: \"check it\"")),
        (".claude/skills/b/SKILL.md", &skill("Closes issue #12 and more", "Do it.")),
    ]);
    let expected = [
        (".claude/agents/a.md", &*agent(">-\n  Checks. Examples:\n  Context: a sum\n  user: \"check it\"")),
        (".claude/skills/b/SKILL.md", &skill("\"Closes issue #12 and more\"", "Do it.")),
    ];
    mends(&home, "bad-front-matter", &expected);
}

#[test]
fn a_flat_skill_with_its_links_and_its_mentions() {
    let home = project(&[
        (".claude/skills/ship.md", &skill("Ships.", "[Guide](../../docs/guide.md)")),
        ("CLAUDE.md", "See `.claude/skills/ship.md`.\n"),
    ]);
    let expected = [
        (".claude/skills/ship/SKILL.md", &*skill("Ships.", "[Guide](../../../docs/guide.md)")),
        ("CLAUDE.md", "See `.claude/skills/ship/SKILL.md`.\n"),
    ];
    mends(&home, "skill-not-discovered", &expected);
}

#[test]
fn an_import_that_punctuation_breaks() {
    let home = project(&[("CLAUDE.md", "Scripts: @package.json, 详见@docs/guide.md\n")]);
    mends(&home, "import-not-loaded", &[("CLAUDE.md", "Scripts: @package.json , 详见 @docs/guide.md\n")]);
}

#[test]
fn an_orphan_note() {
    let home = project(&[
        ("memory/MEMORY.md", "- Be brief"),
        ("memory/no mail.md", "---\nname: Mail\ndescription: Staging has none\n---\nUse a file.\n"),
    ]);
    mends(&home, "orphan-note", &[("memory/MEMORY.md", "- Be brief\n- [Mail](no%20mail.md) — Staging has none\n")]);
}

#[test]
fn an_exact_duplicate() {
    let line = "- Run the whole suite before each commit, and fix what fails.\n";
    let home = project(&[("CLAUDE.md", &format!("# Shop\n\n{line}- Be brief.\n{line}"))]);
    mends(&home, "duplicate-content", &[("CLAUDE.md", &format!("# Shop\n\n{line}- Be brief.\n"))]);
}

#[test]
fn a_fix_that_would_do_harm_is_not_offered() {
    let full = lines(200, |number| format!("- Fact {number}"));
    let order = "Never print from library code, since the callers own the terminal.\n";
    let cases: [(&str, Files); 5] = [
        ("rule-always-loads", &[(".claude/rules/a.md", "---\nglobs: gone/**\n---\nRound.\n")]),
        (
            "skill-not-discovered",
            &[(".claude/skills/ship.md", &skill("Ships.", "A.")), (".claude/commands/ship.md", "B.\n")],
        ),
        ("orphan-note", &[("memory/MEMORY.md", &full), ("memory/mail.md", "None.\n")]),
        ("duplicate-content", &[("CLAUDE.md", &format!("## Go\n\n{order}\n## Python\n\n{order}"))]),
        (
            "import-not-loaded",
            &[("CLAUDE.md", "<!-- gen:start -->\n\nSee @package.json, please.\n\n<!-- gen:end -->\n")],
        ),
    ];
    for (rule, files) in cases {
        let home = project(files);
        let before = snapshot(&home);
        assert_eq!(findings(&home, rule)[0]["fixable"], false, "{rule}");
        audit(&home, &["--fix"]);
        assert_eq!(snapshot(&home), before, "{rule}");
    }
}

#[test]
fn a_rule_can_be_checked_and_fixed_alone() {
    let home = project(&[
        ("CLAUDE.md", "See @package.json, please.\n"),
        (".claude/rules/a.md", "---\nglobs: src/**\n---\nRound.\n"),
    ]);
    let run = home.run(&["audit", "--fix", "--rule", "rule-always-loads"]);
    assert!(run.code == 0 && run.stdout.starts_with("Fixed 1 finding."), "{run:?}");
    assert_eq!(list(&audit(&home, &[])["findings"]).len(), 1);
    assert!(home.run(&["audit", "--rule", "stale-paht"]).stderr.contains("did you mean stale-path?"));
}

#[test]
fn an_empty_patch_is_not_met_with_silence() {
    let run = Home::new().run(&["audit", "--diff"]);
    assert!(run.stdout.is_empty() && run.stderr.contains("the patch is empty"), "{run:?}");
}
