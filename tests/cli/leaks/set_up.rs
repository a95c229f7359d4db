//! A project, its settings and its sessions, with the planted text in every field.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{Plant, codex};
use crate::support::session::Session;
use crate::support::{Home, Run, run_with_input};

/// Where the commands are told to write.
pub(super) const OUTPUTS: &str = "out";
/// With other text in these, a record is not read at all.
const STRUCTURE: &str = "type subtype role uuid parentUuid id tool_use_id sourceToolUseID timestamp version trigger \
    renderedRole hookEvent status name cwd";

pub(super) struct SetUp {
    pub(super) home: Home,
    pub(super) marker: &'static str,
    pub(super) planted: String,
    /// Each agent has one with every free field planted, and one in which each field of each record is planted in turn.
    pub(super) sessions: Vec<String>,
    project: String,
}

impl SetUp {
    pub(super) fn new(plant: &Plant) -> Self {
        let home = Home::new();
        let project = home.path(plant.marker).to_string_lossy().into_owned();
        let store =
            format!(".claude/projects/{}", project.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-"));
        fs::create_dir(home.path(OUTPUTS)).unwrap();
        home.write(format!("{project}/CLAUDE.md"), "Be brief.\n");
        commit(&home, plant);
        write_instructions(&home, plant, &store);
        write_settings(&home, plant);
        commit(&home, plant);
        let records = records(&home, &project, plant);
        let whole =
            records.iter().map(|record| planted(record, plant, &|key| !STRUCTURE.split(' ').any(|it| it == key)));
        let each = records.iter().flat_map(|record| [vec![record.clone()], planted_singly(record, plant)].concat());
        let save = |name: &str, records: Vec<Value>| {
            let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
            let path = home.write(format!("{store}/{}-{name}.jsonl", plant.marker), lines + &plant.text());
            path.to_string_lossy().into_owned()
        };
        let mut sessions = vec![save("all", whole.collect()), save("each", chained(each))];
        sessions.extend(codex::set_up(&home, &project, plant));
        Self { home, marker: plant.marker, planted: plant.text(), sessions, project }
    }

    pub(super) fn run(&self, args: &[String], input: &str) -> Run {
        let mut command = self.home.command(&args.iter().map(String::as_str).collect::<Vec<_>>());
        let run = run_with_input(command.current_dir(&self.project).env("NO_COLOR", "1"), input);
        // Where `report` writes unless it is told otherwise.
        let _ = fs::rename(format!("{}/ctxplan-report.html", self.project), self.home.path(OUTPUTS).join("page.html"));
        run
    }

    /// What Claude Code sends to the hook and the status line.
    pub(super) fn inputs(&self) -> Vec<String> {
        let events =
            [("SessionStart", "compact"), ("SessionStart", "startup"), ("PreCompact", ""), ("PostToolUse", "")];
        let input = |session: &String, (event, source)| {
            let model = json!({"id": self.planted, "display_name": self.planted});
            json!({"hook_event_name": event, "source": source, "transcript_path": session, "cwd": self.project, "model": model})
        };
        self.sessions.iter().flat_map(|session| events.map(|event| input(session, event).to_string())).collect()
    }
}

fn commit(home: &Home, plant: &Plant) {
    for args in [&["init", "-q", "-b", plant.marker][..], &["add", "."], &["commit", "-qm", &plant.text()]] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(args);
        assert!(git.current_dir(home.path(plant.marker)).env("HOME", home.path("")).output().unwrap().status.success());
    }
}

/// `§` stands for the planted text, and `¶` for the marker alone.
fn write_instructions(home: &Home, plant: &Plant, store: &str) {
    let long = "NEVER skip § in `src/¶/gone.rs`; run `npm run ¶`.\n\n".repeat(60);
    let skill = format!("---\nname: \"§\"\ndescription: \"§\"\n---\n# §\n{}", long.repeat(5));
    let files = [
        ("CLAUDE.md", format!("# § a\n@docs/¶.md @¶-gone.md [§](¶.md)\n{long}\n# § b\n{long}<!-- ctxplan: § -->\n")),
        ("docs/¶.md", format!("# §\nAlways use § tabs.\n\nNever use § tabs.\n\n```sh\n./§\n```\n{long}")),
        ("package.json", json!({"scripts": {"¶s": "x"}}).to_string()),
        ("src/¶/CLAUDE.md", "Never mix §.\n".to_owned()),
        (".claude/rules/¶.md", "---\npaths: [\"src/¶/**\", \"§\"]\n---\nRound §.\n".to_owned()),
        (".claude/rules/¶-broken.md", "---\n§: [§\n  : :\n---\n§\n".to_owned()),
        (".claude/rules/¶-key.md", format!("---\nglobs: \"§\"\n---\n{long}")),
        (".claude/skills/¶/SKILL.md", skill),
        (".claude/skills/¶-loose.md", "---\ndescription: §\n---\n§\n".to_owned()),
        (".claude/commands/¶.md", "Do §.\n".to_owned()),
        (".claude/agents/¶.md", "---\nname: \"§\"\ndescription: \"§\"\n---\n§\n".to_owned()),
        (".claude/output-styles/¶.md", "---\nname: \"§\"\n---\n§\n".to_owned()),
        ("memory/MEMORY.md", "- [§](¶-dead.md) §\n".repeat(220)),
        ("memory/¶.md", "---\nname: \"§\"\ntype: \"§\"\ntest: \"§\"\nweight: 3\n---\n§ [[§]]\n".to_owned()),
    ];
    // YAML allows no raw escape character.
    let text = plant.text().replace(plant.control, "\u{202e}");
    for (path, content) in files {
        let folder = if path.starts_with("memory/") { store } else { plant.marker };
        let content = content.replace('¶', plant.marker).replace('§', &text) + &plant.text();
        home.write(format!("{folder}/{}", path.replace('¶', plant.marker)), content);
    }
    // No file's name can hold a URL, nor any of these on Windows.
    if cfg!(unix) && !plant.text().contains('/') {
        home.write(format!("{}/.claude/rules/{}.md", plant.marker, plant.text()), "---\nglobs: a/*\n---\nBe brief.\n");
    }
}

fn write_settings(home: &Home, plant: &Plant) {
    let text = plant.text();
    let handlers =
        ["command", "url", "prompt"].map(|key| json!({"type": "command", key: format!("./run {text}{key}")}));
    let hooks = json!([{"hooks": handlers}, {"matcher": text, "hooks": [{"command": text}]}]);
    let shared = json!({
        "hooks": {"SessionStart": hooks, "UserPromptSubmit": hooks, &text: hooks},
        "outputStyle": text,
        "enabledPlugins": {format!("{text}@{text}"): true},
        "autoCompactWindow": text,
        "claudeMdExcludes": [format!("**/{{{text},{}-loose.md}}", plant.marker), text.repeat(200)],
        "permissions": {"deny": [text], "defaultMode": text},
        "env": {"ANTHROPIC_BASE_URL": text, "ANTHROPIC_DEFAULT_OPUS_MODEL": text, &text: text},
        "statusLine": {"type": "command", "command": text},
        "model": text,
    });
    let servers = json!({"mcpServers": {&text: {"command": text, "env": {&text: text}}}});
    let config = format!("{0} = 1\n[budget]\nmax_file_tokens = 10\n[audit]\nignore = [{0}]\n", json!(text));
    let project = |name: &str| format!("{}/{name}", plant.marker);
    home.write(project(".claude/settings.json"), shared.to_string());
    home.write(project(".claude/settings.local.json"), json!({"skillOverrides": {&text: text}}).to_string());
    home.write(project(".mcp.json"), servers.to_string());
    home.write(project("ctxplan.toml"), config);
    home.write(".claude.json", format!("{{{text}}}"));
}

/// A session with a record of each kind that ctxplan reads.
fn records(home: &Home, project: &str, plant: &Plant) -> Vec<Value> {
    let mut session = Session::new(home);
    session.cwd = project.to_owned();
    let (text, file) = (plant.text(), session.file("CLAUDE.md"));
    let attachments = [
        json!({"type": "instructions", "files": [{"path": file, "content": "Be brief."}]}),
        json!({"type": "hook_success", "hookEvent": "SessionStart", "hookName": "a", "command": "b", "content": "c"}),
        json!({"type": "deferred_tools_delta", "addedNames": [format!("mcp__{text}__a")], "addedLines": ["a"]}),
        json!({"type": "mcp_instructions_delta", "addedNames": ["a"], "addedBlocks": ["b"]}),
        json!({"type": "skill_listing", "content": "- a: b"}),
        json!({"type": "invoked_skills", "skills": [{"name": "a", "content": "b"}]}),
        json!({"type": "plan_file_reference", "planFilePath": "/plans/a.md", "planContent": "b"}),
        json!({"type": "edited_text_file", "filename": file, "snippet": "b"}),
        json!({"type": "queued_command", "prompt": "Never push to main."}),
    ];
    attachments.into_iter().for_each(|attachment| _ = session.attach(attachment, "Sent."));
    session.prompt("Fix the rounding. Never touch the v1 endpoint.");
    session.prompt(&format!("<command-name>/{text}</command-name><command-args>{text}</command-args>"));
    for round in 0..2 {
        session.rule(".claude/rules/pay.md", &["src/**"], "Round each line.");
        session.skill("release", &format!("# {text}\nNever skip {text}.\n").repeat(if round == 0 { 2 } else { 300 }));
        (0..6).for_each(|number| _ = session.read(&format!("docs/{number}.md"), "Notes."));
        session.edit("src/pay.rs").shell("cargo test", &format!("test {text} ... FAILED\n1 failed"));
        session.shell("git commit -m a", "[main 1a2b3c4] Round").shell(&format!("{text}./deploy.sh"), "Done.");
        session.tool(&format!("mcp__{text}__{text}"), json!({"query": "a"}), "b");
        session.tool("Agent", json!({"description": "Find it", "prompt": "a"}), "b");
        session.tool("TodoWrite", json!({"todos": [{"content": "Round", "status": "pending"}]}), "Done.");
        let answer = format!("\"{text}?\"=\"{text}\"");
        session.tool("AskUserQuestion", json!({"questions": [{"question": format!("{text}?")}]}), &answer);
        session.reply(&format!("<checkpoint>{text}</checkpoint>")).reply("I will use cents because floats drift.");
        session.context = 365_000;
        session.prompt("Do not rename it.").reply("Done.");
        if round == 0 {
            session.compact("auto", "So far.").edit("src/pay.rs");
        }
    }
    session.push(json!({"type": "pr-link", "prUrl": "https://example.com/pull/1", "gitBranch": "main"}));
    session.push(json!({"type": "custom-title", "customTitle": "Rounding"}));
    session.records
}

/// The value with the text planted in each string whose key is wanted.
pub(super) fn planted(value: &Value, plant: &Plant, is_wanted: &dyn Fn(&str) -> bool) -> Value {
    match value {
        Value::String(text) => plant.within(text).into(),
        Value::Array(elements) => elements.iter().map(|element| planted(element, plant, is_wanted)).collect(),
        Value::Object(members) => {
            let member = |(key, value): (&String, &Value)| {
                (key.clone(), if is_wanted(key) { planted(value, plant, is_wanted) } else { value.clone() })
            };
            Value::Object(members.iter().map(member).collect())
        }
        other => other.clone(),
    }
}

/// A copy of the value for each string in it, with the text planted in that string alone.
pub(super) fn planted_singly(value: &Value, plant: &Plant) -> Vec<Value> {
    let places: Vec<String> = match value {
        Value::String(text) => return vec![plant.within(text).into()],
        Value::Array(elements) => (0..elements.len()).map(|index| format!("/{index}")).collect(),
        Value::Object(members) => members.keys().map(|key| format!("/{key}")).collect(),
        _ => Vec::new(),
    };
    let mut copies = Vec::new();
    for place in places {
        for inner in planted_singly(value.pointer(&place).unwrap(), plant) {
            let mut copy = value.clone();
            *copy.pointer_mut(&place).unwrap() = inner;
            copies.push(copy);
        }
    }
    copies
}

/// Copies with one id would be read as history that was written twice.
fn chained(records: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut chain: Vec<Value> = Vec::new();
    for mut record in records {
        record["uuid"] = format!("{}-{}", chain.len(), record["uuid"].as_str().unwrap()).into();
        record["parentUuid"] = chain.last().map_or(Value::Null, |last| last["uuid"].clone());
        chain.push(record);
    }
    chain
}
