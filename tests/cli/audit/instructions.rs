//! The rules on what instructions say, and at what length.

use super::*;

const ADVICE: &str = "Before you open a pull request, run the whole test suite on your machine, read every failure with \
    care, and fix the cause instead of skipping the test.";

#[test]
fn long_instructions() {
    let text = |count| lines(count, |number| format!("- Rule {number}"));
    let finding = fires("long-instructions", &[("CLAUDE.md", &text(201))], "CLAUDE.md:201", "path rule or a skill");
    assert_eq!(finding["remedy"], "move");
    fires("long-instructions", &[("AGENTS.md", &text(250))], "AGENTS.md:201", "250 lines");
    fires("long-instructions", &[("CLAUDE.md", "@a.md"), ("a.md", &text(250))], "a.md:201", "not make it cheaper");
    silent("long-instructions", &[("CLAUDE.md", &text(200))]);
    silent("long-instructions", &[("CLAUDE.md", &format!("<!--\n{}-->\n{}", text(50), text(190)))]);
    silent("long-instructions", &[(".claude/rules/a.md", &format!("---\npaths: src/**\n---\n{}", text(250)))]);
}

#[test]
fn derivable_trees() {
    let drawn = "```\nsrc/\n├── api/\n│   ├── orders.ts\n│   └── users.ts\n└── db/\n```\n";
    let indented = "```\nsrc/\n  api/\n    orders.ts\n    users.ts\n  db/\n```\n";
    let listed = "\n- `src/`\n  - `api/`\n    - `orders.ts`\n    - `users.ts`\n  - `db/`\n";
    for tree in [drawn, indented, listed] {
        let finding = fires("derivable-content", &[("CLAUDE.md", tree)], "CLAUDE.md:2", "tree of 5 entries");
        assert_eq!(finding["remedy"], "delete");
    }
    let diagram = "```\nRequest\n├── Auth\n│   ├── Token\n│   └── Cookie\n└── Handler\n```\n";
    silent("derivable-content", &[("CLAUDE.md", diagram)]);
    silent("derivable-content", &[("CLAUDE.md", &format!("Lay out each service so:\n\n{drawn}"))]);
    silent("derivable-content", &[("CLAUDE.md", &drawn.replace("api", "<feature>"))]);
}

#[test]
fn derivable_dependencies() {
    let names = ["react", "zod", "vite", "dayjs", "pino"];
    let list =
        |heading: &str, end: &str| format!("## {heading}\n{}", lines(5, |at| format!("- {} {end}", names[at - 1])));
    for heading in ["Dependencies", "Dépendances", "依赖"] {
        fires("derivable-content", &[("CLAUDE.md", &list(heading, "4.1.0"))], "CLAUDE.md:2", "5 dependencies");
    }
    let sentence = format!("Dependencies: {}.", names.join(", "));
    fires("derivable-content", &[("CLAUDE.md", &sentence), ("requirements.txt", &names.join("\n"))], ":1", "5 dep");
    silent("derivable-content", &[("CLAUDE.md", &list("Dependencies", "is only for the admin pages"))]);
}

#[test]
fn duplicate_content() {
    let reworded = ADVICE.replace("Before you open", "Before opening");
    let in_rule = [("CLAUDE.md", ADVICE), (".claude/rules/tests.md", &reworded)];
    assert_eq!(fires("duplicate-content", &in_rule, "tests.md:1", "CLAUDE.md:1")["severity"], "warning");
    let in_skill = [("CLAUDE.md", ADVICE), (".claude/skills/a/SKILL.md", &skill("Ships.", &reworded))];
    assert_eq!(fires("duplicate-content", &in_skill, "SKILL.md:4", "CLAUDE.md:1")["severity"], "note");
    fires("duplicate-content", &[("memory/a.md", ADVICE), ("memory/b.md", &reworded)], "b.md:1", "a.md");
    let chinese = "提交代码之前必须先在本地运行全部测试，仔细阅读每一个失败的用例，并且修复根本原因。";
    let twice = format!("{chinese}\n\n{}", chinese.replace("之前", "前"));
    fires("duplicate-content", &[("CLAUDE.md", &twice)], "CLAUDE.md:3", "CLAUDE.md:1");
    let port =
        |number| format!("The service for this part of the shop listens on port {number} of your own machine.\n");
    silent("duplicate-content", &[("CLAUDE.md", &lines(2, port))]);
}

#[test]
fn conflicting_rules() {
    let conflicts = [
        ("Always squash commits.", "Never squash commits."),
        ("- **Git:** always squash commits, so history stays short.", "Never squash commits: we bisect often."),
        ("Always use tabs for indentation.", "Do not use tabs."),
        ("Always rebase before merging.", "Never rebase in this project."),
        ("Toujours utiliser des tabulations.", "Ne jamais utiliser de tabulations."),
        ("始终使用制表符缩进。", "永远不要使用制表符缩进。"),
    ];
    for (order, ban) in conflicts {
        let finding =
            fires("conflicting-rules", &[("CLAUDE.md", order), (".claude/rules/a.md", ban)], "a.md:1", "CLAUDE.md:1");
        assert_eq!(finding["severity"], "note");
    }
    for ban in [
        "Never squash commits on a release branch.",
        "Never squash commits, unless asked.",
        "Never amend commits.",
        "Never squash.",
    ] {
        silent("conflicting-rules", &[("CLAUDE.md", "Always squash commits."), (".claude/rules/a.md", ban)]);
    }
}

#[test]
fn weight_never_decides_a_conflict() {
    let note = |weight, text| format!("---\nweight: {weight}\ntest: Merge a branch.\n---\n{text}");
    let conflict = |first, second| {
        let notes = [note(first, "Always squash commits."), note(second, "Never squash commits.")];
        fires("conflicting-rules", &[("memory/a.md", &notes[0]), ("memory/b.md", &notes[1])], "b.md:5", "keep one")
    };
    assert_eq!(conflict(1, 3)["help"], conflict(3, 1)["help"]);
}

#[test]
fn shouting() {
    let piles = [
        "CRITICAL!!! You MUST ALWAYS run the tests. NEVER EVER skip them. IMPORTANT!",
        "**Always** lint, **never** push, **do not** amend: you **must**, it is **very important**!!",
        "ATTENTION : il est INTERDIT de pousser. JAMAIS !! C'est OBLIGATOIRE, TOUJOURS.",
        "🚨 **重要**：**必须**先测试！！！**严禁**跳过！！⚠️",
    ];
    for pile in piles {
        assert_eq!(fires("shouting", &[("CLAUDE.md", pile)], "CLAUDE.md:1", "shouts")["severity"], "note");
    }
    silent(
        "shouting",
        &[("CLAUDE.md", "IMPORTANT: NEVER log a JWT. We use HTTP, JSON, SQL, AWS, TLS and `MUST_RETRY`.")],
    );
}

#[test]
fn fragile_rule() {
    let rule = |text: &str| format!("---\npaths: src/**\n---\n{text}");
    let ban = "Never run a migration against production.";
    for ban in [ban, "Ne lancez jamais de migration en production.", "禁止在生产环境运行迁移。"] {
        fires("fragile-rule", &[(".claude/rules/db.md", &rule(ban))], "db.md:4", "path rule");
    }
    fires("fragile-rule", &[("src/CLAUDE.md", ban)], "src/CLAUDE.md:1", "root CLAUDE.md");
    silent("fragile-rule", &[(".claude/rules/db.md", ban)]);
    silent("fragile-rule", &[(".claude/rules/db.md", &rule(ban)), ("CLAUDE.md", ban)]);
    silent("fragile-rule", &[(".claude/rules/db.md", &rule("The queue never blocks."))]);
}

#[test]
fn catalogue_growth_by_its_shape() {
    let log = |count| lines(count, |day| format!("- 2026-03-{day:02}: a quirk"));
    fires("catalogue-growth", &[("CLAUDE.md", &log(12))], "CLAUDE.md:1", "12 dated entries");
    fires("catalogue-growth", &[("memory/MEMORY.md", &lines(40, |at| format!("- Fact {at}")))], ":1", "40 facts");
    silent("catalogue-growth", &[("CLAUDE.md", &log(3)), ("src/CLAUDE.md", &log(20))]);
    silent("catalogue-growth", &[("memory/MEMORY.md", &lines(40, |at| format!("- [Note {at}]({at}.md)")))]);
}

#[test]
fn catalogue_growth_by_its_history() {
    let home = project(&[]);
    let resize = |count| {
        home.write("shop/CLAUDE.md", lines(count, |number| format!("- Fact {number}")));
        commit(&home);
    };
    [10, 20, 30, 40, 50].into_iter().for_each(resize);
    finds(&home, "catalogue-growth", "CLAUDE.md:1", "from 10 to 50 lines in 4 commits");
    resize(20);
    assert!(findings(&home, "catalogue-growth").is_empty());
}
