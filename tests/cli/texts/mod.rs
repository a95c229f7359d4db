//! What goes into the `/compact` line, the checkpoint and the opener.

mod constraints;
mod life;
mod record;
mod work;

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list};

struct Plan(Value);

impl Plan {
    fn of(build: impl FnOnce(&mut Session) -> &mut Session) -> Self {
        let home = Home::new();
        build(&mut Session::new(&home)).save(&home);
        Self(home.json(&["plan"]))
    }

    /// After these messages, each with a plain reply.
    fn after(messages: &[&str]) -> Self {
        Self::of(|session| messages.iter().fold(session, |session, message| session.prompt(message).reply("Done.")))
    }

    fn constraints(&self) -> Vec<&str> {
        list(&self.0["constraints"]).iter().map(|constraint| constraint["text"].as_str().unwrap()).collect()
    }

    fn text(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap()
    }

    fn texts(&self) -> [&str; 3] {
        ["compact_instruction", "checkpoint", "opener"].map(|key| self.text(key))
    }

    #[track_caller]
    fn all_have(&self, part: &str) {
        self.texts().iter().for_each(|text| assert!(text.contains(part), "no {part} in {text}"));
    }

    #[track_caller]
    fn none_has(&self, part: &str) {
        self.texts().iter().for_each(|text| assert!(!text.contains(part), "{part} in {text}"));
    }
}

fn fail_last(session: &mut Session) -> &mut Session {
    session.records.last_mut().unwrap()["message"]["content"][0]["is_error"] = json!(true);
    session
}

#[test]
fn secrets_reach_no_text() {
    let key = format!("sk-ant-{}", "a1B2".repeat(8));
    let plan = Plan::of(|session| {
        session.prompt(&format!("Always use the key {key} for staging. The password is hunter22."));
        session.shell("DB_PASSWORD=hunter22 cargo test", "").shell(&format!("deploy {key}"), "");
        session.tool("TaskCreate", json!({"subject": format!("Rotate {key}")}), "Task #1 created");
        session
            .reply(&format!("I chose {key} because it works."))
            .reply(&format!("<checkpoint>The key is {key}</checkpoint>"))
    });
    plan.all_have("Always use the key [secret] for staging.");
    plan.none_has("a1B2");
    plan.none_has("hunter22");
}

#[test]
fn the_wording_follows_the_users_language() {
    let openings = [
        ("Fix the bug, and never touch the schema.", "/compact Keep the user's"),
        ("Corrige le bogue, et ne touche pas au schéma.", "/compact Garde mot pour mot"),
        ("修复 checkout 的问题，不要改 schema。", "/compact 逐字保留"),
    ];
    for (message, opening) in openings {
        let plan = Plan::after(&[message, "ok"]);
        assert!(plan.text("compact_instruction").starts_with(opening), "{}", plan.text("compact_instruction"));
    }
}

#[test]
fn a_huge_session_fits_the_limits() {
    let plan = Plan::of(|session| {
        (0..1500).fold(session, |session, number| {
            let message = format!("Never deploy s{number} to c{number}\u{1b}[2J.\nThe build b{number} was slow today.");
            session.prompt(&message).edit(&format!("src/m{number}/file{number}.rs"))
        })
    });
    let [line, checkpoint, opener] = plan.texts();
    assert!(line.starts_with("/compact ") && line.chars().count() <= 4000 && !line.contains(char::is_control));
    assert!(checkpoint.chars().count() <= 6000 && opener.chars().count() <= 6000);
    plan.all_have("Never deploy s1499");
    plan.all_have("file1499.rs");
}
