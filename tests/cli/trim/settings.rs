//! The changes that rest on the project's sessions.

use serde_json::json;

use super::*;
use crate::support::session::Session;

const LOCAL: &str = "shop/.claude/settings.local.json";

fn record(home: &Home, numbers: std::ops::Range<i64>, fill: impl Fn(&mut Session, i64)) {
    for number in numbers {
        let mut session = Session::new(home);
        (session.id, session.context) = (format!("session-{number:04}"), 30_000);
        fill(session.wait(3600 * number), number);
        session.reply("Done.").save(home);
    }
}

fn long_description(name: &str) -> String {
    format!("---\nname: {name}\ndescription: {}\n---\nDo it.\n", "Does one more thing for the shop. ".repeat(12))
}

#[test]
fn what_no_session_called_is_turned_off_in_the_layout_of_the_settings() {
    let home = project(&[(".mcp.json", r#"{"mcpServers": {"wiki": {"command": "a"}, "tickets": {"command": "b"}}}"#)]);
    home.write(".claude.json", r#"{"mcpServers": {"mail": {"command": "c"}}}"#);
    for name in ["idle", "used", "asked-for"] {
        home.write(format!("shop/.claude/skills/{name}/SKILL.md"), long_description(name));
    }
    home.write("shop/CLAUDE.md", "To audit, use `/asked-for`.\n");
    home.write("shop/.claude/agents/sleeper.md", long_description("sleeper"));
    let layout =
        "\u{feff}{\r\n\t\"model\" : \"claude-opus-5\",\r\n\t\"permissions\": { \"deny\": [\"Read(.env)\"] }\r\n}";
    home.write(LOCAL, layout);
    record(&home, 0..3, |session, _| {
        let tools: Vec<String> = ["wiki", "tickets", "mail"]
            .iter()
            .flat_map(|server| (0..12).map(move |tool| format!("mcp__{server}__tool{tool}")))
            .collect();
        session.prompt("Go.").attach(
            json!({"type": "deferred_tools_delta", "addedNames": tools, "addedLines": tools}),
            &tools.join("\n"),
        );
        session.attach(
            json!({"type": "agent_listing_delta", "addedTypes": ["sleeper"], "addedLines": ["- sleeper: Sleeps."]}),
            "- sleeper: Sleeps.",
        );
        session.skill("used", "Do it.").tool("mcp__wiki__tool1", json!({}), "Found.").tool(
            "ListAgents",
            json!({}),
            "None.",
        );
    });
    assert_eq!(ids(&home.json(&["trim"])["changes"]), [""; 0]);
    let trim = write(&home, &["--only", "unused"]);
    assert_eq!(
        ids(&trim["changes"]),
        ["unused:mcp:tickets", "unused:mcp:mail", "unused:skills", "unused:agents", "unused:built-in"]
    );
    assert!(tokens(&trim["before"]["total"]) - tokens(&trim["after"]["total"]) > 6000, "{trim:#}");

    let text = home.read(LOCAL);
    assert!(
        text.starts_with(
            "\u{feff}{\r\n\t\"model\" : \"claude-opus-5\",\r\n\t\"permissions\": { \"deny\": [\"Read(.env)\", "
        ),
        "{text}"
    );
    let values: Value = serde_json::from_str(&text[3..]).unwrap();
    assert_eq!(
        values["permissions"]["deny"],
        json!(["Read(.env)", "Agent(sleeper)", "ScheduleWakeup", "ReportFindings"])
    );
    assert_eq!(
        [&values["disabledMcpjsonServers"], &values["deniedMcpServers"]],
        [&json!(["tickets"]), &json!([{"serverName": "mail"}])]
    );
    let overrides = &values["skillOverrides"];
    assert!(
        overrides["idle"] == "user-invocable-only" && overrides["used"].is_null() && overrides["asked-for"].is_null()
    );
}

#[test]
fn a_plugin_is_turned_off_only_if_it_has_no_hook() {
    for has_hook in [false, true] {
        let home = Home::new();
        home.write(".claude/skills/kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
        home.write(".claude/skills/kit/skills/draw/SKILL.md", long_description("draw"));
        let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}});
        home.write(".claude/skills/kit/hooks/hooks.json", if has_hook { hooks.to_string() } else { "{}".into() });
        record(&home, 0..3, |session, _| _ = session.prompt("Go."));
        assert_eq!(ids(&home.json(&["trim"])["further"]).contains(&"unused:plugin:kit"), !has_hook);
    }
}

#[test]
fn two_sessions_are_too_few_to_call_anything_unused() {
    let home = project(&[(".claude/skills/idle/SKILL.md", &long_description("idle"))]);
    record(&home, 0..2, |session, _| _ = session.prompt("Go."));
    assert_eq!(ids(&home.json(&["trim"])["further"]), [""; 0]);
}

#[test]
fn the_sessions_say_how_often_a_compaction_would_take_a_rule() {
    let home = project(&[
        ("src/pay/a.ts", ""),
        (".claude/rules/pay.md", &format!("---\nglobs: src/pay/**\n---\n{}", facts("coin", 5))),
    ]);
    record(&home, 0..3, |session, number| {
        session.prompt("Go.").read(if number == 0 { "README.md" } else { "src/pay/a.ts" }, "text");
        (0..(number - 1) * 6).for_each(|file| _ = session.edit(&format!("web/{file}.ts")));
        session.reply("Next.").compact("auto", "Summary.");
    });
    let trim = home.json(&["trim"]);
    assert_eq!(trim["changes"][0]["exposure"], json!({"sessions": 3, "loaded": 2, "compactions": 2, "lost": 1}));
}

#[test]
fn review_sets_the_promise_beside_the_later_sessions() {
    let home = project(&[("CLAUDE.md", &format!("# Shop\n\n## Crates\n\n{}\n## Git\n", facts("crate", 100)))]);
    let hours_until_now = crate::support::now().duration_since("2026-12-01T09:00:00Z".parse().unwrap()).as_hours();
    record(&home, hours_until_now - 4..hours_until_now - 2, |session, _| _ = session.prompt("Go."));
    let trim = write(&home, &["--only", "reference"]);
    let promised = tokens(&trim["after"]["total"]) as i64 - tokens(&trim["before"]["total"]) as i64;
    assert_eq!(home.json(&["review"])["promises"][0]["measured_tokens"], Value::Null);
    record(&home, hours_until_now + 2..hours_until_now + 5, |session, _| session.prompt("Go.").context = 28_000);
    let promise = &home.json(&["review"])["promises"][0];
    assert_eq!([&promise["promised_tokens"], &promise["measured_tokens"], &promise["sessions"]], [promised, -2000, 3]);
    let screen = home.run(&["review"]).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(screen.contains("3 sessions since show -2k"), "{screen}");
}
