//! `audit --fix`, `--diff` and `--rule`.

use super::*;
use crate::support::snapshot;

/// The rule's findings are fixable, one run mends them, a second changes nothing, and `undo` takes it back.
#[track_caller]
fn mends(home: &Home, rule: &str, safety: &str, expected: Files) {
    let (before, found) = (snapshot(home), findings(home, rule));
    let is_as_said = |finding: &Value| finding["fix"] == safety && finding["fixable"] == (safety == "safe");
    assert!(!found.is_empty() && found.iter().all(is_as_said), "{found:#?}");
    let flags = if safety == "safe" { &["--fix"][..] } else { &["--fix", "--unsafe-fixes"] };
    if safety != "safe" {
        assert!(list(&audit(home, &["--fix"])["fixed"]).is_empty() && snapshot(home) == before);
    }
    let diff = home.run(&[&["audit", "--diff"], &flags[1..]].concat()).stdout;
    assert!(diff.starts_with("--- ") && snapshot(home) == before, "{diff}");
    let report = audit(home, flags);
    assert!(!list(&report["findings"]).iter().any(|finding| finding["rule"] == rule), "{report:#}");
    expected.iter().for_each(|(path, text)| assert_eq!(home.read(place(home, path)), *text));
    let after = snapshot(home);
    assert!(list(&audit(home, flags)["fixed"]).is_empty() && snapshot(home) == after);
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
    mends(&home, "stale-path", "unsafe", &[("CLAUDE.md", &main.replace("lib/", "src/core/"))]);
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
    mends(&home, "rule-always-loads", "unsafe", &expected);
}

#[test]
fn one_fix_can_need_another() {
    let home = project(&[(".claude/rules/pay.md", "\n---\nglobs:\n  - **/*.ts\n---\nRound.\n")]);
    mends(
        &home,
        "rule-always-loads",
        "unsafe",
        &[(".claude/rules/pay.md", "---\npaths:\n  - \"**/*.ts\"\n---\nRound.\n")],
    );
}

#[test]
fn front_matter() {
    let agent = |description: &str| format!("---\nname: a\ndescription: {description}\nmodel: opus\n---\nCheck.\n");
    let home = project(&[(".claude/agents/a.md", &agent("Checks. Examples:\nContext: a sum\nuser: \"check it\""))]);
    let mended = agent(">-\n  Checks. Examples:\n  Context: a sum\n  user: \"check it\"");
    mends(&home, "bad-front-matter", "unsafe", &[(".claude/agents/a.md", &mended)]);
    let home = project(&[(".claude/skills/b/SKILL.md", &skill("Closes issue #12 and more", "Do it."))]);
    let mended = skill("\"Closes issue #12 and more\"", "Do it.");
    mends(&home, "bad-front-matter", "unsafe", &[(".claude/skills/b/SKILL.md", &mended)]);
    let home = project(&[(".claude/skills/c/SKILL.md", &skill("Ships.\n  Use when: asked", "Do it."))]);
    let mended = skill(">-\n  Ships.\n  Use when: asked", "Do it.");
    mends(&home, "bad-front-matter", "safe", &[(".claude/skills/c/SKILL.md", &mended)]);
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
    mends(&home, "skill-not-discovered", "unsafe", &expected);
}

#[test]
fn an_import_that_punctuation_breaks() {
    let home = project(&[("CLAUDE.md", "Scripts: @package.json, 详见@docs/guide.md\n")]);
    mends(&home, "import-not-loaded", "unsafe", &[("CLAUDE.md", "Scripts: @package.json , 详见 @docs/guide.md\n")]);
}

#[test]
fn an_orphan_note() {
    let home = project(&[
        ("memory/MEMORY.md", "- Be brief"),
        ("memory/no mail.md", "---\nname: Mail\ndescription: Staging has none\n---\nUse a file.\n"),
    ]);
    mends(
        &home,
        "orphan-note",
        "safe",
        &[("memory/MEMORY.md", "- Be brief\n- [Mail](no%20mail.md) — Staging has none\n")],
    );
}

#[test]
fn an_exact_duplicate() {
    let line = "- Run the whole suite before each commit, and fix what fails.\n";
    let home = project(&[("CLAUDE.md", &format!("# Shop\n\n{line}- Be brief.\n{line}"))]);
    mends(&home, "duplicate-content", "safe", &[("CLAUDE.md", &format!("# Shop\n\n{line}- Be brief.\n"))]);
}

#[test]
fn a_note_whose_description_may_be_a_secret_is_listed_without_it() {
    let note = "---\nname: Staging\ndescription: Log in with password=swordfish9\n---\nAsk first.\n";
    let home = project(&[("memory/MEMORY.md", "# Memory\n"), ("memory/staging.md", note)]);
    mends(&home, "orphan-note", "safe", &[("memory/MEMORY.md", "# Memory\n- [Staging](staging.md)\n")]);
}

const REPEATED: &str = "## Crew\n\nNever name a picker in a public report, since the list of the crew is private.\n";

#[test]
fn a_repeat_that_is_a_whole_section_takes_its_heading_along() {
    let rule = format!("# Charts\n\nLabel both axes.\n\n{REPEATED}\n## Colours\n\nUse two.\n");
    let home = project(&[("CLAUDE.md", REPEATED), (".claude/rules/charts.md", &rule)]);
    let left = "# Charts\n\nLabel both axes.\n\n## Colours\n\nUse two.\n";
    mends(&home, "duplicate-content", "safe", &[("CLAUDE.md", REPEATED), (".claude/rules/charts.md", left)]);
}

#[test]
fn a_repeat_stays_when_some_who_have_it_lack_the_original() {
    let cases: [Files; 5] = [
        &[("../CLAUDE.md", REPEATED), ("CLAUDE.md", REPEATED)],
        &[("../.claude/CLAUDE.md", REPEATED), ("CLAUDE.md", REPEATED)],
        &[(".gitignore", "CLAUDE.md\n"), ("CLAUDE.md", REPEATED), (".claude/rules/a.md", REPEATED)],
        &[("CLAUDE.md", "@docs/crew.md\n"), ("docs/crew.md", REPEATED), (".claude/rules/a.md", REPEATED)],
        &[("CLAUDE.md", &format!("{REPEATED}\n@AGENTS.md\n")), ("AGENTS.md", REPEATED)],
    ];
    for files in cases {
        let home = project(files);
        commit(&home);
        assert_eq!(findings(&home, "duplicate-content")[0]["fix"], Value::Null, "{files:?}");
    }
}

#[test]
fn a_repeat_stays_where_its_headings_say_something_of_their_own() {
    let ban = REPEATED.trim_start_matches("## Crew\n\n");
    let cases: [Files; 4] = [
        &[("CLAUDE.md", &format!("# Shop\n\n## Staging\n\n#{REPEATED}\n## Live\n\n#{REPEATED}"))],
        &[("CLAUDE.md", &format!("# Shop\n\n{ban}\n## Never on a Friday\n\n{ban}"))],
        &[("CLAUDE.md", REPEATED), (".claude/rules/a.md", &format!("{REPEATED}\n<!-- Asked for by the union. -->\n"))],
        &[
            (".claude/rules/go.md", &format!("# Go\n\n{ban}")),
            (".claude/rules/py.md", &format!("# Python\n\nUse uv.\n\n{ban}")),
        ],
    ];
    for files in cases {
        assert_eq!(findings(&project(files), "duplicate-content")[0]["fix"], Value::Null, "{files:?}");
    }
}

#[test]
fn a_committed_repeat_waits_until_its_original_is_added() {
    let home = project(&[(".claude/rules/a.md", REPEATED)]);
    commit(&home);
    home.write("shop/CLAUDE.md", REPEATED);
    assert_eq!(findings(&home, "duplicate-content")[0]["fix"], Value::Null);
    commit(&home);
    assert_eq!(findings(&home, "duplicate-content")[0]["fix"], "safe");
}

#[test]
fn a_ban_on_a_renamed_file_does_not_pass_to_its_successor() {
    let home = project(&[("lib/tax.ts", &lines(9, |number| format!("const rate{number} = 1;")))]);
    commit(&home);
    std::fs::rename(home.path("shop/lib/tax.ts"), home.path("shop/lib/vat.ts")).unwrap();
    home.write("shop/CLAUDE.md", "Never import `lib/tax.ts`.\n");
    commit(&home);
    assert!(findings(&home, "stale-path").iter().all(|finding| finding["fix"].is_null()));
    audit(&home, &["--fix", "--unsafe-fixes"]);
    assert_eq!(home.read("shop/CLAUDE.md"), "Never import `lib/tax.ts`.\n");
}

#[test]
fn a_fix_that_would_do_harm_is_not_offered() {
    let full = lines(200, |number| format!("- Fact {number}"));
    let order = "Never print from library code, since the callers own the terminal.\n";
    let cases: [(&str, Files); 7] = [
        ("import-not-loaded", &[("CLAUDE.md", "Leave @.env, it has keys.\n"), (".env", "A=1\n")]),
        (
            "import-not-loaded",
            &[("CLAUDE.md", "Leave @keys.json, please.\n"), ("keys.json", "{}"), (".gitignore", "keys.json")],
        ),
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
        assert_eq!(findings(&home, rule)[0]["fix"], Value::Null, "{rule}");
        audit(&home, &["--fix", "--unsafe-fixes", "--rule", rule]);
        assert_eq!(snapshot(&home), before, "{rule}");
    }
}

#[test]
fn a_rule_can_be_checked_and_fixed_alone() {
    let home = project(&[
        ("CLAUDE.md", "See @package.json, please.\n"),
        (".claude/rules/a.md", "---\nglobs: src/**\n---\nRound.\n"),
    ]);
    let run = home.run(&["audit", "--fix", "--unsafe-fixes", "--rule", "rule-always-loads"]);
    assert!(run.code == 0 && run.stdout.starts_with("Fixed 1 finding."), "{run:?}");
    assert_eq!(list(&audit(&home, &[])["findings"]).len(), 1);
    assert!(home.run(&["audit", "--rule", "stale-paht"]).stderr.contains("did you mean stale-path?"));
}

#[test]
fn an_empty_patch_is_not_met_with_silence() {
    let run = Home::new().run(&["audit", "--diff"]);
    assert!(run.stdout.is_empty() && run.stderr.contains("the patch is empty"), "{run:?}");
}
