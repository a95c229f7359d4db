//! `ctxplan setup`, and the plugin that does the same job.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, list, notice_codes};

const SETTINGS: &str = ".claude/settings.json";

fn settings(home: &Home) -> Value {
    serde_json::from_str(fs::read_to_string(home.path(SETTINGS)).unwrap().trim_start_matches('\u{feff}')).unwrap()
}

fn commands(settings: &Value, event: &str) -> Vec<String> {
    let handlers = list(&settings["hooks"][event]).iter().flat_map(|group| list(&group["hooks"]));
    let line = |handler: &Value| {
        let words = [&handler["command"]].into_iter().chain(handler["args"].as_array().into_iter().flatten());
        words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    handlers.map(line).collect()
}

fn own_settings() -> Value {
    json!({
        "model": "opus",
        "hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": "ctxplan hook | tee ~/log"}]}], "Stop": []},
        "statusLine": {"type": "command", "command": "~/line.sh"},
        "env": {"NAME": "支付"},
    })
}

#[test]
fn without_a_flag_it_only_prints() {
    let home = Home::new();
    let printed = home.run(&["setup"]).json();
    assert!(commands(&printed, "PreCompact")[0].ends_with(" hook"));
    assert!(printed["statusLine"]["command"].as_str().unwrap().ends_with(" statusline"));
    assert!(printed["hooks"].get("PostToolUse").is_none());
    assert!(!home.path(".claude").exists());
}

#[test]
fn redacted_settings_lack_only_the_programs_path() {
    assert_eq!(commands(&Home::new().run(&["setup", "--redact"]).json(), "PreCompact"), ["ctxplan hook"]);
}

#[test]
fn writing_keeps_the_rest_and_removing_undoes_it() {
    let home = Home::new();
    let original = format!("{:#}\n", own_settings());
    home.write(SETTINGS, &original);
    let report = home.json(&["setup", "--write", "--checkpoint"]);
    assert_eq!(fs::read_to_string(report["backup_path"].as_str().unwrap()).unwrap(), original);
    assert_eq!(notice_codes(&report), ["status-line-kept"]);
    let written = settings(&home);
    assert_eq!(written["statusLine"], own_settings()["statusLine"]);
    assert_eq!(commands(&written, "PreCompact").len(), 2);
    assert!(commands(&written, "PostToolUse")[0].ends_with(" hook --checkpoint"));

    assert_eq!(home.json(&["setup", "--write"])["changed"], false);
    assert_eq!(settings(&home), written);

    let removal = home.json(&["setup", "--remove"]);
    assert_eq!(fs::read_to_string(home.path(SETTINGS)).unwrap(), original);
    assert_ne!(removal["backup_path"], report["backup_path"]);
}

#[test]
fn a_first_file_is_created_and_none_is_made_to_remove_from() {
    let home = Home::new();
    assert_eq!(home.json(&["setup", "--remove"])["changed"], false);
    assert!(!home.path(".claude").exists());
    assert_eq!(home.json(&["setup", "--write"])["backup_path"], Value::Null);
    assert_eq!(settings(&home), home.run(&["setup"]).json());
    assert!(home.read(SETTINGS).starts_with("{\n  \"hooks\": {\n") && home.read(SETTINGS).ends_with("\n}\n"));
    home.json(&["setup", "--remove"]);
    assert!(!home.path(SETTINGS).exists());
}

#[test]
fn a_file_that_cannot_be_merged_is_refused_untouched() {
    let cases: [(&[u8], &str); 7] = [
        (b"{\"model\": \"opus\",}", "line 1"),
        (b"// mine\n{}", "not strict JSON"),
        (b"[]", "not a JSON object"),
        (b"{\"hooks\": []}", "`hooks` is not an object"),
        (b"{\"a\": \"caf\xe9\"}", "not UTF-8"),
        (b"\xff\xfe{\0}\0", "not UTF-8"),
        (br#"{"a": "\ud83d"}"#, "half an emoji"),
    ];
    for (bytes, cause) in cases {
        let home = Home::new();
        home.write(SETTINGS, bytes);
        let run = home.run(&["setup", "--write"]);
        assert_eq!((run.code, run.stderr.lines().count()), (2, 1), "{run:?}");
        assert!(run.stderr.contains(cause), "{run:?}");
        assert_eq!(fs::read(home.path(SETTINGS)).unwrap(), bytes);
        assert_eq!(fs::read_dir(home.path(".claude")).unwrap().count(), 1);
    }
}

#[test]
fn writing_and_removing_give_back_the_same_bytes() {
    let layouts = [
        "",
        " \n",
        "{ }",
        r#"{"model":"opus","env":{"A":"caf\u00e9 \/ \ud83d\ude00"},"n":[1.50,1e3,-0,12345678901234567890123]}"#,
        "\u{feff}{\r\n\t\"z\": 1,\r\n\t\"a\": 2\r\n}\r\n",
        "{\n    \"hooks\": {}\n}",
        r#"{"hooks": null, "statusLine": null}"#,
        "{\"hooks\" : { \"PreCompact\" : [ ], \"SessionEnd\": [{\"hooks\": []}] }\n, \"a\": 1 }\n\n",
        r#"{"hooks": {"Stop": []}, "hooks": {"PostToolUse": []}}"#,
    ];
    for original in layouts {
        let home = Home::new();
        home.write(SETTINGS, original);
        home.json(&["setup", "--write"]);
        home.json(&["setup", "--write", "--checkpoint"]);
        assert_eq!(commands(&settings(&home), "PostToolUse").len(), 1, "{original}");
        assert_eq!(home.json(&["setup", "--remove"])["changed"], true);
        assert_eq!(home.read(SETTINGS), original);
        assert_eq!(fs::read_dir(home.path(".claude")).unwrap().count(), 2, "only ctxplan's folder is new");
    }
}

#[test]
fn an_edit_between_writing_and_removing_is_kept_with_the_files_style() {
    let home = Home::new();
    let original = "\u{feff}{\r\n\t\"model\": \"opus\",\r\n\t\"a\": [1.50,\"\\u00e9\"]\r\n}";
    home.write(SETTINGS, original);
    home.json(&["setup", "--write"]);
    let written = home.read(SETTINGS);
    assert!(written.starts_with(original.trim_end_matches("\r\n}")), "{written}");
    assert!(written.contains("\r\n\t\t\"PreCompact\""), "{written}");
    home.write(SETTINGS, written.replace("opus", "haiku"));
    home.json(&["setup", "--write", "--checkpoint"]);
    home.json(&["setup", "--remove"]);
    assert_eq!(home.read(SETTINGS), original.replace("opus", "haiku"));
}

#[test]
fn a_typo_in_the_configuration_does_not_block_removal() {
    for typo in ["[hook]\nsteer = \"no\"", "[hook", "version = 9", "[client]\nslots = 1"] {
        let home = Home::new();
        home.json(&["setup", "--write"]);
        home.write(".claude/ctxplan.toml", typo);
        assert_eq!(home.json(&["setup", "--remove"])["changed"], true, "{typo}");
        assert!(!home.path(SETTINGS).exists());
    }
}

#[cfg(unix)]
#[test]
fn settings_of_the_first_release_are_repaired_and_removed() {
    let home = Home::new();
    home.write(
        SETTINGS,
        r#"{"hooks": {
            "PreCompact": [{"matcher": "", "hooks": [{"type": "command", "command": "'/old place/ctxplan' hook --lang fr", "timeout": 30}]}],
            "SessionStart": [{"matcher": "startup|compact", "hooks": [{"type": "command", "command": "ctxplan hook", "timeout": 30}]}]},
          "statusLine": {"type": "command", "command": "ctxplan statusline"}}"#,
    );
    home.json(&["setup", "--write"]);
    let [moved] = commands(&settings(&home), "PreCompact").try_into().unwrap();
    assert!(moved.ends_with(" hook --lang fr") && !moved.contains("old place"), "{moved}");
    assert_eq!(commands(&settings(&home), "SessionStart"), ["ctxplan hook"]);
    home.json(&["setup", "--remove"]);
    assert_eq!(settings(&home), json!({}));
}

#[cfg(unix)]
#[test]
fn the_settings_that_version_0_1_wrote_are_brought_up_to_date() {
    let (home, text) = (Home::new(), include_str!("../hooks/fixtures/settings-0.1.json"));
    home.write(SETTINGS, text);
    home.json(&["setup", "--write", "--checkpoint"]);
    let fresh = home.run(&["setup", "--checkpoint"]).json();
    assert_eq!(settings(&home), fresh);
    assert_eq!(fresh["hooks"]["PreCompact"][0]["hooks"][0]["args"], json!(["hook"]));
    home.write(SETTINGS, text);
    home.json(&["setup", "--remove"]);
    assert_eq!(settings(&home), json!({}));
}

#[test]
fn the_plugin_has_this_version_and_the_same_events() {
    let read = |path: &str| fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let json = |path: &str| serde_json::from_str::<Value>(&read(path)).unwrap();
    let folder = json(".claude-plugin/marketplace.json")["plugins"][0]["source"].as_str().unwrap().to_owned();
    assert_eq!(json(&format!("{folder}/.claude-plugin/plugin.json"))["version"], env!("CARGO_PKG_VERSION"));
    let matchers = |settings: Value| -> Vec<(String, Value)> {
        settings["hooks"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(event, groups)| (event.clone(), groups[0]["matcher"].clone()))
            .collect()
    };
    assert_eq!(matchers(json(&format!("{folder}/hooks/hooks.json"))), matchers(Home::new().run(&["setup"]).json()));
    let skill = read(&format!("{folder}/skills/ctxplan/SKILL.md"));
    assert_eq!(skill.matches("| `ctxplan ").count(), skill.matches("${CLAUDE_SESSION_ID}").count());
}

#[test]
fn portable_entries_name_no_path_and_stay_that_way() {
    let home = Home::new();
    home.run(&["setup", "--write", "--checkpoint"]);
    assert_eq!(home.run(&["setup", "--write", "--portable"]).code, 0);
    let portable = home.read(".claude/settings.json");
    let settings: Value = serde_json::from_str(&portable).unwrap();
    let handler = |event: &str| &settings["hooks"][event][0]["hooks"][0];
    assert_eq!(*handler("PreCompact"), json!({"type": "command", "command": "ctxplan hook", "timeout": 30}));
    assert_eq!(handler("PostToolUse")["command"], "ctxplan hook --checkpoint");
    assert_eq!(settings["statusLine"]["command"], "ctxplan statusline");
    home.run(&["setup", "--write"]);
    assert_eq!(home.read(".claude/settings.json"), portable);
    home.run(&["setup", "--remove"]);
    assert!(!home.path(".claude/settings.json").exists());
}

#[test]
fn the_plugin_says_when_a_checkpoint_lacks_its_hook() {
    let home = Home::new();
    home.write(".claude/ctxplan.toml", "[hook]\ncheckpoint = true\n");
    let start = || {
        let input = json!({"hook_event_name": "SessionStart", "source": "startup"}).to_string();
        crate::support::run_with_input(home.command(&["hook"]).env("CLAUDE_PLUGIN_ROOT", "plugin"), input).stdout
    };
    assert!(start().contains("setup --write --checkpoint"));
    home.run(&["setup", "--write"]);
    assert_eq!(start(), "");
}
