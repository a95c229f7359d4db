//! `audit` and `explain`. Every rule has examples that it reports and near misses that it leaves alone.

mod fix;
mod instructions;
mod loading;
mod memory;
mod odd_input;
mod output;
mod references;
mod sessions;
mod spoilage;
mod suppression;
mod too_large;

use serde_json::Value;

use crate::support::{Home, commit, list};

type Files<'a> = &'a [(&'a str, &'a str)];

/// A small project with these files added. A path under `memory/` is in the project's memory folder.
fn project(files: Files) -> Home {
    let home = Home::new();
    let base = [
        ("package.json", r#"{"scripts": {"build": "tsc", "test:unit": "vitest"}, "devDependencies": {"vitest": "3"}}"#),
        ("src/pay/money.ts", ""),
        ("docs/guide.md", "Refunds go through the ledger.\n"),
    ];
    base.iter().chain(files).for_each(|(path, text)| drop(home.write(place(&home, path), text)));
    home
}

fn place(home: &Home, path: &str) -> String {
    if path.starts_with("memory/") { format!("{}/{path}", home.project_store()) } else { format!("shop/{path}") }
}

fn audit(home: &Home, flags: &[&str]) -> Value {
    home.json(&[&["audit", "--fail-on", "never"], flags].concat())
}

fn findings(home: &Home, rule: &str) -> Vec<Value> {
    list(&audit(home, &[])["findings"]).iter().filter(|finding| finding["rule"] == rule).cloned().collect()
}

/// The rule's one finding, which must be at `PATH:LINE` and say `words` in its message or help.
#[track_caller]
fn finds(home: &Home, rule: &str, at: &str, words: &str) -> Value {
    let found = findings(home, rule);
    let [finding] = found.as_slice() else { panic!("expected one {rule} with {words:?}: {found:#?}") };
    let text = |key: &str| finding[key].as_str().unwrap();
    let place = format!("{}:{}", text("path").replace('\\', "/"), finding["line"]);
    assert!(place.ends_with(at), "expected it at {at}: {finding:#}");
    assert!(text("message").contains(words) || text("help").contains(words), "expected {words:?}: {finding:#}");
    finding.clone()
}

#[track_caller]
fn fires(rule: &str, files: Files, at: &str, words: &str) -> Value {
    finds(&project(files), rule, at, words)
}

#[track_caller]
fn silent(rule: &str, files: Files) {
    assert_eq!(findings(&project(files), rule), [] as [Value; 0], "{files:?}");
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

fn skill(description: &str, body: &str) -> String {
    format!("---\ndescription: {description}\n---\n{body}\n")
}

#[test]
fn a_clean_set_up_has_no_findings() {
    let home = project(&[
        (
            "CLAUDE.md",
            "# Shop\n\nBuild with `npm run build`. Amounts are in cents; see `src/pay/money.ts`.\n\n\
            IMPORTANT: never push to main. Make sure to ask @alice before adding @types/node.\n\n@docs/guide.md\n\n\
            ## Skills\n\n- `release`: ships a version\n- `review`: reads a diff\n",
        ),
        ("CLAUDE.local.md", "Réponds toujours en français.\n"),
        ("src/pay/CLAUDE.md", "金额一律使用整数。\n"),
        (".claude/rules/pay.md", "---\npaths:\n  - \"src/pay/**\"\n---\nRound half up.\n"),
        (".claude/skills/release/SKILL.md", &skill("Ships a version. Use when: asked to tag", "Tag it.")),
        (".claude/skills/review/SKILL.md", &skill("Reads a diff.", "Run `npm run test:unit` first.")),
        (".claude/commands/fix.md", "Fix issue $ARGUMENTS.\n"),
        (".claude/agents/checker.md", "---\nname: checker\ndescription: Checks sums.\n---\nCheck them.\n"),
        ("memory/MEMORY.md", "- [Staging](staging.md): has no mail server\n"),
        ("memory/staging.md", "---\ntype: project\n---\nMail goes to a file. See [[mail-queue]] (to write).\n"),
    ]);
    let run = home.run(&["audit", "--fail-on", "note"]);
    assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{}", run.stdout);
    assert!(run.stdout.starts_with("No findings in 11 files\n"), "{}", run.stdout);
}
