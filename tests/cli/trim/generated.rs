//! Generated projects, trimmed by generated plans. Every line bears a number, by which it is followed.
//!
//! `PROPTEST_CASES=500 FUZZ_SEED=2 cargo test --test cli trim::generated` tries more of them.

use std::path::Path;
use std::process::Stdio;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::support::{Snapshot, seeded, snapshot};

/// `@` is the line's number, and `^` the way to the project's root.
const BLOCKS: [&str; 16] = [
    "- Crate n@ is weighed at dawn, and the clerk logs it in the long green book.\n",
    "Vat n@ holds the juice of one pressing,\nand is rinsed at dusk with water from the well n@.\n\n",
    "- Never drop lid n@.\n",
    "- Never push lid n@ to the main branch.\n",
    "| Thing | Rule |\n|---|---|\n| n@ | is oak |\n| lid n@ | must stay dry |\n| n@ | is elm |\n\n",
    "> Ne modifiez jamais lid n@.\n\n",
    "禁止修改 lid n@。\n\n",
    "1. Tap n@ opens first.\n2. Do not close lid n@.\n3. Tap n@ opens last.\n\n",
    "- Ladders n@:\n  - Rung n@ is ash.\n  - Always tie lid n@.\n\n",
    "```sh\nmake n@\n# a remark n@\n```\n\n",
    "The [guide n@](^docs/guide.md) has the times.\n\n",
    "- Use scale n@ for plums.\n",
    "<!-- remark n@ -->\n\n",
    "### Part n@\n\n",
    "---\n\n",
    "\n",
];
const HEADINGS: [&str; 7] = ["Pressing", "TypeScript", "Backend", "Testing", "Notes", "Critical rules", "发布"];
/// Each with the way from it to the root, and how it starts.
const FILES: [(&str, &str, &str); 7] = [
    ("CLAUDE.md", "", "# Shop\n\n@docs/design.md\n\nSee @backend/README.md and @.claude/rules/pay.md\n\n"),
    ("docs/design.md", "../", "# Design\n\n"),
    ("backend/README.md", "../", "# Backend\n\n"),
    (".claude/rules/pay.md", "../../", "---\nglobs: backend/**\n---\n# Pay\n\n"),
    (".claude/rules/security.md", "../../", "# Security\n\n"),
    (".claude/rules/loose.md", "../../", ""),
    ("CLAUDE.local.md", "", "# Mine\n\n"),
];

/// For each file: its sections, as a heading and blocks; whether it has CRLF; and whether it has a byte-order mark.
type Shape = Vec<(Vec<(usize, Vec<usize>)>, bool, bool)>;

fn shapes() -> impl Strategy<Value = Shape> {
    let block = prop_oneof![3 => 0..2usize, 2 => 0..BLOCKS.len()];
    let sections = prop::collection::vec((0..HEADINGS.len(), prop::collection::vec(block, 0..16)), 0..4);
    prop::collection::vec((sections, any::<bool>(), prop::bool::weighted(0.2)), FILES.len())
}

/// With the text of each block.
fn lay_out(shape: &Shape) -> (Home, Vec<String>) {
    let home = project(&[("backend/main.ts", ""), ("backend/main.test.ts", ""), ("docs/guide.md", "")]);
    home.write("shop/.claude/skills/pressing/SKILL.md", "---\ndescription: Presses.\n---\nPress.\n");
    home.write("shop/.claude/commands/testing.md", "Test it.\n");
    let (mut numbers, mut all_blocks) = (1000.., Vec::new());
    for ((path, root, opening), (sections, is_crlf, is_marked)) in FILES.iter().zip(shape) {
        let mut text = opening.to_string();
        for (heading, blocks) in sections {
            let heading = format!("## {}", HEADINGS[*heading]);
            text += &format!("\n{heading}\n\n");
            for block in blocks.iter().map(|&block| BLOCKS[block].replace('^', root)) {
                let mut parts = block.split('@').map(str::to_owned);
                let numbered = parts
                    .next()
                    .into_iter()
                    .chain(parts.map(|part| format!("{}{part}", numbers.next().unwrap())))
                    .collect::<String>();
                text += if text.ends_with("\n\n") || numbered.starts_with("- ") { "" } else { "\n" };
                text += &numbered;
                all_blocks.push(numbered);
            }
        }
        let text = if *is_crlf { text.replace('\n', "\r\n") } else { text };
        home.write(format!("shop/{path}"), format!("{}{text}", if *is_marked { "\u{feff}" } else { "" }));
    }
    (home, all_blocks)
}

/// For each section of the second level, nothing, a pointer or paths.
fn plan_for(home: &Home, choices: &[u8]) -> Vec<Value> {
    let trim = home.json(&["trim"]);
    let has_text = |section: &&Value| {
        let (text, first) = (home.read(section["path"].as_str().unwrap()), tokens(&section["line"]) as usize);
        let mut lines = text.lines().take(tokens(&section["last_line"]) as usize).skip(first);
        section["level"] == 2 && lines.any(|line| line.contains(" n1") && !line.starts_with(['#', '<']))
    };
    let wanted = |(section, choice): (&Value, &u8)| {
        let (key, value) = [None, Some(("pointer", json!("Read {file}."))), Some(("paths", json!(["backend/**"])))]
            [*choice as usize]
            .clone()?;
        Some(json!({"path": section["path"], "line": section["line"], "heading": section["heading"], key: value}))
    };
    list(&trim["sections"]).iter().filter(has_text).zip(choices).filter_map(wanted).collect()
}

fn texts(files: &Snapshot) -> impl Iterator<Item = (&Path, &str)> {
    files.iter().filter_map(|(path, (_, bytes))| Some((path.as_path(), std::str::from_utf8(bytes.as_ref()?).unwrap())))
}

fn without_target(line: &str) -> &str {
    line.split("](").next().unwrap().trim_start_matches('\u{feff}')
}

fn assert_nothing_is_lost(home: &Home, before: &Snapshot, blocks: &[String], unloaded: &Value) {
    let (after, startup) = (snapshot(home), loading(home, "startup"));
    let by_itself = startup.clone() + &loading(home, "on_demand");
    let is_reachable = |(path, text): &(&Path, &str)| {
        by_itself.contains(text) || by_itself.contains(path.file_name().unwrap().to_str().unwrap())
    };
    let reachable: Vec<&str> =
        texts(&after).filter(is_reachable).flat_map(|(_, text)| text.lines().map(without_target)).collect();
    for (path, old) in texts(before).filter(|(path, _)| FILES.iter().any(|(own, ..)| path.ends_with(own))) {
        let new = home.read(path);
        for line in old.lines().filter(|line| !line.contains('@') && !line.starts_with("globs")) {
            assert!(reachable.contains(&without_target(line)), "{line} of {path:?} is lost");
        }
        assert_eq!(new.starts_with('\u{feff}'), old.starts_with('\u{feff}'));
        assert!(!old.contains('\r') || new.matches('\n').count() == new.matches("\r\n").count(), "{new:?}");
    }
    let whole: Vec<String> = texts(&after).map(|(_, text)| text.replace("\r\n", "\n")).collect();
    for block in blocks.iter().filter(|block| block.contains(" n1")) {
        let block = without_target(block.trim());
        assert_eq!(whole.iter().filter(|text| text.contains(block)).count(), 1, "{block} is torn or doubled");
    }
    // A line that left the startup load stood under a heading that the report lists.
    for (path, old) in texts(before).filter(|(path, _)| FILES.iter().any(|(own, ..)| path.ends_with(own))) {
        let mut heading_line = 0;
        for (line, number) in old.lines().zip(1..) {
            heading_line = if line.starts_with("## ") { number } else { heading_line };
            let is_listed =
                |text: &Value| path == Path::new(text["path"].as_str().unwrap()) && text["line"] == heading_line;
            let has_left = line.contains(" n1") && !startup.contains(without_target(line));
            assert!(!has_left || list(unloaded).iter().any(is_listed), "{line} is not listed");
        }
    }
    for (path, text) in texts(&after) {
        let mut targets = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        assert!(targets.all(|target| path.parent().unwrap().join(target).exists()), "a link in {path:?} is broken");
    }
    let budget = home.json(&["budget"]);
    assert_eq!(
        list(&budget["items"])
            .iter()
            .filter(|item| item["owner"] == "project" && item["listing"] == "described")
            .count(),
        2
    );
}

/// Kills the command once so many of the files differ from how they were.
fn kill_midway(home: &Home, args: &[&str], watched: &[&Path], count: usize) {
    let contents = || watched.iter().map(|path| std::fs::read(path).ok()).collect::<Vec<_>>();
    let start = contents();
    let mut child = home.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none()
        && contents().iter().zip(&start).filter(|(now, then)| now != then).count() < count
    {}
    child.kill().unwrap();
    child.wait().unwrap();
}

fn has_pending_entry(home: &Home) -> bool {
    let mut entries = std::fs::read_dir(home.path(".claude/ctxplan/journal")).unwrap();
    entries.any(|entry| entry.unwrap().path().extension().is_some_and(|extension| extension == "pending"))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn nothing_is_lost_and_all_can_be_taken_back(
        shape in shapes(),
        choices in prop::collection::vec(0..3u8, 24),
        moment in 0..100usize,
    ) {
        let (home, blocks) = lay_out(&shape);
        let moves = plan_for(&home, &choices);
        prop_assume!(!moves.is_empty());
        let plan = home.write("plan.json", json!({"moves": moves}).to_string());
        let (before, plan) = (snapshot(&home), plan.to_str().unwrap());
        let trim = write(&home, &["--plan", plan]);
        assert_nothing_is_lost(&home, &before, &blocks, &trim["unloaded"]);

        let after = snapshot(&home);
        let changed: Vec<&Path> = texts(&after).map(|(path, _)| path).filter(|path| before.get(*path) != after.get(*path)).collect();
        let count = 1 + moment % changed.len();
        kill_midway(&home, &["undo"], &changed, count);
        home.run(&["undo"]);
        prop_assert_eq!(&snapshot(&home), &before);

        let arguments = ["trim", "--plan", plan, "--write"];
        kill_midway(&home, &arguments, &changed, count);
        // The kill can come too late, and then there is nothing to carry out again.
        if has_pending_entry(&home) {
            home.json(&arguments);
        }
        prop_assert_eq!(&snapshot(&home), &after);
        home.json(&["undo"]);
        prop_assert_eq!(&snapshot(&home), &before);
    }
}
