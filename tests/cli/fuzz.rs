//! Damaged and hostile input must end in a result or a clear error, never in a panic.
//!
//! A few seeded cases run with the tests. For a long run, with a seed of your own:
//! `PROPTEST_CASES=2000 FUZZ_SEED=7 cargo test --test cli fuzz::`. Add each text that crashes to `PIECES`.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::support::rollout::Rollout;
use crate::support::session::Session;
use crate::support::{Home, Run, seeded};

/// What the parsers of Markdown, front matter, globs, shell lines and prose look for, and what trips up slicing.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", " ", "\n", "\n", "\n\n", "\r\n", "\t", "\0", "\u{1b}[", "\u{feff}", "\u{a0}", "\u{301}", "İ", "ß", "é", "’", "“",
    "”", "语", "。", "，", "：", "😀", "▰▰▰", ".", ". ", ",", ":", ": ", ";", "?", "!", "'", "\"", "`", "```", "\\", "/", "../",
    "~/", "C:\\", "*", "**", "{", "}", "{a,b}", "[", "]", "[[", "]]", "](", "(", ")", "<", ">", "<!--", "-->", "|", "&&", "&a",
    "*a", "$", "$(", "<<EOF", "EOF", "=", "#", "# ", "## ", "- ", "1. ", "> ", "├── ", "---", "---\n", "@", "@a.md", "a.md",
    "src/a.rs", "CLAUDE.md", "paths:", "description: ", "name: ", "weight: ", "test: ", "type: ", "99999999999999999999", "-1",
    "Never ", "Always ", "NEVER", "don't ", "must ", "instead", "because ", "forget that", "ne ", " jamais ", "不要", "必须",
    "use floats", "cat ", "cd ", "sed -n ", "-i ", "git commit -m ", "git checkout -b ", "cargo test", "npm run ", "make ",
    "test result: ok.", "1 failed", "password=", "sk-ant-api03-", "Bearer ", "https://a:b@c/pull/1", "<command-name>",
    "</command-name>", "<system-reminder>", "<task-notification>", "ctxplan-disable", "Skill /", "(Reload of /",
    "tools.exec_command({cmd: ", "await ", "${", "*** Update File: ", "# AGENTS.md instructions for ", "<INSTRUCTIONS>", "<a_b>",
];

const DAMAGED_SAMPLES: [&str; 2] =
    ["two-compactions.jsonl", "codex/rollout-2026-11-24T09-00-00-01a1f3c2-7a00-7c11-8d42-5b6e0f9a3c17.jsonl"];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

fn value() -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        true,
        0,
        -1,
        0.5,
        1e300,
        u64::MAX,
        "",
        [],
        {},
        [[]],
        [null],
        "9999-12-31T23:59:59Z",
        "0001-01-01T00:00:00Z",
        "1.0.0"
    ]);
    prop_oneof![select(odd.as_array().unwrap().clone()), text().prop_map(Value::from)]
}

/// Replaces one of the values inside `target`, at any depth.
fn replace_inner(target: &mut Value, route: &[Index], replacement: &Value) {
    let mut inner: Vec<&mut Value> = match target {
        Value::Object(members) => members.values_mut().collect(),
        Value::Array(elements) => elements.iter_mut().collect(),
        _ => Vec::new(),
    };
    match route.split_first() {
        Some((step, rest)) if !inner.is_empty() => {
            // Most of a record's meaning lies in its nested values.
            inner.retain(|value| rest.len() % 2 == 0 || value.is_object() || value.is_array());
            if !inner.is_empty() {
                replace_inner(inner.swap_remove(step.index(inner.len())), rest, replacement);
            }
        }
        _ => *target = replacement.clone(),
    }
}

fn check(run: &Run) -> Result<(), TestCaseError> {
    let is_clear_error = run.code == 2 && run.stderr.starts_with("error: ");
    prop_assert!(
        (run.code == 0 || run.code == 1 || is_clear_error) && !run.stderr.contains("panicked"),
        "{}",
        run.stderr
    );
    prop_assert!(!run.stdout.contains(['\u{1b}', '\0']), "{}", run.stdout);
    Ok(())
}

fn check_session_commands(home: &Home, path: &str) -> Result<(), TestCaseError> {
    let commands: [&[&str]; 10] = [
        &["plan", "-v"],
        &["profile", "-v"],
        &["tune", "--backtest"],
        &["review", "--split", "2026-12-01"],
        &["whatif", "--set", "autoCompactWindow=100k", "--cap", "Bash=1", "--compact-before-breaks"],
        &["whatif", "--delegate", "1", "--set", "promptCacheTtl=1h", "--drop", "tool:Skill"],
        &["whatif", "--set", "model_auto_compact_token_limit=30k", "--set", "tool_output_token_limit=1"],
        &["sessions", "--format", "csv"],
        &["recall", "--whole", "never 语 İ"],
        &["report", "--redact", "-o", "page.html"],
    ];
    for command in commands {
        check(&home.run(&[command, &[path]].concat()))?;
    }
    let input = json!({"transcript_path": path, "hook_event_name": "SessionStart", "source": "compact"}).to_string();
    ["hook", "statusline"].iter().try_for_each(|command| {
        let run = home.run_with_input(&[command], &input);
        prop_assert!(run.code == 0 && !run.stderr.contains("panicked"), "{}", run.stderr);
        Ok(())
    })
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn any_words_in_a_session(steps in prop::collection::vec((0..8u8, text(), text()), 1..200)) {
        let home = Home::new();
        let mut session = Session::new(&home);
        for (kind, first, second) in &steps {
            match kind {
                0 | 1 => session.prompt(first).reply(second),
                2 | 3 => session.shell(first, second),
                4 => session.edit(first).rule(first, &[second], second),
                5 => session.skill(first, &second.repeat(400)),
                6 => session.tool("AskUserQuestion", json!({"questions": [{"question": first}]}), second),
                _ => session.read(first, second).compact("auto", second),
            };
        }
        check_session_commands(&home, &session.save(&home))?;
    }

    #[test]
    fn any_values_and_bytes_in_a_transcript(
        changes in prop::collection::vec((any::<Index>(), any::<[Index; 6]>(), 1..=6usize, value()), 1..150),
        damage in prop::collection::vec((any::<Index>(), 0..200usize, text()), 0..10),
    ) {
        for sample in DAMAGED_SAMPLES {
            let sample = fs::read_to_string(format!("{}/sample-sessions/{sample}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            let mut records: Vec<Value> = sample.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
            for (line, route, depth, replacement) in &changes {
                replace_inner(line.get_mut(&mut records), &route[..*depth], replacement);
            }
            let mut bytes = records.iter().map(|record| format!("{record}\n")).collect::<String>().into_bytes();
            for (place, length, inserted) in &damage {
                let start = place.index(bytes.len());
                bytes.splice(start..bytes.len().min(start + length), inserted.bytes());
            }
            let home = Home::new();
            check_session_commands(&home, home.write("t.jsonl", bytes).to_str().unwrap())?;
        }
    }

    #[test]
    fn any_words_in_a_rollout(steps in prop::collection::vec((0..8u8, text(), text()), 1..200)) {
        let home = Home::new();
        let mut rollout = Rollout::paginated(&home, 1);
        for (kind, first, second) in &steps {
            match kind {
                0 | 1 => rollout.prompt(first).reply(second),
                2 => rollout.shell(first, second),
                3 => rollout.function("exec_command", &json!({"cmd": first, "workdir": second}), second),
                4 => rollout.custom("exec", first, second),
                5 => rollout.custom("apply_patch", first, second),
                6 => rollout.send(&format!("# AGENTS.md instructions for {first}")),
                _ => rollout.compact(),
            };
        }
        check_session_commands(&home, &rollout.save(&home))?;
    }

    #[test]
    fn any_files_of_codex(texts in prop::collection::vec(text(), 12), cap in 0..300u32) {
        let home = Home::new();
        home.write(".codex/config.toml", format!("project_doc_max_bytes = {cap}\n"));
        let (chain, skills) = texts.split_at(4);
        let paths = [".codex/AGENTS.md", "shop/AGENTS.md", "shop/a/AGENTS.override.md", "shop/.codex/config.toml"];
        paths.iter().zip(chain).for_each(|(path, text)| _ = home.write(path, text));
        for (index, text) in skills.iter().enumerate() {
            home.write(format!("shop/.agents/skills/{index}/SKILL.md"), format!("---\nname: a\ndescription: {text}\n---\n"));
        }
        ["budget", "audit"].iter().try_for_each(|command| check(&home.run(&[command, "a", "-v"])))?;
    }

    #[test]
    fn any_instruction_files(texts in prop::collection::vec((text(), text()), 40), setting in value()) {
        let home = Home::new();
        let memory = format!("{}/memory", home.project_store());
        for (index, (head, body)) in texts.iter().enumerate() {
            let path = match index {
                0 => "shop/CLAUDE.md".to_owned(),
                1 => "shop/a.md".to_owned(),
                2 => format!("{memory}/MEMORY.md"),
                3 => "shop/Makefile".to_owned(),
                4..20 => format!("shop/.claude/rules/{index}.md"),
                20..28 => format!("shop/.claude/skills/{index}/SKILL.md"),
                28..32 => format!("shop/.claude/agents/{index}.md"),
                _ => format!("{memory}/{index}.md"),
            };
            let key = ["", "paths: ", "description: ", "weight: "][index % 4];
            home.write(path, format!("---\n{key}{head}\n---\n{body}"));
        }
        let keys = ["claudeMdExcludes", "autoCompactWindow", "hooks", "skillListingBudgetFraction", "enabledPlugins", "env"];
        let settings: Value = keys.iter().map(|key| (*key, setting.clone())).collect();
        home.write("shop/.claude/settings.json", settings.to_string());
        let commands: [&[&str]; 4] = [&["budget", "-v"], &["audit", "-v"], &["audit", "--quiz"], &["count", "a.md"]];
        commands.iter().try_for_each(|command| check(&home.run(command)))?;
    }
}
