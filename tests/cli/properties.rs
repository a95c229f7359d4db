//! What holds for any session. The cases are seeded, so every run is the same.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list};

/// A kind of step, a text for it and a figure.
pub(crate) type Step = (u8, String, u64);

pub(crate) fn steps() -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec((0..10u8, "[a-z 语😀\n]{1,60}", 1..400_000u64), 1..30)
}

pub(crate) fn session_of(home: &Home, steps: &[Step]) -> Session {
    let mut session = Session::new(home);
    session.prompt("Start.");
    for (kind, text, figure) in steps {
        let name = format!("f{}", figure % 7);
        match kind {
            0 => session.prompt(text),
            1 => session.read(&name, text),
            2 => session.edit(&name),
            3 => session.shell(&format!("cat {name}"), text),
            4 => session.rule(&name, &["*"], text),
            5 => session.skill(&name, &text.repeat(*figure as usize % 900)),
            6 => session.compact(["auto", "manual"][*figure as usize % 2], text),
            7 => session.call(json!([{"type": "thinking", "thinking": text}])),
            8 => {
                let parent = session.records[*figure as usize % session.records.len()]["uuid"].clone();
                session.push(json!({"type": "user", "parentUuid": parent, "message": {"content": text}}))
            }
            _ => {
                session.context = *figure;
                session.reply(text)
            }
        };
    }
    session
}

fn sum(split: &Value) -> i64 {
    split.as_object().unwrap().values().map(|tokens| tokens.as_i64().unwrap()).sum()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn categories_sum_to_the_recorded_usage(steps in steps()) {
        let home = Home::new();
        let session = session_of(&home, &steps);
        let usages = session.records.iter().map(|record| &record["message"]["usage"]).filter(|usage| usage.is_object());
        let recorded: Vec<i64> = usages.map(|usage| sum(usage) - usage["output_tokens"].as_i64().unwrap()).collect();
        let profile = home.json(&["profile", &session.save(&home)]);
        let sums: Vec<i64> = list(&profile["calls"]).iter().map(|call| sum(&call["categories"])).collect();
        prop_assert_eq!(sums, recorded);
        let splits = list(&profile["calls"]).iter().flat_map(|call| call["categories"].as_object().unwrap());
        for (name, tokens) in splits {
            prop_assert!(name == "unattributed" || tokens.is_u64(), "{} is {}", name, tokens);
        }
    }

    #[test]
    fn any_prefix_replays_to_the_same_calls(steps in steps(), cut in any::<prop::sample::Index>()) {
        let home = Home::new();
        let session = session_of(&home, &steps);
        let ids = |path: &str| -> Vec<Value> {
            list(&home.json(&["profile", path])["calls"]).iter().map(|call| call["id"].clone()).collect()
        };
        let (whole, text) = (ids(&session.save(&home)), session.text());
        let first_line = text.find('\n').unwrap();
        let prefix = home.write("prefix.jsonl", &text.as_bytes()[..first_line + cut.index(text.len() - first_line)]);
        prop_assert!(whole.starts_with(&ids(prefix.to_str().unwrap())));
        let plan = home.json(&["plan", prefix.to_str().unwrap()]);
        prop_assert_eq!(sum(&plan["categories"]), plan["context_tokens"].as_i64().unwrap());
        let slots = list(&plan["survival"]).iter().filter(|row| row["fate"] == "referenced").count();
        prop_assert!(slots <= 5);
    }
}
