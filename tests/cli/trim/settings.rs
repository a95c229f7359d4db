//! The changes that rest on the project's sessions.

use serde_json::json;

use super::*;
use crate::support::session::Session;

const LOCAL: &str = "shop/.claude/settings.local.json";

pub(super) fn record(home: &Home, numbers: std::ops::Range<i64>, fill: impl Fn(&mut Session, i64)) {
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
    assert_eq!(values["deniedMcpServers"], json!([{"serverName": "tickets"}, {"serverName": "mail"}]));
    let overrides = &values["skillOverrides"];
    assert!(
        overrides["idle"] == "user-invocable-only" && overrides["used"].is_null() && overrides["asked-for"].is_null()
    );
}

fn offer<'a>(session: &'a mut Session, servers: &[&str]) -> &'a mut Session {
    let tools: Vec<String> =
        servers.iter().flat_map(|server| (0..20).map(move |tool| format!("mcp__{server}__tool{tool}"))).collect();
    session.attach(json!({"type": "deferred_tools_delta", "addedNames": tools, "addedLines": tools}), &tools.join("\n"))
}

fn offer_agents(session: &mut Session, agents: &[&str]) {
    let lines: Vec<String> = agents.iter().map(|name| format!("- {name}: Helps.")).collect();
    session
        .attach(json!({"type": "agent_listing_delta", "addedTypes": agents, "addedLines": lines}), &lines.join("\n"));
}

fn declare(home: &Home, servers: &[&str]) {
    let servers: Value = servers.iter().map(|name| (*name, json!({"command": name}))).collect();
    home.write(".claude.json", json!({"mcpServers": servers}).to_string());
}

/// Installs and enables plugins from one marketplace. Each has a skill, and these keys in its manifest and its entry.
fn install(home: &Home, plugins: &[(&str, Value, Value)]) {
    let with = |name: &str, keys: &Value| {
        let mut all = keys.clone();
        all["name"] = name.into();
        all
    };
    let (mut entries, mut enabled) = (Vec::new(), json!({}));
    for (name, manifest, entry) in plugins {
        home.write(format!("market/{name}/.claude-plugin/plugin.json"), with(name, manifest).to_string());
        home.write(format!("market/{name}/skills/use-{name}/SKILL.md"), long_description(&format!("use-{name}")));
        let mut entry = with(name, entry);
        entry["source"] = format!("./{name}").into();
        entries.push(entry);
        enabled[format!("{name}@team")] = true.into();
    }
    home.write("market/.claude-plugin/marketplace.json", json!({"plugins": entries}).to_string());
    let market = json!({"team": {"source": {"source": "directory", "path": home.path("market")}}});
    home.write(".claude/plugins/known_marketplaces.json", market.to_string());
    home.write(".claude/settings.json", json!({"enabledPlugins": enabled}).to_string());
}

/// What `trim --only unused --write` reported, and the settings that it left.
struct Outcome {
    trim: Value,
    settings: Value,
}

impl Outcome {
    #[track_caller]
    fn of(home: &Home) -> Self {
        let trim = write(home, &["--only", "unused"]);
        Self { trim, settings: serde_json::from_str(&home.read(LOCAL)).unwrap() }
    }

    fn denied_servers(&self) -> Vec<&str> {
        let entries = self.settings["deniedMcpServers"].as_array().into_iter().flatten();
        let mut names: Vec<&str> = entries.map(|entry| entry["serverName"].as_str().unwrap()).collect();
        names.sort_unstable();
        names
    }

    fn hidden_skills(&self) -> Vec<&str> {
        let overrides = self.settings["skillOverrides"].as_object().into_iter().flatten();
        overrides.filter(|(_, listing)| *listing == "user-invocable-only").map(|(name, _)| name.as_str()).collect()
    }

    #[track_caller]
    fn left_on(&self, reasons: &[(&str, &str)]) {
        for (name, reason) in reasons {
            let spared = list(&self.trim["left_on"]).iter().find(|spared| spared["name"] == *name);
            let given = spared.and_then(|spared| spared["reason"].as_str()).unwrap_or_default();
            assert!(given.contains(reason), "{name}: {:#}", self.trim["left_on"]);
        }
    }

    #[track_caller]
    fn message(&self, id: &str) -> &str {
        let change = list(&self.trim["changes"]).iter().find(|change| change["id"] == id);
        change.and_then(|change| change["message"].as_str()).unwrap_or_else(|| panic!("no {id}: {:#}", self.trim))
    }
}

/// The names that the audit calls unused.
fn audited(home: &Home) -> Vec<String> {
    let audit = home.json(&["audit"]);
    let findings =
        list(&audit["findings"]).iter().filter(|found| found["rule"].as_str().unwrap().starts_with("unused"));
    let mut names: Vec<String> =
        findings.map(|found| found["message"].as_str().unwrap().split('`').nth(1).unwrap().to_owned()).collect();
    names.sort_unstable();
    names
}

#[test]
fn a_server_stays_on_however_a_session_used_it() {
    let (home, servers) = (Home::new(), ["idle", "called", "browsed", "mentioned", "prompted", "hooked", "pushing"]);
    declare(&home, &servers);
    record(&home, 0..3, |session, number| {
        offer(session.prompt("Go."), &servers);
        if number == 0 {
            session.tool("mcp__called__tool1", json!({}), "Found.");
            session.tool("ReadMcpResourceTool", json!({"server": "browsed", "uri": "doc://a"}), "A page.");
            session.attach(json!({"type": "mcp_resource", "server": "mentioned", "uri": "doc://a"}), "A page.");
            session.attach(json!({"type": "hook_success", "hookEvent": "Stop", "command": "hooked/scan"}), "Clean.");
            session.prompt("<command-name>/mcp__prompted__greet</command-name>");
            let alert = json!({"role": "user", "content": "<channel source=\"pushing\">The build failed.</channel>"});
            session.push(json!({"type": "user", "isMeta": true, "message": alert}));
        }
    });
    assert_eq!(audited(&home), ["idle"]);
    assert_eq!(Outcome::of(&home).denied_servers(), ["idle"]);
}

#[test]
fn a_server_stays_on_whatever_names_it() {
    let servers = ["idle", "guard", "linter", "scanner", "allowed", "tracker", "ledger", "doubled", "recent"];
    let hooks = |server: &str| json!({"Stop": [{"hooks": [{"type": "mcp_tool", "server": server, "tool": "scan"}]}]});
    let settings = json!({"hooks": hooks("guard"), "permissions": {"allow": ["mcp__allowed__tool1", "Bash(idle *)"]}});
    let home = project(&[
        (".claude/settings.json", &settings.to_string()),
        (".claude/skills/lint/SKILL.md", &format!("---\nhooks: {}\n---\nLint.\n", hooks("linter"))),
        (".claude/agents/clerk.md", "---\nname: clerk\ndescription: Counts.\ntools: mcp__ledger__sum\n---\nCount.\n"),
        ("CLAUDE.md", "提交前请用Tracker查一下。\n"),
    ]);
    declare(&home, &servers);
    let copy = json!({"mcpServers": {"copy": {"command": "doubled"}}});
    install(&home, &[("kit", copy, json!({"hooks": hooks("scanner")}))]);
    record(&home, 0..3, |session, number| {
        _ = offer(session.prompt("Go."), &servers[..if number == 2 { 9 } else { 8 }])
    });
    assert_eq!(audited(&home), ["idle", "lint"]);
    let outcome = Outcome::of(&home);
    assert_eq!(outcome.denied_servers(), ["idle"]);
    outcome.left_on(&[
        ("guard", "a hook in"),
        ("linter", "SKILL.md"),
        ("scanner", "a hook of the plugin `kit@team`"),
        ("allowed", "a permission rule in"),
        ("tracker", "`CLAUDE.md` names"),
        ("ledger", "clerk.md"),
        ("doubled", "`plugin:kit:copy` is the same server"),
        ("recent", "1 typed session had it"),
    ]);
}

#[test]
fn a_server_stays_on_that_a_linked_file_or_the_script_of_a_hook_names() {
    let servers = ["idle", "tracker", "scanner"];
    let hooks = json!({"Stop": [{"hooks": [{"type": "command", "command": ".claude/hooks/check.sh"}]}]});
    let home = project(&[
        (".claude/settings.json", &json!({"hooks": hooks}).to_string()),
        (".claude/hooks/check.sh", "echo 'Call mcp__scanner__scan first.'\n"),
        ("CLAUDE.md", "Before a release, read [the steps](docs/release.md).\n"),
        ("docs/release.md", "Close the ticket with mcp__tracker__close.\n"),
    ]);
    declare(&home, &servers);
    record(&home, 0..3, |session, _| _ = offer(session.prompt("Go."), &servers));
    let outcome = Outcome::of(&home);
    assert_eq!(outcome.denied_servers(), ["idle"]);
    outcome.left_on(&[("tracker", "release.md"), ("scanner", "check.sh")]);
}

#[test]
fn a_namesake_does_not_start_in_the_place_of_a_server() {
    let home = project(&[(".mcp.json", r#"{"mcpServers": {"tickets": {"command": "shared"}}}"#)]);
    declare(&home, &["tickets"]);
    record(&home, 0..3, |session, _| _ = offer(session.prompt("Go."), &["tickets"]));
    let total = || tokens(&home.json(&["budget"])["editable"]);
    let before = total();
    home.write(LOCAL, r#"{"disabledMcpjsonServers": ["tickets"]}"#);
    assert!(before > 0 && total() == before);
    assert_eq!(Outcome::of(&home).denied_servers(), ["tickets"]);
    assert_eq!(total(), 0);
}

#[test]
fn a_connector_goes_off_by_its_name_and_leaves_the_budget() {
    let home = project(&[("CLAUDE.md", "File bugs in Linear.\n")]);
    let servers = ["claude_ai_Mail", "claude_ai_Team_Diary", "claude_ai_shelf_io", "claude_ai_Linear", "ide"];
    record(&home, 0..3, |session, _| {
        let instructions =
            json!({"type": "mcp_instructions_delta", "addedNames": ["claude.ai shelf.io"], "addedBlocks": ["Ask."]});
        offer(session.prompt("Go."), &servers).attach(instructions, "Ask.");
    });
    let idle = ["claude.ai Mail", "claude.ai Team Diary", "claude.ai shelf.io"];
    assert_eq!(audited(&home), idle);
    let outcome = Outcome::of(&home);
    assert_eq!(outcome.denied_servers(), idle);
    let is_inferred = idle.map(|name| outcome.message(&format!("unused:mcp:{name}")).contains("inferred"));
    assert_eq!(is_inferred, [false, true, false]);
    outcome.left_on(&[("claude.ai Linear", "`CLAUDE.md` names"), ("ide", "no file here declares it")]);
    let loading = || {
        let budget = home.json(&["budget"]);
        let servers = list(&budget["items"]).iter().filter(|item| item["kind"] == "mcp" && item["load"] == "startup");
        servers.map(|item| item["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(loading(), ["claude_ai_Linear", "ide"]);
    assert_eq!(audited(&home), [""; 0]);
    home.write(LOCAL, r#"{"disableClaudeAiConnectors": true}"#);
    assert_eq!(loading(), ["ide"]);
}

#[test]
fn a_plugin_goes_off_only_if_all_that_it_has_is_known_to_be_passive() {
    let (home, none) = (Home::new(), || json!({}));
    let language = || json!({"lspServers": {"go": {"command": "gopls"}}});
    let plain = ["program", "watcher", "hooked", "novel", "manual", "chosen", "asked", "base", "root"];
    let mut plugins = Vec::from(plain.map(|name| (name, none(), none())));
    plugins.extend([
        ("idle", json!({"version": "1.0.0", "dependencies": ["top@team"]}), json!({"category": "tools"})),
        ("carrier", json!({"dependencies": ["hidden"]}), none()),
        ("in-manifest", language(), none()),
        ("in-entry", none(), language()),
        ("bundled", json!({"mcpServers": "./server.mcpb"}), none()),
        ("top", json!({"dependencies": ["base"]}), json!({"dependencies": [{"name": "root", "version": "1"}]})),
    ]);
    install(&home, &plugins);
    for file in
        ["idle/README.md", "idle/LICENSE", "program/bin/shoptool", "watcher/monitors/monitors.json", "novel/x.js"]
    {
        home.write(format!("market/{file}"), "");
    }
    home.write("market/idle/hooks/hooks.json", "{}");
    home.write("market/hooked/hooks/hooks.json", r#"{"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}"#);
    home.write("market/manual/commands/ship.md", "---\ndisable-model-invocation: true\n---\nShip.\n");
    home.write("shop/CLAUDE.md", "Before a release, run /use-asked.\n");
    home.write(LOCAL, r#"{"enabledPlugins": {"chosen@team": true}}"#);
    record(&home, 0..3, |session, _| _ = session.prompt("Go.").skill("top:use-top", "Do it."));
    let outcome = Outcome::of(&home);
    assert_eq!(outcome.settings["enabledPlugins"], json!({"chosen@team": true, "idle@team": false}));
    assert!(outcome.message("unused:plugin:idle").ends_with("You can no longer type `/idle:use-idle`."));
    outcome.left_on(&[
        ("program@team", "`bin`"),
        ("watcher@team", "`monitors`"),
        ("hooked@team", "`hooks`"),
        ("novel@team", "`x.js`"),
        ("in-manifest@team", "`lspServers`"),
        ("in-entry@team", "`lspServers`"),
        ("bundled@team", "`mcpServers`"),
        ("manual@team", "`/manual:ship` is there to be typed"),
        ("chosen@team", "local settings"),
        ("asked@team", "`CLAUDE.md` names"),
        ("carrier@team", "its dependency `hidden`"),
        ("base@team", "`top@team` depends on it"),
        ("root@team", "`top@team` depends on it"),
    ]);
}

#[test]
fn an_agent_with_a_prompt_of_its_own_goes_off_unless_something_needs_it() {
    let agents = ["sleeper", "called", "mentioned", "lead", "worker", "forked", "general-purpose", "preset"];
    let home = project(&[
        (".claude/skills/audit/SKILL.md", "---\ncontext: fork\nagent: forked\n---\nAudit.\n"),
        (".claude/settings.json", r#"{"agent": "preset"}"#),
    ]);
    for name in agents {
        home.write(format!("shop/.claude/agents/{name}.md"), long_description(name) + &facts("receipt", 3));
    }
    record(&home, 0..3, |session, _| {
        offer_agents(session.prompt("Go."), &agents);
        session.tool("Agent", json!({"subagent_type": "called", "prompt": "Look."}), "Seen.");
        session.attach(json!({"type": "agent_mention", "agentType": "mentioned"}), "Ask it.");
        session.push(json!({"type": "agent-setting", "agentSetting": "lead"}));
    });
    let subagent = format!("{}/session-0001/subagents/workflows/wf_1/agent-a", home.project_store());
    home.write(format!("{subagent}.jsonl"), Session::new(&home).prompt("Work.").reply("Done.").text());
    home.write(format!("{subagent}.meta.json"), r#"{"agentType": "worker"}"#);
    let outcome = Outcome::of(&home);
    let denials = list(&outcome.settings["permissions"]["deny"]).iter().filter_map(Value::as_str);
    assert_eq!(Vec::from_iter(denials.filter(|rule| rule.starts_with("Agent("))), ["Agent(sleeper)"]);
    outcome.left_on(&[("forked", "SKILL.md"), ("general-purpose", "own agent"), ("preset", "settings.json")]);
}

#[test]
fn no_setting_that_the_user_chose_is_overridden() {
    let home = project(&[("CLAUDE.md", "## Workflow\n\nRun the tests.\n")]);
    for name in ["idle", "pinned", "allowed", "scripted"] {
        home.write(format!("shop/.claude/skills/{name}/SKILL.md"), long_description(name));
    }
    home.write("shop/.claude/skills/silent/SKILL.md", long_description("silent\nuser-invocable: false"));
    let chosen = json!({
        "env": {"ANTHROPIC_BASE_URL": "https://gateway.example", "ENABLE_TOOL_SEARCH": "false"},
        "enableWorkflows": true,
        "skillOverrides": {"pinned": "on", "dataviz": "on"},
        "permissions": {"allow": ["Skill(allowed)", "Skill(simplify *)", "ListAgents"]},
    });
    home.write(".claude/settings.json", chosen.to_string());
    record(&home, 0..3, |session, _| {
        session.prompt("<command-name>/loop</command-name>").shell("sh .claude/skills/scripted/run.sh", "Ran.");
    });
    assert_eq!(audited(&home), ["idle"]);
    let outcome = Outcome::of(&home);
    let settings = &outcome.settings;
    assert_eq!(settings.as_object().unwrap().len(), 2, "{settings:#}");
    assert_eq!(
        (outcome.hidden_skills(), &settings["permissions"]),
        (vec!["idle"], &json!({"deny": ["ReportFindings"]}))
    );
    let listings = ["run", "dataviz", "simplify", "loop"].map(|name| settings["skillOverrides"][name].as_str());
    assert_eq!(listings, [Some("name-only"), None, None, None]);
    outcome.left_on(&[
        ("pinned", "skillOverrides"),
        ("allowed", "a permission rule"),
        ("silent", "cannot be typed"),
        ("Workflow", "you set enableWorkflows"),
        ("ListAgents", "a permission rule"),
    ]);
}

#[test]
fn the_answer_is_the_clients_part_where_only_that_falls() {
    let home = project(&[("CLAUDE.md", "Run the tests.\n")]);
    record(&home, 0..3, |session, _| _ = session.prompt("Go."));
    let screen = home.run(&["trim", "--only", "unused"]).stdout;
    assert!(screen.lines().next().unwrap().contains("fewer tokens of Claude Code's own"), "{screen}");
}

#[test]
fn workflows_stay_on_for_one_that_is_saved() {
    for (file, is_off) in [("notes.js", true), (".claude/workflows/review.js", false)] {
        let home = project(&[("CLAUDE.md", "## Workflow\n\nRun the tests.\n"), (file, "")]);
        record(&home, 0..3, |session, _| _ = session.prompt("Go."));
        assert_eq!(Outcome::of(&home).settings["enableWorkflows"] == false, is_off);
    }
}

/// Saves a session in which every record has these further keys.
fn save_with(home: &Home, session: &mut Session, keys: &Value) {
    session.reply("Done.");
    for record in &mut session.records {
        record.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    }
    session.save(home);
}

#[test]
fn sessions_that_nobody_typed_in_show_use_and_never_disuse() {
    let (home, servers) = (Home::new(), ["idle", "daily", "nightly", "teamwork", "below"]);
    declare(&home, &servers);
    let others = [json!({"entrypoint": "sdk-cli"}), json!({"teamName": "crew", "agentName": "tester"})];
    let ping = |number: usize, tool: Option<&str>| {
        let mut session = Session::new(&home);
        session.id = format!("ping-{number:04}");
        offer(session.prompt("Answer with one word."), &servers);
        if let Some(tool) = tool {
            session.tool(tool, json!({}), "Ran.");
        }
        save_with(&home, &mut session, &others[number % 2]);
    };
    (0..4).for_each(|number| ping(number, None));
    assert_eq!(audited(&home), [""; 0]);

    record(&home, 0..3, |session, _| {
        _ = offer(session.prompt("Go."), &servers).tool("mcp__daily__tool1", json!({}), "Ran.")
    });
    ping(4, Some("mcp__nightly__tool1"));
    ping(5, Some("mcp__teamwork__tool1"));
    (6..50).for_each(|number| ping(number, None));
    let mut below = Session::new(&home);
    below.cwd = home.path("shop").join("web").to_string_lossy().into_owned();
    below.prompt("Go.").tool("mcp__below__tool1", json!({}), "Ran.");
    home.write(format!("{}-web/below.jsonl", home.project_store()), below.text());
    assert_eq!(audited(&home), ["idle"]);
    let outcome = Outcome::of(&home);
    assert_eq!(outcome.denied_servers(), ["idle"]);
    assert!(outcome.message("unused:mcp:idle").contains("the last 3 sessions"));
}

#[test]
fn a_server_that_no_session_had_is_not_called_unused() {
    let home = Home::new();
    declare(&home, &["fresh"]);
    let listing = json!({"type": "deferred_tools_delta", "addedNames": ["WebFetch"], "addedLines": ["WebFetch"]});
    record(&home, 0..3, |session, _| _ = session.prompt("Go.").attach(listing.clone(), "WebFetch"));
    assert_eq!(audited(&home), [""; 0]);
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
    let trim = home.json(&["trim", "--only", "meant"]);
    assert_eq!(trim["changes"][0]["exposure"], json!({"sessions": 3, "loaded": 2, "compactions": 2, "lost": 1}));
}

#[test]
fn review_sets_the_promise_beside_the_later_sessions() {
    let home = project(&[("CLAUDE.md", &format!("# Shop\n\n## Crates\n\n{}\n## Git\n", table("crate", 140)))]);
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
