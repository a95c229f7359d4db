//! Codex's sessions: how they are found and counted, and what is advised on them.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::support::rollout::{Rollout, id};
use crate::support::session::Session;
use crate::support::{Home, list, snapshot};

const CONFIG: &str = ".codex/config.toml";

fn words(count: usize) -> String {
    " the".repeat(count)
}

fn short_task(mut rollout: Rollout) -> Rollout {
    rollout.prompt("Fix the rounding. Never touch the v1 endpoint.");
    rollout.shell("cat src/pay.rs", &words(3_000)).shell("cargo test", &words(500)).reply("Done.");
    rollout
}

/// Grows to about 200k tokens without a compaction.
fn long_task(home: &Home, number: u32) -> Rollout {
    let mut rollout = Rollout::new(home, number);
    rollout.prompt("Port the parser.");
    (0..190).for_each(|step| _ = rollout.shell(&format!("cat src/{step}.rs"), &words(1_000)));
    rollout.reply("Done.");
    rollout
}

fn totals(home: &Home) -> Value {
    home.json(&["sessions"])["totals"].clone()
}

#[test]
fn both_forms_give_the_same_calls_and_files() {
    let home = Home::new();
    for rollout in [Rollout::new(&home, 1), Rollout::paginated(&home, 2)] {
        let profile = home.json(&["profile", &short_task(rollout).save(&home)]);
        let contexts: Vec<&Value> = list(&profile["calls"]).iter().map(|call| &call["context_tokens"]).collect();
        assert_eq!(contexts, [10_011, 13_031, 13_551]);
        let file = &profile["files"][0];
        assert!(file["path"].as_str().unwrap().ends_with("pay.rs"), "{file}");
        assert!((3_000..3_050).contains(&file["tokens"].as_u64().unwrap()), "{file}");
    }
}

#[test]
fn repeated_counts_and_unknown_records_change_nothing() {
    let home = Home::new();
    let mut rollout = short_task(Rollout::new(&home, 1));
    rollout.save(&home);
    let clean = totals(&home);
    let with_repeats =
        |record: &Value| vec![record.clone(); 1 + usize::from(record["payload"]["type"] == "token_count")];
    rollout.records = rollout.records.iter().flat_map(with_repeats).collect();
    rollout.push("of_a_later_client", &json!([1])).push("response_item", &json!({"type": "of_a_later_client"}));
    rollout.save(&home);
    assert_eq!((totals(&home), &clean["calls"]), (clean.clone(), &json!(3)));
}

#[test]
fn archived_and_compressed_files_count_once() {
    let home = Home::new();
    let [plain, archived, compressed] = [1, 2, 3].map(|number| short_task(Rollout::new(&home, number)));
    plain.save(&home);
    home.write(format!(".codex/archived_sessions/{}", archived.file_name()), archived.text());
    for rollout in [&plain, &compressed] {
        let bytes = compress_to_vec(rollout.text().as_bytes(), CompressionLevel::Fastest);
        home.write(format!(".codex/sessions/2026/12/01/{}.zst", rollout.file_name()), bytes);
    }
    home.write(".codex/history.jsonl", "{\"text\":\"Fix the rounding.\"}\n");
    let totals = totals(&home);
    assert_eq!([&totals["sessions"], &totals["calls"]], [3, 9]);
    let found = home.run(&["recall", "--whole", "endpoint", &compressed.id]);
    assert!(found.stdout.contains("Never touch"), "{found:?}");
}

#[test]
fn a_fork_has_its_parents_window_but_not_its_calls() {
    for is_copy in [true, false] {
        let home = Home::new();
        let parent = short_task(if is_copy { Rollout::new(&home, 1) } else { Rollout::paginated(&home, 1) });
        let base = json!({"thread_id": parent.id, "end_ordinal_exclusive": parent.records.len()});
        let pointer = json!({"history_mode": "paginated", "history_base": base});
        let mut fork =
            Rollout::with_header(&home, 2, &if is_copy { json!({"forked_from_id": parent.id}) } else { pointer });
        if is_copy {
            fork.records.extend(parent.records.clone());
        }
        fork.context = parent.context;
        parent.save(&home);
        let path = fork.prompt("Try banker's rounding.").reply("Done.").save(&home);
        assert_eq!(totals(&home)["calls"], 4);
        let reads = &home.json(&["profile", &path])["calls"][0]["categories"]["file_reads"];
        assert!(reads.as_u64().unwrap() >= 3_000, "{reads}");
    }
}

#[test]
fn a_subagent_is_billed_once_and_is_never_the_current_session() {
    let home = Home::new();
    short_task(Rollout::new(&home, 1)).save(&home);
    let source = json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": id(1)}}}});
    Rollout::with_header(&home, 2, &source).prompt("Find the callers.").reply("Two.").save(&home);
    let (totals, review) = (totals(&home), home.json(&["review", "--by", "session"]));
    assert_eq!(totals["calls"], 4);
    assert_eq!(list(&review["groups"]).len(), 1);
    assert!((review["groups"][0]["cost"].as_f64().unwrap() - totals["cost"].as_f64().unwrap()).abs() < 1e-5);
    assert_eq!(list(&home.json(&["profile"])["calls"]).len(), 3);
}

#[test]
fn a_compaction_is_the_users_when_its_turn_holds_nothing_else() {
    let home = Home::new();
    let mut rollout = short_task(Rollout::new(&home, 1));
    rollout.compact_by_command().prompt("Go on.");
    rollout.context = 245_000;
    rollout.shell("cargo test", "ok").compact().reply("Done.");
    let profile = home.json(&["profile", &rollout.save(&home)]);
    let triggers: Vec<&Value> = list(&profile["compactions"]).iter().map(|own| &own["trigger"]).collect();
    assert_eq!(triggers, ["manual", "auto"]);
}

#[test]
fn the_plan_has_no_line_for_a_command_that_takes_no_words() {
    let home = Home::new();
    let path = long_task(&home, 1).save(&home);
    let refused = home.run(&["plan", &path, "--print", "compact"]);
    assert_eq!((refused.code, refused.stderr.lines().count()), (2, 1), "{refused:?}");
    assert!(home.run(&["plan", &path, "--print", "opener"]).stdout.contains("Port the parser."));
}

#[test]
fn two_agents_are_read_together_and_told_apart() {
    let home = Home::new();
    short_task(Rollout::new(&home, 1)).save(&home);
    Session::new(&home).prompt("Explain the rounding.").reply("It is to even.").save(&home);
    let groups = home.json(&["review", "--by", "agent"])["groups"].clone();
    let sum: f64 = list(&groups).iter().map(|group| group["cost"].as_f64().unwrap()).sum();
    assert_eq!(list(&groups).len(), 2);
    assert!((sum - totals(&home)["cost"].as_f64().unwrap()).abs() < 1e-5);
    for (agent, calls) in [("codex", 3), ("claude", 1)] {
        assert_eq!(home.json(&["sessions", "--agent", agent])["totals"]["calls"], calls);
    }
    let found = home.run(&["recall", "--all", "rounding"]).stdout;
    assert!(found.contains("codex resume") && found.contains("claude --resume"), "{found}");
}

#[test]
fn a_user_of_one_agent_reads_nothing_of_the_other() {
    let (with_codex, with_claude) = (Home::new(), Home::new());
    long_task(&with_codex, 1).save(&with_codex);
    Session::new(&with_claude).prompt("Port the parser.").reply("Done.").save(&with_claude);
    let commands = ["", "sessions", "review", "profile", "plan", "tune", "budget", "audit", "recall --all parser"];
    for (home, other) in [(&with_codex, "claude"), (&with_claude, "codex")] {
        for command in commands {
            let run = home.run(&command.split_whitespace().collect::<Vec<_>>());
            let text = (run.stdout + &run.stderr).to_lowercase();
            assert!(run.code == 0 && !text.contains(other), "{command}: {text}");
        }
    }
}

#[test]
fn what_does_not_apply_says_so_in_one_line() {
    let home = Home::new();
    short_task(Rollout::new(&home, 1)).save(&home);
    for command in ["trim", "setup --write", "pin always", "audit --fix", "budget --add-dir ."] {
        let run = home.run(&command.split(' ').collect::<Vec<_>>());
        assert!(run.code == 2 && run.stderr.ends_with("apply to Codex\n"), "{command}: {run:?}");
    }
    assert!(!home.path(".claude").exists());
}

#[test]
fn an_advised_limit_is_written_in_place_and_taken_back() {
    let home = Home::new();
    (1..=4).for_each(|number| _ = long_task(&home, number).save(&home));
    let config = "# Mine.\r\nmodel = \"gpt-5.5\"  # Fast enough.\r\n\r\n[features]\r\nhooks = false\r\n";
    home.write(CONFIG, config);
    let before = snapshot(&home);
    let run = home.run(&["review", "--apply", "--yes"]);
    assert_eq!(run.code, 0, "{run:?}");
    let written = home.read(CONFIG);
    let limit = written.lines().find(|line| line.starts_with("model_auto_compact_token_limit")).unwrap();
    assert_eq!(written.replace(&format!("{limit}\r\n"), ""), config);
    assert!(written.parse::<toml::Table>().unwrap()["model_auto_compact_token_limit"].as_integer().unwrap() < 200_000);
    assert!(!home.json(&["review"])["advice"].to_string().contains("model_auto_compact_token_limit"));
    assert_eq!(home.run(&["undo"]).code, 0);
    assert_eq!(snapshot(&home), before);
}

#[test]
fn a_lower_limit_on_output_saves_what_it_cuts() {
    let home = Home::new();
    let path = short_task(Rollout::new(&home, 1)).save(&home);
    let report = home.json(&["whatif", &path, "--set", "tool_output_token_limit=1000"]);
    let context = |side: &str| report[side]["context_tokens"].as_u64().unwrap();
    // Two calls carry the file, which goes from 3,000 tokens to the limit and the client's margin.
    let saved = context("baseline") - context("changed");
    assert!((3_400..4_100).contains(&saved), "{saved}");
}

#[test]
fn a_call_above_272k_costs_double() {
    let cost_at = |context| {
        let home = Home::new();
        let mut rollout = Rollout::new(&home, 1);
        rollout.prompt("Go.").context = context;
        rollout.reply("Done.").save(&home);
        totals(&home)["cost"].as_f64().unwrap()
    };
    assert!((cost_at(272_000) - (1.36 + 0.0006)).abs() < 1e-6);
    assert!((cost_at(300_000) - (3.0 + 0.0009)).abs() < 1e-6);
}

#[test]
fn the_cache_follows_a_growing_rollout() {
    let home = Home::new();
    let mut rollout = short_task(Rollout::paginated(&home, 1));
    for _ in 0..2 {
        rollout.prompt("Again.").shell("cargo test", &words(900)).reply("Done.").save(&home);
        let fresh = home.json(&["review", "--by", "source", "--no-cache"]);
        (0..2).for_each(|_| assert_eq!(home.json(&["review", "--by", "source"]), fresh));
    }
    assert!(!home.cached().is_empty());
}
