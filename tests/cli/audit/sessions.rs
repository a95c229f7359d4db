//! The rules that read the project's recent sessions.

use serde_json::json;

use super::*;
use crate::support::session::Session;

/// Saves sessions an hour apart, each filled by `fill` with its number.
fn record(home: &Home, count: usize, fill: impl Fn(&mut Session, usize)) {
    for number in 0..count {
        let mut session = Session::new(home);
        session.id = format!("{number:08}-2222-4333-8444-555555555555");
        fill(session.wait(3600 * number as i64), number);
        session.reply("Done.").save(home);
    }
}

#[test]
fn unused_skill() {
    let after = |count, last: fn(&mut Session)| {
        let home = project(&[
            (".claude/skills/release/SKILL.md", &skill("Ships.", "Tag it.")),
            (".claude/skills/typed/SKILL.md", &skill("Costs nothing.\ndisable-model-invocation: true", "Do it.")),
        ]);
        record(&home, count, |session, number| {
            session.prompt("Fix the build.");
            if number == 1 {
                last(session);
            }
        });
        home
    };
    finds(&after(3, |_| {}), "unused-skill", "release/SKILL.md:2", "none of the last 3 sessions");
    let near_misses = [
        after(2, |_| {}),
        after(5, |session| _ = session.skill("release", "Tag it.")),
        after(5, |session| _ = session.prompt("<command-name>/release</command-name>")),
    ];
    for home in near_misses {
        assert!(findings(&home, "unused-skill").is_empty());
    }
}

#[test]
fn unused_mcp_server() {
    let servers = "{\"mcpServers\": {\n\"wiki\": {\"command\": \"a\"},\n\"tickets\": {\"env\": {\"KEY\": \"hunter2\"}, \"command\": \"b\"}}}";
    let home = project(&[(".mcp.json", servers)]);
    record(&home, 3, |session, _| _ = session.prompt("Look it up.").tool("mcp__wiki__search", json!({}), "Found."));
    let finding = finds(&home, "unused-mcp-server", ".mcp.json:3", "`tickets`");
    assert!(!finding.to_string().contains("hunter2"));
}

fn typed(count: usize, text: &str, files: Files) -> Home {
    let home = project(files);
    let tasks = ["Fix the login page.", "Why is the cart slow?", "Rename the export button.", "Upgrade the router."];
    record(&home, count, |session, number| _ = session.prompt(&format!("{} {text}", tasks[number])));
    home
}

#[test]
fn repeated_instruction() {
    let instructions = [
        "Always use pnpm, not npm.",
        "Use pnpm instead of npm.",
        "Don't add comments to the code.",
        "Run the linter before you commit.",
        "Write commit messages in English.",
        "Ne touche jamais aux migrations.",
        "Réponds en français.",
        "请用中文回答。",
        "提交前先运行测试。",
    ];
    for text in instructions {
        finds(&typed(3, text, &[]), "repeated-instruction", ".jsonl:1", text);
    }
    let home = project(&[]);
    let prompts =
        ["fix the build, and always use pnpm, not npm", "Please use pnpm, not npm!", "Remember: use pnpm, not npm."];
    record(&home, 3, |session, number| _ = session.prompt(prompts[number]));
    finds(&home, "repeated-instruction", ".jsonl:1", "use pnpm, not npm");
    let near_misses = [
        typed(2, instructions[0], &[]),
        typed(3, instructions[0], &[("CLAUDE.md", "- Use pnpm, not npm.")]),
        typed(4, "Go ahead. Thanks! Please continue. Run the tests.", &[]),
        typed(1, &instructions[0].repeat(3), &[]),
    ];
    for home in near_misses {
        assert_eq!(findings(&home, "repeated-instruction"), [] as [Value; 0]);
    }
}
