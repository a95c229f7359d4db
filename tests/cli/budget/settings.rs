//! What settings do to the client's own part. Each change is the one that Claude Code 2.1.358 was measured to make.

use serde_json::{Value, json};

use super::{item, reason, skill, tokens};
use crate::support::{Home, Run, notice_codes};

const USER_SETTINGS: &str = ".claude/settings.json";

fn budget(model: &str, settings: &Value) -> Value {
    let home = Home::new();
    home.write(USER_SETTINGS, settings.to_string());
    home.json(&["budget", "--model", model])
}

fn variable(name: &str, value: &str) -> Value {
    json!({"env": {name: value}})
}

fn deny(rules: &[&str]) -> Value {
    json!({"permissions": {"deny": rules}})
}

fn assert_changes(model: &str, cases: &[(Value, i64)]) {
    let total = |settings| tokens(&budget(model, settings)["total"]) as i64;
    let nothing = json!({});
    let usual = total(&nothing);
    for (settings, measured) in cases {
        let change = total(settings) - usual;
        assert!(change.abs_diff(*measured) <= 50, "{model} with {settings}: {change}, measured {measured}");
    }
}

#[test]
fn a_setting_that_removes_a_feature_saves_its_text() {
    let cases = [
        (json!({"enableWorkflows": false}), -2197),
        (variable("CLAUDE_CODE_DISABLE_WORKFLOWS", "1"), -2197),
        (variable("CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS", "1"), -333),
        (json!({"attribution": {"commit": "", "pr": ""}}), -208),
        (variable("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"), -481),
        (variable("CLAUDE_CODE_DISABLE_CRON", "1"), -148),
        (variable("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"), -2502),
        (variable("CLAUDE_CODE_SIMPLE", "1"), -18_508),
    ];
    assert_changes("claude-opus-5", &cases);
}

#[test]
fn some_removals_make_the_request_larger() {
    let cases = [
        (json!({"skillOverrides": {"workflow-authoring": "off"}}), 6816),
        (json!({"disableBundledSkills": true}), 4705),
        (json!({"disableBundledSkills": true, "disableWorkflows": true}), -4308),
        (deny(&["Skill"]), 3902),
        (deny(&["ToolSearch"]), 10_836),
        (variable("ENABLE_TOOL_SEARCH", "auto"), 10_989),
        (variable("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "1"), 10_836),
    ];
    assert_changes("claude-opus-5", &cases);
}

#[test]
fn a_denial_removes_a_tool_by_name_former_name_or_pattern() {
    let cases = [
        (deny(&["Workflow(*)"]), -2119),
        (deny(&["Task"]), -2346),
        (deny(&["S*e*p"]), -1792),
        (deny(&["*Findings"]), -935),
        (deny(&["Agent(Explore)", "Task(Plan)"]), -333),
        (deny(&["Workflow(x)", "Workflow()", "Tas*", "schedulewakeup", "Agent(Ex*)"]), -6),
    ];
    assert_changes("claude-opus-5", &cases);
}

#[test]
fn each_family_of_models_has_its_own_changes() {
    let families = [
        ("claude-opus-5", [-688, -678, 0]),
        ("claude-sonnet-5", [-2708, -3958, -12_159]),
        ("claude-sonnet-4-6", [-1934, -2939, -8825]),
    ];
    for (model, [git, memory, short_prompt]) in families {
        let cases = [
            (json!({"includeGitInstructions": false}), git),
            (json!({"autoMemoryEnabled": false}), memory),
            (variable("CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT", "1"), short_prompt),
        ];
        assert_changes(model, &cases);
    }
}

#[test]
fn a_refused_file_changes_nothing_and_says_why() {
    let refused = budget("opus", &json!({"cleanupPeriodDays": 0, "enableWorkflows": false}));
    assert_eq!(refused["total"], budget("opus", &json!({}))["total"]);
    assert_eq!(notice_codes(&refused), ["invalid-settings"]);
    assert!(refused["notices"].to_string().contains("cleanupPeriodDays must be a whole number above 0"));
    assert!(notice_codes(&budget("opus", &json!({"cleanupPeriodDays": 1, "disableWorkflows": null}))).is_empty());
}

#[test]
fn a_skill_that_is_not_listed_names_the_setting() {
    let home = Home::new();
    home.write("shop/.claude/skills/release/SKILL.md", skill("Cut a release"));
    home.write(USER_SETTINGS, variable("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1").to_string());
    let budget = home.json(&["budget"]);
    assert_eq!(item(&budget, "release")["load"], "never");
    assert_eq!(reason(&budget, "release"), "CLAUDE_CODE_DISABLE_ATTACHMENTS turns it off");
}

#[test]
fn variables_choose_the_model_when_nothing_else_does() {
    let (foundry, sonnet) = (("CLAUDE_CODE_USE_FOUNDRY", "1"), ("ANTHROPIC_DEFAULT_SONNET_MODEL", "claude-sonnet-4-6"));
    let cases: [(&[(&str, &str)], &str); 7] = [
        (&[("ANTHROPIC_DEFAULT_MODEL", "sonnet"), sonnet], "claude-sonnet-4-6"),
        (&[("ANTHROPIC_DEFAULT_MODEL", "haiku")], "claude-opus-5-6"),
        (&[("ANTHROPIC_DEFAULT_MODEL", "claude-opus-4-7"), ("ANTHROPIC_MODEL", "sonnet")], "claude-sonnet-5-6"),
        (&[("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-opus-4-6")], "claude-opus-4-6"),
        (&[sonnet], "claude-opus-5-6"),
        (&[foundry, ("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-opus-4-6")], "claude-sonnet-5-6"),
        (&[foundry, sonnet], "claude-sonnet-4-6"),
    ];
    let home = Home::new();
    for (variables, model) in cases {
        let output = home.command(&["budget", "--json"]).envs(variables.iter().copied()).output().unwrap();
        assert_eq!(Run::from(output).json()["model"], model, "{variables:?}");
    }
}

#[test]
fn the_memory_keeps_its_folder_if_the_client_refuses_the_chosen_name() {
    let home = Home::new();
    home.write(format!("{}/memory/MEMORY.md", home.project_store()), "- Staging is slow\n");
    let has_memory = |name: &str, folder: Option<&str>| {
        let mut command = home.command(&["budget", "--json"]);
        command.env("CLAUDE_CODE_PROJECT_DIR_NAME", name);
        command.envs(folder.map(|folder| ("CLAUDE_CONFIG_DIR", home.path(folder))));
        Run::from(command.output().unwrap()).stdout.contains("memory_index")
    };
    assert!(!has_memory("work", Some(".claude")));
    assert!(has_memory("work", None));
    for name in ["..", "a/b", "con", &"x".repeat(65)] {
        assert!(has_memory(name, Some(".claude")), "{name}");
    }
}

#[test]
fn a_family_in_the_configuration_replaces_the_sizes_that_it_names() {
    let home = Home::new();
    let family = "system_prompts = { other = 5000 }\nmemory = 1000\ncoding_instructions = 0\ngit_instructions = 519\n\
                  tools = { Bash = 2468 }\ndeferred_tools = 10836\ninlined_skills = 6894\nagents = 511\nreminders = 765";
    home.write(USER_SETTINGS, r#"{"autoMemoryEnabled": false}"#);
    let usual_tools = tokens(&item(&home.json(&["budget"]), "tool definitions")["tokens"]);
    home.write("shop/ctxplan.toml", format!("[client.overheads.usual]\n{family}\n"));
    let budget = home.json(&["budget"]);
    assert_eq!(item(&budget, "system prompt")["tokens"], 4000);
    assert_eq!(item(&budget, "tool definitions")["tokens"], usual_tools + 1000);
}
