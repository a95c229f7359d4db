//! What goes bad as a project and its team change: trees, routes, skills, homes, dates and secrets.

use super::*;

fn main_file(text: &str) -> [(&'static str, &str); 1] {
    [("CLAUDE.md", text)]
}

#[test]
fn stale_entries_of_a_tree() {
    let tree =
        |extra: &str| format!("```\nshop/\n├── docs/\n└── src/\n    └── pay/\n        ├── money.ts\n{extra}```\n");
    fires(
        "stale-path",
        &main_file(&tree("        └── tax.ts\n")),
        "CLAUDE.md:7",
        "1 of this tree's 6 entries does not exist: `src/pay/tax.ts`",
    );
    for extra in ["", "        └── tax.ts  # planned\n", "        └── <name>.ts\n", "        └── ...\n"]
    {
        silent("stale-path", &main_file(&tree(extra)));
    }
    silent("stale-path", &main_file("```\nfarm/\n├── barn/\n│   └── hay.go\n└── well.go\n```\n"));
}

#[test]
fn paths_with_brackets() {
    let page = ("app/(shop)/[id]/page.tsx", "");
    fires("stale-path", &[page, ("CLAUDE.md", "See `app/(shop)/[id]/edit.tsx`.\n")], "CLAUDE.md:1", "does not exist");
    silent(
        "stale-path",
        &[page, ("CLAUDE.md", "See `app/(shop)/[id]/page.tsx`, `docs/[topic].md` and `app/[area]/page.tsx`.\n")],
    );
}

#[test]
fn a_hint_needs_evidence() {
    let help = |written: &str| {
        let home = project(&[("CLAUDE.md", &format!("See `{written}`.\n")), ("src/pay/orders.ts", "")]);
        findings(&home, "stale-path")[0]["help"].as_str().unwrap().contains("did you mean")
    };
    assert_eq!(
        ["src/pay/ordres.ts", "src/orders.ts", "src/pay/order-list.ts", "docs/orders.ts"].map(help),
        [true, true, false, false]
    );
}

#[test]
fn a_rule_that_names_its_files_only_in_words() {
    let rule = |text| [(".claude/rules/pay.md", text)];
    for text in
        ["These rules apply when working in `src/pay/`.\n", "# Pay\n\n## Scope\n\n- `src/**`\n- `docs/guide.md`\n"]
    {
        assert_eq!(findings(&project(&rule(text)), "rule-always-loads").len(), 1, "{text}");
    }
    for text in [
        "Applies to all code, especially `src/pay/`.\n",
        "Applies to `gone/**`.\n",
        "# Pay\n\n## Tax\n\nIt applies to `src/pay/`.\n",
    ] {
        silent("rule-always-loads", &rule(text));
    }
}

#[test]
fn skills_that_dangle() {
    let agent = "---\nname: a\ndescription: Checks.\nskills: ship, weigh, kit:draw\n---\nCheck.\n";
    fires(
        "missing-skill",
        &[(".claude/agents/a.md", agent), (".claude/skills/ship/SKILL.md", &skill("Ships.", "Tag."))],
        "a.md:4",
        "`weigh`",
    );

    let home =
        project(&[("CLAUDE.md", "Finish with `/ship`, then `/other`.\n"), (".claude/commands/ship.md", "Tag it.\n")]);
    commit(&home);
    std::fs::remove_file(home.path("shop/.claude/commands/ship.md")).unwrap();
    finds(&home, "missing-skill", "CLAUDE.md:1", "`ship`");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../../shared/ship.md", home.path("shop/.claude/commands/ship.md")).unwrap();
        assert_eq!(finds(&home, "skill-not-discovered", "ship.md:1", "is a link to")["severity"], "error");
    }
}

#[test]
fn one_authors_home() {
    for text in ["Run `cd /Users/kw42/shop`.\n", "It is in C:\\Users\\kw42\\shop.\n"] {
        fires("home-path", &main_file(text), "CLAUDE.md:1", "kw42");
    }
    for text in [
        "`/Users/you/shop`\n",
        "The server has it in `/home/kw42/shop`.\n",
        "`src/home/cart/a.ts`, https://a.example/home/kw42/b\n",
    ] {
        silent("home-path", &main_file(text));
    }
    silent("home-path", &[("CLAUDE.local.md", "Run `cd /Users/kw42/shop`.\n")]);
}

#[test]
fn dates_that_have_passed() {
    let passed = [
        "Do not merge until 2025-03-05.",
        "The deadline is March 5th, 2025.",
        "Gel jusqu'au 5 mars 2025.",
        "截止日期：2025年3月5日",
    ];
    for text in passed {
        fires("passed-date", &main_file(text), "CLAUDE.md:1", "2025-03-05");
    }
    for text in [
        "Do not merge until 2095-03-05.",
        "Prices were floats until 2025-03-05.",
        "Added on 2025-03-05.",
        "The job failed until 2025-03-05.",
    ] {
        silent("passed-date", &main_file(text));
    }
}

#[test]
fn secrets_are_found_and_not_shown() {
    let key = format!("ghp_{}", "q7Rz2LmX9vTk4WbN8cYd3HsJ6fPa5GuE1oVi");
    let finding =
        fires("exposed-secret", &[("memory/ci.md", &format!("The token is {key}.\n"))], "ci.md:1", "1 secret");
    assert!(finding["severity"] == "warning" && !finding.to_string().contains(&key));
    assert_eq!(
        fires("exposed-secret", &main_file("DB_PASSWORD=hunter22\n"), "CLAUDE.md:1", "password")["severity"],
        "note"
    );
    for text in
        ["API_KEY=sk-your-key-goes-here-0000\n", "postgres://app:hunter22@localhost/shop\n", "Set TOKEN=$CI_TOKEN.\n"]
    {
        silent("exposed-secret", &main_file(text));
    }
}

#[test]
fn related_notes_are_one_group_and_old_ones_one_line() {
    let note = |about: &str| format!("---\ndescription: {about}\nupdated: 2020-01-01\n---\n{about}.\n");
    let home = project(&[
        ("memory/deploy_freeze.md", &note("No deploys during the December freeze")),
        ("memory/release_freeze.md", &note("December releases and deploys wait for the freeze")),
        ("memory/mail.md", &note("Staging has no mail server")),
    ]);
    assert_eq!(list(&finds(&home, "related-notes", "deploy_freeze.md:2", "`release_freeze`")["related"]).len(), 1);
    assert_eq!(list(&finds(&home, "note-due-for-review", ":3", "3 notes are due")["related"]).len(), 2);
}

#[test]
fn near_misses_of_paths_commands_and_orders() {
    let export = skill("Exports.", "One format is `agents.md`.");
    silent("stale-path", &[("AGENTS.md", "Hello.\n"), (".claude/skills/export/SKILL.md", &export)]);
    silent(
        "stale-command",
        &[("justfile", "build:\n"), ("CLAUDE.md", "Sister projects:\n\n- the farm uses `just setup`\n")],
    );
    assert_eq!(fires("stale-command", &main_file("Try `yarn eslint`.\n"), "CLAUDE.md:1", "eslint")["severity"], "note");

    let long = skill(
        "Sells.",
        &(lines(900, |number| format!("Stall {number} opens at dawn.")) + "\nMost buyers never haggle."),
    );
    let finding = fires("skill-truncated", &[(".claude/skills/sell/SKILL.md", &long)], "", "cuts this text");
    assert!(!finding["message"].to_string().contains("haggle"));

    let home = project(&[("CLAUDE.md", "Create a sample in `src/samples/`.\n"), ("src/samples/a.json", "{}")]);
    commit(&home);
    std::fs::remove_dir_all(home.path("shop/src/samples")).unwrap();
    finds(&home, "stale-path", "CLAUDE.md:1", "no longer exists");
}
