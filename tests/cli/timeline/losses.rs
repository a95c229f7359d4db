//! Instructions that loaded twice, never loaded or did not come back.

use serde_json::{Value, json};

use super::words;
use crate::support::session::Session;
use crate::support::{Home, list, notice_codes};

fn survival_of<'a>(profile: &'a Value, kind: &str) -> Option<&'a Value> {
    list(&profile["compactions"][0]["survival"]).iter().find(|row| row["kind"] == kind)
}

#[test]
fn the_same_text_under_two_paths_is_reported_with_its_cost() {
    for (second, is_reported) in [(words(2000), true), (words(1999), false)] {
        let home = Home::new();
        let mut session = Session::new(&home);
        let file = |path, text: &str| json!({"path": session.file(path), "content": text});
        let files = [file("CLAUDE.md", &words(2000)), file(".claude/worktrees/x/CLAUDE.md", &second)];
        session
            .prompt("Go.")
            .attach(json!({"type": "instructions", "files": files}), &words(4050))
            .reply("Done.")
            .save(&home);
        assert_eq!(notice_codes(&home.json(&["profile"])).contains(&"loaded-twice"), is_reported);
        assert_eq!(home.run(&["profile"]).stderr.contains("2k"), is_reported);
    }
}

#[test]
fn a_shell_edit_bypasses_a_rule() {
    let home = Home::new();
    home.write("shop/.claude/rules/rust.md", "---\npaths: src/**\n---\nNo unwrap.\n");
    let mut session = Session::new(&home);
    session.prompt("Go.").rule(".claude/rules/db.md", &["db"], "No raw SQL.").reply("Noted.").reply("Next.");
    session.compact("manual", "So far.").shell("sed -i s/a/b/ src/a.rs", "").shell("echo x > db/a.sql", "");
    session.reply("Done.").save(&home);
    let profile = home.json(&["profile"]);
    assert_eq!(
        profile["rules_never_loaded"][0]["reason"],
        "`src/a.rs` changed without it, as a shell command loads no rule"
    );
    assert_eq!(profile["compactions"][0]["edits_without_rule"][0]["path"], session.file("db/a.sql"));
}

#[test]
fn a_skill_that_had_room_is_not_blamed_on_others() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session
        .prompt("Go.")
        .skill("tidy", &words(1000))
        .reply("Done.")
        .compact("manual", "So far.")
        .reply("Back.")
        .save(&home);
    let profile = home.json(&["profile"]);
    assert_eq!(
        survival_of(&profile, "skill").unwrap()["reason"],
        "the client did not attach it again, although there was room"
    );
    assert!(home.run(&["profile"]).stdout.contains("type /tidy"));
}

#[test]
fn a_listing_that_is_not_sent_again_is_lost() {
    for (version, fate) in [("2.1.220", Some("lost")), ("2.1.358", None)] {
        let home = Home::new();
        let mut session = Session::new(&home);
        session.version = version.to_owned();
        session.prompt("Go.").attach(json!({"type": "skill_listing", "content": "- tidy"}), &words(900)).reply("Done.");
        session.compact("manual", "So far.").reply("Back.").save(&home);
        assert_eq!(survival_of(&home.json(&["profile"]), "listing").and_then(|row| row["fate"].as_str()), fate);
    }
}
