//! Finding a session, and its subagents.

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, Run, list};

/// A session that started in `folder`, saved in the store with this ending after the name of `shop`'s.
fn saved(home: &Home, id: &str, folder: &str, store: &str, days_later: i64) -> String {
    let mut session = Session::new(home);
    (session.id, session.cwd) = (id.to_owned(), home.path(folder).to_string_lossy().into_owned());
    session.wait(days_later * 86_400).prompt("Never change the public API.").reply("Agreed.");
    home.write(format!("{}{store}/{id}.jsonl", home.project_store()), session.text()).to_string_lossy().into_owned()
}

fn default_session(home: &Home, folder: &str, variables: &[(&str, &str)]) -> Value {
    let mut command = home.command(&["profile", "--json"]);
    let run: Run = command.current_dir(home.path(folder)).envs(variables.iter().copied()).output().unwrap().into();
    run.json()["session"].clone()
}

#[test]
fn a_session_that_entered_a_worktree_is_still_the_projects() {
    let home = Home::new();
    saved(&home, "old", "shop", "", 0);
    saved(&home, "moved", "shop", "--claude-worktrees-fix", 1);
    saved(&home, "born-there", "shop/.claude/worktrees/fix", "--claude-worktrees-fix", 2);
    assert_eq!(default_session(&home, "shop", &[]), "moved");
    home.write("shop/.git/worktrees/side/gitdir", format!("{}\n", home.path("shop-side/.git").display()));
    saved(&home, "linked", "shop", "-side", 3);
    assert_eq!(default_session(&home, "shop", &[]), "linked");
}

#[test]
fn projects_that_share_a_store_keep_their_own_sessions() {
    let home = Home::new();
    for (id, folder, day) in [("tea", "shop茶", 0), ("rice", "shop米", 1)] {
        home.write(format!("{folder}/.git/HEAD"), "");
        saved(&home, id, folder, "-", day);
    }
    assert_eq!(["shop茶", "shop米"].map(|folder| default_session(&home, folder, &[])), ["tea", "rice"]);
    assert_eq!(home.json(&["sessions", "--in-project", "../shop茶"])["totals"]["sessions"], 1);
}

#[test]
fn the_clients_variables_name_the_store_and_the_session() {
    let home = Home::new();
    saved(&home, "first", "shop", "", 0);
    saved(&home, "second", "shop", "", 1);
    saved(&home, "renamed", "shop", "/../mine", 2);
    assert_eq!(default_session(&home, "shop", &[]), "second");
    assert_eq!(default_session(&home, "shop", &[("CLAUDE_CODE_PROJECT_DIR_NAME", "mine")]), "renamed");
    assert_eq!(default_session(&home, "shop", &[("CLAUDE_CODE_SESSION_ID", "first")]), "first");
    assert_eq!(default_session(&home, "shop", &[("CLAUDE_CODE_SESSION_ID", "not-written-yet")]), "second");
}

#[test]
fn a_hook_with_a_wrong_path_goes_by_the_id() {
    let home = Home::new();
    saved(&home, "abc", "shop", "--claude-worktrees-fix", 0);
    for path in [json!(home.path("gone/abc.jsonl")), json!(""), Value::Null] {
        let event = json!({"hook_event_name": "PreCompact", "session_id": "abc", "transcript_path": path});
        assert!(home.run_with_input(&["hook"], event.to_string()).stdout.contains("public API"), "{path}");
    }
}

/// A subagent's transcript, with one call of 20,000 tokens that uses this tool.
fn agent(home: &Home, session: &str, name: &str, tool: &str) -> Session {
    let mut agent = Session::new(home);
    agent.id = name.to_owned();
    agent.prompt("Look it up.").tool(tool, json!({}), "Found.");
    for record in &mut agent.records {
        (record["isSidechain"], record["agentId"], record["sessionId"]) = (json!(true), json!(name), json!(session));
    }
    agent
}

#[test]
fn every_kind_of_subagent_is_in_the_cost() {
    let home = Home::new();
    let mut session = Session::new(&home);
    let (id, store) = (session.id.clone(), home.project_store());
    session.prompt("Survey the shop.").tool("Workflow", json!({}), "Launched.").records[2]["toolUseResult"] =
        json!({"runId": "wf_1"});
    session.records.extend(agent(&home, &id, "inline", "Read").records);
    session.save(&home);
    let folders = [format!("{id}/subagents/"), format!("{id}/subagents/workflows/wf_1/"), String::new()];
    for (folder, name) in folders.iter().zip(["plain", "flow", "beside"]) {
        home.write(format!("{store}/{folder}agent-{name}.jsonl"), agent(&home, &id, name, "Read").text());
    }
    home.write(format!("{store}/agent-stray.jsonl"), agent(&home, "another", "stray", "Read").text());
    let listed = home.json(&["sessions"]);
    let row = &listed["sessions"][0];
    assert_eq!([&row["cost"], &row["subagent_cost"], &listed["totals"]["subagent_cost"]], [0.12625, 0.505, 0.505]);
    assert_eq!(home.run(&["sessions"]).stdout.matches("$0.63").count(), 2);
    assert_eq!(home.json(&["profile"])["subagents"][0]["peak_tokens"], 20_000);
}

#[test]
fn a_server_that_a_workflow_agent_called_is_in_use() {
    let home = Home::new();
    home.write(".claude.json", r#"{"mcpServers": {"tickets": {"command": "tickets-mcp"}}}"#);
    for id in ["a", "b", "c"] {
        saved(&home, id, "shop", "", 0);
    }
    let is_unused =
        || list(&home.json(&["audit"])["findings"]).iter().any(|found| found["rule"] == "unused-mcp-server");
    assert!(is_unused());
    let file = format!("{}/b/subagents/workflows/wf_1/agent-x.jsonl", home.project_store());
    home.write(file, agent(&home, "b", "x", "mcp__tickets__search").text());
    assert!(!is_unused());
}
