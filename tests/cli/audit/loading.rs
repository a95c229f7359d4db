//! The rules on files that the client reads otherwise than their author thinks.

use super::*;

const SKILL: &str = ".claude/skills/release/SKILL.md";

#[test]
fn import_not_loaded() {
    let cases = [
        ("@docs/gone.md", "no such file"),
        ("See @guide.md first.", "did you mean `@docs/guide.md`?"),
        ("See @docs/guide first.", "did you mean `@docs/guide.md`?"),
        ("The scripts are in @package.json, so use those.", "`,` after it"),
        ("详见 @docs/guide.md。", "`。` after it"),
        ("详见@docs/guide.md", "a space before"),
        ("@docs/*.md", "no pattern"),
        ("@schema.prisma", "extension"),
        ("@../shared.md", "outside"),
    ];
    for (text, words) in cases {
        let files = [("CLAUDE.md", text), ("schema.prisma", "model A {}"), ("../shared.md", "Be brief.")];
        fires("import-not-loaded", &files, "CLAUDE.md:1", words);
    }
    let needless = [(".claude/CLAUDE.md", "@.claude/rules/a.md"), (".claude/rules/a.md", "Be brief.")];
    assert_eq!(fires("import-not-loaded", &needless, "CLAUDE.md:1", "drop the @")["severity"], "note");
    let chain = [("CLAUDE.md", "@a.md"), ("a.md", "@b.md"), ("b.md", "@c.md"), ("c.md", "@d.md"), ("e.md", "End.")];
    fires("import-not-loaded", &[&chain[..], &[("d.md", "@e.md")]].concat(), "d.md:1", "4 imports deep");
    silent("import-not-loaded", &[&chain[..], &[("d.md", "End.")]].concat());
    let text = "See @docs/guide.md, and @package.json\n\nAsk @alice or dev@shop.md about @types/node, @chart.js and `@gone.md`.";
    silent("import-not-loaded", &[("CLAUDE.md", text)]);
}

#[test]
fn instructions_not_loaded() {
    fires("instructions-not-loaded", &[(".claude/CLAUDE.local.md", "Be brief.")], "local.md:1", "outside .claude");
    silent("instructions-not-loaded", &[("CLAUDE.local.md", "Be brief."), ("AGENTS.md", "Be kind.")]);
}

fn rule(yaml: &str) -> String {
    format!("---\n{yaml}\n---\nRound half up.\n")
}

#[test]
fn rule_always_loads() {
    let cases = [
        (rule("globs: src/**"), "pay.md:2", "ignores `globs:`"),
        (rule("Paths: src/**"), "pay.md:2", "ignores `Paths:`"),
        (rule("paths:\n  - **/*.ts"), "pay.md:3", "not valid YAML"),
        (rule("paths: []"), "pay.md:2", "no pattern"),
        (format!("\n{}", rule("paths: src/**")), "pay.md:2", "first line"),
    ];
    for (text, at, words) in cases {
        fires("rule-always-loads", &[(".claude/rules/pay.md", &text)], at, words);
    }
    let imported = [("CLAUDE.md", "@.claude/rules/pay.md"), (".claude/rules/pay.md", &rule("paths: src/**"))];
    fires("rule-always-loads", &imported, "CLAUDE.md:1", "drop the @");
    for yaml in ["paths: **/*.ts", "paths:\n  - \"**/*.ts\"", "description: Style", "globs: src/**\nalwaysApply: true"]
    {
        silent("rule-always-loads", &[(".claude/rules/pay.md", &rule(yaml))]);
    }
}

#[test]
fn rule_matches_nothing() {
    for pattern in ["lib/**", "src/**/*.py", "./src/**"] {
        let text = rule(&format!("paths:\n  - \"{pattern}\""));
        fires("rule-matches-nothing", &[(".claude/rules/pay.md", &text)], "pay.md:3", pattern);
    }
    for yaml in ["paths: src/**/*.{ts,tsx}", "paths: [src/**/*.ts, src/**/*.tsx]", "paths: gen/**"] {
        silent("rule-matches-nothing", &[(".claude/rules/pay.md", &rule(yaml)), (".gitignore", "gen/")]);
    }
}

#[test]
fn bad_front_matter() {
    let cases = [
        ("---\ndescription: Ships.\n  Use when: asked\n---\nTag.", "SKILL.md:3", "not valid YAML"),
        ("\n---\ndescription: Ships.\n---\nTag.", "SKILL.md:2", "first line"),
        ("---\ndescription: Ships.\n\nTag.", "SKILL.md:1", "never closed"),
        ("---\ndescription: Ships --- fast.\n---\nTag.", "SKILL.md:2", "middle of a line"),
        ("---\ndescription: Ships issue #12 first.\n---\nTag.", "SKILL.md:2", "comment"),
    ];
    for (text, at, words) in cases {
        fires("bad-front-matter", &[(SKILL, text)], at, words);
    }
    fires("bad-front-matter", &[(".claude/agents/a.md", "---\nname: a\n---\nCheck.")], "a.md:1", "no `description`");
    fires("bad-front-matter", &[("CLAUDE.md", "---\nBe brief.\n---\nBe kind.")], "CLAUDE.md:1", "dropped");
    silent(
        "bad-front-matter",
        &[(SKILL, "\u{feff}---\r\ndescription: Use when: asked\r\nargument-hint: [a] [b]\r\n---\r\n")],
    );
    silent("bad-front-matter", &[("CLAUDE.md", "# Shop\n\n---\n\nBe brief.\n\n---\n")]);
}

#[test]
fn bad_encoding() {
    let utf16: Vec<u8> = "\u{feff}Use pnpm.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str, &str); 5] = [
        (b"---\rpaths: src/**\r---\rRound.", ":1", "CR alone"),
        (&utf16, ":1", "UTF-16"),
        (&utf16[2..], ":1", "UTF-16"),
        (b"# Shop\nR\xe9ponds en fran\xe7ais.", ":2", "2 of its characters"),
        (b"\xd6\xd0\xce\xc4", ":1", "not UTF-8"),
    ];
    for (bytes, at, words) in cases {
        let home = project(&[]);
        home.write("shop/CLAUDE.md", bytes);
        finds(&home, "bad-encoding", at, words);
    }
    silent("bad-encoding", &[("CLAUDE.md", "\u{feff}Réponds en français.\r\n中文 \u{fffd}\r\n")]);
}

#[test]
fn skill_truncated() {
    // A hundred characters a line, so that the cut falls near the 200th.
    let body = |count| lines(count, |number| format!("- {number:.<97}")) + "\nNever tag from a dirty tree.";
    let found = findings(&project(&[(SKILL, &skill("Ships.", &body(250)))]), "skill-truncated");
    assert!((200..=203).contains(&found[0]["line"].as_u64().unwrap()), "{found:?}");
    assert!(found[0]["message"].as_str().unwrap().contains("“Never tag from a dirty tree.” on line 255"), "{found:?}");
    silent("skill-truncated", &[(SKILL, &skill("Ships.", &body(190)))]);
    silent("skill-truncated", &[(SKILL, &skill("Ships.\ncontext: fork", &body(250)))]);
}

#[test]
fn skill_description_dropped() {
    let home = project(&[]);
    for number in 0..10 {
        home.write(format!("shop/.claude/skills/s{number}/SKILL.md"), skill(&"word ".repeat(100), "Do it."));
    }
    let dropped = |model| {
        let report = audit(&home, &["--model", model]);
        list(&report["findings"]).iter().filter(|finding| finding["rule"] == "skill-description-dropped").count()
    };
    assert_eq!((dropped("claude-sonnet-4-6"), dropped("claude-sonnet-4-6[1m]")), (7, 0));
    fires("skill-description-dropped", &[(SKILL, &skill(&"word ".repeat(400), ""))], "SKILL.md:2", "cut at 1,536");
}

#[test]
fn skill_not_discovered() {
    let text = skill("Ships.", "Tag it.");
    for layout in
        ["skills/release.md", "skills/ops/release/SKILL.md", "skills/release/release.md", "skill/release/SKILL.md"]
    {
        let path = format!(".claude/{layout}");
        fires("skill-not-discovered", &[(&path, &text)], &format!("{path}:1"), SKILL);
    }
    let beside = [
        (SKILL, text.as_str()),
        (".claude/skills/release/steps.md", &text),
        (".claude/skills/README.md", "Our skills."),
        (".claude/skills/_archive/old/SKILL.md", &text),
    ];
    silent("skill-not-discovered", &beside);
}
