//! `--redact`. Everything that a user wrote or named holds one word, which no output may show.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, Run, list};

const CANARY: &str = "zebra";
const PROJECT: &str = "zebra user/zebra shop";

fn write_project(home: &Home) {
    let long = |topic: &str| {
        format!("NEVER skip the zebra {topic} in `src/zebra/gone.rs`; run `npm run zebra`.\n").repeat(260)
    };
    let skill = format!("---\nname: zebra-skill\ndescription: zebra stripes\n---\n# Zebra\n{}", long("step"));
    let files = [
        (
            "CLAUDE.md",
            format!("# Zebra rules\n@docs/zebra.md @zebra-gone.md\n{}\n# Zebra release\n{}", long("a"), long("b")),
        ),
        ("docs/zebra.md", "Always use zebra tabs.\nNever use zebra tabs.\n".to_owned()),
        ("package.json", json!({"name": "zebra", "scripts": {"zebras": "zebra"}}).to_string()),
        ("src/zebra/CLAUDE.md", "Keep zebra apart.\n".to_owned()),
        ("src/zebra/pay.zebra", "zebra\n".to_owned()),
        (
            ".claude/rules/zebra.md",
            "---\npaths: [\"src/zebra/**\", \"{zebra,x}/*.rs\"]\n---\nRound zebra.\n".to_owned(),
        ),
        (".claude/rules/zebra-broken.md", "---\nzebra: [zebra\n  : :\n---\nzebra\n".to_owned()),
        (".claude/rules/zebra-key.md", "---\nglobs: zebra/*\n---\nzebra\n".to_owned()),
        (".claude/skills/zebra-skill/SKILL.md", skill),
        (".claude/skills/zebra-loose.md", "zebra\n".to_owned()),
        (".claude/commands/zebra-command.md", "Do zebra.\n".to_owned()),
        (".claude/agents/zebra.md", "---\nname: zebra-agent\ndescription: zebra\n---\nzebra\n".to_owned()),
        (".claude/settings.local.json", r#"{"zebra": zebra}"#.to_owned()),
        (".claude/settings.json", settings().to_string()),
        (".mcp.json", json!({"mcpServers": {"zebra-server": {"command": "zebra"}}}).to_string()),
    ];
    for (path, text) in files {
        home.write(format!("{PROJECT}/{path}"), text);
    }
    let memory = format!("{}/memory", store(home));
    home.write(format!("{memory}/MEMORY.md"), "- [Zebra](zebra-dead.md) zebra\n".repeat(220));
    home.write(
        format!("{memory}/zebra.md"),
        "---\nname: zebra\ntype: zebra\ntest: ask zebra\n---\nzebra [[zebra-link]]\n",
    );
    home.write(".claude/CLAUDE.md", "I am zebra.\n");
}

fn settings() -> Value {
    let hooks = json!([{"matcher": "zebra", "hooks": [{"type": "command", "command": "zebra --token zebra"}]}]);
    json!({"outputStyle": "zebra", "enabledPlugins": {"zebra@zebra": true}, "hooks": {"SessionStart": hooks}, "autoCompactWindow": "zebra"})
}

fn store(home: &Home) -> String {
    let slug = home.path(PROJECT).to_string_lossy().replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    format!(".claude/projects/{slug}")
}

fn write_session(home: &Home, id: &str, model: &str) {
    let mut session = Session::new(home);
    (session.id, session.model) = (id.to_owned(), model.to_owned());
    session.cwd = home.path(PROJECT).to_string_lossy().into_owned();
    session.prompt("Fix zebra. Never touch `zebra` or “zebra” again.");
    for round in 0..2 {
        session.rule(".claude/rules/zebra.md", &["src/zebra/**"], "Round zebra.");
        session.skill("zebra-skill", &"# Zebra\nNever skip the zebra step.\n".repeat(900));
        for name in ["a", "b", "c", "d", "e", "f"] {
            session.read(&format!("zebra docs/{name}.md"), &"zebra\n".repeat(2000));
        }
        session
            .shell("cargo test zebra", "zebra failed")
            .shell("./zebra deploy", "zebra")
            .shell("git commit -m zebra", "[zebra 1a2b3c4] zebra");
        session.tool("mcp__zebra__zebra", json!({"query": "zebra"}), "zebra");
        session.tool("WebFetch", json!({"url": "https://zebra.example/zebra"}), "zebra");
        session.tool("Agent", json!({"description": "Find zebra", "prompt": "zebra"}), "zebra");
        session.attach(json!({"type": "zebra_kind"}), "zebra").push(json!({"type": "zebra-record"}));
        session.context = 365_000;
        session.prompt("Do not rename zebra.").reply("zebra");
        if round == 0 {
            session.compact("auto", "So far.").edit("src/zebra/pay.zebra");
        }
    }
    session.push(json!({"type": "custom-title", "customTitle": "zebra title"}));
    home.write(format!("{}/{id}.jsonl", store(home)), session.text() + "{\"type\": \"user\", zebra\n{}\n");
}

fn commit(home: &Home) {
    for args in [&["init", "-q", "-b", "zebra"][..], &["add", "."], &["commit", "-qm", "zebra subject"]] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=zebra", "-c", "user.email=zebra@example.com"]).args(args);
        assert!(git.current_dir(home.path(PROJECT)).env("HOME", home.path("")).output().unwrap().status.success());
    }
}

fn private_home() -> Home {
    let home = Home::new();
    home.write(format!("{PROJECT}/CLAUDE.md"), "zebra\n");
    commit(&home);
    write_project(&home);
    commit(&home);
    home.write(format!("{PROJECT}/docs/zebra.md"), "Always use zebra tabs.\n".repeat(9));
    write_session(&home, "zebra-1", "zebra-gateway");
    write_session(&home, "zebra-2", "claude-opus-5");
    home
}

/// All that a command prints or draws.
fn output(home: &Home, line: &str) -> String {
    let args: Vec<&str> = line.split_whitespace().collect();
    let run: Run = home.command(&args).current_dir(home.path(PROJECT)).output().unwrap().into();
    assert!(run.code == 0 || run.code == 1, "{line}: {}", run.stderr);
    let files = args.iter().filter(|word| word.starts_with("../out."));
    let written = files.map(|file| fs::read_to_string(home.path(PROJECT).join(file)).unwrap());
    [run.stdout, run.stderr].into_iter().chain(written).collect::<String>().to_lowercase()
}

#[test]
fn no_output_shows_what_the_user_wrote_or_named() {
    let home = private_home();
    let with_text_and_json = [
        "",
        "count CLAUDE.md docs/zebra.md",
        "budget --chart ../out.svg --max-tokens 1k",
        "budget --against zebra --chart ../out.svg",
        "budget --history --chart ../out.svg",
        "profile zebra-1 --chart ../out.svg",
        "profile zebra-2",
        "profile --all --chart ../out.svg",
        "plan zebra-1 --chart ../out.svg",
        "tune --backtest --chart ../out.svg",
        "sessions",
        "audit",
        "audit --quiz",
        "recall zebra zebra-2",
        "report zebra-2 -o ../out.html",
        "pin --session zebra-2 Keep zebra",
        "unpin --session zebra-2",
        "hook --preview zebra-2",
    ];
    let others = [
        "plan zebra-2 --print compact",
        "plan zebra-2 --print checkpoint",
        "plan zebra-2 --print opener",
        "sessions --format csv",
        "sessions --format csv --calls",
        "tune --backtest --format csv",
        "audit --format github",
        "budget --against zebra --format markdown",
    ];
    let lines = with_text_and_json.iter().flat_map(|line| [format!("{line} --verbose"), format!("{line} --json")]);
    let mut leaks = Vec::new();
    for line in lines.chain(others.map(str::to_owned)) {
        assert!(output(&home, &line).contains(CANARY), "`{line}` has nothing to redact");
        let redacted = output(&home, &format!("{line} --redact"));
        let around = |at: usize| &redacted[redacted.floor_char_boundary(at.saturating_sub(80))..at + CANARY.len()];
        leaks.extend(redacted.match_indices(CANARY).take(4).map(|(at, _)| format!("`{line}`: {}", around(at))));
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

#[test]
fn errors_are_redacted_too() {
    let home = Home::new();
    Session::new(&home).prompt("Fix it").reply("Done.").save(&home);
    home.write("shop/my zebra notes.txt", "zebra\n");
    home.write("old zebra shop/ctxplan.toml", "[budget]\nzebra = 1\n");
    home.write("new zebra shop/ctxplan.toml", "[client]\nfile_slots = \"a zebra\"\n");
    let failures: [&[&str]; 9] = [
        &["profile", "zebra"],
        &["profile", "my zebra notes.txt"],
        &["plan", "--project", "no zebra here"],
        &["count", "zebra.md"],
        &["sessions", "--since", "zebra"],
        &["sessions", "--claude-dir", "a zebra home"],
        &["budget", "../old zebra shop"],
        &["audit", "../new zebra shop"],
        &["report", "-o", "zebra/page.html"],
    ];
    for args in failures {
        assert!(home.run(args).stderr.contains(CANARY), "{args:?} has nothing to redact");
        let run = home.run(&[args, &["--redact"]].concat());
        assert!(run.code == 2 && !run.stderr.contains(CANARY), "{args:?}: {run:?}");
    }
    let error = home.run(&["count", "zebra.md", "--redact"]).stderr;
    assert!(error.starts_with("error: cannot count name1.md"), "{error}");
}

#[test]
fn names_made_of_common_words_go_too() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("git push the long table").shell("git diff --stat long/table.go", "ok").shell("ls long table", "ok");
    session.read("long/table.md", "Notes.").skill("long-table", "Steps.").reply("Done.").save(&home);
    let report = home.json(&["report", "--redact"]).to_string();
    for name in ["long/", "/table", "long table", "long-table", "git push"] {
        assert!(!report.contains(name), "{name}");
    }
}

#[test]
fn figures_and_well_known_names_stay() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Fix it").read("src/ledger.rs", "let total = 0;").shell("cargo test ledger", "ok");
    session.rule("src/CLAUDE.md", &[], "Round each line.").reply("Done.").save(&home);
    let (plain, redacted) = (home.json(&["profile"]), home.json(&["profile", "--redact"]));
    for key in ["/model", "/client_version", "/calls/2/categories", "/calls/2/time", "/diagnosis/profile"] {
        assert_eq!(plain.pointer(key).unwrap(), redacted.pointer(key).unwrap(), "{key}");
    }
    let project = format!("{}/", redacted["project"].as_str().unwrap());
    let paths = list(&redacted["files"]).iter().map(|file| file["path"].as_str().unwrap());
    let source = paths.filter_map(|path| path.strip_prefix(&project)).find(|path| path.ends_with(".rs")).unwrap();
    let labels: Vec<&str> = list(&redacted["items"]).iter().filter_map(|item| item["label"].as_str()).collect();
    assert!(labels.contains(&format!("Read {source}").as_str()), "{labels:?}");
    assert!(labels.iter().any(|label| label.starts_with("system prompt")), "{labels:?}");
    assert!(labels.contains(&"rule src/CLAUDE.md"), "{labels:?}");
    assert!(labels.iter().any(|label| label.starts_with("Bash cargo test name")), "{labels:?}");
}
