//! Users' text stays text in a CI log and on a page, and a hook's command is not posted whole.

use std::fs;

use serde_json::json;

use crate::support::Home;
use crate::support::session::Session;

#[test]
fn no_line_of_text_is_a_workflow_command() {
    let home = Home::new();
    let section = |title: &str| format!("# {title}\n{}", "Round each line before the total is made.\n".repeat(80));
    home.write("shop/CLAUDE.md", section("::error::a") + &section("##[error]b"));
    Session::new(&home).prompt(&"::error::c ".repeat(30)).reply("Done.").save(&home);
    if cfg!(unix) {
        home.write("shop/.claude/rules/a\n::error::d.md", "---\nglobs: src/**\n---\nBe brief.\n");
    }
    for line in ["budget", "audit", "profile", "sessions", "recall error --whole", ""] {
        let run = home.run(&line.split_whitespace().collect::<Vec<_>>());
        let printed = run.stdout + &run.stderr;
        assert!(printed.contains("::error::") || line == "audit", "`{line}` shows nothing of it: {printed}");
        let is_command = |line: &str| line.trim_start().starts_with("::") || line.contains("##[");
        assert!(!printed.lines().any(is_command), "`{line}`: {printed}");
    }
}

#[test]
fn a_models_name_brings_no_control_character_to_the_page() {
    let home = Home::new();
    home.write("shop/.claude/settings.json", json!({"model": "acme\u{202e}\u{1b}[2J-1"}).to_string());
    Session::new(&home).prompt("Fix it").reply("Done.").save(&home);
    assert_eq!(home.run(&["report"]).code, 0);
    let page = fs::read_to_string(home.path("shop/ctxplan-report.html")).unwrap();
    assert!(page.contains("acme-1") && !page.contains(['\u{202e}', '\u{1b}']));
}

#[test]
fn a_token_that_nothing_announces_stays_out_of_the_budget() {
    let home = Home::new();
    let hooks = json!([{"hooks": [{"type": "command", "command": "./notify.sh team 77c1e09b4f"}]}]);
    home.write("shop/.claude/settings.json", json!({"hooks": {"SessionStart": hooks}}).to_string());
    let markdown = home.run(&["budget", "--format", "markdown"]).stdout;
    assert!(markdown.contains("`hook ./notify.sh team…`"), "{markdown}");
}

#[test]
fn a_command_is_grouped_under_its_program_and_not_its_token() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Deploy it").shell(r#"AUTH="Bearer Vt4c09e1b7d2" ./deploy.sh"#, "ok").reply("Done.").save(&home);
    let profile = home.json(&["profile"]);
    assert_eq!(profile["commands"][0]["name"], "deploy.sh");
    assert!(!profile.to_string().contains("Vt4c09e1b7d2"));
}
